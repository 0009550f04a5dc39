"""The functions that run in a worker process, one for each request of the file and web tools.

Each takes and returns JSON. `settings` holds the limits and the cache folder; see `running.py`.
"""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..workers import Refusal
from . import web_pages
from .compare import DocumentComparison
from .decoding import codec_for_label
from .document import Document
from .errors import UnreadableFile
from .formats import SourceFile, read_text
from .limits import ReadingLimits
from .listing import describe_file
from .loading import DocumentLoader, LazyDocument
from .page_images import add_scan_images, page_view
from .reading import part_of_text, read_excerpt, remark_fields
from .scans import Recognition
from .search import search_passages
from .text_view import text_view
from .wording import pluralize

Json = dict[str, Any]

MAX_SHORT_FILE_CHARS = 25_000  # about eight pages
MAX_CHANGES = 200
SEARCH_MORE = "To recognise more, search again with path set to that file, or give read_file the pages."


def read_file(settings: Json, name: str, file: str, encoding: str | None, excerpt: Json) -> Json:
    """`excerpt` holds the arguments of `read_excerpt` that say what to read."""
    loader = make_loader(settings)
    with refuse_unreadable(Path(name).name):
        document = loader.load(Path(file), encoding)
        reading = read_excerpt(
            name, document, **excerpt, recognition=make_recognition(settings, {name: file})
        )
        if "_display" in reading:
            add_scan_images(reading, document.source)
    return reading


def read_download(
    settings: Json,
    name: str,
    content: str,
    is_html: bool,
    charset: str | None,
    pages: str | None,
    max_chars: int,
) -> Json:
    """Read what `fetch_page` downloaded. `content` is its bytes in Base64."""
    limits = make_loader(settings).limits
    source = SourceFile(name, base64.b64decode(content), limits, codec_for_label(charset))
    with refuse_unreadable("The page"):
        if source.format.is_plain_text and is_html:
            title, document = web_pages.read_fetched(source.data, charset)
            return {"title": title} | part_of_text(document, pages, max_chars)
        if source.format.is_plain_text:
            return {"title": name} | part_of_text(read_text(source), pages, max_chars)
        loaded = LazyDocument(source)
        if loaded.draft.unit == "section":
            return {"title": name} | part_of_text(loaded.draft, pages, max_chars)
        reading = read_excerpt("The file", loaded, pages, max_chars)
        add_scan_images(reading, source)
    if reading["end_line"] < reading["total_lines"]:  # fetch_page goes on by page, and not by line
        place = f"{loaded.draft.unit} {reading['_display']['parts'][-1]['page']}"
        reading["advice"] = f"The rest of {place} cannot be fetched. Use pages to read another."
    keys = ("holds", "contents", "outline", "note", "advice", "text", "_display")
    return {"title": name} | {key: reading[key] for key in keys if key in reading}


def summarize_file(settings: Json, file: str) -> Json:
    """A `note` of what a file holds, such as "PDF, 12 pages", and whether it `is_short` enough to send."""
    try:
        document = make_loader(settings).load(Path(file)).draft
    except UnreadableFile as cause:
        return {"note": f"cannot be read: {cause}", "is_short": False}
    chars = sum(len(section.text) for section in document.sections)
    # A scan takes long to read, so that is left to a call, which shows progress and can be stopped.
    is_short = 0 < chars <= MAX_SHORT_FILE_CHARS and not document.scanned_sections()
    return {"note": document.summary(), "is_short": is_short}


def list_files(settings: Json, files: dict[str, str], contains: str | None) -> list[Json]:
    loader = make_loader(settings)
    return [{"path": name} | describe_file(loader, Path(file), contains) for name, file in files.items()]


def search_documents(settings: Json, files: dict[str, str], query: str) -> Json:
    loader = make_loader(settings)
    loaded = {}
    failures = []
    for name, file in files.items():
        try:
            loaded[name] = loader.load(Path(file))
        except UnreadableFile as cause:
            failures.append(f"{name} cannot be read: {cause}")
    if not loaded:
        raise Refusal(failures[0])
    documents = {name: document.draft for name, document in loaded.items()}
    recognition = make_recognition(settings, files)
    if request := recognition.request_for_search(documents):
        return request

    with refuse_unreadable("A file"):
        found = search_passages(query, loaded)
    notes = found.notes
    for name, document in {passage.path: passage.document for passage in found.passages}.items():
        if document.note and document.kind != "web page":  # a web page's note is only about read_file
            notes.append(f"{name}: {document.note}")
    notes += recognition.notes(documents, "searched", SEARCH_MORE)
    if failures:
        notes.append(failures[0])
    if len(failures) > 1:
        notes.append(f"Nor can {pluralize(len(failures) - 1, 'more file')}.")
    return {
        "query": query,
        "searched": name_documents(documents),
        **remark_fields(notes, found.advice),
        **({"matches": found.matches} if found.matches else {}),
        "passages": [passage.to_json() for passage in found.passages],
        "_display": {"searched": list(documents)},
    }


def compare_files(settings: Json, old_name: str, old_file: str, new_name: str, new_file: str) -> Json:
    loader = make_loader(settings)
    with refuse_unreadable(old_name):
        old = loader.load_file(Path(old_file))
    with refuse_unreadable(new_name):
        new = loader.load_file(Path(new_file))
    recognition = make_recognition(settings, {old_name: old_file, new_name: new_file})
    if request := recognition.request({old_name: old.sections, new_name: new.sections}):
        return request
    recognition.refuse_to_compare_pictures({old_name: old, new_name: new})
    comparison = DocumentComparison(old, new)
    listed = [comparison.describe(change) for change in comparison.changes[:MAX_CHANGES]]
    total = len(comparison.changes)
    notes = comparison.notes()
    if total == 0:
        notes.append("The words are the same. Spacing, layout and pictures are not compared.")
    if total > MAX_CHANGES:
        notes.append(f"The first {MAX_CHANGES} are listed.")
    notes += recognition.notes({old_name: old, new_name: new}, "compared", "Compare again to go on.")
    if any(section.is_recognised for section in old.sections + new.sections):
        notes.append("Some of the text was recognised from pictures, so a small change may be a misreading.")
    return {
        "old_path": old_name,
        "new_path": new_name,
        "total_changes": total,
        **remark_fields(notes, []),
        "changes": listed,
    }


def show_part(settings: Json, file: str, source: Json, texts: list[str]) -> Json | None:
    """A part of a document for a person to look at, with the places of the cited texts."""
    with refuse_unreadable(Path(file).name):
        loaded = make_loader(settings).load(Path(file))
        if loaded.draft.unit == "page":
            return page_view(loaded, source, texts)
        return text_view(loaded.draft, file, source, texts)


def make_recognition(settings: Json, files: dict[str, str]) -> Recognition:
    return Recognition(files, max_pages=settings["limits"]["max_scans"], **settings["recognition"])


def make_loader(settings: Json) -> DocumentLoader:
    cache = Path(settings["cache"]) if settings["cache"] else None
    return DocumentLoader(ReadingLimits(**settings["limits"]), cache)


@contextmanager
def refuse_unreadable(name: str) -> Iterator[None]:
    """Put the file's name before the cause that a reader gives."""
    try:
        yield
    except UnreadableFile as cause:
        raise Refusal(f"{name} cannot be read: {cause}") from None


def name_documents(documents: dict[str, Document]) -> str:
    """Such as "3 files", or "report.pdf (PDF, 12 pages)" if there is one."""
    if len(documents) > 1:
        return pluralize(len(documents), "file")
    [(name, document)] = documents.items()
    return f"{name} ({document.summary()})"
