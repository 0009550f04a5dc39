"""An index of a conversation's evidence, so that each result is read once however many answers follow."""

import re
from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from operator import attrgetter
from threading import Lock
from typing import NamedTuple

from ..events import Call, Event, Reply, Review, ToolResult, UserMessage
from ..results.links import LINK, address, links
from ..results.reading import pictures_for_model
from .claims import blank
from .figures import Figure, figures, pieces
from .sources import Source, from_result, from_user, leaves, squeeze
from .words import neighbours, stems

NO_FIGURES = re.compile(rf"-(?<=\d{{4}}-)\d\d-\d\d(?:[T ]\d\d:[\d:.+]+)?|{LINK.pattern}")
NEXT_CELL = re.compile(r",\S")
BY_VALUE = attrgetter("value")
EARLIER_WORKING = "the working in an earlier answer"


class Sighting(NamedTuple):
    value: Decimal
    figure: Figure
    source: Source

    @property
    def words(self) -> frozenset[str]:
        cell = self.source.cell(self.figure.start)
        return neighbours(self.source.text, *self.figure[:2]) | stems(cell.heading if cell else "")


class Index:
    """Sightings in order of value."""

    def __init__(self, sightings: Iterable[Sighting] = ()) -> None:
        self.sorted = sorted(sightings, key=BY_VALUE)

    def add(self, sightings: list[Sighting]) -> None:
        if len(sightings) * 50 > len(self.sorted):
            self.sorted = sorted(self.sorted + sightings, key=BY_VALUE)
        else:
            for sighting in sightings:
                insort(self.sorted, sighting, key=BY_VALUE)

    def count(self, low: Decimal, high: Decimal) -> int:
        return bisect_left(self.sorted, high, key=BY_VALUE) - bisect_left(self.sorted, low, key=BY_VALUE)

    def nearest(
        self, value: Decimal, low: Decimal, high: Decimal, before: int, most: int = 12
    ) -> Iterator[Sighting]:
        """A few on each side of `value`, since a loose "about 4 million" may have thousands."""
        start = bisect_left(self.sorted, low, key=BY_VALUE)
        if start == len(self.sorted) or self.sorted[start].value > high:
            return
        middle, end = (bisect_right(self.sorted, each, start, key=BY_VALUE) for each in (value, high))
        for side in (reversed(range(start, middle)), range(middle, end)):
            yield from islice((self.sorted[i] for i in side if self.sorted[i].source.seq < before), most)


class Ledger:
    def __init__(self) -> None:
        self.lock = Lock()
        self.clear()

    def clear(self) -> None:
        self.events: list[Event] = []
        self.sources: list[Source] = []
        self.sightings: dict[Source, list[Sighting]] = {}
        self.index = Index()
        self.mentions: defaultdict[str, list[tuple[str, Source]]] = defaultdict(list)
        self.pictures: list[int] = []  # the events that showed the model one
        self._calls: dict[str, Call] = {}
        self._written: set[str] = set()

    def during(self, first: int, before: int) -> list[Source]:
        start, end = (bisect_left(self.sources, seq, key=attrgetter("seq")) for seq in (first, before))
        return self.sources[start:end]

    def catch_up(self, events: list[Event]) -> None:
        shared = min(len(events), len(self.events))
        if events[:shared] != self.events[:shared]:
            self.clear()
        for event in events[len(self.events) :]:
            for source in self._read(event, len(self.events)):
                self.sources.append(source)
                self.sightings[source] = list(sightings(source))
                self.index.add(self.sightings[source])
                for link in links(source.text):
                    self.mentions[address(link.text)].append((link.text, source))
            self.events.append(event)

    def _read(self, event: Event, seq: int) -> list[Source]:
        match event:
            case UserMessage():
                self.pictures += [seq] * bool(event.pictures)
                return from_user(event, seq)
            case Reply():
                for call in event.calls:
                    self._calls[call.id] = call
                    texts = [] if call.edited else [squeeze(text) for _, text in leaves(call.inputs)]
                    self._written.update(text for text in texts if " " in text)
            case ToolResult() if event.call_id in self._calls:
                self.pictures += [seq] * bool(pictures_for_model(event))
                return from_result(self._calls[event.call_id], event, seq, self._written)
            case Review():
                derived = [mark.text for mark in event.marks if mark.verdict == "derived"]
                return [Source("\n".join(derived), EARLIER_WORKING, seq)] if derived else []
        return []


def sightings(source: Source) -> Iterator[Sighting]:
    text = NO_FIGURES.sub(lambda match: blank(match[0]), source.text)
    for whole in figures(text):
        # In a row of a table, 120,450 and 120 450 may each be two numbers.
        in_row = (
            " " in whole.text or text.endswith((",", "["), 0, whole.start) or NEXT_CELL.match(text, whole.end)
        )
        cells = pieces(text, whole.start, whole.end) if in_row else []
        for figure in (whole, *cells) if len(cells) > 1 else (whole,):
            for value in (*figure.values, figure.bare) if figure.scale else figure.values:
                yield Sighting(value, figure, source)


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
