"""What the page's form and script need to know about this server."""

from ..events import Json
from ..prompt import SYSTEM
from ..providers import EMBEDDED
from ..vendors import VENDORS
from ..wiring.config import UserSettings
from ..wiring.workspace import Workspace
from .conversations import MOST_LISTED
from .site import LARGEST_UPLOAD, Site

HOSTED_MODELS = [f"{name}:{model}" for name, vendor in VENDORS.items() for model in vendor.models]


def describe(site: Site) -> Json:
    config = site.config
    tools = config.tool_names(Workspace(site.home))
    for_small = config.tool_names(Workspace(site.home), EMBEDDED)
    return {
        "model": config.spec(UserSettings()),
        "modelWithKey": config.spec(UserSettings(keys={"gemini": "any"})),
        "models": list(dict.fromkeys([*site.offered(), *HOSTED_MODELS, *([] if site.quota else [EMBEDDED])])),
        "embedded": EMBEDDED,
        "system": SYSTEM,
        "tools": tools,
        "notForSmall": [name for name in tools if name not in for_small],
        "public": bool(site.quota),
        "keepDays": site.quota and site.quota.rules.keep_days,
        "mostListed": MOST_LISTED,
        "largestUpload": LARGEST_UPLOAD,
    }
