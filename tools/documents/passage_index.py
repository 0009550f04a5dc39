"""Ranking the passages of documents against a query, with SQLite's full-text search (FTS5)."""

import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from itertools import pairwise
from unicodedata import normalize

from ..workers import Refusal
from .passages import Passage

LITERAL_TOKENIZER = "unicode61 remove_diacritics 2"
STEMMING_TOKENIZER = f"porter {LITERAL_TOKENIZER}"  # so that "payment" finds "payments"

# Thai, Lao, Japanese, Chinese and Korean characters are each indexed as a word, since spaces do not mark
# their words. So is a raised number, which is no part of the word before it.
OWN_WORD_PATTERN = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]|[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
QUERY_WORD_PATTERN = re.compile(r"[^\W_]+(?:[.,'’/:-][^\W_]+)*")  # "fee", "third-party" or "1,200.50"
QUOTED_PATTERN = re.compile(r'["“]([^"“”]*\w[^"“”]*)["”]')
THOUSANDS_COMMA_PATTERN = re.compile(r",(?<=\d,)(?=\d{3}\b)")  # the comma of "1,200"
LONG_NUMBER_PATTERN = re.compile(r"\b[1-9]\d{3,14}\b")  # "1200"
STOP_WORDS = {
    *("a", "an", "and", "are", "as", "at", "be", "by", "did", "do", "does", "for", "from", "how", "in"),
    *("is", "it", "many", "much", "of", "on", "or", "that", "the", "this", "to", "was", "were", "what"),
    *("when", "where", "which", "who", "why", "with"),
}
MAX_STAND_INS = 50

StandIns = dict[str, list[str]]  # the words to look for in place of some words of a query


class Query:
    def __init__(self, text: str) -> None:
        text = normalize("NFC", text)
        self.words: list[str] = QUERY_WORD_PATTERN.findall(text)
        if not self.words:
            raise Refusal("The query has no word or number. To find signs, use search_files with contains.")
        self.key_words = [word for word in self.words if word.lower() not in STOP_WORDS] or self.words
        self.quoted: list[str] = QUOTED_PATTERN.findall(text)
        self.phrases = self.quoted or [" ".join(self.words)]


@dataclass
class Matches:
    """The passages that match a query, each by its row: its position in `passages`."""

    passages: list[Passage]
    ranked: list[int]  # those with any of the words, best first
    complete: set[int]  # those with all the key words
    exact: set[int]  # those with the query's phrases, though their words may have other endings
    broken: set[int] = field(default_factory=set)  # those that may have a part of one; see `broken_phrases`

    def without(self, rows: set[int]) -> "Matches":
        ranked = [row for row in self.ranked if row not in rows]
        return Matches(self.passages, ranked, self.complete - rows, self.exact - rows, self.broken - rows)


class PassageIndex:
    def __init__(self, tokenizer: str = STEMMING_TOKENIZER, stand_ins: StandIns | None = None) -> None:
        self.stand_ins = stand_ins or {}
        self.passages: list[Passage] = []
        self.database = sqlite3.connect(":memory:")
        columns = f"text, title, content='', tokenize='{tokenizer}'"
        self.database.execute(f"CREATE VIRTUAL TABLE passages USING fts5({columns})")

    def add(self, passages: list[Passage]) -> None:
        for row, passage in enumerate(passages, len(self.passages)):
            section = passage.section
            title = (section.title or section.page) if isinstance(section.page, str) else ""
            values = (row, to_indexed_form(passage.text), to_indexed_form(title))
            self.database.execute("INSERT INTO passages(rowid, text, title) VALUES (?, ?, ?)", values)
        self.passages += passages

    def find(self, query: Query) -> Matches:
        return Matches(
            self.passages,
            ranked=self.find_rows(search_terms(query.words, query.key_words), "OR"),
            complete=set(self.find_rows(query.key_words, "AND")),
            exact=set(self.find_rows(query.phrases, "AND")),
        )

    def missing_words(self, query: Query) -> list[str]:
        return [word for word in dict.fromkeys(query.key_words) if not self.find_rows([word], "OR")]

    def find_rows(self, phrases: list[str], operator: str) -> list[int]:
        """The rows that have all of the phrases (AND) or any of them (OR), best first."""
        expression = f" {operator} ".join(map(self.expression_with_stand_ins, phrases))
        statement = "SELECT rowid FROM passages WHERE passages MATCH ? ORDER BY rank"
        return [row for (row,) in self.database.execute(statement, [expression])]

    def expression_with_stand_ins(self, phrase: str) -> str:
        forms = [phrase]
        for word, others in self.stand_ins.items():
            pattern = re.compile(rf"\b{re.escape(word)}\b")
            if pattern.search(phrase):
                forms = [pattern.sub(other, form) for form in forms for other in others][:MAX_STAND_INS]
        return "(" + " OR ".join(map(phrase_expression, forms)) + ")"

    def close(self) -> None:
        self.database.close()


def literal_rows(matches: Matches, query: Query) -> set[int]:
    """The exact matches whose words also end as the query's do: "Converse", but not "conversion"."""
    rows = sorted(matches.exact)
    with closing(PassageIndex(LITERAL_TOKENIZER)) as index:
        index.add([matches.passages[row] for row in rows])
        return {rows[position] for position in index.find_rows(query.phrases, "AND")}


def to_indexed_form(text: str) -> str:
    if text.isascii():
        return text
    return normalize("NFKC", OWN_WORD_PATTERN.sub(r" \g<0> ", text))


def phrase_expression(phrase: str) -> str:
    """The phrase in quotes, so that FTS5 sees no operator in it. 1200 and 1,200 find each other."""
    without_commas = THOUSANDS_COMMA_PATTERN.sub("", phrase)
    with_commas = LONG_NUMBER_PATTERN.sub(lambda number: f"{int(number[0]):,}", without_commas)
    forms = [
        to_indexed_form(form).replace('"', " ") for form in sorted({phrase, without_commas, with_commas})
    ]
    return "(" + " OR ".join(f'"{form}"' for form in forms) + ")"


def search_terms(words: list[str], key_words: list[str]) -> list[str]:
    """The key words, their pieces, and pairs of neighbours, which rank words that stand together higher."""
    terms = list(key_words)
    for word in words:
        if OWN_WORD_PATTERN.match(word):
            terms += [first + second for first, second in pairwise(word)]
        if "-" in word:
            terms += [*word.split("-"), word.replace("-", "")]
    for first, second in pairwise(words):
        if first in key_words or second in key_words:
            terms.append(f"{first} {second}")
    return list(dict.fromkeys(terms))
