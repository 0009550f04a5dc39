"""The provider for Gemini and Vertex AI, through the google-genai SDK.

`Gemini.encode` turns a prompt into the JSON of a request, and `Gemini.send` sends it and reads the reply.
In Gemini's terms, a history is a list of "contents". Each has a role, "user" or "model", and a list of
"parts". A part is a text, a picture, a function call or a function's response.
"""

import asyncio
import base64
import json
import os
import re
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import contextmanager

import httpx2
from google import genai
from google.auth.exceptions import GoogleAuthError, TransportError
from google.genai import errors, types

from ..events import Call, Json, Reply, Usage
from ..model import Delta, Fault, Message, Outcome, Prompt, Provider, Question, Step
from ..tool import Tool
from . import faults
from .connections import LIST_MODELS_SECONDS, get_sdk_client, get_ssl_context
from .vendors import key_from_environment, uses_vertex
from .windows import window_tokens_of
from .wire_format import INTERRUPTED_TEXT, safe_call_name, split_data_uri, without_none

# Gemini signs the calls that it makes, and refuses a history in which the calls since the last question
# are unsigned. It accepts this value for calls that another model made or that a person edited.
PLACEHOLDER_SIGNATURE = base64.b64encode(b"skip_thought_signature_validator").decode()
# A question straight after tool results can get an empty reply or a 400, so this goes between them.
INTERRUPTED_TURN = {"role": "model", "parts": [{"text": INTERRUPTED_TEXT}]}

CUT_OFF_REASONS = ("MAX_TOKENS", "CONTINUATION")
BLOCKED_REASONS = (
    "SAFETY",
    "RECITATION",
    "PROHIBITED_CONTENT",
    "BLOCKLIST",
    "SPII",
    "LANGUAGE",
    "MODEL_ARMOR",
)

# For example "gemini-3.5-flash". The name becomes part of a URL, so it may not hold "..", "?" or a space.
MODEL_NAME_PATTERN = re.compile(r"[\w/-]+(\.[\w-]+)*", re.ASCII)
# The models that accept the "minimal" thinking level: Flash, from version 3 to 3.6.
MINIMAL_THINKING_MODEL_PATTERN = re.compile(r"gemini-3(\.[1-6])?-flash")
NON_CHAT_MODEL_PATTERN = re.compile("tts|image|audio|live|embedding|robotics|computer-use")

# For example: "retryDelay": "34.4s"
RETRY_DELAY_PATTERN = re.compile(r'"retryDelay": "(\d+(?:\.\d+)?)s"')
# The Gemini API says "Corrupted thought signature". Vertex AI says "Thought signature is not valid", or
# 'Unknown name "id"' for a call that the other API made.
OWN_PARTS_REFUSED_PATTERN = re.compile(
    '(corrupted|invalid) thought.signature|thought.signature is (not |in)valid|name "id"', re.IGNORECASE
)


class Gemini(Provider):
    sees = True

    def __init__(self, model: str, key: str = "", client: genai.Client | None = None) -> None:
        if not MODEL_NAME_PATTERN.fullmatch(model):
            raise ValueError(f"{model!r} is not the name of a Gemini model. Check its spelling.")
        self.spec = f"gemini:{model}"
        self.model = model
        self.window_tokens = window_tokens_of(self.spec)
        self.key = key
        self.client = client
        if client:
            self.is_vertex = client.vertexai
        else:
            # A visitor who brings a key must not be billed to the owner's Cloud project.
            self.is_vertex = uses_vertex() and key == key_from_environment("gemini")

    def encode(self, prompt: Prompt) -> Json:
        body: Json = {
            "systemInstruction": {"parts": [{"text": prompt.system}]},
            "contents": self.encode_history(prompt.messages),
            "generationConfig": self.encode_settings(prompt),
        }
        if prompt.tools:
            body["tools"] = [{"functionDeclarations": [declare_tool(tool) for tool in prompt.tools]}]
            if not prompt.allow_calls:
                body["toolConfig"] = {"functionCallingConfig": {"mode": "NONE"}}
        return body

    async def send(self, body: Json) -> AsyncGenerator[Delta | Reply]:
        config: types.GenerateContentConfigDict = {
            # The SDK lays `extra_body` over the request that it builds, and so replaces the empty
            # `contents` below. What is sent is therefore exactly the JSON that the log has recorded.
            "http_options": {"extra_body": body},
            # The SDK must not run tools or send further requests, because the log would not show them.
            "automatic_function_calling": {"disable": True},
            "automatic_continuation": False,
        }
        chunks = []
        with convert_errors(self.model):
            client = self.get_client()
            stream = await client.aio.models.generate_content_stream(
                model=self.model, contents="", config=config
            )
            async for chunk in stream:
                chunks.append(chunk)
                parts = parts_of(chunk)
                yield Delta(text=join_text(parts), thinking=join_thinking(parts))
            reply = build_reply(chunks, self.model)
        yield reply

    async def models(self) -> list[str]:
        if self.is_vertex:
            return []  # Vertex AI lists its whole catalogue, not what the project may use
        with convert_errors(self.model):
            async with asyncio.timeout(LIST_MODELS_SECONDS):
                pages = await self.get_client().aio.models.list(config={"page_size": 1000})
                names = [str(model.name) async for model in pages if is_chat_model(model)]
        return [name.replace("models/", "gemini:") for name in names]

    def encode_history(self, messages: Sequence[Message]) -> list[Json]:
        last_question = max(i for i, message in enumerate(messages) if isinstance(message, Question))
        contents: list[Json] = []
        for index, message in enumerate(messages):
            if isinstance(message, Step):
                contents += self.encode_step(message, needs_signature=index > last_question)
                continue
            if contents and "functionResponse" in contents[-1]["parts"][0]:
                contents.append(INTERRUPTED_TURN)
            parts = [*encode_pictures(message.pictures), {"text": message.text}]
            contents.append({"role": "user", "parts": parts})
        return contents

    def encode_step(self, step: Step, needs_signature: bool) -> list[Json]:
        """Return the model's turn and, if it made calls, one user turn with all their results."""
        is_own_reply = step.reply.model == self.spec and bool(step.reply.native)
        # This model's own parts must go back unchanged, or their signatures are no longer valid.
        parts = step.reply.native if is_own_reply else self.rebuild_parts(step.reply, needs_signature)
        contents: list[Json] = [{"role": "model", "parts": parts}]
        if step.outcomes:
            results = [self.encode_result(outcome, is_own_reply) for outcome in step.outcomes]
            contents.append({"role": "user", "parts": results})
        return contents

    def rebuild_parts(self, reply: Reply, needs_signature: bool) -> list[Json]:
        """Return the parts for a reply that another model made, or that a person edited."""
        parts: list[Json] = [{"text": reply.text}] if reply.text else []
        for index, call in enumerate(reply.calls):
            function_call = self.identify_call(call, is_own_reply=False) | {"args": call.arguments}
            part: Json = {"functionCall": function_call}
            if needs_signature and index == 0:  # of parallel calls, only the first is signed
                part["thoughtSignature"] = PLACEHOLDER_SIGNATURE
            parts.append(part)
        return parts

    def encode_result(self, outcome: Outcome, is_own_reply: bool) -> Json:
        response = self.identify_call(outcome.call, is_own_reply)
        # The result is sent as text. As JSON, a `$ref` key or an infinity in it would fail the request.
        response["response"] = {"output" if outcome.ok else "error": outcome.text}
        if outcome.pictures:
            response["parts"] = encode_pictures(outcome.pictures)
        return {"functionResponse": response}

    def identify_call(self, call: Call, is_own_reply: bool) -> Json:
        """Return the name and id by which Gemini pairs a call with its result."""
        if is_own_reply:
            return without_none(name=call.name, id=call.vendor_id or None)
        if self.is_vertex:
            return {"name": safe_call_name(call)}  # Vertex AI refuses an id that it did not give
        return {"name": safe_call_name(call), "id": call.id}

    def encode_settings(self, prompt: Prompt) -> Json:
        thinking: Json = {"includeThoughts": True}
        level = prompt.sampling.thinking
        if level == "minimal" and not MINIMAL_THINKING_MODEL_PATTERN.search(self.model):
            level = "low"
        if level:
            thinking["thinkingLevel"] = level.upper()
        settings = without_none(
            thinkingConfig=thinking,
            temperature=prompt.sampling.temperature,
            maxOutputTokens=prompt.sampling.max_output_tokens,
        )
        if prompt.output_schema and not prompt.tools:  # Gemini refuses a schema together with tools
            settings["responseMimeType"] = "application/json"
            settings["responseJsonSchema"] = prompt.output_schema
        return settings

    def get_client(self) -> genai.Client:
        """Return the caller's own client, or a shared one for this key or Cloud project."""
        if self.client:
            return self.client
        account = self.choose_account()

        def create_client(http_client: httpx2.AsyncClient) -> genai.Client:
            options = types.HttpOptions(
                api_version=None if self.is_vertex else "v1beta",
                # Passing a client also keeps the SDK from switching to aiohttp, whose errors differ.
                httpx_async_client=http_client,
                # Without these, the SDK reads the certificates again for clients that we never use.
                client_args={"verify": get_ssl_context()},
                async_client_args={"ssl": get_ssl_context()},
            )
            return genai.Client(vertexai=self.is_vertex, http_options=options, **account)

        base_url = os.environ.get("GOOGLE_VERTEX_BASE_URL" if self.is_vertex else "GOOGLE_GEMINI_BASE_URL")
        return get_sdk_client(("gemini", self.is_vertex, base_url, *account.values()), create_client)

    def choose_account(self) -> Json:
        """Return the arguments that tell the SDK whom to bill: a Cloud project, or an API key."""
        project = os.environ.get("GOOGLE_CLOUD_PROJECT")
        if self.is_vertex and project:
            return {"project": project, "location": os.environ.get("GOOGLE_CLOUD_LOCATION") or "global"}
        if self.key:
            return {"api_key": self.key}
        raise faults.missing_key(self.model, "GOOGLE_CLOUD_PROJECT" if self.is_vertex else "GEMINI_API_KEY")


def declare_tool(tool: Tool) -> Json:
    # The `parameters` field takes only a subset of JSON Schema. `parametersJsonSchema` takes all of it.
    return {"name": tool.name, "description": tool.description, "parametersJsonSchema": tool.schema}


def encode_pictures(pictures: Sequence[str]) -> list[Json]:
    parts = []
    for picture in pictures:
        media_type, data = split_data_uri(picture)
        parts.append({"inlineData": {"mimeType": media_type, "data": data}})
    return parts


def is_chat_model(model: types.Model) -> bool:
    name = model.name or ""
    can_generate = "generateContent" in (model.supported_actions or [])
    return can_generate and name.startswith("models/gemini") and not NON_CHAT_MODEL_PATTERN.search(name)


# Reading the reply


def build_reply(chunks: list[types.GenerateContentResponse], model: str) -> Reply:
    """Join the chunks of a whole stream into one reply, or raise a fault if it cannot be used."""
    finish_reason = check_finish_reason(chunks, model)
    parts = [part for chunk in chunks for part in parts_of(chunk)]
    native_parts = [part.model_dump(mode="json", by_alias=True, exclude_none=True) for part in parts]
    reply = Reply(
        text=join_text(parts),
        thinking=join_thinking(parts),
        calls=tuple(read_call(part.function_call) for part in parts if part.function_call),
        finish="length" if finish_reason in CUT_OFF_REASONS else "stop",
        usage=read_usage(chunks),
        # An empty text is kept only if it carries something else, such as a signature.
        native=[part for part in native_parts if part not in ({}, {"text": ""})],
    )
    return faults.require_content(reply, model)


def check_finish_reason(chunks: list[types.GenerateContentResponse], model: str) -> str:
    """Return why the reply ended. Raise a fault unless it ended normally or at the token limit."""
    reason, explanation = None, None
    for chunk in chunks:
        feedback = chunk.prompt_feedback
        if feedback and feedback.block_reason:
            raise faults.content_blocked(model, feedback.block_reason.value, feedback.block_reason_message)
        if chunk.candidates and chunk.candidates[0].finish_reason:
            reason = chunk.candidates[0].finish_reason.value
            explanation = chunk.candidates[0].finish_message

    if reason is None:
        raise faults.incomplete_reply(model)
    if reason in BLOCKED_REASONS:
        raise faults.content_blocked(model, reason, explanation)
    if reason == "PUP_LIMITED_DISABLED":
        message = f"Google has limited this key's account under its Prohibited Use Policy ({reason})."
        raise Fault(message, advice="Appeal to Google, or pick another vendor's model.")
    if reason != "STOP" and reason not in CUT_OFF_REASONS:  # a reply with calls also ends with STOP
        raise faults.unexpected_finish(model, reason)
    return reason


def parts_of(chunk: types.GenerateContentResponse) -> list[types.Part]:
    if not chunk.candidates or not chunk.candidates[0].content:
        return []
    return chunk.candidates[0].content.parts or []


def join_text(parts: list[types.Part]) -> str:
    return "".join(part.text for part in parts if part.text and not part.thought)


def join_thinking(parts: list[types.Part]) -> str:
    return "".join(part.text for part in parts if part.text and part.thought)


def read_call(function_call: types.FunctionCall) -> Call:
    return Call(name=function_call.name or "", arguments=function_call.args or {}, vendor_id=function_call.id)


def read_usage(chunks: list[types.GenerateContentResponse]) -> Usage:
    reports = [chunk.usage_metadata for chunk in chunks if chunk.usage_metadata]
    if not reports:
        return Usage()
    totals = reports[-1]  # the counts are cumulative
    thinking = totals.thoughts_token_count or 0
    return Usage(
        input=(totals.prompt_token_count or 0) + (totals.tool_use_prompt_token_count or 0),
        output=(totals.candidates_token_count or 0) + thinking,
        thinking=thinking,
        cached=totals.cached_content_token_count or 0,
    )


# Errors


@contextmanager
def convert_errors(model: str) -> Iterator[None]:
    """Raise a `Fault` in place of any error from the SDK."""
    with faults.convert_transport_errors(model):
        try:
            yield
        except errors.APIError as error:
            status = error.code or 500
            raw = json.dumps(error.details, default=str)
            raise faults.with_details(explain_error(error, status, raw, model), raw, status) from None
        except TransportError as error:
            raise faults.connection_failed(model, error) from None
        except GoogleAuthError as error:
            advice = "Run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS."
            raise Fault("Vertex AI has no valid credentials.", advice=advice, raw=str(error)) from None


def explain_error(error: errors.APIError, status: int, raw: str, model: str) -> Fault:
    """Return the fault for an error response. One status has several causes, so the text is read too."""
    message = str(error.message or "")

    # Waiting does not help with these three, though Gemini may still name a delay of under a minute.
    quota_advice = "Pick another model, or add your own key."
    if status == 429 and re.search(r"limit: 0\b", message):
        return Fault(f"This key has no free quota for {model}.", "switch", quota_advice)
    if status == 429 and "PerDay" in raw:
        return Fault(f"Today's daily quota for {model} is used up.", "switch", quota_advice)
    if status == 429 and re.search("spend(ing)? cap", message):
        advice = "Raise the cap in Google AI Studio, or use another key."
        return Fault("This key's project has reached its spending cap.", advice=advice)

    if "API_KEY_INVALID" in raw:
        return faults.key_refused(model)
    if error.status == "FAILED_PRECONDITION" and "billing" in message.lower():
        advice = "Turn on billing for the key."
        return Fault("Gemini's free tier is not offered in this region.", advice=advice)
    if error.status == "FAILED_PRECONDITION":
        quoted = message[: faults.MAX_QUOTED_CHARS]
        advice = "Pick another vendor's model, or the embedded one."
        return Fault(f"Gemini is not offered in this region, or to this key: {quoted}", advice=advice)
    if status == 400 and OWN_PARTS_REFUSED_PATTERN.search(message):
        return faults.signature_refused(model)
    if status == 400 and "exceeds the maximum number of tokens" in message:
        return faults.prompt_too_long(model)

    delay = RETRY_DELAY_PATTERN.search(raw)
    return faults.from_status(model, status, message, wait_s=float(delay[1]) if delay else None)
