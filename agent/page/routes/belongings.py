"""Routes over a visitor's files and memory."""

import asyncio
import filecmp
import os
import re
from itertools import count
from pathlib import Path
from secrets import token_hex

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse

from ...events import Json
from ...log.attachments import KINDS, attach
from ...threads import call_without_blocking
from ...wiring.workspace import Workspace
from ..site import Site
from .who import Who

router = APIRouter()
NOT_IN_A_NAME = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
LARGEST_DOCUMENT = 100_000_000
TABLES = [f".{ending}" for ending, kind in KINDS.items() if kind == "table"]


@router.get("/belongings")
def belongings(visitor: Who) -> Json:
    files = [
        {"name": name, "bytes": path.stat().st_size} for name, path in by_name(visitor.workspace).items()
    ]
    try:
        facts = visitor.site.config.built_ins.memory(visitor.workspace.memory).facts()
    except ValueError as damage:
        return {"files": files, "facts": [], "facts_problem": str(damage)}
    return {"files": files, "facts": facts}


@router.post("/files")
async def upload(visitor: Who, name: str, request: Request) -> Json:
    """It never replaces a file. If its name is taken, it gets a number, and says which it is `beside`."""
    wanted = visitor.workspace.files / (NOT_IN_A_NAME.sub("_", name).strip().rstrip(". ") or "file")
    if wanted.name.startswith("."):
        raise ValueError(f"{name} is a hidden file, which the agent never reads. Rename it first.")
    most = largest_uploads(visitor.site)["table" if wanted.suffix.lower() in TABLES else "other"]
    wanted.parent.mkdir(parents=True, exist_ok=True)
    draft = visitor.workspace.root / f".{token_hex(8)}.upload"  # where no tool looks
    try:
        await visitor.admit_upload(int(request.headers.get("content-length", most)))
        await take_body(request, draft, most)
        path = await keep(draft, wanted)
    finally:
        draft.unlink(missing_ok=True)
    return {"name": path.name, "beside": wanted.name if path != wanted else None}


@router.get("/files/about")
async def about(visitor: Who, name: str) -> Json:
    """What the model will be told of a file. Reading it now also spares the question that wait."""
    file, tools = find(visitor.workspace, name), visitor.tools().values()
    attachment: Json = (await call_without_blocking(attach, file, tools)).model_dump(
        exclude={"name", "image"}
    )
    return attachment


@router.post("/files/replace")
def replace(visitor: Who, name: str, by: str) -> None:
    find(visitor.workspace, by).replace(find(visitor.workspace, name))


@router.get("/files")
def fetch(visitor: Who, name: str) -> Response:
    return download_file(find(visitor.workspace, name))


@router.delete("/files")
def remove(visitor: Who, name: str) -> None:
    find(visitor.workspace, name).unlink()


@router.get("/samples")
def sample(visitor: Who, name: str) -> Response:
    for _, file in visitor.site.config.built_ins.examples:
        if file and file.name == name:
            return download_file(file)
    raise ValueError(f"There is no sample named {name}.")


@router.delete("/facts/{id}")
def forget(visitor: Who, id: int) -> None:
    visitor.site.config.built_ins.memory(visitor.workspace.memory).delete(id)


def largest_uploads(site: Site) -> dict[str, int]:
    """In bytes. A table is queried on disk, so it may be larger than what is read whole."""
    return {"table": site.largest_upload, "other": min(site.largest_upload, LARGEST_DOCUMENT)}


async def take_body(request: Request, draft: Path, most: int) -> None:
    with draft.open("xb") as file:
        async for piece in request.stream():
            if file.tell() + len(piece) > most:
                raise ValueError(f"The limit for such a file is {most / 1e6:,g} MB.")
            await asyncio.to_thread(file.write, piece)
        file.flush()
        await asyncio.to_thread(os.fsync, file.fileno())


async def keep(draft: Path, wanted: Path) -> Path:
    """Move a whole file into place, unless it is there already."""
    for number in count(1):
        path = wanted.with_stem(f"{wanted.stem} ({number})") if number > 1 else wanted
        if not path.exists():  # no wait parts this from the move, so no other upload can take the name
            return draft.replace(path)
        if await asyncio.to_thread(filecmp.cmp, draft, path, shallow=False):
            break
    return path


def download_file(path: Path) -> Response:
    """Never a page of this site, whatever it holds."""
    return FileResponse(path, media_type="application/octet-stream", headers={"Cache-Control": "no-store"})


def by_name(workspace: Workspace) -> dict[str, Path]:
    return {path.relative_to(workspace.files).as_posix(): path for path in workspace.stored_files()}


def find(workspace: Workspace, name: str) -> Path:
    """The name is looked up among the files, and never used as a path."""
    if path := by_name(workspace).get(name):
        return path
    raise ValueError(f"There is no file named {name}.")
