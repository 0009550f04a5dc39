"""A model that repeats a saved conversation, as a regression test. `ScriptedModel.replay` makes one.

Each request is encoded as the original vendor's was, and compared with the saved one. If they match, the
saved reply is returned. If not, a `ScriptError` says where they differ. Nothing is sent.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

from ..events import Json, Reply, Request, Retry, UserMessage, now
from ..history import of_type
from ..log import Log
from ..model import Fault, Message, Prompt, Provider, Step
from ..providers import faults
from ..results.citations import with_markers
from ..results.labels import CITE
from ..splice import common_prefix_length
from ..tool import READ_MORE
from .stand_in import StandInModel

# For example "Today is Friday, 2026-12-25." It is ignored, so that a run can be replayed on another day.
DATE_LINE_PATTERN = re.compile(r"\n\n\[?Today is \w+, \d{4}-\d\d-\d\d\.\]?")
# Labels, and the request to cite them, are ignored too, since a run may have been saved without them.
LABELLING_PATTERN = re.compile(rf"\[\^\d+\] |\n\n{re.escape(CITE)}")
# A caching hint and the model's own thinking. A saved request that lacks them is still the same request.
OPTIONAL_FIELDS = {"cache_control", "reasoning_content", "thinking"}
MISSING = object()  # stands for a key or an item that only the other request has
CHARS_BEFORE_DIFFERENCE = 40
MAX_EXCERPT_CHARS = 200


@dataclass
class Exchange:
    """A saved request, and the reply or the fault that answered it."""

    request: Request
    body: Json
    answer: Reply | Fault | None = None


class Replay(StandInModel[Exchange]):
    spec = "scripted:replay"

    def __init__(self, log: Log, encoder_for: Callable[[str], Provider]) -> None:
        """`encoder_for` returns the provider that encodes the requests of a given model."""
        super().__init__(read_exchanges(log))
        if not self.unused:
            raise ValueError("This conversation has no reply to replay.")
        self.questions = [message.text for message in of_type(UserMessage, log.scoped(None))]
        self.original_models = {reply_key(reply): reply.model for reply in of_type(Reply, log.events)}
        specs = {exchange.request.model for exchange in self.unused}
        self.encoders = {spec: encoder_for(spec) for spec in specs}

        first = self.unused[0]
        self.encoder = self.encoders[first.request.model]
        self.small = self.encoder.small
        self.window_tokens = self.encoder.window_tokens
        self.sees = self.encoder.sees
        # The saved run declared all of its tools from the start if its first request has read_more.
        self.needs_fixed_tools = f'"{READ_MORE}"' in json.dumps(first.body.get("tools"))

    def encode(self, prompt: Prompt) -> Json:
        if self.unused:  # the saved run may have moved to a fallback model, or to the vendor's other API
            saved = self.unused[0]
            self.encoder = self.encoders[saved.request.model].for_replaying(saved.body)
        messages = [self.restore_original_model(message) for message in prompt.messages]
        return self.encoder.encode(replace(prompt, messages=messages))

    def restore_original_model(self, message: Message) -> Message:
        """A provider sends its native parts back only if the reply names it, and replayed replies do not."""
        if not isinstance(message, Step):
            return message
        model = self.original_models.get(reply_key(message.reply), "")
        return replace(message, reply=message.reply.model_copy(update={"model": model}))

    def take_reply(self, body: Json) -> Reply:
        # Specialists run in parallel, so their requests may come in any order.
        from_specialists = [exchange for exchange in self.unused if exchange.request.scope]
        for exchange in [self.unused[0], *from_specialists]:
            if find_difference(exchange.body, body) is None:
                self.unused.remove(exchange)
                if isinstance(exchange.answer, Fault):
                    raise exchange.answer
                assert exchange.answer
                return exchange.answer.model_copy(update={"at": now()})
        difference = find_difference(self.unused[0].body, body)
        raise self.record_failure(f"Request {len(self.requests)} differs from the saved one at {difference}")


def reply_key(reply: Reply) -> tuple[str, ...]:
    """Return a key that a saved reply and its replayed copy have in common."""
    return with_markers(reply).text, *(call.id for call in reply.calls)


def read_exchanges(log: Log) -> list[Exchange]:
    """Return the requests that were answered, or that failed in a way that changed the next request."""
    bodies = log.bodies()
    exchanges = []
    latest_by_scope: dict[str | None, Exchange] = {}
    for event in log.events:
        latest = latest_by_scope.get(event.scope)
        if isinstance(event, Request):
            if latest and was_too_long(latest, next_request=event):
                latest.answer = faults.prompt_too_long(event.model)
            exchange = Exchange(event, next(bodies))
            latest_by_scope[event.scope] = exchange
            exchanges.append(exchange)
        elif latest and isinstance(event, Reply):
            latest.answer = event
        elif latest and isinstance(event, Retry) and event.drop_native:
            latest.answer = faults.signature_refused(latest.request.model)
    return [exchange for exchange in exchanges if exchange.answer]


def was_too_long(exchange: Exchange, next_request: Request) -> bool:
    """The log does not store this fault. It shows as an unanswered step, then a request for a summary."""
    return not exchange.answer and exchange.request.purpose == "step" and next_request.purpose == "summary"


def find_difference(saved: Any, sent: Any, path: str = "") -> str | None:
    """Describe the first place where two JSON values differ, or return None if they match."""
    if isinstance(saved, dict) and isinstance(sent, dict):
        for key in saved | sent:
            if key in OPTIONAL_FIELDS and key not in saved:
                continue
            difference = find_difference(saved.get(key, MISSING), sent.get(key, MISSING), f"{path}.{key}")
            if difference:
                return difference
        return None
    if isinstance(saved, list) and isinstance(sent, list):
        for index, (saved_item, sent_item) in enumerate(zip_longest(saved, sent, fillvalue=MISSING)):
            difference = find_difference(saved_item, sent_item, f"{path}[{index}]")
            if difference:
                return difference
        return None

    saved_text, sent_text = format_value(saved), format_value(sent)
    if saved_text == sent_text:
        return None
    start = max(0, common_prefix_length(list(saved_text), list(sent_text)) - CHARS_BEFORE_DIFFERENCE)
    end = start + MAX_EXCERPT_CHARS
    return f"{path.removeprefix('.')}:\n  saved: {saved_text[start:end]}\n  now:   {sent_text[start:end]}"


def format_value(value: Any) -> str:
    if value is MISSING:
        return "nothing"
    if isinstance(value, str):
        value = DATE_LINE_PATTERN.sub("", LABELLING_PATTERN.sub("", value))
    return json.dumps(value, ensure_ascii=False)
