"""Responses that a browser saves as a file.

Their media type stops the browser from showing them. An HTML file that a visitor or a model wrote could
otherwise run its scripts as a page of this site.
"""

from pathlib import Path

from fastapi import Response
from fastapi.responses import FileResponse

MEDIA_TYPE = "application/octet-stream"
HEADERS = {"Cache-Control": "no-store"}


def download_content(content: str | bytes) -> Response:
    return Response(content, media_type=MEDIA_TYPE, headers=HEADERS)


def download_file(path: Path) -> Response:
    return FileResponse(path, media_type=MEDIA_TYPE, headers=HEADERS)
