"""Reading which statistic a figure is said to be, from notation such as "t(18) = 2.3" or "p < .001".

The same names are read in an answer's prose, in the headings of its tables, and in those of a tool's result.
"""

import re
from typing import Literal, NamedTuple

Relation = Literal["equal", "below", "above"]

SQUARED = r"(?:²|\^?2|[- ]squared?)"
# The ways to write each statistic. A longer name comes before one that it ends with.
SPELLINGS = {
    "adjusted R²": rf"(?i:adj(?:usted|\.)? ?r{SQUARED})",
    "R²": rf"(?i:r{SQUARED})",
    "χ²": rf"(?i:(?:χ|chi|x){SQUARED})",
    "η²": rf"(?:η|[Ee]ta){SQUARED}",
    "ε²": rf"(?:ε|[Ee]psilon){SQUARED}",
    "t": "t",
    "F": "F",
    "U": "U",
    "H": "H",
    "W": "W",
    "p": "[pP]",
    "rho": "ρ|[Rr]ho|r_?s",
    "r": "r",
    "d": "d",
    "V": "V",
    "df": "df|(?i:degrees of freedom)",
    "n": "[nN]",
    "M": "M",
    "SD": "SD|sd",
    "Mdn": "Mdn",
    "SE": "SE|se",
    "b": "[bBβ]|beta|[Ss]lope",
}
NAME_PATTERNS = {
    name: re.compile(rf"(?<![\w'’])(?:{spelling})(?:[- ](?:value|statistic))?(?: ?\([^()]*\))?\)?\Z")
    for name, spelling in SPELLINGS.items()
}
MARKUP_PATTERN = re.compile(r"\\(?:text|mathrm|mathit)|\\[(),;]|[*$\\{}`]|(?<!\w)_|_(?!\w)")
RELATION_PATTERN = re.compile(
    r"""\ ?(?: (?:(?:is|was|of|=|:)\ )?
               (?: (?P<below> < | ≤ | leq? | (?:well\ )?(?:below|under) | less\ than )
                 | (?P<above> > | ≥ | geq? | (?:well\ )?(?:above|over) | greater\ than ) )
             | = | ≈ | : | approx | (?<=value\ )\( | (?<=\ )(?:is|was|of)(?:\ about)?
           )\ ?[-−–]?\Z""",
    re.VERBOSE,
)
# The 18 of "t(18)", and both numbers of "F(2, 57)".
DEGREES_PATTERN = re.compile(rf"(?<!\w)(?:t|F|H|r|{SPELLINGS['χ²']})\((?:\d+, ?)?\Z")
INTERVAL_NAME = r"(?:CI\b|(?i:confidence\ interval))"
LEVEL_PATTERN = re.compile(rf" ?{INTERVAL_NAME}")
INTERVAL_PATTERN = re.compile(
    rf"""(?:(?P<level>[\d.]+)\ ?%\ ?)? {INTERVAL_NAME} (?P<words>[^\d;]{{0,50}}?)
    (?: (?P<first>\d[\d,]*(?:\.\d+)?|\.\d+) %? (?:\ ?[,;–-]\ ?|\ to\ |\ and\ ) [-−–]? [€£]? )? \Z""",
    re.VERBOSE,
)
# What follows an interval's name is its lower end only if the upper end comes next.
SECOND_END_PATTERN = re.compile(r"(?: ?[,;–-] ?| to | and )[-−–]?[€£]?\.?\d")
INTERVAL_HEADING_PATTERN = re.compile(r"(?P<level>\d+)% CI,? (?P<end>lower|upper)")
USUAL_LEVEL = "95"
CONTRAST_WORDS = r"\b(?:against|versus|vs\.?|compared[ ](?:with|to)|and)"
GROUP_PREPOSITIONS = r"(?:for|in|among|with|under|on)"
GROUP_AFTER_PATTERN = re.compile(rf" +{GROUP_PREPOSITIONS} ")
BRACKETS_PATTERN = re.compile(r"^[^()]*\)|\([^()]*\)")  # with the rest of those that the figure is in
# "An average of", or the second half of "average 86 (n = 208) for A, against".
MEAN_BEFORE_PATTERN = re.compile(
    rf"""\b(?:averag\w+|means?)\b
    (?: (?:(?!median|total|sum\b|deviation|differ|range)[^;])* {CONTRAST_WORDS}
      | \ (?:of|is|was) )? \W*\Z""",
    re.IGNORECASE | re.VERBOSE,
)
DIFFERENCE = "difference"
# These are known only as a result's headings. In an answer, such a word may be about any figure.
RESULT_HEADINGS = {"Mean": "M", "Mean difference": DIFFERENCE}


class StatedStatistic(NamedTuple):
    name: str  # a key of `SPELLINGS`, "confidence level", or the end of an interval such as "95% CI lower"
    relation: Relation = "equal"


CONFIDENCE_LEVEL = StatedStatistic("confidence level")


def statistic_between(before: str, after: str) -> StatedStatistic | None:
    """The statistic that a figure is given as, from the text on each side of it."""
    before, after = without_markup(before), without_markup(after)
    if LEVEL_PATTERN.match(after):
        return CONFIDENCE_LEVEL
    if DEGREES_PATTERN.search(before):
        return StatedStatistic("df")
    relation = RELATION_PATTERN.search(before)
    if relation and (name := statistic_named(before[: relation.start()])):
        if relation["below"]:
            return StatedStatistic(name, "below")
        return StatedStatistic(name, "above" if relation["above"] else "equal")
    if interval := INTERVAL_PATTERN.search(before):
        level = interval["level"] or USUAL_LEVEL
        if interval["first"]:
            return StatedStatistic(f"{level}% CI upper")
        if SECOND_END_PATTERN.match(after):
            return StatedStatistic(f"{level}% CI lower")
    if MEAN_BEFORE_PATTERN.search(before) and GROUP_AFTER_PATTERN.match(BRACKETS_PATTERN.sub("", after)):
        return StatedStatistic("M")
    return None


def statistic_named(text: str) -> str:
    """The statistic whose name a text ends with, as "Standard error (SE)" does, or else ""."""
    text = without_markup(text).strip()
    if text.lower().endswith("confidence level"):
        return CONFIDENCE_LEVEL.name
    if interval := INTERVAL_HEADING_PATTERN.fullmatch(text):
        return f"{interval['level']}% CI {interval['end']}"
    return next((name for name, pattern in NAME_PATTERNS.items() if pattern.search(text)), "")


def without_markup(text: str) -> str:
    """Remove Markdown's emphasis and LaTeX's punctuation, so that "$\\chi^{2}$" is "chi^2"."""
    return re.sub(r"\s+", " ", MARKUP_PATTERN.sub("", text))
