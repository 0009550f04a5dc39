"""Finding the arithmetic in an answer, plain or LaTeX, among the words of its units."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from .claims import CURRENCY, YEAR, with_shared_scales
from .figures import Figure

NUMBER_NEXT = r"(?= ?(?:\*\*)?[-−(]*\\?[$€£₹]?\.?\d)"
# By kind, and in order. Figures are found first, and the rest of the text is read with these.
PATTERNS = {
    "stop": r"\n|\\\\|[,;:?|]|\.(?!\w)|\\q?quad|[<>≤≥≠→⇒]=?|!=|==|\\(?:[lgn]eq?|implies|[Rr]ightarrow)\b",
    "^": r"\^|(?<=[\d)])\*\*(?=[\d(])",
    "skip": rf"\*\*|{CURRENCY}(?![A-Za-z]{{2}})|\\[\[\](),;! ]|\\(?:left|right|displaystyle"
    rf"|boxed|mathbf|[Bb]igg?)\b"
    r"|\\(?:begin|end)\{\w+\*?\}|[&`~\s]|\\?%|(?:approx(?:imately|\.)?|about|roughly|around)\b",
    "=": r"[=≈≃]|\\approx|\\simeq|(?:is )?equal(?:s| to)\b",
    "is": rf"(?:which |that )?(?:is|gives(?: us)?|yields|results in|comes to|(?:to|we) get"
    rf"|or)\b(?= (?:approximately |about )?{NUMBER_NEXT})",
    "*": rf"[*×·⋅]|\\times|\\cdot|(?:[xX]|times|multiplied by){NUMBER_NEXT}",
    "word": r"°[CF]\b|(?<=[a-z]{2})/[Lgm]\b|\\(?:text\w*|mathrm)\{[^{}]*\}"
    r"|(?:/ ?(?=[a-z]{2}|[hs]\b)|(?<=\w)-)(?!sqrt)[A-Za-z]+",
    "/": r"[/÷]|\\div|divided by\b",
    "+": r"\+|plus\b",
    "-": r"[-−–]|minus\b",
    "(": r"[(\[{]",
    ")": r"[)\]}]",
    "frac": r"\\[dt]?frac",
    "root": r"\\sqrt(?!\[)|√|sqrt",
    "raised": r"[²³]",
    "unknown": r"\\[A-Za-z]+|(?:sin|cos|tan|log|ln|exp|mod|squared|cubed|factorial|choose|pi)\b"
    r"|[b-zB-HJ-Z](?![\w&'’])",
    "break": r"(?:and|so|is|was|are|were|then|which|that|because|since|but|or|ha[sd]|have|if|when|while)"
    r"(?:['’]s)?\b",
    "name": r"[^\W\d](?:[\w&'’]|\{\w+\})*",
    "other": r".",
}
KINDS = list(PATTERNS)
TOKEN = re.compile("|".join(f"({pattern})" for pattern in PATTERNS.values()))
OPERATORS = ("+", "-", "*", "/", "^")
TIMES = re.compile(r"(?<=\d)[x×](?!\w)")
UNIT_POWER = re.compile(r"\^(?:\{-?\d\}|-?\d\b)|[²³]")
SHORT_UNIT = re.compile(r" [mgshlL]\b")
# What comes before or after a sum may change its meaning, or say that it is wrong.
QUALIFIED = re.compile(
    r"\b(?:(?:half|thirds?|quarters?|root|twice|double|triple|square)(?: of| that)?[^\w:\n]{0,4}"
    r"|(?:not|wrote|claims?|claimed)(?: that)?\W{0,4})\Z",
    re.I,
)
RANGED = re.compile(r"(?:[A-Z]\w+|\w{3}s|aged) \Z")
DISOWNED = re.compile(
    r"\?|[^\n.=]{0,25}(?:\bp?mod|binary|base[ -]\d"
    r"|\b(?:is|be|was) (?:false|wrong|incorrect|not|impossible|a contra|a mistake))"
)
REMAINDER = re.compile(
    r"\W{0,4}(?:with (?:a )?)?(?:[rR] ?\d|rem|and (?:a |\d+/))|[^\n.=]{0,25}(?:left ?over|remainder)"
)


class Trust(IntEnum):
    """How sure it is that two sides were meant to be equal. Any reading may confirm a sum."""

    NONE = 0
    IF_CLOSE = 1
    FULL = 2


class Token(NamedTuple):
    kind: str
    start: int
    end: int
    figure: Figure | None = None


@dataclass(frozen=True, eq=False)
class Side:
    """A run of figures and operators."""

    tokens: list[Token]
    units: list[str]  # the words after each figure
    trust: Trust

    @property
    def figures(self) -> list[Figure]:
        return [token.figure for token in self.tokens if token.figure]

    @property
    def is_sum(self) -> bool:
        return len(self.figures) > 1 or any(token.kind in ("root", "raised") for token in self.tokens)

    @property
    def shape(self) -> str:
        return "".join("n" if token.figure else token.kind for token in self.tokens)


class Equation(NamedTuple):
    sums: list[Side]  # the earlier sides of its chain, the nearest last
    result: Side | None  # None for a sum that is left standing
    trust: Trust = Trust.NONE


def tokens(text: str) -> Iterator[Token]:
    at = 0
    for figure in (*with_shared_scales(text), None):
        start = figure.start if figure else len(text)
        while at < start and (match := TOKEN.match(text, at)):
            kind, at = KINDS[(match.lastindex or 1) - 1], match.end()
            if (
                kind == "unknown"
                and SHORT_UNIT.match(text, match.start() - 1)
                and text[match.start() - 2].isdigit()
            ):
                kind = "word"
            if kind == "other" and match[0] in "\0\"“”'#•°":
                kind = "word"
            if kind in ("word", "name") and (power := UNIT_POWER.match(text, at)):
                at = power.end()
            if kind != "skip":
                yield Token({"name": "word", "other": "unknown"}.get(kind, kind), match.start(), at)
        if figure and at == start:  # otherwise it is inside a name, such as FY2019
            at = figure.end
            yield Token("n", start, at, figure)


def without_asides(found: list[Token], text: str) -> list[Token]:
    """In "$500 (FY2019 sales) + $20", the bracket only names a figure. So does a year among words."""
    kept: list[Token] = []
    for token, following in pairwise([*found, Token("stop", 0, 0)]):
        year = token.figure and YEAR.fullmatch(token.figure.text) and kept
        if year and (
            (
                text[kept[-1].start : token.start] in ("in ", "for ", "FY ", "of ")
                and following.kind not in OPERATORS
            )
            or (kept[-1].kind == "(" and following.kind in (")", "word") and text[kept[-1].start] == "(")
        ):
            token = Token("word", token.start, token.end)
        kept.append(token)
        if token.kind == ")" and text[token.start] == ")":
            for back in range(2, min(len(kept), 12) + 1):
                if kept[-back].kind == "(" and back > 2:
                    kept[-back:] = [Token("word", kept[-back].start, token.end)]
                if len(kept) < back or kept[-back].kind not in ("word", "break") or kept[-1].kind == "word":
                    break
    return kept


def sides(clause: list[Token], text: str) -> list[Side]:
    """The runs in a clause. Two figures with no operator between them belong to different ones."""
    runs: list[Side] = []
    run: list[Token] = []
    units: list[str] = []
    trust = Trust.FULL
    for previous, token in pairwise([Token("stop", 0, 0), *clause, Token("n", len(text), len(text))]):
        closed = bool(run) and run[-1].kind in ("n", ")", "raised")
        if token.kind == "word":
            if closed and units:
                units[-1] += " " + text[token.start : token.end]
            elif [each.kind for each in run] == ["unknown"]:
                run, trust = [], Trust.IF_CLOSE  # "Box B holds 5 + 4"
            elif run and run[-1].kind != "(":
                trust = min(trust, Trust.IF_CLOSE)  # "3 + tax of 4"
            continue
        if closed and token.kind in ("n", "(", "frac", "root"):
            between = text[run[-1].end : token.start]
            share = text[run[-1].end - 1] == "%" or "/" in (each.kind for each in run[-2:])
            if text[run[-1].start : token.end] == "}{":
                pass
            elif token.start < len(text) and (
                (share and between.rstrip("\\$€£") == " of ")
                or (token.kind in ("(", "root") and between in ("", "\\left"))
            ):
                run.append(Token("*", token.start, token.start))
            else:
                # A mixed number, such as 2 1/2, is not read.
                mixed = previous.kind != "word" and token.kind != "(" and token.start < len(text)
                runs.append(trimmed(Side(run, units, Trust.NONE if mixed else trust), text))
                run, units, trust = [], [], Trust.NONE if mixed else Trust.FULL
        if token.start < len(text):
            run.append(token)
            units += [""] * (token.kind == "n")
    return [side for side in (*runs, trimmed(Side(run, units, trust), text)) if side.tokens]


def trimmed(side: Side, text: str) -> Side:
    """Without the bullet, dash or lone bracket that belongs to the sentence around it."""
    run, trust = list(side.tokens), side.trust
    if run and run[0].kind in OPERATORS:
        lead, spaced = (
            text[max(run[0].start - 12, 0) : run[0].start],
            text[run[0].end : run[0].end + 1] == " ",
        )
        if spaced and not lead.rpartition("\n")[2].strip():
            del run[0]
        elif run[0].kind not in "+-" or (spaced and not lead.rstrip().endswith(("=", "≈"))):
            run, trust = run[1:], Trust.NONE
    # The x of "2.5x" and the dash of "15 - the cost" end a result.
    while run and (run[-1].kind in ("(", "-") or TIMES.match(text, run[-1].start)):
        run, trust = run[:-1], trust if run[-1].kind == "(" or len(run) == 2 else Trust.NONE
    opened = sum((token.kind == "(") - (token.kind == ")") for token in run)
    while opened and run and run[0 if opened > 0 else -1].kind in "()":
        del run[0 if opened > 0 else -1]
        opened -= 1 if opened > 0 else -1
    return Side(run, side.units, trust)


def clauses(text: str) -> Iterator[tuple[Token, list[Token]]]:
    """Each stretch between two stops or equals signs, with the token that opened it."""
    opener, clause = Token("stop", 0, 0), list[Token]()
    for token in without_asides(list(tokens(text)), text):
        if token.kind in ("stop", "break", "=", "is"):
            yield opener, clause
            opener, clause = token, []
        else:
            clause.append(token)
    yield opener, clause


def equations(text: str) -> Iterator[Equation]:
    chain: list[Side] = []  # what the next equals sign would continue
    label, gap = "", list[Token]()  # what the chain is called, and what has come since its last side
    for opener, clause in clauses(text):
        found = sides(clause, text)
        if opener.kind in ("=", "is"):
            trust = Trust.FULL if opener.kind == "=" else Trust.IF_CLOSE
            head = heading(text, opener.start)
            if len(gap) > 0 and not (
                chain
                and opener.kind == "="
                and head == label
                and text.count("\n", chain[-1].tokens[-1].end, opener.start) in range(1, 6)
            ):
                chain = []
            elif gap and len(label) < 3:
                trust = Trust.NONE  # x = 1/2, and on the next line x = 3
            label = head or label
            if chain and found and clause[0].kind != "word":
                yield Equation(chain[-4:], found[0], min(trust, trusted(chain[-1], found[0], text)))
            if not found or clause[0].kind == "word" or found[1:]:
                chain = []
        elif clause and chain and (not found or is_heading(text, clause, label)):
            gap += clause
            continue
        elif clause:
            chain, label = [], ""
        for one, other in pairwise(found):  # 35.5% (17,104 / 48,210)
            if (
                not one.is_sum
                and other.is_sum
                and re.fullmatch(r"[*$ a-z]{0,12}[(\[]", text[one.tokens[-1].end : other.tokens[0].end])
                and other.shape.endswith(")")
            ):
                yield Equation([other], one, min(Trust.IF_CLOSE, other.trust, trusted(other, one, text)))
        yield from (Equation([side], None) for side in found if side.is_sum)
        if found:
            chain, gap = [*chain[-4:], found[-1]], []


def heading(text: str, end: int) -> str:
    """What stands on a line before its first equals sign."""
    line = text[max(end - 200, 0) : end].rpartition("\n")[2]
    return re.sub(r"\\text\w*|[\W_]", "", re.split(r"[=≈]|\\approx", line)[0].rpartition(":")[2]).lower()


def is_heading(text: str, clause: list[Token], label: str) -> bool:
    line = text[text.rfind("\n", 0, clause[0].start) + 1 : clause[0].start]
    return bool(label) and not re.search(r"[=≈]|\\approx", line) and heading(text, clause[-1].end) == label


def is_rising(side: Side) -> bool:
    return side.shape == "n-n" and side.figures[0].bare < side.figures[1].bare


def trusted(sum_: Side, result: Side, text: str) -> Trust:
    start, end = sum_.tokens[0].start, result.tokens[-1].end
    if QUALIFIED.search(text, max(start - 30, 0), start) or DISOWNED.match(text, end):
        return Trust.NONE
    if re.search("/|frac", sum_.shape) and REMAINDER.match(text, end):
        return Trust.NONE
    written = text[start : sum_.tokens[-1].end]
    nouns = {unit.split()[0].removesuffix("s") for unit in sum_.units if unit}
    if (
        len(nouns) > 1
        and set(sum_.shape) <= set("n+")
        and re.search(CURRENCY, text[start:end])
        and not re.search(CURRENCY, text[max(start - 1, 0) : sum_.tokens[-1].end])
    ):
        return Trust.NONE  # 2 apples + 3 pears = $7
    years = all(YEAR.fullmatch(figure.text) for figure in sum_.figures) and sum_.shape in ("n-n", "n/n")
    # "3/4 of the class = 21" and "ages 10-15 = 40" name something.
    names = re.fullmatch(r"\d/\d\d?|\d+[-–]\d+", written) and (
        sum_.units[-1] or (RANGED.search(text, max(start - 20, 0), start) and is_rising(sum_))
    )
    if names or (years and abs(sum_.figures[0].bare - sum_.figures[1].bare) < 6):
        return Trust.NONE
    return min(sum_.trust, result.trust if result.is_sum or result.trust is Trust.NONE else Trust.FULL)
