"""Reading a Rich Text Format file as it appears on the page, with tracked changes accepted."""

from lxml.builder import E

from .captions import Caption
from .document import Document, Heading, Paragraph
from .equations import equation_text
from .extra_texts import ExtraTexts
from .marks import PICTURE_MARK, format_remark
from .office import Xml
from .rtf_blocks import RtfBlocks, RtfRow
from .rtf_formatting import RtfFormatting, RtfStyles
from .rtf_syntax import ControlWord, RtfGroup, RtfItem, parse_rtf
from .symbol_fonts import SYMBOL_MARK, decode_symbol_field, decode_symbols, format_bullet

CHARACTERS = {
    **dict.fromkeys(["tab", "ptablnone", "pmartabql", "pmartabqc", "pmartabqr"], "\t"),
    **dict.fromkeys(["emspace", "enspace", "qmspace"], " "),
    "line": "\n",
    "~": "\u00a0",
    "_": "-",
    "emdash": "—",
    "endash": "–",
    "bullet": "•",
    "lquote": "‘",
    "rquote": "’",
    "ldblquote": "“",
    "rdblquote": "”",
    "zwj": "\u200d",
    "zwnj": "\u200c",
}
# Definitions, the file's properties, index entries, and copies of content for older programs.
SKIPPED_GROUPS = (
    *("fonttbl", "colortbl", "stylesheet", "listtable", "listoverridetable", "revtbl", "filetbl", "info"),
    *("xe", "tc", "pn", "nonshppict", "nonesttables", "shprslt", "mmathPict"),
    *("ftnsep", "ftnsepc", "aftnsep", "aftnsepc"),
)
MARGIN_LABELS = {
    **dict.fromkeys(["header", "headerl", "headerr", "headerf"], "Header"),
    **dict.fromkeys(["footer", "footerl", "footerr", "footerf"], "Footer"),
}
CHECK_BOX, DROP_DOWN = 1, 2  # the types of form field
NOT_SET = 25  # a form field's result, if it has its default
# An equation's groups have the names of Office's tags, after an m. These hold a setting, and not an operand.
EQUATION_SETTINGS = (
    "chr",
    "begChr",
    "endChr",
    "sepChr",
    "type",
    "pos",
    "degHide",
    "subHide",
    "supHide",
    "show",
)


def read(data: bytes) -> Document:
    root = parse_rtf(data)
    reader = RtfReader(RtfStyles(root), ExtraTexts())
    reader.read_to_end(root, RtfFormatting())
    return reader.extras.build_document("RTF", reader.output.blocks)


class RtfReader:
    """Reads the body. A note, a header or a text box gets a reader of its own."""

    def __init__(self, styles: RtfStyles, extras: ExtraTexts, note_mark: str = "") -> None:
        self.styles = styles
        self.extras = extras
        self.output = RtfBlocks()
        self.note_mark = note_mark  # if this reader reads a note

    def read_to_end(self, group: RtfGroup, formatting: RtfFormatting) -> None:
        self.read_items(group.items, formatting)
        if self.output.runs:
            self.end_paragraph(formatting)
        self.output.end_table()

    def read_apart(self, group: RtfGroup, formatting: RtfFormatting, note_mark: str = "") -> list[str]:
        """The paragraphs of a group that is not part of the running text."""
        reader = RtfReader(self.styles, self.extras, note_mark)
        reader.read_to_end(group, RtfFormatting(dict(formatting.character)))
        return reader.output.texts()

    def read_items(self, items: list[RtfItem], formatting: RtfFormatting) -> None:
        for item in join_unicode(items):
            if isinstance(item, RtfGroup):
                self.read_group(item, formatting.copy())
            elif isinstance(item, ControlWord):
                self.read_word(item, formatting)
            elif isinstance(item, bytearray):
                self.add_text(self.styles.decode(item, formatting), formatting)
            else:
                self.add_text(decode_symbols(item, self.styles.font_name(formatting)), formatting)

    def add_text(self, text: str, formatting: RtfFormatting) -> None:
        if formatting.is_deleted:
            self.output.has_deletion = True
        else:
            self.output.runs.append((text, formatting.text_style(text)))

    def add_mark(self, text: str, formatting: RtfFormatting) -> None:
        """Add text that the reader wrote, to which the run's style does not apply."""
        if not formatting.is_deleted:
            self.output.runs.append((text, ""))

    def read_word(self, word: ControlWord, formatting: RtfFormatting) -> None:
        match word.name:
            case name if name in CHARACTERS:
                self.add_text(CHARACTERS[name], formatting)
            case "par" if (formatting.is_deleted or self.output.has_deletion) and not self.output.runs:
                self.output.take_text()  # the number of a deleted paragraph
            case "par":
                self.end_paragraph(formatting)
            case "sect" | "page" | "column" if self.output.runs:
                self.end_paragraph(formatting)
            case "cell":
                self.output.end_cell()
            case "nestcell":
                self.output.end_inner_cell()
            case "row":
                self.output.end_row()
            case "trowd":
                self.output.definition = RtfRow()
            case "chftn":
                self.add_mark(self.note_mark, formatting)
            case _:
                formatting.apply(word)
                self.output.definition.define(word)

    def end_paragraph(self, formatting: RtfFormatting) -> None:
        if formatting.table_depth > 1:
            self.add_mark(" ", formatting)
            return
        text = self.output.take_text()
        if formatting.table_depth or self.output.row_texts:
            self.output.cell_texts.append(text)
        elif level := self.styles.heading_level(formatting):
            self.output.add_block(Heading(text, level))
        elif "caption" in self.styles.style_name(formatting):
            self.output.add_block(Caption(text))
        else:
            self.output.add_block(Paragraph(text))

    def read_group(self, group: RtfGroup, formatting: RtfFormatting) -> None:
        match group.name:
            case name if name in SKIPPED_GROUPS:
                pass
            case name if name in MARGIN_LABELS:
                self.extras.add(MARGIN_LABELS[name], self.read_apart(group, RtfFormatting()))
            case "footnote":
                self.read_note(group, formatting)
            case "annotation":
                comment = " ".join(self.read_apart(group, RtfFormatting()))
                self.add_mark(" " + format_remark("Comment", comment), formatting)
            case "listtext" | "pntext":  # the number that the saving program worked out
                self.output.label = format_label("".join(self.read_apart(group, formatting)))
            case "field":
                self.read_field(group, formatting)
            case "pict" | "shppict" | "NeXTGraphic":
                self.add_mark(PICTURE_MARK, formatting)
            case "object":
                self.add_mark("[Embedded object, not read]", formatting)
            case "shp" | "shpgrp" | "do":
                self.add_mark(self.drawing_text(group), formatting)
            case "mmath":
                equation = equation_text(self.equation_element(group, formatting))
                self.add_mark(equation or "[Equation, not read]", formatting)
            case "nesttableprops":
                self.output.end_inner_row()
            case "upr":  # the same text twice: in the code page, and then in Unicode
                for unicode_group in group.groups("ud"):
                    self.read_items(unicode_group.items, formatting)
            case _ if not group.is_optional:
                self.read_items(group.items, formatting)

    def read_note(self, note: RtfGroup, formatting: RtfFormatting) -> None:
        if formatting.is_deleted:
            return
        label = "Endnote" if "ftnalt" in note.words() else "Footnote"
        # A note whose mark was typed has no \chftn, and is not counted.
        mark = self.extras.next_note_mark(label) if note.has_word("chftn") else ""
        self.add_mark(mark, formatting)
        self.extras.add(label, self.read_apart(note, RtfFormatting(), mark))

    def read_field(self, field: RtfGroup, formatting: RtfFormatting) -> None:
        """A field shows its stored result, except that a symbol or a form field may have none."""
        for form in field.descendants("formfield"):
            if state := self.form_field_text(form):
                self.add_mark(state, formatting)
                return
        for instruction in field.groups("fldinst"):
            if symbol := decode_symbol_field(instruction.all_text()):
                self.add_text(symbol, formatting)
                return
            if "FORMCHECKBOX" in instruction.all_text():  # saved without its state
                self.add_mark("[Tick box, not read]", formatting)
        for result in field.groups("fldrslt"):
            self.read_items(result.items, formatting.copy())

    def form_field_text(self, form: RtfGroup) -> str:
        words = form.words()
        for group in form.groups():
            words |= group.words()
        result = words.get("ffres", NOT_SET)
        if result == NOT_SET:
            result = words.get("ffdefres", 0)
        if words.get("fftype") == CHECK_BOX:
            return "☒" if result else "☐"
        choices = list(form.descendants("ffl"))
        if words.get("fftype") == DROP_DOWN and result < len(choices):
            return "".join(self.read_apart(choices[result], RtfFormatting()))
        return ""

    def drawing_text(self, drawing: RtfGroup) -> str:
        """A mark for a drawing's picture, and then its text boxes on lines of their own."""
        lines = [PICTURE_MARK if any(drawing.descendants("pict")) else ""]
        boxes = list(drawing.descendants("shptxt")) or list(drawing.descendants("dptxbxtext"))
        for box in boxes:
            lines += self.read_apart(box, RtfFormatting())
        return "\n".join(lines) + "\n" if boxes else lines[0]

    def equation_element(self, group: RtfGroup, formatting: RtfFormatting) -> Xml:
        """Office's XML for a group of an equation."""
        names = [name for name in group.words() if name.startswith("m") and name.isalpha()]
        tag = names[0].removeprefix("m") if names else "group"
        if tag == "r":
            return E.r(E.t("".join(self.read_apart(group, formatting))))
        if tag in EQUATION_SETTINGS:
            return E(tag, val="".join(self.read_apart(group, RtfFormatting())))
        children = [child for child in group.groups() if child.name not in SKIPPED_GROUPS]
        element = E(tag or "group")
        for child in children:
            converted = self.equation_element(child, formatting)
            # A group that only sets a font is not part of the equation's structure.
            element.extend(list(converted) if converted.tag == "group" else [converted])
        return element


def join_unicode(items: list[RtfItem]) -> list[RtfGroup | ControlWord | bytearray | str]:
    """Make each run of UTF-16 units into text. An emoji takes two units."""
    joined: list[RtfGroup | ControlWord | bytearray | str] = []
    units = b""
    for item in [*items, ControlWord("")]:
        if isinstance(item, int):
            units += item.to_bytes(2, "little")
            continue
        if units:
            joined.append(units.decode("utf-16-le", "replace"))
            units = b""
        joined.append(item)
    return joined


def format_label(text: str) -> str:
    """A list item's number or bullet, and the space after it."""
    label = text.strip()
    if label in (SYMBOL_MARK, "o") or (
        len(label) == 1 and not label.isalnum()
    ):  # Word's hollow bullet is an o
        label = format_bullet(label, "")
    return f"{label} ".lstrip()
