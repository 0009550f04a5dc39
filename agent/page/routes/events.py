"""Routes that stream a log to the browser: one line of JSON for each change, until no run is in progress."""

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
from ..render.drafts import DraftFeed
from ..render.present import present
from ..render.redaction import LinkRedactor
from ..storage.conversation_files import last_model_used
from ..storage.names import read_name
from ..visitor import Visitor
from .identity import CurrentVisitor
from .sharing import make_redactor

router = APIRouter()

KEEP_ALIVE_SECONDS = 15  # a line is sent at least this often, so that no proxy closes the connection
POLL_SECONDS = 0.25  # how often to read a log that another process is writing
DRAFT_INTERVAL_SECONDS = 0.04  # a draft changes far more often than anyone could see


@router.get("/conversations/{id}/events")
async def follow_conversation(
    visitor: CurrentVisitor, id: str, start: NonNegativeInt = 0
) -> StreamingResponse:
    """Stream one of the visitor's own conversations, from the event numbered `start`."""
    log = await visitor.open_log(id)
    link = visitor.server.share_links.find_for_conversation(visitor.conversation_path(id))
    details = {
        "link": link.token if link else None,
        "model": last_model_used(log),
        "name": read_name(visitor.conversation_path(id)),
        "parent_exists": parent_exists(visitor, log),
        "header": log.header.model_dump(mode="json"),
    }
    return stream_lines(follow_log(visitor, log, EventFeed(start, details)))


@router.get("/links/{token}/events")
async def follow_link(visitor: CurrentVisitor, token: str, start: NonNegativeInt = 0) -> StreamingResponse:
    """Stream the conversation that a share link leads to."""
    share_links = visitor.server.share_links
    link = share_links.get(token)
    log = await visitor.server.open_logs.open(link.conversation)
    redactor = None if link.shows_private else make_redactor(visitor)
    header = redactor.redact_record(log.header, is_private=True) if redactor else log.header
    details = {
        "private": link.shows_private,
        "ends": link.expires_at,
        "header": header.model_dump(mode="json"),
    }

    async def follow_until_link_changes() -> AsyncIterator[bytes]:
        async for line in follow_log(visitor, log, EventFeed(start, details, redactor)):
            if share_links.find(token) != link:
                return  # the browser reconnects, and gets whatever the link now allows
            yield line

    return stream_lines(follow_until_link_changes())


class EventFeed:
    """Remembers what one browser has been sent, and makes a line of whatever is new."""

    def __init__(self, start: int, details: Json, redactor: LinkRedactor | None = None) -> None:
        self.next_seq = start
        self._unsent_details = details  # about the conversation, for the first line only
        self._redactor = redactor
        self._draft_feed = DraftFeed()

    def make_line(self, events: Sequence[Event], drafts: Mapping[str | None, Draft], running: bool) -> bytes:
        if self._redactor:
            redacted_events = self._redactor.redact_events(events)
            new_events = present(redacted_events, self.next_seq, running, self._redactor.find_evidence)
            drafts = self._redactor.redact_drafts(drafts)
        else:
            new_events = present(events, self.next_seq, running)
        update = {
            **self._unsent_details,
            "events": new_events,
            "drafts": self._draft_feed.news(drafts),
            "running": running,
            "now": time.time(),
        }
        self.next_seq = len(events)
        self._unsent_details = {}
        return json.dumps(update).encode() + b"\n"


async def follow_log(visitor: Visitor, log: Log, feed: EventFeed) -> AsyncIterator[bytes]:
    """Yield a line now, and another after each change, until no run is in progress."""
    while True:
        # This is read before the events are, so that the last line cannot miss a run's last events.
        running = log.running or log.running_elsewhere()
        log.refresh()
        # The line is made in a thread while the run goes on, so it is made from copies.
        events = list(log.events)
        drafts = {scope: replace(draft) for scope, draft in log.drafts.items()}
        has_new_events = len(events) != feed.next_seq
        yield await visitor.run_in_thread(feed.make_line, events, drafts, running)
        if not running:
            return

        if not has_new_events:
            await asyncio.sleep(DRAFT_INTERVAL_SECONDS)
        if log.running:
            has_changed = len(log.events) != len(events) or log.drafts != drafts
            if not has_changed:
                await log.changed(KEEP_ALIVE_SECONDS)
        elif log.running_elsewhere():
            await asyncio.sleep(POLL_SECONDS)


def stream_lines(lines: AsyncIterator[bytes]) -> StreamingResponse:
    # These headers ask proxies to pass each line on at once, without buffering or compressing it.
    headers = {"Cache-Control": "no-store, no-transform", "X-Accel-Buffering": "no"}
    return StreamingResponse(lines, media_type="application/x-ndjson", headers=headers)


def parent_exists(visitor: Visitor, log: Log) -> bool:
    """Whether `log` is a fork of a conversation that the visitor still has."""
    parent = log.header.parent
    if parent is None or not ID.fullmatch(parent.id):  # an imported log may name anything as its parent
        return False
    return visitor.conversation_path(parent.id).exists()
