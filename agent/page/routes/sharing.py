"""Routes with which a visitor makes, inspects and revokes the read-only link to a conversation."""

from fastapi import APIRouter

from ...events import Json, Record
from ...log import Log
from ..render.redaction import LinkRedactor
from ..visitor import Visitor
from .identity import CurrentVisitor

router = APIRouter()


class ShareRequest(Record):
    private: bool = False  # whether the link shows the whole log, the visitor's files and memory included


@router.get("/conversations/{id}/link")
async def get_link(visitor: CurrentVisitor, id: str) -> Json:
    log = await visitor.open_log(id)
    description: Json = await visitor.run_in_thread(describe_link, visitor, log)
    return description


@router.post("/conversations/{id}/link")
async def create_link(visitor: CurrentVisitor, id: str, body: ShareRequest | None = None) -> Json:
    await visitor.open_log(id)  # refuses if the visitor has no such conversation
    shows_private = body is not None and body.private
    visitor.server.share_links.create(visitor.conversation_path(id), shows_private)
    return await get_link(visitor, id)


@router.delete("/conversations/{id}/link")
async def revoke_link(visitor: CurrentVisitor, id: str) -> None:
    await visitor.open_log(id)  # refuses if the visitor has no such conversation
    visitor.server.share_links.revoke(visitor.conversation_path(id))


def describe_link(visitor: Visitor, log: Log) -> Json:
    """Say what a conversation's link shows and when it ends. If it has none, say that of a new link."""
    assert log.path
    redactor = make_redactor(visitor)
    redactor.redact_events(list(log.events))
    share_links = visitor.server.share_links
    link = share_links.find_for_conversation(log.path)
    return {
        "link": link.token if link else None,
        "private": link.shows_private if link else False,
        "holds_private": redactor.has_seen_private_data,
        "ends": link.expires_at if link else share_links.expiry_time(log.path),
    }


def make_redactor(visitor: Visitor) -> LinkRedactor:
    specialists = visitor.server.config.built_ins.specialists
    tools_by_specialist = {specialist.name: tool_names for specialist, tool_names in specialists}
    return LinkRedactor(visitor.tools(), tools_by_specialist)
