"""Checks that the OpenAI provider needs when its server is Ollama.

Ollama's OpenAI-compatible endpoint does not report that it is loading a model, or that it has cut the
prompt to fit the context window. These functions find out through Ollama's own API.
"""

import re
from typing import Any

import openai
from pydantic_core import to_json

from ..events import Json
from . import faults

DEFAULT_PORT = 11434
FINGERPRINT = "fp_ollama"
API_TIMEOUT_SECONDS = 2
DEFAULT_WINDOW_TOKENS = 4096
SUGGESTED_WINDOW_TOKENS = 64_000
BYTES_PER_TOKEN = 4
# Our count of tokens is rough, so it must exceed a guessed window by this factor to show a cut.
ESTIMATE_MARGIN = 1.5
PICTURE_PATTERN = re.compile(rb'"data:image/[^"]*')

is_ollama_by_url: dict[str, bool] = {}


async def is_ollama(client: openai.AsyncOpenAI) -> bool:
    """Return whether the server is Ollama. Each server is asked at most once."""
    if client.base_url.port == DEFAULT_PORT:
        return True
    url = str(client.base_url)
    if url not in is_ollama_by_url:
        is_ollama_by_url[url] = "version" in await query_api(client, "version")
    return is_ollama_by_url[url]


async def check_prompt_was_not_cut(
    client: openai.AsyncOpenAI, body: Json, tokens_read: int, fingerprint: str | None
) -> None:
    """Raise a fault if Ollama wrote its reply without the part of the prompt that did not fit."""
    # A proxy can hide the fingerprint, but a count that stops at the default window still suggests Ollama.
    stopped_at_default = tokens_read in (DEFAULT_WINDOW_TOKENS - 1, DEFAULT_WINDOW_TOKENS)
    if fingerprint != FINGERPRINT and not stopped_at_default:
        return

    model = body["model"]
    tokens_sent = estimate_tokens(body)
    window = await fetch_window(client, model)
    if window:
        was_cut = tokens_sent >= window or tokens_read >= window - 1
    else:
        window = DEFAULT_WINDOW_TOKENS
        was_cut = tokens_read <= window and tokens_sent > window * ESTIMATE_MARGIN
    if was_cut:
        suggestion = max(SUGGESTED_WINDOW_TOKENS, 2 * window)
        fault = faults.prompt_too_long(model)
        fault.message = f"Ollama cuts the context of {model} to {window:,} tokens, which is too few."
        fault.advice = f"Restart it with OLLAMA_CONTEXT_LENGTH={suggestion}, then continue."
        raise fault


def estimate_tokens(body: Json) -> int:
    without_pictures = PICTURE_PATTERN.sub(b"", to_json(body))
    return len(without_pictures) // BYTES_PER_TOKEN


async def fetch_window(client: openai.AsyncOpenAI, model: str) -> int | None:
    """Return the context window of a loaded model, in tokens, or None if the server does not say."""
    full_name = model if ":" in model else f"{model}:latest"
    status = await query_api(client, "ps")
    for loaded_model in status.get("models") or []:
        if loaded_model["name"] == full_name:
            window: int | None = loaded_model.get("context_length")
            return window
    return None


async def query_api(client: openai.AsyncOpenAI, endpoint: str) -> Json:
    """Return the answer from Ollama's own API, which is at /api beside /v1. Other servers give {}."""
    try:
        url = str(client.base_url.join(f"../api/{endpoint}"))
        answer: Any = await client.get(url, cast_to=object, options={"timeout": API_TIMEOUT_SECONDS})
    except (openai.APIError, ValueError):
        return {}
    return answer if isinstance(answer, dict) else {}
