"""Routes over a visitor's files and memory."""

import re
from itertools import count
from pathlib import Path

from fastapi import APIRouter, Request, Response

from ...events import Json
from ...wiring.workspace import Workspace
from .stored import download
from .who import Who

router = APIRouter()
NOT_IN_A_NAME = re.compile(r'[<>:"/\\|?*\x00-\x1f]')


@router.get("/belongings")
def belongings(visitor: Who) -> Json:
    files = [
        {"name": name, "bytes": path.stat().st_size} for name, path in by_name(visitor.workspace).items()
    ]
    return {"files": files, "facts": visitor.site.config.built_ins.memory(visitor.workspace.memory).facts()}


@router.post("/files")
async def upload(visitor: Who, name: str, request: Request) -> Json:
    """An upload never replaces a file: one with the same name and other contents gets a number."""
    wanted = Path(NOT_IN_A_NAME.sub("_", name).strip() or "file")
    if wanted.name.startswith(".") or not wanted.name:
        raise ValueError(f"{name} is a hidden file, which the agent never reads. Rename it first.")
    data = await request.body()
    await visitor.admit_upload(len(data))
    folder = visitor.workspace.files
    names = (folder / (f"{wanted.stem} ({n}){wanted.suffix}" if n > 1 else wanted) for n in count(1))
    path = next(path for path in names if not path.exists() or (path.is_file() and path.read_bytes() == data))
    folder.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return {"name": path.name}


@router.get("/files")
def fetch(visitor: Who, name: str) -> Response:
    return download(find(visitor.workspace, name).read_bytes())


@router.delete("/files")
def remove(visitor: Who, name: str) -> None:
    find(visitor.workspace, name).unlink()


@router.delete("/facts/{id}")
def forget(visitor: Who, id: int) -> None:
    visitor.site.config.built_ins.memory(visitor.workspace.memory).forget(id)


def by_name(workspace: Workspace) -> dict[str, Path]:
    return {path.relative_to(workspace.files).as_posix(): path for path in workspace.stored_files()}


def find(workspace: Workspace, name: str) -> Path:
    """The name is looked up among the files, and never used as a path."""
    if path := by_name(workspace).get(name):
        return path
    raise ValueError(f"There is no file named {name}.")
