"""Serves the page's JavaScript, CSS and fonts, and writes the tags that load them.

Nothing is built or bundled. The browser gets the files of two folders as they are: render/static/ draws a
conversation, and static/ is the live page around it. static/page.js is the place to start reading.
"""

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

PACKAGE_FOLDER = Path(__file__).parent
STATIC = PACKAGE_FOLDER / "static"
FOLDERS = [assets.STATIC, STATIC]
ONE_YEAR_S = 365 * 24 * 60 * 60


class ImmutableStaticFiles(StaticFiles):
    """Files that a browser may cache for good, because their URL changes whenever one of them does."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = f"max-age={ONE_YEAR_S}, immutable"
        return response


@cache
def content_hash() -> str:
    """A short hash of all the files that are served."""
    digest = hashlib.sha256()
    for folder in FOLDERS:
        for path in sorted(folder.rglob("*")):
            if path.is_file():
                digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


def url_of(path: Path) -> str:
    """The URL of a static file or folder. It is relative, so that it also works behind a path prefix.

    URLs mirror the folders on disk, so an import of "../render/static/dom.js" is right in both places.
    """
    return f"glassloop/static/{content_hash()}/{path.relative_to(PACKAGE_FOLDER).as_posix()}"


def mounts() -> list[Mount]:
    """The routes that serve the static files."""
    # Windows may register .js as plain text, which no browser runs as a module.
    mimetypes.add_type("text/javascript", ".js")
    return [Mount(f"/{url_of(folder)}", ImmutableStaticFiles(directory=folder)) for folder in FOLDERS]


def head(about: Json) -> str:
    """The HTML for the page's <head>. `about` describes the server, and is passed to `startPage`."""
    tags = [
        "<style>#gl-page { opacity: 0 }</style>",  # page.css shows it once the scripts have started
        assets.katex_meta_tag(url_of(assets.KATEX_SCRIPT)),
        f'<link rel="stylesheet" href="{url_of(assets.KATEX_STYLESHEET)}">',
    ]
    for folder in FOLDERS:
        for path in assets.stylesheets_in(folder):
            tags.append(f'<link rel="stylesheet" href="{url_of(path)}">')
        for path in assets.scripts_in(folder):
            tags.append(f'<link rel="modulepreload" href="{url_of(path)}">')
    tags.append(start_script(about))
    return "".join(tags)


def start_script(about: Json) -> str:
    """The script that starts the page and sets `window.glassloop`, through which Gradio's events reach it.

    That is a promise of the `Page` object, because Gradio may be ready before the modules have loaded.
    """
    about_json = json.dumps(about).replace("<", "\\u003c")  # so that no text can close the <script>
    page_promise = f"import('./{url_of(STATIC / 'page.js')}').then((page) => page.startPage({about_json}))"
    return f"<script>window.glassloop = {page_promise}</script>"
