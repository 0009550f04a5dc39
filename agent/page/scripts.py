"""The page's scripts and styles, served as the files that they are."""

import hashlib
import json
import mimetypes
from functools import cache
from pathlib import Path

from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from ..events import Json
from .render import assets

STATIC = Path(__file__).with_name("static")
# Laid out as on disk, so that one module's import of another holds in both places.
FOLDERS = {"render/static": assets.STATIC, "static": STATIC}


class Unchanging(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "max-age=31536000, immutable"
        return response


def files() -> dict[str, Path]:
    found = ((place, folder, path) for place, folder in FOLDERS.items() for path in sorted(folder.rglob("*")))
    return {f"{place}/{p.relative_to(folder).as_posix()}": p for place, folder, p in found if p.is_file()}


@cache
def address() -> str:
    """Any change to a file changes it, so a browser may keep them for ever. Relative, to suit a prefix."""
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in files().values()))
    return f"glassloop/static/{digest.hexdigest()[:12]}"


def mounts() -> list[Mount]:
    mimetypes.add_type("text/javascript", ".js")  # Windows may call it plain text, which no browser runs
    return [Mount(f"/{address()}/{place}", Unchanging(directory=folder)) for place, folder in FOLDERS.items()]


def head(about: Json) -> str:
    """`glassloop` is a promise of the page, since Gradio may be ready before the modules are."""
    relations = {".css": "stylesheet", ".js": "modulepreload"}
    links = "".join(
        f'<link rel="{relations[path.suffix]}" href="{address()}/{name}">'
        for name, path in files().items()
        if path.suffix in relations
    )
    site = json.dumps(about).replace("<", "\\u003c")  # with no "<", it cannot close the element
    start = f"import('./{address()}/static/page.js').then((page) => page.startPage({site}))"
    hidden = "<style>#gl-page { opacity: 0 }</style>"
    return f"{hidden}{assets.katex_tags()}{links}<script>window.glassloop = {start}</script>"
