"""Checking quotations word for word.

There are two tests. The strict one must pass for a green mark, and the lenient one must fail for a red mark.
A quotation between the two gets no mark, and the figures in it keep their own.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from ..reading.answer_text import AnswerText
from ..reading.pieces import Piece, without_struck_out
from ..reading.quotations import OMISSION_PATTERN, Quotation, find_quotations
from .findings import AnswerSpan, Finding, Findings
from .legibility import withheld

WORD_PATTERN = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")
MINUS_PATTERN = re.compile(r"(?<![\w%)])[-−–](?=[$€£¥₹]?\d)")
STRICT_TOKEN_PATTERN = re.compile(r"\d+(?:[.,]\d+)*|[−%$€£¥₹]|[^\W\d_]+")
FOOTNOTE_MARK_PATTERN = re.compile(r"(?<!\b10)(?<![⁰¹²³⁴-⁹])[⁰¹²³⁴-⁹]+")
NEGATION_PATTERN = re.compile(r" (?:not?|never|cannot|nor|neither|t) ")
MAX_SEARCHED_CHARS = 100_000
MAX_DRIFT_WORDS = 3  # that a misquotation may add or drop
MIN_SHARE_OF_PAIRS = 0.4
MAX_WORDS_OF_BARE_RESULT = 20  # a result with no more has nothing to quote


def check_quotations(answer: AnswerText, pieces: list[Piece], saw_picture: bool) -> Findings:
    findings = {}
    for quotation in find_quotations(answer):
        if finding := check_quotation(quotation, pieces, saw_picture):
            findings[AnswerSpan(quotation.start, quotation.end, "quotation")] = finding
    return findings


def check_quotation(quotation: Quotation, pieces: list[Piece], saw_picture: bool) -> Finding | None:
    read = [piece for piece in reversed(pieces) if piece.is_from_tool and not piece.source.calculation]
    read.sort(key=lambda piece: piece.label not in quotation.cited)
    likely = [piece for piece in read if may_hold(piece, quotation.text)]
    for piece in likely:
        if is_in_text(piece.text, quotation.text):
            longest_part = max(OMISSION_PATTERN.split(quotation.text), key=len)
            finding = Finding("matched", piece, found=longest_part.strip(" *_.,"))
            if not is_in_text(without_struck_out(piece.text), quotation.text):
                return replace(finding, verdict="unsourced", doubt="they are struck out")
            return withheld(finding) if piece.has_doubtful_number(quotation.text) else finding
    is_users_own = any(may_hold(piece, quotation.text) for piece in pieces if not piece.call)
    if likely or is_users_own or not read or not quotation.is_attributed:
        return None

    passages = {piece: closest_passage(piece, quotation.text) for piece in read}
    piece = max(read, key=lambda piece: passages[piece][0])
    _, passage = passages[piece]
    if passage and piece.source.recognised:  # a letter can be misread although it seems clear
        return withheld(Finding("near_miss", piece, found=passage))
    if saw_picture and not passage:
        return Finding("unsourced", from_picture=True)
    has_prose = any(each.is_document or len(words(each.text)) > MAX_WORDS_OF_BARE_RESULT for each in read)
    return Finding("near_miss", piece, found=passage) if passage or has_prose else None


def words(text: str) -> list[str]:
    return WORD_PATTERN.findall(unicodedata.normalize("NFKC", text).casefold())


def versions_of(text: str) -> set[str]:
    """A quotation may leave out a footnote's mark."""
    return {text, FOOTNOTE_MARK_PATTERN.sub("", text)}


@lru_cache(maxsize=256)
def letters(text: str) -> str:
    """A text without spaces or punctuation, since a page breaks its lines and words where it likes."""
    return "".join(words(text))


def may_hold(piece: Piece, quotation: str) -> bool:
    parts = [re.escape("".join(words(part))) for part in OMISSION_PATTERN.split(quotation)]
    return any(are_in_order(parts, letters(text)) for text in versions_of(piece.text))


@lru_cache(maxsize=256)
def strict_tokens(text: str) -> str:
    """A text's words, numbers, signs and currencies, with one space around each."""
    text = FOOTNOTE_MARK_PATTERN.sub(r" \g<0>", MINUS_PATTERN.sub("−", text))
    tokens = STRICT_TOKEN_PATTERN.findall(unicodedata.normalize("NFKC", text).casefold())
    return f" {' '.join(tokens)} "


def is_in_text(text: str, quotation: str) -> bool:
    """Whether it is there in whole words and whole numbers, with their signs and currencies."""
    if re.search(r"\[[^\]]*\d", quotation):  # a figure that the writer put in
        return False
    patterns = []
    for part in OMISSION_PATTERN.split(quotation):
        if tokens := strict_tokens(part).split():
            patterns.append(f"(?<= ){''.join(map(token_pattern, tokens))}(?<= )")
    return any(are_in_order(patterns, strict_tokens(version)) for version in versions_of(text))


def token_pattern(token: str) -> str:
    """A word may be broken anywhere by a line's end. A number may not."""
    return " ?".join(token) + " ?" if token.isalpha() else f"(?<= ){re.escape(token)} "


def are_in_order(patterns: Iterable[str], text: str) -> bool:
    position = 0
    for pattern in patterns:
        match = re.compile(pattern).search(text, position)
        # "It is … safe" does not quote "It is not safe".
        if not match or (position and NEGATION_PATTERN.search(text, position - 1, match.start())):
            return False
        position = match.end()
    return True


def closest_passage(piece: Piece, quotation: str) -> tuple[int, str]:
    """The passage with the most of the quotation's pairs of words, if it has enough, and their number."""
    ours = words(quotation)
    theirs = list(WORD_PATTERN.finditer(piece.text[:MAX_SEARCHED_CHARS]))
    place_of_pair = {pair: place for place, pair in enumerate(pairwise(ours))}
    # Each pair in common says where the quotation would begin.
    starts = []
    for place, pair in enumerate(pairwise(word[0].casefold() for word in theirs)):
        if pair in place_of_pair:
            starts.append(place - place_of_pair[pair])
    votes = Counter(
        start + drift for start in starts for drift in range(-MAX_DRIFT_WORDS, MAX_DRIFT_WORDS + 1)
    )
    for best, count in votes.most_common(1):
        if count >= MIN_SHARE_OF_PAIRS * len(place_of_pair):
            near = [start for start in starts if abs(start - best) <= MAX_DRIFT_WORDS]
            passage = theirs[max(near[0], 0) : near[-1] + len(ours)]
            return count, " ".join(piece.text[passage[0].start() : passage[-1].end()].split())
    return 0, ""
