"""One file a vendor. Each is imported on first use, so that nobody waits for an SDK they do not need."""

import os
from collections.abc import Mapping

from ..keys import key_from_environment
from ..model import Provider

GEMINI = "gemini:gemini-3.5-flash-lite"
EMBEDDED = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"


def vendor_of(spec: str) -> str:
    return spec.removeprefix("react:").partition(":")[0]


def default_spec(keys: Mapping[str, str] | None = None) -> str:
    has_gemini_key = (keys or {}).get("gemini") or key_from_environment("gemini")
    return os.environ.get("GLASSLOOP_MODEL", "").strip() or (GEMINI if has_gemini_key else EMBEDDED)


def provider_for(spec: str, keys: Mapping[str, str] | None = None) -> Provider:
    """The provider that a spec such as `gemini:ID` names. `keys`, by vendor, beat the environment."""
    vendor, _, name = (part.strip() for part in spec.partition(":"))
    key = (keys or {}).get(vendor) or key_from_environment(vendor)
    if not key.isascii() or not key.isprintable() or " " in key:
        raise ValueError(f"The {vendor} key has a space or an unusual character in it. Copy it again.")
    match vendor if name else None:
        case "gemini":
            from .gemini import Gemini

            return Gemini(name, key)
        case "openai":
            from .openai import OpenAI

            return OpenAI(name, key)
        case "anthropic":
            from .anthropic import Anthropic

            return Anthropic(name, key)
        case "local":
            from .local import Local
            from .react import ReAct

            return ReAct(Local(name), spec=f"local:{name}")
        case "react":
            from .react import ReAct

            inner = provider_for(name, keys)
            return inner if isinstance(inner, ReAct) else ReAct(inner)
    raise ValueError(
        f"{spec!r} is not a model. Write gemini:ID, openai:ID, anthropic:ID, "
        "local:REPO_OR_FOLDER or react:SPEC."
    )
