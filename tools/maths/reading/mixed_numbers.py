"""Reads mixed numbers, such as 3 3/8, and division by a fraction, as in 1 1/2 ÷ 3/4.

A mixed number becomes a sum in braces, so a sign, a unit or a % applies to the whole of it.
"""

import re

from ...workers import Refusal
from .brackets import list_groups

MIXED_NUMBER_PATTERN = re.compile(
    r"""
    (?<![\w.]) (?P<whole>\d+)
    (?: [ ] (?P<top>\d+) / (?P<bottom>\d+)                                  # 3 3/8
      | [ ]* \{\{ (?P<latex_top>\d+) \}/\{ (?P<latex_bottom>\d+) \}\} )     # 3\frac{3}{8}, after latex.py
    """,
    re.VERBOSE,
)
# 2 and 1/2, or 2 and ½ after unicode.py
WITH_AND_PATTERN = re.compile(r"(?<![\w./^])(?P<whole>\d+) and \{?(?P<fraction>\d+/\d+)")
# 2-1/2 before a word, as sizes are written in the US
WITH_HYPHEN_PATTERN = re.compile(
    r"(?<![\w./^])(?P<whole>\d+)-\{?(?P<fraction>\d+/\d+)\}? ?(?P<word>[A-Za-z]+|\")"
)
# Outside `units`, any other word after 2-1/2 may be a variable or a function.
CUSTOMARY_UNITS = ('"', "in", "inch", "inches", "ft", "feet", "cup", "cups", "lb", "lbs", "oz", "miles")
RELATION_PATTERN = re.compile(r"[=<>]")
# The text before an exponent or a subscript: x^, x^-, log_ or the 1e- of 1e-3
BEFORE_SCRIPT_PATTERN = re.compile(r"(?:[\^_] ?[+-]?|\d[eE][+-])$")
# What could take the whole number alone: a tight /, a root sign, or another number
CLAIMS_WHOLE_PATTERN = re.compile(r"(?:/|√ ?|\d )$")
# What could take the fraction alone: a power, a factorial, a tight /, the rest of a decimal, another number
CLAIMS_FRACTION_PATTERN = re.compile(r" ?\^|!|/|\.\d|[eE][+-]?\d| \.?\d")
# 3/4, unless something binds to the 4 first
SIMPLE_FRACTION = r"\d+/\d+(?![\w./(!]| ?\^)"
# A fraction or a mixed number that is divided by a fraction, with ÷ or with a spaced slash
FRACTION_DIVISION_PATTERN = re.compile(
    rf"(?P<dividend>\d/\d+\}}?|\d\}}\}})(?: ?÷ ?| / ?|/ )(?P<divisor>{SIMPLE_FRACTION})"
)


def rewrite_fractions(text: str, has_units: bool = False) -> str:
    """Bracket each mixed number and each fraction that divides another, and replace ÷ by /.

    With `has_units`, a letter that touches a fraction is a unit, as in 3 3/8in, and not a variable.
    """
    refuse_other_spellings(text, has_units)
    text = MIXED_NUMBER_PATTERN.sub(lambda match: rewrite_mixed_number(match, has_units), text)
    while division := FRACTION_DIVISION_PATTERN.search(text):
        text = text[: division.end("dividend")] + "/{" + division["divisor"] + "}" + text[division.end() :]
    # 6 ÷ 2/3 is 9 in a textbook and 1 on a calculator. In this spaced form it is refused later.
    text = re.sub(r" ?÷ ?(?=\d+/\d)", " / ", text)
    return text.replace("÷", "/")


def refuse_other_spellings(text: str, has_units: bool) -> None:
    """Refuse a mixed number that is written with "and" or a hyphen, which both have other meanings."""
    for match in WITH_AND_PATTERN.finditer(text):
        sides = (text[: match.start()], text[match.end() :])
        if not all(RELATION_PATTERN.search(side) for side in sides):  # x > 2 and 1/2 < y is valid
            whole, fraction = match["whole"], match["fraction"]
            raise Refusal(
                f"The 'and' in {whole} and {fraction} may make a mixed number or separate two values. "
                f"Write {whole} {fraction} for one number, or {whole}, {fraction} for two."
            )
    for match in WITH_HYPHEN_PATTERN.finditer(text):
        if has_units or match["word"] in CUSTOMARY_UNITS:
            whole, fraction = match["whole"], match["fraction"]
            raise Refusal(
                f"The hyphen in {whole}-{fraction} may make a mixed number or be a minus sign. In the units "
                f"operation, write {whole} {fraction} or ({whole} - {fraction}) before the unit."
            )


def rewrite_mixed_number(match: re.Match[str], has_units: bool) -> str:
    whole = match["whole"]
    top = match["top"] or match["latex_top"]
    bottom = match["bottom"] or match["latex_bottom"]
    is_latex = match["top"] is None
    before = match.string[: match.start()]
    after = match.string[match.end() :]

    is_script = bool(BEFORE_SCRIPT_PATTERN.search(before))
    if is_script and (is_latex or before.endswith("_")):
        return match[0]  # the 2 of x^2\frac{1}{3} and of log_2 1/8 belongs to what comes before it

    is_proper = 0 < int(top) < int(bottom)
    is_split = is_script or CLAIMS_WHOLE_PATTERN.search(before) or CLAIMS_FRACTION_PATTERN.match(after)
    if not is_proper or is_split or (not is_latex and has_another_typed_meaning(match, has_units)):
        raise Refusal(
            f"It is unclear whether {whole} {top}/{bottom} is a mixed number here. "
            f"Write ({whole} + {top}/{bottom}) if it is, or else put an operator or a comma after {whole}."
        )
    return "{" + f"{whole}+{top}/{bottom}" + "}"


def has_another_typed_meaning(match: re.Match[str], has_units: bool) -> bool:
    """Whether a form such as 2 1/3 may be something else, for a reason that does not arise in LaTeX."""
    after = match.string[match.end() :]
    # 2 1/3x may divide by 3x, as 1/3x may.
    if after.startswith("(") or (after[:1].isalpha() and not has_units):
        return True
    # 1 200/300 may be 1200/300.
    if len(match["top"]) == 3 and len(match["whole"]) <= 3:
        return True
    # [2 1/3] may be a row of two cells, as in MATLAB.
    for group in list_groups(match.string):
        holds_match = group.outline.startswith(match[0], match.start() - group.start)
        if group.opening == "[" and group.start <= match.start() and holds_match:
            return "," not in group.outline
    return False
