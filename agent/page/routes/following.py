"""Following a log: one line of JSON for each change, until no run is going."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import replace

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic import NonNegativeInt

from ...events import Event, Json
from ...log import Draft, Log
from ...wiring.workspace import ID
from ..conversations import model_of
from ..render.drafts import DraftFeed
from ..render.present import present
from ..site import Visitor
from ..veil import Veil
from .who import Who

router = APIRouter()
KEEP_ALIVE_S = 15
OTHER_PROCESS_S = 0.25
DRAFT_EVERY_S = 0.04


@router.get("/conversations/{id}/events")
async def own(visitor: Who, id: str, start: NonNegativeInt = 0) -> StreamingResponse:
    log = await visitor.open(id)
    link, parent = visitor.site.links.of(visitor.path_of(id)), log.header.parent
    about = {
        "link": link and link.token,
        "model": model_of(log),
        "parent_exists": bool(parent and ID.fullmatch(parent.id) and visitor.path_of(parent.id).exists()),
    }
    return stream(follow(visitor, log, Feed(start, about)))


@router.get("/links/{token}/events")
async def shared(visitor: Who, token: str, start: NonNegativeInt = 0) -> StreamingResponse:
    link = visitor.site.links.follow(token)
    log = await visitor.site.logs.open(link.conversation)
    veil = None if link.private else Veil(visitor.tools())

    async def until_changed() -> AsyncIterator[bytes]:
        async for line in follow(
            visitor, log, Feed(start, {"private": link.private, "ends": link.ends}, veil)
        ):
            if visitor.site.links.find(token) != link:
                return  # the browser asks again, and gets what the link now gives
            yield line

    return stream(until_changed())


def stream(lines: AsyncIterator[bytes]) -> StreamingResponse:
    headers = {"Cache-Control": "no-store, no-transform", "X-Accel-Buffering": "no"}
    return StreamingResponse(lines, media_type="application/x-ndjson", headers=headers)


class Feed:
    """What one follower has yet to be sent. `about` goes with the first line only."""

    def __init__(self, start: int, about: Json, veil: Veil | None = None) -> None:
        self.start, self.about, self.veil = start, about, veil
        self.drafts = DraftFeed()

    def line(self, events: Sequence[Event], drafts: Mapping[str | None, Draft], running: bool) -> bytes:
        if self.veil:
            shown = present(self.veil.over(events), self.start, running, self.veil.evidence)
            drafts = self.veil.drafts(drafts)
        else:
            shown = present(events, self.start, running)
        news = {"events": shown, "drafts": self.drafts.news(drafts), "running": running, "now": time.time()}
        line = json.dumps(self.about | news).encode() + b"\n"
        self.start, self.about = len(events), {}
        return line


async def follow(visitor: Visitor, log: Log, feed: Feed) -> AsyncIterator[bytes]:
    feed.about["header"] = log.header.model_dump(mode="json")
    while True:
        running = log.running or log.running_elsewhere()
        log.refresh()
        events, drafts = list(log.events), {scope: replace(draft) for scope, draft in log.drafts.items()}
        only_drafts = len(events) == feed.start
        yield await visitor.in_turn(feed.line, events, drafts, running)
        if not running:
            return
        if only_drafts:
            await asyncio.sleep(DRAFT_EVERY_S)  # a draft changes far faster than anyone reads
        if not log.running and log.running_elsewhere():
            await asyncio.sleep(OTHER_PROCESS_S)
        elif log.running and len(log.events) == len(events) and log.drafts == drafts:
            await log.changed(KEEP_ALIVE_S)
