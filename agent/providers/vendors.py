"""The services that a model can come from, and where their keys are. A new one takes a line in `VENDORS`."""

import os
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Vendor:
    title: str  # as people see it; it is also the name of the vendor's `Provider` class
    key_variables: tuple[str, ...]
    models: tuple[str, ...]  # those that the page offers, with the default first
    name_in_prices: str = ""  # in genai-prices, if it differs from ours
    name_in_telemetry: str = ""  # in OpenTelemetry's conventions, if it differs from ours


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
# Local servers take placeholder keys such as "anything", and hiding those would hide ordinary words.
MIN_KEY_CHARS = 12


def key_from_environment(vendor: str) -> str:
    for variable in KEY_VARIABLES.get(vendor, ()):
        if key := os.environ.get(variable, "").strip():
            return key
    return ""


def known_keys(more: Iterable[str] = ()) -> set[str]:
    """The keys to hide: every one in the environment, and `more`."""
    keys = list(more)
    for variables in KEY_VARIABLES.values():
        keys += [os.environ.get(variable, "").strip() for variable in variables]
    return {key for key in keys if len(key) >= MIN_KEY_CHARS}
