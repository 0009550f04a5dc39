"""Looking for the source of one figure or link."""

import re
from collections.abc import Iterator
from decimal import Decimal
from difflib import get_close_matches

from ..results.links import Link, address, links, site
from .claims import DOWNWARD, EITHER_SIGN, MINUS, YEAR, Claim, before
from .figures import EXACT, Figure
from .ledger import EARLIER_WORKING, Index, Sighting
from .likeness import meanings, rounds_from, significant
from .turn import Finding, Turn

USUAL_SCALES = (3, 6, 9)
MEASURES = {
    names.partition("|")[0]: re.compile(rf" ?(?:{names})s?\b")
    for names in (
        *("km|kilomet(?:re|er)", "mi|mile", "ft|feet|foot", "m|met(?:re|er)", "cm", "inch|inche"),
        *("kg|kilogram", "g|gram", "lb", "tonne|ton", "litre|liter", "gallon", "° ?C", "° ?F"),
    )
}
OPERAND_BEFORE = re.compile(r"[\d)%] [-−–]\W?\Z")
FIRST_PAGES = 30_000  # characters; past them a source has so many figures that a loose match is chance


def trace_figure(claim: Claim, turn: Turn) -> Finding | None:
    found = [*matching(claim, turn.direct, turn), *matching(claim, turn.ledger.index, turn)]
    found = [(seen, exact) for seen, exact in found if not clashes(claim, seen)]
    if claim.slight:  # any page has a 3 in it somewhere
        recent = [(seen, exact) for seen, exact in found if seen.source.seq >= turn.start]
        found = [
            (s, exact) for s, exact in recent if s.source.terse or not s.source.call or s.words & claim.words
        ]
    if not found:
        return None
    seen, exact = (
        max(found, key=lambda match: rank(match[0], match[1], claim, turn)) if found[1:] else found[0]
    )
    if sign_differs(seen, claim):
        return Finding("near_miss", seen.source, signed(seen), seen.figure.start)
    verdict = "derived" if seen.source.name == EARLIER_WORKING else "matched"
    return Finding(verdict, seen.source, seen.figure.text, seen.figure.start, rounded=not exact)  # type: ignore[arg-type]


def readings(claim: Claim, turn: Turn) -> Iterator[tuple[Decimal, int]]:
    """Each value that a source might hold, with the scale that its table would then be in."""
    figure = claim.figure
    yield from ((value, 0) for value in meanings(claim))
    if figure.percent or claim.year or claim.slight:
        return
    wholes = (
        [value for value in figure.values if value >= 1000] if figure.scaled or figure.bare >= 10**5 else []
    )
    if not figure.scaled and len(significant(figure.bare)) > 2:
        wholes += [figure.bare.scaleb(scale, EXACT) for scale in turn.scales]
        yield from ((whole, 0) for whole in wholes)
    for whole in wholes:
        yield from ((whole.scaleb(-scale, EXACT), scale) for scale in {*USUAL_SCALES, figure.scale} - {0})


def matching(claim: Claim, index: Index, turn: Turn) -> Iterator[tuple[Sighting, bool]]:
    """Each sighting that the claim repeats, and whether it does so without rounding."""
    long = len(significant(claim.figure.bare)) > 2
    for value, scale in readings(claim, turn):
        bounds = value, *rounds_from(value, claim)
        for seen in index.nearest(*bounds, turn.end):
            exact = seen.value == value
            loose = not exact and (is_year(seen) or (seen.figure.start > FIRST_PAGES and not long))
            if not loose and same_kind(claim, seen, value) and in_scale(claim, seen, scale, exact, turn):
                yield seen, exact
        if not scale and value < 10 and not (claim.figure.percent or claim.slight or claim.priced):
            low, middle, high = (bound.scaleb(2, EXACT) for bound in sorted(bounds))
            shares = (seen for seen in index.nearest(middle, low, high, turn.end) if seen.figure.percent)
            yield from ((seen, seen.value == middle) for seen in shares)


def same_kind(claim: Claim, seen: Sighting, value: Decimal) -> bool:
    """A table may leave out its per cent signs, but a percentage is no rounded amount of money."""
    figure = claim.figure
    if seen.figure.percent:
        return not (claim.priced or figure.scaled) and value in figure.values
    if figure.percent and not seen.source.terse:
        priced = before(seen.source.text, seen.figure).rstrip("( \n").endswith(tuple("$€£₹"))
        written = seen.value == figure.bare or (value < figure.bare and "." in seen.figure.text)
        return not (priced or seen.figure.scaled) and (written or bool(seen.words & claim.words))
    return True


def clashes(claim: Claim, seen: Sighting) -> bool:
    """Whether the two have the same digits in different currencies or units, or only one a minus."""
    ours, theirs = measure(claim.text, claim.figure), measure(seen.source.text, seen.figure)
    alike = abs(claim.figure.bare.adjusted() - seen.figure.bare.adjusted()) < 1
    dropped = claim.negative is False and MINUS.search(before(seen.source.text, seen.figure))
    other_unit = ours and theirs and ours != theirs and alike
    return bool(other_unit or (dropped and theirs.startswith("°")) or adds_a_minus(claim, seen))


def adds_a_minus(claim: Claim, seen: Sighting) -> bool:
    """To a figure in prose that has no sign, bracket or word such as "loss" to stand for one."""
    if not claim.negative or OPERAND_BEFORE.search(before(claim.text, claim.figure)):
        return False
    if sign_differs(seen, claim):  # which is worse, and gets a red mark
        return False
    text, (start, end), lead = seen.source.text, seen.figure[:2], before(seen.source.text, seen.figure)
    marked = EITHER_SIGN.search(lead) or "(" in lead[-3:] or text.startswith("-", end)
    return not marked and not DOWNWARD.search(text, max(start - 150, 0), end + 60)


def measure(text: str, figure: Figure) -> str:
    if sign := re.search(r"[$€£₹¥]\Z", before(text, figure)):
        return "" if text.startswith(("$", "\\"), figure.end) else sign[0]  # a dollar sign also opens LaTeX
    return next((name for name, unit in MEASURES.items() if unit.match(text, figure.end)), "")


def in_scale(claim: Claim, seen: Sighting, scale: int, exact: bool, turn: Turn) -> bool:
    if seen.figure.scaled:  # only a bare 5.2 may stand for 5.2 billion without its word
        return not scale and (seen.value in seen.figure.values or (exact and not claim.figure.scaled))
    if not scale or scale in seen.source.scales:
        return True
    if seen.source.scales or is_year(seen) or not claim.figure.scaled:
        return False
    # The heading that gives the scale may be on another page.
    length = len(significant(claim.figure.bare))
    if exact:
        return length > 1 or seen.source.terse or bool(seen.words & claim.words)
    return length > 1 and (
        any(scale in s.scales for s in turn.sources[:50])
        if seen.source.terse
        else length > 2 or bool(seen.words & claim.words)
    )


def is_year(seen: Sighting) -> bool:
    return bool(YEAR.fullmatch(seen.figure.text)) and not seen.source.terse


def rank(seen: Sighting, exact: bool, claim: Claim, turn: Turn) -> tuple[bool | int, ...]:
    return (
        not sign_differs(seen, claim),
        exact,
        seen.source.seq >= turn.start,
        seen.figure.percent == claim.figure.percent,
        seen.source.terse,
        not seen.source.call,
        len(seen.words & claim.words),
        seen.source.seq,
    )


def sign_differs(seen: Sighting, claim: Claim) -> bool:
    """Prose says "fell by 3%" for -3%, so only a tool's direct answer is held to its sign."""
    if claim.negative is None or not seen.source.terse or not seen.value:
        return False
    if claim.slight and not claim.stressed:
        return False
    lead = before(seen.source.text, seen.figure)
    if MINUS.search(lead):
        return not claim.negative and not claim.text.endswith(("(", "($"), 0, claim.figure.start)
    # Words or brackets before a number may stand for a minus, as in "Discount (52.10)".
    alone = seen.source.said.calculation or lead[-1:] in "\n\t"
    return claim.negative and bool(alone) and not EITHER_SIGN.search(lead)


def signed(seen: Sighting) -> str:
    sign = MINUS.search(before(seen.source.text, seen.figure))
    return (sign[0] if sign else "") + seen.figure.text


def trace_link(link: Link, turn: Turn) -> Finding:
    wanted = address(link.text)
    if mentions := [each for each in turn.ledger.mentions.get(wanted, []) if each[1].seq < turn.end]:
        found, source = max(
            mentions, key=lambda m: (bool(m[1].said.link) and not m[1].said.snippet, m[1].seq)
        )
        return Finding("matched", source, found)
    host = site(link.text)
    known = [(each.text, s) for s in turn.sources if host in s.text for each in links(s.text[:FIRST_PAGES])]
    paths = {
        address(text).partition("/")[2][:300]: (source, text) for text, source in known if site(text) == host
    }
    for path in get_close_matches(wanted.partition("/")[2][:300], paths, n=1, cutoff=0.85):
        return Finding("near_miss", *paths[path])
    return Finding("unsourced")
