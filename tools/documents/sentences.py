"""Splitting a document into sentences of words for comparison, whatever its lines and pages break at."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, groupby
from typing import NamedTuple

from .clause_numbers import (
    NUMBER_PATTERN,
    ClauseNumber,
    find_sequences,
    keyword_of,
    parse_clause_number,
    reference_name,
)
from .document import Block, Document, Section, render_blocks
from .marks import CONTINUED_MARK, NO_HEADINGS_MARK
from .table import DocumentTable

WORD_PATTERN = re.compile(r"[\u3000-\u9fff]|[^\s\u3000-\u9fff]+")  # a Chinese or Japanese character is one
SENTENCE_ENDS = (".", "!", "?", "。")
MARGIN_LINES = 2  # at the top and at the bottom of a page
# A bullet, the signs before a heading in Markdown, or the label that only some formats give a header.
LAYOUT_PATTERN = re.compile(r"[•◦▪●○\uf0b7\uf0a7]|#{1,6}|\[Header\]|\[Footer\]")
RUNNING_LINE_PATTERN = re.compile(r"\[(?:Header|Footer): (.*)\]")  # as the PDF reader marks one
HIDDEN_ROW_MARK = "[hidden row]"
BLANK_CELL = "[blank]"
# Under any other heading, a table's 1, 2, 3 may be quantities or years.
NUMBER_COLUMN_HEADINGS = ("no", "nr", "#", "№", "item", "clause", "section", "step", "ref", "line")
FULL_LINE_SHARE = 0.8  # of the page's longest line; a shorter line ends its paragraph


class PlacedWord(NamedTuple):
    text: str
    section: Section
    line: int  # in the document
    start: int  # in the section's text
    follows_cell: bool = False  # whether it begins a cell other than its row's first
    position: int = 0  # among all the words that are compared


@dataclass
class Sentence:
    words: list[PlacedWord] = field(default_factory=list)
    number: list[PlacedWord] = field(default_factory=list)  # such as "Article 7", if it begins a clause
    clause: str = ""  # what references call that clause, such as "7.2(a)"

    @property
    def all_words(self) -> list[PlacedWord]:
        return self.number + self.words

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


@dataclass
class WordLine:
    words: list[PlacedWord]
    is_row: bool = False
    may_begin_clause: bool = True
    stands_alone: bool = False


def split_into_sentences(document: Document, ends_at_lines: bool) -> list[Sentence]:
    """`ends_at_lines` says whether a line's end also ends a sentence. That of a table's row always does."""
    lines = read_lines(document)
    numbers = find_clause_numbers(lines)
    sentences = [Sentence()]
    positions = count()
    parent = ""  # the last number in digits, to which "(a)" belongs
    for index, line in enumerate(lines):
        words = [word._replace(position=next(positions)) for word in line.words]
        if number := numbers.get(index):
            name = reference_name(number.keyword, number.text)
            if number.text.endswith(")"):
                name = f"{parent}({number.text.strip('()')})"
            else:
                parent = name
            # A number with no title, such as "Section 2" above "2.1", is part of the number that follows.
            untitled = sentences.pop().number if is_untitled_parent(sentences[-1], name) else []
            sentences.append(Sentence([], untitled + words[: number.word_count], name))
            words = words[number.word_count :]
        elif line.is_row or line.stands_alone:
            sentences.append(Sentence())
        for word in words:
            sentences[-1].words.append(word)
            if word.text.endswith(SENTENCE_ENDS) and not line.is_row:
                sentences.append(Sentence())
        # A number on a line of its own stays with the title under it.
        if sentences[-1].words and (ends_at_lines or line.is_row or line.stands_alone):
            sentences.append(Sentence())
    for sentence in sentences:
        if not sentence.words:  # a number with no text is compared as a word
            sentence.words, sentence.number, sentence.clause = sentence.number, [], ""
    return [sentence for sentence in sentences if sentence.words]


def is_untitled_parent(sentence: Sentence, clause: str) -> bool:
    is_parent = clause.startswith((f"{sentence.clause}.", f"{sentence.clause}("))
    return is_parent and bool(sentence.number) and not sentence.words


def find_clause_numbers(lines: list[WordLine]) -> dict[int, ClauseNumber]:
    numbers = {}
    for index, line in enumerate(lines):
        if line.may_begin_clause and (number := parse_clause_number([word.text for word in line.words])):
            numbers[index] = number
    return find_sequences(numbers)


def read_lines(document: Document) -> list[WordLine]:
    """Headers and footers fall in the middle of sentences, so each is given once, at the end."""
    margins = find_headers_and_footers(document)
    margin_lines: dict[str, WordLine] = {}
    lines = []
    for section_index, (section, first_line) in enumerate(document.numbered_sections()):
        if document.unit == "sheet" or document.kind == "email":  # a sheet's or attachment's name is compared
            name = [PlacedWord(section.marker, section, first_line - 1, 0)] if section.marker else []
            lines.append(WordLine(name, stands_alone=True))
        for line_index, line in enumerate(section_lines(section, first_line)):
            margin = margins.get((section_index, line_index))
            if margin is None:
                lines.append(line)
            else:
                words = [word for word in line.words if word.text in margin.split()]
                margin_lines.setdefault(margin, WordLine(words, may_begin_clause=False, stands_alone=True))
    lines = [line for line in lines if line.words]
    if document.unit == "page" or document.kind in ("text", "email"):
        mark_wrapped_lines(lines)
    return lines + [margin_lines[margin] for margin in sorted(margin_lines)]


def mark_wrapped_lines(lines: list[WordLine]) -> None:
    """A figure that only begins a line because the line before was full does not begin a clause."""
    lengths = [sum(len(word.text) + 1 for word in line.words) for line in lines]
    full_length = FULL_LINE_SHARE * max(lengths, default=0)
    for before, length, line in zip(lines, lengths, lines[1:], strict=False):
        last_word = before.words[-1].text.rstrip('"”’)')
        is_finished = last_word.endswith((*SENTENCE_ENDS, ":", ";", ",")) or last_word in ("and", "or")
        is_wrapped = length >= full_length and not is_finished and not before.is_row
        if is_wrapped or (keyword_of(last_word) and last_word.islower()):
            line.may_begin_clause = False


def section_lines(section: Section, first_line: int) -> Iterator[WordLine]:
    """One for each line of the section's text."""
    offset = 0
    number = first_line
    for block in section.blocks:
        table = block if isinstance(block, DocumentTable) else None
        texts = "\n".join(render_blocks([block])).split("\n") if render_blocks([block]) else []
        rows = table.rows() if table else []
        first_row = len(texts) - len(rows)  # after the caption
        for index, text in enumerate(texts):
            start = PlacedWord("", section, number, offset)
            if is_added_at_page_break(block, index, len(texts)):
                yield WordLine([])
            elif table and index >= first_row:
                yield row_line(table, rows, index - first_row, text, start)
            else:
                yield text_line(text, start)
            offset += len(text) + 1
            number += 1


def is_added_at_page_break(block: Block, index: int, line_count: int) -> bool:
    """Whether a block's line is one that the PDF reader puts above the rows of a continued table."""
    if isinstance(block, DocumentTable):
        return block.continues_previous and index < line_count - len(block.cells)
    return block.text in (CONTINUED_MARK, NO_HEADINGS_MARK)


def text_line(text: str, start: PlacedWord) -> WordLine:
    """`start` is an empty word where the line begins."""
    matches = WORD_PATTERN.finditer(text, *content_span(text))
    words = [start._replace(text=match[0], start=start.start + match.start()) for match in matches]
    if words and LAYOUT_PATTERN.fullmatch(words[0].text):
        del words[0]
    return WordLine(words)


def content_span(line: str) -> tuple[int, int]:
    """Where a line's own text is, without the mark of a header or footer."""
    match = RUNNING_LINE_PATTERN.fullmatch(line)
    return match.span(1) if match else (0, len(line))


def row_line(
    table: DocumentTable, rows: list[list[str]], index: int, text: str, start: PlacedWord
) -> WordLine:
    """A row's words come from its cells, so that they are the same whatever separates the cells in `text`."""
    cells = list(rows[index])
    if index < len(table.column_headings):  # formats differ in where they put a heading that spans columns
        cells = [cell for cell, _ in groupby(filter(None, cells))]
    while cells and not cells[-1]:
        cells.pop()
    if text.endswith(HIDDEN_ROW_MARK):
        cells.append(HIDDEN_ROW_MARK)
    words: list[PlacedWord] = []
    offset = 0
    for cell in cells:
        for place, word in enumerate(WORD_PATTERN.findall(cell or BLANK_CELL)):
            found = text.find(word, offset)
            follows_cell = place == 0 and bool(words)
            words.append(
                start._replace(text=word, start=start.start + max(found, offset), follows_cell=follows_cell)
            )
            if found >= 0:
                offset = found + len(word)
    if words and LAYOUT_PATTERN.fullmatch(words[0].text) and words[0].text != "#":
        del words[0]
    heading = rows[0][0].lower().rstrip(".") if rows[0] else ""
    # Clauses are often laid out as a table with no headings, whose first column holds "1." or "1.1".
    is_layout = bool(words) and not words[0].text.isdecimal() and bool(NUMBER_PATTERN.fullmatch(heading))
    return WordLine(words, is_row=True, may_begin_clause=is_layout or heading in NUMBER_COLUMN_HEADINGS)


def find_headers_and_footers(document: Document) -> dict[tuple[int, int], str]:
    """Lines that most pages repeat in a margin, without page numbers, by the indexes of section and line."""
    if document.unit != "page":
        return {}
    candidates = {}
    pages_with_text: Counter[str] = Counter()
    for section_index, section in enumerate(document.sections):
        lines = [line[slice(*content_span(line))] for line in section.text.split("\n")]
        indexes = [index for index, line in enumerate(section_lines(section, 1)) if line.words]
        margin = [*indexes[:MARGIN_LINES], *indexes[-MARGIN_LINES:]]
        texts = {(section_index, index): without_page_number(lines[index], section) for index in margin}
        candidates.update(texts)
        pages_with_text.update(set(texts.values()))
    half_the_pages = max(1, len(document.sections) / 2)
    return {place: text for place, text in candidates.items() if pages_with_text[text] > half_the_pages}


def without_page_number(line: str, page: Section) -> str:
    """On page 3, remove "3", "3 of 12" and "3/12", but not the 3 of "3.5" or "1,3"."""
    _, _, printed = page.printed.rpartition("-")  # the prefix of "A-3" is the same on each page
    number = rf"(?<![\d.,])\b({re.escape(printed)}|{page.page})\b"
    total = r"(\s*(of|/)\s*\d+)?(?![.,]\d)"
    return " ".join(re.sub(number + total, "", line).split())
