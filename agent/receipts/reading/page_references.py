"""Finding each reference to a page in an answer, and the part of the answer that it is given for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .answer_text import AnswerText
from .pieces import Piece
from .statements import find_quantities

PAGE_NUMBERS = r"(?P<first>\d{1,4})(?:(?: ?[–-] ?| to | and )(?P<last>\d{1,4}))?\b(?![.,]\d)"
REFERENCE_PATTERN = re.compile(rf"\b(?:pages?:? |pp?\. ?){PAGE_NUMBERS}", re.IGNORECASE)
PAGE_HEADING_PATTERN = re.compile(r"\W*(?:(?:source|pdf) )?(?:pages?|pp?)\W*", re.IGNORECASE)
# Such a sentence points to more reading, and does not say where the figure before it came from.
FURTHER_READING_PATTERN = re.compile(
    r"\b(?:more|further|also|other|details?|breakdown|discuss\w*|explain\w*|could|would|not|read)\b|n['’]t",
    re.I,
)
MAX_REFERENCES = 200
# A line such as "### Sales (page 6)" or "**Sales** (page 6)", with a list or a table straight under it.
TITLE_PATTERN = re.compile(r"(?:#+ |\*\*(?!Sources?\b)).*\n+[ \t]*(?:[-*+|]|\d+\.) ")


@dataclass(frozen=True)
class PageReference:
    start: int
    end: int
    numbers: range
    scope: range  # the offsets of the answer's text that it is given for

    def names(self, piece: Piece) -> bool:
        """A page may be cited by its place in the file, or by the number that is printed on it."""
        source = piece.source
        if not isinstance(source.page, int):
            return False
        return source.page in self.numbers or (
            source.printed.isdecimal() and int(source.printed) in self.numbers
        )


def find_page_references(answer: AnswerText) -> list[PageReference]:
    matches = [*REFERENCE_PATTERN.finditer(answer.prose), *in_page_columns(answer)][:MAX_REFERENCES]
    references: list[PageReference] = []
    for match in sorted(matches, key=lambda match: match.start()):
        numbers = range(int(match["first"]), int(match["last"] or match["first"]) + 1)
        references.append(PageReference(*match.span(), numbers, scope_of(answer, match.start(), references)))
    return references


def in_page_columns(answer: AnswerText) -> Iterator[re.Match[str]]:
    """The bare numbers under a table's heading "Page"."""
    columns: list[int] | None = None
    for line in answer.lines:
        cells = answer.cells(line)
        if not cells:
            columns = None
        elif columns is None:
            columns = [index for index, cell in enumerate(cells) if PAGE_HEADING_PATTERN.fullmatch(cell.text)]
        else:
            for cell in (cells[index] for index in columns if index < len(cells)):
                if match := re.compile(PAGE_NUMBERS).fullmatch(
                    answer.prose, cell.start, cell.start + len(cell.text)
                ):
                    yield match


def scope_of(answer: AnswerText, offset: int, earlier: list[PageReference]) -> range:
    """Its own sentence or, if that states nothing, as "Source: page 4" does, all since the last reference."""
    start, end = answer.sentence_at(offset)
    sentence = answer.prose[start:end]
    figures = find_quantities(answer.quantities, answer.decimal_comma, start, end)
    states_something = any(not figure.is_year for figure in figures) or re.search('["“«>]', sentence)
    if states_something or FURTHER_READING_PATTERN.search(sentence):
        return range(start, end)
    if earlier and earlier[-1].start >= start:  # "pages 3, and also page 9" share one scope
        return earlier[-1].scope
    is_heading = TITLE_PATTERN.match(answer.prose, answer.prose.rfind("\n", 0, offset) + 1)
    if sentence.rstrip(" *").endswith(":") or is_heading:  # it introduces a list, a table or a quotation
        block = re.compile(r"\s*(?:.+\n?)*").match(answer.prose, end)
        return range(start, block.end() if block else end)
    return range(earlier[-1].scope.stop if earlier else 0, end)
