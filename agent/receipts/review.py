"""Reviewing one answer: read the evidence and the answer, run each check, and make the marks."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from .. import history
from ..events import Event, Reply, ToolResult, UserMessage
from ..results.citations import citations_in_place
from ..results.links import address
from ..results.reading import pictures_for_model
from ..results.verdicts import Evidence, Mark, Page
from ..tool import Tool
from . import wording
from .checks.calculations import Calculations
from .checks.figures import FigureCheck
from .checks.findings import AnswerSpan, Finding, Findings
from .checks.formulas import check_formulas
from .checks.index import FactIndex
from .checks.links import check_links
from .checks.pages import check_pages
from .checks.quotations import check_quotations
from .coverage import describe_coverage
from .places import place_of
from .reading.answer_text import AnswerText
from .reading.claims import Claim, find_claims
from .reading.formulas import WrittenFormula, find_formulas
from .reading.page_references import PageReference, find_page_references
from .reading.pieces import Piece, find_pieces

MAX_JUDGED_RESULTS = 4
MAX_EARLIER_CHARS = 600_000  # a little more than a model is shown before its history is summarised
RAISED_AFTER_PATTERN = re.compile(r"(?:\^[{(]?|<sup>)[-−]?\d|⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]")
logger = logging.getLogger(__name__)


def evidence(events: Sequence[Event], answer: Reply) -> Evidence:
    """The verdicts that the log holds for an answer or, if it was not reviewed, fresh ones."""
    return history.review_of(events, answer) or review(events, answer, {})


def review(events: Sequence[Event], reply: Reply, tools: Mapping[str, Tool]) -> Evidence:
    """The receipts for one answer, from the events before it. `tools` judge formulas."""
    earlier = events[: reply.seq]
    turn_start = len(earlier) - len(history.this_turn(earlier))
    citations = reply.citations + citations_in_place(reply.text)
    all_pieces = find_pieces(earlier)
    pieces = recent_or_cited(all_pieces, turn_start, {citation.label for citation in citations})
    index = FactIndex(pieces, turn_start)
    answer = AnswerText(reply.text, citations, last_question(earlier))
    formulas = find_formulas(answer)
    references = find_page_references(answer)
    claims = [with_cited_pages(claim, references, pieces) for claim in find_claims(answer)]
    claims = [claim for claim in claims if not is_coefficient(claim, formulas)]
    saw_picture = has_picture(earlier, results_from=0)

    findings = FigureCheck(answer, claims, index).run()
    findings = without_parts_of_powers(findings, reply.text)
    findings |= check_links(answer, pieces)
    findings |= check_quotations(answer, pieces, saw_picture)
    findings |= check_pages(references, findings, pieces)
    findings |= judge_formulas(formulas, findings, index, tools, earlier)
    findings = outermost(findings)
    calculations = Calculations(index, findings)
    findings = {span: calculations.with_inputs(finding) for span, finding in findings.items()}
    maths = calculations.of_this_turn(findings, has_unchecked_result(claims, formulas, findings))
    # A picture on some page of an earlier turn is too slight a reason to say that a figure came from it.
    has_recent_picture = has_picture(earlier, results_from=turn_start)
    findings = explain_unsourced(findings, has_recent_picture, bool(history.finished_calls(earlier)))

    marks = [make_mark(span, finding, reply.text) for span, finding in findings.items()]
    labels_cited = {claim.figure.start: claim.cited for claim in claims}
    marks = [with_cited_place(mark, labels_cited.get(mark.start, frozenset()), pieces) for mark in marks]
    cited = [finding.piece for finding in findings.values() if finding.piece]
    return Evidence(
        marks=tuple(marks),
        pages=web_pages_used(index, findings),
        maths=maths,
        coverage=describe_coverage(earlier, all_pieces, cited),
    )


def recent_or_cited(pieces: list[Piece], turn_start: int, cited: set[int]) -> list[Piece]:
    """Leave out old results that are not cited, so that a check takes no longer as a conversation grows."""
    kept = []
    earlier_chars = 0
    for piece in reversed(pieces):
        is_old_result = piece.is_from_tool and piece.seq < turn_start
        if not is_old_result or earlier_chars < MAX_EARLIER_CHARS or piece.label in cited:
            kept.append(piece)
            earlier_chars += len(piece.text) if is_old_result else 0
    return kept[::-1]


def last_question(events: Sequence[Event]) -> str:
    questions = [message.text for message in history.of_type(UserMessage, events) if message.scope is None]
    return questions[-1] if questions else ""


def has_picture(events: Sequence[Event], results_from: int) -> bool:
    is_attached = any(message.pictures for message in history.of_type(UserMessage, events))
    results = history.of_type(ToolResult, events[results_from:])
    return is_attached or any(pictures_for_model(result) for result in results)


def with_cited_pages(claim: Claim, references: list[PageReference], pieces: list[Piece]) -> Claim:
    """Writing "page 61" beside a figure cites that page, just as its label does."""
    given = [reference for reference in references if claim.figure.start in reference.scope]
    labels = {piece.label for piece in pieces if piece.label and any(each.names(piece) for each in given)}
    return replace(claim, cited=claim.cited | labels)


def is_coefficient(claim: Claim, formulas: list[WrittenFormula]) -> bool:
    return any(claim.figure.start in side for formula in formulas for side in formula.algebra)


def without_parts_of_powers(findings: Findings, text: str) -> Findings:
    """A source's 10 does not confirm 10³. Only in a sum that was recomputed is the 10 a figure of its own."""
    workings = " ".join(finding.working for finding in findings.values())
    kept = {}
    for span, finding in findings.items():
        is_base = RAISED_AFTER_PATTERN.match(text, span.end)
        is_exponent = text[: span.start].rstrip("{(-−").endswith(("^", "<sup>"))
        if not (is_base or is_exponent) or text[span.start : span.end] in workings:
            kept[span] = finding
    return kept


def judge_formulas(
    formulas: list[WrittenFormula],
    figures: Findings,
    index: FactIndex,
    tools: Mapping[str, Tool],
    events: Sequence[Event],
) -> Findings:
    judges = {}
    for piece in reversed(index.pieces):
        tool = tools.get(piece.call.name) if piece.call else None
        if tool and tool.judge and index.is_from_this_turn(piece):
            judges[piece] = tool.judge

    def judge(piece: Piece, formula: str) -> str | None:
        result = events[piece.seq]
        assert isinstance(result, ToolResult)
        try:
            return judges[piece](result.output, formula)
        except Exception:  # the formula then has no mark
            logger.debug("A formula could not be judged.", exc_info=True)
            return None

    # A formula that is an operand of a sum, as the 3/4 of "3/4 × 80" is, has been checked with that sum.
    in_sums = " ".join(finding.working for finding in figures.values())
    candidates = [
        each for each in formulas if each.is_symbolic and not (each.text in in_sums and not each.algebra)
    ]
    return check_formulas(candidates, list(judges)[:MAX_JUDGED_RESULTS], judge)


def outermost(findings: Findings) -> Findings:
    """The findings in order, without those inside a quotation or a formula that has its own."""
    kept = {}
    end = 0
    for span in sorted(findings, key=lambda span: (span.start, -span.end, span.kind == "figure")):
        if span.start >= end:
            kept[span] = findings[span]
            end = span.end
    return kept


def has_unchecked_result(claims: list[Claim], formulas: list[WrittenFormula], findings: Findings) -> bool:
    """Whether the answer has a lone digit or a formula with no mark, which may be its result."""
    starts = [claim.figure.start for claim in claims if claim.figure.is_lone_digit]
    starts += [formula.start for formula in formulas if formula.is_symbolic]
    return any(not any(span.start <= start < span.end for span in findings) for start in starts)


def explain_unsourced(findings: Findings, saw_picture: bool, has_results: bool) -> Findings:
    explained = {}
    for span, finding in findings.items():
        if finding.verdict != "unsourced":
            explained[span] = finding
        elif saw_picture and span.kind != "link":
            explained[span] = finding if finding.working else replace(finding, from_picture=True)
        elif has_results:  # with none, the model speaks from memory, and every figure would be marked
            explained[span] = finding
    return explained


def make_mark(span: AnswerSpan, finding: Finding, answer: str) -> Mark:
    return Mark(
        start=span.start,
        end=span.end,
        kind=span.kind,
        text=answer[span.start : span.end],
        verdict=finding.verdict,
        call_id=finding.piece.call_id if finding.piece else None,
        found=finding.found,
        edited=bool(finding.piece and finding.piece.edited),
        label=wording.label(finding, span.kind),
        citation=wording.citation(finding),
        working=finding.working,
        operands=finding.operands,
        rests_on=finding.rests_on,
        from_picture=finding.from_picture,
        cell=finding.fact.about.cell if finding.fact else None,
        place=place_of(finding),
    )


def with_cited_place(mark: Mark, labels: frozenset[int], pieces: list[Piece]) -> Mark:
    """Lead from an unconfirmed figure to the page that it cites, so that the reader can look for it there."""
    if mark.kind != "figure" or mark.verdict != "unsourced" or mark.call_id or mark.working:
        return mark
    for piece in pieces:
        if piece.label in labels and (place := place_of(Finding("unsourced", piece))):
            return mark.model_copy(update={"call_id": piece.call_id, "place": place})
    return mark


def web_pages_used(index: FactIndex, findings: Findings) -> tuple[Page, ...]:
    """Those that were opened or drawn on. If the answer points to none, all that the searches showed."""
    recent = [piece for piece in index.pieces if piece.source.link and index.is_from_this_turn(piece)]
    opened = [piece for piece in recent if not piece.source.snippet]
    drawn_on = [each.piece for each in findings.values() if each.piece and each.piece.source.link]
    pages: dict[str, Page] = {}
    for piece in opened + drawn_on or recent:
        page = Page(title=piece.source.title, link=piece.source.link, call_id=piece.call_id or "")
        pages.setdefault(address(page.link), page)
    return tuple(pages.values())
