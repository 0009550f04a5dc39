"""`Description`: what a tool says about its own result.

It has blocks, which are what people see, and sources, which are what an answer is checked against. The page,
the terminal, exports and receipts read only this, so none of them has to know any tool.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Picture = Annotated[str, Field(pattern=r"^data:image/(png|jpeg|webp|gif);base64,")]


class FrozenModel(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)


class BaseBlock(FrozenModel):
    title: str = ""


class TextBlock(BaseBlock):
    type: Literal["text"] = "text"
    text: str
    quiet: bool = False  # a remark about the result, shown in grey
    warning: bool = False  # it shows in the chat too, as the reason for a missing chart does


class FieldsBlock(BaseBlock):
    type: Literal["fields"] = "fields"
    fields: dict[str, Any]


class TableBlock(BaseBlock):
    type: Literal["table"] = "table"
    columns: list[str]
    rows: list[list[Any]]
    row_count: int | None = None  # when there are more than `rows` holds
    downloads: list[str] = []  # the formats that the tool's `download` writes, such as "xlsx"
    name: str = ""  # names its downloads. Without it, the title does.
    with_answer: bool = False  # the last such table of a turn is shown with the answer
    query: str = ""  # what made it, which is shown with it there


class LinkItem(FrozenModel):
    link: str
    title: str = ""
    snippet: str = ""
    source: str = ""
    date: str = ""


class LinksBlock(BaseBlock):
    type: Literal["links"] = "links"
    links: list[LinkItem]


class FormulaBlock(BaseBlock):
    type: Literal["formula"] = "formula"
    latex: str


class ImageBlock(BaseBlock):
    type: Literal["image"] = "image"
    image: Picture
    dark: Picture | None = None  # the same, for a dark page
    alt: str = "A tool's picture"
    name: str = ""  # heads the enlarged picture, and names its download. Without it, `alt` does.
    for_model: bool = False  # it goes to the model, as a scanned page does, and not beside the answer


class FileBlock(BaseBlock):
    type: Literal["file"] = "file"
    name: str
    text: str | None = None  # without it, the file comes from the tool's `download`


Block = Annotated[
    TextBlock | FieldsBlock | TableBlock | LinksBlock | FormulaBlock | ImageBlock | FileBlock,
    Field(discriminator="type"),
]


class Calculation(FrozenModel):
    read_as: str  # the problem, as the tool understood it
    result: str
    latex: str = ""  # the result as it is shown under an answer


class Extent(FrozenModel):
    """Which part of its document a source is, such as page 56 of 160."""

    unit: Literal["page", "slide", "sheet", "line"]
    first: int
    last: int
    total: int
    partial: bool = False  # it holds only a part of that page or line
    # If it has pictures that were not read: whether the result has an image of them for the model.
    pictures: Literal["", "left out", "included"] = ""


class Place(FrozenModel):
    """A cell or a sentence in a document. The text around it tells it from others that read the same."""

    name: str  # "report.pdf, page 47"
    path: str
    page: int | str | None = None
    text: str = ""
    before: str = ""
    after: str = ""


class CopiedCell(FrozenModel):
    """A cell of a source's `rows`, and the characters of an excerpt's text that it is a copy of."""

    row: int
    column: int
    start: int
    end: int


class DocumentExcerpt(FrozenModel):
    """A table as a document prints it, from which some cells of a result were taken unchanged."""

    name: str
    path: str
    page: int | str | None = None
    printed: str = ""
    text: str
    cells: list[CopiedCell]


class RowFilter(FrozenModel):
    """One condition by which a query picked its rows."""

    text: str  # "Region IN ('North', 'South')"
    values: list[str] = []  # those that the rows were compared with, such as "North" and "South"


class EvidenceSource(FrozenModel):
    """A part of a result that can support an answer. A value that the model itself passed in never does."""

    name: str  # finishes the phrase "From ..."
    text: Any = ""  # text, or any JSON
    columns: list[str] = []
    rows: list[list[Any]] = []
    scales: list[
        list[int | None]
    ] = []  # the power of ten that each cell is in, or None where it is not known
    excerpts: list[DocumentExcerpt] = []
    filters: list[RowFilter] | None = None  # None unless `rows` are the result of a query
    statistics: bool = False  # its headings, or else its rows' labels, end in symbols such as t, p or SD
    link: str = ""  # the web page that it is from, and its title
    title: str = ""
    snippet: bool = False  # only a search result's snippet was seen, and not the page
    path: str = ""  # the document that it is from, and where in it
    page: int | str | None = None
    printed: str = ""  # the page number that is printed on the page, if it differs
    recognised: bool = False  # its text was recognised from a picture
    doubtful: list[str] = []  # the figures in such text that may be misread, which decide no verdict
    extent: Extent | None = None  # if it was read in the document's order, and not found by a search
    calculation: Calculation | None = None  # if the result was worked out from the call's arguments


class Badge(FrozenModel):
    text: str
    tone: Literal["good", "warn", "bad", "plain"] = "plain"


class Description(FrozenModel):
    blocks: list[Block] = []  # with none, people see the value as it is
    sources: list[EvidenceSource] = []
    searched: list[str] = []  # the documents in which the sources were looked for
    badge: Badge | None = None
    brief: str | None = None  # the finding alone, for a small model
    depends_on_time: bool = False  # a later run would give another result, so `verify` skips the call
