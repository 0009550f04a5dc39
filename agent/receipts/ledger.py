"""An index of a conversation's evidence, so that each result is read once however many answers follow."""

import re
from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from operator import attrgetter
from threading import Lock
from typing import NamedTuple

from ..events import Call, Event, Limits, Reply, Started, ToolResult, UserMessage
from ..links import address, links
from ..tool import READ_MORE
from .figures import WORDS, Figure, figures, pieces
from .likeness import EXACT
from .sources import Source, from_result, from_user, leaves, squeeze

STATED_UNIT = re.compile(r"(?:in |[(_$€£₹] ?)(thousand|million|billion|lakh|crore)")
AFTER_THE_YEAR = re.compile(r"-\d\d-\d\d(?:[T ]\d\d:[\d:.+]+)?")
NEXT_CELL = re.compile(r",\S")
SPACED = re.compile(r"\d \d")
BY_VALUE = attrgetter("value")
BY_SEQ = attrgetter("seq")


class Sighting(NamedTuple):
    value: Decimal
    figure: Figure
    source: Source
    seq: int


class Mention(NamedTuple):
    link: str
    source: Source
    seq: int


class Reading(NamedTuple):
    """The part of a source that one event showed to the model."""

    source: Source
    seq: int
    end: int
    sightings: list[Sighting]
    mentions: list[Mention]


class Ledger:
    def __init__(self) -> None:
        self.lock = Lock()
        self.clear()

    def clear(self) -> None:
        self.events: list[Event] = []
        self.readings: list[Reading] = []
        self.mentions: defaultdict[str, list[Mention]] = defaultdict(list)
        self._sorted: list[Sighting] = []
        self._calls: dict[str, Call] = {}
        self._read: dict[str, list[Reading]] = {}
        self._written: set[str] = set()
        self._part = Limits().result_chars

    def nearest(self, value: Decimal, low: Decimal, high: Decimal, before: int) -> Iterator[Sighting]:
        """A few on each side of `value`, since a loose "about 4 million" may have thousands."""
        start = bisect_left(self._sorted, low, key=BY_VALUE)
        middle = bisect_right(self._sorted, value, key=BY_VALUE)
        end = bisect_right(self._sorted, high, key=BY_VALUE)
        for side in (reversed(range(start, middle)), range(middle, end)):
            yield from islice((self._sorted[i] for i in side if self._sorted[i].seq < before), 3)

    def during(self, first: int, before: int) -> list[Reading]:
        start, end = (bisect_left(self.readings, seq, key=BY_SEQ) for seq in (first, before))
        return self.readings[start:end]

    def catch_up(self, events: list[Event]) -> None:
        shared = min(len(events), len(self.events))
        if events[:shared] != self.events[:shared]:
            self.clear()
        for event in events[len(self.events) :]:
            self._add(event)
            self.events.append(event)

    def _add(self, event: Event) -> None:
        match event:
            case Started():
                self._part = event.limits.result_chars
            case UserMessage():
                for source in from_user(event):
                    self._index(source, 0, len(source.text))
            case Reply():
                for call in event.calls:
                    self._calls[call.id] = call
                    texts = [] if call.edited else [squeeze(text) for _, text in leaves(call.inputs)]
                    self._written.update(text for text in texts if " " in text)
            case ToolResult() if event.call_id in self._calls:
                self._add_result(self._calls[event.call_id], event)

    def _add_result(self, call: Call, result: ToolResult) -> None:
        """Only what the model was shown is indexed, so a megabyte costs no more than its first pages."""
        if call.name != READ_MORE or result.edited:
            sources = from_result(call, result, self._written)
            self._read[call.id] = [self._index(source, 0, self._part) for source in sources]
        elif result.status == "ok":
            # Reading on uncovers more of the first result, and is evidence only if that was.
            first, start = str(call.inputs.get("call_id")), str(call.inputs.get("start"))
            end = (int(start) if start.isdecimal() else 0) + self._part
            self._read[first] = [self._index(r.source, r.end, end) for r in self._read.get(first, [])]

    def _index(self, source: Source, start: int, end: int) -> Reading:
        seq, end = len(self.events), word_end(source.text, max(start, end))
        mentions = [Mention(link.text, source, seq) for link in links(source.text, start, end)]
        reading = Reading(source, seq, end, sightings(source, seq, start, end), mentions)
        self.readings.append(reading)
        for sighting in reading.sightings:
            insort(self._sorted, sighting, key=BY_VALUE)
        for mention in mentions:
            self.mentions[address(mention.link)].append(mention)
        return reading


def sightings(source: Source, seq: int, start: int, end: int) -> list[Sighting]:
    """Each value in part of a source, where it first appears."""
    text = source.text
    unit = STATED_UNIT.search(text[:6_000].lower())  # a table "in millions"
    clock = {index for stamp in AFTER_THE_YEAR.finditer(text, start, end) for index in range(*stamp.span())}
    found: dict[tuple[Decimal, bool], Sighting] = {}
    for whole in figures(text, start, end):
        if whole.start in clock:
            continue
        lead = text[whole.start - 1 : whole.start]
        # In a row of a table, 120,450 and 120 450 may each be two numbers.
        in_row = lead in (",", "[") or SPACED.search(whole.text) or NEXT_CELL.match(text, whole.end)
        cells = pieces(text, whole.start, whole.end) if in_row else []
        for figure in (whole, *cells) if len(cells) > 1 else (whole,):
            values = figure.values
            if unit and not figure.scaled and not figure.percent:
                values += (values[0].scaleb(WORDS[unit[1]], EXACT),)
            for value in values:
                if (key := (value, lead == "-")) not in found:
                    found[key] = Sighting(value, figure, source, seq)
    return list(found.values())


def word_end(text: str, index: int) -> int:
    """A place at or after `index` that cuts no number in two."""
    boundary = re.compile(r"\n|(?<=[^\W\d]) |$").search(text, index, index + 2_000)
    return boundary.start() if boundary else len(text)


@lru_cache(maxsize=16)
def shelf(conversation: int) -> Ledger:
    return Ledger()


@contextmanager
def ledger_of(events: Sequence[Event]) -> Iterator[Ledger]:
    """The key only finds a likely ledger: `catch_up` starts afresh if it holds other events."""
    ledger = shelf(id(events[0]) if events else 0)
    with ledger.lock:
        ledger.catch_up(list(events))
        yield ledger
