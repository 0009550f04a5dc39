"""Findings in words, for a person and for the model."""

from ..results.verdicts import Evidence, Kind
from .checks.findings import Finding
from .reading.facts import Fact
from .reading.pieces import Piece

MAX_FOUND_CHARS = 60
MAX_SENTENCE_CHARS = 400
MAX_OBJECTIONS = 12
OPENINGS = {"formula": "Equal to", "quotation": "Word for word in", "page": "Found in", "link": "From"}
CORRECT_IT = (
    "Give the whole answer again with these put right, and whatever follows from them. Use a tool if you "
    "need one. If the check is mistaken, keep what you wrote. Do not mention the check."
)


def label(finding: Finding, kind: Kind) -> str:
    """All of a finding in one sentence."""
    text = describe_verdict(finding, kind)
    if finding.rests_on:
        text += f". It rests on {', '.join(finding.rests_on)}, with no source"
    return text


def citation(finding: Finding) -> str:
    """Where a matched value is, for a reader who has only the answer: the source, then the place in it."""
    piece, fact = finding.piece, finding.fact
    if finding.verdict != "matched" or piece is None or not (piece.is_from_tool or piece.source.path):
        return ""
    source = piece.source
    text = name_of(piece)
    if source.link:
        text = f"{source.title or text}, {source.link}"
    elif not source.path:  # such as "the maths result". A file's name keeps its case.
        text = text[:1].upper() + text[1:]
    if source.calculation:
        calculation = f"{source.calculation.read_as} → {source.calculation.result}"
        text += f": {shorten(calculation, MAX_SENTENCE_CHARS)}"
    elif fact and fact.about.row_id and row_and_column(fact):
        text += f": {', '.join(row_and_column(fact))}"
    elif fact:
        text += sentence_of(fact)
    if fact and finding.is_rounded:
        text += f". Rounded from {shorten(finding.found, MAX_FOUND_CHARS)}{measure_of(fact)}"
    return text


def describe_verdict(finding: Finding, kind: Kind) -> str:
    if finding.verdict == "slip":
        return (
            f"Does not add up: {finding.working} = {finding.found}"
            if finding.working
            else "This step is false"
        )
    if finding.working:
        return f"Recomputed: {finding.working} {'≈' if finding.is_rounded else '='} {finding.found}"
    if finding.from_picture and finding.piece:
        place = place_of(finding.fact) if finding.fact else name_of(finding.piece)
        found = shorten(finding.found, MAX_FOUND_CHARS)
        return f"Not checked: {place} seems to have {found}, but may be misread"
    if finding.from_picture:
        return "Read from a picture, it seems, where it cannot be checked"
    if finding.piece and finding.doubt:
        place = place_of(finding.fact) if finding.fact else name_of(finding.piece)
        found = shorten(finding.found, MAX_FOUND_CHARS) if finding.fact else "these words"
        return f"Not confirmed: {place} has {found}, but {finding.doubt}"
    if not finding.piece:
        return (
            "This page was not read" if kind == "page" else "Not confirmed by any result or by your messages"
        )
    if finding.verdict == "near_miss":
        return describe_mistake(finding, finding.piece, kind)
    if not finding.fact:
        return f"{OPENINGS[kind]} {name_of(finding.piece)}"
    place = place_of(finding.fact)
    if finding.is_rounded:
        return f"Rounded from {shorten(finding.found, MAX_FOUND_CHARS)} in {place}{sentence_of(finding.fact)}"
    return place if finding.fact.about.row_id else f"From {place}{sentence_of(finding.fact)}"


def describe_mistake(finding: Finding, piece: Piece, kind: Kind) -> str:
    if kind == "page":
        return f"What this cites is in {name_of(piece)}"
    if kind == "quotation" and not finding.found:
        return "These words are in nothing that was read"
    if kind == "quotation":
        return f"Differs from {name_of(piece)}, which has “{finding.found}”"
    if not finding.fact:
        return f"Differs from {name_of(piece)}, which has {finding.found}"
    return f"Differs from {place_of(finding.fact)}, which has {finding.found}{measure_of(finding.fact)}"


def name_of(piece: Piece) -> str:
    if piece.edited:
        return f"{piece.source.name} (edited)"
    if piece.source.recognised:
        return f"{piece.source.name} (recognised from a picture)"
    return piece.source.name


def place_of(fact: Fact) -> str:
    """Such as "Total assets, 2023, page 61 of report.pdf"."""
    source = fact.piece.source
    if not fact.about.row_id:
        return name_of(fact.piece)
    where = name_of(fact.piece)
    if source.name == f"{source.path}, page {source.page}":
        where = where.replace(source.name, f"page {source.page} of {source.path}")
    return ", ".join([*row_and_column(fact), where])


def row_and_column(fact: Fact) -> list[str]:
    """Such as "Total assets" and "2023". One that has no name is left out."""
    about = fact.about
    row = about.name
    if not row and about.cell:
        row = f"Row {about.cell.row + 1}"
    column = about.heading
    if not any(str(year) in f"{row} {column}" for year in about.years):
        column = " ".join([column, *map(str, sorted(about.years))]).strip()
    return [part for part in (row, column) if part]


def sentence_of(fact: Fact) -> str:
    """The receipt for a figure in a source's prose is its sentence."""
    if fact.about.is_cell or not fact.piece.is_from_tool or fact.about.name == fact.figure.text:
        return ""
    return f": “{shorten(fact.about.name, MAX_SENTENCE_CHARS)}”"


def measure_of(fact: Fact) -> str:
    """The unit or the scale that the figure's own text lacks."""
    if fact.figure.unit:
        return f" {fact.figure.unit}"
    names = {3: " (in thousands)", 6: " (in millions)", 9: " (in billions)"}
    if len(fact.about.scales) == 1 and fact.about.row_id and not (fact.figure.scale or fact.is_percentage):
        return names.get(min(fact.about.scales), "")
    return ""


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"


def objections(found: Evidence) -> str:
    """What the model is told if its answer is to be sent back. A sound answer gets nothing."""
    faults = list(
        dict.fromkeys(f'- You wrote "{mark.text}". {mark.label}.' for mark in found.marks if mark.is_wrong)
    )
    if not faults:
        return ""
    lines = ["A check of your answer found:", *faults[:MAX_OBJECTIONS]]
    if len(faults) > MAX_OBJECTIONS:
        lines.append(f"- And {len(faults) - MAX_OBJECTIONS} more.")
    return "\n".join([*lines, CORRECT_IT])
