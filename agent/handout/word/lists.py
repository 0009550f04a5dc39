"""Word's numbered and bulleted lists. An item is a paragraph that refers to a definition of its numbers."""

from itertools import count
from typing import NamedTuple

from docx.document import Document
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.oxml.numbering import CT_Num
from docx.shared import Length
from docx.text.paragraph import Paragraph

from . import styles

FIRST_ID = 100  # above those of the template's own lists
MAX_LEVEL = 8  # Word's levels count from 0
BULLETS = "•◦▪"
LEVEL = """\
<w:lvl w:ilvl="{level}">
  <w:start w:val="{start}"/><w:numFmt w:val="{format}"/><w:lvlText w:val="{marker}"/><w:lvlJc w:val="left"/>
  <w:pPr><w:ind w:left="{indent}" w:hanging="{hanging}"/></w:pPr>
</w:lvl>"""


class ListNumbering(NamedTuple):
    id: int
    level: int

    def apply_to(self, paragraph: Paragraph) -> None:
        properties = paragraph._p.get_or_add_pPr().get_or_add_numPr()
        properties.get_or_add_ilvl().val = self.level
        properties.get_or_add_numId().val = self.id


class WordLists:
    """The definitions of a document's lists. Each has its own, or it would continue another's count."""

    def __init__(self, document: Document) -> None:
        self._numbering = document.part.numbering_part.element
        self._first_instance = self._numbering.find(qn("w:num"))  # every definition must come before it
        self._ids = count(FIRST_ID)

    def add(self, level: int, start: int | None) -> ListNumbering:
        """Define a list that counts from `start` or, with None, has bullets."""
        list_id = next(self._ids)
        level = min(level, MAX_LEVEL)
        levels = "".join(define_level(each, start) for each in range(level + 1))
        definition = f'<w:abstractNum {nsdecls("w")} w:abstractNumId="{list_id}">{levels}</w:abstractNum>'
        self._first_instance.addprevious(parse_xml(definition))
        self._numbering.append(CT_Num.new(list_id, list_id))
        return ListNumbering(list_id, level)


def define_level(level: int, start: int | None) -> str:
    return LEVEL.format(
        level=level,
        start=1 if start is None else start,
        format="bullet" if start is None else "decimal",
        marker=BULLETS[level % len(BULLETS)] if start is None else f"%{level + 1}.",
        indent=indent_of(level + 1).twips,
        hanging=styles.INDENT.twips,
    )


def indent_of(depth: int) -> Length:
    """Where the text starts inside this many lists."""
    return Length(styles.INDENT * min(depth, MAX_LEVEL + 1))
