"""Gemini, through google-genai."""

import asyncio
import base64
import json
import os
import re
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing, contextmanager
from typing import Any

from google import genai
from google.auth.exceptions import GoogleAuthError, TransportError
from google.genai import errors, types

from ..events import Call, Json, Reply, Usage
from ..model import Delta, Fault, Prompt, Provider, Question, Step
from ..vendors import key_from_environment, uses_vertex
from . import faults
from .wire import LIST_SECONDS, given, shared_client, split_picture, tls, unwrapped_errors, wire_name

# Gemini wants the calls of the current turn signed, and accepts this on calls that it did not make.
UNSIGNED = base64.b64encode(b"skip_thought_signature_validator").decode()
BLOCKED = {"SAFETY", "RECITATION", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII", "LANGUAGE", "MODEL_ARMOR"}
CUT_OFF = ("MAX_TOKENS", "CONTINUATION")
# A question straight after results can get an empty reply or a 400, so this stands between them.
INTERRUPTED = {"role": "model", "parts": [{"text": "[The work was interrupted here.]"}]}
THINKS_MINIMALLY = re.compile(r"gemini-3(\.[1-6])?-flash")  # the others refuse that level
NOT_FOR_CHAT = re.compile("tts|image|audio|live|embedding|robotics|computer-use")


class Gemini(Provider):
    sees = True

    def __init__(self, model: str, key: str = "", client: genai.Client | None = None) -> None:
        if not re.fullmatch(r"[\w/-]+(\.[\w-]+)*", model, re.ASCII):  # it becomes part of the address
            raise ValueError(f"{model!r} is not the name of a Gemini model. Check its spelling.")
        self.model, self.key, self.client = model, key, client
        self.spec = f"gemini:{model}"
        # A key that a visitor brings is not for the owner's Cloud project.
        self.vertex = client.vertexai if client else uses_vertex() and key == key_from_environment("gemini")

    def encode(self, prompt: Prompt) -> Json:
        turn_start = max(i for i, message in enumerate(prompt.messages) if type(message) is Question)
        contents: list[Json] = []
        for index, message in enumerate(prompt.messages):
            if isinstance(message, Step):
                contents += self.contents(message, in_this_turn=index > turn_start)
                continue
            if contents and "functionResponse" in contents[-1]["parts"][0]:
                contents.append(INTERRUPTED)
            contents.append({"role": "user", "parts": [*inline(message.pictures), {"text": message.text}]})
        body: Json = {
            "systemInstruction": {"parts": [{"text": prompt.system}]},
            "contents": contents,
            "generationConfig": self.settings(prompt),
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

    def settings(self, prompt: Prompt) -> Json:
        sampling, level = prompt.sampling, prompt.sampling.thinking
        if level == "minimal" and not THINKS_MINIMALLY.search(self.model):
            level = "low"
        schema = None if prompt.tools else prompt.output_schema
        return given(
            thinkingConfig=given(includeThoughts=True, thinkingLevel=level and level.upper()),
            temperature=sampling.temperature,
            maxOutputTokens=sampling.max_output_tokens,
            responseMimeType=schema and "application/json",
            responseJsonSchema=schema,
        )

    def contents(self, step: Step, in_this_turn: bool) -> list[Json]:
        # Its own turn goes back as one content, part for part, or the signatures on it are void.
        own = step.reply.model == self.spec and step.reply.native
        said = {"role": "model", "parts": own or self.rebuilt_parts(step.reply, in_this_turn)}
        results = []
        for outcome in step.outcomes:
            # Results travel as text: as JSON, a `$ref` key or an infinity in one would fail the request.
            response = self.naming(outcome.call, own)
            response["response"] = {"output" if outcome.ok else "error": outcome.text}
            if pictures := outcome.pictures:
                response["parts"] = inline(pictures)
            results.append({"functionResponse": response})
        return [said, {"role": "user", "parts": results}] if results else [said]

    def rebuilt_parts(self, reply: Reply, in_this_turn: bool) -> list[Json]:
        """A reply that another model made, or that was edited."""
        calls: list[Json] = [{"functionCall": self.naming(c) | {"args": c.arguments}} for c in reply.calls]
        if calls and in_this_turn:
            calls[0]["thoughtSignature"] = UNSIGNED
        return ([{"text": reply.text}] if reply.text else []) + calls

    def naming(self, call: Call, own: object = None) -> Json:
        """What pairs a call with its result. Vertex AI refuses an id that it did not give."""
        name, id_ = (call.name, call.vendor_id) if own else (wire_name(call), not self.vertex and call.id)
        return {"name": name, "id": id_} if id_ else {"name": name}

    async def send(self, body: Json) -> AsyncGenerator[Delta | Reply]:
        folder = "" if "/" in self.model else "publishers/google/models/" if self.vertex else "models/"
        path = f"{folder}{self.model}:streamGenerateContent?alt=sse"
        parts: list[Json] = []
        ending: Json = {}
        usage: Json = {}
        with self.as_faults():
            # `generate_content_stream` ends in this call. Before and after it, it turns JSON into objects
            # and back, which is half of a step's CPU. A test holds that both send the same request.
            events = await self.connect()._api_client.async_request_streamed("post", path, dict(body))
            async with aclosing(events):
                async for event in events:
                    chunk = json.loads(event.body)
                    if reason := (feedback := chunk.get("promptFeedback", {})).get("blockReason"):
                        raise faults.blocked(self.model, reason, feedback.get("blockReasonMessage"))
                    usage = chunk.get("usageMetadata") or usage
                    candidate = (chunk.get("candidates") or [{}])[0]
                    ending = candidate if candidate.get("finishReason") else ending
                    parts += (new := (candidate.get("content") or {}).get("parts") or [])
                    yield Delta(text_of(new, thought=False), text_of(new, thought=True))
            reply = self.reply(parts, ending, usage)
        yield reply

    async def models(self) -> list[str]:
        if self.vertex:  # it lists a catalogue, whatever the project may use
            return []
        with self.as_faults():
            async with asyncio.timeout(LIST_SECONDS):
                listed = [m async for m in await self.connect().aio.models.list(config={"page_size": 1000})]
        names = (str(m.name) for m in listed if "generateContent" in (m.supported_actions or ()))
        chat = (name for name in names if name.startswith("models/gemini") and not NOT_FOR_CHAT.search(name))
        return [name.replace("models/", "gemini:") for name in chat]

    def connect(self) -> genai.Client:
        if self.client:
            return self.client
        if self.vertex and (project := os.environ.get("GOOGLE_CLOUD_PROJECT")):
            account: Json = {"project": project, "location": os.getenv("GOOGLE_CLOUD_LOCATION") or "global"}
        elif self.key:
            account = {"api_key": self.key}
        else:
            raise faults.no_key(self.model, "GOOGLE_CLOUD_PROJECT" if self.vertex else "GEMINI_API_KEY")

        def make(http: Any) -> genai.Client:
            # Our own transport also keeps the SDK from switching to aiohttp, whose errors differ.
            options = types.HttpOptions(
                api_version=None if self.vertex else "v1beta", httpx_async_client=http
            )
            # Left alone, it would read the certificates again for transports that are never used.
            options.client_args, options.async_client_args = {"verify": tls()}, {"ssl": tls()}
            return genai.Client(vertexai=self.vertex, http_options=options, **account)

        address = os.environ.get("GOOGLE_VERTEX_BASE_URL" if self.vertex else "GOOGLE_GEMINI_BASE_URL")
        return shared_client(("gemini", self.vertex, address, *account.values()), make)

    def reply(self, parts: list[Json], ending: Json, usage: Json) -> Reply:
        if not (finish := ending.get("finishReason")):
            raise faults.ended_early(self.model)
        if finish in BLOCKED:
            raise faults.blocked(self.model, finish, ending.get("finishMessage"))
        if finish == "PUP_LIMITED_DISABLED":
            message = f"Google has limited this key's account under its Prohibited Use Policy ({finish})."
            raise Fault(message, advice="Appeal to Google, or pick another vendor's model.")
        if finish not in ("STOP", *CUT_OFF):
            raise faults.unusable(self.model, f"a reply that cannot be used ({finish})")
        asked = [part["functionCall"] for part in parts if "functionCall" in part]
        reply = Reply(
            text=text_of(parts, thought=False),
            thinking=text_of(parts, thought=True),
            calls=tuple(
                Call(name=c.get("name", ""), arguments=c.get("args") or {}, vendor_id=c.get("id"))
                for c in asked
            ),
            finish="stop" if finish == "STOP" else "length",
            usage=read_usage(usage),
            native=[part for part in parts if part != {"text": ""}],
        )
        return faults.checked(reply, self.model)

    @contextmanager
    def as_faults(self) -> Iterator[None]:
        with unwrapped_errors(self.model):
            try:
                yield
            except errors.APIError as error:
                raise self.fault(error) from None
            except TransportError as error:
                raise faults.connection_lost(self.model, error) from None
            except GoogleAuthError as error:
                advice = "Run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS."
                raise Fault("Vertex AI has no valid credentials.", advice=advice, raw=str(error)) from None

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
        elif status == 429 and re.search("spend(ing)? cap", said):
            advice = "Raise the cap in Google AI Studio, or use another key."
            fault = Fault("This key's project has reached its spending cap.", advice=advice)
        elif "API_KEY_INVALID" in raw:
            fault = faults.from_status(self.model, 401, said, raw)
        elif error.status == "FAILED_PRECONDITION" and "billing" in said.lower():
            advice = "Turn on billing for the key."
            fault = Fault("Gemini's free tier is not offered in this region.", advice=advice)
        elif error.status == "FAILED_PRECONDITION":
            advice = "Pick another vendor's model, or the embedded one."
            fault = Fault(
                f"Gemini is not offered in this region, or to this key: {said[:300]}", advice=advice
            )
        elif status == 400 and re.search('(?i)(corrupted|invalid) thought.signature|name "id"', said):
            fault = faults.stale_signature(self.model)
        elif status == 400 and "exceeds the maximum number of tokens" in said:
            fault = faults.too_long(self.model)
        else:
            delay = re.search(r'"retryDelay": "(\d+(?:\.\d+)?)s"', raw)
            fault = faults.from_status(self.model, status, said, raw, float(delay[1]) if delay else None)
        return faults.with_cause(fault, status, raw)


def inline(pictures: Sequence[str]) -> list[Json]:
    return [{"inlineData": {"mimeType": kind, "data": data}} for kind, data in map(split_picture, pictures)]


def text_of(parts: list[Json], thought: bool) -> str:
    return "".join(part.get("text", "") for part in parts if part.get("thought", False) == thought)


def read_usage(usage: Json) -> Usage:
    thinking = usage.get("thoughtsTokenCount", 0)
    return Usage(
        input=usage.get("promptTokenCount", 0) + usage.get("toolUsePromptTokenCount", 0),
        output=usage.get("candidatesTokenCount", 0) + thinking,
        thinking=thinking,
        cached=usage.get("cachedContentTokenCount", 0),
    )
