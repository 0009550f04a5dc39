"""An answer's receipts: every check in turn, and the pages that bear them out."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from .. import history
from ..events import Event, Reply, Review, ToolResult
from ..results.links import address, links
from ..results.verdicts import Evidence, Mark, Page, PageImage
from ..tool import Tool
from .checking import Check
from .citations import cited_pages, quotations
from .claims import claims, without, without_code, without_furniture
from .formulas import formulas, judged
from .ledger import ledger_of
from .sources import Source
from .tracing import trace_link
from .turn import Finding, Span, Turn
from .wording import label

MOST_IMAGES = 6
logger = logging.getLogger(__name__)


def evidence(events: Sequence[Event], answer: Reply) -> Evidence:
    """The verdicts that the log holds for an answer or, if it was not reviewed, fresh ones."""
    return history.review_of(events, answer) or review(events, answer, {})


def page_images(events: Sequence[Event]) -> dict[str, PageImage]:
    """Every cited page that a log holds, by the key that a mark's `image` gives."""
    return {image.key: image for each in history.of_type(Review, events) for image in each.images}


def review(events: Sequence[Event], answer: Reply, tools: Mapping[str, Tool]) -> Evidence:
    """The receipts for one answer, from the events before it. `tools` judge formulas and show pages."""
    earlier = events[: answer.seq]
    this_turn = history.this_turn(earlier)
    prose = without_code(answer.text)
    algebra = formulas(answer.text, prose)
    text = without_furniture(prose)
    coefficients = without(text, (side for formula in algebra for side in formula.sides))
    stated = [each for each in claims(text) if coefficients[each.figure.start] != "\0"]
    with ledger_of(earlier) as ledger:
        turn = Turn(ledger, len(earlier) - len(this_turn), len(earlier), answer)
        check = Check(text, stated, turn)
        found = {Span(f.start, f.end, "figure"): each for f, each in check.run().items() if f.start >= 0}
        found |= {Span(link.start, link.end, "link"): trace_link(link, turn) for link in links(prose)}
        found |= quotations(prose, turn)
        found |= list(cited_pages(prose, found, turn))
        inputs = {source: check.unsourced_inputs(source) for source in turn.sources if source.maths}

    def judge(source: Source, formula: str) -> str | None:
        tool, result = tool_of(source, tools), earlier[source.seq]
        try:
            return (
                tool.judge(result.output, formula)
                if tool and tool.judge and isinstance(result, ToolResult)
                else None
            )
        except Exception:
            logger.debug("A formula could not be judged.", exc_info=True)
            return None

    results = [source for source in reversed(turn.sources) if (tool := tool_of(source, tools)) and tool.judge]
    for span, each in judged(algebra, results[:4], judge, answer.text):
        found[span] = replace(
            each, rests_on=inputs.get(each.source, ()) if each.source and each.is_sound else ()
        )
    # Without tools the model speaks from memory, and every figure would be marked.
    if not history.of_type(ToolResult, this_turn):
        found = {
            span: each for span, each in found.items() if each.verdict != "unsourced" or each.from_picture
        }
    kept = outermost(found)
    marks = {span: mark(span, each, answer.text) for span, each in kept.items()}
    images = add_pages(marks, kept, tools, earlier) if tools else ()
    return Evidence(
        marks=tuple(marks.values()),
        pages=pages_used(turn.sources, [each.source for each in kept.values() if each.source]),
        maths=tuple(s.maths.model_copy(update={"rests_on": loose}) for s, loose in inputs.items() if s.maths),
        images=images,
    )


def tool_of(source: Source, tools: Mapping[str, Tool]) -> Tool | None:
    return tools.get(source.call.name) if source.call else None


def outermost(found: dict[Span, Finding]) -> dict[Span, Finding]:
    """In order, and without what lies inside a quotation or a formula that has a mark of its own."""
    kept, end = {}, 0
    for span in sorted(found, key=lambda span: (span.start, -span.end, span.kind == "figure")):
        if span.start >= end:
            kept[span], end = found[span], span.end
    return kept


def mark(span: Span, finding: Finding, answer: str) -> Mark:
    source = finding.source
    return Mark(
        **span._asdict(),
        text=answer[span.start : span.end],
        verdict=finding.verdict,
        call_id=source.call.id if source and source.call else None,
        found=finding.found,
        edited=bool(source and source.edited),
        label=label(finding, span.kind),
        working=finding.working,
        operands=finding.operands,
        rests_on=finding.rests_on,
        from_picture=finding.from_picture,
        cell=source.cell(finding.at) if source and span.kind == "figure" else None,
    )


def add_pages(
    marks: dict[Span, Mark], found: dict[Span, Finding], tools: Mapping[str, Tool], events: Sequence[Event]
) -> tuple[PageImage, ...]:
    """Give marks their places on a document's pages, and return the images that the log does not yet hold."""
    on_page = defaultdict(list)
    for span, each in sorted(
        found.items(), key=lambda pair: (pair[1].is_sound, bool(pair[1].found.isdecimal()))
    ):
        source = each.source
        if (
            source
            and source.said.path
            and not source.edited
            and (each.found or span.kind == "page")
            and (tool := tool_of(source, tools))
            and tool.show
        ):
            on_page[source.said.path, source.said.page].append((span, source, tool.show))
    held, images = page_images(events), {}
    for entries in list(on_page.values())[:MOST_IMAGES]:
        _, source, show = entries[0]
        texts = list(dict.fromkeys(found[span].found for span, *_ in entries if span.kind != "page"))
        try:
            if not (shown := show(source.said.model_dump(), texts)):
                continue
            key = hashlib.sha256(shown["image"].encode()).hexdigest()[:16]
            image, boxes = (
                PageImage(key=key, name=source.name, image=shown["image"]),
                dict(zip(texts, shown["boxes"], strict=True)),
            )
            for span, *_ in entries:
                place = {"image": key, "boxes": boxes.get(found[span].found, ())}
                marks[span] = Mark.model_validate(dict(marks[span]) | place)
            images[key] = image
        except Exception:
            logger.debug("A page could not be shown.", exc_info=True)
    return tuple(image for key, image in images.items() if key not in held)


def pages_used(sources: list[Source], cited: list[Source]) -> tuple[Page, ...]:
    """Those opened or drawn on. If the answer points to none, all that the searches showed."""
    used = [source for source in sources if source.page and not source.said.snippet]
    pages: dict[str, Page] = {}
    for source in used + [source for source in cited if source.page] or sources:
        if source.page:
            pages.setdefault(address(source.page.link), source.page)
    return tuple(pages.values())
