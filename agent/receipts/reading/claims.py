"""A claim is one figure in the answer, with what the answer says that it is and the labels that it cites.

An answer seldom says everything beside the figure. The year may stand in a heading, and the subject in the
sentence before or in the question. So a claim keeps all the words around it, and how near each one is.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from .answer_text import LIST_ITEM_PATTERN, AnswerText
from .numbers import Figure, stated_scales
from .statements import (
    MAX_CLAUSE_CHARS,
    Statement,
    direction_of,
    find_quantities,
    has_topic,
    hide_non_quantities,
    own_years,
    read_sentence,
    sentence_spans,
)
from .statistics import StatedStatistic, statistic_between, statistic_named
from .tables import RULE_PATTERN, TextCell
from .words import (
    CHANGE_PATTERN,
    PERIODS,
    identifiers_in,
    numbered_things,
    ordered_words,
    variable_before,
    words_in,
    years_in,
)

# "own": in the figure's clause. "heading": in a line that it stands under. "earlier": before its clause, in
# its sentence. "far": after its clause, in the sentence before, or in the question.
Nearness = Literal["own", "heading", "earlier", "far"]
MAX_PRONOUN_START = 40  # a later pronoun refers to something in its own sentence
NAME_PATTERN = re.compile(r"\b[A-Z]\w+")
OWNER_PATTERN = re.compile(r"(?:\b[A-Z]\w+ )*\b[A-Z]\w+(?:['’]s\b|(?<=s)['’])")
PRONOUN_PATTERN = re.compile(r"\b(?:its?|their|they|the segment)\b", re.IGNORECASE)
HEADING_PATTERN = re.compile(r"#+ |\*\*[^*]+\*\*:?\s*$")
REFERENCE_COLUMN_PATTERN = re.compile(r"\W*(?:pages?|pp?|source|no|#|rank)\W*", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Claim:
    statement: Statement
    cited: frozenset[int] = frozenset()  # the labels that the model put after it
    scales: frozenset[int] = frozenset()  # from a heading such as "In millions"
    words: Mapping[str, Nearness] = field(default_factory=dict)
    identifiers: frozenset[str] = frozenset()  # in its sentence, such as the 17 of "Store 17"
    numbered: frozenset[tuple[str, str]] = frozenset()  # in its sentence and headings, such as "week 12"
    variable: str = ""  # the "p" of "p = 0.02"
    statistic: StatedStatistic | None = None  # which statistic it would be, if the evidence has any
    names: frozenset[str] = frozenset()  # the words of its clause that have a capital letter
    owners: frozenset[str] = frozenset()  # the "Nike" of "Nike's revenue"
    # If the statement names no year: those that it may mean, and whether it may mean the source's latest.
    implied_years: frozenset[int] = frozenset()
    may_mean_latest: bool = True
    is_about_earlier_time: bool = False  # than the one that the answer is mainly about
    stated_numbers: frozenset[Decimal] = frozenset()  # those of all the answer's figures
    is_operand: bool = False  # of arithmetic that the answer writes out

    @property
    def figure(self) -> Figure:
        return self.statement.figure


@dataclass(frozen=True)
class Setting:
    """The texts that a sentence leaves things to."""

    previous_sentence: str
    headings: list[str]  # the nearest comes first
    question: str


def find_claims(answer: AnswerText) -> list[Claim]:
    """A claim for each figure, the years included."""
    figures = find_quantities(answer.quantities, answer.decimal_comma)
    # An answer that has said "million" once often leaves it out in its tables and its working.
    scales = stated_scales(f"{answer.question}\n{answer.prose}") | {
        each.scale for each in figures if each.scale
    }
    periods = words_in(answer.prose) & PERIODS  # a quarter that is named once may hold for the whole answer
    # A number that looks like a year is about nothing, but it may be the result of a calculation.
    claims = [bare_claim(figure) for figure in figures if figure.is_year]
    numbers = frozenset(figure.number for figure in figures)
    outline = Outline()
    column_headings: list[TextCell] = []
    for line in answer.lines:
        text = answer.prose[slice(*line)]
        cells = answer.cells(line)
        column_headings = (column_headings or cells) if cells else []
        if RULE_PATTERN.fullmatch(text):
            continue
        setting = Setting(outline.paragraph, outline.above(text), answer.question)
        for span in answer.sentences(line):
            if cells:
                statements = read_row(answer, cells, column_headings)
            else:
                statements = read_sentence(answer.quantities, *span, answer.decimal_comma)
            for statement in statements:
                claim = make_claim(statement, answer, setting)
                far_periods: dict[str, Nearness] = dict.fromkeys(periods, "far")
                words = far_periods | dict(claim.words)
                claims.append(replace(claim, scales=scales, words=words, stated_numbers=numbers))
            if has_topic(answer.prose[slice(*span)]):
                setting = replace(setting, previous_sentence=answer.prose[slice(*span)])
        if not cells:
            outline.add(text)
    return sorted(claims, key=lambda claim: claim.figure.start)


def bare_claim(figure: Figure) -> Claim:
    """A claim that says nothing about its figure."""
    return Claim(Statement(figure))


def read_row(answer: AnswerText, cells: list[TextCell], headings: list[TextCell]) -> list[Statement]:
    statements = []
    for index, cell in enumerate(cells):
        heading = headings[index].text if index < len(headings) and cells is not headings else ""
        is_p_value = statistic_named(heading) == "p" and re.search(r"\.\d", cell.text)  # and not a page
        if REFERENCE_COLUMN_PATTERN.fullmatch(heading) and not is_p_value:
            continue
        labels = " ".join(other.text for other in cells[:index] if other is cells[0] or is_words(other.text))
        end = cell.start + len(cell.text)
        for statement in read_sentence(answer.quantities, cell.start, end, answer.decimal_comma):
            statements.append(in_table(statement, labels, heading))
    return statements


def is_words(text: str) -> bool:
    return all(figure.is_year for figure in find_quantities(text, False))


def in_table(statement: Statement, row_label: str, heading: str) -> Statement:
    """A cell of the answer's table is about its row's label and its column's heading."""
    names = f"{row_label}, {heading}"
    is_change = statement.is_change or bool(CHANGE_PATTERN.search(heading))
    years = years_in(heading) or years_in(row_label)
    if is_change and years:
        years = [max(years)]
    return replace(
        statement,
        sentence=f"{names}: {statement.sentence}",
        clause=f"{names}: {statement.clause}",
        subject=statement.subject | words_in(names),
        lead=tuple(ordered_words(row_label)),
        table_labels=(heading, row_label),
        years=statement.years or frozenset(() if statement.is_comparison else years),
        is_change=is_change,
        direction=statement.direction or (direction_of(heading) if is_change else ""),
    )


def make_claim(statement: Statement, answer: AnswerText, setting: Setting) -> Claim:
    figure = statement.figure
    start, end = answer.sentence_at(figure.start)
    before = answer.prose[max(start, figure.start - MAX_CLAUSE_CHARS) : figure.start]
    after = answer.prose[figure.end : min(end, figure.end + MAX_CLAUSE_CHARS)]
    if not statement.subject - PERIODS:
        texts = [setting.previous_sentence, *setting.headings, setting.question]
        topic = next((text for text in texts if has_topic(text)), "")
        statement = replace(
            statement, subject=statement.subject | words_in(topic), clause=f"{topic} {statement.clause}"
        )

    pronoun = PRONOUN_PATTERN.search(before)
    refers_back = (
        pronoun
        and not NAME_PATTERN.search(before, 1, pronoun.start())
        and pronoun.start() < MAX_PRONOUN_START
    )
    from_far_to_near: list[tuple[frozenset[str], Nearness]] = [
        (words_in(f"{setting.question} {setting.previous_sentence} {after}"), "far"),
        (words_in(before), "earlier"),
        (words_in(" ".join(setting.headings)), "heading"),
        (words_in(setting.previous_sentence if refers_back else ""), "heading"),
        (statement.subject, "own"),
    ]
    claim = Claim(
        statement,
        cited=answer.labels_for(figure.end),
        words={word: nearness for words, nearness in from_far_to_near for word in words},
        identifiers=identifiers_in(f"{before} {after}"),
        variable=variable_before(before),
        statistic=stated_statistic(statement, before, after),
        numbered=numbered_things(" ".join([*setting.headings, before, after])),
        names=words_in(" ".join(NAME_PATTERN.findall(statement.clause))),
        owners=words_in(" ".join(OWNER_PATTERN.findall(statement.clause))),
    )
    return with_time(claim, setting)


def stated_statistic(statement: Statement, before: str, after: str) -> StatedStatistic | None:
    """In a table, a cell under the heading "p" is read as if it followed "p = "."""
    in_cell = before.rpartition("|")[2]
    texts = [before, *(f"{label} = {in_cell}" for label in statement.table_labels)]
    return next((found for text in texts if (found := statistic_between(text, after))), None)


def with_time(claim: Claim, setting: Setting) -> Claim:
    """A figure with no year is about the year under discussion, or the year before if it is a comparison."""
    statement = claim.statement
    # A sentence that has figures of its own may name a year for one of them alone.
    headings = [
        text
        for text in setting.headings
        if is_words(hide_non_quantities(text)) or text.rstrip("* ").endswith(":")
    ]
    under_heading = next((years for text in headings if (years := own_years(text))), [])
    asked = years_in(setting.question)
    in_sentence, previous = own_years(statement.sentence), main_years(setting.previous_sentence)
    mentioned = frozenset([*under_heading, *asked, *in_sentence, *previous])
    if statement.years:
        is_earlier = statement.is_comparison or max(statement.years) < max(mentioned, default=0)
        return replace(claim, is_about_earlier_time=is_earlier)

    if in_sentence and statement.is_comparison:
        current = {max(in_sentence)}
    else:
        candidates = (under_heading or asked, main_years(statement.sentence), previous)
        current = {max(years) for years in candidates if years}
    implied = current
    if statement.is_comparison:
        implied = {year - 1 for year in current} | {year for year in mentioned if year < max(current)}
    elif not statement.stands_alone and not statement.is_change:  # it may be one of a series
        implied = current | mentioned
    return replace(
        claim,
        implied_years=frozenset(implied),
        may_mean_latest=not (under_heading or asked),
        is_about_earlier_time=statement.is_comparison,
    )


@lru_cache(maxsize=256)  # it is asked for each figure of the next sentence
def main_years(sentence: str) -> list[int]:
    """A sentence's years, but for those that it only compares with, as in "up from 45 in 2023"."""
    statements = read_sentence(hide_non_quantities(sentence), 0, len(sentence), decimal_comma=False)
    compared = {year for each in statements if each.is_comparison for year in each.years}
    stated = {year for each in statements if not each.is_comparison for year in each.years}
    return [year for year in own_years(sentence) if year in stated or year not in compared]


class Outline:
    """The lines that the current line of the answer stands under."""

    def __init__(self) -> None:
        self.heading = ""
        self.paragraph = ""  # the last line that was not in a list, which may introduce one
        self.items: list[tuple[int, str]] = []  # the open items of a list, each with its indentation

    def above(self, line: str) -> list[str]:
        """The nearest comes first."""
        item = LIST_ITEM_PATTERN.match(line)
        indent = len(item["indent"]) if item else 0
        parents = [text for depth, text in reversed(self.items) if depth < indent]
        is_introduced = (
            item or self.paragraph.rstrip("* ").endswith(":") or line.lstrip().startswith(("|", "$$", "\\["))
        )
        return [*parents, self.paragraph if is_introduced else "", self.heading]

    def add(self, line: str) -> None:
        if item := LIST_ITEM_PATTERN.match(line):
            indent = len(item["indent"])
            self.items = [*((depth, text) for depth, text in self.items if depth < indent), (indent, line)]
            return
        self.items = []
        if HEADING_PATTERN.match(line):
            self.heading, self.paragraph = line, ""
        else:
            last_start, _ = sentence_spans(line, 0, len(line.rstrip()))[-1]
            self.paragraph = line[last_start:]
