"""Reading a PowerPoint file: each slide's text, tables, charts, speaker's notes and comments."""

from collections.abc import Iterator

from .captions import attach_captions
from .document import Block, Document, Heading, Paragraph, Section, section_name
from .equations import equation_text
from .list_numbers import format_list_number
from .marks import StyledRun, format_remark, join_runs
from .merged_cells import SourceCell, SourceRow, assemble_table
from .office import OfficePackage, Xml, attribute_at
from .slide_grids import TextBox, find_grids, grid_blocks
from .symbol_fonts import PRIVATE_CODES, decode_symbols, format_bullet
from .table import DocumentTable

# A numbering scheme has a name such as "alphaLcParenBoth": the kind of number, and then its punctuation.
FIRST_ITEMS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
GROUP_TAGS = ("grpSp", "AlternateContent", "Choice")
TRUE_VALUES = ("1", "true")
FALSE_VALUES = ("0", "false")


def read(package: OfficePackage, name: str) -> Document:
    parts = package.related_parts(name)
    slide_ids = package.read_xml(name).xpath("sldIdLst/sldId/@rid")
    slides = [read_slide(package, parts[slide_id], number) for number, slide_id in enumerate(slide_ids, 1)]
    return Document("PowerPoint", slides, "slide")


def read_slide(package: OfficePackage, name: str, number: int) -> Section:
    slide = package.read_xml(name)
    blocks = attach_captions(read_shapes(package, name, slide.find("cSld/spTree")))
    blocks += [Paragraph(remark) for remark in read_remarks(package, name) if remark]
    marker = f"[Slide {number}]"
    if slide.get("show") in FALSE_VALUES:
        marker += " [hidden]"
    title = " ".join(section_name(block) for block in blocks if isinstance(block, Heading))
    return Section(blocks, number, marker, title=title)


def read_remarks(package: OfficePackage, name: str) -> Iterator[str]:
    for notes in package.read_related(name, "notesSlide").xpath("//sp[.//ph/@type='body']/txBody"):
        yield format_remark("Speaker's notes", " ".join(read_paragraphs(notes)))
    for comment in package.read_related(name, "comments"):
        yield format_remark("Comment", " ".join(comment.xpath("text/text() | .//t/text()")))


def read_shapes(package: OfficePackage, name: str, group: Xml) -> Iterator[Block]:
    """The blocks of each shape in a group, with the title and subtitle first."""
    shapes = sorted(group, key=lambda shape: "title" not in placeholder_type(shape).lower())
    grids = {}  # by the number of the first shape in each
    in_grids = set()
    for grid in find_grids(text_boxes(shapes)):
        numbers = {box.number for row in grid for box in row}
        grids[min(numbers)] = grid
        in_grids |= numbers
    for number, shape in enumerate(shapes):
        table = shape.find(".//tbl")
        if number in grids:
            yield from grid_blocks(grids[number])
        elif number in in_grids:
            continue
        elif shape.tag in GROUP_TAGS:
            yield from read_shapes(package, name, shape)
        elif table is not None:
            yield read_table(table)
        else:
            is_title = placeholder_type(shape) in ("title", "ctrTitle")
            for text in read_paragraphs(shape):
                yield Heading(text, 1) if is_title else Paragraph(text)
            if description := package.describe_drawing(name, shape):
                yield Paragraph(description)
            yield from package.read_charts(name, shape)


def text_boxes(shapes: list[Xml]) -> list[TextBox]:
    """The shapes that have a position of their own, apart from titles, footers and slide numbers."""
    boxes = []
    for number, shape in enumerate(shapes):
        corner, size = shape.find("spPr/xfrm/off"), shape.find("spPr/xfrm/ext")
        if corner is None or size is None or placeholder_type(shape) not in ("", "body"):
            continue
        text = " ".join(" ".join(read_paragraphs(shape)).split())
        left, top = int(corner.get("x")), int(corner.get("y"))
        boxes.append(TextBox(number, text, left, top, int(size.get("cx")), int(size.get("cy"))))
    return boxes


def placeholder_type(shape: Xml) -> str:
    return attribute_at(shape, "*/nvPr/ph", "type")


def read_table(table: Xml) -> DocumentTable:
    # Every new table is marked as having a heading row, so that mark is not used.
    rows = [read_row(row) for row in table.findall("tr")]
    return assemble_table([row for row in rows if any(cell.text or cell.continues_above for cell in row)])


def read_row(row: Xml) -> SourceRow:
    cells: SourceRow = []
    for cell in row.findall("tc"):
        if cells and cell.get("hMerge") in TRUE_VALUES:
            cells[-1].width += 1
        elif cell.get("vMerge") in TRUE_VALUES:
            cells.append(SourceCell(continues_above=True))
        else:
            cells.append(SourceCell(" ".join(read_paragraphs(cell))))
    return cells


def read_paragraphs(shape: Xml) -> Iterator[str]:
    """The text of each paragraph, with its number if it is in a numbered list."""
    counts: dict[int, int] = {}  # the last number used at each level
    for paragraph in shape.iter("p"):
        text = join_runs(map(read_run, paragraph))
        if not text:
            continue
        level = int(attribute_at(paragraph, "pPr", "lvl", "0"))
        scheme = attribute_at(paragraph, "pPr/buAutoNum", "type")
        last_number = counts.get(level)
        # A paragraph ends the lists that are deeper. One with no number also ends the list at its level.
        counts = {depth: number for depth, number in counts.items() if depth < level}
        if scheme:
            first_number = int(attribute_at(paragraph, "pPr/buAutoNum", "startAt", "1"))
            counts[level] = first_number if last_number is None else last_number + 1
            text = f"{format_label(counts[level], scheme)} {text}"
        bullet_font = attribute_at(paragraph, "pPr/buFont", "typeface")
        bullet = format_bullet(attribute_at(paragraph, "pPr/buChar", "char"), bullet_font)
        yield text if bullet == "•" else f"{bullet} {text}"


def format_label(number: int, scheme: str) -> str:
    kind = scheme[: len("alphaLc")]
    label = format_list_number(number, FIRST_ITEMS.get(kind, "1"))
    if "ParenBoth" in scheme:
        return f"({label})"
    return f"{label})" if "Paren" in scheme else f"{label}."


def read_run(element: Xml) -> StyledRun:
    if element.tag == "br":
        return "\n", ""
    if element.tag == "m":
        return "".join(map(equation_text, element)), ""
    text = shown_text(element)
    if attribute_at(element, "rPr", "strike", "noStrike") != "noStrike":
        return text, "struck out"
    baseline = float(attribute_at(element, "rPr", "baseline", "0").rstrip("%"))
    if baseline > 0:
        return text, "raised"
    return text, "lowered" if baseline < 0 else ""


def shown_text(run: Xml) -> str:
    """A run's characters as its fonts show them. Signs with private codes have a font of their own."""
    latin_font = font_name(run, "latin")
    symbol_font = font_name(run, "sym") or latin_font
    text = ""
    for character in run.findtext("t", ""):
        text += decode_symbols(character, symbol_font if ord(character) in PRIVATE_CODES else latin_font)
    return text


def font_name(run: Xml, tag: str) -> str:
    """The run's own font, or else that of its paragraph, or of its level in the shape's list style."""
    level = int(attribute_at(run.getparent(), "pPr", "lvl", "0")) + 1
    for properties in ("rPr", "../pPr/defRPr", f"../../lstStyle/lvl{level}pPr/defRPr"):
        if names := run.xpath(f"{properties}/{tag}/@typeface"):
            return str(names[0])
    return ""
