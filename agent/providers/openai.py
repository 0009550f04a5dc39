"""The provider for OpenAI and for the servers that copy it. It chooses between two APIs.

- OpenAI itself gets the Responses API (`openai_responses.py`). Its newest models call tools only there.
- Any other server, such as Ollama, llama.cpp or vLLM, gets Chat Completions (`openai_chat.py`).

`openai_common.py` has what the two share: the settings for reasoning, streaming, and errors.
"""

import asyncio
import copy
import os
import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

import httpx2
import openai

from ..events import Json, Reply
from ..model import Delta, Prompt, Provider
from . import faults
from .connections import LIST_MODELS_SECONDS, get_sdk_client
from .openai_chat import ChatCompletionsApi
from .openai_common import convert_errors
from .openai_responses import ResponsesApi
from .vendors import key_from_environment
from .windows import window_tokens_of

DEFAULT_BASE_URL = "https://api.openai.com/v1"
# OpenAI's own address, or a regional one such as "https://eu.api.openai.com/v1".
OPENAI_URL_PATTERN = re.compile(r"https://(\w+\.)?api\.openai\.com(:443)?(/|$)", re.IGNORECASE)
# From gpt-5.6 on, a model that reasons calls tools only through Responses. A server that has one is a proxy.
NEEDS_RESPONSES_PATTERN = re.compile(r"gpt-(5\.[6-9]|[6-9])")
NON_CHAT_MODEL_PATTERN = re.compile(
    "embed|tts|whisper|dall-e|image|audio|realtime|moderation|transcribe|sora|davinci|babbage"
)


class OpenAI(Provider):
    sees = True

    def __init__(
        self,
        model: str,
        key: str = "",
        client: openai.AsyncOpenAI | None = None,
        base_url: str | None = None,
        api: str | None = None,
    ) -> None:
        """`api` is "responses" or "chat". Without it, GLASSLOOP_OPENAI_API decides, or else the setup."""
        self.spec = f"openai:{model}"
        self.model = model
        self.window_tokens = window_tokens_of(self.spec)
        self.key = key
        self.client = client
        self.base_url = base_url or os.environ.get("OPENAI_BASE_URL") or None
        self.api = self.choose_api(api or os.environ.get("GLASSLOOP_OPENAI_API", ""))

    def choose_api(self, choice: str) -> ResponsesApi | ChatCompletionsApi:
        address = str(self.client.base_url) if self.client else self.base_url or DEFAULT_BASE_URL
        name = choice.strip().lower()
        if not name:
            is_openai = OPENAI_URL_PATTERN.match(address) or NEEDS_RESPONSES_PATTERN.match(self.model)
            name = "responses" if is_openai else "chat"
        default_effort = os.environ.get("GLASSLOOP_REASONING_EFFORT") or None
        if name == "responses":
            return ResponsesApi(self.model, default_effort)
        if name == "chat":
            return ChatCompletionsApi(self.model, default_effort, address)
        raise ValueError(f"GLASSLOOP_OPENAI_API is {choice!r}. Write responses or chat.")

    def encode(self, prompt: Prompt) -> Json:
        return self.api.encode(prompt)

    async def send(self, body: Json) -> AsyncGenerator[Delta | Reply]:
        with convert_errors(self.model):
            async with aclosing(self.api.send(self.get_client(), body)) as pieces:
                async for piece in pieces:
                    yield piece

    def for_replaying(self, saved_body: Json) -> Provider:
        replaying = copy.copy(self)
        if "input" in saved_body:
            replaying.api = ResponsesApi.for_replaying(self.model, self.api.default_effort, saved_body)
        else:
            # An effort of "none" is never an agent's thinking level, so it came from the setup of that day.
            effort = "none" if saved_body.get("reasoning_effort") == "none" else self.api.default_effort
            replaying.api = ChatCompletionsApi(self.model, effort, self.base_url or "")
        return replaying

    async def models(self) -> list[str]:
        with convert_errors(self.model):
            async with asyncio.timeout(LIST_MODELS_SECONDS):
                page = await self.get_client().models.list()
            names = sorted(model.id for model in page.data or [])
            return [f"openai:{name}" for name in names if not NON_CHAT_MODEL_PATTERN.search(name)]

    def get_client(self) -> openai.AsyncOpenAI:
        """Return the caller's own client, or a shared one for this key and address."""
        if self.client:
            return self.client
        if not self.key and not self.base_url:
            raise faults.missing_key(self.model, "OPENAI_API_KEY")
        key = self.key or "none"  # a local server needs no key, but the SDK requires one
        headers: dict[str, Any] = {}
        if key != key_from_environment("openai"):
            # The SDK adds the environment's organisation and project, which do not belong to this key.
            headers = {"OpenAI-Organization": openai.Omit(), "OpenAI-Project": openai.Omit()}

        def create_client(http_client: httpx2.AsyncClient) -> openai.AsyncOpenAI:
            return openai.AsyncOpenAI(
                api_key=key,
                base_url=self.base_url or DEFAULT_BASE_URL,
                default_headers=headers,
                http_client=http_client,
                max_retries=0,
            )

        return get_sdk_client(("openai", key, self.base_url), create_client)
