"""Making the record of a file that comes with a question, and finding a conversation's files in its log.

A picture is stored in the record, and the model sees it. A tool that can read its text gets it too. Any other
file is handed to the tools that take attachments, and the model is told its name. If a tool says that the
file is short, it reads the file at once, and the text goes with the question.
"""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from unicodedata import normalize

from ..events import Attachment, Call, Event, Limits, Reading, StoredFile, ToolResult, UserMessage
from ..model import Provider
from ..results.cutting import attachments_that_fit
from ..results.pictures import UnreadablePicture, prepare_picture_file
from ..results.storing import make_result
from ..threads import call_stoppable, call_without_blocking
from ..tool import Tool

MAX_ATTACHMENTS = 20
PICTURE_SUFFIXES = (
    ".png",
    ".jpg",
    ".jpeg",
    ".webp",
    ".gif",
    ".bmp",
    ".tif",
    ".tiff",
    ".avif",
    ".heic",
    ".heif",
)
# What the model and the user are told that a file is, by its suffix.
KINDS = {
    "pdf": "PDF",
    "docx": "Word document",
    "odt": "document",
    "rtf": "document",
    "eml": "email",
    "pptx": "presentation",
    "html": "web page",
    "csv": "table",
    "tsv": "table",
    "jsonl": "table",
    "parquet": "table",
    "xlsx": "workbook",
    "xlsm": "workbook",
    "xls": "workbook",
    "ods": "workbook",
    "txt": "text",
    "md": "text",
}
NO_READER = "None of your tools takes attachments, so you may be unable to read it."


async def attach_all(
    files: Iterable[Path | str | Attachment], tools: Collection[Tool], model: Provider
) -> list[Attachment]:
    """The record of each file. One that has a record already, as an upload to the page does, keeps it."""
    given = [files] if isinstance(files, str | Path) else list(files)
    check_attachment_count(len(given))
    return [
        file if isinstance(file, Attachment) else await attach(Path(file), tools, model) for file in given
    ]


def check_attachment_count(count: int) -> None:
    if count > MAX_ATTACHMENTS:
        raise ValueError(f"A question takes up to {MAX_ATTACHMENTS} attachments.")


async def attach(
    file: Path, tools: Iterable[Tool], model: Provider | None = None, for_people: bool = False
) -> Attachment:
    """With `for_people`, the note is one to show in the page, and has nothing that is meant for the model."""
    if not file.is_file():
        raise ValueError(f"There is no file {file.name} to attach.")
    if file.suffix.lower() in PICTURE_SUFFIXES:
        return await attach_picture(file, tools, model)
    return await hand_to_tools(file, tools, for_people)


async def attach_picture(file: Path, tools: Iterable[Tool], model: Provider | None) -> Attachment:
    try:
        image = await call_stoppable(prepare_picture_file, file)
    except UnreadablePicture as cause:
        raise ValueError(f"{file.name} {cause}") from None
    receive = next((tool.receive_picture for tool in tools if tool.receive_picture), None)
    received = (await call_stoppable(receive, file) if receive else None) or {}
    if model and not model.sees and not received:
        raise ValueError(
            f"{model.spec} cannot see pictures. Pick another model, or remove {file.name}. "
            "With the ocr extra, the file tools can read a picture's text for it."
        )
    return Attachment(
        name=received.get("name", file.name),
        kind="picture",
        size=file.stat().st_size,
        note=received.get("note", ""),
        image=image if model is None or model.sees else None,
        file=received.get("stored"),
    )


async def hand_to_tools(file: Path, tools: Iterable[Tool], for_people: bool) -> Attachment:
    """Offer the file to each tool in turn. One may copy it under a new name, and the next gets that copy."""
    name = file.name
    size = file.stat().st_size
    kind = KINDS.get(file.suffix.lower().removeprefix("."), "file")
    # Several tools may share one `receive`, which must be called only once.
    receivers = {tool.receive: tool for tool in tools if tool.receive}
    notes = []
    stored = None
    reading = None
    for receive, tool in receivers.items():
        if received := await call_stoppable(receive, file):
            name = received.get("name", name)
            file = Path(received.get("file", file))
            stored = received.get("stored", stored)
            note = received.get("note", "")
            notes.append(received.get("summary", note) if for_people else note)
            if "read_with" in received and not tool.gated:
                reading = await read_now(tool, Call(name=tool.name, arguments=received["read_with"]))
    if not notes:
        notes.append("No tool here reads it." if for_people else NO_READER)
    note = ". ".join(note for note in notes if note)
    return Attachment(name=name, kind=kind, size=size, note=note, file=stored, reading=reading)


async def read_now(tool: Tool, call: Call) -> Reading | None:
    """If the tool refuses, nothing goes with the question. The model learns why when it calls the tool."""
    try:
        output = await tool.run(call.arguments)
        result = await call_without_blocking(make_result, call.id, output, tool.describe)
        return Reading(call=call, result=result)
    except ValueError:
        return None


def without_unsent_texts(
    attachments: list[Attachment], tools: Mapping[str, Tool], limits: Limits
) -> tuple[Attachment, ...]:
    """Keep only the texts that the model will be sent: those that fit, and that its own tools could read."""
    readable = [each for each in attachments if each.reading and each.reading.call.name in tools]
    sent = attachments_that_fit(readable, limits)
    return tuple(each if each in sent else each.model_copy(update={"reading": None}) for each in attachments)


def files_by_name(events: Iterable[Event]) -> dict[str, StoredFile]:
    """The files that the events have added to a conversation. Of two with one name, the later counts."""
    return {normalize("NFC", file.name): file for event in events for file in files_added_by(event)}


def files_added_by(event: Event) -> list[StoredFile]:
    if isinstance(event, UserMessage):
        return [attachment.file for attachment in event.attachments if attachment.file]
    if isinstance(event, ToolResult):
        return list(event.files)
    return []
