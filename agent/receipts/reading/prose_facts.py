"""The facts in a source's prose. Each figure is described by its clause and its sentence."""

import re

from .facts import FactContext, Found
from .numbers import Figure
from .statements import read_sentence, sentence_spans
from .words import (
    NUMBERED_PATTERN,
    mentions_change,
    numbered_things,
    words_in,
    years_in,
)

MAX_SENTENCE_CHARS = 400
MAX_CHARS_BEFORE_FIGURE = 300  # of a sentence that is too long to keep whole
MAX_HEADING_CHARS = 80
FULL_LINE_CHARS = 60  # a longer line was probably wrapped
HALF_LINE_CHARS = 30  # a longer one may have been, if the next does not begin like a sentence
MAX_RUN_IN_HEADING_WORDS = 5
RANGE_PATTERN = re.compile(r"\bfrom\b.*\b(?:to|until|through)\b")
LINE_GOES_ON_PATTERN = re.compile(r"[a-z$€£(\d]")


def is_short_line(text: str) -> bool:
    return len(text) < MAX_HEADING_CHARS and not text.rstrip().endswith((".", ";", ","))


def paragraphs(text: str, lines: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Join the lines of a sentence that a page has wrapped."""
    joined: list[tuple[int, int]] = []
    for start, end in lines:
        is_next_line = bool(joined) and joined[-1][1] + 1 == start
        if is_next_line and continues(text[slice(*joined[-1])], text[start:end]):
            joined[-1] = (joined[-1][0], end)
        else:
            joined.append((start, end))
    return joined


def continues(paragraph: str, line: str) -> bool:
    last_line = paragraph.rpartition("\n")[2]
    if last_line.endswith((".", ";")) and is_short_line(line):  # a heading
        return False
    if line[:1].islower() and last_line[-1:].isalpha():
        return True
    if len(last_line) > FULL_LINE_CHARS:
        return True
    return len(last_line) > HALF_LINE_CHARS and bool(LINE_GOES_ON_PATTERN.match(line))


def own_numbered_things(
    text: str, sentence: tuple[int, int], figure: Figure, first: Figure
) -> frozenset[tuple[str, str]]:
    """In "900 in Year 1 and 950 in Year 2", and in "Year 1: 900; Year 2: 950", each figure has one year."""
    start, end = sentence
    matches = list(NUMBERED_PATTERN.finditer(text, start, end))
    if len({match[1].lower() for match in matches}) != 1:
        return numbered_things(text[start:end])
    stands_before_its_figure = matches[0].start() < first.start
    before = [match for match in matches if match.start() < figure.start]
    after = matches[len(before) :]
    own = before[-1] if stands_before_its_figure or not after else after[0]
    return numbered_things(own[0])


def read_prose(text: str, readable: str, start: int, end: int, decimal_comma: bool, heading: str) -> Found:
    """Read one paragraph. `readable` is `text` with the numbers that are not quantities hidden."""
    found: Found = []
    paragraph_year: frozenset[int] = frozenset()  # a sentence with no year goes on about the one before it
    for span in sentence_spans(text, start, end):
        sentence = text[slice(*span)]
        statements = read_sentence(readable, *span, decimal_comma)
        is_range = bool(RANGE_PATTERN.search(sentence)) and not mentions_change(sentence)
        compares = any(statement.is_comparison for statement in statements) and not is_range
        if years := years_in(sentence):
            paragraph_year = frozenset([max(years)])
        context = words_in(f"{heading} {sentence}") if statements else frozenset()
        if not statements and len(sentence.split()) <= MAX_RUN_IN_HEADING_WORDS:
            heading += f" {sentence}"  # as in "6.2 Liability cap. The total shall not exceed"
        for statement in statements:
            first = max(span[0], statement.figure.start - MAX_CHARS_BEFORE_FIGURE)
            about = FactContext(
                name=" ".join(text[first : min(span[1], first + MAX_SENTENCE_CHARS)].split()),
                label=frozenset() if statement.is_unpaired else statement.subject,
                sentence_start=span[0] if span[1] - span[0] <= MAX_SENTENCE_CHARS else None,
                context=context,
                years=statement.years,
                implied_years=frozenset() if years or statement.is_comparison else paragraph_year,
                numbered=own_numbered_things(text, span, statement.figure, statements[0].figure),
                age=int(statement.is_comparison) if compares else None,
                is_change=statement.is_change,
                direction=statement.direction,
            )
            found.append((statement.figure, about))
    return found
