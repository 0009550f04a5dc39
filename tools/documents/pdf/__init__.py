"""Reading a PDF into a document, drawing its pages, and finding where a text stands on them.

A PDF holds no words, lines or tables, only characters at places, drawn in any order. The reader builds the
rest from those places, in passes:

1. `characters` and `words` read the text. `drawings`, `annotations` and `tick_boxes` read what else is there.
   `formulas` puts `roots` and `fractions` on one line, and marks the formulas that have more levels.
2. `phrases` joins the words that stand close together. `page_content` runs the passes up to here.
3. `margins` sets running headers and footers aside, and `ruled_tables` takes the tables that rules enclose.
4. `regions` finds columns of prose and puts them in reading order, and `lines` makes each region's lines.
5. `aligned_tables` finds the other tables among those lines, and `captions` gives each table its title.
   `table_columns`, `table_headings` and `table_rows` read such a table. `page_layout` runs passes 3 to 5.
6. `hyphens` mends the words that a line's end broke.

These passes run on one page at a time. What they need from other pages comes from `plain_pages`.
Last, `continued_tables` gives a table the headings that it has on an earlier page, if its `table_ends` fit.
`headings` finds the outline, without these passes.
"""

from .continued_tables import LaidOutPage, finish_section
from .headings import read_outline
from .highlights import Highlight, find_boxes, render_page, search_key
from .reader import (
    PlainPdf,
    lay_out,
    make_document,
    open_pdf,
    plain_section,
    read,
    read_plain,
)

__all__ = [
    "Highlight",
    "LaidOutPage",
    "PlainPdf",
    "find_boxes",
    "finish_section",
    "lay_out",
    "make_document",
    "open_pdf",
    "plain_section",
    "read",
    "read_outline",
    "read_plain",
    "render_page",
    "search_key",
]
