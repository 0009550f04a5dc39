"""Routes over stored conversations: list, delete, export, import and share."""

import asyncio
from contextlib import suppress
from itertools import islice

from fastapi import APIRouter, Request, Response

from ... import jsonl
from ...events import Json
from ...view.export import export_page
from .. import conversations
from .asker import Who

router = APIRouter()
MOST_LISTED = 200


@router.get("/conversations")
def listing(visitor: Who, query: str = "") -> list[Json]:
    return list(islice(conversations.listing(visitor.workspace, query), MOST_LISTED))


@router.delete("/conversations/{id}")
async def delete(visitor: Who, id: str) -> None:
    path = visitor.workspace.path_of(id)
    with suppress(jsonl.BadLog):  # a damaged file can be deleted too
        await visitor.site.runs.stop(visitor.open(id))
    visitor.site.links.revoke(path)
    conversations.delete(path)


@router.get("/conversations/{id}/log")
async def export_log(visitor: Who, id: str) -> Response:
    log = visitor.open(id)
    return download(jsonl.dump([log.header, *log.events]))


@router.get("/conversations/{id}/page")
async def export_html(visitor: Who, id: str) -> Response:
    return download(await asyncio.to_thread(export_page, visitor.open(id)))


@router.post("/import")
async def import_log(visitor: Who, request: Request) -> Json:
    data = await request.body()
    visitor.admit_upload(len(data))
    log = await asyncio.to_thread(conversations.import_log, visitor.workspace, data)
    return {"id": visitor.site.logs.keep(log).id}


@router.post("/conversations/{id}/link")
async def share(visitor: Who, id: str) -> Json:
    visitor.open(id)
    return {"link": visitor.site.links.make(visitor.workspace.path_of(id))}


@router.delete("/conversations/{id}/link")
async def revoke(visitor: Who, id: str) -> None:
    visitor.open(id)
    visitor.site.links.revoke(visitor.workspace.path_of(id))


def download(content: str | bytes) -> Response:
    """Never a page of this site, whatever it holds."""
    return Response(content, media_type="application/octet-stream", headers={"Cache-Control": "no-store"})
