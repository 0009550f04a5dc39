"""Which calls must wait for a person."""

import json
import re
from collections.abc import Sequence

from . import history
from .events import Call, Event, Reply, ToolResult, ToolStarted, UserMessage
from .tool import Tool

LEAK_RISK = (
    "This conversation has read your files or memory, and neither you nor a tool supplied this link. "
    "It could carry that data out."
)
WORD = re.compile(r'[^\s"<>\\]+')


def why_ask(events: Sequence[Event], tool: Tool, call: Call) -> str | None:
    if tool.link_argument and any(started.private for started in history.of_kind(ToolStarted, events)):
        link = str(call.arguments.get(tool.link_argument))
        if plain_link(link) not in supplied_links(events):
            return LEAK_RISK
    return f"{tool.name} waits for your approval." if tool.gated else None


def supplied_links(events: Sequence[Event]) -> set[str]:
    """Links from the user or from a tool. One that a tool only echoed from the model's own call is neither."""
    texts = [message.text for message in history.of_kind(UserMessage, events) if message.scope is None]
    supplied = {link for text in texts for link in links_in(text)}
    written: set[str] = set()
    for event in events:
        match event:
            case Reply():
                written |= links_in(
                    f"{event.text} {json.dumps([c.arguments for c in event.calls], ensure_ascii=False)}"
                )
            case ToolResult(status="ok"):
                supplied |= links_in(event.text) - written
    return supplied


def links_in(text: str) -> set[str]:
    words = [
        word.rpartition("](")[2].lstrip("([*`")
        for word in WORD.findall(text.replace("\\n", " "))
        if "." in word
    ]
    return {plain_link(form) for word in words for form in (word, word.rstrip(".,;:!?)]*`'"))}


def plain_link(link: str) -> str:
    """The link without what never reaches the server or cannot carry data."""
    return link.strip().partition("#")[0].removeprefix("https://").removeprefix("http://").rstrip("/")
