"""A saved conversation as a regression test: each request must be the one that was sent then."""

import json
import re
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

from ..events import Json, Reply, Request, Retry, UserMessage, now
from ..history import of_type
from ..log import Log
from ..model import Fault, Message, Prompt, Provider, Step
from ..providers import faults, provider_for
from ..splice import common_prefix_length
from ..tool import READ_MORE
from .scripted import ScriptedModel

DATE = re.compile(r"\n\n\[?Today is \w+, \d{4}-\d\d-\d\d\.\]?")
# A caching hint and the model's own thinking. A saved request that lacks them is still the same request.
OPTIONAL_FIELDS = {"cache_control", "reasoning_content"}
ABSENT = object()


@dataclass
class Exchange:
    request: Request
    body: Json
    answer: Reply | Fault | None = None


class Replay(ScriptedModel):
    """Requests are written in the form of the vendor that made the run, and go nowhere."""

    spec = "scripted:replay"

    def __init__(self, log: Log, like: Provider | None = None) -> None:
        super().__init__()
        self.unused = exchanges(log)
        if not self.unused:
            raise ValueError("This conversation has no reply to replay.")
        self.questions = [message.text for message in of_type(UserMessage, log.scoped(None))]
        specs = {each.request.model for each in self.unused}
        self.writers = {spec: like or writer(spec) for spec in specs}
        self.authors = {identity(reply): reply.model for reply in of_type(Reply, log.events)}
        self.writer = self.writers[self.unused[0].request.model]
        self.small, self.sees = self.writer.small, self.writer.sees
        # The saved run declared all of its tools from the start if its first request has read_more.
        self.needs_fixed_tools = f'"{READ_MORE}"' in json.dumps(self.unused[0].body.get("tools"))

    def encode(self, prompt: Prompt) -> Json:
        self.writer = self.writers[self.unused[0].request.model] if self.unused else self.writer
        return self.writer.encode(replace(prompt, messages=list(map(self.credited, prompt.messages))))

    def credited(self, message: Message) -> Message:
        """A vendor's own parts go back only with a reply that bears its name."""
        if not isinstance(message, Step):
            return message
        author = self.authors.get(identity(message.reply), "")
        return replace(message, reply=message.reply.model_copy(update={"model": author}))

    def take(self, body: Json) -> Reply:
        # Specialists work side by side, so their requests come in any order.
        for each in (self.unused[0], *(each for each in self.unused if each.request.scope)):
            if not self.difference(each.body, body):
                self.unused.remove(each)
                if isinstance(each.answer, Fault):
                    raise each.answer
                reply: Reply = each.answer.model_copy(update={"at": now()})
                return reply
        where = self.difference(self.unused[0].body, body)
        raise self.fail(f"Request {len(self.requests)} differs from the saved one at {where}")

    def difference(self, saved: Any, sent: Any, path: str = "") -> str:
        if isinstance(saved, dict) and isinstance(sent, dict):
            keys = [key for key in saved | sent if key in saved or key not in OPTIONAL_FIELDS]
            found = (self.difference(saved.get(k, ABSENT), sent.get(k, ABSENT), f"{path}.{k}") for k in keys)
        elif isinstance(saved, list) and isinstance(sent, list):
            pairs = enumerate(zip([*saved, ABSENT], [*sent, ABSENT], strict=False))
            found = (self.difference(old, new, f"{path}[{index}]") for index, (old, new) in pairs)
        else:
            old, new = as_text(saved), as_text(sent)
            if old == new:
                return ""
            start = max(0, common_prefix_length(list(old), list(new)) - 40)
            return f"{path[1:]}:\n  saved: {old[start : start + 200]}\n  now:   {new[start : start + 200]}"
        return next(filter(None, found), "")


def as_text(value: Any) -> str:
    if value is ABSENT:
        return "nothing"
    return json.dumps(DATE.sub("", value) if isinstance(value, str) else value, ensure_ascii=False)


def writer(spec: str) -> Provider:
    return ScriptedModel() if spec == ScriptedModel.spec else provider_for(spec)


def identity(reply: Reply) -> Hashable:
    return reply.text, *(call.id for call in reply.calls)


def exchanges(log: Log) -> list[Exchange]:
    """The requests that were answered, or whose refusal changed the next one."""
    bodies, found = log.bodies(), []
    latest: dict[str | None, Exchange] = {}
    for event in log.events:
        last = latest.get(event.scope)
        if isinstance(event, Request):
            if last and not last.answer and (last.request.purpose, event.purpose) == ("step", "summary"):
                last.answer = faults.too_long(event.model)
            latest[event.scope] = Exchange(event, next(bodies))
            found.append(latest[event.scope])
        elif last and isinstance(event, Reply):
            last.answer = event
        elif last and isinstance(event, Retry) and event.drop_native:
            last.answer = faults.stale_signature(last.request.model)
    return [each for each in found if each.answer]
