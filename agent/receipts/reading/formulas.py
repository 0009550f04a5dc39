"""Finding the formulas in an answer, whether they are in LaTeX or in plain text."""

import re
from dataclasses import dataclass, replace

from .answer_text import AnswerText
from .numbers import blank_out

LEAD_CHARS = 150
LATEX_PATTERN = re.compile(
    r"""
      \$\$(.{1,2000}?)\$\$ | \\\[(.{1,2000}?)\\\] | \\\((.{1,2000}?)\\\)
    | (?<![\\\w]) \$ (?![\d.,][^$\\]*\ [A-Za-z]{2,}\ )      # $x$, but not the text between two prices
      ([^$\n]{1,2000}) (?<![\\(\s]) \$ (?!\d)
    """,
    re.DOTALL | re.VERBOSE,
)
# A block of code, a link, or the ** of bold text, which is not the ** of a power.
NOT_PLAIN_MATHS_PATTERN = re.compile(r"(?s:```.*?(?:```|\Z))|://\S+|(?<![\w)])\*\*|\*\*(?![\w(])")
FUNCTION = r"(?:arc|a)?(?:sin|cos|tan)h?|sec|csc|cot|log|ln|exp"
PLAIN_PART = (
    rf"\d+(?:\.\d+)?|(?:{FUNCTION}|sqrt|pi) ?|(?<![A-Za-z]{{2}})[A-Za-zπθ](?![A-Za-z]{{2}})|[()²³⁴⁵√^/·*'′|]"
)
PLAIN_PATTERN = re.compile(
    rf"(?<![\w$.'’])-?(?:{PLAIN_PART})++(?: ?[-−+=*/·] ?[-−]?(?:{PLAIN_PART})++)*+(?![\w'’])"
)
# In prose, letters are algebra only where they are multiplied, raised or given a value.
ALGEBRA_PATTERN = re.compile(
    rf"""
      \d\*?[a-z]\ ?[-−+=]\ ?[\d(a-z] | [-−+]\ ?\d+\*?[a-z]\b | =\ ?-?\d+[a-z]\b      # 3x + 1
    | (?<![\w/])\d*[a-z](?:\^|\*\*|[²³⁴⁵])                                         # x²
    | \([a-z]\ ?[-−+] | \b[a-z]\ [-−+]\ \d | (?:{FUNCTION})\ ?\(?\d*[a-z]           # (x + 1) or sin(x)
    """,
    re.VERBOSE,
)
MEASUREMENT_PATTERN = re.compile(
    r"\d*[ckm]?[ms](?:[²³]|\^\d)|[\d. =+x-]*\dx\d.*|(?:[\d.]+[mkgx]\b[ =+-]*)+(?<=[mkg])"
)
ASSIGNMENT_PATTERN = re.compile(r"\s*(?:[a-z](?:_\{?\d\}?)?|\([a-z](?:, ?[a-z])+\)) ?= ?[^=]+")  # x = 2
# A value that is written with several numbers, and is right or wrong as a whole.
COMPOUND_VALUE_PATTERN = re.compile(
    r"(?:[^=]*=)?\s*(?:\\boxed\{)?-?(?:\\[dt]?frac\{\d+\}\{\d+\}|\d+/\d+|\d*\\sqrt\{\d+\})\}?[\s.]*|.*\\begin\{\w?matrix\}.*",
    re.DOTALL,
)
JOINING_PATTERN = re.compile(r"[$*\s]*(?:\\[)\]])?[$*\s]*(?:,|,? ?(?:and|or))[$*\s]*(?:\\[(\[])?")
RELATION_PATTERN = re.compile(r"=|≈|\\approx|\\\\|\\implies|\\Rightarrow|\\q?quad")
# Letters that are not variables: LaTeX commands, words, the x of 3 x 4, the e of 1e5, and units.
NOT_VARIABLES_PATTERN = re.compile(
    r"\\(?:text\w*|mathrm|begin|end|tag)\{[^{}]*\}|\\[A-Za-z]+|[A-Z][A-Za-z]+|(?<=\d) ?x ?(?=\d)"
    r"|(?<=\d)e(?=[-+]?\d)|\b[a-z]{4,}|_\{[^{}]*\}|(?<=\d) (?:[ckm]?m|k?g|s|h)\b[/\w^²³]*"
)


@dataclass(frozen=True)
class WrittenFormula:
    start: int
    end: int
    text: str  # without delimiters. Values that are given together are one formula: "x = 2, y = 4".
    lead: str  # its sentence, up to it
    algebra: tuple[range, ...]  # the sides that have variables. Their numbers are coefficients, not figures.
    is_symbolic: bool  # it does not end in a plain number, which the check of figures would judge


def find_formulas(answer: AnswerText) -> list[WrittenFormula]:
    spans = [
        (match.start(), *match.span(match.lastindex or 0)) for match in LATEX_PATTERN.finditer(answer.prose)
    ]
    plain = blank_out(blank_out(answer.text, NOT_PLAIN_MATHS_PATTERN), LATEX_PATTERN)
    for match in PLAIN_PATTERN.finditer(plain):
        text = match[0].strip("* ")
        is_algebra = ALGEBRA_PATTERN.search(text) and not MEASUREMENT_PATTERN.fullmatch(text)
        if is_algebra or ASSIGNMENT_PATTERN.fullmatch(text) or re.fullmatch(r"-?\d+/\d+", text):
            start = match.start() + match[0].index(text)
            spans.append((start, start, start + len(text)))
    formulas = [make_formula(answer.text, *span) for span in sorted(spans)]
    return join_assignments(formulas, answer.text)


def make_formula(answer: str, opening: int, start: int, end: int) -> WrittenFormula:
    sides = []
    position = start
    for relation in RELATION_PATTERN.finditer(answer, start, end):
        sides.append(range(position, relation.start()))
        position = relation.end()
    sides.append(range(position, end))
    algebra = tuple(side for side in sides if has_variables(answer[side.start : side.stop]))
    text = answer[start:end]
    lead = re.split(r"[.!?]\s", answer[max(opening - LEAD_CHARS, 0) : opening])[-1]
    is_value = ASSIGNMENT_PATTERN.fullmatch(text) or COMPOUND_VALUE_PATTERN.fullmatch(text)
    lists_values = text.count("=") > 1 and bool(re.search(r",|\\quad|\\text", text)) and len(algebra) > 1
    is_symbolic = (sides[-1] in algebra and len(text.strip()) > 1) or bool(is_value) or lists_values
    return WrittenFormula(start, end, text, lead, algebra, is_symbolic)


def has_variables(side: str) -> bool:
    has_function = re.search(rf"\\(?:pi|theta|{FUNCTION})\b", side)
    return bool(has_function or re.search("[a-zθπ]", NOT_VARIABLES_PATTERN.sub("", side)))


def join_assignments(formulas: list[WrittenFormula], answer: str) -> list[WrittenFormula]:
    """Join "x = 2" and "y = 4". Each may be right by itself only as part of some other solution."""
    joined: list[WrittenFormula] = []
    previous_was_assignment = False
    for formula in formulas:
        is_assignment = bool(ASSIGNMENT_PATTERN.fullmatch(formula.text))
        if (
            is_assignment
            and previous_was_assignment
            and JOINING_PATTERN.fullmatch(answer, joined[-1].end, formula.start)
        ):
            first = joined[-1]
            text = f"{first.text}, {formula.text}"
            joined[-1] = replace(first, end=formula.end, text=text, algebra=first.algebra + formula.algebra)
        else:
            joined.append(formula)
        previous_was_assignment = is_assignment
    return joined
