"""Sums that an answer puts in words or leaves out: a change, a share, a total of the figures beside it."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from itertools import islice, pairwise
from typing import NamedTuple

from .claims import Claim
from .figures import Figure
from .likeness import last_place, rounds_from
from .words import sentence
from .working import POINTS

Rule = tuple[str, Callable[[float, float], float]]
DIFFERENCE: Rule = ("{0} − {1}", lambda a, b: a - b)
CHANGE: Rule = ("({0} − {1}) / {1}", lambda a, b: (a - b) / b)
RATIO: Rule = ("{0} / {1}", lambda a, b: a / b)
TOTAL: Rule = ("{0} + {1}", lambda a, b: a + b)
MEAN: Rule = ("({0} + {1}) / 2", lambda a, b: (a + b) / 2)
PRODUCT: Rule = ("{0} × {1}", lambda a, b: a * b)
DAYS: Rule = ("365 × {0} / {1}", lambda a, b: 365 * a / b)

MOVED = (
    r"(?:increase|decrease|decline|rise|rose|drop|f[ae]ll|gr[eo]w|gain|reduc|change"
    r"|improve|jump|up\b|down\b)[a-z]*"
)
CHANGED = re.compile(rf"\b(?:{MOVED}|higher|lower|more|less|differen)", re.IGNORECASE)
ROSE = re.compile(r"\b(?:increas|ris[ei]|rose|gr[eo]w|gain|jump|up\b)", re.IGNORECASE)
FELL = re.compile(r"\b(?:decreas|declin|drop|f[ae]ll|reduc|down\b)", re.IGNORECASE)
NEGATIVE = re.compile(r"[-−(][$€£]?\d|negative|minus")  # a figure's value has no sign
# A sentence with its figures as A and B, the two ends of the change, and C, its size.
WHEN = r"(?: (?:in|for|at|as of|a year|last|this|the)\b[^ABCN,;()]{0,35}?)?"
ENDS = (
    rf"(?:from A{WHEN},? to B|to B{WHEN},? from A|B{WHEN},? (?:(?:up |down )?from"
    rf"|compared (?:to|with)) A){WHEN}"
)
SIZE = r"(?:N,? \(?(?:or )?)?C"
STATED_CHANGE = re.compile(
    rf"{ENDS}[,; (—–-]+(?:(?:which|this|that) )?(?:(?:is|was|represent\w+|reflecting|marking) )?(?:an? )?"
    rf"(?:{MOVED} (?:of |by )?{SIZE}|C {MOVED})(?! (?:in|per|a|on|each|annu\w+)\b)"
    rf"|{MOVED} (?:by |of )?{SIZE}(?:,? \(?or N| \(N)?[),]* {ENDS}"
)
DRESS = re.compile(r"[*$€£\\]|\b(?:approximately|about|roughly|around|percentage points?|basis points) ?")
CHANCE = 0.1  # times the figure's precision, this is how many sums may be tried before one fits by luck
MOST_TRIES = 250


class Guess(NamedTuple):
    working: str
    operands: Sequence[Figure]
    value: float  # in the figure's own scale


def amount(figure: Figure) -> float:
    return float(figure.values[0]) / (100 if figure.percent else 1)


def rules(claim: Claim, a: Figure, b: Figure) -> list[Rule]:
    rate = claim.figure.percent or POINTS.match(claim.text, claim.figure.end)
    if a.percent and b.percent:
        return [DIFFERENCE, TOTAL, MEAN, CHANGE] if rate else []
    if a.percent or b.percent:
        return [] if rate or a.percent else [PRODUCT]
    if rate:
        return [CHANGE, RATIO]
    if claim.nouns[:1] == ["days"]:
        return [DAYS, DIFFERENCE, TOTAL]
    if claim.figure.scale or (claim.priced and claim.figure.bare > 100):
        return [DIFFERENCE, TOTAL, MEAN] + [PRODUCT] * (not (a.scale and b.scale))
    return [RATIO, DIFFERENCE, TOTAL, MEAN, PRODUCT]


def guesses(claim: Claim, pool: Sequence[Figure]) -> Iterator[Guess]:
    """Sums of the figures in `pool`, those of the nearest first."""
    for far, b in enumerate(pool):
        for a in pool[:far]:
            for one, other in ((a, b), (b, a)):
                for rule in rules(claim, one, other):
                    if (
                        rule in (CHANGE, RATIO, DAYS)
                        or amount(one) > amount(other)
                        or other.percent > one.percent
                    ):
                        yield guess(claim, rule, one, other)
        run = sorted(each for each in pool[: far + 1] if each.percent == claim.figure.percent)
        if len(run) > 2 and b in run:
            total, added = sum(map(amount, run)), " + ".join(each.text for each in run)
            yield Guess(added, run, total * unit(claim, run[0]))
            yield Guess(f"({added}) / {len(run)}", run, total / len(run) * unit(claim, run[0]))


def guess(claim: Claim, rule: Rule, a: Figure, b: Figure) -> Guess:
    # Where only one of the two has a scale word, it is the other's too.
    first, second = (
        (float(a.bare), float(b.bare))
        if bool(a.scale) != bool(b.scale) and rule is not PRODUCT
        else (amount(a), amount(b))
    )
    like = min(a, b, key=lambda each: each.scale) if rule is not PRODUCT else a
    factor = unit(claim, like if rule not in (RATIO, CHANGE, DAYS) else None)
    return Guess(rule[0].format(a.text, b.text), (a, b), rule[1](first, second or 1e-99) * factor)


def unit(claim: Claim, operand: Figure | None) -> float:
    """What turns a sum's value into the claim's own scale."""
    points = POINTS.match(claim.text, claim.figure.end)
    if claim.figure.percent or points:
        return 10_000 if points and points["basis"] else 100
    return 10.0 ** -(claim.figure.scale or operand.scale) if operand and operand.scale else 1


def explained(claim: Claim, found: Iterator[Guess]) -> Guess | None:
    """Among enough sums one fits anything, so a short figure is allowed only a few."""
    written = claim.figure.bare
    low, high = map(float, rounds_from(written, claim))
    if not 0 < high < 1e15:
        return None
    tries = min(CHANCE * float(written) / max(high - low, float(last_place(written))), MOST_TRIES)
    for each in islice(found, max(int(tries), 4 * (not claim.slight))):
        # Bare operands may be a table's, in thousands or millions.
        bare = claim.figure.scale and not all(operand.scale for operand in each.operands)
        for shift in (1, 1e-3, 1e-6) if bare else (1,):
            if low - 1e-9 <= abs(each.value) * shift <= high + 1e-9:
                return each._replace(value=each.value * shift)
    return None


def stated_change(claim: Claim, around: Sequence[Claim]) -> list[Guess]:
    """What "from A to B, an increase of C" makes C: first by the plainest reading, then by any other."""
    text = claim.text
    start, end = sentence(text, claim.figure.start, claim.figure.end)
    stated = [each.figure for each in around if start <= each.figure.start < end and not each.year]
    if not CHANGED.search(text, start, end) or len(stated) < 3:
        return []
    for one, other in pairwise(stated):
        for a, b in ((one, other), (other, one)) if claim.figure not in (one, other) else ():
            outline, at = "", start
            for figure in stated:
                letter = {a: "A", b: "B", claim.figure: "C"}.get(figure, "N")
                outline, at = outline + text[at : figure.start].lower() + letter, figure.end
            if a.percent == b.percent and STATED_CHANGE.search(DRESS.sub("", outline + text[at:end].lower())):
                fitting = [rule for rule in rules(claim, b, a) if rule in (DIFFERENCE, CHANGE)]
                return [guess(claim, rule, b, a) for rule in fitting]
    return []


def goes_the_other_way(claim: Claim, change: Guess) -> bool:
    """As in "rose 20%, from 1,250 to 1,000"."""
    start, end = sentence(claim.text, claim.figure.start, claim.figure.end)
    rose, fell = (bool(words.search(claim.text, start, end)) for words in (ROSE, FELL))
    return rose != fell and rose == (change.value < 0) and not NEGATIVE.search(claim.text, start, end)


def slack(found: Guess, rounded: Callable[[Figure], bool]) -> float:
    """How far rounded ends could move the size of a change, in its own scale."""
    b, a = found.operands
    blur = sum(
        float(last_place(f.bare) / Decimal(2) / (f.bare or 1)) * amount(f) for f in (a, b) if rounded(f)
    )
    return abs(found.value) * blur / (abs(amount(b) - amount(a)) or 1)
