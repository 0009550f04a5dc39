"""Which numbers in an answer state something, and which are only its furniture."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from ..results.links import links
from .figures import Figure, figures, pieces
from .words import neighbours

MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?"
    r"|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b"
)
CODE = re.compile(r"(`{3,}|~{3,})(?s:.*?)(?:\1|\Z)|`[^`\n]+`")
ONLY_A_NUMBER = re.compile(r"(?:[`~]{3,}\w*\n|`)[-−$€£₹\s]*\d[-+\d.,e%\s]*[`~]+")
NO_SUM = r"(?![-+*/x×\d.,$() ]{0,40}[=≈])"
FURNITURE = re.compile(
    rf"""
      ^[ \t>#*_]*+(?:\d{{1,3}}[.)]|\(\d{{1,2}}\))(?=[*_]*[ \t]+\S)     # a list's numbers
    | ^\#+[ ]\d+(?:\.\d+)+                                           # a heading's
    | \[\^?\d{{1,2}}(?:[,–-][ ]?\d{{1,2}})*\] | 【[^】\n]{{0,40}}】      # citations
    | \b(?i:step|section|chapter|figure|table|option|part|version|note|item|clause|topic|rule)
        [ ]\d{{1,3}}(?:\.\d+)*\b(?!,\d) | \b10-[KQ]\b | \b8-K\b
    | \b(?i:pages?[ ]|pp?\.[ ]?)\d{{1,4}}(?:[–-]\d{{1,4}})?\b(?![,.]\d)
    | \b\d{{4}}-\d\d-\d\d(?:T[\d:.]+)? | \b\d\d?/\d\d?/\d{{2,4}}\b{NO_SUM} | \b\d\d?-\d\d?-\d{{4}}\b
    | \b\d\d?(?:st|nd|rd|th)?(?:[–-]\d\d?)?[ ](?:of[ ])?{MONTH}
    | \b{MONTH}\.?[ ]\d\d?(?:[–-]\d\d?)?(?![.,]?\d|%)
    | (?<=\b[12]\d{{3}})[–/-]\d\d\b(?![.,]\d){NO_SUM} | \b\d*0s\b    # 2023-24, the 1990s
    | \b\d\d?:\d\d(?::\d\d)?\b | \b\d\d?(?:\.\d\d)?[ ]?(?i:[ap]\.?m)\b
    | (?<![\d.])(?!\d{{1,3}}(?:\.\d{{3}})+(?!\.?\d))\d+(?:\.\d+){{2,}}  # versions and addresses
    | \b\d\d(?:st|nd|rd|th)[ -][Cc]entur
    | \b(?:24/7\b{NO_SUM}|per[ ]10*(?:,000)*\b)
    | &\#\d+; | \]\([^)\s]{{0,500}}\)
    """,
    re.MULTILINE | re.VERBOSE,
)
CURRENCY = r"(?:\\?[$€£₹¥]|Rs\.?|USD|EUR|GBP|INR)"
# Each of these looks at the few characters before a number.
IN_A_NAME = re.compile(r"(?:[A-Za-z]|[A-Z]{2}-|<su[bp]>-?|[A-Za-z\d}]_\{?|(?:\^|[\w)]\*\*)[{(]?[-−]?)\Z")
NOT_A_NAME = re.compile(rf"(?:{CURRENCY}|\\[a-z]+|\dx)\Z")
MINUS = re.compile(rf"(?<![\w)}}%])(?:[-−–]|minus |negative ){CURRENCY}?(?:\\[dt]?frac\{{)?\Z")
EITHER_SIGN = re.compile(rf"(?:[-−–±]|\\pm|\+/-) ?{CURRENCY}?(?:\\[dt]?frac\{{)?\Z")
HEDGE = re.compile(
    r"(?:\b(?:about|around|roughly|approx\w*|nearly|almost|over|under|than|some|circa|close to|least"
    r"|above|below|estimated|rounded|rounds|up to|etwa|rund|environ|unos|cerca)\b|[~≈<>]|\\sim)"
    r"[^\d\n]{0,14}\Z",
    re.IGNORECASE,
)
PRICE = re.compile(rf"{CURRENCY} ?\Z")
FORMULA_GOES_ON = re.compile(r"[$a-z]| ?[-+=^<>\\]")  # then the dollar sign opened LaTeX
STRESS = re.compile(r"(?:\*\*|= ?|\\boxed\{)[-−]?\Z")
DOWNWARD = re.compile(
    r"\b(?:f[ae]ll|drop|down|declin|decreas|lo(?:ss|st|se|wer)|less|fewer|below|deficit|short|shr[aiu]nk"
    r"|reduc|cut|owe|negative|minus|absolute|magnitude|smaller|cheaper|behind|contract|overdra|south|west"
    r"|off\b|discount|sav(?:e|ing)|outflow|used|spen[dt]|differen)"
    r"|° ?[SW]\b",
    re.IGNORECASE,
)
OPERATOR = re.compile(r" ?[-−+*/×·^(\\a-z]")
UNIT = re.compile(r" ?(?:°|(?:[ckm]?m|k?g|[kMG]B|mph)\b)")
YEAR = re.compile(r"1[5-9]\d\d|20\d\d")
# What turns one unit into another needs no source.
CONSTANTS = {*range(11), 0.5, 12, 24, 30, 52, 60, 100, 360, 365, 1000, 3600, 10**6, 10**9}
IN_A_RULE = re.compile(r"(?:(?<!\*)\*|[/×÷]|\bx|\bby|\\times|\\cdot|\\frac\{|\}\{) ?\Z")
RULE_GOES_ON = re.compile(r" ?(?:[*/×÷] |x |\\times|\\cdot)|[ -](?:day|week|month)")
SUM_ENDS = re.compile(r"\)| ?[=≈*/×]")
RANGE_DASH = re.compile(r" ?(?:[–-]|to|and) ?[$€£₹]?")


@dataclass(frozen=True, eq=False)
class Claim:
    figure: Figure
    text: str  # all that it stands in
    negative: bool | None  # None where the words around it may carry the sign
    hedged: bool  # "about", "over"
    year: bool
    slight: bool  # a bare count up to ten, which a writer needs no source for
    nouns: list[str]  # the next words, which may name what is counted
    stressed: bool  # in bold, after an equals sign, or with a unit
    priced: bool
    constant: bool  # the 365 of "365 × payables"

    @cached_property
    def words(self) -> frozenset[str]:
        return neighbours(self.text, self.figure.start, self.figure.end)


def without_code(answer: str) -> str:
    return CODE.sub(lambda code: code[0] if ONLY_A_NUMBER.fullmatch(code[0]) else blank(code[0]), answer)


def without_furniture(prose: str) -> str:
    text = without(prose, ((link.start, link.end) for link in links(prose)))
    return FURNITURE.sub(lambda match: blank(match[0]), text)


def without(text: str, spans: Iterable[tuple[int, int]]) -> str:
    letters = list(text)
    for start, end in spans:
        letters[start:end] = blank(text[start:end])
    return "".join(letters)


def claims(text: str) -> list[Claim]:
    return [claim(figure, text) for figure in stated(text)]


def blank(text: str) -> str:
    """Offsets must stay true, and spaces could join two numbers into one."""
    return "\0" * len(text)


def stated(text: str) -> Iterator[Figure]:
    for figure in with_shared_scales(text):
        lead, tail = before(text, figure), text[figure.end : figure.end + 8]
        in_bold = lead.endswith("**") and "**" in tail
        if IN_A_NAME.search(lead) and not NOT_A_NAME.search(lead) and not in_bold:
            continue  # H2O, COVID-19, x^12, a_{10}
        if re.match(r"[A-Za-z]+\d|\.[a-z]{2,4}\b", tail) and not re.match(r"x\d", tail):
            continue  # 3f9a, 2024.csv
        if re.fullmatch(r"[(\[]\d+,(?!\d{3}\b)\d+[)\]]", text[figure.start - 1 : figure.end + 1]):
            yield from pieces(text, figure.start, figure.end)  # a point or an interval
        else:
            yield figure


def with_shared_scales(text: str) -> Iterator[Figure]:
    """In "3 to 4 million", the first number may be millions too."""
    found = list(figures(text))
    for figure, following in zip(found, [*found[1:], None], strict=False):
        plain = not (figure.scaled or figure.percent or YEAR.fullmatch(figure.text))
        suffix = following.text.lstrip("0123456789.,") if following else ""
        if following and plain and suffix and RANGE_DASH.fullmatch(text, figure.end, following.start):
            whole = next(figures(figure.text + suffix))
            if not (whole.percent and SUM_ENDS.match(text, following.end)):  # 80-25% = 60 is no range
                figure = figure._replace(values=(*figure.values, *whole.values), percent=whole.percent)
        yield figure


def claim(figure: Figure, text: str) -> Claim:
    lead = before(text, figure)
    unsure = EITHER_SIGN.search(lead) or DOWNWARD.search(text, max(figure.start - 60, 0), figure.end + 30)
    priced = PRICE.search(lead) and not FORMULA_GOES_ON.match(text, figure.end)
    bare = figure.text.isdecimal() and len(figure.values) == 1
    stressed = STRESS.search(lead) and (lead.endswith("*") or not OPERATOR.match(text, figure.end))
    in_rule = IN_A_RULE.search(lead) or RULE_GOES_ON.match(text, figure.end)
    return Claim(
        figure,
        text,
        negative=True if MINUS.search(lead) else None if unsure else False,
        hedged=bool(HEDGE.search(lead)) or text.startswith("+", figure.end),
        year=bool(YEAR.fullmatch(figure.text)) and not priced,
        slight=bare and figure.values[0] <= 10,
        nouns=re.findall(r"[a-z]+", text[figure.end : figure.end + 30].lower())[:2],
        stressed=bool(stressed or priced or UNIT.match(text, figure.end)),
        priced=bool(priced),
        constant=bool(in_rule) and not (priced or figure.scaled) and figure.values[0] in CONSTANTS,
    )


def before(text: str, figure: Figure) -> str:
    return text[max(figure.start - 30, 0) : figure.start]
