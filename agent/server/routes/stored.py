"""Routes over stored conversations: list, delete, export, import and share."""

from contextlib import suppress
from itertools import islice

from fastapi import APIRouter, Request, Response

from ... import history, jsonl
from ...events import Json
from ...render.export import export_page
from ...threads import call_anywhere
from .. import conversations
from .who import Who

router = APIRouter()


@router.get("/conversations")
def listing(visitor: Who, query: str = "") -> list[Json]:
    return list(islice(conversations.listing(visitor.workspace, query), conversations.MOST_LISTED))


@router.delete("/conversations/{id}")
async def delete(visitor: Who, id: str) -> None:
    path = visitor.workspace.path_of(id)
    with suppress(jsonl.BadLog):  # a damaged file can be deleted too
        await visitor.site.runs.stop(await visitor.open(id))
    visitor.site.links.revoke(path)
    conversations.delete(path)


@router.get("/conversations/{id}/log")
async def export_log(visitor: Who, id: str) -> Response:
    log = await visitor.open(id)
    return download(await call_anywhere(jsonl.dump, [log.header, *log.events]))


@router.get("/conversations/{id}/page")
async def export_html(visitor: Who, id: str) -> Response:
    return download(await call_anywhere(export_page, await visitor.open(id)))


@router.get("/conversations/{id}/calls/{call_id}/file")
async def whole_file(visitor: Who, id: str, call_id: str, format: str = "") -> Response:
    """What a result only names or begins: a file that was written, or all the rows of a query."""
    _, call = history.find_call((await visitor.open(id)).events, call_id)
    if not (tool := visitor.tools().get(call.name)) or not tool.download:
        raise ValueError(f"{call.name} has no file to give here.")
    return download(await call_anywhere(tool.download, call.inputs, format))


@router.post("/import")
async def import_log(visitor: Who, request: Request) -> Json:
    data = await request.body()
    visitor.admit_upload(len(data))
    log = await call_anywhere(conversations.import_log, visitor.workspace, data, bool(visitor.site.quota))
    return {"id": visitor.site.logs.keep(log).id}


@router.post("/conversations/{id}/link")
async def share(visitor: Who, id: str) -> Json:
    await visitor.open(id)
    return {"link": visitor.site.links.make(visitor.workspace.path_of(id))}


@router.delete("/conversations/{id}/link")
async def revoke(visitor: Who, id: str) -> None:
    await visitor.open(id)
    visitor.site.links.revoke(visitor.workspace.path_of(id))


def download(content: str | bytes) -> Response:
    """Never a page of this site, whatever it holds."""
    return Response(content, media_type="application/octet-stream", headers={"Cache-Control": "no-store"})
