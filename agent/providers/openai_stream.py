"""Joins the streamed chunks of a chat completion into one reply, allowing for how servers differ."""

import json
from dataclasses import dataclass, field

from ..events import Json, Reply, Usage
from ..model import Delta
from . import faults
from .wire_format import parse_call

USABLE_FINISH_REASONS = ("stop", "tool_calls", "function_call", "length", "eos", "end_turn")
# A reply's `native` is a list with the server's own fields for each call. This marker ends the list if the
# server sent its thinking as `reasoning_content`, because such a server wants it back in the history.
SEND_REASONING_BACK = "reasoning_content"


@dataclass
class PartialCall:
    """A call whose fragments are still arriving."""

    index: int | None
    id: str | None
    name: str = ""
    arguments: str = ""
    extra_content: Json = field(default_factory=dict)  # Gemini's compatible endpoint puts its signature here


class ChunkCollector:
    def __init__(self) -> None:
        self.text = ""
        self.thinking = ""
        self.calls: list[PartialCall] = []
        self.usage = Usage()
        self.finish_reason: str | None = None
        self.fingerprint: str | None = None  # identifies the server's software
        self.has_reasoning_content = False

    def add(self, chunk: Json) -> Delta | None:
        """Take one chunk. Return the text and thinking that it adds, or None if it has only metadata."""
        if chunk.get("usage"):
            self.usage = read_usage(chunk["usage"])
        self.fingerprint = chunk.get("system_fingerprint") or self.fingerprint
        if not chunk.get("choices"):
            return None

        choice = chunk["choices"][0]
        self.finish_reason = choice.get("finish_reason") or self.finish_reason
        change = choice.get("delta") or {}
        for fragment in change.get("tool_calls") or []:
            self.add_call_fragment(fragment)
        if change.get("reasoning_content") is not None:
            self.has_reasoning_content = True
        delta = read_delta(change)
        self.text += delta.text
        self.thinking += delta.thinking
        return delta

    def add_call_fragment(self, fragment: Json) -> None:
        function = fragment.get("function") or {}
        index, call_id, name = fragment.get("index"), fragment.get("id") or None, function.get("name") or ""
        call = self.find_call_to_continue(index, call_id, name)
        if call is None:
            call = PartialCall(index, call_id)
            self.calls.append(call)
        call.name = call.name or name
        arguments = function.get("arguments") or ""
        call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)
        call.extra_content = fragment.get("extra_content") or call.extra_content

    def find_call_to_continue(self, index: int | None, call_id: str | None, name: str) -> PartialCall | None:
        """Return the call that a fragment belongs to, or None if the fragment starts a new one.

        The index should settle this, but some servers give every call the same index, and some change a
        call's id between its fragments. So a new call at a known index must begin with a name.
        """
        same_index = [call for call in self.calls if call.index == index]
        if not same_index:
            return None
        for call in reversed(same_index):
            if call_id and call.id == call_id:
                return call

        latest = same_index[-1]
        if not name:
            return latest
        if latest.name and latest.name != name:
            return None
        # The name is repeated. That is a second call to the same tool only if the first is complete.
        if is_complete_json(latest.arguments) and (call_id or not latest.id):
            return None
        return latest

    def build_reply(self, model: str) -> Reply:
        if not self.finish_reason:
            raise faults.incomplete_reply(model)
        if self.finish_reason == "content_filter":
            raise faults.content_blocked(model, self.finish_reason)
        if self.finish_reason not in USABLE_FINISH_REASONS:
            raise faults.unexpected_finish(model, self.finish_reason)

        was_cut_off = self.finish_reason == "length"
        native: list[Json | str] = [self.fields_to_send_back(call) for call in self.calls]
        if self.has_reasoning_content:
            native.append(SEND_REASONING_BACK)
        reply = Reply(
            text=self.text,
            thinking=self.thinking,
            # Some servers end a turn of calls with "stop", so the finish reason does not decide this.
            calls=tuple(parse_call(call.name, call.arguments, call.id, was_cut_off) for call in self.calls),
            finish="length" if was_cut_off else "stop",
            usage=self.usage,
            native=native,
        )
        return faults.require_content(reply, model)

    def fields_to_send_back(self, call: PartialCall) -> Json:
        fields: Json = {}
        if call.extra_content:
            fields["extra_content"] = call.extra_content
        # If the server's id is empty or repeated, it is left out, and our own id is sent in its place.
        all_ids = [other.id for other in self.calls]
        if call.id and all_ids.count(call.id) == 1:
            fields["id"] = call.id
        return fields


def read_delta(change: Json) -> Delta:
    content = change.get("content") or change.get("refusal") or ""
    thinking = change.get("reasoning_content") or change.get("reasoning") or ""
    if isinstance(content, list):  # Mistral's reasoning models send a list of text and thinking pieces
        for piece in content:
            thinking += join_text(piece.get("thinking") or "")
    return Delta(text=join_text(content), thinking=thinking)


def join_text(content: str | list[Json]) -> str:
    if isinstance(content, str):
        return content
    return "".join(piece.get("text") or "" for piece in content)


def is_complete_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def read_usage(usage: Json) -> Usage:
    input_details = usage.get("prompt_tokens_details") or {}
    output_details = usage.get("completion_tokens_details") or {}
    return Usage(
        input=usage.get("prompt_tokens") or 0,
        output=usage.get("completion_tokens") or 0,
        thinking=output_details.get("reasoning_tokens") or 0,
        cached=input_details.get("cached_tokens") or 0,
    )
