"""Turning what stands on a page into paragraphs and tables, in reading order."""

from dataclasses import dataclass, field
from statistics import median

from ..document import Block, Paragraph
from ..marks import BLANK_MARK, SCAN_MARK, format_remark
from ..table import DocumentTable
from .aligned_tables import arranged_text, group_lines, read_aligned_table
from .captions import share_caption, take_caption_above, take_caption_below
from .chart_areas import find_chart_areas, find_labelled_pictures
from .chart_labels import take_chart_labels
from .drawings import Drawings
from .geometry import Box
from .hyphens import join_lines
from .lines import TextLine, find_lines
from .margins import Margins
from .page_content import PageContent
from .phrases import Phrase
from .regions import Item, PlacedBlock, PlacedTable, find_regions, phrases_in
from .ruled_tables import take_ruled_tables
from .table_ends import (
    ClosingTable,
    OpeningRows,
    TableEnds,
    measure_closing,
    measure_lone_row,
    measure_opening,
)


@dataclass
class Stretch:
    """A table or a remark, and the lines of text that come before it."""

    lines: list[TextLine] = field(default_factory=list)
    placed: PlacedBlock | None = None
    caption_lines: list[TextLine] = field(default_factory=list)  # those that have been moved into the table

    def blocks(self) -> list[Block]:
        blocks: list[Block] = []
        if self.lines:
            blocks.append(Paragraph(join_lines((line.text for line in self.lines), "\n")))
        if self.placed:
            blocks.append(self.placed.block)
        return blocks


@dataclass
class PageLayout:
    blocks: list[Block]
    ends: TableEnds


def lay_out_page(content: PageContent, margins: Margins) -> PageLayout:
    in_margins = {phrase for line in margins.header + margins.footer for phrase in line.phrases}
    phrases = [phrase for phrase in content.phrases if phrase not in in_margins]
    chart_areas = find_chart_areas(phrases, content.drawings, content.box)
    pictures = find_labelled_pictures(phrases, content.drawings, content.box)
    tables, phrases = take_ruled_tables(phrases + content.turned_phrases, content.drawings, chart_areas)
    asides = [
        phrase
        for phrase in content.turned_phrases
        if phrase in phrases and not is_turned_heading(phrase, content)
    ]
    items: list[Item] = [*(phrase for phrase in phrases if phrase not in asides), *tables, *content.remarks]

    blocks: list[Block] = [Paragraph(SCAN_MARK)] if content.is_scan else []
    blocks += running_paragraphs("Header", margins.header)
    stretches = []
    for region in find_regions(items, content.drawings.horizontal_rules):
        stretches += read_region(region, content.drawings, chart_areas, pictures)
    ends = TableEnds(
        find_opening(stretches, len(blocks), content.drawings),
        find_closing(stretches, len(blocks), content.box),
    )
    blocks += [block for stretch in stretches for block in stretch.blocks()]
    if asides:
        blocks.append(Paragraph("\n".join(phrase.text for phrase in asides)))
    blocks += running_paragraphs("Footer", margins.footer)
    return PageLayout(blocks or [Paragraph(BLANK_MARK)], ends)


def find_opening(stretches: list[Stretch], first_block: int, drawings: Drawings) -> OpeningRows | None:
    """`first_block` is the index that the first stretch's first block has on the page."""
    first = stretches[0]
    if first.lines and len(first.lines[0].phrases) > 1:
        return measure_lone_row(first.lines[0], first_block)
    if not isinstance(first.placed, PlacedTable):
        return None
    block = first_block + len(first.blocks()) - 1
    return measure_opening(first.placed, block, first.lines + first.caption_lines, drawings)


def find_closing(stretches: list[Stretch], first_block: int, page: Box) -> ClosingTable | None:
    lines_below: list[TextLine] = []
    for index, stretch in reversed(list(enumerate(stretches))):
        if isinstance(stretch.placed, PlacedTable):
            block = first_block + sum(len(each.blocks()) for each in stretches[: index + 1]) - 1
            return measure_closing(stretch.placed, block, lines_below, page)
        if stretch.placed:
            break
        lines_below = stretch.lines + lines_below
    return None


def is_turned_heading(phrase: Phrase, content: PageContent) -> bool:
    """Whether turned text stands in a row with more of it, as column headings do and a watermark does not."""
    others = [other for other in content.turned_phrases if other.overlap_x(phrase) < -phrase.size / 2]
    is_upright = phrase.width < phrase.size * 2 and len(phrase.words) <= 6
    return is_upright and any(abs(other.bottom - phrase.bottom) < 1 for other in others)


def running_paragraphs(kind: str, lines: list[TextLine]) -> list[Block]:
    """Each line is marked, as in "[Footer: 58]", so that a page's number is not taken for a figure."""
    return [Paragraph(format_remark(kind, line.text)) for line in lines]


def read_region(
    region: list[Item], drawings: Drawings, chart_areas: list[Box], pictures: list[Box]
) -> list[Stretch]:
    lines = find_lines(phrases_in(region))
    pieces: list[TextLine | PlacedBlock] = [item for item in region if isinstance(item, PlacedBlock)]
    charts, groups = take_chart_labels(group_lines(lines, drawings), chart_areas, pictures, drawings)
    pieces += [arranged_text(labels) for labels in charts]
    for group in groups:
        if group.is_table:
            pieces.append(read_aligned_table(group.lines, drawings))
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
    return stretches


def add_captions(stretches: list[Stretch], body_size: float) -> None:
    for index, stretch in enumerate(stretches):
        placed = stretch.placed
        if placed is None or not isinstance(placed.block, DocumentTable):
            continue
        lines_above = list(stretch.lines)
        take_caption_above(placed.block, placed, stretch.lines, body_size)
        stretch.caption_lines = lines_above[len(stretch.lines) :]
        previous = stretches[index - 1].placed if index and not lines_above else None
        if previous and isinstance(previous.block, DocumentTable):
            share_caption(previous.block, placed.block)
        following = stretches[index + 1]
        # Between two tables, a caption belongs to the nearer one.
        if following.lines and following.placed:
            gap_above = following.lines[0].top - placed.bottom
            if following.placed.top - following.lines[-1].bottom < gap_above and len(following.lines) <= 2:
                continue
        take_caption_below(placed.block, placed, following.lines)
