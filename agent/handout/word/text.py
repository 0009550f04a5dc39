"""Writes text and links into a paragraph. All text from a user, a model or a file passes through here."""

import re
import unicodedata
from dataclasses import dataclass, replace
from urllib.parse import quote

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from ...markup.elements import link_urls
from . import styles

# What XML cannot hold, which includes the characters that delimit a field in Word, and the two overrides of
# direction, which could show a figure's digits in reverse.
UNPRINTABLE_PATTERN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202d\u202e\ud800-\udfff\ufffe\uffff]")
WEB_URL_PATTERN = re.compile(r"https?://[\w\[]", re.IGNORECASE)
URL_PUNCTUATION = "%/:?#[]@!$&'()*+,;="
RIGHT_TO_LEFT = ("R", "AL")  # Unicode's classes for the letters of Hebrew and of Arabic
# The format fixes the order of a paragraph's properties. These are the ones used here that follow w:bidi.
AFTER_BIDI = ("w:spacing", "w:ind", "w:jc")


@dataclass(frozen=True)
class TextFormat:
    style: str | None = None
    bold: bool = False
    italic: bool = False
    strike: bool = False
    subscript: bool = False
    superscript: bool = False


PLAIN = TextFormat()


def printable(text: str) -> str:
    return UNPRINTABLE_PATTERN.sub("\ufffd", text.replace("\r\n", "\n"))


def add_text(paragraph: Paragraph, text: str, format: TextFormat = PLAIN) -> Run:
    run = paragraph.add_run(printable(text))
    styles.apply_style(run, format.style)
    # Word formats Arabic and Hebrew with separate properties, whose names begin with "cs".
    if format.bold:
        run.font.bold = run.font.cs_bold = True
    if format.italic:
        run.font.italic = run.font.cs_italic = True
    if format.strike:
        run.font.strike = True
    if format.subscript:
        run.font.subscript = True
    if format.superscript:
        run.font.superscript = True
    if any(unicodedata.bidirectional(character) in RIGHT_TO_LEFT for character in text):
        run.font.rtl = True
    return run


def add_link(paragraph: Paragraph, url: str, label: str, format: TextFormat = PLAIN) -> None:
    """Only a web address becomes a link. Any other, such as file: or ms-msdt:, could run something."""
    if not WEB_URL_PATTERN.match(url):
        add_text(paragraph, label, format)
        return
    target = quote(printable(url), safe=URL_PUNCTUATION)
    relationships = paragraph.part.rels
    relationship_id = f"link{len(relationships)}"
    relationships.add_relationship(RELATIONSHIP_TYPE.HYPERLINK, target, relationship_id, is_external=True)
    link = OxmlElement("w:hyperlink", {qn("r:id"): relationship_id})
    link.append(add_text(paragraph, label, replace(format, style=format.style or styles.HYPERLINK))._r)
    paragraph._p.append(link)


def add_linked_text(paragraph: Paragraph, text: str, format: TextFormat = PLAIN) -> None:
    """Add plain text, with a link for each URL in it."""
    for node in link_urls(text):
        if isinstance(node, str):
            add_text(paragraph, node, format)
        else:
            _, attributes, label = node
            add_link(paragraph, attributes["href"], label, format)


def set_directions(root: BaseOxmlElement) -> None:
    """Make each paragraph and table read from right to left if its first letter does."""
    for paragraph in root.iter(qn("w:p")):
        if starts_right_to_left(paragraph):
            paragraph.get_or_add_pPr().insert_element_before(OxmlElement("w:bidi"), *AFTER_BIDI)
    for table in root.iter(qn("w:tbl")):
        if starts_right_to_left(table):
            table.bidiVisual_val = True


def starts_right_to_left(element: BaseOxmlElement) -> bool:
    for text in element.iter(qn("w:t")):
        for character in text.text or "":
            if character.isalpha():
                return unicodedata.bidirectional(character) in RIGHT_TO_LEFT
    return False
