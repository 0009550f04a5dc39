"""What Ollama's OpenAI-compatible endpoint leaves unsaid: that it is loading, or has cut the prompt."""

import re
from contextlib import suppress
from typing import Any

import openai
from pydantic_core import to_json

from ..events import Json
from . import faults

FINGERPRINT = "fp_ollama"
USUAL_WINDOW = 4096
BYTES_A_TOKEN = 4
IS_OLLAMA: dict[str, bool] = {}


async def ask(client: openai.AsyncOpenAI, what: str) -> Json:
    """An answer from its own API, which lies beside /v1. Any other server gives none."""
    with suppress(openai.APIError, ValueError):
        address = str(client.base_url.join(f"../api/{what}"))
        said: Any = await client.get(address, cast_to=object, options={"timeout": 2})
        return said if isinstance(said, dict) else {}
    return {}


async def is_ollama(client: openai.AsyncOpenAI) -> bool:
    if (address := str(client.base_url)) not in IS_OLLAMA:
        IS_OLLAMA[address] = client.base_url.port == 11434 or "version" in await ask(client, "version")
    return IS_OLLAMA[address]


async def check_window(client: openai.AsyncOpenAI, body: Json, tokens_read: int, fingerprint: Any) -> None:
    """Refuse a reply that was written without the part of the prompt that did not fit."""
    # A proxy hides the fingerprint, but not a count that stops at the usual window.
    if fingerprint != FINGERPRINT and not USUAL_WINDOW - 1 <= tokens_read <= USUAL_WINDOW:
        return
    sent = len(re.sub(rb'"data:image/[^"]*', b"", to_json(body))) // BYTES_A_TOKEN
    loaded = {each["name"]: each for each in (await ask(client, "ps")).get("models") or []}
    name = body["model"] if ":" in body["model"] else f"{body['model']}:latest"
    if window := loaded.get(name, {}).get("context_length"):
        was_cut = max(sent, tokens_read + 1) >= window
    else:
        window, was_cut = USUAL_WINDOW, tokens_read <= USUAL_WINDOW < sent / 1.5
    if was_cut:
        fault = faults.too_long(body["model"])
        fault.message = f"Ollama cuts the context of {body['model']} to {window:,} tokens, which is too few."
        fault.advice = f"Restart it with OLLAMA_CONTEXT_LENGTH={max(64_000, 2 * window)}, then continue."
        raise fault
