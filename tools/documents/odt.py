"""Reading an OpenDocument text (.odt) as it appears on the page, with tracked changes accepted."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from .captions import Caption, attach_captions
from .document import Block, Document, Heading, Paragraph, render_blocks
from .errors import UnreadableFile
from .extra_texts import ExtraTexts
from .marks import PICTURE_MARK, StyledRun, format_remark, join_runs, mark_style
from .mathml import mathml_text
from .merged_cells import MAX_CELL_SPAN, SourceCell, SourceRow, assemble_table
from .odt_styles import Counts, OdtStyles, next_label, text_style
from .office import EMPTY_ELEMENT, OfficePackage, Xml
from .symbol_fonts import decode_symbols

CHARACTERS = {"tab": "\t", "line-break": "\n"}
DRAWING_TAGS = ("frame", "custom-shape", "g", "rect", "ellipse")
# Text that was deleted, the templates of tables of contents, stored list numbers, and Japanese reading aids.
SKIPPED_TAGS = ("tracked-changes", "forms", "table-of-content-source", "number", "ruby-text", "script")
XML_SPACE_PATTERN = re.compile(r"[ \t\r\n]+")
MAX_REPEATS = 1000  # of a row, a cell or a space


@dataclass
class OdtList:
    style: Xml
    counts: Counts
    level: int = 1


def read(package: OfficePackage) -> Document:
    manifest = "META-INF/manifest.xml"
    if manifest in package.NameToInfo and b"encryption-data" in package.read(manifest):
        raise UnreadableFile("it has a password. Save it with no password.")
    return OdtReader(package).read()


class OdtReader:
    def __init__(self, package: OfficePackage) -> None:
        self.package = package
        self.content = package.read_xml("content.xml")
        self.common = package.read_xml("styles.xml" if "styles.xml" in package.NameToInfo else None)
        self.styles = OdtStyles([self.common, self.content])
        self.extras = ExtraTexts()
        self.heading_counts: Counts = {}
        self.counts_by_id: dict[str, Counts] = {}  # a later list may continue one with an id
        self.counts_by_style: dict[str, Counts] = {}  # or the last one in its style
        self.labels: dict[Xml, str] = {}  # the number or bullet of each paragraph that is in a list
        self.deletion_ids = set(self.content.xpath("//changed-region[deletion]/@id"))
        self.open_deletions: set[str] = set()  # some programs leave deleted text in its place

    def read(self) -> Document:
        body = list(self.read_blocks(self.content.find("body/text")))
        self.styles = OdtStyles([self.common])  # its automatic styles have the same names as the body's
        for margin in self.common.xpath("master-styles/master-page/*[not(@display='false')]"):
            label = margin.tag.partition("-")[0].capitalize()  # as in "header-first"
            if label in ("Header", "Footer"):
                self.extras.add(label, self.read_texts(margin))
        return self.extras.build_document("OpenDocument text", body)

    def read_texts(self, parent: Xml) -> list[str]:
        return render_blocks(attach_captions(self.read_blocks(parent)))

    def read_blocks(self, parent: Xml, in_list: OdtList | None = None) -> Iterator[Block | Caption]:
        for child in parent:
            match child.tag:
                case "p" | "h":
                    yield self.read_paragraph(child)
                case "list":
                    yield from self.read_list(child, in_list)
                case "numbered-paragraph":
                    self.labels[child[-1]] = f"{child.findtext('number', '')} ".lstrip()
                    yield from self.read_blocks(child)
                case "table":
                    yield assemble_table(self.read_rows(child))
                case "section" if child.get("display") == "none":
                    yield from (Paragraph(mark_style(text, "hidden")) for text in self.read_texts(child))
                case "change-start" | "change-end":
                    self.track_deletion(child)
                case tag if tag in DRAWING_TAGS:
                    yield Paragraph(self.drawing_text(child).strip())
                case tag if tag not in SKIPPED_TAGS:
                    yield from self.read_blocks(child)

    def read_paragraph(self, paragraph: Xml) -> Heading | Paragraph | Caption:
        text = join_runs(self.read_runs(paragraph, self.styles.text_properties(paragraph)))
        if paragraph.tag == "p":
            text = self.labels.get(paragraph, "") + text
            return Caption(text) if self.styles.is_caption(paragraph) else Paragraph(text)
        level = int(paragraph.get("outline-level") or "1")
        label = self.labels.get(paragraph)
        # An empty name for its list style takes a heading out of the numbering.
        is_numbered = self.styles.inherited(paragraph, "list-style-name") != ""
        if label is None and is_numbered and paragraph.get("is-list-header") != "true":
            label = next_label(self.styles.outline, self.heading_counts, level, paragraph.get("start-value"))
        return Heading((label or "") + text, level)

    def read_list(self, element: Xml, outer: OdtList | None) -> Iterator[Block | Caption]:
        current = replace(outer, level=outer.level + 1) if outer else self.begin_list(element)
        for item in element:
            paragraphs = item.xpath("p | h")
            self.labels.update(dict.fromkeys(paragraphs, ""))
            # An item that begins with a list only leads to a deeper level.
            if item.tag == "list-item" and item.xpath("(p | h | list)[1][not(self::list)]"):
                style = self.styles.list_styles.get(item.get("style-override"), current.style)
                label = next_label(style, current.counts, current.level, item.get("start-value"))
                self.labels[paragraphs[0]] = label
            yield from self.read_blocks(item, current)

    def begin_list(self, element: Xml) -> OdtList:
        first_paragraph = next(element.iter("p", "h"), EMPTY_ELEMENT)
        name = element.get("style-name") or self.styles.inherited(first_paragraph, "list-style-name") or ""
        if name == self.styles.outline.get("name"):
            return OdtList(self.styles.outline, self.heading_counts)
        counts: Counts = {}
        if element.get("continue-list"):
            counts = self.counts_by_id.get(element.get("continue-list"), {})
        elif element.get("continue-numbering") == "true":
            counts = self.counts_by_style.get(name, {})
        self.counts_by_id[element.get("id", "")] = self.counts_by_style[name] = counts
        return OdtList(self.styles.list_styles.get(name, EMPTY_ELEMENT), counts)

    def read_rows(self, table: Xml) -> list[SourceRow]:
        rows: list[SourceRow] = []
        for row in table.iter("table-row"):
            if next(row.iterancestors("table")) is table:
                cells = self.read_row(row, row_above=rows[-1] if rows else [])
                rows += [cells] * repeats(row, "number-rows-repeated")
        return rows

    def read_row(self, row: Xml, row_above: SourceRow) -> SourceRow:
        """Each place that a merged cell covers, to its right or below it, has a covered cell."""
        widths_above = {}  # by column
        column = 0
        for cell in row_above:
            widths_above[column] = cell.width
            column += cell.width
        places = [cell for cell in row for _ in range(repeats(cell, "number-columns-repeated"))]
        cells: SourceRow = []
        next_column = 0
        for column, element in enumerate(places):
            if element.tag == "table-cell":
                width = min(int(element.get("number-columns-spanned", "1")), MAX_CELL_SPAN)
                is_heading = row.getparent().tag == "table-header-rows"
                cells.append(SourceCell(" ".join(self.read_texts(element)), width, is_heading=is_heading))
            elif column >= next_column:
                cells.append(SourceCell(width=widths_above.get(column, 1), continues_above=True))
            else:
                continue
            next_column = column + cells[-1].width
        return cells

    def read_runs(self, parent: Xml, properties: dict[str, str]) -> Iterator[StyledRun]:
        yield self.styled_run(XML_SPACE_PATTERN.sub(" ", parent.text or ""), properties)
        for child in parent:
            match child.tag:
                case "s":
                    yield self.styled_run(" " * repeats(child, "c"), properties)
                case tag if tag in CHARACTERS:
                    yield self.styled_run(CHARACTERS[tag], properties)
                case "change-start" | "change-end":
                    self.track_deletion(child)
                case tag if tag not in SKIPPED_TAGS:
                    mark = self.inserted_text(child)
                    if mark is None:
                        yield from self.read_runs(child, properties | self.styles.text_properties(child))
                    elif not self.open_deletions:
                        yield mark, ""
            yield self.styled_run(XML_SPACE_PATTERN.sub(" ", child.tail or ""), properties)

    def styled_run(self, text: str, properties: dict[str, str]) -> StyledRun:
        if self.open_deletions:
            return "", ""
        return decode_symbols(text, properties.get("font", "")), text_style(properties)

    def track_deletion(self, marker: Xml) -> None:
        if marker.tag == "change-end":
            self.open_deletions.discard(marker.get("change-id"))
        elif marker.get("change-id") in self.deletion_ids:
            self.open_deletions.add(marker.get("change-id"))

    def inserted_text(self, element: Xml) -> str | None:
        """The text for a note, a comment, a drawing or a form field. Running text gives None."""
        match element.tag:
            case "note":
                return self.read_note(element)
            case "annotation":
                return " " + format_remark("Comment", " ".join(self.read_texts(element)))
            case tag if tag in DRAWING_TAGS:
                return self.drawing_text(element)
            case "control":
                controls = self.content.xpath("//forms//*[@id=$id]", id=element.get("control", ""))
                return "".join(map(control_text, controls))
            case "fieldmark":
                return word_field_text(element)
            case "placeholder":
                return "[not filled in]"
        return None

    def read_note(self, note: Xml) -> str:
        """Keep a note's text for the end of the document, and return its raised mark."""
        mark = mark_style(note.findtext("note-citation", ""), "raised")
        if not self.open_deletions:
            first, *others = self.read_texts(note.find("note-body")) or [""]
            label = "Endnote" if note.get("note-class") == "endnote" else "Footnote"
            self.extras.add(label, [f"{mark} {first.lstrip()}", *others])
        return mark

    def drawing_text(self, drawing: Xml) -> str:
        """An equation, a mark for what cannot be read, or a text box's text on lines of its own."""
        for embedded in drawing.findall("object"):
            name = posixpath.normpath(posixpath.join(embedded.get("href", ""), "content.xml"))
            root = (
                self.package.read_xml(name)
                if embedded.get("href") and name in self.package.NameToInfo
                else embedded
            )
            for math in root.iter("math"):
                return mathml_text(math)
            return (
                "[Chart, not read]" if root.find("body/chart") is not None else "[Embedded object, not read]"
            )
        if drawing.find("object-ole") is not None:
            return "[Embedded object, not read]"
        mark = PICTURE_MARK if drawing.find("image") is not None else ""
        texts = [text for text in self.read_texts(drawing) if text.strip()]
        return "\n".join([mark, *texts, ""]) if texts else mark


def repeats(element: Xml, attribute: str) -> int:
    count = int(element.get(attribute, "1"))
    if count > MAX_REPEATS and element.xpath("normalize-space()"):
        raise UnreadableFile(f"a table repeats a row or a cell over {MAX_REPEATS:,} times. Save it as .docx.")
    return min(count, MAX_REPEATS)


def control_text(control: Xml) -> str:
    if control.tag == "checkbox":
        return (
            "☒" if control.get("current-state") == "checked" else "☐"
        ) + f" {control.get('label', '')}".rstrip()
    if control.tag == "radio":
        return (
            "☒" if control.get("current-selected") == "true" else "☐"
        ) + f" {control.get('label', '')}".rstrip()
    chosen = control.xpath("option[@current-selected='true']/@label")
    return ", ".join(chosen) or str(control.get("current-value", ""))


def word_field_text(field: Xml) -> str:
    """The state of a tick box or a drop-down list that came from a Word file."""
    if field.get("type", "").endswith("FORMCHECKBOX"):
        return "☒" if field.xpath("param[@name='Checkbox_Checked'][@value='true']") else "☐"
    choices = field.xpath("param[@name='Dropdown_ListEntry']/@value")
    chosen = int(field.xpath("string(param[@name='Dropdown_Selected']/@value)") or "0")
    return str(choices[chosen]) if 0 <= chosen < len(choices) else ""
