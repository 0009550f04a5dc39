"""Which models a visitor to a public page may use, and whose API key pays for them."""

import os
import re
from typing import NamedTuple

from ...providers import vendor_of
from ...providers.vendors import HOSTED_SPECS_HELP, VENDORS
from ...wiring.config import UserSettings
from ..errors import RequestRefused

# A model's name becomes part of a URL. Each part starts with a letter or a digit, so none can be "..".
NAME_PATTERN = r"\w[\w.:@-]{0,99}"
# For example "gemini:gemini-3.5-flash", or "react:openai:some-lab/some-model".
HOSTED_MODEL_PATTERN = re.compile(
    rf"(react:)?({'|'.join(VENDORS)}):{NAME_PATTERN}(/{NAME_PATTERN})?", re.ASCII
)


class KeyAdvice(NamedTuple):
    """How a visitor can continue on a key of their own."""

    text: str
    model: str | None = None  # a model that one of their keys pays for


def check_model_allowed(spec: str, settings: UserSettings, offered: list[str]) -> None:
    """Allow the models that the owner offers, and any hosted model that the visitor's own key pays for."""
    if spec in offered:
        return
    default = offered[0]
    if not HOSTED_MODEL_PATTERN.fullmatch(spec):
        message = f"On a public page, a model is one of {HOSTED_SPECS_HELP}."
    elif is_owners_server(vendor_of(spec)):
        message = f"This page does not offer {spec}. Use {default}."
    elif not settings.keys.get(vendor_of(spec)):
        message = f"{spec} needs a key of your own. Add one in Settings, or use {default}."
    else:
        return
    raise RequestRefused(message, "key", offer_settings=True, suggested_model=default)


def is_paid_by_visitor(spec: str, settings: UserSettings) -> bool:
    vendor = vendor_of(spec)
    return bool(settings.keys.get(vendor)) and not is_owners_server(vendor)


def is_owners_server(vendor: str) -> bool:
    """Whether a request to this vendor costs the owner, whatever key the visitor gives.

    A server such as Ollama accepts any key, and the owner's custom headers may authorise a request without
    one. A Gemini base URL is trusted to check the key.
    """
    if vendor == "local":
        return True
    if vendor == "gemini":
        return False
    prefix = vendor.upper()
    return bool(os.environ.get(f"{prefix}_BASE_URL") or os.environ.get(f"{prefix}_CUSTOM_HEADERS"))


def advise_own_key(spec: str, settings: UserSettings) -> KeyAdvice:
    """Return what to tell a visitor who wants the model `spec` and has no free runs left."""
    usable_vendors = [name for name in VENDORS if not is_owners_server(name)]
    for name in usable_vendors:
        if settings.keys.get(name):
            vendor = VENDORS[name]
            model = f"{name}:{vendor.models[0]}"
            text = f"Your {vendor.display_name} key does not pay for {spec}. Pick {model} to use it."
            return KeyAdvice(text, model)
    if vendor_of(spec) in usable_vendors:
        vendor_name = VENDORS[vendor_of(spec)].display_name
        return KeyAdvice(f"To go on now, add your own {vendor_name} key in Settings.")
    vendor_names = " or ".join(VENDORS[name].display_name for name in usable_vendors)
    return KeyAdvice(f"To go on now, add your own {vendor_names} key in Settings, and pick its model.")
