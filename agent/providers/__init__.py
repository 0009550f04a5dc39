"""One file a vendor. Each is imported on first use, so that nobody waits for an SDK they do not need."""

import os
from collections.abc import Mapping
from importlib import import_module

from ..model import Provider
from ..vendors import ALL_FORMS, VENDORS, key_from_environment, split_spec, uses_vertex

GEMINI = f"gemini:{VENDORS['gemini'].models[0]}"
EMBEDDED = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"


def vendor_of(spec: str) -> str:
    return split_spec(spec)[0]


def available_models(keys: Mapping[str, str] | None = None) -> list[str]:
    """The usual model of each vendor that there is a key for. Nothing is sent, so no key is checked."""
    return [
        f"{name}:{vendor.models[0]}"
        for name, vendor in VENDORS.items()
        if (keys or {}).get(name) or key_from_environment(name) or (name == "gemini" and uses_vertex())
    ]


def default_spec(keys: Mapping[str, str] | None = None) -> str:
    """Only Gemini has a free tier, so no other vendor's key is spent unasked."""
    unasked = GEMINI if GEMINI in available_models(keys) else EMBEDDED
    return os.environ.get("GLASSLOOP_MODEL", "").strip() or unasked


def provider_for(spec: str, keys: Mapping[str, str] | None = None) -> Provider:
    """The provider that a spec such as `gemini:ID` names. `keys`, by vendor, beat the environment."""
    vendor, _, name = (part.strip() for part in spec.partition(":"))
    key = (keys or {}).get(vendor) or key_from_environment(vendor)
    if not key.isascii() or not key.isprintable() or " " in key:
        raise ValueError(f"The {vendor} key has a space or an unusual character in it. Copy it again.")
    match vendor if name else None:
        case hosted if hosted in VENDORS:
            provider: Provider = getattr(import_module(f".{vendor}", __name__), VENDORS[vendor].title)(
                name, key
            )
            return provider
        case "local":
            from .local import Local
            from .react import ReAct

            return ReAct(Local(name), spec=f"local:{name}")
        case "react":
            from .react import ReAct

            inner = provider_for(name, keys)
            return inner if isinstance(inner, ReAct) else ReAct(inner)
    raise ValueError(f"{spec!r} is not a model. Write {ALL_FORMS}.")
