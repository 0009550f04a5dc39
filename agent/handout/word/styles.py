"""The empty document that an export starts from, and its styles. A reader can restyle it all in Word."""

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml.ns import qn
from docx.shared import Inches, Pt, RGBColor
from docx.styles.style import CharacterStyle, ParagraphStyle
from docx.text.paragraph import Paragraph
from docx.text.run import Run

# Paragraph styles
CODE_BLOCK = "Code Block"
FIGURE = "Figure"
FOOTNOTE_TEXT = "Footnote Text"
REMARK = "Remark"
TABLE_TEXT = "Table Text"
WARNING = "Warning"
# Character styles
CODE = "Code"
FOOTNOTE_REFERENCE = "Footnote Reference"
HYPERLINK = "Hyperlink"
UNCONFIRMED = "Unconfirmed"
WRONG = "Wrong"

MARGIN = Inches(1)
TEXT_WIDTH = Inches(6.5)  # of the template's US Letter page
INDENT = Inches(0.3)  # for each level of a list
RED = RGBColor(0xC0, 0x00, 0x00)
AMBER = RGBColor(0x8A, 0x5A, 0x00)
GREY = RGBColor(0x59, 0x59, 0x59)
BLUE = RGBColor(0x05, 0x63, 0xC1)
CURRENT_WORD_VERSION = "15"


def new_document() -> Document:
    document = docx.Document()
    document.core_properties.author = "glassloop"
    document.core_properties.comments = ""
    section = document.sections[0]
    section.left_margin = section.right_margin = MARGIN
    # The template is from Word 2010, and would open in "Compatibility Mode".
    for setting in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), CURRENT_WORD_VERSION)
    document.styles["Normal"].font.name = "Calibri"
    document.styles["Normal"].paragraph_format.space_after = Pt(8)
    document.styles["Heading 1"].paragraph_format.space_after = Pt(6)
    document.styles["Quote"].paragraph_format.left_indent = INDENT
    document.styles["Caption"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    add_paragraph_styles(document)
    add_character_styles(document)
    return document


def apply_style(target: Paragraph | Run, name: str | None) -> None:
    """Set a style by its id. python-docx's own way searches every style, and makes an export far slower."""
    if name:
        target._element.style = name.replace(" ", "")


def add_paragraph(document: Document, style: str | None) -> Paragraph:
    paragraph = document.add_paragraph()
    apply_style(paragraph, style)
    return paragraph


def add_paragraph_styles(document: Document) -> None:
    def add(name: str, size_pt: float, space_after_pt: float) -> ParagraphStyle:
        is_built_in = name == FOOTNOTE_TEXT
        style: ParagraphStyle = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, is_built_in)
        style.base_style = document.styles["Normal"]
        style.font.size = Pt(size_pt)
        style.paragraph_format.space_after = Pt(space_after_pt)
        style.paragraph_format.line_spacing = 1
        return style

    add(CODE_BLOCK, 9.5, 8).font.name = "Consolas"
    add(FIGURE, 11, 8).paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    add(FOOTNOTE_TEXT, 9, 1)
    add(REMARK, 9, 4).font.color.rgb = GREY
    add(TABLE_TEXT, 10, 2).paragraph_format.space_before = Pt(2)
    add(WARNING, 11, 6).font.color.rgb = AMBER


def add_character_styles(document: Document) -> None:
    def add(name: str) -> CharacterStyle:
        is_built_in = name in (FOOTNOTE_REFERENCE, HYPERLINK)
        style: CharacterStyle = document.styles.add_style(name, WD_STYLE_TYPE.CHARACTER, is_built_in)
        return style

    add(CODE).font.name = "Consolas"
    reference = add(FOOTNOTE_REFERENCE).font
    reference.color.rgb, reference.superscript = BLUE, True  # in black, it would look like an exponent
    add(UNCONFIRMED).font.color.rgb = AMBER
    link = add(HYPERLINK).font
    link.color.rgb, link.underline = BLUE, True
    wrong = add(WRONG).font
    wrong.color.rgb, wrong.bold = RED, True
