"""Joining lines, and deciding whether a hyphen at a line's end is part of the word.

That takes the whole document's vocabulary. So lines are joined with `BREAK` in the hyphen's place, and
`Vocabulary.resolve` later removes it or makes it a hyphen again. In doubt the hyphen stays, because
"re-sign" is not "resign".
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

BREAK = "\xad"
LINE_END_HYPHEN_PATTERN = re.compile(r"(?<=\w)[-‐]\n(?!(?:and|or|to|und|oder) )(\w\S*)( |\n|$)")
BROKEN_WORD_PATTERN = re.compile(rf"(-?)\b(\w+){BREAK}(?=(\w+)(-?))")
WORD_PATTERN = re.compile(rf"[\w{BREAK}-]+")
# Endings that are not words, so that a hyphen before one can only have broken a word.
SUFFIX_PATTERN = re.compile(
    r"(ment|[ts]ion|.?ing|[ae]nce|.?ity|ness|.?ture|[ts]ive|[ai]?ble|ous)(s|al|ly)?|ly|.?ed|ties"
)
WORDS_LIKE_SUFFIXES = {"king", "ring", "wing", "sing", "city", "able", "bed", "fed", "led", "red", "wed"}
HYPHENATED_PREFIXES = {
    "re",
    "co",
    "non",
    "self",
    "anti",
    "well",
    "cross",
    "half",
    "long",
    "short",
    "high",
    "low",
}
MIN_BROKEN_WORDS = 3


def join_lines(texts: Iterable[str], separator: str = " ") -> str:
    """Join lines. The rest of a word that a hyphen broke moves up to the hyphen's line."""

    def move_up(match: re.Match[str]) -> str:
        rest_of_word, space = match.groups()
        return BREAK + rest_of_word + ("\n" if space else "")

    return LINE_END_HYPHEN_PATTERN.sub(move_up, "\n".join(texts)).replace("\n", separator)


@dataclass
class Vocabulary:
    """The words of one document."""

    words: set[str]
    # Most programs break a line only at a hyphen that is there anyway, but typesetters add their own.
    has_added_hyphens: bool

    def resolve(self, text: str) -> str:
        if BREAK not in text:
            return text
        return BROKEN_WORD_PATTERN.sub(self.resolve_match, text).replace(BREAK, "-")

    def resolve_match(self, match: re.Match[str]) -> str:
        hyphen_before, head, tail, hyphen_after = match.groups()
        is_in_compound = bool(hyphen_before or hyphen_after)
        hyphen = "" if self.is_one_word(head.lower(), tail, is_in_compound) else "-"
        return hyphen_before + head + hyphen

    def is_one_word(self, head: str, tail: str, is_in_compound: bool) -> bool:
        if not (head + tail).isalpha() or not tail.islower() or f"{head}-{tail}" in self.words:
            return False
        if head + tail in self.words:
            return True
        if SUFFIX_PATTERN.fullmatch(tail) and tail not in WORDS_LIKE_SUFFIXES:
            return True
        are_both_words = head in self.words and tail in self.words
        could_be_compound = is_in_compound or are_both_words or head in HYPHENATED_PREFIXES
        return self.has_added_hyphens and not could_be_compound


def collect_vocabulary(text: str) -> Vocabulary:
    distinct = " ".join(set(text.split()))
    words = set(WORD_PATTERN.findall(distinct.lower()))
    broken_words = [word for word in words if BREAK in word]
    whole_count = sum(word.replace(BREAK, "") in words for word in broken_words)
    return Vocabulary(words, whole_count >= max(MIN_BROKEN_WORDS, len(broken_words) / 4))
