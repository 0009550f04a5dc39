"""Gemini, through google-genai."""

import base64
import json
import os
import re
from collections.abc import AsyncGenerator
from typing import Any

from google import genai
from google.genai import errors, types

from ..events import Call, Json, Reply, Usage
from ..model import Delta, Fault, Message, Prompt, Provider, Question, Step
from . import faults
from .wire import BROKEN, shared_client, tls, wire_name

# Gemini wants the calls of the current turn signed, and accepts this on calls that it did not make.
UNSIGNED = base64.b64encode(b"skip_thought_signature_validator").decode()
BLOCKED = {"SAFETY", "RECITATION", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII", "LANGUAGE", "MODEL_ARMOR"}
CUT_OFF = ("MAX_TOKENS", "CONTINUATION")


class Gemini(Provider):
    def __init__(self, model: str, key: str = "", client: genai.Client | None = None) -> None:
        if not re.fullmatch(r"[\w/-]+(\.[\w-]+)*", model, re.ASCII):  # it becomes part of the address
            raise ValueError(f"{model!r} is not the name of a Gemini model. Check its spelling.")
        self.model, self.key, self.client = model, key, client
        self.spec = f"gemini:{model}"

    def encode(self, prompt: Prompt) -> Json:
        turn_start = max(i for i, message in enumerate(prompt.messages) if type(message) is Question)
        body: Json = {
            "systemInstruction": {"parts": [{"text": prompt.system}]},
            "contents": [
                content
                for index, message in enumerate(prompt.messages)
                for content in self.contents(message, in_this_turn=index > turn_start)
            ],
            "generationConfig": {"thinkingConfig": {"includeThoughts": True}},
        }
        if prompt.tools:
            # `parameters` takes only a subset of JSON Schema; this field takes it whole.
            declarations = [
                {"name": tool.name, "description": tool.description, "parametersJsonSchema": tool.schema}
                for tool in prompt.tools
            ]
            body["tools"] = [{"functionDeclarations": declarations}]
            if not prompt.allow_calls:
                body["toolConfig"] = {"functionCallingConfig": {"mode": "NONE"}}
        return body

    def contents(self, message: Message, in_this_turn: bool) -> list[Json]:
        if isinstance(message, Question):
            return [{"role": "user", "parts": [{"text": message.text}]}]
        # Its own turn goes back as one content, part for part, or the signatures on it are void.
        own = message.reply.model == self.spec and message.reply.native
        said = {"role": "model", "parts": own or rebuilt_parts(message.reply, in_this_turn)}
        if not message.outcomes:
            return [said]
        return [said, {"role": "user", "parts": response_parts(message, own=bool(own))}]

    async def send(self, body: Json) -> AsyncGenerator[Delta | Reply]:
        # Given as `contents`, the history is validated and rebuilt at each step, which is most of a long
        # run's CPU. As `extra_body` it goes out untouched, so the log also holds exactly what was sent.
        config: Any = {
            "automatic_function_calling": {"disable": True},
            "automatic_continuation": False,
            "http_options": {"extra_body": body},
        }
        parts: list[Json] = []
        finish, usage = None, None
        try:
            models = self.connect().aio.models
            async for chunk in await models.generate_content_stream(
                model=self.model, contents=types.Content(), config=config
            ):
                if chunk.prompt_feedback and (reason := chunk.prompt_feedback.block_reason):
                    raise faults.blocked(self.model, reason.value)
                usage = chunk.usage_metadata or usage
                candidate = (chunk.candidates or [types.Candidate()])[0]
                finish = candidate.finish_reason or finish
                sent = (candidate.content and candidate.content.parts) or []
                new = [part.model_dump(mode="json", by_alias=True, exclude_none=True) for part in sent]
                parts += new
                yield Delta(text_of(new, thought=False), text_of(new, thought=True))
        except errors.APIError as error:
            raise self.fault(error) from None
        except BROKEN as error:
            raise faults.connection_lost(self.model, error) from None
        yield self.reply(parts, finish.value if finish else None, usage)

    def connect(self) -> genai.Client:
        if self.client:
            return self.client
        if not self.key:
            raise faults.no_key(self.model, "GEMINI_API_KEY")

        def make(http: Any) -> genai.Client:
            # Our own transport also keeps the SDK from switching to aiohttp, whose errors differ.
            options = types.HttpOptions(api_version="v1beta", httpx_async_client=http)
            # Left alone, it would read the certificates again for transports that are never used.
            options.client_args, options.async_client_args = {"verify": tls()}, {"ssl": tls()}
            return genai.Client(api_key=self.key, vertexai=False, http_options=options)

        return shared_client(("gemini", self.key, os.environ.get("GOOGLE_GEMINI_BASE_URL")), make)

    def reply(
        self, parts: list[Json], finish: str | None, usage: types.GenerateContentResponseUsageMetadata | None
    ) -> Reply:
        if finish is None:
            raise faults.ended_early(self.model)
        if finish in BLOCKED:
            raise faults.blocked(self.model, finish)
        if finish not in ("STOP", *CUT_OFF):
            raise faults.unusable(self.model, f"a reply that cannot be used ({finish})")
        asked = [part["functionCall"] for part in parts if "functionCall" in part]
        reply = Reply(
            text=text_of(parts, thought=False),
            thinking=text_of(parts, thought=True),
            calls=tuple(
                Call(name=c.get("name", ""), arguments=c.get("args", {}), vendor_id=c.get("id"))
                for c in asked
            ),
            finish="stop" if finish == "STOP" else "length",
            usage=read_usage(usage) if usage else Usage(),
            native=[part for part in parts if part != {"text": ""}],
        )
        return faults.checked(reply, self.model)

    def fault(self, error: errors.APIError) -> Fault:
        said, raw, status = (
            str(error.message or ""),
            json.dumps(error.details, default=str),
            error.code or 500,
        )
        advice = "Pick another model, or add your own key."
        # A daily quota also names a delay of under a minute, which is not true.
        if status == 429 and re.search(r"limit: 0\b", said):
            fault = Fault(f"This key has no free quota for {self.model}.", "switch", advice)
        elif status == 429 and "PerDay" in raw:
            fault = Fault(f"Today's daily quota for {self.model} is used up.", "switch", advice)
        elif "API_KEY_INVALID" in raw:
            fault = faults.from_status(self.model, 401, said, raw)
        elif status == 400 and error.status == "FAILED_PRECONDITION":
            fault = Fault(
                "Gemini's free tier is not offered in this region.", advice="Turn on billing for the key."
            )
        elif status == 400 and re.search("(corrupted|invalid) thought.signature", said, re.IGNORECASE):
            fault = faults.stale_signature(self.model)
        elif status == 400 and "exceeds the maximum number of tokens" in said:
            fault = faults.too_long(self.model)
        else:
            delay = re.search(r'"retryDelay": "(\d+(?:\.\d+)?)s"', raw)
            fault = faults.from_status(self.model, status, said, raw, float(delay[1]) if delay else None)
        return faults.with_cause(fault, status, raw)


def rebuilt_parts(reply: Reply, in_this_turn: bool) -> list[Json]:
    """A reply that another model made, or that was edited."""
    calls: list[Json] = [
        {"functionCall": {"name": wire_name(call), "args": call.arguments}} for call in reply.calls
    ]
    if calls and in_this_turn:
        calls[0]["thoughtSignature"] = UNSIGNED
    return ([{"text": reply.text}] if reply.text else []) + calls


def response_parts(step: Step, own: bool) -> list[Json]:
    """Results travel as text: as JSON, a `$ref` key or an infinity in one would fail the request."""
    parts = []
    for outcome in step.outcomes:
        response: Json = {
            "name": outcome.call.name if own else wire_name(outcome.call),
            "response": {"output" if outcome.ok else "error": outcome.text},
        }
        if own and outcome.call.vendor_id:
            response["id"] = outcome.call.vendor_id
        parts.append({"functionResponse": response})
    return parts


def text_of(parts: list[Json], thought: bool) -> str:
    return "".join(part.get("text", "") for part in parts if part.get("thought", False) == thought)


def read_usage(usage: types.GenerateContentResponseUsageMetadata) -> Usage:
    thinking = usage.thoughts_token_count or 0
    return Usage(
        input=(usage.prompt_token_count or 0) + (usage.tool_use_prompt_token_count or 0),
        output=(usage.candidates_token_count or 0) + thinking,
        thinking=thinking,
        cached=usage.cached_content_token_count or 0,
    )
