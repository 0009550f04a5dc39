"""What word processors keep outside a document's body: footnotes, endnotes, headers and footers."""

from collections import defaultdict
from collections.abc import Iterable

from .captions import Caption, attach_captions
from .document import Block, Document, Paragraph, Section, split_at_headings
from .list_numbers import format_list_number
from .marks import mark_style

EXTRA_LABELS = ("Footnote", "Endnote", "Header", "Footer")


class ExtraTexts:
    """Collects these texts while a body is read. Each kind becomes a section after the body."""

    def __init__(self) -> None:
        self.texts: defaultdict[str, list[str]] = defaultdict(list)  # by label
        self.note_counts: defaultdict[str, int] = defaultdict(int)

    def add(self, label: str, texts: Iterable[str]) -> None:
        self.texts[label] += [text for text in texts if text.strip()]

    def next_note_mark(self, label: str) -> str:
        """The raised number of the next footnote or endnote."""
        self.note_counts[label] += 1
        number = format_list_number(self.note_counts[label], "1" if label == "Footnote" else "i")
        return mark_style(number, "raised")

    def build_document(self, kind: str, body: Iterable[Block | Caption]) -> Document:
        sections = split_at_headings(attach_captions(body))
        contents = [str(section.page) for section in sections if section.page]
        for label in EXTRA_LABELS:
            # A header that several sections repeat is given once.
            if texts := dict.fromkeys(self.texts[label]):
                sections.append(Section([Paragraph(f"[{label}] {text}") for text in texts], f"{label}s"))
        return Document(kind, sections, contents=contents)
