"""Splitting a document into sentences of words for comparison, whatever its lines and pages break at."""

import re
from collections import Counter
from typing import NamedTuple

from .document import Document, Section

WORD_PATTERN = re.compile(r"[\u3000-\u9fff]|[^\s\u3000-\u9fff]+")  # a Chinese or Japanese character is one
SENTENCE_ENDS = (".", "!", "?", "。")
MARGIN_LINES = 2  # at the top and at the bottom of a page


class PlacedWord(NamedTuple):
    text: str
    section: Section
    line: int  # in the document
    start: int  # in the section's text


Sentence = list[PlacedWord]


def split_into_sentences(document: Document) -> list[Sentence]:
    """Headers and footers fall in the middle of sentences, so each is given once, at the end."""
    margins = find_headers_and_footers(document)
    margin_sentences: dict[str, Sentence] = {}
    sentences: list[Sentence] = [[]]
    for section_index, (section, first_line) in enumerate(document.numbered_sections()):
        if document.unit == "sheet":  # a sheet's name is compared too
            sentences += [[PlacedWord(section.marker, section, first_line - 1, 0)], []]
        for line_index, words in enumerate(words_by_line(section, first_line)):
            margin = margins.get((section_index, line_index))
            if margin is not None:
                margin_sentences.setdefault(margin, [word for word in words if word.text in margin.split()])
                continue
            for word in words:
                sentences[-1].append(word)
                if word.text.endswith(SENTENCE_ENDS):
                    sentences.append([])
            # On a PDF page a sentence goes on past the end of a line, unless that line is a table's row.
            if document.unit != "page" or any("|" in word.text for word in words):
                sentences.append([])
    sentences += [margin_sentences[margin] for margin in sorted(margin_sentences)]
    return [sentence for sentence in sentences if sentence]


def words_by_line(section: Section, first_line: int) -> list[list[PlacedWord]]:
    lines = []
    offset = 0
    for number, line in enumerate(section.text.split("\n"), first_line):
        matches = WORD_PATTERN.finditer(line)
        lines.append([PlacedWord(match[0], section, number, offset + match.start()) for match in matches])
        offset += len(line) + 1
    return lines


def find_headers_and_footers(document: Document) -> dict[tuple[int, int], str]:
    """Lines that most pages repeat in a margin, without page numbers, by the indexes of section and line."""
    if document.unit != "page":
        return {}
    candidates = {}
    pages_with_text: Counter[str] = Counter()
    for section_index, section in enumerate(document.sections):
        lines = section.text.split("\n")
        indexes = range(len(lines))
        margin = [*indexes[:MARGIN_LINES], *indexes[-MARGIN_LINES:]]
        texts = {(section_index, index): without_page_number(lines[index], section) for index in margin}
        candidates.update(texts)
        pages_with_text.update(set(texts.values()))
    half_the_pages = max(1, len(document.sections) / 2)
    return {place: text for place, text in candidates.items() if pages_with_text[text] > half_the_pages}


def without_page_number(line: str, page: Section) -> str:
    """On page 3, remove "3", "3 of 12" and "3/12", but not the 3 of "3.5" or "1,3"."""
    number = rf"(?<![\d.,])\b({re.escape(page.printed)}|{page.page})\b"
    total = r"(\s*(of|/)\s*\d+)?(?![.,]\d)"
    return " ".join(re.sub(number + total, "", line).split())
