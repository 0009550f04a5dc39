"""Following a log: one line of JSON for each change, until no run is going."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from copy import deepcopy
from functools import partial

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic import NonNegativeInt

from ...events import Event, Json, Reply
from ...log import Log
from ...render.drafts import DraftFeed
from ...render.present import present
from ...threads import call_anywhere
from .who import Who

router = APIRouter()
KEEP_ALIVE_S = 15
OTHER_PROCESS_S = 0.25
DRAFT_EVERY_S = 0.04


@router.get("/conversations/{id}/events")
async def own(visitor: Who, id: str, start: NonNegativeInt = 0) -> StreamingResponse:
    log = await visitor.open(id)
    return stream(follow(log, start, {"link": visitor.site.links.token_of(visitor.workspace.path_of(id))}))


@router.get("/links/{token}/events")
async def shared(visitor: Who, token: str, start: NonNegativeInt = 0) -> StreamingResponse:
    path = visitor.site.links.follow(token)
    log = await visitor.site.logs.open(path)

    async def until_revoked() -> AsyncIterator[str]:
        async for line in follow(log, start, {}):
            if visitor.site.links.token_of(path) != token:
                return  # the browser asks again, and is told why
            yield line

    return stream(until_revoked())


def stream(lines: AsyncIterator[str]) -> StreamingResponse:
    headers = {"Cache-Control": "no-store, no-transform", "X-Accel-Buffering": "no"}
    return StreamingResponse(lines, media_type="application/x-ndjson", headers=headers)


async def follow(log: Log, start: int, about: Json) -> AsyncIterator[str]:
    """`about` and the header go with the first line only."""
    about = about | {"header": log.header.model_dump(mode="json")}
    feed = DraftFeed()
    while True:
        running = log.running or log.running_elsewhere()
        log.refresh()
        events, drafts = list(log.events), deepcopy(log.drafts)
        line = partial(update, events, start, about | {"running": running, "drafts": feed.news(drafts)})
        # Receipts, or a whole stored log, take long enough to hold up other visitors.
        is_slow = len(events) - start > 20 or any(type(e) is Reply and not e.calls for e in events[start:])
        yield await call_anywhere(line) if is_slow else line()
        if not running:
            return
        if len(events) == start:
            await asyncio.sleep(DRAFT_EVERY_S)  # a draft changes far faster than anyone reads
        start, about = len(events), {}
        if not log.running and log.running_elsewhere():
            await asyncio.sleep(OTHER_PROCESS_S)
        elif log.running and len(log.events) == start and log.drafts == drafts:
            await log.changed(KEEP_ALIVE_S)


def update(events: list[Event], start: int, state: Json) -> str:
    news = {"events": present(events, start, state["running"]), "now": time.time()}
    return json.dumps(state | news) + "\n"
