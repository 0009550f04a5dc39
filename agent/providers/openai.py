"""OpenAI's chat completions, and the servers that copy them: Ollama, llama.cpp, vLLM."""

import json
import os
import re
from collections.abc import AsyncGenerator
from dataclasses import dataclass, field
from typing import Any

import openai

from ..events import Json, Reply, Usage
from ..jsonl import is_json
from ..keys import key_from_environment
from ..model import Delta, Fault, Message, Prompt, Provider, Question
from . import faults
from .wire import BROKEN, read_call, shared_client, wire_name

# These models refuse tools on this endpoint unless their reasoning is off. The astra ones refuse that too.
TOOLS_NEED_NO_REASONING = re.compile(r"gpt-(5\.6|6)(?!.*astra)")
OPENAI_URL = "https://api.openai.com/v1"


@dataclass
class PartialCall:
    index: int | None
    id: str | None
    name: str = ""
    arguments: str = ""
    extra: Json = field(default_factory=dict)  # Gemini's compatible endpoint puts its signature here


class OpenAI(Provider):
    def __init__(
        self, model: str, key: str = "", client: openai.AsyncOpenAI | None = None, base_url: str | None = None
    ) -> None:
        self.model, self.key, self.client = model, key, client
        self.base_url = base_url or os.environ.get("OPENAI_BASE_URL") or None
        self.spec = f"openai:{model}"

    def encode(self, prompt: Prompt) -> Json:
        history = [wire for message in prompt.messages for wire in self.messages(message)]
        body: Json = {
            "model": self.model,
            "messages": [{"role": "system", "content": prompt.system}, *history],
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        if prompt.tools:
            functions = [
                {"name": t.name, "description": t.description, "parameters": t.schema} for t in prompt.tools
            ]
            body["tools"] = [{"type": "function", "function": function} for function in functions]
            if not prompt.allow_calls:
                body["tool_choice"] = "none"
        usual_effort = "none" if prompt.tools and TOOLS_NEED_NO_REASONING.match(self.model) else None
        if effort := os.environ.get("GLASSLOOP_REASONING_EFFORT") or usual_effort:
            body["reasoning_effort"] = effort
        return body

    def messages(self, message: Message) -> list[Json]:
        if isinstance(message, Question):
            return [{"role": "user", "content": message.text}]
        reply = message.reply
        if not reply.calls:
            return [{"role": "assistant", "content": reply.text}]
        own = reply.model == self.spec and reply.native
        calls = [
            {
                "id": call.id,
                "type": "function",
                "function": {
                    "name": wire_name(call),
                    "arguments": json.dumps(call.arguments, ensure_ascii=False),
                },
            }
            | (own[index] if own else {})
            for index, call in enumerate(reply.calls)
        ]
        results = [
            {
                "role": "tool",
                "tool_call_id": call["id"],
                "content": ("" if result.ok else "Error: ") + result.text,
            }
            for call, result in zip(calls, message.outcomes, strict=True)
        ]
        return [{"role": "assistant", "content": reply.text or None, "tool_calls": calls}, *results]

    async def send(self, body: Json) -> AsyncGenerator[Delta | Reply]:
        text, thinking, finish, usage = "", "", None, Usage()
        calls: list[PartialCall] = []
        try:
            create = self.connect().chat.completions.create
            # As `extra_body`, the history skips the SDK's slow rebuild and goes out exactly as logged.
            async with await create(model=self.model, messages=[], stream=True, extra_body=body) as chunks:
                async for chunk in chunks:
                    usage = read_usage(chunk.usage) if chunk.usage else usage
                    for choice in (chunk.choices or [])[:1]:
                        finish = choice.finish_reason or finish
                        said: Json = choice.delta.to_dict(warnings=False) if choice.delta else {}
                        for piece in said.get("tool_calls") or []:
                            collect(calls, piece)
                        delta = Delta(
                            said.get("content") or said.get("refusal") or "",
                            said.get("reasoning_content") or said.get("reasoning") or "",
                        )
                        text, thinking = text + delta.text, thinking + delta.thinking
                        yield delta
        except (openai.APIConnectionError, *BROKEN) as error:
            raise faults.connection_lost(self.model, error) from None
        except openai.APIError as error:
            raise self.fault(error) from None
        yield self.reply(Reply(text=text, thinking=thinking, usage=usage), calls, finish)

    def connect(self) -> openai.AsyncOpenAI:
        if self.client:
            return self.client
        if not self.key and not self.base_url:
            raise faults.no_key(self.model, "OPENAI_API_KEY")
        key = self.key or "none"  # a local server needs no key, but the SDK insists on one
        # The SDK adds the environment's organisation and project, which belong to the environment's key.
        account = () if key == key_from_environment("openai") else ("OpenAI-Organization", "OpenAI-Project")
        without: Any = dict.fromkeys(account, openai.Omit())
        return shared_client(
            ("openai", key, self.base_url),
            lambda http: openai.AsyncOpenAI(
                api_key=key,
                base_url=self.base_url or OPENAI_URL,
                default_headers=without,
                http_client=http,
                max_retries=0,
            ),
        )

    def reply(self, said: Reply, calls: list[PartialCall], finish: str | None) -> Reply:
        if not finish:
            raise faults.ended_early(self.model)
        if finish == "content_filter":
            raise faults.blocked(self.model, finish)
        if finish not in ("stop", "tool_calls", "function_call", "length", "eos", "end_turn"):
            raise faults.unusable(self.model, f"a reply that cannot be used ({finish})")
        ids = [call.id for call in calls]
        update = {
            # Some servers end a turn of calls with "stop", so only the calls themselves count.
            "calls": tuple(read_call(c.name, c.arguments, c.id, cut_off=finish == "length") for c in calls),
            "finish": "length" if finish == "length" else "stop",
            # Where a server's id is empty or repeated, ours goes back in its place.
            "native": [c.extra | ({"id": c.id} if c.id and ids.count(c.id) == 1 else {}) for c in calls],
        }
        return faults.checked(said.model_copy(update=update), self.model)

    def fault(self, error: openai.APIError) -> Fault:
        raw = json.dumps(error.body, default=str) if error.body else error.message
        said = str(error.body.get("message", raw)) if isinstance(error.body, dict) else raw
        # An error in mid-stream has no status of its own.
        status, wait_s = 500, None
        if isinstance(error, openai.APIStatusError):
            status, wait_s = error.status_code, faults.retry_after(error.response.headers)
        if error.code == "insufficient_quota":
            fault = faults.from_status(self.model, 402, said, raw)
        elif re.search("context_length_exceeded|exceed_context_size|maximum context length", raw):
            fault = faults.too_long(self.model)
        elif re.search("--jinja|--enable-auto-tool-choice|does not support tools", raw):
            advice = f"Turn tool calling on in the server, or use the model react:{self.spec}."
            fault = Fault(f"The server cannot call tools with {self.model}.", advice=advice)
        elif status == 400 and "reasoning_effort" in raw:
            advice = f"Change GLASSLOOP_REASONING_EFFORT, or use the model react:{self.spec}."
            fault = Fault(f"{self.model} takes no tools at this reasoning effort.", advice=advice)
        else:
            fault = faults.from_status(self.model, status, said, raw, wait_s)
        return faults.with_cause(fault, status, raw)


def collect(calls: list[PartialCall], piece: Json) -> None:
    """Add a fragment to its call. A new id starts a new call, since some servers reuse one index."""
    call = next((call for call in reversed(calls) if call.index == piece.get("index")), None)
    function = piece.get("function") or {}
    # Others send each call whole and with no id, so a name after whole arguments starts one too.
    follows_whole = call and not call.id and function.get("name") and is_json(call.arguments)
    if call is None or follows_whole or (piece.get("id") and piece["id"] != call.id):
        calls.append(call := PartialCall(piece.get("index"), piece.get("id") or None))
    call.name = call.name or function.get("name") or ""
    arguments = function.get("arguments") or ""
    call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)
    if extra := piece.get("extra_content"):
        call.extra = {"extra_content": extra}


def read_usage(usage: Any) -> Usage:
    return Usage(
        input=usage.prompt_tokens or 0,
        output=usage.completion_tokens or 0,
        thinking=getattr(usage.completion_tokens_details, "reasoning_tokens", None) or 0,
        cached=getattr(usage.prompt_tokens_details, "cached_tokens", None) or 0,
    )
