"""The provider for a local model. It can only chat, so `provider_for` wraps it in `ReAct` for tools."""

import asyncio
import re
from collections.abc import AsyncGenerator, Callable
from pathlib import Path

from ...events import Json, Reply, Usage
from ...model import Delta, Fault, Message, Prompt, Provider, Question
from .. import faults
from ..small_models import json_grammar_rule
from ..vendors import EMBEDDED_SPEC
from . import engine, worker

DEFAULT_MAX_TOKENS = 400
STATUS_POLL_SECONDS = 0.25
REPLY_POLL_SECONDS = 0.1
PICTURE_PLACEHOLDER = "\n[A picture stood here, which this model cannot see.]"
TOO_LONG_PATTERN = re.compile("too long|length is greater than|exceeds")


class Local(Provider):
    small = True

    def __init__(self, name: str) -> None:
        self.spec = f"local:{name}"
        self.name = name  # a repository on the Hugging Face hub, or a folder

    async def prepare(self, report: Callable[[str], None]) -> None:
        """Wait until the model is downloaded and loaded, and report the progress."""
        with engine.acquire_engine(self.name) as model_engine:
            while not model_engine.is_ready:
                model_engine.raise_if_failed()
                report(model_engine.status)
                await asyncio.sleep(STATUS_POLL_SECONDS)

    def encode(self, prompt: Prompt) -> Json:
        history = [encode_message(message) for message in prompt.messages]
        body: Json = {
            "model": "default",
            "messages": [{"role": "system", "content": prompt.system}, *history],
            "max_tokens": prompt.sampling.max_output_tokens or DEFAULT_MAX_TOKENS,
            "temperature": prompt.sampling.temperature or 0,
            "stream": True,
        }
        level = prompt.sampling.thinking
        if level:  # it has an effect only if the model's chat template has levels
            body["reasoning_effort"] = "off" if level == "minimal" else level
        grammar = prompt.grammar
        if not grammar and prompt.output_schema:
            grammar = f"start: {json_grammar_rule(prompt.output_schema)}"
        if grammar:
            body |= {"grammar": grammar, "grammar_type": "lark"}
        return body

    async def send(self, body: Json) -> AsyncGenerator[Delta | Reply]:
        model_engine = engine.engines[self.name]
        text = ""
        chunk: Json = {}
        with model_engine.request(body) as chunks:
            while not chunk.get("finish"):
                if chunks.empty():
                    model_engine.raise_if_failed()
                    await asyncio.sleep(REPLY_POLL_SECONDS)
                    # Tell the loop that this is no stall. The model is reading, or serving another run.
                    yield Delta()
                    continue
                chunk = chunks.get()
                if "error" in chunk:
                    raise explain_error(chunk["error"], self.name)
                text += chunk["text"]
                yield Delta(chunk["text"])
        reply = Reply(
            text=text,
            finish="length" if chunk["finish"] == "length" else "stop",
            usage=Usage(**chunk["usage"]),
        )
        yield faults.require_content(reply, self.name)


def encode_message(message: Message) -> Json:
    if not isinstance(message, Question):
        return {"role": "assistant", "content": message.reply.text}
    return {"role": "user", "content": message.text + PICTURE_PLACEHOLDER * len(message.pictures)}


def explain_error(error: str, model: str) -> Fault:
    if TOO_LONG_PATTERN.search(error):
        return faults.prompt_too_long(model)
    advice = "Start a new chat, or pick another model."
    return Fault("The local model failed.", advice=advice, raw=error, outage=False)


def is_downloaded(spec: str = EMBEDDED_SPEC) -> bool:
    """Return whether the model can start without the network. Nothing is sent."""
    name = spec.removeprefix("local:")
    try:
        return Path(name).is_dir() or worker.find_downloaded(name) is not None
    except ValueError:  # not a valid name for a repository
        return False
