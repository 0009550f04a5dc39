"""When a figure that nothing explains is a source's figure, copied wrongly."""

import re
from collections.abc import Iterator
from decimal import Decimal

from .claims import Claim
from .figures import EXACT, figures
from .ledger import Sighting
from .likeness import digits, last_place, meanings, shifted, significant, variants, wrong_share
from .tracing import clashes, in_scale, is_year, readings, signed
from .turn import Finding, Turn
from .words import sentence, stems

MOVED_POINT = 0.3  # ranks with this share of wrong digits
MOST_DOUBT = 0.06
# These suggest that the writer worked the figure out, unless the source's own label has them.
WORKED_OUT = stems(
    "total sum combined together average mean difference change increase decrease ratio margin remaining "
    "adjusted excluding without would estimated projected free working"
)
ADJUSTED = re.compile(
    r"\b(?:with|after|if|by|plus|minus|add\w*|including|more|less|extra|off|sav\w+)\b", re.I
)
COUNTED = re.compile(
    r" (?!(?:in|for|and|to|from|at|as|on|of|or|is|was|by|with|vs|USD|dollars)\b)[a-z]{3,}s\b"
)


def miscopy(claim: Claim, turn: Turn, operand: bool = False) -> Finding | None:
    ranked = []
    for share, seen in lookalikes(claim, turn):
        if (doubted := doubt(claim, seen, share, turn, operand)) < MOST_DOUBT:
            ranked.append((doubted, share, -seen.source.seq, seen))
    if not ranked or is_a_sum(claim, turn):
        return None
    least, *_, seen = min(ranked, key=lambda each: each[:3])
    if least and len({each[-1].value for each in ranked if each[0] == least}) > 3:
        return None  # in a long column, some cell is like any figure
    return Finding("near_miss", seen.source, signed(seen), seen.figure.start)


def is_a_sum(claim: Claim, turn: Turn) -> bool:
    """ "With a $100 coupon it is $1,199" is a digit away from the price, and no miscopy of it."""
    figure = claim.figure
    start, end = sentence(claim.text, figure.start, figure.end)
    if figure.percent or not ADJUSTED.search(claim.text, start, end) or "=" in claim.text[start:end]:
        return False
    beside = [each for each in figures(claim.text, start, end) if each.start != figure.start]
    terms = [*beside, *(seen.figure for seen in turn.direct.sorted[:30])]
    return any(
        any(turn.ledger.index.nearest(other, other, other, turn.end))
        for term in terms
        if term.bare and not term.percent
        for other in (
            EXACT.add(figure.values[0], term.values[0]),
            EXACT.subtract(figure.values[0], term.values[0]),
        )
    )


def lookalikes(claim: Claim, turn: Turn) -> Iterator[tuple[float, Sighting]]:
    """Figures of the claim's kind and scale that are a slip away from it, with the share of wrong digits."""
    if len(significant(claim.figure.bare)) < 2:
        return
    direct = [seen for seen in turn.direct.sorted[:200] if seen.source.terse]
    for value, scale in dict.fromkeys(readings(claim, turn)):
        if (
            claim.figure.text.count(",") == 1
            and value < 1000
            and "." not in claim.figure.text
            and not scale
            and not claim.figure.percent
            and len(claim.figure.values) > 1
        ):
            continue  # 1,234 is seldom a little over one
        half = last_place(value) / 2
        near = [(each, each - half, each + half) for each in variants(value)]
        near.append((value, value * Decimal("0.99"), value * Decimal("1.01")))
        found = [seen for bounds in near for seen in turn.ledger.index.nearest(*bounds, turn.end, most=3)]
        for seen in dict.fromkeys(direct + found):
            if abs(value.adjusted() - seen.value.adjusted()) > 9 or not fits(claim, seen, value, scale, turn):
                continue
            if (share := wrong_share(value, seen.value, 3)) is not None:
                # 628.89 may be a part of 1,628.89, when the answer gives that too.
                if not (
                    value.adjusted() < seen.value.adjusted()
                    and digits(seen.value).endswith(digits(value))
                    and seen.figure.bare in turn.stated
                ):
                    yield share, seen
            elif places := shifted(value, seen.value):
                # Metres become kilometres by three places, but millions do not become billions.
                scaled = claim.figure.scaled or seen.figure.scaled
                if (seen.source.terse or scaled) if places % 3 else scaled:
                    yield MOVED_POINT, seen


def fits(claim: Claim, seen: Sighting, value: Decimal, scale: int, turn: Turn) -> bool:
    figure, source = claim.figure, seen.source
    if is_year(seen) or clashes(claim, seen) or (claim.year and not source.maths and len(source.text) > 12):
        return False
    if source.terse:
        own = any(given.bare in meanings(claim) for given in figures(source.inputs))
        alike = figure.percent or not seen.figure.percent
        return alike and not own and in_scale(claim, seen, scale, scale == figure.scale, turn)
    if figure.percent != seen.figure.percent or (figure.percent and value not in figure.values):
        return False
    return seen.value in (seen.figure.values[0], seen.figure.bare) and in_scale(
        claim, seen, scale, True, turn
    )


def doubt(claim: Claim, seen: Sighting, share: float, turn: Turn, operand: bool) -> float:
    """Roughly the chance that the likeness is a coincidence, given the crowd of figures and the words."""
    figure, source = claim.figure, seen.source
    length = min(len(digits(figure.bare)), len(significant(figure.bare)) + 1, 20)
    repeated = seen.figure.bare in turn.stated
    if source.terse and source.seq >= turn.start:
        return float(repeated and length < 5)
    if turn.saw_picture or (
        share != MOVED_POINT and share * len(digits(figure.bare)) > 1.6 and length < 7 and not source.terse
    ):
        return 1
    decade = Decimal(1).scaleb(seen.value.adjusted(), EXACT)
    chance = min(max(turn.ledger.index.count(decade, decade * 10), 3) * length / 10 ** (length - 1), 1)
    label = seen.words
    shared = {word for word in claim.words if word in label or (len(word) > 4 and word in glued(seen))}
    if shared - WORKED_OUT or (shared and shared == label):
        chance /= 30 if len(shared) * 2 >= min(len(label), len(claim.words)) else 10
    elif seen.figure.bare in turn.stated_before and source.seq < turn.start:
        chance /= 4
    elif COUNTED.match(claim.text, figure.end) and not claim.priced:
        return 1
    elif operand or repeated or not claim.words or (label and len(label & turn.words) * 2 >= len(label)):
        chance /= 5
    elif not (source.terse or (claim.priced and length > 3)):
        return 1
    if (claim.words & WORKED_OUT) - shared and not operand:
        chance *= 8
    # What the user gave is more often changed by a sum than miscopied.
    return (
        chance
        * (3 if figure.percent or claim.hedged else 1)
        * (1 if source.call or operand or length > 4 else 30)
    )


def glued(seen: Sighting) -> str:
    """Some PDFs give a label with no spaces."""
    lead = seen.source.text[max(seen.figure.start - 150, 0) : seen.figure.start]
    return "".join(re.findall(r"[a-z]{12,}(?=[^a-z]*\Z)", lead.lower()))
