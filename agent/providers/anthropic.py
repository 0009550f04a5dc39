"""The provider for Anthropic's Messages API.

A history is a list of messages whose roles alternate between "user" and "assistant". Each message holds
"blocks": text, a picture, thinking, a call ("tool_use") or a result ("tool_result").
"""

import asyncio
import json
import os
import re
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import contextmanager

import anthropic
import httpx2
from anthropic.types import RawMessageStreamEvent

from ..events import Call, Json, Reply, Usage
from ..model import Delta, Fault, Message, Outcome, Prompt, Provider, Question, Sampling, Step
from ..tool import Tool
from . import faults
from .connections import LIST_MODELS_SECONDS, get_sdk_client
from .windows import window_tokens_of
from .wire_format import parse_call, safe_call_name, split_data_uri

DEFAULT_BASE_URL = "https://api.anthropic.com"
DEFAULT_MAX_TOKENS = 16_000  # the API requires a limit
# Version 4.6 and later, such as "claude-opus-4-6" or "claude-sonnet-5". Earlier ones refuse adaptive
# thinking. In "claude-sonnet-4-20250514", what follows the 4 is a date.
ADAPTIVE_THINKING_MODEL_PATTERN = re.compile(r"claude-[a-z]+-(4[-.][6-9]|[5-9]|\d\d)\b")
# Other models take a number of tokens to think in. At the "minimal" level they do not think.
THINKING_BUDGETS = {"low": 2_000, "medium": 8_000, "high": 16_000}
MIN_THINKING_BUDGET = 1_024  # the API refuses less
NORMAL_REASONS = ("end_turn", "tool_use", "stop_sequence")
CUT_OFF_REASONS = ("max_tokens", "model_context_window_exceeded")
# The fields of a block that arrive in pieces. `partial_json` is the text of a call's arguments.
STREAMED_FIELDS = ("text", "thinking", "signature", "partial_json")
# An error in the middle of a stream arrives under status 200, so only its type says what it is.
STATUS_BY_ERROR_TYPE = {"overloaded_error": 529, "rate_limit_error": 429, "invalid_request_error": 400}


class Anthropic(Provider):
    sees = True
    needs_fixed_tools = True

    def __init__(self, model: str, key: str = "", client: anthropic.AsyncAnthropic | None = None) -> None:
        self.spec = f"anthropic:{model}"
        self.model = model
        self.window_tokens = window_tokens_of(self.spec)
        self.key = key
        self.client = client

    def encode(self, prompt: Prompt) -> Json:
        body: Json = {
            "model": self.model,
            "system": prompt.system,
            "messages": self.encode_history(prompt.messages),
            "stream": True,
            # Cache the whole request, so that the next step reads it at a tenth of the price.
            "cache_control": {"type": "ephemeral"},
        }
        if prompt.tools:
            body["tools"] = [declare_tool(tool) for tool in prompt.tools]
            # Also cache the tools on their own, since the next conversation starts with the same ones.
            body["tools"][-1]["cache_control"] = {"type": "ephemeral"}
            if not prompt.allow_calls:
                body["tool_choice"] = {"type": "none"}
        return body | self.encode_settings(prompt.sampling)

    def encode_settings(self, sampling: Sampling) -> Json:
        # This API takes no temperature.
        level, limit = sampling.thinking, sampling.max_output_tokens
        settings: Json = {"max_tokens": limit or DEFAULT_MAX_TOKENS}
        if ADAPTIVE_THINKING_MODEL_PATTERN.search(self.model):
            settings["thinking"] = {"type": "adaptive", "display": "summarized"}
            if level:
                settings["output_config"] = {"effort": "low" if level == "minimal" else level}
        elif level in THINKING_BUDGETS:
            # Thinking counts towards the output limit, which must leave room for the answer.
            budget = THINKING_BUDGETS[level]
            if not limit:
                settings["max_tokens"] += budget
            elif limit > MIN_THINKING_BUDGET:
                budget = max(min(budget, limit // 2), MIN_THINKING_BUDGET)
            else:
                message = f"{self.model} can think only with an output limit above {MIN_THINKING_BUDGET:,}."
                advice = "Raise the output limit, or set the thinking level to minimal."
                raise Fault(message, advice=advice, outage=False)
            settings["thinking"] = {"type": "enabled", "budget_tokens": budget}
        return settings

    async def send(self, body: Json) -> AsyncGenerator[Delta | Reply]:
        collector = EventCollector()
        with convert_errors(self.model):
            # `extra_body` replaces the required arguments, so what is sent is the JSON in the log.
            stream = await self.get_client().messages.create(
                model=self.model, max_tokens=DEFAULT_MAX_TOKENS, messages=[], stream=True, extra_body=body
            )
            async with stream:
                async for event in stream:
                    yield collector.add(event)
            reply = collector.build_reply(self.model)
        yield reply

    async def models(self) -> list[str]:
        with convert_errors(self.model):
            async with asyncio.timeout(LIST_MODELS_SECONDS):
                models = [model async for model in self.get_client().models.list(limit=1000)]
            return [f"anthropic:{model.id}" for model in models if model.lifecycle != "retired"]

    def encode_history(self, messages: Sequence[Message]) -> list[Json]:
        history: list[Json] = []
        for message in messages:
            if isinstance(message, Question):
                append_blocks(history, "user", encode_text_and_pictures(message.text, message.pictures))
            else:
                self.append_step(history, message)
        return history

    def append_step(self, history: list[Json], step: Step) -> None:
        is_own_reply = step.reply.model == self.spec and bool(step.reply.native)
        # This model's own blocks must go back unchanged and in order, because its thinking is signed.
        append_blocks(history, "assistant", step.reply.native if is_own_reply else rebuild_blocks(step.reply))
        if step.outcomes:
            results = [encode_result(outcome, is_own_reply) for outcome in step.outcomes]
            append_blocks(history, "user", results)

    def get_client(self) -> anthropic.AsyncAnthropic:
        """Return the caller's own client, or a shared one for this key and address."""
        if self.client:
            return self.client
        base_url = os.environ.get("ANTHROPIC_BASE_URL")
        if not self.key and not base_url:
            raise faults.missing_key(self.model, "ANTHROPIC_API_KEY")
        key = self.key or "none"  # a local server needs no key, but the SDK requires one

        def create_client(http_client: httpx2.AsyncClient) -> anthropic.AsyncAnthropic:
            return anthropic.AsyncAnthropic(
                api_key=key, base_url=base_url or DEFAULT_BASE_URL, http_client=http_client, max_retries=0
            )

        return get_sdk_client(("anthropic", key, base_url), create_client)


def declare_tool(tool: Tool) -> Json:
    return {
        "name": tool.name,
        "description": tool.description,
        "input_schema": tool.schema,
        # Without this, long arguments arrive in one piece, after a silence that the loop takes for a stall.
        "eager_input_streaming": True,
    }


def append_blocks(history: list[Json], role: str, blocks: list[Json]) -> None:
    """Add a message, or extend the last one if it has the same role, as when a question follows results."""
    if history and history[-1]["role"] == role:
        history[-1]["content"].extend(blocks)
    else:
        history.append({"role": role, "content": list(blocks)})


def rebuild_blocks(reply: Reply) -> list[Json]:
    """Return the blocks for a reply that another model made, or that a person edited."""
    blocks: list[Json] = []
    if reply.text.strip():
        blocks.append({"type": "text", "text": reply.text})
    for call in reply.calls:
        name = safe_call_name(call)
        blocks.append({"type": "tool_use", "id": call.id, "name": name, "input": call.arguments})
    return blocks


def encode_result(outcome: Outcome, is_own_reply: bool) -> Json:
    call = outcome.call
    text = outcome.text or "(empty)"
    return {
        "type": "tool_result",
        "tool_use_id": call.vendor_id if is_own_reply and call.vendor_id else call.id,
        "content": encode_text_and_pictures(text, outcome.pictures) if outcome.pictures else text,
        "is_error": not outcome.ok,
    }


def encode_text_and_pictures(text: str, pictures: Sequence[str]) -> list[Json]:
    blocks: list[Json] = []
    for picture in pictures:
        media_type, data = split_data_uri(picture)
        blocks.append({"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}})
    blocks.append({"type": "text", "text": text})
    return blocks


# Reading the reply


class EventCollector:
    """Joins the events of one stream into a reply.

    The SDK has its own accumulator, but that one completes arguments that were cut off, and a call with
    guessed arguments must not run.
    """

    def __init__(self) -> None:
        self.blocks: dict[int, Json] = {}
        self.usage: Json = {}
        self.ending: Json = {}

    def add(self, event: RawMessageStreamEvent) -> Delta:
        """Take one event, and return the text and thinking that it adds."""
        if event.type == "message_start":
            self.usage = event.message.usage.to_dict(exclude_none=True)
        elif event.type == "content_block_start":
            self.blocks[event.index] = event.content_block.to_dict()
        elif event.type == "content_block_delta":
            return self.extend_block(event.index, event.delta.to_dict())
        elif event.type == "message_delta":
            self.ending = event.delta.to_dict()
            if event.usage:
                self.usage |= event.usage.to_dict(exclude_none=True)
        return Delta()

    def extend_block(self, index: int, piece: Json) -> Delta:
        for name in STREAMED_FIELDS:
            if name in piece:
                block = self.blocks[index]
                block[name] = (block.get(name) or "") + piece[name]
        return Delta(text=piece.get("text", ""), thinking=piece.get("thinking", ""))

    def build_reply(self, model: str) -> Reply:
        was_cut_off = check_stop_reason(self.ending, model) in CUT_OFF_REASONS
        blocks = list(self.blocks.values())
        calls = [finish_call_block(block, was_cut_off) for block in blocks if block["type"] == "tool_use"]
        reply = Reply(
            text="".join(block.get("text", "") for block in blocks),
            thinking="".join(block.get("thinking", "") for block in blocks),
            calls=tuple(calls),
            finish="length" if was_cut_off else "stop",
            usage=read_usage(self.usage),
            # The API refuses a blank text block in a history, even one that it sent itself.
            native=[block for block in blocks if block["type"] != "text" or block["text"].strip()],
        )
        return faults.require_content(reply, model)


def check_stop_reason(ending: Json, model: str) -> str:
    """Return why the reply ended. Raise a fault unless it ended normally or at a token limit."""
    reason: str | None = ending.get("stop_reason")
    if not reason:
        raise faults.incomplete_reply(model)
    if reason == "refusal":
        details = ending.get("stop_details") or {}
        fault = faults.content_blocked(model, details.get("category") or reason, details.get("explanation"))
        raise faults.with_details(fault, json.dumps(ending))
    if reason not in NORMAL_REASONS + CUT_OFF_REASONS:
        raise faults.unexpected_finish(model, reason)
    return reason


def finish_call_block(block: Json, was_cut_off: bool) -> Call:
    """Replace the block's streamed text with the parsed arguments, and return its call."""
    arguments = block.pop("partial_json", "")
    if not arguments and block.get("input"):  # a server may send them whole when the block starts
        arguments = json.dumps(block["input"])
    call = parse_call(block["name"], arguments, block["id"], was_cut_off)
    block["input"] = call.arguments
    return call


def read_usage(usage: Json) -> Usage:
    cached = usage.get("cache_read_input_tokens", 0)
    return Usage(
        input=usage.get("input_tokens", 0) + usage.get("cache_creation_input_tokens", 0) + cached,
        output=usage.get("output_tokens", 0),
        thinking=usage.get("output_tokens_details", {}).get("thinking_tokens", 0),
        cached=cached,
    )


# Errors


@contextmanager
def convert_errors(model: str) -> Iterator[None]:
    """Raise a `Fault` in place of any error from the SDK."""
    with faults.convert_transport_errors(model):
        try:
            yield
        except anthropic.APIStatusError as error:
            raise explain_error(error, model) from None
        except anthropic.APIError as error:
            raise faults.connection_failed(model, error) from None


def explain_error(error: anthropic.APIStatusError, model: str) -> Fault:
    raw = json.dumps(error.body, default=str)
    details: Json = {}
    if isinstance(error.body, dict) and isinstance(error.body.get("error"), dict):
        details = error.body["error"]
    message = str(details.get("message", raw))
    status = error.status_code
    if status == 200:
        status = STATUS_BY_ERROR_TYPE.get(details.get("type", ""), 500)

    if re.search("enforced_spend_limit_reached|credit balance is too low", raw):
        fault = faults.no_credit(model)
    elif re.search("prompt is too long|exceed_context_size", raw):
        fault = faults.prompt_too_long(model)
    elif status == 400 and "thinking" in message and re.search("signature|modified|bound", message):
        fault = faults.signature_refused(model)
    else:
        fault = faults.from_status(model, status, message, faults.read_retry_after(error.response.headers))
    return faults.with_details(fault, raw, status)
