"""The evidence that the model saw: the user's messages, short attachments, and the sources of each result.

What the model itself wrote is never evidence, even when a tool repeats it or reads it back from a file. Nor
is the part of a long result that was cut off before the model saw it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from ... import history
from ...events import Call, Event, Reply, Review, ToolResult, UserMessage
from ...results.description import CopiedCell, Description, EvidenceSource
from ...results.labels import Label, as_json, as_written_in, labels_by_call
from ...results.reading import description_of
from .seen import Ranges, seen_ranges
from .words import ordered_words

MIN_UNIQUE_CHARS = 40  # a text this long is unlikely to stand twice in one result
NUMBER_PATTERN = re.compile(r"\d+(?:[.,]\d+)*")
STRUCK_OUT_PATTERN = re.compile(r"\[struck out: (?:[^\[\]]|\[[^\[\]]*\])*\]")  # as a reader marks it


@dataclass(frozen=True, eq=False)
class Piece:
    source: EvidenceSource  # only the part of it that the model saw
    seq: int  # of the event that it is in
    label: int | None = None
    call: Call | None = None  # None for a message, or for the working in an earlier answer
    edited: bool = False
    badge: str = ""
    is_earlier_working: bool = False
    is_cut: bool = False  # the model was shown only a part of the source, or none of it
    # In a document's table from which a result took some cells, those cells, each with its scale.
    # The model saw none of its other figures.
    copied_cells: tuple[tuple[CopiedCell, int | None], ...] = ()

    @property
    def is_from_tool(self) -> bool:
        return self.call is not None

    @property
    def call_id(self) -> str | None:
        return self.call.id if self.call else None

    @property
    def document(self) -> str:
        """The same for all the pieces of one file, one web page or, failing those, one result."""
        return self.source.path or self.source.link or str(self.seq)

    @cached_property
    def file_stem(self) -> str:
        return PurePosixPath(self.source.path).stem.casefold()

    @property
    def is_document(self) -> bool:
        return bool(self.source.path or self.source.link)

    @cached_property
    def text(self) -> str:
        """All of its words, for finding a quotation or a link."""
        return "\n".join(text for _, text in leaves([self.source.text, self.source.rows, self.source.link]))

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(ordered_words(f"{self.source.title} {self.text}"))

    @cached_property
    def doubtful_numbers(self) -> frozenset[str]:
        return frozenset(NUMBER_PATTERN.findall(" ".join(self.source.doubtful)))

    def has_doubtful_number(self, text: str) -> bool:
        """Whether some of its text has a number that may have been misread from a picture."""
        return not self.doubtful_numbers.isdisjoint(NUMBER_PATTERN.findall(text))


def find_pieces(events: Sequence[Event]) -> list[Piece]:
    labels = labels_by_call(history.finished_calls(events))
    seen = seen_ranges(events)
    calls: dict[str, Call] = {}
    written_texts: set[str] = set()
    written_files: set[str] = set()
    pieces = []
    for seq, event in enumerate(events):
        match event:
            case UserMessage(scope=None):
                pieces.append(
                    Piece(EvidenceSource(name="your message", text=event.text), seq, edited=event.edited)
                )
                for reading in event.readings:
                    call, result = reading.call, reading.result
                    description = description_of(call, result)
                    for label in labels[call.id]:
                        pieces.append(make_piece(call, result, seq, label, description, seen.get(call.id)))
            case Review() if derived := [mark.text for mark in event.marks if mark.verdict == "derived"]:
                source = EvidenceSource(name="the working in an earlier answer", text=derived)
                pieces.append(Piece(source, seq, is_earlier_working=True))
            case Reply():
                calls |= {call.id: call for call in event.calls}
                for call in event.calls:
                    if not call.edited:
                        written_texts.update(squeeze(text) for _, text in leaves(call.inputs) if " " in text)
            case ToolResult() if event.call_id in calls:
                call = calls[event.call_id]
                description = description_of(call, event)
                for label in labels[call.id]:
                    if event.edited or not reads_own_file(call, label.source, written_files):
                        piece = make_piece(call, event, seq, label, description, seen.get(call.id))
                        pieces += [*excerpts_of(piece), without_echoes(piece, written_texts)]
                written_files.update(block.name for block in description.blocks if block.type == "file")
    return pieces


def make_piece(
    call: Call, result: ToolResult, seq: int, label: Label, description: Description, seen: Ranges | None
) -> Piece:
    source = label.source
    if seen is not None:
        trimmer = UnseenTrimmer(result, seen, label.offset)
        source = source.model_copy(
            update={"rows": trimmer.rows(source.rows), "text": trimmer.data(source.text)}
        )
    badge = description.badge.text if description.badge else ""
    edited = call.edited or result.edited
    return Piece(source, seq, label.number, call, edited, badge, is_cut=source != label.source)


def excerpts_of(piece: Piece) -> list[Piece]:
    """A piece for each document's table that a result has cells from, so that they are checked as printed."""
    source = piece.source
    seen_cells = {
        (row, column)
        for row, values in enumerate(source.rows)
        for column, value in enumerate(values)
        if value is not None
    }
    pieces = []
    for excerpt in source.excerpts:
        cells = [cell for cell in excerpt.cells if (cell.row, cell.column) in seen_cells]
        if cells:
            copied = tuple((cell, scale_at(source, cell.row, cell.column)) for cell in cells)
            document = EvidenceSource(**excerpt.model_dump(exclude={"cells"}))
            pieces.append(replace(piece, source=document, copied_cells=copied))
    return pieces


def scale_at(source: EvidenceSource, row: int, column: int) -> int | None:
    try:
        return source.scales[row][column]
    except IndexError:
        return None


def reads_own_file(call: Call, source: EvidenceSource, written_files: set[str]) -> bool:
    """Whether a source is a file that the model wrote, or was made from one, as a query's result may be."""
    if source.path:
        return source.path in written_files
    arguments = as_json(call.inputs)
    stems = (PurePosixPath(name).stem for name in written_files)
    return any(re.search(rf"\b{re.escape(stem)}\b", arguments) for stem in stems) and not source.calculation


def without_echoes(piece: Piece, written_texts: set[str]) -> Piece:
    """Remove each field that only repeats an argument of this call, or a sentence from an earlier one."""
    assert piece.call
    if piece.edited:
        return piece
    own = {squeeze(text) for _, text in leaves(piece.call.inputs)}

    def remove(data: Any) -> Any:
        if isinstance(data, dict):
            return {key: remove(item) for key, item in data.items()}
        if isinstance(data, list):
            return [remove(item) for item in data]
        text = squeeze(str(data))
        return None if text in own or text in written_texts else data

    return replace(piece, source=piece.source.model_copy(update={"text": remove(piece.source.text)}))


class UnseenTrimmer:
    """Goes through a source's values in order, finds each in the result's text, and keeps what was shown."""

    def __init__(self, result: ToolResult, seen: Ranges, start: int) -> None:
        self.result = result
        self.seen = seen
        self.position = start

    def rows(self, rows: list[list[Any]]) -> list[list[Any]]:
        kept = []
        for row in rows:
            if self.position >= self.seen[-1].stop:
                break
            kept.append(self.data(row))
        return kept

    def data(self, data: Any) -> Any:
        if isinstance(data, dict):
            return {key: self.data(item) for key, item in data.items()}
        if isinstance(data, list):
            return [self.data(item) for item in data]
        written = as_written_in(self.result, data) if isinstance(data, str) else as_json(data)
        start = self.result.text.find(written, self.position)
        if start < 0 and len(written) >= MIN_UNIQUE_CHARS:
            start = self.result.text.find(written)
        if start < 0:
            return None
        self.position = start + len(written)
        if self.was_seen(start, self.position):
            return data
        return self.seen_words(data, start) if isinstance(data, str) else None

    def seen_words(self, text: str, position: int) -> str:
        """The text with spaces in place of each word that was not shown whole."""
        parts = []
        for part in re.findall(r"\S+|\s+", text):
            if position >= self.seen[-1].stop:
                break
            end = position + len(as_written_in(self.result, part))
            parts.append(part if part.isspace() or self.was_seen(position, end) else " " * len(part))
            position = end
        return "".join(parts)

    def was_seen(self, start: int, end: int) -> bool:
        return any(each.start <= start and end <= each.stop for each in self.seen)


def leaves(data: Any, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each text and number in some JSON, as text, with the keys that lead to it."""
    if isinstance(data, dict):
        for key, item in data.items():
            yield from leaves(item, (*keys, str(key)))
    elif isinstance(data, list | tuple):
        for item in data:
            yield from leaves(item, keys)
    elif data is not None and not isinstance(data, bool):
        yield keys, str(data)


def without_struck_out(text: str) -> str:
    """A text without what is struck out, in which everything else keeps its offset."""
    # The filler is invisible in a receipt. Spaces would be taken for the gap between two columns.
    return STRUCK_OUT_PATTERN.sub(lambda struck: "\N{WORD JOINER}" * len(struck[0]), text)


def squeeze(text: str) -> str:
    """Tools change the case, the spaces and the commas of what they repeat."""
    return " ".join(text.casefold().split()).replace(",", "")
