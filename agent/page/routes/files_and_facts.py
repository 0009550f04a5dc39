"""Routes for a visitor's files and for the facts that the agent remembers about them."""

import asyncio
import os
from pathlib import Path

from fastapi import APIRouter, Request, Response

from ...events import Json
from ...log.attachments import KINDS, attach
from ...log.file_store import make_safe_name
from ..server_state import ServerState
from ..visitor import Visitor
from .disconnects import cancel_on_disconnect
from .downloads import download_file
from .identity import CurrentVisitor

router = APIRouter()

MAX_DOCUMENT_BYTES = 100_000_000
TABLE_SUFFIXES = [f".{ending}" for ending, kind in KINDS.items() if kind == "table"]


@router.get("/files-and-facts")
def list_files_and_facts(visitor: CurrentVisitor) -> Json:
    files = [dict(file) | {"stored_at": time} for file, time in visitor.workspace.files.list_files()]
    try:
        facts = visitor.server.config.built_ins.memory(visitor.workspace.memory).facts()
    except ValueError as error:  # the memory file is damaged
        return {"files": files, "facts": [], "facts_problem": str(error)}
    return {"files": files, "facts": facts}


@router.post("/files")
async def upload_file(visitor: CurrentVisitor, name: str, request: Request) -> Json:
    """Store the request's body as a file, and return its `id` and `name`.

    It never replaces a file. `same_name_id` is the id of the newest other file of that name, if there is one.
    """
    store = visitor.workspace.files
    name = make_safe_name(name)
    kind = "table" if Path(name).suffix.lower() in TABLE_SUFFIXES else "other"
    max_bytes = upload_limits(visitor.server)[kind]
    temporary_path = store.new_temporary_path()
    try:
        await visitor.count_upload(int(request.headers.get("content-length", max_bytes)))
        await save_body(request, temporary_path, max_bytes)
        earlier_files = await visitor.run_in_thread(store.list_files)
        path = await visitor.run_in_thread(store.move_in, name, temporary_path)
    finally:
        temporary_path.unlink(missing_ok=True)
    put_off_expiry(visitor.server, path)
    stored = store.record_of(path)
    same_name_ids = [file.id for file, _ in earlier_files if file.name == name]
    is_new_version = same_name_ids and stored.id not in same_name_ids
    return {"id": stored.id, "name": name, "same_name_id": same_name_ids[0] if is_new_version else None}


@router.get("/files/about")
async def describe_file(visitor: CurrentVisitor, id: str, request: Request) -> Json:
    """Return what a file is, for its chip. Parsing it now also means that the question need not."""
    path = visitor.find_file(id)
    put_off_expiry(visitor.server, path)
    attachment = await cancel_on_disconnect(request, attach(path, visitor.tools().values(), for_people=True))
    return attachment.model_dump(include={"kind", "size", "note"})


@router.get("/files")
def get_file(
    visitor: CurrentVisitor, id: str, size: int | None = None, attached_at: float | None = None
) -> Response:
    return download_file(find_version(visitor, id, size, attached_at))


def find_version(visitor: Visitor, id: str, size: int | None, attached_at: float | None) -> Path:
    """A chip gives the `size` and the time of its attachment, to get only that version of the file."""
    path = visitor.find_file(id, size)
    if attached_at is not None and visitor.workspace.files.may_have_changed(path, since=attached_at):
        raise ValueError(
            f"That version of {path.name} may be gone: the file was saved again after it was attached. "
            "The present version is under Files."
        )
    return path


@router.delete("/files")
def delete_file(visitor: CurrentVisitor, id: str) -> None:
    visitor.server.config.delete_file(visitor.workspace, visitor.find_file(id))


@router.get("/samples")
def get_sample(visitor: CurrentVisitor, name: str) -> Response:
    """Return the file that goes with one of the example questions."""
    for _, sample in visitor.server.config.built_ins.examples:
        if sample and sample.name == name:
            return download_file(sample)
    raise ValueError(f"There is no sample named {name}.")


@router.delete("/facts/{id}")
def delete_fact(visitor: CurrentVisitor, id: int) -> None:
    visitor.server.config.built_ins.memory(visitor.workspace.memory).delete(id)


def upload_limits(server: ServerState) -> dict[str, int]:
    """Return the size limits in bytes. A table may be larger, because it is never read into memory whole."""
    return {"table": server.max_upload_bytes, "other": min(server.max_upload_bytes, MAX_DOCUMENT_BYTES)}


def put_off_expiry(server: ServerState, path: Path) -> None:
    """On a public page, a file that is uploaded or attached again is kept as long as a new one."""
    if server.keep_days:
        os.utime(path)


async def save_body(request: Request, path: Path, max_bytes: int) -> None:
    with path.open("xb") as file:
        async for chunk in request.stream():
            if file.tell() + len(chunk) > max_bytes:
                raise ValueError(f"The limit for such a file is {max_bytes / 1e6:,g} MB.")
            await asyncio.to_thread(file.write, chunk)
        file.flush()
        await asyncio.to_thread(os.fsync, file.fileno())
