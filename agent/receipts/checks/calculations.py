"""Reporting on the calculations that tools made for an answer.

A right calculation can still mislead in two ways. The model may have invented one of its inputs, or the
answer may say something other than its result.
"""

import re
from dataclasses import replace
from decimal import Decimal

from ...results.verdicts import Maths
from ..reading.claims import bare_claim
from ..reading.facts import Fact
from ..reading.numbers import POINT_STYLE, Figure, find_figures
from ..reading.pieces import Piece, leaves
from ..reading.statements import find_quantities
from .figures import MAX_RESTS_ON
from .findings import Finding, Findings
from .index import FactIndex
from .legibility import is_doubtful
from .operands import is_constant
from .values import size_agreement

CONTRADICTED = "differs from the answer"
HAS_MISTAKE = "the answer has a mistake"
NOT_STATED = "not stated in the answer"


class Calculations:
    def __init__(self, index: FactIndex, findings: Findings) -> None:
        self.index = index
        self.pieces = [piece for piece in index.pieces if piece.source.calculation]
        derived = [finding.found for finding in findings.values() if finding.verdict == "derived"]
        self.derived = {figure.number for text in derived for figure in find_figures(text, False)}
        self.unsourced_inputs: dict[Piece, tuple[str, ...]] = {}
        self.used_by_later_ones: set[Piece] = set()
        for piece in self.pieces:
            self.unsourced_inputs[piece] = self.trace_inputs(piece)

    def trace_inputs(self, piece: Piece) -> tuple[str, ...]:
        """The inputs that no earlier fact gave, including those of the earlier calculations that it uses."""
        unsourced: list[str] = []
        for figure in inputs_of(piece):
            facts = [fact for form in forms_of(figure) for fact in self.facts_giving(form, piece)]
            self.used_by_later_ones.update(fact.piece for fact in facts)
            if facts:
                inherited = [self.unsourced_inputs.get(fact.piece, ()) for fact in facts]
                unsourced.extend(sorted(inherited, key=len)[0])
            elif not is_constant(figure) and figure.number not in self.derived:
                unsourced.append(figure.text)
        return tuple(dict.fromkeys(unsourced))[:MAX_RESTS_ON]

    def facts_giving(self, figure: Figure, piece: Piece) -> list[Fact]:
        claim = replace(bare_claim(figure), is_operand=True)
        earlier = [fact for fact in self.index.with_digits_of(figure) if fact.piece.seq < piece.seq]
        return [fact for fact in earlier if size_agreement(claim, fact) and not is_doubtful(fact)]

    def with_inputs(self, finding: Finding) -> Finding:
        if finding.is_sound and finding.piece and finding.piece in self.unsourced_inputs:
            return replace(finding, rests_on=self.unsourced_inputs[finding.piece])
        return finding

    def of_this_turn(self, findings: Findings, has_unchecked_result: bool) -> tuple[Maths, ...]:
        reports = []
        for piece in self.pieces:
            if self.index.is_from_this_turn(piece) and piece.call and piece.source.calculation:
                report = Maths(
                    call_id=piece.call.id,
                    check=self.check_beside_answer(piece, findings, has_unchecked_result),
                    edited=piece.edited,
                    rests_on=self.unsourced_inputs[piece],
                    **piece.source.calculation.model_dump(),
                )
                reports.append(report)
        return tuple(reports)

    def check_beside_answer(self, piece: Piece, findings: Findings, has_unchecked_result: bool) -> str:
        """The tool's own "verified", unless it would seem to vouch for an answer that differs."""
        about_it = [finding for finding in findings.values() if finding.piece is piece]
        if any(finding.is_wrong for finding in about_it):
            return CONTRADICTED
        if any(finding.is_wrong for finding in findings.values()):
            return HAS_MISTAKE
        is_used = any(finding.is_sound for finding in about_it) or piece in self.used_by_later_ones
        has_other_result = has_unchecked_result or not all(finding.is_sound for finding in findings.values())
        return NOT_STATED if has_other_result and not is_used else piece.badge


def inputs_of(piece: Piece) -> list[Figure]:
    if not piece.call or piece.call.edited:
        return []
    text = " ".join(text for _, text in leaves(piece.call.inputs))
    return find_quantities(re.sub(r"[\d.,]+", space_out_arguments, text), False)


def space_out_arguments(digits: re.Match[str]) -> str:
    """The commas of 250,000 group its digits, but those of 12,360,250000 separate three arguments."""
    is_one_number = POINT_STYLE.fullmatch(digits[0].strip(","))
    return digits[0] if is_one_number else digits[0].replace(",", ", ")


def forms_of(figure: Figure) -> list[Figure]:
    """A rate of 5% goes into a calculation as 0.05, 1.05 or 0.95."""
    if not 0 < figure.number < 2 or figure.number == 1 or figure.percent:
        return [figure]
    rate = (abs(figure.number - 1) * Decimal(100)).normalize()
    return [figure, replace(figure, number=rate, percent=True)]
