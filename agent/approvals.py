"""Which calls must wait for a person."""

import json
import re
from collections.abc import Sequence

from . import history
from .events import Call, Event, Reply, ToolResult, ToolStarted, UserMessage
from .results.links import links
from .tool import Tool

LEAK_RISK = (
    "This conversation has read your files or memory, and neither you nor a tool supplied this link. "
    "It could carry that data out."
)
BARE_HOST = re.compile(r"(?<![^\s(<\"“'‘`*])(?=[\w-]+(\.[\w-]+)+)")  # people leave the scheme out


def why_ask(events: Sequence[Event], tool: Tool, call: Call) -> str | None:
    if tool.link_argument and has_private_data(events):
        link = plain_link(str(call.arguments.get(tool.link_argument)))
        if not is_supplied(link, events):
            return LEAK_RISK
    return f"{tool.name} waits for your approval." if tool.gated else None


def has_private_data(events: Sequence[Event]) -> bool:
    attached = any(message.attachments for message in history.of_type(UserMessage, events))
    return attached or any(started.private for started in history.of_type(ToolStarted, events))


def is_supplied(link: str, events: Sequence[Event]) -> bool:
    """By the user or by a tool. A link that a tool only echoed from the model's own words is neither."""
    questions = [message.text for message in history.of_type(UserMessage, events) if message.scope is None]
    if any(link in links_in(question) for question in questions):
        return True
    for event in events:
        match event:
            case Reply():
                written = json.dumps([event.text, [c.arguments for c in event.calls]], ensure_ascii=False)
                if re.search(rf"{re.escape(link)}(?!/?[\w-])", written):
                    return False
            case ToolResult(status="ok") if link in event.text and link in links_in(event.text):
                return True
    return False


def links_in(text: str) -> set[str]:
    spaced = re.sub(r"\\[nrt]", " ", text)  # as JSON writes the end of a line
    return {plain_link(link.text) for link in links(BARE_HOST.sub("http://", spaced))}


def plain_link(link: str) -> str:
    """The link without what never reaches the server or cannot carry data."""
    return link.strip().partition("#")[0].removeprefix("https://").removeprefix("http://").rstrip("/")
