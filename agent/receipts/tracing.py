"""Looking for the source of one figure or link."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from difflib import get_close_matches
from functools import cached_property

from ..links import Link, address, site
from ..verdicts import Verdict
from .claims import EITHER_SIGN, MINUS, YEAR, Claim, before
from .ledger import Ledger, Reading, Sighting, sightings
from .likeness import EXACT, begin_alike, digits, meanings, rounds_from, shifted, significant, slips
from .sources import Source

MOVED_POINT = 0.3  # ranks with this share of wrong digits


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    source: Source | None = None
    found: str = ""
    rounded: bool = False


@dataclass(frozen=True)
class Turn:
    ledger: Ledger
    readings: list[Reading]
    sightings: list[Sighting]
    start: int
    end: int
    year: int  # the model is told today's date

    @cached_property
    def digits(self) -> list[tuple[str, Sighting]]:
        """What may have been miscopied. Years are left out, being all alike."""
        return [(digits(seen.value), seen) for seen in self.sightings if not is_year(seen)]


def trace_figure(claim: Claim, turn: Turn) -> Finding | None:
    if matches := list(matching(claim, turn)):
        seen = max(matches, key=lambda seen: rank(seen, claim, turn))
        if sign_differs(seen, claim):
            return Finding("near_miss", seen.source, signed(seen))
        return Finding("matched", seen.source, seen.figure.text, rounded=not is_exact(seen, claim))
    counted = any(reading.source.counts.intersection(claim.nouns) for reading in turn.readings)
    if claim.slight and not (claim.stressed or counted):
        return None
    if claim.year and claim.figure.values[0] == turn.year:
        return None
    if misses := list(miscopied(claim, turn)):
        _, seen = min(misses, key=lambda miss: (miss[0], not miss[1].source.terse, -miss[1].seq))
        return Finding("near_miss", seen.source, signed(seen))
    return Finding("unsourced")


def matching(claim: Claim, turn: Turn) -> Iterator[Sighting]:
    if claim.slight:  # any page has a 3 in it somewhere
        recent = [seen for seen in turn.sightings if seen.source.terse or not seen.source.call_id]
    else:
        recent = turn.sightings + [seen for reading in turn.readings for seen in unread(reading, claim)]

    def around(value: Decimal, low: Decimal, high: Decimal) -> list[Sighting]:
        older = [] if claim.slight else turn.ledger.nearest(value, low, high, turn.start)
        return [*older, *(seen for seen in recent if low <= seen.value <= high)]

    for value in meanings(claim):
        bounds = value, *rounds_from(value, claim)
        yield from (seen for seen in around(*bounds) if seen.value == value or not is_year(seen))
        if value < 1 and not claim.figure.percent:
            yield from (seen for seen in around(*(b.scaleb(2, EXACT) for b in bounds)) if seen.figure.percent)


def is_year(seen: Sighting) -> bool:
    return bool(YEAR.fullmatch(seen.figure.text)) and not seen.source.terse


def unread(reading: Reading, claim: Claim) -> list[Sighting]:
    """The figure, word for word, in the part of a long result that the model was not shown."""
    source, text = reading.source, claim.figure.text
    if len(text) < 4 or (index := source.text.find(text, reading.end)) < 0:
        return []
    around = sightings(source, reading.seq, max(index - 40, 0), index + len(text) + 40)
    return [seen for seen in around if seen.figure.text == text]


def is_exact(seen: Sighting, claim: Claim) -> bool:
    return seen.value in meanings(claim) or seen.value.scaleb(-2, EXACT) in claim.figure.values


def rank(seen: Sighting, claim: Claim, turn: Turn) -> tuple[bool | int, ...]:
    return (
        not sign_differs(seen, claim),
        is_exact(seen, claim),
        seen.seq >= turn.start,
        seen.figure.percent == claim.figure.percent,
        seen.source.terse,
        not seen.source.call_id,
        seen.seq,
    )


def sign_differs(seen: Sighting, claim: Claim) -> bool:
    """Prose says "fell by 3%" for -3%, so only a tool's direct answer is held to its sign."""
    if claim.negative is None or not seen.source.terse or not seen.value:
        return False
    if claim.slight and not claim.stressed:
        return False
    lead = before(seen.source.text, seen.figure)
    if MINUS.search(lead):
        return not claim.negative
    # Words or brackets before a number may stand for a minus, as in "Discount (52.10)".
    alone = seen.source.maths or not lead.rpartition("\n")[2]
    return claim.negative and bool(alone) and not EITHER_SIGN.search(lead)


def signed(seen: Sighting) -> str:
    sign = MINUS.search(before(seen.source.text, seen.figure))
    return (sign[0] if sign else "") + seen.figure.text


def miscopied(claim: Claim, turn: Turn) -> Iterator[tuple[float, Sighting]]:
    for value in meanings(claim):
        if len(ours := significant(value)) < 2:
            continue
        alike = [seen for theirs, seen in turn.digits if begin_alike(ours, theirs)]
        # Earlier turns hold so many figures that only a tool's direct answer, and a close one, counts.
        close = turn.ledger.nearest(value, value * Decimal("0.99"), value * Decimal("1.01"), turn.start)
        for seen in alike + [seen for seen in close if seen.source.terse]:
            if abs(value.adjusted() - seen.value.adjusted()) > 9 or (claim.year and not seen.source.terse):
                continue
            shortest = 5 if seen.seq < turn.start else 3 if seen.source.terse else 4
            if (share := slips(value, seen.value, shortest)) is not None:
                yield share, seen
            elif places := shifted(value, seen.value):
                # Metres become kilometres by three places, but millions do not become billions.
                scaled = claim.figure.scaled or seen.figure.scaled
                sure = seen.source.terse or (scaled and abs(places) < 3)
                if sure if places % 3 else scaled:
                    yield MOVED_POINT, seen


def trace_link(link: Link, turn: Turn) -> Finding:
    wanted = address(link.text)
    if mentions := [mention for mention in turn.ledger.mentions.get(wanted, []) if mention.seq < turn.end]:
        mention = max(mentions, key=lambda mention: (mention.source.opened, mention.seq))
        return Finding("matched", mention.source, mention.link)
    for reading in turn.readings:
        if link.text in reading.source.text[reading.end :].split():
            return Finding("matched", reading.source, link.text)
    known = {address(m.link): m for r in turn.readings for m in r.mentions if site(m.link) == site(link.text)}
    paths = {name.partition("/")[2][:300]: mention for name, mention in known.items()}
    for path in get_close_matches(wanted.partition("/")[2][:300], paths, n=1, cutoff=0.85):
        return Finding("near_miss", paths[path].source, paths[path].link)
    return Finding("unsourced")
