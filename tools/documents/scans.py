"""What a job does about scanned pages: it asks for them to be recognised, and says which were not.

A job cannot recognise a page itself, since that needs a worker with other libraries and limits. It returns
a request in place of its result. `running.py` has the pages recognised, and runs the job again.
"""

from dataclasses import dataclass
from typing import Any

from ..workers import Refusal
from .document import Document, Section
from .wording import format_ranges, pluralize

Json = dict[str, Any]

MAX_FILE_NOTES = 3
MAX_RANGES_CHARS = 300
MAX_LISTED_DOUBTS = 12
INSTALL_NOTE = "To read scans as text, install the ocr extra: pip install onnxruntime 'rapidocr>=3.10,<3.11'"


@dataclass
class Recognition:
    """The state of recognition for one job."""

    files: dict[str, str]  # the path of each of the job's files, by its name
    is_installed: bool
    may_request: bool  # false on the job's second run
    max_pages: int  # that one call recognises
    failure: str = ""  # why a page could not be recognised before this run

    def request(self, sections: dict[str, list[Section]]) -> Json | None:
        """A request for the sections that are waiting, if any. `sections` is keyed by file name."""
        pages = [
            (name, self.files[name], number) for name in sections for number in waiting_pages(sections[name])
        ]
        return {"_recognise": pages} if pages and self.may_request else None

    def request_for_search(self, documents: dict[str, Document]) -> Json | None:
        """As `request`. But a search of a folder that is full of photos must not take minutes each time."""
        sections = {name: document.sections for name, document in documents.items()}
        waiting_count = sum(len(waiting_pages(each)) for each in sections.values())
        if len(documents) > 1 and waiting_count > self.max_pages:
            return None
        return self.request(sections)

    def notes(self, documents: dict[str, Document], verb: str, way_on: str) -> list[str]:
        """Notes on the pages that were not searched or compared. `way_on` says how to recognise more."""
        notes = []
        has_waiting_pages = False
        for name, document in documents.items():
            scans = document.scanned_sections()
            waiting = waiting_pages(scans) if self.is_installed else []
            pictures = [number for number in page_numbers(scans) if number not in waiting]
            has_waiting_pages = has_waiting_pages or bool(waiting_pages(scans))
            if waiting:
                notes.append(f"{name}: {not_recognised(waiting)}, and so not {verb}.")
            if pictures:
                notes.append(
                    f"{name} has pictures, which were not {verb}: read_file shows {name_pages(pictures)}."
                )
        shown, hidden = notes[:MAX_FILE_NOTES], notes[MAX_FILE_NOTES:]
        if hidden:
            shown.append(f"The same holds for {pluralize(len(hidden), 'more file')}.")
        if has_waiting_pages:
            shown.append(self.how_to_go_on(way_on))
        return shown

    def refuse_to_compare_pictures(self, documents: dict[str, Document]) -> None:
        """Beside a half-recognised scan, the other version's remaining pages would all seem to be changes."""
        for name, document in documents.items():
            waiting = waiting_pages(document.sections)
            if waiting and self.is_installed and not self.failure:
                way_on = self.how_to_go_on("What has been recognised is kept, so compare again to go on.")
                raise Refusal(f"Nothing was compared. {name}: {not_recognised(waiting)}. {way_on}")
            if document.is_only_pictures():
                cause = f"{name} cannot be read: it is a picture, with no text to compare."
                way_on = self.how_to_go_on("") if waiting else ""
                raise Refusal(f"{cause} Look at it with read_file. {way_on}".strip())

    def reading_notes(self, sections: list[Section]) -> list[str]:
        """Notes on the scans among the pages of a reading."""
        notes = []
        recognised = [section for section in sections if section.is_recognised and not section.is_picture]
        if recognised:
            notes.append(f"The text of {name_pages(page_numbers(recognised))} was recognised from a picture.")
        for section in recognised:
            if len(section.doubtful) > MAX_LISTED_DOUBTS:
                notes.append(f"Many figures on page {section.page} may be misread.")
            elif section.doubtful:
                notes.append(f"These on page {section.page} may be misread: {'; '.join(section.doubtful)}.")
        waiting = waiting_pages(sections)
        if waiting and self.is_installed:
            notes.append(f"Of this reading, {not_recognised(waiting)}.")
        if waiting:
            notes.append(self.how_to_go_on(f'Go on with pages="{format_ranges(waiting[: self.max_pages])}".'))
        return notes

    def how_to_go_on(self, way_on: str) -> str:
        if not self.is_installed:
            return INSTALL_NOTE
        return self.failure or f"One call recognises up to {pluralize(self.max_pages, 'page')}. {way_on}"


def page_numbers(sections: list[Section]) -> list[int]:
    return [section.page for section in sections if isinstance(section.page, int)]


def waiting_pages(sections: list[Section]) -> list[int]:
    return page_numbers([section for section in sections if section.is_picture and not section.is_recognised])


def name_pages(numbers: list[int]) -> str:
    """Such as "page 2" or "pages 2, 47-49"."""
    ranges = format_ranges(numbers)
    if len(ranges) > MAX_RANGES_CHARS:
        start, _, _ = ranges[:MAX_RANGES_CHARS].rpartition(",")
        ranges = f"{start} and others up to {numbers[-1]}"
    return f"page {ranges}" if len(numbers) == 1 else f"pages {ranges}"


def not_recognised(numbers: list[int]) -> str:
    return f"{name_pages(numbers)} {'is' if len(numbers) == 1 else 'are'} scanned and not yet recognised"
