"""Working out what a sentence says of each figure in it: what it measures, when, and whether it is a change.

In "Sales rose 7% to $48 million in 2024, from $45 million in 2023", all three figures are about sales. The
first is a change, and each of the others has its own year. An answer and a source are read in the same way.
"""

import re
from dataclasses import dataclass, replace
from typing import Literal

from .numbers import BLANK, CURRENCY, Figure, blank_out, find_figures
from .series import names_of_series
from .words import (
    CHANGE_PATTERN,
    FALLS,
    FALLS_PATTERN,
    MONTH,
    PERIODS,
    RISES,
    RISES_PATTERN,
    mentions_change,
    ordered_words,
    words_in,
    years_in,
)

Direction = Literal["up", "down", ""]
MAX_CLAUSE_CHARS = 300
MAX_COMPARISON_CHARS = 90  # between words such as "a year earlier" and the figure that they are about
# How far from a figure to look for a word such as "fell", and for the rest of a name that it is part of.
DIRECTION_CHARS_BEFORE, DIRECTION_CHARS_AFTER = 40, 30
NAME_CHARS_BEFORE, NAME_CHARS_AFTER = 12, 24

# Numbers that name or number something, and so state no quantity.
NOT_A_QUANTITY_PATTERN = re.compile(
    rf"""
      ^[ \t>#*_]*+ (?:\d{{1,3}}[.)]|\(\d{{1,2}}\)) (?=[*_]*[ \t]+\S)       # the number of a list's item
    | ^\#*[ ]? \d+(?:\.\d+)+ (?=\.?[ ][A-Z])                             # of a heading or a clause
    | \[\\?\^?\d{{1,3}}(?:[,–-][ ]?\d{{1,3}})*\] | (?<=[A-Za-z])\(\d\)     # a footnote's mark
    | (?<=\b20\d\d)\(\d\)
    | \b(?i:step|section|chapter|figure|table|option|part|version|note|item|clause|article|rule|exhibit)s?
        [ ]\d{{1,3}}(?:\.\d+)*\b(?!,\d) | \b10-[KQ]\b | \b8-K\b
    | \b(?i:pages?[ ]|pp?\.[ ]?)\d{{1,4}}
        (?:(?:[ ]?[–-][ ]?|[ ]to[ ]|[ ]and[ ]|[ ]of[ ])\d{{1,4}})?\b(?![,.]\d)
    | (?<=\b\d{{4}})-\d\d-\d\d(?:[T ]\d\d:[\d:.+]+)?                      # a date, apart from its year
    | \b\d\d?[/.-]\d\d?[/.-](?=(?:19|20)\d\d\b) | \b\d\d?/\d\d?/\d\d\b(?![ ]?=)
    | \b\d\d?(?:st|nd|rd|th)?(?=[ ](?:of[ ])?(?i:{MONTH}))
    | (?<=\b[12]\d{{3}})[–/-]\d\d\b(?![.,]\d|[ ]?=)                       # 2023-24
    | (?<=[$€£₹])['’]?000s?\b(?![.,]\d)                                  # the scale of a table
    | \b\d*0s\b | \b\d+(?:st|nd|rd|th)\b                                  # the 1990s, or 20th
    | \b\d\d?:\d\d(?::\d\d)?\b | \b\d\d?(?:\.\d\d)?[ ]?(?i:[ap]\.?m)\b     # a time of day
    | (?<![\d.])(?!\d{{1,3}}(?:\.\d{{3}})+(?!\.?\d))\d+(?:\.\d+){{2,}}     # a version or an address
    | \bper[ ]10*(?:,000)*\b | &\#\d+; | \]\([^)\s]{{0,500}}\) | (?:https?://|www\.)[^\s<>"|]+
    """,
    re.MULTILINE | re.VERBOSE,
)
DAY_AFTER_MONTH_PATTERN = re.compile(rf"\b({MONTH}\.? )(\d\d?(?:[–-]\d\d?)?(?![.,]?\d|%),?)", re.IGNORECASE)
# What stands just before or after the digits of a name, such as H2O, COVID-19, x^12, a_{10} or 2024.csv.
NAME_BEFORE_PATTERN = re.compile(r"(?:[A-Za-z]|[A-Z]{2}-|<su[bp]>-?|\w_\{?|(?:\^|[\w)]\*\*)[{(]?[-−]?)\Z")
NOT_A_NAME_BEFORE_PATTERN = re.compile(rf"(?:{CURRENCY}|\\[a-z]+|\dx)\Z")
NAME_AFTER_PATTERN = re.compile(r"(?!x\d)[A-Za-z]+\d|\.[a-z]{2,4}\b")

SENTENCE_END_PATTERN = re.compile(
    r"""(?<!\b[A-Z]) (?<!\b(?:vs|pp|No|Co|Mr|Ms|Dr|Rs)) (?<!\bp) (?<!\bInc) (?<!\be\.g) (?<!\bi\.e)
    (?<!\bapprox) [.!?] [*"”’)]* \s+ (?=[^a-z])  |  [。•]""",
    re.VERBOSE,
)
CLAUSE_END_PATTERN = re.compile(
    r"[,;:—|]|\((?![^()]{0,12}(?:19|20|FY)\d\d\))| [–-] "
    r"|\b(?:and|but|while|whereas|versus|vs|compared|against|(?<!-)up|(?<!-)down|from|than|which|or|due)\b"
    r"|\b(?:driven|with|including|plus|despite|thanks)\b"
    r"|(?<!related )(?<!relating )(?<!attributable )(?<!went )\bto\b"
)
CAPITALISED_WORD_BEFORE_PATTERN = re.compile(r"\b[a-z]?[A-Z]\w* \Z")
ARTICLE_PATTERN = re.compile(r"(?:\band|\bor|,) an? \W*\Z")
CLOSING_BRACKET_PATTERN = re.compile(r"[^()]*\)")
ARROW_PATTERN = re.compile(r"[^\d→]{0,12}(?:→|->)")
CONJUNCTION_PATTERN = re.compile(
    r";|\b(?:while|whereas|because|although|though|but|so|that|bringing|leaving|pushing)\b|, as\b(?! of| at)",
    re.IGNORECASE,
)
HEDGES = r"about|around|roughly|approx\w*\.?|nearly|almost|over|under|some|circa|close to|least|most|than"
HEDGE_PATTERN = re.compile(rf"(?:\b(?:{HEDGES}|above|below|estimated|up to)\b|[~≈<>]|\\approx|\\sim)\W*\Z")
LAST_WORDS = rf"(?:\W+(?:{HEDGES}|just|more|less|an?|\w+ly|USD|US))*\W*\Z"
BY_AN_AMOUNT = r"(?<!\bled )(?<!\bdriven )(?<!\bhelped )(?<!\bfollowed )(?<!\bbacked )by"
CHANGE_BEFORE_PATTERN = re.compile(
    rf"(?:\b(?:{FALLS}|{RISES}|{BY_AN_AMOUNT}|added|gained)|\+(?!\W)){LAST_WORDS}", re.IGNORECASE
)
CHANGE_AFTER_PATTERN = re.compile(
    r"\W*(?:(?!was |were |is |are |of )\w+[ -]){0,3}?"
    r"(?!\w+ed\b|rose|fell|grew)"  # in "sales of $5 million fell", the figure is what changed
    rf"(?:{FALLS}|{RISES})\b(?! due)",
    re.IGNORECASE,
)
NOT_A_CHANGE_PATTERN = re.compile(
    rf"\b(?:(?:made|makes?|making) up|(?:was|were) \w+ by){LAST_WORDS}", re.IGNORECASE
)
LEVEL_BEFORE_PATTERN = re.compile(rf"\b(?:to|from|at|with|versus|vs|against){LAST_WORDS}", re.IGNORECASE)
END_OF_CHANGE_PATTERN = re.compile(rf"\bto{LAST_WORDS}", re.IGNORECASE)
COMPARISON_PATTERN = re.compile(
    rf"\b(?:from|versus|vs|against|compared (?:to|with)){LAST_WORDS}"
    r"|\b(?:(?:prior|previous|last)[- ](?:fiscal|year|quarter|period|month|week)|previously|earlier|ago)\b",
    re.IGNORECASE,
)
VERSUS_PATTERN = re.compile(rf"\b(?:versus|vs|against|compared (?:to|with)){LAST_WORDS}", re.IGNORECASE)
# "Up 7% from 2023" is about 2024, and so is the rest of a sentence that has "(2023: 45)".
BASE_YEAR_PATTERN = re.compile(
    r"\b(?:from|versus|vs\.?|since|over|than|compared (?:to|with)) (?:in |fiscal |year |FY ?)*\d+\b"
    r"(?!,? when\b)"  # but "up from 2023, when sales were 45" goes on about 2023
    r"|\((?:fiscal |FY ?)?\d{4}:[^()]*\)",
    re.IGNORECASE,
)
YEAR_BEFORE_PATTERN = re.compile(
    r"\b(?:(?:prior|previous|last)[- ](?:fiscal )?year|year[- ](?:earlier|ago|before))\b", re.IGNORECASE
)
OPENS_WITH_YEAR_BEFORE_PATTERN = re.compile(
    r"\W*(?:A year (?:earlier|ago)|The (?:year before|previous year)),"
)


@dataclass(frozen=True)
class Statement:
    figure: Figure
    sentence: str = ""  # or, of a very long one, the part around the figure
    # The words around the figure, and those of an earlier clause if it has no subject of its own.
    clause: str = ""
    subject: frozenset[str] = frozenset()  # what the figure measures
    lead: tuple[str, ...] = ()  # the subject's words that stand before the figure, in order
    years: frozenset[int] = frozenset()
    is_change: bool = False  # as "rose 7%" is, and "rose to $48 million" is not
    direction: Direction = ""  # of a change
    is_hedged: bool = False  # by a word such as "about"
    is_comparison: bool = False  # it is what another figure is compared with, so it may be of another year
    is_unpaired: bool = False  # it is one of several that "respectively" leaves to the reader to pair
    table_labels: tuple[str, ...] = ()  # in an answer's table, its column's heading and its row's label
    stands_alone: bool = True  # it does not take both its subject and its year from an earlier figure


def hide_days(text: str) -> str:
    return DAY_AFTER_MONTH_PATTERN.sub(lambda match: match[1] + BLANK * len(match[2]), text)


def hide_non_quantities(text: str) -> str:
    return blank_out(hide_days(text), NOT_A_QUANTITY_PATTERN)


def find_quantities(text: str, decimal_comma: bool, start: int = 0, end: int | None = None) -> list[Figure]:
    """The figures that are not part of a name, in a text that `hide_non_quantities` has prepared."""
    quantities = []
    for figure in find_figures(text, decimal_comma, start, end):
        before = text[max(figure.start - NAME_CHARS_BEFORE, 0) : figure.start]
        after = text[figure.end : figure.end + NAME_CHARS_AFTER]
        is_bold = before.endswith("**") and "**" in after
        follows_name = NAME_BEFORE_PATTERN.search(before) and not NOT_A_NAME_BEFORE_PATTERN.search(before)
        if (is_bold or not follows_name) and not NAME_AFTER_PATTERN.match(after):
            quantities.append(figure)
    return quantities


def sentence_spans(text: str, start: int, end: int) -> list[tuple[int, int]]:
    spans = []
    for match in SENTENCE_END_PATTERN.finditer(text, start, end):
        spans.append((start, match.end()))
        start = match.end()
    return [*spans, (start, end)]


def read_sentence(text: str, start: int, end: int, decimal_comma: bool) -> list[Statement]:
    """A statement for each figure in `text[start:end]`, apart from the years."""
    figures = [figure for figure in find_quantities(text, decimal_comma, start, end) if not figure.is_year]
    sentence = text[start:end]
    statements = []
    subject_text = ""
    position = start
    for index, figure in enumerate(figures):
        next_start = figures[index + 1].start if index + 1 < len(figures) else None
        tail = own_tail(text, figure, next_start or end, is_last=next_start is None)
        before = text[max(position, figure.start - MAX_CLAUSE_CHARS) : figure.start]
        if not is_number_in_name(figure, before):
            position = figure.end + len(tail)
        # In "credits of 110 and a 23 hedging balance", the second figure's subject follows it.
        article = ARTICLE_PATTERN.search(before)
        begins_noun_phrase = article is not None and has_topic(tail)
        if article and begins_noun_phrase and index > 0:  # the earlier words belong to the figure before
            before = before[article.start() :]
        if has_topic(before) or begins_noun_phrase or not subject_text:
            subject_text = before = last_clause(before)
        nearby = text[max(start, figure.start - MAX_CLAUSE_CHARS) : min(end, figure.end + MAX_CLAUSE_CHARS)]
        statement = make_statement(figure, nearby, subject_text, before, tail)
        ends_change = bool(END_OF_CHANGE_PATTERN.search(before))  # as in "rose 7% to 48"
        stands_alone = index == 0 or has_topic(before) or bool(statement.years) or ends_change
        # The second figure of "48 (July: 45)" is a comparison, and so is the first of "45 → 48".
        is_aside = index > 0 and before.lstrip("* ").startswith("(") and not has_topic(before)
        is_like_previous = figures[index - 1].percent == figure.percent and not statement.is_change
        names_a_time = bool(words_in(before) or statement.years)
        if (is_aside and is_like_previous and names_a_time) or ARROW_PATTERN.match(text, figure.end):
            statement = replace(statement, is_comparison=True)
        if OPENS_WITH_YEAR_BEFORE_PATTERN.match(sentence) and not statement.is_change and not statement.years:
            statement = replace(statement, is_comparison=True)
        statements.append(replace(statement, stands_alone=stands_alone))
    if names := names_of_series(figures, text, start):
        return share_years(with_own_names(statements, names), sentence.replace("respectively", ""))
    return share_years(statements, sentence)


def with_own_names(statements: list[Statement], names: list[str]) -> list[Statement]:
    """The figures of a series share the words before the first and after the last, apart from the names."""
    shared = (statements[0].subject | statements[-1].subject) - words_in(" ".join(names))
    pairs = zip(statements, names, strict=True)
    return [replace(statement, subject=shared | words_in(name)) for statement, name in pairs]


def is_number_in_name(figure: Figure, before: str) -> bool:
    """The 8 of "Pixo 8 Pro costs $999". The words on both sides of it are the next figure's subject."""
    name = CAPITALISED_WORD_BEFORE_PATTERN.search(before)
    is_plain_number = figure.is_bare and figure.text.isdecimal()
    return is_plain_number and name is not None and has_topic(name[0])


def has_topic(text: str) -> bool:
    return bool(words_in(text) - PERIODS)


def last_clause(text: str) -> str:
    """In "Margins fell while net income was", only the net income is the subject of what follows."""
    for conjunction in reversed(list(CONJUNCTION_PATTERN.finditer(text))):
        if has_topic(text[conjunction.end() :]):
            clause = text[conjunction.end() :]
            # A year that opens the sentence holds for its later clauses too.
            earlier_years = [] if own_years(clause) else own_years(text[: conjunction.start()])
            return " ".join([*map(str, earlier_years), clause])
    return text


def own_tail(text: str, figure: Figure, end: int, is_last: bool) -> str:
    """The words after a figure that belong to it, such as " of cash in 2023", and not to the next figure."""
    tail = text[figure.end : min(end, figure.end + MAX_CLAUSE_CHARS)]
    # In "Cereal ($2.9 billion) passed meals", what follows the bracket is not about the figure.
    if closing := CLOSING_BRACKET_PATTERN.match(tail):
        tail = closing[0]
    for boundary in CLAUSE_END_PATTERN.finditer(tail):
        joins_names = is_last and boundary[0] == "and" and tail.lstrip("* ").startswith(("of ", "in "))
        if not joins_names:
            return tail[: boundary.start()]
    introduces_next = (
        not is_last and not years_in(tail) and re.search(r"\b(?:of|was|were|is|are|at)\W*\Z", tail)
    )
    return "" if introduces_next and has_topic(tail) else tail


def make_statement(figure: Figure, sentence: str, subject_text: str, before: str, tail: str) -> Statement:
    own_words = words_in(f"{before} {tail}")
    inherited = words_in(subject_text)
    if own_words & PERIODS:
        inherited -= PERIODS
    is_change = states_change(before, tail)
    # What "spent 468 against 420 budgeted" compares is not two times.
    is_other_thing = VERSUS_PATTERN.search(before) and has_topic(tail)
    is_comparison = COMPARISON_PATTERN.search(before[-MAX_COMPARISON_CHARS:]) and not is_other_thing
    return Statement(
        figure=figure,
        sentence=sentence,
        clause=f"{before} {tail}" if subject_text == before else f"{subject_text} {before} {tail}",
        subject=own_words | inherited,
        lead=tuple(ordered_words(subject_text)),
        years=frozenset(own_years(tail) or own_years(before)),
        is_change=is_change,
        direction=direction_of(before[-DIRECTION_CHARS_BEFORE:] + tail[:DIRECTION_CHARS_AFTER])
        if is_change
        else "",
        is_hedged=bool(HEDGE_PATTERN.search(before.lower())) or tail.startswith("+"),
        is_comparison=bool(is_comparison or YEAR_BEFORE_PATTERN.search(tail)) and not is_change,
    )


def own_years(text: str) -> list[int]:
    return years_in(BASE_YEAR_PATTERN.sub("", text))


def states_change(before: str, tail: str) -> bool:
    if LEVEL_BEFORE_PATTERN.search(before):
        return False
    if NOT_A_CHANGE_PATTERN.search(before) and not mentions_change(NOT_A_CHANGE_PATTERN.sub("", before)):
        return False
    last_phrase = re.split(r"[,;]", before)[-1]
    return bool(
        CHANGE_BEFORE_PATTERN.search(before)
        or CHANGE_PATTERN.search(last_phrase)
        or CHANGE_AFTER_PATTERN.match(tail)
    )


def direction_of(text: str) -> Direction:
    falls, rises = FALLS_PATTERN.search(text), RISES_PATTERN.search(text)
    if falls and not rises:
        return "down"
    return "up" if rises and not falls else ""


def share_years(statements: list[Statement], sentence: str) -> list[Statement]:
    """Give each figure that has no year of its own the one that the sentence means for it."""
    named = own_years(sentence)
    if len(named) == len(statements) > 1 and "respectively" in sentence:
        pairs = zip(statements, named, strict=True)
        return [replace(statement, years=frozenset([year])) for statement, year in pairs]
    if "respectively" in sentence:  # the figures cannot be paired with their subjects or their years
        return [
            replace(each, years=frozenset(named), subject=words_in(sentence), is_unpaired=True)
            for each in statements
        ]

    # A later figure's year holds for the first too if they have one subject: "rose 7% to 48 in 2024".
    main_years = [
        each.years
        for each in statements
        if each.years and not each.is_comparison and each.lead == statements[0].lead
    ]
    if not any(each.years for each in statements) and len(set(named)) == 1:
        main_years = [frozenset(named)]
    current = main_years[0] if main_years else frozenset()
    shared = []
    for statement in statements:
        if statement.years and not statement.is_comparison:
            current = statement.years
        elif not statement.years and not statement.is_comparison:
            statement = replace(statement, years=current)
        elif not statement.years and YEAR_BEFORE_PATTERN.search(statement.clause):
            statement = replace(statement, years=frozenset(year - 1 for year in current))
        shared.append(statement)
    return shared
