"""Noticing that a query picked other rows than those that the answer speaks of.

The figure is then in the query's result, but it is the answer to another question.
"""

import re

from ...results.description import RowFilter
from ..reading.answer_text import AnswerText
from ..reading.claims import Claim
from ..reading.numbers import Figure, find_figures
from ..reading.pieces import Piece, leaves
from ..reading.words import OPTIONAL_WORDS, PERIODS, words_in, years_in
from .index import FactIndex

NAME_IN_SENTENCE_PATTERN = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")
TIME_PATTERN = re.compile(r"\b(?:year|ytd|month|week|today|yesterday|days|recent|latest)", re.IGNORECASE)
MAX_MONTH = 12


def unmentioned_filter(piece: Piece, answer: AnswerText, index: FactIndex) -> RowFilter | None:
    """A condition of the query that neither the user, the answer nor the result's own rows speak of."""
    if not piece.source.filters:
        return None
    messages = [each.text for each in index.pieces if not each.is_from_tool]
    said = "\n".join([*messages, answer.text, *piece.source.columns, piece.text])
    for condition in piece.source.filters:
        values = [value for value in condition.values if would_be_said(value)]
        if values and not any(is_mentioned(value, said) for value in values):
            return condition
    return None


def would_be_said(value: str) -> bool:
    """People do not say the 0 of "amount > 0", or the Y of "paid = 'Y'"."""
    if number := as_number(value):
        return number.number > 1
    return bool(words_in(value) or years_in(value))


def is_mentioned(value: str, text: str) -> bool:
    number = as_number(value)
    if number and any(figure.size == number.size for figure in find_figures(text, False)):
        return True
    # A time can be put in many ways, so it is enough that the text speaks of one.
    may_be_month_number = number is not None and number.number <= MAX_MONTH
    if may_be_month_number or names_year_or_period(value):
        return names_year_or_period(text) or bool(TIME_PATTERN.search(text))
    return not words_in(value).isdisjoint(words_in(text))


def as_number(value: str) -> Figure | None:
    """The figure that a value is, if it is nothing else."""
    figures = find_figures(value, False)
    return figures[0] if len(figures) == 1 and figures[0].text == value else None


def names_year_or_period(text: str) -> bool:
    return bool(years_in(text) or words_in(text) & PERIODS)


def unselected_name(claim: Claim, piece: Piece, question: str) -> str:
    """A name that the question and the claim both have, although the query and its result do not."""
    if piece.source.filters is None or not piece.call:
        return ""
    query = " ".join(text for _, text in leaves(piece.call.inputs))
    known = words_in(f"{query} {piece.source.name} {' '.join(piece.source.columns)}") | piece.words
    for name in NAME_IN_SENTENCE_PATTERN.findall(question):
        words = words_in(name) - PERIODS - OPTIONAL_WORDS
        is_in_query = words & known or name.casefold() in query.casefold()
        if words & claim.statement.subject and not is_in_query:
            return str(name)
    return ""
