"""Following a run from a program: the log's events, and the answer's text as it is written."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Coroutine
from typing import Any

from ..events import Event, Reply, Request, Retry
from ..model import Delta
from .conversation import Log


async def follow(log: Log, work: Callable[[], Coroutine[Any, Any, object]]) -> AsyncGenerator[Event | Delta]:
    """Start `work`, and yield what it adds to the log. The work is cancelled if the reader leaves early."""
    next_seq = len(log.events)
    yielded_text = ""  # of the reply that is being written
    task = asyncio.create_task(work())
    task.add_done_callback(lambda _: log.notify_followers())
    try:
        while not task.done() or next_seq < len(log.events):
            draft = log.drafts.get(None)
            if next_seq < len(log.events):
                event = log.events[next_seq]
                next_seq += 1
                if rest := unyielded_text(event, yielded_text):
                    yield Delta(rest)
                if event.scope is None and isinstance(event, Reply | Request | Retry):
                    yielded_text = ""  # the next draft starts from nothing
                yield event
            elif draft and len(draft.text) > len(yielded_text):
                new_text = draft.text[len(yielded_text) :]
                yielded_text = draft.text
                yield Delta(new_text)
            else:
                await log.changed()
        task.result()  # raises what the work raised
    finally:
        task.cancel()
        await asyncio.wait([task])


def unyielded_text(event: Event, yielded_text: str) -> str:
    """The end of a reply's text, which can reach the log before the follower has seen it in the draft."""
    if isinstance(event, Reply) and event.is_for_user and event.text.startswith(yielded_text):
        return event.text.removeprefix(yielded_text)
    return ""
