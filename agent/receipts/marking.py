"""An answer's receipts, worded for a person."""

from collections.abc import Mapping, Sequence

from .. import history
from ..events import Event, Reply, Review, ToolResult
from ..links import Link, address
from ..tool import Tool
from ..verdicts import Evidence, Mark, Page, PageImage
from .claims import claims
from .figures import Figure
from .ledger import ledger_of
from .sources import Source
from .tracing import Finding, Turn, trace_figure, trace_link

LONGEST_QUOTE = 60


def evidence(events: Sequence[Event], answer: Reply) -> Evidence:
    """The verdicts that the log holds for an answer or, if it was not reviewed, fresh ones."""
    return history.review_of(events, answer) or review(events, answer, {})


def page_images(events: Sequence[Event]) -> dict[str, PageImage]:
    """Every cited page that a log holds, by the key that a mark's `image` gives."""
    return {image.key: image for each in history.of_kind(Review, events) for image in each.images}


def objections(found: Evidence) -> str:
    """What the model is told if its answer is to be sent back."""
    wrong = [f"- {mark.text}: {mark.label}" for mark in found.marks if mark.verdict == "near_miss"]
    return (
        "\n".join(["A check of your answer found:", *wrong, "Give the whole answer again."]) if wrong else ""
    )


def review(events: Sequence[Event], answer: Reply, tools: Mapping[str, Tool]) -> Evidence:
    """The receipts for one answer, from the events before it."""
    earlier = events[: answer.seq]
    this_turn = history.this_turn(earlier)
    start = len(earlier) - len(this_turn)
    stated, cited = claims(answer.text)
    findings: list[tuple[Figure | Link, Finding | None]] = []
    with ledger_of(earlier) as ledger:
        readings = ledger.during(start, len(earlier))
        seen = [sighting for reading in readings for sighting in reading.sightings]
        turn = Turn(ledger, readings, seen, start, len(earlier), answer.at.year)
        findings += [(claim.figure, trace_figure(claim, turn)) for claim in stated]
        findings += [(link, trace_link(link, turn)) for link in cited]
    # Without tools the model speaks from memory, and every figure would be marked.
    used_tools = bool(history.of_kind(ToolResult, this_turn))
    kept = [(span, f) for span, f in findings if f and (used_tools or f.verdict == "matched")]
    sources = list(dict.fromkeys(reading.source for reading in turn.readings))
    return Evidence(
        marks=tuple(sorted((mark(*pair) for pair in kept), key=lambda mark: mark.start)),
        pages=pages_used(sources, [finding.source for _, finding in kept if finding.source]),
        maths=tuple(source.maths for source in sources if source.maths),
    )


def mark(span: Figure | Link, finding: Finding) -> Mark:
    source = finding.source
    return Mark(
        start=span.start,
        end=span.end,
        text=span.text,
        kind="link" if isinstance(span, Link) else "figure",
        verdict=finding.verdict,
        call_id=source.call_id if source else None,
        found=finding.found,
        edited=bool(source and source.edited),
        label=label(finding),
    )


def label(finding: Finding) -> str:
    if not finding.source:
        return "Not found in any result or in your messages"
    name = finding.source.name + (" (edited)" if finding.source.edited else "")
    found = finding.found
    if finding.verdict == "near_miss":
        return f"Differs from {name}, which has {found}"
    if finding.rounded:
        return f"Rounded from {found[:LONGEST_QUOTE]}{'…' * (len(found) > LONGEST_QUOTE)} in {name}"
    return f"From {name}"


def pages_used(sources: list[Source], cited: list[Source]) -> tuple[Page, ...]:
    """Those opened or drawn on. If the answer points to none, all that the searches showed."""
    used = [source for source in sources if source.opened] + [source for source in cited if source.page]
    pages: dict[str, Page] = {}
    for source in used or sources:
        if source.page:
            pages.setdefault(address(source.page.link), source.page)
    return tuple(pages.values())
