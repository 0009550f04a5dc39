"""Collecting RTF's runs of text into paragraphs and tables.

RTF marks only the ends of paragraphs, cells and rows. A table is a run of rows, and a cell's width is known
only from where its right edge stands.
"""

from dataclasses import dataclass, field, replace

from .captions import Caption
from .document import Block, Paragraph, render_blocks
from .marks import StyledRun, join_runs
from .merged_cells import SourceCell, SourceRow, assemble_table
from .rtf_syntax import ControlWord
from .table import format_csv_row

EDGE_TOLERANCE = 30  # in twentieths of a point; edges this close are one edge that was rounded differently
MERGE_WORDS = ("clmrg", "clvmrg")  # the cell continues the one to its left, or the one above


@dataclass
class RtfRow:
    texts: list[str] = field(default_factory=list)
    left_edge: int = 0
    right_edges: list[int] = field(default_factory=list)
    merges: dict[int, str] = field(default_factory=dict)  # one of MERGE_WORDS, by the cell's index
    is_heading: bool = False

    def define(self, word: ControlWord) -> None:
        if word.name == "cellx":
            self.right_edges.append(word.number)
        elif word.name == "trleft":
            self.left_edge = word.number
        elif word.name == "trhdr":
            self.is_heading = True
        elif word.name in MERGE_WORDS:
            self.merges[len(self.right_edges)] = word.name


class RtfBlocks:
    """The blocks of the body, or of one note, header or text box."""

    def __init__(self) -> None:
        self.blocks: list[Block | Caption] = []
        self.label = ""  # the open paragraph's number or bullet
        self.runs: list[StyledRun] = []  # of the open paragraph
        self.has_deletion = False  # whether a tracked change deleted some of that paragraph
        self.cell_texts: list[str] = []  # the paragraphs of the open cell
        self.inner_cells: list[str] = []  # of the open row of a table inside that cell
        self.row_texts: list[str] = []  # the cells of the open row
        self.definition = RtfRow()  # it holds until the next \trowd
        self.rows: list[RtfRow] = []  # of the open table

    def take_text(self) -> str:
        """End the open paragraph, and return its text."""
        text = self.label + join_runs(self.runs)
        self.label = ""
        self.runs = []
        self.has_deletion = False
        return text

    def end_inner_cell(self) -> None:
        self.inner_cells.append(self.take_text().strip())

    def end_inner_row(self) -> None:
        """A table inside a cell is read as that cell's text."""
        self.cell_texts.append(format_csv_row(self.inner_cells))
        self.inner_cells = []

    def add_block(self, block: Block | Caption) -> None:
        self.end_table()
        self.blocks.append(block)

    def end_cell(self) -> None:
        self.row_texts.append(" ".join([*self.cell_texts, self.take_text()]))
        self.cell_texts = []

    def end_row(self) -> None:
        if self.row_texts:
            self.rows.append(replace(self.definition, texts=self.row_texts))
        self.row_texts = []

    def end_table(self) -> None:
        if self.cell_texts:
            self.end_cell()
        self.end_row()
        if self.rows:
            edges = column_edges(self.rows)
            self.blocks.append(assemble_table([source_row(row, edges) for row in self.rows]))
        self.rows = []

    def texts(self) -> list[str]:
        blocks = [Paragraph(each.text) if isinstance(each, Caption) else each for each in self.blocks]
        return render_blocks(blocks)


def column_edges(rows: list[RtfRow]) -> list[int]:
    edges: list[int] = []
    for edge in sorted({edge for row in rows for edge in row.right_edges}):
        if not edges or edge - edges[-1] > EDGE_TOLERANCE:
            edges.append(edge)
    return edges


def source_row(row: RtfRow, edges: list[int]) -> SourceRow:
    cells: SourceRow = []
    column = sum(1 for edge in edges if edge <= row.left_edge + EDGE_TOLERANCE)
    if column:  # the row begins in a later column
        cells.append(SourceCell(width=column))
    for index, text in enumerate(row.texts):
        right_edge = row.right_edges[index] if index < len(row.right_edges) else 0
        width = max(sum(1 for edge in edges if edge <= right_edge) - column, 1)
        column += width
        merge = row.merges.get(index)
        if cells and merge == "clmrg" and not text.strip():
            cells[-1].width += width
        else:
            cells.append(SourceCell(text, width, merge == "clvmrg", row.is_heading))
    return cells
