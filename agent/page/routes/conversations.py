"""Routes that list, rename, delete, export and import stored conversations."""

from contextlib import suppress

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from ... import history
from ...events import Json, Record, ToolResult
from ...handout.word import to_docx
from ...log import Log, jsonl
from ...rerun.fork import snapshot
from ...rerun.verify import gives_same_rows
from ..render.export import export_page
from ..storage import conversation_files, names, search_index
from ..visitor import Visitor
from .downloads import download_content
from .identity import CurrentVisitor

router = APIRouter()

CHANGED_RESULT = (
    "That result is gone: the same call now gives other rows, as it does when a file has changed. "
    "Ask again to download them."
)


class RenameRequest(Record):
    name: str


@router.get("/conversations")
async def list_conversations(visitor: CurrentVisitor, query: str = "") -> Response:
    entries = await visitor.run_in_thread(search_index.list_conversations, visitor.workspace, query)
    return JSONResponse(entries)


@router.put("/conversations/{id}/name")
async def rename_conversation(visitor: CurrentVisitor, id: str, body: RenameRequest) -> Json:
    await visitor.open_log(id)  # refuses if the visitor has no such conversation
    path = visitor.conversation_path(id)
    names.write_name(path, body.name)
    return {"name": names.read_name(path)}


@router.delete("/conversations/{id}")
async def delete_conversation(visitor: CurrentVisitor, id: str) -> None:
    path = visitor.conversation_path(id)
    with suppress(jsonl.BadLog):  # a damaged file can be deleted too
        log = await visitor.open_log(id)
        await visitor.server.running_tasks.stop(log)
    visitor.server.share_links.revoke(path)
    conversation_files.delete_conversation(path)
    # Listing updates the search index, which removes the conversation's text from it. On a full disk that
    # fails, but the old index is deleted in the attempt, so the text is gone all the same.
    with suppress(search_index.IndexUnavailable):
        await visitor.run_in_thread(search_index.list_conversations, visitor.workspace)


@router.get("/conversations/{id}/log")
async def export_log(visitor: CurrentVisitor, id: str) -> Response:
    log = await take_snapshot(visitor, id)
    return download_content(await visitor.run_in_thread(jsonl.dump, [log.header, *log.events]))


@router.get("/conversations/{id}/page")
async def export_html(visitor: CurrentVisitor, id: str) -> Response:
    log = await take_snapshot(visitor, id)
    return download_content(await visitor.run_in_thread(export_page, log, visitor.tools))


@router.get("/conversations/{id}/docx")
async def export_docx(visitor: CurrentVisitor, id: str) -> Response:
    log = await take_snapshot(visitor, id)
    return download_content(await visitor.run_in_thread(to_docx, log.events))


@router.get("/conversations/{id}/calls/{call_id}/file")
async def download_result(visitor: CurrentVisitor, id: str, call_id: str, format: str = "") -> Response:
    """Return the file behind a tool's result, such as a file that it wrote or all the rows of a query."""
    log = await visitor.open_log(id)
    _, call = history.find_call(log.events, call_id)
    results = [result for result in history.of_type(ToolResult, log.events) if result.call_id == call_id]
    if not results:
        raise ValueError("That call has no result.")
    # The tool gets the files that the conversation had then, and not later versions of them.
    tool = visitor.tools(log.events[: results[-1].seq + 1]).get(call.name)
    if tool is None or tool.download is None:
        raise ValueError(f"{call.name} has no file to give here.")
    if tool.checkable:  # its download runs the call again, and a file in --files may have changed since
        seconds = visitor.server.config.limits.tool_seconds
        async with visitor.lock("downloading"):
            if not await gives_same_rows(call, results[-1], tool, seconds):
                raise ValueError(CHANGED_RESULT)
    return download_content(await visitor.run_in_thread(tool.download, call.inputs, format))


@router.post("/import")
async def import_conversation(visitor: CurrentVisitor, request: Request) -> Json:
    data = await request.body()
    await visitor.count_upload(len(data))
    log = await visitor.run_in_thread(
        conversation_files.import_conversation, visitor.workspace, data, visitor.server.is_public
    )
    visitor.server.open_logs.add(log)
    return {"id": log.id}


async def take_snapshot(visitor: Visitor, conversation_id: str) -> Log:
    """Return a copy of the conversation that is complete in itself, even if a run is in progress."""
    log = await visitor.open_log(conversation_id)
    copy: Log = await visitor.run_in_thread(snapshot, log)
    return copy
