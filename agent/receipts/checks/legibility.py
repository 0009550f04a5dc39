"""Withholding a verdict that would rest on text that may have been misread from a picture."""

from dataclasses import replace

from ..reading.facts import Fact
from .findings import Finding
from .index import FactIndex


def withheld(finding: Finding) -> Finding:
    """The finding as neither right nor wrong. It keeps its place, so that a person can look at the page."""
    return replace(finding, verdict="unsourced", from_picture=True)


def is_doubtful(fact: Fact) -> bool:
    return fact.piece.has_doubtful_number(fact.figure.text)


def unless_doubtful(finding: Finding, index: FactIndex) -> Finding:
    """A figure is confirmed only by a clear one. To be contradicted, its row and heading must be clear too.

    Otherwise an answer that has the true value of a misread cell might be blamed for differing from the next.
    """
    fact = finding.fact
    if not fact or not fact.piece.source.doubtful:
        return finding
    if is_doubtful(fact):
        return withheld(finding)
    if finding.is_wrong:
        row = [other.figure.text for other in index.by_piece[fact.piece] if other.is_in_row_of(fact)]
        if fact.piece.has_doubtful_number(" ".join([fact.about.name, fact.about.heading, *row])):
            return withheld(finding)
    return finding
