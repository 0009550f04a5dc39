"""What the page's form and scripts need to know about this server: its models, tools and limits."""

from ..events import Json
from ..prompt import SYSTEM
from ..providers import available_models, vendor_of
from ..providers.vendors import EMBEDDED_SPEC, VENDORS
from ..wiring.config import UserSettings
from ..wiring.workspace import Workspace
from .routes.files_and_facts import TABLE_SUFFIXES, upload_limits
from .server_state import ServerState
from .storage.search_index import MAX_LISTED


def browser_config(server: ServerState) -> Json:
    """Return the JSON that is passed to `startPage` in static/page.js. It holds no key."""
    config = server.config
    workspace = Workspace(server.home)
    all_tools = config.tool_names(workspace)
    small_model_tools = config.tool_names(workspace, EMBEDDED_SPEC)
    models = server.offered_models()
    if not server.is_public:
        models.append(EMBEDDED_SPEC)
    return {
        "model": config.spec(UserSettings()),
        "modelWithKey": config.spec(UserSettings(keys={"gemini": "any"})),
        "models": models,
        "vendors": describe_vendors(server),
        "embedded": EMBEDDED_SPEC,
        "system": SYSTEM,
        "review": config.review,
        "tools": all_tools,
        "notForSmall": [name for name in all_tools if name not in small_model_tools],
        "public": server.is_public,
        "keepDays": server.keep_days,
        "onSpace": server.is_on_space,
        "maxListedConversations": MAX_LISTED,
        "tableEndings": TABLE_SUFFIXES,
        "maxUploadBytes": upload_limits(server) | {"log": server.max_import_bytes},
    }


def describe_vendors(server: ServerState) -> Json:
    # The keys in the environment are the owner's, so a visitor to a public page is not told of them.
    vendors_with_key = [] if server.is_public else [vendor_of(spec) for spec in available_models()]
    return {
        name: {
            "displayName": vendor.display_name,
            "models": [f"{name}:{model}" for model in vendor.models],
            "hasKey": name in vendors_with_key,
        }
        for name, vendor in VENDORS.items()
    }
