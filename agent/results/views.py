"""`DocumentView`: one part of a document as the source pane shows it. A tool's `show` function returns it.

A page of a PDF is a picture, with boxes to highlight. A file that has no pictures of its pages, such as a
Word file or a spreadsheet, is blocks of text, with spots to highlight.
"""

from typing import Literal

from .description import FrozenModel, Picture
from .verdicts import Box


class ViewBlock(FrozenModel):
    type: Literal["heading", "paragraph", "table"]
    text: str = ""
    level: int = 1  # of a heading
    rows: list[list[str]] = []
    heading_rows: int = 0  # how many of `rows` are headings
    row_numbers: list[int] = []  # in a spreadsheet, the number of each of `rows`


class Spot(FrozenModel):
    """Some characters of a block's text or, in a table, of one cell."""

    block: int
    start: int
    end: int
    row: int = 0
    column: int = 0


class DocumentView(FrozenModel):
    image: Picture | None = None
    blocks: list[ViewBlock] = []
    # One list for each text that was to be highlighted. It is empty if the text is not in this part.
    boxes: list[list[Box]] = []
    spots: list[list[Spot]] = []

    part: int = 1
    part_count: int = 1
    unit: str = "Page"  # what a part is called
    title: str = ""  # of this part, such as a sheet's name
