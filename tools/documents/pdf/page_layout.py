"""Turning what stands on a page into paragraphs and tables, in reading order."""

from dataclasses import dataclass, field
from statistics import median

from ..document import Block, Paragraph
from ..marks import BLANK_MARK, SCAN_MARK, format_remark
from ..table import DocumentTable
from .aligned_tables import arranged_text, group_lines, read_aligned_table
from .captions import share_caption, take_caption_above, take_caption_below
from .chart_labels import find_chart_areas, take_chart_labels
from .drawings import Drawings
from .geometry import Box, bounding_box
from .hyphens import join_lines
from .lines import TextLine, find_lines
from .margins import Margins
from .page_content import PageContent
from .phrases import Phrase
from .regions import Item, PlacedBlock, find_regions, phrases_in
from .ruled_tables import take_ruled_tables


@dataclass
class Stretch:
    """A table or a remark, and the lines of text that come before it."""

    lines: list[TextLine] = field(default_factory=list)
    placed: PlacedBlock | None = None


def lay_out_page(content: PageContent, margins: Margins) -> list[Block]:
    in_margins = {phrase for line in margins.header + margins.footer for phrase in line.phrases}
    phrases = [phrase for phrase in content.phrases if phrase not in in_margins]
    chart_areas = find_chart_areas(content.drawings)
    tables, phrases = take_ruled_tables(phrases + content.turned_phrases, content.drawings, chart_areas)
    asides = [
        phrase
        for phrase in content.turned_phrases
        if phrase in phrases and not is_turned_heading(phrase, content)
    ]
    items: list[Item] = [*(phrase for phrase in phrases if phrase not in asides), *tables, *content.remarks]

    blocks: list[Block] = [Paragraph(SCAN_MARK)] if content.is_scan else []
    blocks += running_paragraphs("Header", margins.header)
    for region in find_regions(items, content.drawings.horizontal_rules):
        blocks += read_region(region, content.drawings, chart_areas)
    if asides:
        blocks.append(Paragraph("\n".join(phrase.text for phrase in asides)))
    blocks += running_paragraphs("Footer", margins.footer)
    return blocks or [Paragraph(BLANK_MARK)]


def is_turned_heading(phrase: Phrase, content: PageContent) -> bool:
    """Whether turned text stands in a row with more of it, as column headings do and a watermark does not."""
    others = [other for other in content.turned_phrases if other.overlap_x(phrase) < -phrase.size / 2]
    is_upright = phrase.width < phrase.size * 2 and len(phrase.words) <= 6
    return is_upright and any(abs(other.bottom - phrase.bottom) < 1 for other in others)


def running_paragraphs(kind: str, lines: list[TextLine]) -> list[Block]:
    """Each line is marked, as in "[Footer: 58]", so that a page's number is not taken for a figure."""
    return [Paragraph(format_remark(kind, line.text)) for line in lines]


def read_region(region: list[Item], drawings: Drawings, chart_areas: list[Box]) -> list[Block]:
    lines = find_lines(phrases_in(region))
    pieces: list[TextLine | PlacedBlock] = [item for item in region if isinstance(item, PlacedBlock)]
    charts, groups = take_chart_labels(group_lines(lines, drawings), chart_areas)
    for labels in charts:
        box = bounding_box(labels)
        pieces.append(PlacedBlock(box.left, box.top, box.right, box.bottom, arranged_text(labels)))
    for group in groups:
        if group.is_table:
            box = bounding_box(group.lines)
            table = read_aligned_table(group.lines, drawings)
            pieces.append(PlacedBlock(box.left, box.top, box.right, box.bottom, table))
        else:
            pieces += group.lines

    stretches = [Stretch()]
    for piece in sorted(
        pieces, key=lambda piece: piece.baseline if isinstance(piece, TextLine) else piece.top
    ):
        if isinstance(piece, TextLine):
            stretches[-1].lines.append(piece)
        else:
            stretches[-1].placed = piece
            stretches.append(Stretch())
    add_captions(stretches, median(line.size for line in lines) if lines else 0)

    blocks: list[Block] = []
    for stretch in stretches:
        if stretch.lines:
            blocks.append(Paragraph(join_lines((line.text for line in stretch.lines), "\n")))
        if stretch.placed:
            blocks.append(stretch.placed.block)
    return blocks


def add_captions(stretches: list[Stretch], body_size: float) -> None:
    for index, stretch in enumerate(stretches):
        placed = stretch.placed
        if placed is None or not isinstance(placed.block, DocumentTable):
            continue
        has_text_above = bool(stretch.lines)
        take_caption_above(placed.block, placed, stretch.lines, body_size)
        previous = stretches[index - 1].placed if index and not has_text_above else None
        if previous and isinstance(previous.block, DocumentTable):
            share_caption(previous.block, placed.block)
        following = stretches[index + 1]
        # Between two tables, a caption belongs to the nearer one.
        if following.lines and following.placed:
            gap_above = following.lines[0].top - placed.bottom
            if following.placed.top - following.lines[-1].bottom < gap_above and len(following.lines) <= 2:
                continue
        take_caption_below(placed.block, placed, following.lines)
