"""Following a log: one line of JSON for each change, until no run is going."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from copy import deepcopy

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic import NonNegativeInt

from ...events import Event, Json
from ...log import Draft, Log
from ...view.present import present, present_drafts
from .asker import Who

router = APIRouter()
KEEP_ALIVE_S = 15
OTHER_PROCESS_S = 0.25
DRAFT_EVERY_S = 0.04


@router.get("/conversations/{id}/events")
async def own(visitor: Who, id: str, start: NonNegativeInt = 0) -> StreamingResponse:
    link = visitor.site.links.token_of(visitor.workspace.path_of(id))
    return stream(lambda: visitor.open(id), start, {"link": link})


@router.get("/links/{token}/events")
async def shared(visitor: Who, token: str, start: NonNegativeInt = 0) -> StreamingResponse:
    return stream(lambda: visitor.site.logs.open(visitor.site.links.follow(token)), start, {}, recheck=True)


def stream(find: Callable[[], Log], start: int, about: Json, recheck: bool = False) -> StreamingResponse:
    log = find()

    async def lines() -> AsyncIterator[str]:
        with suppress(ValueError):  # revoked or deleted meanwhile; the browser asks again, and is told
            async for line in follow(log, start, about | {"header": log.header.model_dump(mode="json")}):
                if recheck:
                    find()
                yield line

    # Proxies pass this media type on as it comes, without buffering it.
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingResponse(lines(), media_type="text/event-stream", headers=headers)


async def follow(log: Log, start: int, about: Json) -> AsyncIterator[str]:
    while True:
        running = log.running or log.running_elsewhere()
        log.refresh()
        events, drafts = list(log.events), deepcopy(log.drafts)
        yield await asyncio.to_thread(update, events, start, drafts, about | {"running": running})
        if not running:
            return
        if len(events) == start:
            await asyncio.sleep(DRAFT_EVERY_S)  # a draft changes far faster than anyone reads
        start, about = len(events), {}
        if not log.running and log.running_elsewhere():
            await asyncio.sleep(OTHER_PROCESS_S)
        elif log.running and len(log.events) == start and log.drafts == drafts:
            await log.changed(KEEP_ALIVE_S)


def update(events: list[Event], start: int, drafts: dict[str | None, Draft], state: Json) -> str:
    news = {"events": present(events, start), "drafts": present_drafts(drafts), "now": time.time()}
    return json.dumps(state | news) + "\n"
