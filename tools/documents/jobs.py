"""What a documents worker does. Only workers import this, and so only they load the readers."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from ..workers import Refusal
from . import pdf, pictures, web_pages
from .compare import changes
from .document import Document
from .errors import UnreadableFile
from .formats import Shelf, plain
from .kinds import HEAD_BYTES, kind_of, named
from .marks import SCAN_MARK
from .reading import reading
from .search import lines_with, ranked
from .wording import pluralize

Json = dict[str, Any]
MOST_CHANGES = 200
SHOWN_SIDE = 1300


@contextmanager
def naming(name: str) -> Iterator[None]:
    try:
        yield
    except UnreadableFile as cause:
        raise Refusal(f"{name} cannot be read: {cause}") from None


def read(shelf: Json, name: str, file: str, encoding: str | None, **wanted: Any) -> Json:
    reader = Shelf(**shelf)
    with naming(Path(name).name):
        result = reading(name, reader.open(Path(file), encoding), **wanted)
        return (
            with_pictures(result, reader.limits.bytes_of(Path(file)), name)
            if result.get("_display", {}).get("pictures")
            else result
        )


def fetched(
    shelf: Json, name: str, content: str, is_html: bool, charset: str | None, pages: str | None, longest: int
) -> Json:
    data, title = base64.b64decode(content), name
    with naming("The page"):
        if kind_of(data[:HEAD_BYTES], name) != "text":
            document = Shelf(**shelf).parse(data, name)
        elif is_html:
            title, document = web_pages.fetched(data, charset)
        else:
            document = plain(data, name, web_pages.charset_of(charset))
        if document.unit == "section":
            text = "\n".join(line.text for line in document.lines())
            cut = {"note": f"The text has {len(text):,} characters; these are the first {longest:,}."}
            return {"title": title, **(cut if len(text) > longest else {}), "text": text[:longest]}
        read = with_pictures(reading("The file", document, pages, 1, None, longest), data, name)
    if read["end_line"] < read["total_lines"]:
        last = read["_display"]["parts"][-1]["page"]
        read["note"] = (
            f"The text is cut at {longest:,} characters, in {document.unit} {last}. Use pages to go on."
        )
    return {"title": title} | {key: read[key] for key in ("holds", "note", "text", "_display") if key in read}


def with_pictures(result: Json, data: bytes, name: str) -> Json:
    for picture in result.get("_display", {}).get("pictures", []):
        try:
            if kind_of(data[:HEAD_BYTES], name) == "PDF":
                with pdf.opened(data) as document:
                    image = pdf.rendered(document[picture["page"] - 1], pictures.LONGEST_SIDE)
            else:
                image = pictures.upright(data, picture["page"] - 1)
            picture["image"] = pictures.address(image, "jpeg", 85)
        except OSError:
            raise UnreadableFile("it is damaged or incomplete. Save or download it again.") from None
    return result


def holds(shelf: Json, file: str) -> str:
    try:
        return Shelf(**shelf).open(Path(file)).summary()
    except UnreadableFile as cause:
        return f"cannot be read: {cause}"


def survey(shelf: Json, files: dict[str, str], contains: str | None) -> list[Json]:
    reader = Shelf(**shelf)
    return [{"path": name} | entry(reader, Path(file), contains) for name, file in files.items()]


def entry(reader: Shelf, file: Path, contains: str | None) -> Json:
    found: Json = {}
    try:
        found["bytes"] = file.stat().st_size
        with file.open("rb") as opened:
            kind = kind_of(opened.read(HEAD_BYTES), file.name)
        if kind == "text":
            document = plain(reader.limits.bytes_of(file), file.name, None)
            return found | (lines_with(contains, document) if contains else {"lines": len(document.lines())})
        found["kind"] = named(file.name) or kind if kind == "archive" else kind
        if contains and is_scan(document := reader.open(file)):
            raise UnreadableFile("it is a picture, with no text to search.")
        return found | (lines_with(contains, document) if contains else {})
    except (UnreadableFile, OSError) as error:
        return found | {"unreadable": error.strerror if isinstance(error, OSError) else str(error)}


def is_scan(document: Document) -> bool:
    return {part.text for part in document.sections} == {SCAN_MARK}


def doubts(documents: dict[str, Document], verb: str) -> list[str]:
    notes = []
    for name, document in documents.items():
        if scans := [str(part.page) for part in document.sections if SCAN_MARK in part.text]:
            pages = ", ".join(scans[:10]) + ", …" * (len(scans) > 10)
            notes.append(f"{name} has pictures, which were not {verb}: read_file shows page {pages}.")
    return notes[:3] + [f"So have {pluralize(len(notes) - 3, 'more file')}."] * (len(notes) > 3)


def search(shelf: Json, files: dict[str, str], query: str) -> Json:
    reader, documents, unread = Shelf(**shelf), {}, []
    for name, file in files.items():
        try:
            documents[name] = reader.open(Path(file))
        except UnreadableFile as cause:
            unread.append(f"{name} cannot be read: {cause}")
    if not documents:
        raise Refusal(unread[0])
    passages, notes = ranked(query, documents)
    cited = dict.fromkeys(passage["path"] for passage in passages)
    notes += [
        f"{name}: {documents[name].note}"
        for name in cited
        if documents[name].note and documents[name].kind != "web page"
    ]
    notes += doubts(documents, "searched") + unread[:1]
    notes += [f"Nor can {pluralize(len(unread) - 1, 'more file')}."] * (len(unread) > 1)
    (name, first), *others = documents.items()
    searched = pluralize(len(documents), "file") if others else f"{name} ({first.summary()})"
    noted = {"note": " ".join(notes)} if notes else {}
    return {"query": query, "searched": searched, **noted, "passages": passages}


def compare(shelf: Json, files: list[list[str]]) -> Json:
    documents = []
    for name, file in files:
        with naming(name):
            documents.append(Shelf(**shelf).open(Path(file)))
            if is_scan(documents[-1]):
                raise UnreadableFile("it is a picture, with no text to compare. Look at it with read_file.")
    (old, _), (new, _) = files
    found = changes(*documents)
    listed = list(islice(found, MOST_CHANGES))
    total = len(listed) + sum(1 for _ in found)
    notes = ["The words are the same. Spacing, layout and pictures are not compared."] * (not total)
    notes += [f"The first {MOST_CHANGES} are listed."] * (total > MOST_CHANGES)
    notes += doubts(dict(zip((old, new), documents, strict=True)), "compared")
    note = {"note": " ".join(notes)} if notes else {}
    return {"old_path": old, "new_path": new, "total_changes": total, **note, "changes": listed}


def show(shelf: Json, file: str, number: int, said: str, texts: list[str]) -> Json | None:
    data = Shelf(**shelf).limits.bytes_of(Path(file))
    if kind_of(data[:HEAD_BYTES], file) != "PDF":
        return None
    with pdf.opened(data) as document:
        if not 1 <= number <= len(document):
            return None
        # The file may have been replaced since, and another page is no proof of this one.
        now = pdf.spelling(pdf.page_text(document, number - 1))
        if not all(pdf.spelling(word) in now for word in said.split()):
            return None
        page = document[number - 1]
        boxes = pdf.boxes(page, texts)
        return {"image": pictures.address(pdf.rendered(page, SHOWN_SIDE), "webp", 45), "boxes": boxes}
