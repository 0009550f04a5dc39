"""The services that a model can come from, and where their keys are. A new one goes in `VENDORS`."""

import os
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Vendor:
    display_name: str  # for labels and messages
    class_name: str  # the `Provider` subclass in the vendor's module
    key_variables: tuple[str, ...]  # environment variables that may hold the key; the first one set is used
    models: tuple[str, ...]  # those that the page offers, with the default first
    name_in_prices: str = ""  # in genai-prices, if it differs from ours
    name_in_telemetry: str = ""  # in OpenTelemetry's conventions, if it differs from ours


# Each key is the first part of a spec, as in "gemini:ID", and also the name of a module in this folder.
VENDORS = {
    "gemini": Vendor(
        display_name="Gemini",
        class_name="Gemini",
        key_variables=("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        models=("gemini-3.5-flash-lite", "gemini-3.8-flash", "gemini-4-hydrogen"),
        name_in_prices="google",
        name_in_telemetry="gcp.gemini",
    ),
    "openai": Vendor(
        display_name="OpenAI",
        class_name="OpenAI",
        key_variables=("OPENAI_API_KEY",),
        models=("gpt-6-sol",),
    ),
    "anthropic": Vendor(
        display_name="Anthropic",
        class_name="Anthropic",
        key_variables=("ANTHROPIC_API_KEY",),
        models=("claude-haiku-5-5",),
    ),
}
# The default model when there is a Gemini key.
DEFAULT_GEMINI_SPEC = f"gemini:{VENDORS['gemini'].models[0]}"
# The default when there is none. The manual calls it "the embedded model". It is downloaded on first use.
EMBEDDED_SPEC = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
# For help and error messages: the ways to write a spec, as in "gemini:ID, openai:ID, anthropic:ID".
HOSTED_SPECS_HELP = ", ".join(f"{name}:ID" for name in VENDORS)
ALL_SPECS_HELP = f"{HOSTED_SPECS_HELP}, local:REPO_OR_FOLDER or react:SPEC"


def uses_vertex() -> bool:
    """Whether google-genai's own variables send Gemini's requests to Vertex AI."""
    choice = os.environ.get("GOOGLE_GENAI_USE_ENTERPRISE") or os.environ.get("GOOGLE_GENAI_USE_VERTEXAI", "")
    return choice.strip().lower() in ("true", "1")


def split_spec(spec: str) -> tuple[str, str]:
    """The vendor and the model's name: both "openai:x" and "react:openai:x" give ("openai", "x")."""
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
    """The keys to redact from logs and messages: every one in the environment, and `more`."""
    keys = list(more)
    for variables in KEY_VARIABLES.values():
        keys += [os.environ.get(variable, "").strip() for variable in variables]
    return {key for key in keys if len(key) >= MIN_KEY_CHARS}
