"""What a reader is told about each mark: a warning right after it, a footnote, both or neither.

A footnote alone means that the figure is confirmed. Any other figure has a warning in words, which survives
printing in black and white and pasting as plain text.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ..results.verdicts import Mark


class Annotation(NamedTuple):
    warning: str = ""
    footnote: str = ""
    is_wrong: bool = False


def annotate(marks: Sequence[Mark]) -> list[Annotation]:
    """The annotations for marks that stand at one place. A formula or a link may have several marks."""
    annotations = []
    for mark in marks:
        warning, footnote, is_wrong = annotation_for(mark)
        if len(marks) > 1:  # say which of the figures is meant
            warning = f"{mark.text} {warning}" if warning else ""
            footnote = f"{mark.text}: {footnote}" if footnote else ""
        annotation = Annotation(without_latex(warning), without_latex(footnote), is_wrong)
        if annotation not in annotations:
            annotations.append(annotation)
    return annotations


def without_latex(text: str) -> str:
    r"""A figure inside a formula is written as 1{,}234 or 5\%. Make those 1,234 and 5%."""
    return text.replace("{,}", ",").replace("\\%", "%").replace("\\$", "$")


def annotation_for(mark: Mark) -> Annotation:
    if mark.is_wrong:
        return Annotation("wrong", f"Wrong. {with_operands(mark)}", is_wrong=True)
    if mark.verdict == "unsourced":
        has_explanation = mark.from_picture or mark.working or mark.found
        return Annotation("unconfirmed", f"Unconfirmed. {with_operands(mark)}" if has_explanation else "")
    if mark.rests_on:
        source = f"{mark.citation}. It rests on {', '.join(mark.rests_on)}, with no source"
        return Annotation("rests on an unconfirmed figure", source if mark.citation else with_operands(mark))
    return Annotation("edited source" if mark.edited else "", source_of(mark))


def source_of(mark: Mark) -> str:
    if mark.verdict == "derived":
        return with_operands(mark)
    if mark.kind in ("link", "page"):  # it names its source itself
        return ""
    # A value that the user typed has no call. A mark in an older log, or in a share link, has only a label.
    return mark.citation or (mark.label if mark.call_id else "")


def with_operands(mark: Mark) -> str:
    """A mark's label, and then where each input of its calculation is from."""
    sources = [f"{operand.text}: {operand.label}" for operand in mark.operands if operand.call_id]
    return ". ".join([mark.label, *sources])
