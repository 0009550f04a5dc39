"""Labelling evidence in the prompt, so that the model can cite it.

Each source in a result's description has a number, which is unique in the conversation. The model sees it as
a label such as [^3], just before that source's text. `citations.py` reads the labels back out of an answer.
"""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ..events import Call, ToolResult
from .description import EvidenceSource
from .reading import description_of

CITE = (
    "Each piece of evidence in a result begins with a label such as [^1]. Put that label straight after "
    "every figure or quotation that you take from it, and name the figure's row and year as the source does. "
    "Never put a label in a tool's arguments."
)


class Label(NamedTuple):
    number: int
    offset: int  # where in the result's text the source begins
    source: EvidenceSource


def labels_by_call(finished: Iterable[tuple[Call, ToolResult]]) -> dict[str, list[Label]]:
    """The labels of every result in a log. They are numbered in the log's order, so they never change."""
    labels = {}
    next_number = 1
    for call, result in finished:
        sources = description_of(call, result).sources
        first_number = result.first_label or next_number
        labels[call.id] = place_labels(result, sources, first_number)
        next_number = max(next_number, first_number + len(sources))
    return labels


def place_labels(result: ToolResult, sources: list[EvidenceSource], first_number: int) -> list[Label]:
    """Sources that begin at the same place share one label, as all do whose text cannot be found."""
    labels = []
    number_at_offset: dict[int, int] = {}
    previous = -1
    for number, source in enumerate(sources, first_number):
        offset = find_source(source, result, after=previous) if len(sources) > 1 else 0
        labels.append(Label(number_at_offset.setdefault(offset, number), offset, source))
        previous = offset
    return labels


def find_source(source: EvidenceSource, result: ToolResult, after: int) -> int:
    """Two sources may have the same text, so look after the previous one first."""
    for opening in possible_openings(source, result):
        for start in (after + 1, 0):
            offset = result.text.find(opening, start)
            if offset >= 0:
                return offset
    return 0


def possible_openings(source: EvidenceSource, result: ToolResult) -> list[str]:
    """Texts that the source may begin with in the result, the surest first."""
    content = source.text
    openings = []
    if source.columns:
        openings = [as_json(source.columns), f"{as_json(source.columns[0])}: "]
    elif isinstance(content, str):
        openings = [as_written_in(result, content)]
    elif isinstance(content, dict):
        openings = [as_json(content)] + [as_json({key: content[key]})[1:-1] for key in content]
    elif isinstance(content, list):
        openings = [as_json(content)] + [as_json(item) for item in content if item]
    return [opening for opening in openings if opening]


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def as_written_in(result: ToolResult, text: str) -> str:
    """A text as it stands in `result.text`, where it is escaped if the result is JSON."""
    return text if isinstance(result.output, str) else as_json(text)[1:-1]


def labelled_part(text: str, labels: Sequence[Label], start: int, end: int) -> str:
    """`text[start:end]` with its labels. If it begins inside a source, it begins with that source's label."""
    if not labels:  # it may repeat labels, as a specialist's report does, and those must stay as they are
        return text[start:end]
    numbers = {}
    for label in sorted(labels, key=lambda label: label.offset):
        if label.offset < end:
            numbers[max(label.offset, start)] = label.number
    parts = []
    position = start
    for offset, number in numbers.items():
        parts += [escape_labels(text[position:offset]), f"[^{number}] "]
        position = offset
    parts.append(escape_labels(text[position:end]))
    return "".join(parts)


def escape_labels(text: str) -> str:
    """A document's own [^3] must not pass for a label. With Markdown's backslash, it still reads the same."""
    return text.replace("[^", "[\\^")
