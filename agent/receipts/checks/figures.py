"""Giving each figure in an answer its verdict, in four passes.

1. Look for a fact that confirms it.
2. If it is the result of arithmetic that the answer writes out, recompute that.
3. If it repeats such a result, it shares that result's verdict.
4. If it is still unexplained, look for a fact that contradicts it. Otherwise it is unsourced.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import replace

from ...results.verdicts import Operand
from .. import wording
from ..places import place_of
from ..reading.answer_text import AnswerText
from ..reading.claims import Claim, bare_claim
from ..reading.equations import Equation, find_equations, plain_text
from ..reading.facts import Fact
from ..reading.numbers import Figure
from ..reading.pieces import squeeze
from ..reading.statistics import CONFIDENCE_LEVEL
from ..reading.totals import find_totals
from .filters import unmentioned_filter, unselected_name
from .findings import UNSOURCED, AnswerSpan, Finding, Findings, finding_from
from .index import FactIndex
from .legibility import unless_doubtful
from .miscopies import miscopied_fact
from .operands import (
    is_constant,
    is_of_other_year,
    mending_fact,
    names_row_and_column,
    operands_of,
    replacements_for,
    takes_place_of_named_cell,
)
from .repeats import repeats
from .shared_facts import rival_claims
from .statistics import check_statistics
from .sums import Recomputed, recompute, written_like
from .support import SHORT_DIGITS, find_support
from .ties import equally_named_fact
from .values import USUAL_SCALES, may_differ_only_in_scale
from .wrong_cells import contradicting_cell

MAX_RESTS_ON = 10
MAX_NEARBY_RESULTS = 15  # on each side of a figure that may repeat one


class FigureCheck:
    def __init__(self, answer: AnswerText, claims: list[Claim], index: FactIndex) -> None:
        self.answer = answer
        self.index = index
        # "95% CI = 1.2 - 3.4" is an interval, and not a subtraction that should give 95%.
        levels = [each.figure.start for each in claims if each.statistic == CONFIDENCE_LEVEL]
        equations = [
            equation
            for equation in find_equations(answer) + find_totals(answer)
            if not any(equation.result.start <= start < equation.result.end for start in levels)
        ]
        self.equations = sorted(equations, key=lambda each: each.result.start)
        operands = {figure.start for equation in self.equations for figure in operands_of(equation)}
        claims = [each for each in claims if each.figure.start in operands or not is_row_number(each, index)]
        self.unmentioned_filters = {piece: unmentioned_filter(piece, answer, index) for piece in index.pieces}
        # These are all keyed by where the figure starts in the answer.
        self.claims = {
            each.figure.start: replace(each, is_operand=each.figure.start in operands) for each in claims
        }
        self.support: dict[int, Finding] = {}  # confirmed by a fact
        self.results: dict[int, tuple[Recomputed, Finding]] = {}  # the results of sums
        self.misplaced: dict[int, Finding] = {}  # operands found only in another year or row
        self.mistakes: dict[int, Finding] = {}  # contradicted by a fact

    def run(self) -> Findings:
        statistics = check_statistics(self.claims.values(), self.answer, self.index)
        for start, claim in self.claims.items():
            as_statistic = statistics.get(start)
            if as_statistic and as_statistic.verdict == "matched":
                self.support[start] = as_statistic
            elif finding := find_support(claim, self.index):
                self.support[start] = unless_doubtful(finding, self.index)
            elif as_statistic:
                self.mistakes[start] = as_statistic
        for start in rival_claims(self.claims, self.support, self.answer):
            del self.support[start]
        for start, finding in self.support.items():
            if start not in statistics and (doubt := self.doubt_about(self.claims[start], finding)):
                self.support[start] = replace(finding, verdict="unsourced", doubt=doubt)
        for equation in self.equations:
            self.drop_misplaced_operands(equation)
        # A result may stand before its working, so the second round uses what the first one found.
        for _ in range(2):
            self.check_sums()
        self.find_mistakes()
        for outcome, finding in self.results.values():
            if finding.verdict == "slip":
                self.doubt_unnamed_operands(outcome.working.figures)
        self.check_sums()  # again, so that each sum lists its operands with their final verdicts

        findings = {}
        for claim in self.claims.values():
            figure = claim.figure
            finding = self.finding_for(figure)
            if finding.verdict != "unsourced" or finding.working or needs_source(claim):
                findings[AnswerSpan(figure.start, figure.end, "figure")] = finding
        return findings

    def doubt_about(self, claim: Claim, finding: Finding) -> str:
        """Why a fact that agrees with a claim may still not be what the claim is about, or "" if it is."""
        if not finding.is_sound or not finding.fact:
            return ""
        piece = finding.fact.piece
        if other := equally_named_fact(claim, finding.fact, self.index):
            return f"these words fit the {other.text} there just as well"
        if condition := self.unmentioned_filters.get(piece):
            text = wording.shorten(condition.text, wording.MAX_SENTENCE_CHARS)
            return f"the query counts only rows where {text}, which the answer does not say"
        if not claim.is_operand and (name := unselected_name(claim, piece, self.answer.question)):
            return f"the query does not pick out {name}"
        return ""

    def drop_misplaced_operands(self, equation: Equation) -> None:
        """An operand is found by its digits, so its cell may be of a year or a row that is not meant."""
        cells = {}
        for figure in operands_of(equation):
            finding = self.support.get(figure.start)
            if finding and finding.fact and finding.fact.about.row_id:
                cells[figure.start] = finding.fact
        for start, fact in cells.items():
            claim = self.claims[start]
            is_misplaced = is_of_other_year(claim, fact, cells.values()) or takes_place_of_named_cell(
                claim, fact, equation, self.index
            )
            if is_misplaced:
                self.misplaced[start] = self.support.pop(start)

    def doubt_unnamed_operands(self, operands: list[Figure]) -> None:
        """A sum that does not hold may have a wrong operand, so digits alone no longer confirm one."""
        for figure in operands:
            claim, finding = self.claims.get(figure.start), self.support.get(figure.start)
            if not claim or not claim.is_operand or not finding or not finding.fact or is_constant(figure):
                continue
            is_stated = any(
                other.fact is finding.fact and not self.claims[start].is_operand
                for start, other in self.support.items()
            )
            if not (is_stated or finding.fact.is_direct or names_row_and_column(claim, finding.fact)):
                doubt = "its sum does not hold, and the answer does not say what this figure is"
                self.support[figure.start] = replace(finding, verdict="unsourced", doubt=doubt)

    def finding_for(self, figure: Figure) -> Finding:
        """A figure's verdict, by what the passes have found so far."""
        if figure.start in self.results:
            _, finding = self.results[figure.start]
            return finding
        claim = self.claims.get(figure.start)
        if not claim:  # such as an exponent
            return UNSOURCED
        supported = self.support.get(figure.start)
        repeated = self.repeated_result(claim)
        is_sum_better_receipt = not supported or claim.is_operand or supported.is_rounded
        if repeated and repeated.is_sound and is_sum_better_receipt:
            return repeated
        return (
            self.mistakes.get(figure.start)
            or supported
            or repeated
            or self.repeated_figure(claim)
            or UNSOURCED
        )

    def check_sums(self) -> None:
        for equation in self.equations:
            sentence = self.answer.prose[slice(*self.answer.sentence_at(equation.result.start))]
            for outcome in recompute(equation, sentence, lambda figure: self.finding_for(figure).is_rounded):
                self.results.pop(outcome.figure.start, None)
                if finding := self.finding_for_sum(equation, outcome):
                    self.results[outcome.figure.start] = (outcome, finding)
                    self.claims.setdefault(outcome.figure.start, bare_claim(outcome.figure))

    def finding_for_sum(self, equation: Equation, outcome: Recomputed) -> Finding | None:
        """None where the figure's own source, if it has one, is the better receipt."""
        supported = self.support.get(outcome.figure.start)
        is_from_calculation = bool(supported and supported.piece and supported.piece.source.calculation)
        if outcome.state == "unsure" or is_from_calculation or (supported and equation.is_total):
            return None
        finding = self.describe_sum(equation, outcome)
        if outcome.state == "right":
            return finding
        written = self.answer.text[equation.working.start : equation.result.end]
        is_users_own_sum = written and squeeze(written) in squeeze(self.answer.question)
        if is_users_own_sum:  # the answer is discussing it
            return None
        if self.blame_operand(equation):
            return supported or UNSOURCED
        return replace(finding, verdict="slip", rests_on=())

    def describe_sum(self, equation: Equation, outcome: Recomputed) -> Finding:
        """A sum's result is as sound as its operands."""
        operands = []
        rests_on: list[str] = []
        for figure in outcome.working.figures:
            finding = self.finding_for(figure)
            if finding.verdict == "unsourced" and is_constant(figure):
                operands.append(Operand(text=figure.text, verdict="matched", label="A constant"))
                continue
            operand = Operand(
                text=figure.text,
                verdict=finding.verdict,
                label=wording.label(finding, "figure"),
                call_id=finding.piece.call_id if finding.piece else None,
                place=place_of(finding),
            )
            operands.append(operand)
            rests_on += finding.rests_on if finding.is_sound or finding.rests_on else [figure.text]
        is_sound = all(operand.verdict in ("matched", "derived") for operand in operands)
        is_whole_working = outcome.working is equation.working
        return Finding(
            verdict="derived" if is_sound else "unsourced",
            found=written_like(outcome.value, outcome.figure),
            is_rounded=outcome.value.copy_abs() != outcome.figure.number,
            working=equation.text if is_whole_working else plain_text(outcome.working, self.answer),
            operands=tuple(operands),
            rests_on=tuple(dict.fromkeys(rests_on))[:MAX_RESTS_ON],
        )

    def blame_operand(self, equation: Equation) -> bool:
        """If another fact in an operand's place makes the sum right, that operand is the mistake."""
        if not equation.result.is_single_number:
            return False
        for figure in equation.working.figures:
            claim = self.claims.get(figure.start)
            if not claim or is_constant(figure):
                continue
            supported = self.support.get(figure.start) or self.misplaced.get(figure.start)
            candidates = replacements_for(equation, claim, supported, self.index)
            if fact := mending_fact(equation, figure, candidates):
                self.mistakes[figure.start] = unless_doubtful(finding_from(fact, "near_miss"), self.index)
                return True
        return False

    def repeated_result(self, claim: Claim) -> Finding | None:
        """The finding of a sum elsewhere in the answer whose result this figure gives again."""
        figure = claim.figure
        if figure.is_year and not claim.is_operand:
            return None
        # The nearest earlier result comes first.
        starts = sorted(self.results)
        middle = bisect_left(starts, figure.start)
        earlier = starts[:middle][::-1][:MAX_NEARBY_RESULTS]
        later = starts[middle : middle + MAX_NEARBY_RESULTS]
        for start in earlier + later:
            outcome, finding = self.results[start]
            is_own_operand = outcome.working.start <= figure.start < outcome.working.end
            if not finding.working or is_own_operand or not repeats(claim, outcome):
                continue
            is_exact = outcome.figure.number == figure.number
            if is_exact or figure.significant_digits > SHORT_DIGITS or self.may_be_about(claim, outcome):
                return replace(finding, is_rounded=finding.is_rounded or not is_exact)
        return None

    def may_be_about(self, claim: Claim, outcome: Recomputed) -> bool:
        """A short figure may round to a result by chance, so it must share a word with it, or have none."""
        result = self.claims[outcome.figure.start]
        return (
            claim.is_operand
            or not claim.statement.subject
            or not claim.statement.subject.isdisjoint(result.statement.subject)
        )

    def repeated_figure(self, claim: Claim) -> Finding | None:
        """An operand has no words of its own, but the answer may have stated the same figure with them."""
        if claim.is_operand:
            for start, finding in (self.support | self.mistakes).items():
                other = self.claims[start].figure
                if (other.number, other.percent) == (claim.figure.number, claim.figure.percent):
                    return finding
        return None

    def find_mistakes(self) -> None:
        facts_by_sentence: defaultdict[tuple[int, int], set[Fact]] = defaultdict(set)
        for start, finding in self.support.items():
            if finding.fact and not self.claims[start].is_operand:
                facts_by_sentence[self.answer.sentence_at(start)].add(finding.fact)
        confirmed = set().union(*facts_by_sentence.values())

        for start, claim in self.claims.items():
            finding = self.finding_for(claim.figure)
            if finding.verdict != "unsourced" or finding.working or finding.fact or start in self.results:
                continue
            if start in self.misplaced:  # it may be right, for a reason that the answer does not give
                continue
            if claim.figure.currency:  # a mistaken amount may also leave out its "million"
                claim = replace(claim, scales=frozenset(USUAL_SCALES))
            fact = None
            if claim.is_operand and not is_constant(claim.figure):
                fact = miscopied_fact(claim, self.index, confirmed=())
            elif not claim.is_operand:
                in_sentence = facts_by_sentence[self.answer.sentence_at(start)]
                fact = contradicting_cell(claim, self.index, confirmed, in_sentence)
                fact = fact or miscopied_fact(claim, self.index, confirmed)
            if fact and not may_differ_only_in_scale(claim, fact):
                self.mistakes[start] = unless_doubtful(finding_from(fact, "near_miss"), self.index)


def is_row_number(claim: Claim, index: FactIndex) -> bool:
    """The 17 of "Store 17" names a row of the evidence, and states nothing."""
    figure = claim.figure
    follows_name = re.search(rf"\b[A-Z]\w+ #?{re.escape(figure.text)}\b", claim.statement.sentence)
    return figure.is_bare and figure.text in index.identifiers and bool(follows_name)


def needs_source(claim: Claim) -> bool:
    figure = claim.figure
    return not (figure.is_year or figure.is_lone_digit or (claim.is_operand and is_constant(figure)))
