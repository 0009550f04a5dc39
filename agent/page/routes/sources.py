"""Routes that draw one part of a document for the source pane."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field, PositiveInt

from ...events import Attachment, Record, UserMessage
from ...results.description import Place
from ...results.views import DocumentView
from ..render.sources import show_places, tool_for_call, tool_for_files
from .files_and_facts import find_version
from .identity import CurrentVisitor

router = APIRouter()

MAX_PIXELS = 4_000


class ViewRequest(Record):
    pixels: Annotated[int, Field(ge=100, le=MAX_PIXELS)]  # of a picture's longer side
    part: PositiveInt | None = None  # without it, the part that was cited, or else the first


class SourceRequest(ViewRequest):
    call_id: str
    place: Place


class FileViewRequest(ViewRequest):
    id: str
    size: int | None = None
    attached_at: float | None = None


@router.post("/conversations/{id}/source")
async def show_source(visitor: CurrentVisitor, id: str, body: SourceRequest) -> DocumentView:
    events = list((await visitor.open_log(id)).events)
    tool = await visitor.run_in_thread(tool_for_call, events, body.call_id, visitor.tools)
    view: DocumentView = await visitor.run_in_thread(show_places, tool, [body.place], body.pixels, body.part)
    return view


@router.post("/files/view")
async def show_file(visitor: CurrentVisitor, body: FileViewRequest) -> DocumentView:
    file = visitor.workspace.files.record_of(find_version(visitor, body.id, body.size, body.attached_at))
    # The tools reach only a conversation's own files, so they are given one that has just this file.
    attachment = Attachment(name=file.name, kind="file", size=file.size or 0, file=file)
    tool = tool_for_files(visitor.tools([UserMessage(text="", attachments=(attachment,))]))
    place = Place(name=file.name, path=file.name)
    view: DocumentView = await visitor.run_in_thread(show_places, tool, [place], body.pixels, body.part or 1)
    return view
