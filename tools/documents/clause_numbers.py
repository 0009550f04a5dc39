"""Recognising the numbers of clauses, and references to them, so that renumbering is not taken for a change.

A figure must never pass for a clause's number. So a number counts only if it begins a line, is written as
such numbers are, and has a neighbour in its sequence.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .list_numbers import to_roman

# "7", "7.", "7.2", "7.2.", "3:", "(7)", "(a)", "a)", "iv." or "B."
NUMBER_PATTERN = re.compile(r"(\(?)(\d{1,3}(?:\.\d{1,2})*|[a-zA-Z]|[ivx]{2,6}|[IVX]{2,6})([.):]?)")
# "7.2(a)," in "see clause 7.2(a), which"
REFERENCE_PATTERN = re.compile(r"(\d{1,3}(?:\.\d{1,2})*|[A-Z]{1,6})?((?:\(\w{1,6}\))*)([.,;:)]*)")
CLAUSE_WORDS = {
    *("clause", "subclause", "sub-clause", "section", "subsection", "paragraph", "para", "article", "art"),
    *("§", "item", "step", "rule", "artikel", "abschnitt", "ziffer", "artículo", "cláusula", "articolo"),
}
# These have sequences of their own, so "Table 3" never refers to clause 3.
PART_WORDS = {"table", "figure", "schedule", "annex", "appendix", "exhibit", "part", "chapter"}
JOINING_WORDS = ("and", "or", "to", "through", "and/or", "&", "-", "–")
ROMAN_VALUES = {to_roman(value): value for value in range(1, 40)}


class ClauseReference(NamedTuple):
    name: str
    punctuation: str  # that follows it in the same word


@dataclass(frozen=True)
class ClauseNumber:
    keyword: str  # such as "article", or nothing
    text: str  # such as "7.2" or "(a)", without a closing full stop
    word_count: int  # of the line's words that it takes up

    def positions(self) -> list[tuple[str, tuple[int, ...]]]:
        """Each sequence that it may belong to, with its place there. "(i)" is a letter or a numeral."""
        core = self.text.strip("()")
        form = f"{self.keyword} {self.text.replace(core, '')}"
        if core[0].isdecimal():
            return [(form, tuple(map(int, core.split("."))))]
        case = "upper" if core.isupper() else "lower"
        positions: list[tuple[str, tuple[int, ...]]] = []
        if len(core) == 1:
            positions.append((f"{form} {case} letter", (ord(core.lower()) - ord("a") + 1,)))
        if core.lower() in ROMAN_VALUES:
            positions.append((f"{form} {case} roman", (ROMAN_VALUES[core.lower()],)))
        return positions


def parse_clause_number(words: Sequence[str]) -> ClauseNumber | None:
    """The number that these words of a line begin with, if it is written as a clause's number is."""
    keyword = keyword_of(words[0]) if words and not words[0].islower() else ""
    index = 1 if keyword else 0
    match = NUMBER_PATTERN.fullmatch(words[index]) if index < len(words) else None
    if not match:
        return None
    opening, core, closing = match.groups()
    following = words[index + 1].lstrip("\"“‘'([") if index + 1 < len(words) else ""
    if not closing and not keyword and not (core[0].isdecimal() and following[:1].isupper()):
        return None  # such as "2.5 kg" or "A tenant"
    if not closing and keyword and following[:1].islower():
        return None  # such as "Section 5 applies"
    if not keyword and (closing == ":" or not re.search(r"[^\W\d]", " ".join(words[1:]))):
        return None  # such as "2: 5%", or "(2)" in a column of figures
    return ClauseNumber(keyword, opening + core + (")" if closing == ")" else ""), index + 1)


def find_sequences(numbers: dict[int, ClauseNumber]) -> dict[int, ClauseNumber]:
    """Those of the numbers, by line, that follow an earlier one or are followed by a later one."""
    lines_by_position: dict[tuple[str, tuple[int, ...]], int] = {}
    in_sequence = set()
    for line, number in numbers.items():
        for form, place in number.positions():
            *parent, last = place
            earlier = [(form, (*parent, last - 1))]
            if parent and last == 1:  # 7.1 follows "7." or "Article 7"
                earlier += [
                    (f"{keyword} ", tuple(parent)) for keyword in ("", "article", "section", "clause")
                ]
            for position in earlier:
                if position in lines_by_position:
                    in_sequence |= {line, lines_by_position[position]}
            lines_by_position[form, place] = line
    return {line: number for line, number in numbers.items() if line in in_sequence}


def reference_name(keyword: str, number: str) -> str:
    """What a clause is known by in references: "7.2(a)" for a clause, and "table 3" for a table."""
    return f"{keyword} {number}" if keyword in PART_WORDS else number


def find_references(words: Sequence[str]) -> dict[int, ClauseReference]:
    """The words that refer to a clause of the same document, by their indexes."""
    references = {}
    for index, word in enumerate(words):
        match = REFERENCE_PATTERN.fullmatch(word)
        if not match or not (match[1] or match[2]):
            continue
        keyword = keyword_before(words, index)
        if keyword and not refers_to_other_document(words, index):
            references[index] = ClauseReference(
                reference_name(keyword, (match[1] or "") + match[2]), match[3]
            )
    return references


def keyword_before(words: Sequence[str], index: int) -> str:
    """The keyword of "clause 7", or of each number in "clauses 7, 8 and 9"."""
    if index and (keyword := keyword_of(words[index - 1])):
        return keyword
    start = index
    while start > 0 and continues_list(words[start - 1]):
        start -= 1
    is_plural = start > 0 and words[start - 1].lower().endswith(("s", "§§"))
    if not is_plural or not (words[index - 1] in JOINING_WORDS or words[index - 1].endswith(",")):
        return ""
    # In "clauses 7 and 8, 9 days", the list has ended before the 9.
    has_ended = any(word in ("and", "or") for word in words[start : index - 1])
    return "" if has_ended else keyword_of(words[start - 1])


def continues_list(word: str) -> bool:
    return word in JOINING_WORDS or bool(REFERENCE_PATTERN.fullmatch(word))


def refers_to_other_document(words: Sequence[str], index: int) -> bool:
    """True of "section 5 of the Act", but not of "section 5 of this agreement"."""
    end = index + 1
    while end < len(words) and continues_list(words[end]):
        end += 1
    following = [word.lower() for word in words[end : end + 2]]
    return following[:1] == ["of"] and following[1:] not in (["this"], ["these"])


def keyword_of(word: str) -> str:
    """Make "(Clauses" into "clause". A word that does not introduce a number gives nothing."""
    bare = word.lower().lstrip("(").replace("§§", "§")
    for form in (bare, bare.removesuffix("s")):
        if form in CLAUSE_WORDS or form in PART_WORDS:
            return form
    return bare[:-1] if bare in ("art.", "para.") else ""
