"""Finding each "Total" under a table or a list in the answer. It is a sum of the lines above it."""

import re
from collections.abc import Iterator

from .answer_text import LIST_ITEM_PATTERN, AnswerText
from .equations import Equation
from .expressions import Expression
from .numbers import BLANK, Figure, blank_out
from .statements import find_quantities
from .tables import RULE_PATTERN

TOTAL_PATTERN = re.compile(
    r"[\W\d]*(?P<label>(?:the )?(?:grand |sub-?)?(?:total|sum)\b[^|:=\d$€£]*)", re.IGNORECASE
)
PLAIN_TOTAL_PATTERN = re.compile(
    r"(?:the )?(?:grand |sub-?)?(?:total|sum)(?: is| due| cost)?\W*", re.IGNORECASE
)
BRACKETED_REMARK_PATTERN = re.compile(r"\((?![$€£]?[\d.,]+\))[^()]*\)")
PART_OF_ANOTHER_PATTERN = re.compile(r"\b(?:of which|included|optional|waived|refundable)\b", re.IGNORECASE)
MAX_ITEMS = 200

Line = tuple[int, int]


def find_totals(answer: AnswerText) -> list[Equation]:
    equations: list[Equation] = []
    above: list[Line] = []  # the rows or items since the last total
    for line in answer.lines:
        text = answer.prose[slice(*line)]
        if RULE_PATTERN.fullmatch(text):
            if answer.cells(line):
                above = []  # what stands above a table's rule is its headings
        elif total := TOTAL_PATTERN.match(text):
            equations += totals_of_line(
                answer, line, above, bool(PLAIN_TOTAL_PATTERN.fullmatch(total["label"]))
            )
            above = [line] if "sub" in total["label"].lower() else []
        elif answer.cells(line) or LIST_ITEM_PATTERN.match(text):
            above.append(line)
        else:
            above = []
    return equations


def totals_of_line(answer: AnswerText, line: Line, above: list[Line], is_plain: bool) -> Iterator[Equation]:
    """A label such as "Total assets" may be a figure from the source, of which the lines are only a part."""
    if not 2 <= len(above) <= MAX_ITEMS or "=" in answer.prose[slice(*line)]:
        return
    if any(PART_OF_ANOTHER_PATTERN.search(answer.prose, *each) for each in above):
        return
    rows = [amounts_in(answer, each) for each in above]
    for column, total in enumerate(amounts_in(answer, line)):
        items = [figure for row in rows if column < len(row) and (figure := row[column])]
        if total and len(items) == len(rows):
            working = signed(items[0])
            for item in items[1:]:
                working = Expression("+", (working, signed(item)), working.start, item.end)
            text = " + ".join(f"(-{item.text})" if is_negative(item) else item.text for item in items)
            yield Equation(
                working, signed(total), text, is_certain=is_plain and not total.percent, is_total=True
            )


def amounts_in(answer: AnswerText, line: Line) -> list[Figure | None]:
    """The figure of each cell of a row, or the one figure of a list's item."""
    if cells := answer.cells(line):
        return [only_figure(answer, cell.start, cell.start + len(cell.text)) for cell in cells[1:]]
    start, end = line
    after_working = max(answer.prose.rfind("=", start, end), answer.prose.rfind(":", start, end))
    return [only_figure(answer, max(start, after_working), end)]


def only_figure(answer: AnswerText, start: int, end: int) -> Figure | None:
    remarks = blank_out(answer.quantities[start:end], BRACKETED_REMARK_PATTERN)
    figures = find_quantities(answer.quantities, answer.decimal_comma, start, end)
    figures = [figure for figure in figures if remarks[figure.start - start].strip(BLANK)]
    if len(figures) > 1:
        figures = [figure for figure in figures if not figure.is_year]
    return figures[0] if len(figures) == 1 else None


def is_negative(figure: Figure) -> bool:
    return figure.negative or figure.bracketed


def signed(figure: Figure) -> Expression:
    number = Expression("", (), figure.start, figure.end, figure)
    return Expression("neg", (number,), figure.start, figure.end) if is_negative(figure) else number
