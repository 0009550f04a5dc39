"""Quotations, checked word for word, and cited pages, checked against where the words are."""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from .claims import YEAR
from .sources import Source
from .turn import Finding, Span, Turn
from .words import sentence

QUOTED = re.compile(
    r'“([^“”\n]{1,2000})”|(?<![\w"])"([^"\n]{1,2000})"|«([^«»\n]{1,2000})»'
    r'|^> ?(?![*_ ]*["“«])(.+(?:\n> ?[^\s—–-].*)*)',
    re.M,
)
OMISSION = re.compile(r"\[[^\]]*\]|\.\.\.|…|\. \. \.")
WORD = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")
MINUS = re.compile(r"(?<![\w%)])[-−–](?=[$€£¥₹]?\d)")
EXACT = re.compile(r"\d+(?:[.,]\d+)*|[−%$€£¥₹]|[^\W\d_]+")
RAISED = re.compile(r"(?<!\b10)(?<![⁰¹²³⁴-⁹])[⁰¹²³⁴-⁹]+")
NEGATION = re.compile(r" (?:not?|never|cannot|nor|neither|t) ")  # only spaced text has these
SAYS = re.compile(
    r"\b(?:sa(?:ys?|id)|stat(?:es?|ed|ing)|reads?|not(?:es|ed)|wr(?:ites|ote)|provides"
    r"|specifies|warns|adds|explains"
    r"|according to|quot\w+|words|wording|clause|section|page \d+)\b[^.\"“”]{0,60}\Z",
    re.I,
)
NAMES = re.compile(
    r"\b(?:line|item|row|under|label\w*|titled|called|heading|as|search\w*|for|could|might"
    r"|suggest\w*|translat\w+)\W*(?:the |say )?\W*\Z",
    re.I,
)
PAGE = re.compile(r"\b(?:pages? |pp?\. ?)(\d{1,4})(?:(?: ?[–-] ?| to | and )(\d{1,4}))?\b(?![.,]\d)", re.I)
FEWEST_WORDS, MOST_QUOTATIONS = 4, 40


def words(text: str) -> list[str]:
    return WORD.findall(unicodedata.normalize("NFKC", text).casefold())


@lru_cache(maxsize=64)
def letters(text: str) -> str:
    """Without spaces or punctuation, since a page breaks its lines and words where it likes."""
    return "".join(words(text))


def holds(source: Source, quotation: str) -> bool:
    """Whether it may be there. This is lenient, since what fails it is accused."""
    parts = [re.escape("".join(words(part))) for part in OMISSION.split(quotation)]
    return any(in_order(letters(text), parts) for text in readings(source.text))


def holds_exactly(source: Source, quotation: str) -> bool:
    """Whether it is there in whole words and whole numbers, with their signs and currencies."""
    if re.search(r"\[[^\]]*\d", quotation):  # a figure that the writer put in
        return False
    parts = [
        "".join(" ?".join(each) + " ?" if each.isalpha() else f"(?<= ){re.escape(each)} " for each in tokens)
        for part in OMISSION.split(quotation)
        if (tokens := spaced(part).split())
    ]
    return any(
        in_order(spaced(text), (f"(?<= ){part}(?<= )" for part in parts)) for text in readings(source.text)
    )


@lru_cache(maxsize=64)
def readings(text: str) -> set[str]:
    """A quotation may leave out a footnote's mark."""
    return {text, RAISED.sub("", text)}


@lru_cache(maxsize=64)
def spaced(text: str) -> str:
    plain = unicodedata.normalize("NFKC", RAISED.sub(r" \g<0>", MINUS.sub("−", text))).casefold()
    return f" {' '.join(EXACT.findall(plain))} "


def in_order(text: str, patterns: Iterable[str]) -> bool:
    at = 0
    for pattern in patterns:
        if not (found := re.compile(pattern).search(text, at)):
            return False
        if at and NEGATION.search(text, at - 1, found.start()):  # "is … safe" for "is not safe"
            return False
        at = found.end()
    return True


def quotations(prose: str, turn: Turn) -> Iterator[tuple[Span, Finding]]:
    quoted = [m for m in QUOTED.finditer(prose) if len(words(OMISSION.sub("", m[0]))) >= FEWEST_WORDS]
    for match in quoted[:MOST_QUOTATIONS]:
        span = Span(*match.span(match.lastindex or 0), "quotation")
        text, lead = prose[span.start : span.end], prose[max(match.start() - 100, 0) : match.start()]
        read = [source for source in turn.all_sources[:200] if source.call and not source.maths]
        if likely := [source for source in read if holds(source, text)]:
            # In doubt it gets no mark, and the figures in it keep their own.
            if source := next((source for source in likely if holds_exactly(source, text)), None):
                yield span, Finding("matched", source, max(OMISSION.split(text), key=len).strip(" *_.,"))
            continue
        # Quotes also hold names, titles and the writer's own words, which nothing need bear out.
        cited = SAYS.search(lead) or PAGE.search(prose, match.end(), match.end() + 40)
        typed = any(holds(source, text) for source in turn.all_sources[:200] if not source.call)
        if not cited or typed or NAMES.search(lead) or not read:
            continue
        _, source, passage = max((closest(source, text) for source in read), key=lambda each: each[0])
        if turn.saw_picture:
            yield span, Finding("unsourced", from_picture=True)
        elif passage or any(
            each.said.path or each.said.link or not each.terse for each in turn.sources if each.call
        ):
            yield span, Finding("near_miss", source, passage)


def closest(source: Source, quotation: str) -> tuple[int, Source, str]:
    """The passage that the most pairs of the quotation's words agree on, if a good share of them do."""
    ours, theirs = words(quotation), list(WORD.finditer(source.text[:100_000]))
    pairs = {pair: at for at, pair in enumerate(itertools.pairwise(ours))}
    lower = [word[0].casefold() for word in theirs]
    hits = [(at, at - pairs[pair]) for at, pair in enumerate(itertools.pairwise(lower)) if pair in pairs]
    votes = Counter(start + drift for _, start in hits for drift in range(-3, 4))
    for best, count in votes.most_common(1):
        if count * 5 >= len(pairs) * 2:
            starts = [start for _, start in hits if abs(start - best) <= 3]
            passage = theirs[max(starts[0], 0) : starts[-1] + len(ours)]
            return count, source, " ".join(source.text[passage[0].start() : passage[-1].end()].split())
    return 0, source, ""


def cited_pages(prose: str, found: dict[Span, Finding], turn: Turn) -> Iterator[tuple[Span, Finding]]:
    """It also points each figure and quotation at the page that is cited for it, if that page has it."""
    cited = list(PAGE.finditer(prose))[:100]
    paged = [source for source in turn.all_sources if isinstance(source.said.page, int)] if cited else []
    for match in cited if paged else ():
        start, end = sentence(prose, *match.span())
        here = [other for other in cited if start <= other.start() < end]
        subjects = {
            span: each
            for span, each in found.items()
            if start < span.end + 4 and span.start < end + 6 and is_telling(span, each)
        }
        span, pages = Span(*match.span(), "page"), on_pages(match, paged)
        borne_out = {at: page for at, each in subjects.items() for page in pages if has(page, at, each)}
        for at, page in borne_out.items():
            if found[at].source not in pages:
                found[at] = replace(found[at], source=page)
        others = [page for other in here for page in on_pages(other, paged)]
        astray = [each for at, each in subjects.items() if not any(has(page, at, each) for page in others)]
        if borne_out:
            yield span, Finding("matched", next(iter(borne_out.values())))
        elif astray and astray[0].source and not turn.saw_picture:
            yield span, Finding("near_miss", astray[0].source, f"page {astray[0].source.said.page}")
        elif not pages:
            yield span, Finding("unsourced")


def is_telling(span: Span, finding: Finding) -> bool:
    """Whether it is rare enough to say which page is meant."""
    paged = finding.verdict == "matched" and finding.source and isinstance(finding.source.said.page, int)
    return (
        bool(paged) and span.kind != "link" and len(finding.found) > 2 and not YEAR.fullmatch(finding.found)
    )


def on_pages(cited: re.Match[str], paged: list[Source]) -> list[Source]:
    numbers = range(int(cited[1]), int(cited[2] or cited[1]) + 1)
    return [
        s
        for s in paged
        if s.said.page in numbers or (s.said.printed.isdecimal() and int(s.said.printed) in numbers)
    ]


def has(page: Source, span: Span, finding: Finding) -> bool:
    if span.kind == "quotation":
        return holds(page, finding.found)
    return bool(re.search(rf"(?<![\d.,]){re.escape(finding.found)}(?![.,]?\d)", page.text))
