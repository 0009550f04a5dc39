"""Following a run from a program: the log's events, and the answer's text as it is written."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Coroutine
from typing import Any

from ..events import Event, Reply, Request, Retry
from ..model import Delta
from . import Log


async def follow(log: Log, work: Callable[[], Coroutine[Any, Any, object]]) -> AsyncGenerator[Event | Delta]:
    """The run is a task of its own, which ends when the reader leaves."""
    seen, said = len(log.events), ""
    run = asyncio.create_task(work())
    run.add_done_callback(lambda _: log.wake())
    try:
        while not run.done() or seen < len(log.events):
            if seen < len(log.events):
                event, seen = log.events[seen], seen + 1
                if event.scope is None and isinstance(event, Reply | Request | Retry):
                    whole = event.text if isinstance(event, Reply) and event.purpose != "summary" else ""
                    if whole != said and whole.startswith(said):  # its last piece came with the reply itself
                        yield Delta(whole.removeprefix(said))
                    said = ""
                yield event
            elif (draft := log.drafts.get(None)) and len(draft.text) > len(said):
                piece, said = draft.text[len(said) :], draft.text
                yield Delta(piece)
            else:
                await log.changed()
        run.result()
    finally:
        run.cancel()
        await asyncio.wait([run])
