"""Findings in words, for a person and for the model."""

from ..results.verdicts import Evidence, Kind
from .turn import Finding

LONGEST_QUOTE = 60
MOST_OBJECTIONS = 12


def label(finding: Finding, kind: Kind = "figure") -> str:
    said = statement(finding, kind)
    if not finding.rests_on:
        return said
    return f"{said}. It rests on {', '.join(finding.rests_on)}, with no source"


def statement(finding: Finding, kind: Kind) -> str:
    source, found = finding.source, finding.found
    if finding.working:
        worked = f"{finding.working} {'≈' if finding.rounded and finding.verdict != 'slip' else '='} {found}"
        return f"Does not add up: {worked}" if finding.verdict == "slip" else f"Recomputed: {worked}"
    if finding.from_picture:
        return "Read from a picture, it seems, where it cannot be checked"
    if not source:
        return "This page was not read" if kind == "page" else "Not found in any result or in your messages"
    name = source.name + (" (edited)" if source.edited else "")
    if finding.verdict == "near_miss":
        if kind == "page":
            return f"What this cites is in {name}"
        if kind == "quotation":
            return (
                f"Differs from {name}, which has “{found}”"
                if found
                else "These words are in nothing that was read"
            )
        return f"Differs from {name}, which has {found}"
    if cell := source.cell(finding.at) if kind == "figure" else None:
        name += f", row {cell.row + 1}" + (f", {cell.heading}" if cell.heading else "")
    if finding.rounded:
        return f"Rounded from {found[:LONGEST_QUOTE]}{'…' * (len(found) > LONGEST_QUOTE)} in {name}"
    return {"formula": "Equal to ", "quotation": "Word for word in ", "page": "Found in "}.get(
        kind, "From "
    ) + name


def objections(found: Evidence) -> str:
    """What the model is told if its answer is to be sent back. A sound answer gets nothing."""
    faults = dict.fromkeys(
        f'- You wrote "{mark.text}". {mark.label}.' for mark in found.marks if mark.is_wrong
    )
    if not faults:
        return ""
    more = [f"- And {len(faults) - MOST_OBJECTIONS} more."] * (len(faults) > MOST_OBJECTIONS)
    ask = (
        "Give the whole answer again with these put right, and whatever follows from them. Use a tool if you "
        "need one. If the check is mistaken, keep what you wrote. Do not mention the check."
    )
    return "\n".join(["A check of your answer found:", *list(faults)[:MOST_OBJECTIONS], *more, ask])
