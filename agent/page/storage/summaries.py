"""What the sidebar shows of one conversation, and the text by which a search finds it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from ... import history
from ...events import Event, Header, Reply, Started, ToolResult, UserMessage
from ...log import jsonl
from ...providers.vendors import split_spec

MAX_TITLE_CHARS = 120
COMBINING_ACCENT_PATTERN = re.compile("[\u0300-\u036f]")
# Unicode does not split these into a plain letter and an accent, but a keyboard may not have them.
# The last is the null character, which SQLite would take for the end of the text.
PLAIN_SPELLINGS = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'", "\0": " "}


@dataclass(frozen=True)
class ConversationSummary:
    title: str
    created: float | None = None
    is_fork: bool = False
    fork_change: str = ""  # such as "Edited question"
    search_text: str = ""


def summarise_log(path: Path) -> ConversationSummary:
    try:
        header, events = jsonl.parse(path.read_bytes())
    except (jsonl.BadLog, OSError):
        return ConversationSummary("A conversation that cannot be read")

    messages = []
    file_names = []
    for event in events:
        if event.scope is not None:  # a specialist's messages are not in the chat
            continue
        if isinstance(event, UserMessage | Reply):
            messages.append(event.text)
        if isinstance(event, UserMessage):
            file_names += [attachment.name for attachment in event.attachments]

    title = " ".join(messages[0].split()) if messages else "An empty conversation"
    fork_change = describe_fork(header, events)
    return ConversationSummary(
        title=title[:MAX_TITLE_CHARS],
        created=header.created.timestamp(),
        is_fork=header.parent is not None,
        fork_change=fork_change,
        search_text=normalise_for_search("\n".join([*messages, *file_names, fork_change])),
    )


def describe_fork(header: Header, events: Sequence[Event]) -> str:
    """Say what a fork changed, such as "Edited result of web_search". It is empty for other conversations.

    The edit is among the events after the last one shared with the parent, and before the fork's first run.
    """
    if not header.parent:
        return ""
    unshared = events[header.parent.seq :]
    # Runs that started before the fork was created were copied from the parent.
    own_runs = [run for run in history.of_type(Started, unshared) if run.at >= header.created]
    before_first_run = events[header.parent.seq : own_runs[0].seq] if own_runs else unshared

    if before_first_run:
        first = before_first_run[0]
        last = before_first_run[-1]
        if isinstance(last, UserMessage) and last.edited:
            return "Edited question"
        if isinstance(first, Reply):
            edited_calls = [call for call in first.calls if call.edited]
            if edited_calls:
                return f"Edited arguments of {edited_calls[-1].name}"
        if isinstance(last, ToolResult) and last.edited:
            _, call = history.find_call(events, last.call_id)
            return f"Edited result of {call.name}"

    if not own_runs:
        return ""
    _, model_name = split_spec(own_runs[0].model)
    return f"Tried with {model_name or own_runs[0].model}"


def normalise_for_search(text: str) -> str:
    """Remove case and accents, so that "zurich" finds "Zürich"."""
    text = COMBINING_ACCENT_PATTERN.sub("", normalize("NFKD", text).casefold())
    for character, spelling in PLAIN_SPELLINGS.items():
        text = text.replace(character, spelling)
    return text
