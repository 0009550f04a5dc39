"""Word's footnotes. They are kept in a part of their own, word/footnotes.xml, and the text refers to them."""

from docx.document import Document
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.parts.story import StoryPart
from docx.text.paragraph import Paragraph

from . import styles
from .text import TextFormat, add_linked_text, add_text

# Word keeps the line that it draws above a page's footnotes as two special footnotes.
EMPTY_PART = f"""\
<w:footnotes {nsdecls("w", "r")}>
  <w:footnote w:type="separator" w:id="-1"><w:p><w:r><w:separator/></w:r></w:p></w:footnote>
  <w:footnote w:type="continuationSeparator" w:id="0">
    <w:p><w:r><w:continuationSeparator/></w:r></w:p>
  </w:footnote>
</w:footnotes>"""
SETTINGS = f'<w:footnotePr {nsdecls("w")}><w:footnote w:id="-1"/><w:footnote w:id="0"/></w:footnotePr>'
NUMBER_FORMAT = TextFormat(styles.FOOTNOTE_REFERENCE)


class WordFootnotes:
    def __init__(self, document: Document) -> None:
        self.element = parse_xml(EMPTY_PART)
        self._count = 0
        name = PackURI("/word/footnotes.xml")
        self.part = StoryPart(name, CONTENT_TYPE.WML_FOOTNOTES, self.element, document.part.package)
        document.part.relate_to(self.part, RELATIONSHIP_TYPE.FOOTNOTES)
        document.settings.element.find(qn("w:compat")).addprevious(parse_xml(SETTINGS))

    def add(self, paragraph: Paragraph, text: str, format: TextFormat, in_brackets: bool) -> None:
        """Add a footnote, with its number at the end of `paragraph`."""
        self._count += 1
        id_attribute = {qn("w:id"): str(self._count)}
        if in_brackets:
            add_text(paragraph, " [", NUMBER_FORMAT)
        reference = add_text(paragraph, "", NUMBER_FORMAT)
        reference._r.append(OxmlElement("w:footnoteReference", id_attribute))
        if in_brackets:
            add_text(paragraph, "]", NUMBER_FORMAT)

        note = Paragraph(OxmlElement("w:p"), self)
        styles.apply_style(note, styles.FOOTNOTE_TEXT)
        add_text(note, "", NUMBER_FORMAT)._r.append(OxmlElement("w:footnoteRef"))
        add_text(note, " ")
        add_linked_text(note, " ".join(text.split()), format)
        footnote = OxmlElement("w:footnote", id_attribute)
        footnote.append(note._p)
        self.element.append(footnote)
