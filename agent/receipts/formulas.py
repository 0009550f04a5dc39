"""Formulas are checked whole, by the tool that made the result, and never by their coefficients."""

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from .claims import without
from .sources import Source
from .turn import Finding, Span

Judge = Callable[[Source, str], str | None]
MOST_JUDGED = 12
TYPESET = re.compile(
    r"\$\$(.{1,2000}?)\$\$|\\\[(.{1,2000}?)\\\]|\\\((.{1,2000}?)\\\)"
    r"|(?<![\\\w])\$(?![\d.,][^$\\]* [A-Za-z]{2,} )([^$\n]{1,2000})(?<![\\(])\$(?!\d)",
    re.DOTALL,
)
FUNCTION = r"(?:arc|a)?(?:sin|cos|tan)h?|sec|csc|cot|log|ln|exp"
ATOM = (
    rf"(?:\d+(?:\.\d+)?|(?:{FUNCTION}|sqrt|pi) ?"
    rf"|(?<![A-Za-z]{{2}})[A-Za-zπθ](?![A-Za-z]{{2}})|[()²³⁴⁵√^/·*'′|])"
)
PLAIN = re.compile(rf"(?<![\w$.'’])-?(?:{ATOM})++(?: ?[-−+=*/·] ?(?:{ATOM})++)*+(?![\w'’])")
# In prose, letters are algebra only where they are multiplied or raised, as in 3x + 1, x² or sin(x).
ALGEBRA = re.compile(
    rf"(?:\d\*?[a-z] ?[-−+=] ?[\d(a-z]|[-−+] ?\d+\*?[a-z]\b|(?<![\w/])\d*[a-z](?:\^|\*\*"
    rf"|[²³⁴⁵])|\([a-z] ?[-−+]|(?:{FUNCTION}) ?\(?\d*[a-z]|\b[a-z] [-−+] \d|= ?-?\d+[a-z]\b)"
)
RELATION = re.compile(r"=|≈|\\approx|\\\\|\\implies|\\Rightarrow|\\q?quad")
NO_LETTERS = re.compile(
    r"\\(?:text\w*|mathrm|begin|end|tag)\{[^{}]*\}|\\[A-Za-z]+|[A-Z][A-Za-z]+"
    r"|(?<=\d) ?x ?(?=\d)|(?<=\d)e(?=[-+]?\d)|\b[a-z]{4,}|_\{[^{}]*\}|(?<=\d) (?:[ckm]?m|k?g|s|h)\b[/\w^²³]*"
)
DRESS = re.compile(r"\\(?:end|tag)\{\w+\*?\}|&|[\s.,]+\Z")
OFFERED = re.compile(
    r"\b(?:is|are|equals?|gives?|get|obtain|answer|result|solution|so|thus|therefore|hence|to"
    r"|as)\b[\s:*,]*\Z|(?:\A|\n)[\s*]*\Z",
    re.I,
)
FINAL = re.compile(r"answer|result|therefore|thus|hence|\bso\b", re.I)
ASIDE = re.compile(
    r"\b(?:let|rule|where|recall|us(?:e|ing)|substitut\w+|if|example|check|formula|identity|not"
    r"|general|term|first|next)\b",
    re.I,
)


class Formula(NamedTuple):
    start: int
    end: int
    sides: list[tuple[int, int]]  # those of them that have letters
    last: str  # its last side, if that is one of those
    lead: str  # the sentence up to it


def formulas(answer: str, prose: str) -> list[Formula]:
    typeset = list(TYPESET.finditer(prose))
    spans = [(match.start(), *match.span(match.lastindex or 0)) for match in typeset]
    rest = without(
        answer, (match.span() for match in (*typeset, *re.finditer(r"(?s)```.*?(?:```|\Z)|://\S+", answer)))
    )
    for match in PLAIN.finditer(rest):
        if ALGEBRA.search(match[0]) and not re.fullmatch(
            r"\d*[ckm]?[ms](?:[²³]|\^\d)|[\d. =+x-]*\dx\d.*|(?:[\d.]+[mkgx]\b[ =+-]*)+(?<=[mkg])", match[0]
        ):
            start = match.start() + len(match[0]) - len(match[0].lstrip("*"))
            spans.append((start, start, match.start() + len(match[0].rstrip("* "))))
    found = []
    for opened, start, end in sorted(spans):
        cuts = [
            start,
            *(edge for match in RELATION.finditer(answer, start, end) for edge in match.span()),
            end,
        ]
        every = [
            (a, b) for a, b in zip(cuts[::2], cuts[1::2], strict=True) if DRESS.sub("", answer[a:b]).strip()
        ]
        if sides := [(a, b) for a, b in every if has_letters(answer[a:b])]:
            last = DRESS.sub("", answer[slice(*every[-1])]).strip() if sides[-1] == every[-1] else ""
            last = last[:-1] if last.count("}") > last.count("{") else last
            lead = re.split(r"[.!?]\s", answer[max(opened - 150, 0) : opened])[-1]
            found.append(Formula(start, end, sides, last, lead))
    return found


def has_letters(side: str) -> bool:
    return bool(
        re.search(rf"[a-zθπ]|\\(?:pi|theta|{FUNCTION})\b", NO_LETTERS.sub("", side))
        or re.search(rf"\\(?:pi|theta|{FUNCTION})\b", side)
    )


def judged(
    found: list[Formula], results: list[Source], judge: Judge, answer: str
) -> Iterator[tuple[Span, Finding]]:
    """The last formulas come first, since that is where a result stands and the calls are few."""
    said: dict[tuple[Source, str], str | None] = {}
    differing: list[tuple[Formula, Source]] = []
    right: dict[Source, str] = {}
    for formula in reversed(found):
        if len(formula.last) < 2:
            continue
        for source in results:
            if (source, formula.last) not in said and len(said) < MOST_JUDGED:
                said[source, formula.last] = judge(source, formula.last)
        verdicts = {source: said.get((source, formula.last), "step") for source in results}
        if same := next((source for source in results if verdicts[source] == "same"), None):
            right.setdefault(same, formula.last)
            yield Span(formula.start, formula.end, "formula"), Finding("matched", same, result(same))
        elif "step" not in verdicts.values():
            differing += [(formula, source) for source in results if verdicts[source] == "differs"]
    accused: set[int | Source] = set()
    for formula, source in sorted(differing, key=lambda pair: -likeness(pair[0].last, result(pair[1]))):
        boxed = "\\boxed" in answer[formula.start : formula.end]
        offered = boxed or (OFFERED.search(formula.lead) and not ASIDE.search(formula.lead))
        if source in right:  # then only a last word that garbles it
            final = formula is found[-1] and (boxed or FINAL.search(formula.lead))
            offered = offered and final and likeness(formula.last, right[source]) > 0.8
        if offered and not accused & {id(formula), source}:
            accused |= {id(formula), source}
            yield Span(formula.start, formula.end, "formula"), Finding("near_miss", source, result(source))


def result(source: Source) -> str:
    return source.said.calculation.result if source.said.calculation else source.text[:200]


def likeness(one: str, other: str) -> float:
    one, other = (re.sub(r"\\boxed|[\s*^\\{}()]", "", each[:300]) for each in (one, other))
    return SequenceMatcher(None, one, other).ratio()
