"""Reading a Word file as it appears on the page, with tracked changes accepted."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from .document import Block, Document, Heading, Paragraph, Section, render_blocks, split_at_headings
from .equations import equation_text
from .list_numbers import format_list_number
from .marks import StyledRun, TextStyle, format_remark, join_runs, mark_style
from .office import EMPTY_ELEMENT, OfficePackage, Xml, attribute_at, is_on
from .table import DocumentTable, build_table, merged_cell_text
from .word_numbering import NO_LIST, WordNumbering
from .word_styles import WordStyles, first_value, is_switched_on

# The parts that are read after the body: what each line is labelled, and the kind of part.
EXTRA_PARTS = {"Footnote": "footnotes", "Endnote": "endnotes", "Header": "header", "Footer": "footer"}
CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# These fonts keep their signs where letters would be, and a file may add this offset to a sign's code.
SYMBOL_FONTS = {
    "Symbol": dict(zip("-£³±´¸°¹»mabDWp·", "−≤≥±×÷°≠≈µαβΔΩπ•", strict=True)),
    "Wingdings": dict(zip("üûþý¨o", "✓✗☑☒☐☐", strict=True)),
}
SYMBOL_OFFSET = 0xF000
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
        self.note_numbers: defaultdict[str, dict[str, str]] = defaultdict(dict)  # by kind, and then by id

    def read(self) -> Document:
        sections = split_at_headings(self.read_blocks(self.package.read_xml(self.main_part)))
        contents = [str(section.page) for section in sections if section.page]
        for label, kind in EXTRA_PARTS.items():
            if texts := self.read_extra_parts(kind):
                sections.append(Section([Paragraph(f"[{label}] {text}") for text in texts], f"{label}s"))
        return Document("Word", sections, contents=contents)

    def read_extra_parts(self, kind: str) -> list[str]:
        """The texts of the notes, headers or footers. One that several sections repeat is given once."""
        texts = []
        for name in self.package.related_parts(self.main_part, kind).values():
            self.current_part = name
            texts += self.read_texts(self.package.read_xml(name))
        return [text for text in dict.fromkeys(texts) if text.strip()]

    def read_texts(self, parent: Xml) -> list[str]:
        return render_blocks(self.read_blocks(parent))

    def read_blocks(self, parent: Xml) -> Iterator[Block]:
        caption = ""
        for child in parent:
            if child.tag == "tbl":
                yield self.read_table(child, caption)
                caption = ""
            elif child.tag == "p":
                paragraph = self.read_paragraph(child)
                if isinstance(paragraph, Paragraph) and self.is_table_caption(child):
                    caption = paragraph.text
                elif paragraph:
                    yield paragraph
            elif child.tag == "altChunk":
                yield Paragraph("[Embedded document, not read]")
            elif child.tag not in SKIPPED_TAGS:
                yield from self.read_blocks(child)

    def read_paragraph(self, paragraph: Xml) -> Heading | Paragraph | None:
        """A paragraph with its number, or None if a tracked change deletes all of it."""
        text = join_runs(self.read_runs(paragraph))
        if not text and paragraph.find("pPr/rPr/del") is not None:
            return None
        properties = self.styles.paragraph_properties(paragraph)
        list_id = first_value(properties, "numPr/numId", NO_LIST)
        depth = int(first_value(properties, "numPr/ilvl", "0"))
        text = self.numbering.next_label(list_id, depth) + text
        level = first_value(properties, "outlineLvl", BODY_TEXT_LEVEL)
        return Paragraph(text) if level == BODY_TEXT_LEVEL else Heading(text, int(level) + 1)

    def is_table_caption(self, paragraph: Xml) -> bool:
        """Word sets "keep with next" on a caption above its table, and not on one below a figure."""
        following = paragraph.getnext()
        if following is None or following.tag != "tbl":
            return False
        is_kept_with_next = is_switched_on(self.styles.paragraph_properties(paragraph), "keepNext")
        return is_kept_with_next and self.styles.paragraph_style_name(paragraph) == "caption"

    def read_table(self, table: Xml, caption: str) -> DocumentTable:
        rows = table.xpath("(tr | */tr | sdt/*/tr)[not(trPr/del)]")
        grid: list[list[str]] = []
        for row in rows:
            grid.append(self.read_row(row, row_above=grid[-1] if grid else []))
        heading_rows = list(takewhile(lambda row: is_on(row, "trPr/tblHeader"), rows))
        return build_table(grid, caption=caption, heading_rows=len(heading_rows) or None)

    def read_row(self, row: Xml, row_above: list[str]) -> list[str]:
        texts = [""] * int(attribute_at(row, "trPr/gridBefore", default="0"))
        for cell in row.xpath("tc | */tc | sdt/*/tc"):
            merge = cell.find("tcPr/vMerge")
            column = len(texts)
            if merge is None or merge.get("val") == "restart":
                texts.append(" ".join(self.read_texts(cell)))
            else:
                texts.append(merged_cell_text(row_above[column]) if column < len(row_above) else "")
            width = int(attribute_at(cell, "tcPr/gridSpan", default="1"))
            texts += [""] * (width - 1)
        return texts

    def read_runs(self, parent: Xml, style: TextStyle = "") -> Iterator[StyledRun]:
        for child in parent:
            match child.tag:
                case "t":
                    yield child.text or "", style
                case tag if tag in CHARACTERS:
                    yield CHARACTERS[tag], style
                case "sym":
                    yield symbol_text(child), style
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
        numbers = self.note_numbers[kind]
        if note_id not in numbers:
            numbers[note_id] = format_list_number(len(numbers) + 1, "1" if kind == "footnote" else "i")
        return mark_style(numbers[note_id], "raised")

    def drawing_text(self, drawing: Xml) -> str:
        """What a drawing shows, and then its text boxes on lines of their own."""
        description = self.package.describe_drawing(self.current_part, drawing)
        text_boxes = drawing.xpath(".//txbxContent")
        if not text_boxes:
            return description
        lines = [description]
        for box in text_boxes:
            lines += self.read_texts(box)
        return "\n".join(lines) + "\n"


def symbol_text(symbol: Xml) -> str:
    letter = chr(int(symbol.get("char"), 16) % SYMBOL_OFFSET)
    return SYMBOL_FONTS.get(symbol.get("font"), {}).get(letter, "[symbol]")
