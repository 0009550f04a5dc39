"""Checking figures that an answer gives as statistics, such as "t = -2.31, p < 0.05".

Such a figure is short, and has a symbol in place of words. So it is compared only with the cells that hold
that statistic: those of the group or term that its sentence names, or of the test that it is quoting.
"""

import re
from collections.abc import Iterable
from decimal import Decimal

from ..reading.answer_text import AnswerText
from ..reading.claims import Claim
from ..reading.facts import Fact
from ..reading.numbers import Figure
from .findings import Finding, finding_from
from .index import FactIndex
from .miscopies import is_slip_away
from .naming import NOT_A_COPY_PATTERN
from .times import is_same_time
from .values import is_same_kind, size_agreement

NAME_FOLLOWS_PATTERN = re.compile(r"[*$]* (?:for|in|among) (?:the )?(?:group )?\**")


def check_statistics(claims: Iterable[Claim], answer: AnswerText, index: FactIndex) -> dict[int, Finding]:
    """The findings, by where each figure starts. `claims` are in the answer's order."""
    findings: dict[int, Finding] = {}
    for claim in claims:
        if not claim.statistic or claim.is_operand:
            continue
        start, end = answer.sentence_at(claim.figure.start)
        if claim.statement.table_labels:
            start = answer.prose.rfind("\n", 0, claim.figure.start) + 1
        quoted = {
            position - start: finding.fact
            for position, finding in findings.items()
            if position >= start and finding.fact and finding.verdict == "matched"
        }
        before, after = answer.prose[start : claim.figure.start], answer.prose[claim.figure.end : end]
        cells = cells_meant(claim, before, after, quoted, index)
        if finding := judge(claim, cells):
            findings[claim.figure.start] = finding
    return findings


def cells_meant(
    claim: Claim, before: str, after: str, quoted: dict[int, Fact], index: FactIndex
) -> list[Fact]:
    """The cells that hold the claim's statistic, narrowed by whichever clue stands last before it.

    `quoted` has the cells that `before` has already quoted, by their positions in it.
    """
    assert claim.statistic
    cells = [
        fact
        for fact in index.statistics
        if fact.about.statistic == claim.statistic.name
        and is_same_kind(claim, fact)
        and is_same_time(claim, fact)
    ]
    cells = [fact for fact in cells if fact.piece.seq in cited_results(claim, index)] or cells

    clues: dict[int, list[Fact]] = {}
    for fact in cells:
        for mention in mentions_of(fact, before):
            clues.setdefault(mention.start(), []).append(fact)
        # A name that follows, as in "p = 0.02 for Price", is the surest clue.
        if any(NAME_FOLLOWS_PATTERN.fullmatch(after, 0, each.start()) for each in mentions_of(fact, after)):
            clues.setdefault(len(before), []).append(fact)
    for position, earlier in quoted.items():
        beside_it = [fact for fact in cells if is_same_record(fact, earlier) and fact not in quoted.values()]
        if beside_it and earlier.about.statistic not in ("confidence level", "df"):
            clues[position] = beside_it
    if clues:
        return clues[max(clues)]
    # A slope or an interval that is given with no name is not the intercept's.
    return [fact for fact in cells if fact.about.record != "intercept"]


def mentions_of(fact: Fact, text: str) -> list[re.Match[str]]:
    """Where a text names the group or term that a cell is about."""
    record = fact.about.record
    if not record:
        return []
    name = re.escape(record).replace("_", "[_ ]")
    flags = re.IGNORECASE if len(record) > 1 else re.NOFLAG  # the group "A" is not the word "a"
    return list(re.finditer(rf"(?<![\w.]){name}(?!\w| ?[=<]|\.\d)", text, flags))


def cited_results(claim: Claim, index: FactIndex) -> set[int]:
    """A result has several tables, and a citation of any of them points to that result."""
    return {piece.seq for piece in index.pieces if piece.label in claim.cited}


def is_same_record(one: Fact, other: Fact) -> bool:
    return one.piece is other.piece and one.about.record == other.about.record


def judge(claim: Claim, cells: list[Fact]) -> Finding | None:
    assert claim.statistic
    if claim.statistic.relation != "equal":
        # A bound fits many values, so it must hold for every test that could be meant. One that does not hold
        # is left plain, since the sentence may deny it or only state a threshold.
        cells = [fact for fact in cells if not fact.about.record] or cells
        if cells and all(is_within_bound(claim, fact) for fact in cells):
            return finding_from(cells[-1], "matched")
        return None

    same_size = [fact for fact in reversed(cells) if size_agreement(claim, fact)]
    for fact in same_size:
        if fact.figure.negative == claim.figure.negative:
            return finding_from(fact, "matched", size_agreement(claim, fact) != "exact")
    # The other sign is left plain, since the answer may compare the groups the other way round.
    if same_size or len(cells) != 1 or NOT_A_COPY_PATTERN.search(claim.statement.clause):
        return None
    return finding_from(cells[0], "near_miss") if is_slip_away(claim, cells[0]) else None


def is_within_bound(claim: Claim, fact: Fact) -> bool:
    assert claim.statistic
    bound, value = signed_value(claim.figure), signed_value(fact.figure)
    return value < bound if claim.statistic.relation == "below" else value > bound


def signed_value(figure: Figure) -> Decimal:
    size = figure.size / 100 if figure.percent else figure.size
    return -size if figure.negative else size
