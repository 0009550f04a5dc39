"""Checking figures that an answer gives as statistics, such as "t = -2.31, p < 0.05".

Such a figure is short, and has a symbol in place of words. So it is compared only with the cells that hold
that statistic: those of the group or term that its sentence names, or of the test that it is quoting.
"""

import re
from collections.abc import Iterable
from decimal import Decimal

from ..reading.answer_text import AnswerText
from ..reading.claims import Claim
from ..reading.comparisons import mentions_of
from ..reading.facts import Fact
from ..reading.numbers import Figure
from ..reading.statistics import BRACKETS_PATTERN, CONTRAST_WORDS, GROUP_PREPOSITIONS
from .differences import (
    TwoGroupTest,
    contradicts_direction,
    find_difference,
    find_two_group_tests,
    reversed_claim,
)
from .findings import Finding, finding_from
from .index import FactIndex
from .miscopies import is_slip_away
from .naming import NOT_A_COPY_PATTERN
from .times import is_same_time
from .values import is_same_kind, size_agreement

NAME_FOLLOWS_PATTERN = re.compile(r"[*$]* (?:for|in|among) (?:the )?(?:group )?\**")
GROUP_FOLLOWS_PATTERN = re.compile(rf"[*$ ]* {GROUP_PREPOSITIONS} (?:the )?(?:group )?\**")
CONTRAST_WORD_PATTERN = re.compile(rf"{CONTRAST_WORDS} ")


def check_statistics(claims: Iterable[Claim], answer: AnswerText, index: FactIndex) -> dict[int, Finding]:
    """The findings, by where each figure starts. `claims` are in the answer's order."""
    findings: dict[int, Finding] = {}
    if not index.statistics:
        return findings
    tests = find_two_group_tests(index)
    for claim in claims:
        if claim.is_operand:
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
        if claim.statistic:
            finding = check_with_symbol(claim, before, after, quoted, answer, index, tests)
        else:
            finding = find_difference(claim, answer, list(tests.values()))
        if finding:
            findings[claim.figure.start] = finding
    return findings


def check_with_symbol(
    claim: Claim,
    before: str,
    after: str,
    quoted: dict[int, Fact],
    answer: AnswerText,
    index: FactIndex,
    tests: dict[int, TwoGroupTest],
) -> Finding | None:
    cells = cells_meant(claim, before, after, quoted, index)
    finding = judge(claim, cells)
    if finding and finding.fact and finding.verdict == "matched":
        test = tests.get(finding.fact.piece.seq)
        # An interval such as "-5 to 5" must not take both its ends from one cell.
        is_end_again = "CI" in finding.fact.about.statistic and finding.fact is quoted.get(
            max(quoted, default=0)
        )
        return None if is_end_again or (test and contradicts_direction(claim, answer, test)) else finding
    for seq, test in tests.items():
        if other_way := reversed_claim(claim, answer, test):
            cells = cells_meant(other_way, before, after, quoted, index)
            cells = [fact for fact in cells if fact.piece.seq == seq and fact not in quoted.values()]
            reversed_finding = judge(other_way, cells)
            if reversed_finding and reversed_finding.verdict == "matched":
                return reversed_finding
    return finding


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
    if named := groups_named_after(cells, before, after):
        return named

    clues: dict[int, list[Fact]] = {}
    for fact in cells:
        for mention in mentions_of(fact.about.record, before):
            clues.setdefault(mention.start(), []).append(fact)
        # A name that follows, as in "p = 0.02 for Price", is the surest clue.
        following = mentions_of(fact.about.record, after)
        if any(NAME_FOLLOWS_PATTERN.fullmatch(after, 0, each.start()) for each in following):
            clues.setdefault(len(before), []).append(fact)
    for position, earlier in quoted.items():
        beside_it = [fact for fact in cells if is_same_record(fact, earlier) and fact not in quoted.values()]
        if beside_it and earlier.about.statistic not in ("confidence level", "df"):
            clues[position] = beside_it
    if clues:
        return clues[max(clues)]
    # A slope or an interval that is given with no name is not the intercept's.
    return [fact for fact in cells if fact.about.record != "intercept"]


def groups_named_after(cells: list[Fact], before: str, after: str) -> list[Fact]:
    """The cells of a group that is named only after its figures: "against 76 (n = 184) with the old one"."""
    own_part = CONTRAST_WORD_PATTERN.split(before)[-1]
    if any(mentions_of(fact.about.record, own_part) for fact in cells):
        return []
    after = BRACKETS_PATTERN.sub("", after)
    named = []
    for fact in cells:
        starts = [mention.start() for mention in mentions_of(fact.about.record, after)]
        if any(GROUP_FOLLOWS_PATTERN.fullmatch(after, 0, start) for start in starts):
            named.append(fact)
    return named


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
    # The other sign is not red, since the answer may compare the groups the other way round.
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
