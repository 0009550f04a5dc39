"""The services that a model can come from. Adding one takes a line here and a file in providers/."""

import os
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Vendor:
    title: str  # also its class in providers/NAME.py
    key_variables: tuple[str, ...]
    models: tuple[str, ...]  # to offer, the usual one first
    seller: str = ""  # its name in genai-prices and in OpenTelemetry, where those are not ours
    telemetry: str = ""


GEMINI_MODELS = ("gemini-3.5-flash-lite", "gemini-3.8-flash", "gemini-4-hydrogen")
VENDORS = {
    "gemini": Vendor("Gemini", ("GOOGLE_API_KEY", "GEMINI_API_KEY"), GEMINI_MODELS, "google", "gcp.gemini"),
    "openai": Vendor("OpenAI", ("OPENAI_API_KEY",), ("gpt-6-sol",)),
    "anthropic": Vendor("Anthropic", ("ANTHROPIC_API_KEY",), ("claude-haiku-5-5",)),
}
HOSTED_FORMS = ", ".join(f"{name}:ID" for name in VENDORS)
ALL_FORMS = f"{HOSTED_FORMS}, local:REPO_OR_FOLDER or react:SPEC"


def uses_vertex() -> bool:
    """Whether google-genai's own variables send Gemini's requests to Vertex AI."""
    choice = os.environ.get("GOOGLE_GENAI_USE_ENTERPRISE") or os.environ.get("GOOGLE_GENAI_USE_VERTEXAI", "")
    return choice.strip().lower() in ("true", "1")


def split_spec(spec: str) -> tuple[str, str]:
    """The vendor and the model's own name."""
    vendor, _, name = spec.removeprefix("react:").partition(":")
    return vendor, name


KEY_VARIABLES = {name: vendor.key_variables for name, vendor in VENDORS.items()} | {"local": ("HF_TOKEN",)}
# Local servers take placeholder keys such as "anything", which must stay usable as words.
SHORTEST_KEY = 12


def key_from_environment(vendor: str) -> str:
    keys = (os.environ.get(name, "").strip() for name in KEY_VARIABLES.get(vendor, ()))
    return next(filter(None, keys), "")


def known_keys(more: Iterable[str] = ()) -> set[str]:
    keys = [*more, *(os.environ.get(name, "").strip() for names in KEY_VARIABLES.values() for name in names)]
    return {key for key in keys if len(key) >= SHORTEST_KEY}
