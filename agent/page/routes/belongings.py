"""Routes for a visitor's files and for the facts that the agent remembers about them."""

import asyncio
import filecmp
import os
import re
from pathlib import Path
from secrets import token_hex

from fastapi import APIRouter, Request, Response

from ...events import Attachment, Json
from ...log.attachments import KINDS, attach
from ...threads import call_without_blocking
from ..server_state import ServerState
from ..visitor import Visitor
from .downloads import download_file
from .identity import CurrentVisitor

router = APIRouter()

# Path separators, control characters and the others that Windows forbids in a file's name.
FORBIDDEN_IN_NAME_PATTERN = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
MAX_DOCUMENT_BYTES = 100_000_000
TABLE_SUFFIXES = [f".{ending}" for ending, kind in KINDS.items() if kind == "table"]


@router.get("/belongings")
def list_files_and_facts(visitor: CurrentVisitor) -> Json:
    files = [{"name": name, "bytes": path.stat().st_size} for name, path in visitor.stored_files().items()]
    try:
        facts = visitor.server.config.built_ins.memory(visitor.workspace.memory).facts()
    except ValueError as error:  # the memory file is damaged
        return {"files": files, "facts": [], "facts_problem": str(error)}
    return {"files": files, "facts": facts}


@router.post("/files")
async def upload_file(visitor: CurrentVisitor, name: str, request: Request) -> Json:
    """Store the request's body as a file.

    It never replaces a file. If the name is taken, the new file gets a numbered name, and `beside` in the
    response names the file that was already there.
    """
    wanted_path = visitor.workspace.files / make_safe_name(name)
    kind = "table" if wanted_path.suffix.lower() in TABLE_SUFFIXES else "other"
    max_bytes = upload_limits(visitor.server)[kind]
    wanted_path.parent.mkdir(parents=True, exist_ok=True)
    # It is outside the files folder, so that no tool can read a half-uploaded file.
    temporary_path = visitor.workspace.root / f".{token_hex(8)}.upload"
    try:
        await visitor.count_upload(int(request.headers.get("content-length", max_bytes)))
        await save_body(request, temporary_path, max_bytes)
        path = await move_without_replacing(temporary_path, wanted_path)
    finally:
        temporary_path.unlink(missing_ok=True)
    return {"name": path.name, "beside": wanted_path.name if path != wanted_path else None}


@router.get("/files/about")
async def describe_file(visitor: CurrentVisitor, name: str) -> Json:
    """Return what the model will be told of a file. Parsing it now also means that the question need not."""
    path = find_file(visitor, name)
    attachment: Attachment = await call_without_blocking(attach, path, visitor.tools().values())
    return attachment.model_dump(exclude={"name", "image"})


@router.post("/files/replace")
def replace_file(visitor: CurrentVisitor, name: str, by: str) -> None:
    find_file(visitor, by).replace(find_file(visitor, name))


@router.get("/files")
def get_file(visitor: CurrentVisitor, name: str) -> Response:
    return download_file(find_file(visitor, name))


@router.delete("/files")
def delete_file(visitor: CurrentVisitor, name: str) -> None:
    find_file(visitor, name).unlink()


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


def make_safe_name(name: str) -> str:
    """Turn the name of an upload into one that is a plain file name on any system."""
    safe_name = FORBIDDEN_IN_NAME_PATTERN.sub("_", name).strip()
    safe_name = safe_name.rstrip(". ")  # Windows drops these from the end of a name
    if safe_name.startswith("."):
        raise ValueError(f"{name} is a hidden file, which the agent never reads. Rename it first.")
    return safe_name or "file"


async def save_body(request: Request, path: Path, max_bytes: int) -> None:
    with path.open("xb") as file:
        async for chunk in request.stream():
            if file.tell() + len(chunk) > max_bytes:
                raise ValueError(f"The limit for such a file is {max_bytes / 1e6:,g} MB.")
            await asyncio.to_thread(file.write, chunk)
        file.flush()
        await asyncio.to_thread(os.fsync, file.fileno())


async def move_without_replacing(source: Path, wanted_path: Path) -> Path:
    """Move a file to `wanted_path` or, if that is taken, to "name (2).ext" and so on. Return where it is.

    If one of those files has the same content, nothing is moved, and that file's path is returned.
    """
    path = wanted_path
    number = 1
    while path.exists():
        if await asyncio.to_thread(filecmp.cmp, source, path, shallow=False):
            return path
        number += 1
        path = wanted_path.with_stem(f"{wanted_path.stem} ({number})")
    # There is no `await` between the last check and the move, so no other upload can take the name.
    return source.replace(path)


def find_file(visitor: Visitor, name: str) -> Path:
    path = visitor.stored_files().get(name)
    if path is None:
        raise ValueError(f"There is no file named {name}.")
    return path
