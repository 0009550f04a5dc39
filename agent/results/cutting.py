"""Deciding how much of a long result the model is shown at a time, and where that part ends."""

import re
from collections.abc import Sequence

from ..events import Attachment, Call, Limits, Reply, ToolResult
from .labels import Label, as_written_in, escape_labels, place_labels
from .reading import description_of

# In JSON, a line break is written \n, and the rows of a table are the items of a list.
JSON_LINE_END = re.compile(r"(?<!\\)(?:\\\\)*\\n|\], (?=\[)|\}, (?=\{)")
LINE_END = re.compile(r"\n")
SENTENCE_END = re.compile(r"[.!?] |[。！？]")
WORD_END = re.compile(r" ")


def bytes_per_step(limits: Limits) -> int:
    """What the results of one step may take together. A summary never replaces the latest step, so without
    this limit a few long results in one step could make a request that is too large ever to be accepted.
    """
    return 2 * max(limits.result_chars, limits.context_tokens)


def chars_per_result(results: Sequence[ToolResult], limits: Limits) -> int:
    """The most that is shown of each of one step's results. Bytes are counted, as they follow tokens better
    than characters do in scripts such as Chinese.
    """
    length = limits.result_chars
    while sum(byte_count(result.text[:length]) for result in results) > bytes_per_step(limits):
        length = int(length * 0.9)
    return max(length, 1)


def chars_per_later_part(reply: Reply, limits: Limits) -> int:
    """The most that a `read_more` call in this reply returns."""
    return max(min(limits.result_chars, bytes_per_step(limits) // len(reply.calls)), 1)


def attachments_that_fit(attachments: Sequence[Attachment], limits: Limits) -> list[Attachment]:
    """The attachments whose text goes with the question. Each goes whole or not at all."""
    room = limits.context_tokens // 2  # in bytes, so about a seventh of the context
    fitting = []
    for attachment in attachments:
        if attachment.reading and byte_count(attachment.reading.result.text) <= room:
            room -= byte_count(attachment.reading.result.text)
            fitting.append(attachment)
    return fitting


def byte_count(text: str) -> int:
    return len(text.encode(errors="replace"))


def end_of_part(call: Call, result: ToolResult, start: int, length: int) -> int:
    """Where a part of at most `length` characters ends.

    That is at the end of a source, such as a page, or else of a row or a paragraph. Only a paragraph that is
    too long for a part is cut inside, since half a row or half a figure would be misread.
    """
    limit = start + length
    if limit >= len(result.text):
        return len(result.text)
    source_ends = [end_of_source(label, result) for label in sources_in(call, result)]
    # A part that ended much earlier than its limit would waste a call.
    if ends := [end for end in source_ends if start + length // 2 < end <= limit]:
        return max(ends)
    line_end = LINE_END if isinstance(result.output, str) else JSON_LINE_END
    for pattern in (line_end, SENTENCE_END, WORD_END):
        if ends := [match.end() for match in pattern.finditer(result.text, start + length // 4, limit)]:
            return ends[-1]
    return limit


def sources_in(call: Call, result: ToolResult) -> list[Label]:
    """A result's sources with their places in its text. Their numbers are not those of the prompt."""
    return place_labels(result, description_of(call, result).sources, first_number=1)


def end_of_source(label: Label, result: ToolResult) -> int:
    """Where a source's text ends in the result, or 0 if it is not a text that stands at its label."""
    if not isinstance(label.source.text, str):
        return 0
    written = as_written_in(result, label.source.text)
    return label.offset + len(written) if result.text.startswith(written, label.offset) else 0


def last_place_shown(call: Call, result: ToolResult, end: int) -> str:
    """A sentence that names the last page in a part. The result's own fields speak of all its pages."""
    shown = [label for label in sources_in(call, result) if label.offset < end and label.source.extent]
    if not shown:
        return ""
    last = shown[-1]
    where = "at the end of" if end_of_source(last, result) <= end else "inside"
    return f"You have read no further than here, {where} {escape_labels(last.source.name)}. "
