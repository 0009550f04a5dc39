"""Anthropic's messages API."""

import asyncio
import json
import os
import re
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import contextmanager

import anthropic

from ..events import Json, Reply, Usage
from ..model import Delta, Fault, Message, Prompt, Provider, Question
from . import faults
from .wire import LIST_SECONDS, read_call, shared_client, split_picture, unwrapped_errors, wire_name

ANTHROPIC_URL = "https://api.anthropic.com"
MAX_TOKENS = 16_000
CACHED = {"cache_control": {"type": "ephemeral"}}
# Models before the fifth generation refuse adaptive thinking.
THINKS = re.compile(r"claude-[a-z]+-([5-9]|\d\d)\b")
CUT_OFF = ("max_tokens", "model_context_window_exceeded")
# An error in mid-stream arrives under status 200, so its type has to say what it is.
STATUS_OF_TYPE = {"overloaded_error": 529, "rate_limit_error": 429, "invalid_request_error": 400}


class Anthropic(Provider):
    sees = steady = True

    def __init__(self, model: str, key: str = "", client: anthropic.AsyncAnthropic | None = None) -> None:
        self.model, self.key, self.client = model, key, client
        self.spec = f"anthropic:{model}"

    def encode(self, prompt: Prompt) -> Json:
        messages: list[Json] = []
        for role, blocks in (turn for message in prompt.messages for turn in self.turns(message)):
            # Roles must alternate, and a question can come straight after results.
            earlier = messages.pop()["content"] if messages and messages[-1]["role"] == role else []
            messages.append({"role": role, "content": earlier + blocks})
        body: Json = {
            "model": self.model,
            "max_tokens": prompt.sampling.max_output_tokens or MAX_TOKENS,  # this API has no temperature
            "system": prompt.system,
            "messages": messages,
            "stream": True,
            **CACHED,  # up to the last block, which the next step then reads at a tenth of the price
        }
        if THINKS.match(self.model):
            body["thinking"] = {"type": "adaptive", "display": "summarized"}
            if level := prompt.sampling.thinking:
                body["output_config"] = {"effort": "low" if level == "minimal" else level}
        if prompt.tools:
            # Otherwise long arguments arrive in one piece, after a silence that looks like a stall.
            eagerly = {"eager_input_streaming": True}
            body["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": tool.schema} | eagerly
                for tool in prompt.tools
            ]
            body["tools"][-1] |= CACHED  # the tools alone, which the next conversation shares
            if not prompt.allow_calls:
                body["tool_choice"] = {"type": "none"}
        return body

    def turns(self, message: Message) -> list[tuple[str, list[Json]]]:
        if isinstance(message, Question):
            return [("user", with_pictures(message.text, message.pictures))]
        reply = message.reply
        # Its thinking blocks must go back unchanged and in order.
        own = reply.model == self.spec and reply.native
        text = [{"type": "text", "text": reply.text}] if reply.text.strip() else []
        uses = [
            {"type": "tool_use", "id": c.id, "name": wire_name(c), "input": c.arguments} for c in reply.calls
        ]
        results = [
            {
                "type": "tool_result",
                "tool_use_id": (own and outcome.call.vendor_id) or outcome.call.id,
                "content": with_pictures(outcome.text or "(empty)", outcome.pictures)
                if outcome.pictures
                else outcome.text or "(empty)",
                "is_error": not outcome.ok,
            }
            for outcome in message.outcomes
        ]
        return [("assistant", own or [*text, *uses]), *([("user", results)] if results else [])]

    async def send(self, body: Json) -> AsyncGenerator[Delta | Reply]:
        # The SDK's own accumulator mends cut-off arguments, and a mended call must not run.
        blocks: dict[int, Json] = {}
        usage: Json = {}
        ending: Json = {}
        with self.as_faults():
            create = self.connect().messages.create
            stream = await create(
                model=self.model, max_tokens=MAX_TOKENS, messages=[], stream=True, extra_body=body
            )
            async with stream:
                async for event in stream:
                    piece: Json = {}
                    if event.type == "message_start":
                        usage = event.message.usage.to_dict(exclude_none=True)
                    elif event.type == "content_block_start":
                        blocks[event.index] = event.content_block.to_dict()
                    elif event.type == "content_block_delta":
                        piece |= event.delta.to_dict()
                        for name in piece.keys() & {"text", "thinking", "signature", "partial_json"}:
                            blocks[event.index][name] = (blocks[event.index].get(name) or "") + piece[name]
                    elif event.type == "message_delta":
                        ending = event.delta.to_dict()
                        usage |= event.usage.to_dict(exclude_none=True) if event.usage else {}
                    yield Delta(piece.get("text", ""), piece.get("thinking", ""))
            reply = self.reply(list(blocks.values()), ending, usage)
        yield reply

    async def models(self) -> list[str]:
        with self.as_faults():
            async with asyncio.timeout(LIST_SECONDS):
                listed = [model async for model in self.connect().models.list(limit=1000)]
            return [f"anthropic:{model.id}" for model in listed if model.lifecycle != "retired"]

    def connect(self) -> anthropic.AsyncAnthropic:
        if self.client:
            return self.client
        base_url = os.environ.get("ANTHROPIC_BASE_URL") or None
        if not self.key and not base_url:
            raise faults.no_key(self.model, "ANTHROPIC_API_KEY")
        key = self.key or "none"  # a local server needs no key, but the SDK insists on one
        return shared_client(
            ("anthropic", key, base_url),
            lambda http: anthropic.AsyncAnthropic(
                api_key=key, base_url=base_url or ANTHROPIC_URL, http_client=http, max_retries=0
            ),
        )

    def reply(self, blocks: list[Json], ending: Json, usage: Json) -> Reply:
        if not (finish := ending.get("stop_reason")):
            raise faults.ended_early(self.model)
        if finish == "refusal":
            details = ending.get("stop_details") or {}
            fault = faults.blocked(self.model, details.get("category") or finish, details.get("explanation"))
            raise faults.with_cause(fault, None, json.dumps(ending))
        if finish not in ("end_turn", "tool_use", "stop_sequence", *CUT_OFF):
            raise faults.unusable(self.model, f"a reply that cannot be used ({finish})")
        calls = []
        for block in blocks:
            if block["type"] == "tool_use":
                whole = json.dumps(block["input"]) if block.get("input") else ""
                arguments = block.pop("partial_json", "") or whole
                calls.append(read_call(block["name"], arguments, block["id"], cut_off=finish in CUT_OFF))
                block["input"] = calls[-1].arguments
        cached = usage.get("cache_read_input_tokens", 0)
        reply = Reply(
            text="".join(block.get("text", "") for block in blocks),
            thinking="".join(block.get("thinking", "") for block in blocks),
            calls=tuple(calls),
            finish="length" if finish in CUT_OFF else "stop",
            usage=Usage(
                input=usage.get("input_tokens", 0) + usage.get("cache_creation_input_tokens", 0) + cached,
                output=usage.get("output_tokens", 0),
                thinking=usage.get("output_tokens_details", {}).get("thinking_tokens", 0),
                cached=cached,
            ),
            # It refuses a blank text block, even one of its own.
            native=[block for block in blocks if block["type"] != "text" or block["text"].strip()],
        )
        return faults.checked(reply, self.model)

    @contextmanager
    def as_faults(self) -> Iterator[None]:
        with unwrapped_errors(self.model):
            try:
                yield
            except anthropic.APIStatusError as error:
                raise self.fault(error) from None
            except anthropic.APIError as error:
                raise faults.connection_lost(self.model, error) from None

    def fault(self, error: anthropic.APIStatusError) -> Fault:
        raw = json.dumps(error.body, default=str)
        detail = error.body.get("error") if isinstance(error.body, dict) else None
        detail = detail if isinstance(detail, dict) else {}
        said, status = str(detail.get("message", raw)), error.status_code
        if status == 200:
            status = STATUS_OF_TYPE.get(detail.get("type", ""), 500)
        if re.search("enforced_spend_limit_reached|credit balance is too low", raw):
            fault = faults.from_status(self.model, 402, said, raw)
        elif re.search("prompt is too long|exceed_context_size", raw):
            fault = faults.too_long(self.model)
        elif status == 400 and "thinking" in said and re.search("signature|modified|bound", said):
            fault = faults.stale_signature(self.model)
        else:
            fault = faults.from_status(
                self.model, status, said, raw, faults.retry_after(error.response.headers)
            )
        return faults.with_cause(fault, status, raw)


def with_pictures(text: str, pictures: Sequence[str]) -> list[Json]:
    sources = [
        {"type": "base64", "media_type": kind, "data": data} for kind, data in map(split_picture, pictures)
    ]
    return [*({"type": "image", "source": source} for source in sources), {"type": "text", "text": text}]
