"""Routes over stored conversations: list, delete, export, import and share."""

from contextlib import suppress

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from ... import history
from ...events import Json, Record
from ...log import Log, jsonl
from ...rerun.fork import snapshot
from .. import conversations, index
from ..render.export import export_page
from ..site import Visitor
from ..veil import Veil
from .who import Who

router = APIRouter()


class Sharing(Record):
    private: bool = False


@router.get("/conversations")
async def listing(visitor: Who, query: str = "") -> Response:
    return JSONResponse(await visitor.in_turn(index.listing, visitor.workspace, query))


@router.delete("/conversations/{id}")
async def delete(visitor: Who, id: str) -> None:
    path = visitor.path_of(id)
    with suppress(jsonl.BadLog):  # a damaged file can be deleted too
        await visitor.site.runs.stop(await visitor.open(id))
    visitor.site.links.revoke(path)
    conversations.delete(path)
    await visitor.in_turn(index.listing, visitor.workspace)  # which drops its words from the index


@router.get("/conversations/{id}/log")
async def export_log(visitor: Who, id: str) -> Response:
    log = await visitor.in_turn(snapshot, await visitor.open(id))
    return download(await visitor.in_turn(jsonl.dump, [log.header, *log.events]))


@router.get("/conversations/{id}/page")
async def export_html(visitor: Who, id: str) -> Response:
    log = await visitor.in_turn(snapshot, await visitor.open(id))
    return download(await visitor.in_turn(export_page, log))


@router.get("/conversations/{id}/calls/{call_id}/file")
async def whole_file(visitor: Who, id: str, call_id: str, format: str = "") -> Response:
    """What a result only names or begins: a file that was written, or all the rows of a query."""
    _, call = history.find_call((await visitor.open(id)).events, call_id)
    if not (tool := visitor.tools().get(call.name)) or not tool.download:
        raise ValueError(f"{call.name} has no file to give here.")
    return download(await visitor.in_turn(tool.download, call.inputs, format))


@router.post("/import")
async def import_log(visitor: Who, request: Request) -> Json:
    data = await request.body()
    await visitor.admit_upload(len(data))
    log = await visitor.in_turn(conversations.import_log, visitor.workspace, data, bool(visitor.site.quota))
    return {"id": visitor.site.logs.keep(log).id}


@router.get("/conversations/{id}/link")
async def sharing(visitor: Who, id: str) -> Json:
    return dict(await visitor.in_turn(about_link, visitor, await visitor.open(id)))


@router.post("/conversations/{id}/link")
async def share(visitor: Who, id: str, chosen: Sharing | None = None) -> Json:
    await visitor.open(id)
    visitor.site.links.make(visitor.path_of(id), bool(chosen and chosen.private))
    return await sharing(visitor, id)


@router.delete("/conversations/{id}/link")
async def revoke(visitor: Who, id: str) -> None:
    await visitor.open(id)
    visitor.site.links.revoke(visitor.path_of(id))


def about_link(visitor: Visitor, log: Log) -> Json:
    """What a conversation's link shows and when it ends or, with none, what a new one would."""
    assert log.path
    links, veil = visitor.site.links, Veil(visitor.tools())
    veil.over(list(log.events))
    link = links.of(log.path)
    return {
        "link": link and link.token,
        "private": bool(link and link.private),
        "holds_private": veil.since is not None,
        "ends": link.ends if link else links.end_for(log.path),
    }


def download(content: str | bytes) -> Response:
    """Never a page of this site, whatever it holds."""
    return Response(content, media_type="application/octet-stream", headers={"Cache-Control": "no-store"})
