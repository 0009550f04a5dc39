"""Checking the difference between two groups, and the statistics whose sign depends on their order.

A test subtracts the second group from the first, but an answer may compare them the other way round. Its
words then say which group is higher, and the figure is confirmed only if the means agree with them.
"""

import re
from dataclasses import dataclass, replace

from ..reading.answer_text import AnswerText
from ..reading.claims import Claim
from ..reading.comparisons import GroupComparison, has_direction, read_comparison, subject_of
from ..reading.facts import Fact
from ..reading.statistics import DIFFERENCE
from .findings import Finding, finding_from
from .index import FactIndex
from .times import is_same_time
from .values import is_same_kind, size_agreement

MAX_EARLIER_SENTENCES = 6
DIFFERENCE_WORD_PATTERN = re.compile(r"\b(?:differ\w*|gap|minus)\b", re.IGNORECASE)
OTHER_MEASURE_PATTERN = re.compile(r"\b(?:medians?|totals?|sums?|deviations?)\b", re.IGNORECASE)
# What a statistic is the negative of, when the groups change places.
REVERSED = {"t": "t", "d": "d", "95% CI lower": "95% CI upper", "95% CI upper": "95% CI lower"}


@dataclass(frozen=True)
class TwoGroupTest:
    difference: Fact  # the first group's mean minus the second's
    groups: list[str]

    @property
    def higher_group(self) -> str:
        return self.groups[1] if self.difference.figure.negative else self.groups[0]

    def agrees_with(self, comparison: GroupComparison) -> bool:
        return (comparison.subject == self.higher_group) == comparison.is_higher


def find_two_group_tests(index: FactIndex) -> dict[int, TwoGroupTest]:
    """Each result that has a difference of two means, by its place in the log."""
    tests = {}
    for fact in index.statistics:
        if fact.about.statistic == DIFFERENCE:
            own = [each.about for each in index.statistics if each.piece.seq == fact.piece.seq]
            groups = [about.record for about in own if about.statistic == "M"]
            if len(groups) == 2:
                tests[fact.piece.seq] = TwoGroupTest(fact, groups)
    return tests


def find_difference(claim: Claim, answer: AnswerText, tests: list[TwoGroupTest]) -> Finding | None:
    """A difference has no symbol, so any figure may be one. The latest test is tried first."""
    for test in reversed(tests):
        if finding := check_difference(claim, answer, test):
            return finding
    return None


def check_difference(claim: Claim, answer: AnswerText, test: TwoGroupTest) -> Finding | None:
    fact = test.difference
    agreement = size_agreement(claim, fact)
    if (
        not agreement
        or claim.figure.percent
        or not is_same_kind(claim, fact)
        or not is_same_time(claim, fact)
    ):
        return None
    sentence, previous, *_ = sentences_back_from(claim, answer)
    if OTHER_MEASURE_PATTERN.search(claim.statement.clause):
        return None
    if has_direction(sentence):
        comparison = read_comparison(sentence, previous, test.groups)
        is_right = comparison and test.agrees_with(comparison)
        if comparison and comparison.is_higher and claim.figure.negative:
            is_right = False
    else:
        is_reversed = subject_of(sentence, test.groups) == test.groups[1] and " minus " in sentence
        has_right_sign = (claim.figure.negative == fact.figure.negative) != is_reversed
        is_right = has_right_sign and bool(DIFFERENCE_WORD_PATTERN.search(sentence))
    return finding_from(fact, "matched", agreement != "exact") if is_right else None


def contradicts_direction(claim: Claim, answer: AnswerText, test: TwoGroupTest) -> bool:
    """Whether the claim is a signed statistic, in a sentence that has the wrong group higher."""
    if not claim.statistic or claim.statistic.name not in REVERSED:
        return False
    sentence, previous, *_ = sentences_back_from(claim, answer)
    comparison = read_comparison(sentence, previous, test.groups)
    return comparison is not None and not test.agrees_with(comparison)


def reversed_claim(claim: Claim, answer: AnswerText, test: TwoGroupTest) -> Claim | None:
    """The claim in the test's own order, if the latest comparison is right and in the other order."""
    if not claim.statistic or claim.statistic.name not in REVERSED or claim.statistic.relation != "equal":
        return None
    sentences = sentences_back_from(claim, answer)
    latest = next((index for index, sentence in enumerate(sentences) if has_direction(sentence)), None)
    if latest is None:
        return None
    comparison = read_comparison(sentences[latest], sentences[latest + 1], test.groups)
    if not comparison or not test.agrees_with(comparison):
        return None
    # An answer subtracts from the group that it speaks of, or else from the higher one.
    if test.groups[1] not in (comparison.subject, test.higher_group):
        return None
    figure = replace(claim.figure, negative=not claim.figure.negative)
    statistic = claim.statistic._replace(name=REVERSED[claim.statistic.name])
    return replace(claim, statement=replace(claim.statement, figure=figure), statistic=statistic)


def sentences_back_from(claim: Claim, answer: AnswerText) -> list[str]:
    """The claim's sentence, then those before it, and last an empty one."""
    sentences: list[str] = []
    position = claim.figure.start
    while position >= 0 and len(sentences) <= MAX_EARLIER_SENTENCES:
        start, end = answer.sentence_at(position)
        sentences.append(answer.prose[start:end])
        position = len(answer.prose[: min(start, position)].rstrip()) - 1
    return [*sentences, ""]
