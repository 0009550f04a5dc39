"""What the page's form and script need to know about this server."""

from ..events import Json
from ..prompt import SYSTEM
from ..providers import EMBEDDED, available_models, vendor_of
from ..vendors import VENDORS
from ..wiring.config import UserSettings
from ..wiring.workspace import Workspace
from .conversations import MOST_LISTED
from .routes.belongings import TABLES, largest_uploads
from .site import Site


def describe(site: Site) -> Json:
    config = site.config
    tools = config.tool_names(Workspace(site.home))
    for_small = config.tool_names(Workspace(site.home), EMBEDDED)
    keyed = [] if site.quota else [vendor_of(spec) for spec in available_models()]
    return {
        "model": config.spec(UserSettings()),
        "modelWithKey": config.spec(UserSettings(keys={"gemini": "any"})),
        "models": [*site.offered(), *([] if site.quota else [EMBEDDED])],
        "vendors": {
            name: {
                "title": vendor.title,
                "models": [f"{name}:{model}" for model in vendor.models],
                "hasKey": name in keyed,  # in the environment, and the user's own to spend
            }
            for name, vendor in VENDORS.items()
        },
        "embedded": EMBEDDED,
        "system": SYSTEM,
        "review": config.review,
        "tools": tools,
        "notForSmall": [name for name in tools if name not in for_small],
        "public": bool(site.quota),
        "keepDays": site.quota and site.quota.rules.keep_days,
        "mostListed": MOST_LISTED,
        "tableEndings": TABLES,
        "largest": largest_uploads(site) | {"log": site.largest_import},
    }
