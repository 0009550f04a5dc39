"""Providers connect the loop to a model. There is one module for each vendor.

A provider is a subclass of `Provider` (see `agent/model.py`) with two methods:

- `encode(prompt)` returns the JSON body of the request. It sends nothing. The log records this body.
- `send(body)` sends that body, yields a `Delta` for each streamed piece, and ends with one `Reply`.
  If the request fails, it raises a `Fault`, and the loop decides whether to try again.

To add a vendor, write `NAME.py` in this folder, with a class that takes `(model, key)`, and add `NAME` to
`VENDORS` in `vendors.py`. `provider_for` below then finds it. `gemini.py` is the example to read
first, and `docs/models.md` has a minimal one.

The vendors share `faults.py` (error messages), `connections.py` (HTTP clients) and `wire_format.py`.

A "spec" is the string that names a model. It has one of three forms:

- `VENDOR:ID`, such as `gemini:gemini-3.5-flash-lite`, is a model that a vendor serves.
- `local:REPO_OR_FOLDER` is a model that `local/` runs on this machine.
- `react:SPEC` is another spec's model, for when it has no tool calling of its own. `react.py` describes the
  tools in the prompt, and reads calls out of the model's text. That technique is known as ReAct.
"""

import os
from collections.abc import Mapping
from importlib import import_module

from ..model import Provider
from .vendors import (
    ALL_SPECS_HELP,
    DEFAULT_GEMINI_SPEC,
    EMBEDDED_SPEC,
    VENDORS,
    key_from_environment,
    split_spec,
    uses_vertex,
)


def provider_for(spec: str, keys: Mapping[str, str] | None = None) -> Provider:
    """Return the provider for a spec such as `gemini:ID`.

    `keys` maps vendors to API keys, which are used in preference to those in the environment. A provider's
    module is imported only here, because each vendor's SDK is slow to import.
    """
    vendor, _, model = spec.partition(":")
    vendor, model = vendor.strip(), model.strip()
    key = find_key(vendor, keys)
    if not key.isascii() or not key.isprintable() or " " in key:
        raise ValueError(f"The {vendor} key has a space or an unusual character in it. Copy it again.")
    if not model or vendor not in (*VENDORS, "local", "react"):
        raise ValueError(f"{spec!r} is not a model. Write {ALL_SPECS_HELP}.")

    if vendor in VENDORS:
        module = import_module(f".{vendor}", __name__)
        provider_class = getattr(module, VENDORS[vendor].class_name)
        provider: Provider = provider_class(model, key)
        return provider

    from .react import ReAct

    if vendor == "local":
        from .local import Local

        # A local model only writes text, so it always calls tools through ReAct.
        return ReAct(Local(model), spec=f"local:{model}")

    # The spec is "react:SPEC", so `model` is itself a spec.
    inner = provider_for(model, keys)
    if isinstance(inner, ReAct):  # as in "react:local:...", which must not be wrapped twice
        return inner
    return ReAct(inner)


def default_spec(keys: Mapping[str, str] | None = None) -> str:
    """Return the model to use when the caller names none."""
    chosen = os.environ.get("GLASSLOOP_MODEL", "").strip()
    if chosen:
        return chosen
    # Only Gemini has a free tier, so another vendor's key is never used by default.
    return DEFAULT_GEMINI_SPEC if DEFAULT_GEMINI_SPEC in available_models(keys) else EMBEDDED_SPEC


def available_models(keys: Mapping[str, str] | None = None) -> list[str]:
    """Return the default model of each vendor that there is a key for. The keys are not checked."""
    specs = []
    for name, vendor in VENDORS.items():
        if find_key(name, keys) or (name == "gemini" and uses_vertex()):
            specs.append(f"{name}:{vendor.models[0]}")
    return specs


def find_key(vendor: str, keys: Mapping[str, str] | None) -> str:
    if keys and keys.get(vendor):
        return keys[vendor]
    return key_from_environment(vendor)


def vendor_of(spec: str) -> str:
    vendor, _ = split_spec(spec)
    return vendor
