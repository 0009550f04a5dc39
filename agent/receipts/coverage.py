"""Saying how much of its documents the model had read when it answered.

A summary that rests on a tenth of a report reads just like one that rests on all of it. So one line under the
answer says which it is. Only what the model was really shown counts.
"""

from collections import defaultdict
from collections.abc import Sequence

from .. import history
from ..events import Event, Request, ToolResult, UserMessage
from ..log.pictures import pictures_by_placeholder
from ..results.description import Extent
from ..results.reading import description_of
from ..results.verdicts import join_with_and
from ..tool import READ_MORE
from .reading.pieces import Piece

MAX_DOCUMENTS = 6
MAX_RANGES = 6


def describe_coverage(events: Sequence[Event], pieces: list[Piece], cited: list[Piece]) -> str:
    """Such as "Read pages 56 to 60 of 160 in report.pdf", or "" if the answer is about no document."""
    calls = history.finished_calls(last_turn_with_evidence(events))
    call_ids = {call.id for call, _ in calls} | {piece.call_id for piece in cited}
    call_ids |= {str(call.inputs.get("call_id")) for call, _ in calls if call.name == READ_MORE}
    searches = {}
    for call, result in history.finished_calls(events):
        if call.id in call_ids and (searched := description_of(call, result).searched):
            searches[call.id] = searched
    searched_paths = list(dict.fromkeys(path for paths in searches.values() for path in paths))

    # What an earlier turn read of the same documents still counts, since the model still has it.
    paths = {piece.source.path or piece.source.link for piece in pieces if piece.call_id in call_ids}
    extents_by_document: defaultdict[tuple[str, int], list[Extent]] = defaultdict(list)
    for piece in pieces:
        path = piece.source.path or piece.source.link
        if (path in paths or path in searched_paths) and (extent := extent_seen(piece)):
            if extent.pictures == "included" and not were_pictures_sent(events, piece):
                extent = extent.model_copy(update={"pictures": "left out"})
            extents_by_document[path, extent.total].append(extent)

    parts = [
        describe_reading(path, extents) + describe_unseen_pictures(extents)
        for (path, _), extents in extents_by_document.items()
    ]
    if len(parts) > MAX_DOCUMENTS:
        parts = [*parts[:MAX_DOCUMENTS], describe_others(list(extents_by_document.values())[MAX_DOCUMENTS:])]
    if searches:
        passages = {piece.text for piece in pieces if piece.call_id in searches and piece.text.strip()}
        parts.append(describe_search(searched_paths, len(passages)))
    if unopened := unopened_attachments(history.this_turn(events)):
        parts.append(f"Read nothing of {join_with_and(unopened)}")
    return " · ".join(parts)


def last_turn_with_evidence(events: Sequence[Event]) -> Sequence[Event]:
    """A follow-up that needed no call, such as "Does it mention X?", rests on what was read before it."""
    while events:
        turn = history.this_turn(events)
        has_attachments = any(message.attachments for message in history.of_type(UserMessage, turn))
        if has_attachments or history.finished_calls(turn):
            return turn
        events = events[: -len(turn)]
    return []


def unopened_attachments(turn: Sequence[Event]) -> list[str]:
    """The attachments of a turn in which no call succeeded. A tool that says nothing may have read them."""
    if any(result.status == "ok" for result in history.of_type(ToolResult, turn)):
        return []
    attachments = [each for message in history.of_type(UserMessage, turn) for each in message.attachments]
    return [each.name for each in attachments if not each.reading and not each.image]


def extent_seen(piece: Piece) -> Extent | None:
    extent = piece.source.extent
    if not extent or not piece.is_cut:
        return extent
    if not piece.text.strip():
        return None
    if extent.unit != "line":
        return extent.model_copy(update={"partial": True})
    # What was not shown is missing from the end of the text, or has been replaced by spaces.
    lines = str(piece.source.text).split("\n")
    shown = [number for number, line in enumerate(lines, extent.first) if line.strip()]
    return extent.model_copy(update={"first": shown[0], "last": shown[-1]})


def were_pictures_sent(events: Sequence[Event], piece: Piece) -> bool:
    """Whether a request carried the images of a piece's result. One to a model that cannot see does not."""
    placeholders = pictures_by_placeholder(events[piece.seq])
    for request in history.of_type(Request, events[piece.seq :]):
        body = request.model_dump_json(include={"splice"})
        if any(placeholder in body for placeholder in placeholders):
            return True
    return False


def describe_unseen_pictures(extents: list[Extent]) -> str:
    """Such as ", but not the pictures on page 3", or "" if there are none."""
    seen = {extent.first for extent in extents if extent.pictures == "included"}
    unseen = [extent for extent in extents if extent.pictures == "left out" and extent.first not in seen]
    if not unseen:
        return ""
    if unseen[0].unit == "line" or unseen[0].total == 1:
        return ", but not its pictures"
    return f", but not the pictures on {name_ranges(merge_ranges(unseen), unseen[0].unit)}"


def describe_reading(path: str, extents: list[Extent]) -> str:
    unit, total = extents[0].unit, extents[0].total
    whole = merge_ranges([extent for extent in extents if not extent.partial])
    if whole == [(1, total)]:
        return (
            f"Read all of {path}" if unit == "line" or total == 1 else f"Read all {total:,} {unit}s of {path}"
        )

    partly_read = []
    for extent in extents:
        if extent.partial and not any(first <= extent.first and extent.last <= last for first, last in whole):
            partly_read.append(extent)
    phrases = []
    if whole:
        phrases.append(name_ranges(whole, unit))
    if partly_read:
        phrases.append(f"part of {name_ranges(merge_ranges(partly_read), unit)}")
    return f"Read {' and '.join(phrases)} of {total:,} in {path}"


def describe_others(documents: list[list[Extent]]) -> str:
    in_part = 0
    for extents in documents:
        if merge_ranges([extent for extent in extents if not extent.partial]) != [(1, extents[0].total)]:
            in_part += 1
    return f"Read {len(documents):,} more, {in_part:,} of them only in part"


def describe_search(paths: list[str], passage_count: int) -> str:
    passages = "1 passage" if passage_count == 1 else f"{passage_count:,} passages"
    place = paths[0] if len(paths) == 1 else f"{len(paths):,} files"
    return f"Searched; {passages} from {place}"


def merge_ranges(extents: list[Extent]) -> list[tuple[int, int]]:
    """The first and last number of each run of pages or lines."""
    merged: list[tuple[int, int]] = []
    for extent in sorted(extents, key=lambda extent: extent.first):
        if merged and extent.first <= merged[-1][1] + 1:
            merged[-1] = (merged[-1][0], max(merged[-1][1], extent.last))
        else:
            merged.append((extent.first, extent.last))
    return merged


def name_ranges(ranges: list[tuple[int, int]], unit: str) -> str:
    """Such as "page 3", "pages 3 and 56 to 60" or, if there are many ranges, "24 pages"."""
    count = sum(last - first + 1 for first, last in ranges)
    if len(ranges) > MAX_RANGES:
        return f"{count:,} {unit}s"
    names = [f"{first:,}" if first == last else f"{first:,} to {last:,}" for first, last in ranges]
    return f"{unit} {names[0]}" if count == 1 else f"{unit}s {join_with_and(names)}"
