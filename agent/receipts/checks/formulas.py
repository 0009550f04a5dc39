"""Checking formulas. Each is compared as a whole with a result, by the tool that made that result."""

import re
from collections.abc import Callable
from difflib import SequenceMatcher

from ..reading.formulas import WrittenFormula
from ..reading.pieces import Piece
from .findings import UNSOURCED, AnswerSpan, Finding, Findings

Judge = Callable[[Piece, str], str | None]
MAX_JUDGEMENTS = 16
MAX_COMPARED_CHARS = 300
MIN_LIKENESS_TO_GARBLE = 0.8
# The words before a formula that offer it as the result, and those that show it to be something else.
OFFERED_PATTERN = re.compile(
    r"\b(?:is|are|equals?|gives?|get|obtain|answer|result|solutions?|so|thus|therefore|hence|to|as)\b[\s:*,]*\Z"
    r"|(?:\A|\n)[\s*]*\Z",
    re.IGNORECASE,
)
CONCLUSION_PATTERN = re.compile(r"answer|result|therefore|thus|hence|\bso\b", re.IGNORECASE)
ASIDE_PATTERN = re.compile(
    r"\b(?:let|rule|where|recall|us(?:e|ing)|substitut\w+|if|example|check|formula|identity|not|general|term"
    r"|first|next)\b",
    re.IGNORECASE,
)
# Words that show even the answer's last formula to be something other than its result.
SUPPOSITION_PATTERN = re.compile(r"\b(?:let|if|suppose|example|check|try|not|where)\b", re.IGNORECASE)
# Words that show a false step to be quoted as a mistake, and not claimed.
DENIAL_PATTERN = re.compile(
    r"\b(?:not|wrong\w*|incorrect\w*|mistake\w*|tempt\w+|you wrote)\b|n['’]t", re.IGNORECASE
)


def check_formulas(formulas: list[WrittenFormula], results: list[Piece], judge: Judge) -> Findings:
    findings = {}
    stated: dict[Piece, WrittenFormula] = {}  # the results that the answer gives rightly
    differing = []
    for formula, judgements in judge_all(formulas, results, judge).items():
        by_judgement = {judgement: piece for piece, judgement in reversed(judgements.items())}
        if piece := by_judgement.get("same"):
            stated.setdefault(piece, formula)
            findings[span_of(formula)] = Finding("matched", piece, found=result_of(piece))
        elif "false" in by_judgement and not DENIAL_PATTERN.search(formula.lead):
            findings[span_of(formula)] = Finding("slip")
        elif "step" not in by_judgement:
            differing += [(formula, piece) for piece in results if judgements[piece] == "differs"]

    # Each result accuses at most one formula: the one that is most like it.
    accusers = set()
    for formula, piece in sorted(differing, key=lambda pair: -likeness(pair[0].text, result_of(pair[1]))):
        is_free = piece not in accusers and span_of(formula) not in findings
        if is_free and is_offered_as_result(formula, formula is formulas[-1], stated.get(piece)):
            accusers.add(piece)
            findings[span_of(formula)] = Finding("near_miss", piece, found=result_of(piece))
        elif piece not in stated:  # its numbers may be the result's, in the wrong places
            findings.setdefault(span_of(formula), UNSOURCED)
    return findings


def judge_all(
    formulas: list[WrittenFormula], results: list[Piece], judge: Judge
) -> dict[WrittenFormula, dict[Piece, str | None]]:
    """The last formulas come first, since that is where a result stands and the judgements are limited."""
    if not results:
        return {}
    count = max(MAX_JUDGEMENTS // len(results), 1)
    return {each: {piece: judge(piece, each.text) for piece in results} for each in formulas[::-1][:count]}


def is_offered_as_result(formula: WrittenFormula, is_last: bool, stated: WrittenFormula | None) -> bool:
    is_boxed = "\\boxed" in formula.text
    if is_last and stated is None and "=" in formula.text and not SUPPOSITION_PATTERN.search(formula.lead):
        return True  # nothing else in the answer can be its result
    if not is_boxed and (not OFFERED_PATTERN.search(formula.lead) or ASIDE_PATTERN.search(formula.lead)):
        return False
    if stated is None:
        return True
    # The result is given rightly elsewhere, so only a conclusion that garbles it is a mistake.
    is_conclusion = is_last and (is_boxed or bool(CONCLUSION_PATTERN.search(formula.lead)))
    return is_conclusion and likeness(formula.text, stated.text) > MIN_LIKENESS_TO_GARBLE


def span_of(formula: WrittenFormula) -> AnswerSpan:
    return AnswerSpan(formula.start, formula.end, "formula")


def result_of(piece: Piece) -> str:
    return piece.source.calculation.result if piece.source.calculation else piece.text[:MAX_COMPARED_CHARS]


def likeness(one: str, other: str) -> float:
    """How alike the last sides of two formulas are, from 0 to 1."""
    last_sides = [text.rpartition("=")[2][:MAX_COMPARED_CHARS] for text in (one, other)]
    first, second = (re.sub(r"\\boxed|[\s*^\\{}()]", "", side) for side in last_sides)
    return SequenceMatcher(None, first, second).ratio()
