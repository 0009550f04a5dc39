"""Reading a Word file as it appears on the page, with tracked changes accepted."""

from collections.abc import Iterator

from .captions import Caption, attach_captions
from .document import Block, Document, Heading, Paragraph, render_blocks
from .equations import equation_text
from .extra_texts import ExtraTexts
from .marks import StyledRun, TextStyle, format_remark, join_runs
from .merged_cells import SourceCell, SourceRow, assemble_table
from .office import EMPTY_ELEMENT, OfficePackage, Xml, attribute_at, is_on
from .symbol_fonts import decode_symbol_field, decode_symbols
from .table import DocumentTable
from .word_numbering import NO_LIST, WordNumbering
from .word_styles import WordStyles, first_value

# The parts that are read after the body: what each line is labelled, and the kind of part.
EXTRA_PARTS = {"Footnote": "footnotes", "Endnote": "endnotes", "Header": "header", "Footer": "footer"}
CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Text that was deleted or moved away, properties, and the reading aids of Japanese.
SKIPPED_TAGS = ("del", "moveFrom", "pPr", "rPr", "sdtPr", "rt")
BODY_TEXT_LEVEL = "9"  # the outline level of a paragraph that is not a heading


def read(package: OfficePackage, name: str) -> Document:
    return DocxReader(package, name).read()


class DocxReader:
    def __init__(self, package: OfficePackage, main_part: str) -> None:
        self.package = package
        self.main_part = main_part
        self.current_part = main_part  # each part has its own ids for its charts and pictures
        self.styles = WordStyles(package.read_related(main_part, "styles"))
        self.numbering = WordNumbering(package.read_related(main_part, "numbering"))
        self.comments = {each.get("id"): each for each in package.read_related(main_part, "comments")}
        self.extras = ExtraTexts()
        self.note_marks: dict[tuple[str, str], str] = {}  # by the note's kind and id
        self.charts: list[DocumentTable] = []  # those in the paragraph or table that is being read

    def read(self) -> Document:
        body = list(self.read_part(self.main_part))
        for label, kind in EXTRA_PARTS.items():
            for name in self.package.related_parts(self.main_part, kind).values():
                self.extras.add(label, render_blocks(attach_captions(self.read_part(name))))
        return self.extras.build_document("Word", body)

    def read_part(self, name: str) -> Iterator[Block | Caption]:
        """A part's blocks. A chart is a table, so it follows the paragraph or the table that it stands in."""
        self.current_part = name
        for block in self.read_blocks(self.package.read_xml(name)):
            yield block
            yield from self.charts
            self.charts = []

    def read_texts(self, parent: Xml) -> list[str]:
        return render_blocks(attach_captions(self.read_blocks(parent)))

    def read_blocks(self, parent: Xml) -> Iterator[Block | Caption]:
        for child in parent:
            if child.tag == "tbl":
                rows = child.xpath("(tr | */tr | sdt/*/tr)[not(trPr/del)]")
                yield assemble_table([self.read_row(row) for row in rows])
            elif child.tag == "p":
                if paragraph := self.read_paragraph(child):
                    yield paragraph
            elif child.tag == "altChunk":
                yield Paragraph("[Embedded document, not read]")
            elif child.tag not in SKIPPED_TAGS:
                yield from self.read_blocks(child)

    def read_paragraph(self, paragraph: Xml) -> Heading | Paragraph | Caption | None:
        """A paragraph with its number, or None if a tracked change deletes all of it."""
        text = join_runs(self.read_runs(paragraph))
        if not text and paragraph.xpath("pPr/rPr/del | pPr/rPr/moveFrom"):
            return None
        properties = self.styles.paragraph_properties(paragraph)
        list_id = first_value(properties, "numPr/numId", NO_LIST)
        depth = int(first_value(properties, "numPr/ilvl", "0"))
        text = self.numbering.next_label(list_id, depth) + text
        level = first_value(properties, "outlineLvl", BODY_TEXT_LEVEL)
        if level != BODY_TEXT_LEVEL:
            return Heading(text, int(level) + 1)
        return Caption(text) if self.styles.is_caption(paragraph) else Paragraph(text)

    def read_row(self, row: Xml) -> SourceRow:
        cells = []
        if skipped_columns := int(attribute_at(row, "trPr/gridBefore", default="0")):
            cells.append(SourceCell(width=skipped_columns))
        for cell in row.xpath("tc | */tc | sdt/*/tc"):
            width = int(attribute_at(cell, "tcPr/gridSpan", default="1"))
            if cells and continues_merge(cell, "hMerge"):
                cells[-1].width += width
            elif continues_merge(cell, "vMerge"):
                cells.append(SourceCell(width=width, continues_above=True))
            else:
                text = " ".join(self.read_texts(cell))
                cells.append(SourceCell(text, width, is_heading=is_on(row, "trPr/tblHeader")))
        return cells

    def read_runs(self, parent: Xml, style: TextStyle = "") -> Iterator[StyledRun]:
        for child in parent:
            match child.tag:
                case "t":
                    yield self.styles.shown_text(child), style
                case tag if tag in CHARACTERS:
                    yield CHARACTERS[tag], style
                case "sym":
                    yield decode_symbols(chr(int(child.get("char"), 16)), child.get("font", "")), style
                case "fldChar" if child.get("fldCharType") == "end":
                    yield decode_symbol_field(field_without_result(child)), style
                case "fldSimple" if child.find(".//t") is None and child.find(".//sym") is None:
                    yield decode_symbol_field(child.get("instr", "")), style
                case "oMath" | "oMathPara":
                    yield equation_text(child), ""
                case "footnoteReference" | "footnoteRef":
                    yield self.note_mark(child, "footnote"), ""
                case "endnoteReference" | "endnoteRef":
                    yield self.note_mark(child, "endnote"), ""
                case "commentReference":
                    comment = self.comments.pop(child.get("id"), EMPTY_ELEMENT)
                    yield " " + format_remark("Comment", " ".join(self.read_texts(comment))), ""
                case "drawing" | "pict" | "object":
                    yield self.drawing_text(child), ""
                case "checkBox":
                    state = "default" if child.find("checked") is None else "checked"
                    yield "☒" if is_on(child, state) else "☐", ""
                case "ddList" if choices := child.xpath("listEntry/@val"):  # a drop-down list
                    yield choices[int(attribute_at(child, "result", default="0"))], ""
                case "sdt" if is_on(child, "sdtPr/showingPlcHdr"):  # a field that shows its placeholder
                    yield "[not filled in]", ""
                case "r":
                    yield from self.read_runs(child, self.styles.run_style(child))
                case tag if tag not in SKIPPED_TAGS:
                    yield from self.read_runs(child, style)

    def note_mark(self, reference: Xml, kind: str) -> str:
        """A note's raised number, in the body or at the note's start. Numbers follow the body's order."""
        if reference.get("customMarkFollows"):
            return ""
        note_id = next(reference.iterancestors(kind), reference).get("id")
        if (kind, note_id) not in self.note_marks:
            self.note_marks[kind, note_id] = self.extras.next_note_mark(kind.capitalize())
        return self.note_marks[kind, note_id]

    def drawing_text(self, drawing: Xml) -> str:
        """What a drawing shows, and then its text boxes on lines of their own."""
        description = self.package.describe_drawing(self.current_part, drawing)
        text_boxes = drawing.xpath(".//txbxContent")
        if not drawing.xpath(".//txbxContent//chart"):  # that one is read with its text box
            self.charts += self.package.read_charts(self.current_part, drawing)
        if not text_boxes:
            return description
        lines = [description]
        for box in text_boxes:
            lines += self.read_texts(box)
        return "\n".join(lines) + "\n"


def continues_merge(cell: Xml, tag: str) -> bool:
    merge = cell.find(f"tcPr/{tag}")
    return merge is not None and merge.get("val") != "restart"


def field_without_result(field_end: Xml) -> str:
    """The instruction of the field that ends here, or nothing if the file stores the field's result."""
    instruction = ""
    for run in field_end.getparent().itersiblings("r", preceding=True):
        if run.xpath("t | sym"):
            return ""
        instruction = "".join(run.xpath("instrText/text()")) + instruction
        if run.xpath("fldChar[@fldCharType='begin']"):
            break
    return instruction
