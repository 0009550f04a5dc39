"""Checking each reference to a page against where the figures and quotations before it really are."""

import re

from ..reading.page_references import PageReference
from ..reading.pieces import Piece
from .findings import UNSOURCED, AnswerSpan, Finding, Findings
from .quotations import may_hold

MIN_TELLING_CHARS = 3  # a shorter figure is on every page


def check_pages(references: list[PageReference], findings: Findings, pieces: list[Piece]) -> Findings:
    if not any(isinstance(piece.source.page, int) for piece in pieces):
        return {}
    checked = {}
    for reference in references:
        companions = [other for other in references if other.scope == reference.scope]
        all_cited = [piece for piece in pieces if any(other.names(piece) for other in companions)]
        if finding := check_reference(reference, findings, pieces, all_cited):
            checked[AnswerSpan(reference.start, reference.end, "page")] = finding
    return checked


def check_reference(
    reference: PageReference, findings: Findings, pieces: list[Piece], all_cited: list[Piece]
) -> Finding | None:
    """`all_cited` has the pages of every reference that is given for the same words.

    One page may have the number as its position, and another as its printed number. The first is preferred,
    unless only the second has what is cited.
    """
    pages = [piece for piece in pieces if reference.names(piece)]
    by_position = [page for page in pages if page.source.page in reference.numbers]
    by_printed_number = []
    elsewhere = []
    for span, finding in findings.items():
        piece = finding.piece
        if span.start not in reference.scope or not piece or not isinstance(piece.source.page, int):
            continue
        if piece in by_position:
            return Finding("matched", piece)
        if piece in pages:
            for page in by_position:
                if page.document == piece.document and has(page, span, finding):
                    return Finding("matched", page)
            by_printed_number.append(piece)
        is_telling = finding.verdict == "matched" and len(finding.found) >= MIN_TELLING_CHARS
        if is_telling and not any(has(page, span, finding) for page in all_cited):
            elsewhere.append(piece)
    if by_printed_number:
        return Finding("matched", by_printed_number[0])
    if elsewhere and not any(page.source.recognised for page in pages):  # or it may be there, misread
        return Finding("near_miss", elsewhere[0], found=f"page {elsewhere[0].source.page}")
    return None if pages else UNSOURCED


def has(page: Piece, span: AnswerSpan, finding: Finding) -> bool:
    if span.kind == "quotation":
        return may_hold(page, finding.found)
    digits = re.escape(finding.found.strip("(-)"))
    return bool(re.search(rf"(?<![\d.,]){digits}(?![.,]?\d)", page.text))
