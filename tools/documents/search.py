"""Ranking the passages of documents against a query, with SQLite's full-text search (FTS5)."""

import re
import sqlite3
from contextlib import closing
from difflib import get_close_matches
from itertools import pairwise
from unicodedata import normalize

from ..workers import Refusal
from .document import Document
from .passages import Passage, split_into_passages

MAX_PASSAGES = 5
MAX_CANDIDATES = 200
MAX_MISSING_WORDS = 5
MAX_SUGGESTIONS = 2
MIN_SUGGESTION_LIKENESS = 0.75

# Thai, Lao, Japanese, Chinese and Korean characters are each indexed as a word, since spaces do not mark
# their words. So is a raised number, which is no part of the word before it.
OWN_WORD_PATTERN = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]|[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
QUERY_WORD_PATTERN = re.compile(r"[^\W_]+(?:[.,'’/:-][^\W_]+)*")  # "fee", "third-party" or "1,200.50"
QUOTED_PATTERN = re.compile(r'["“]([^"“”]*\w[^"“”]*)["”]')
THOUSANDS_COMMA_PATTERN = re.compile(r",(?<=\d,)(?=\d{3}\b)")  # the comma of "1,200"
LONG_NUMBER_PATTERN = re.compile(r"\b[1-9]\d{3,14}\b")  # "1200"
LETTERS_PATTERN = re.compile(r"[^\W\d_]{3,}")
STOP_WORDS = {
    *("a", "an", "and", "are", "as", "at", "be", "by", "did", "do", "does", "for", "from", "how", "in"),
    *("is", "it", "many", "much", "of", "on", "or", "that", "the", "this", "to", "was", "were", "what"),
    *("when", "where", "which", "who", "why", "with"),
}


def search_passages(query: str, documents: dict[str, Document]) -> tuple[list[Passage], list[str]]:
    """The best passages, and notes that would help another try."""
    query = normalize("NFC", query)
    words = QUERY_WORD_PATTERN.findall(query)
    if not words:
        raise Refusal("The query has no word or number. To find signs, use search_files with contains.")
    key_words = [word for word in words if word.lower() not in STOP_WORDS] or words
    quoted = QUOTED_PATTERN.findall(query)

    passages: list[Passage] = []
    for path, document in documents.items():
        passages += split_into_passages(path, document)
    with closing(build_index(passages)) as index:
        exact = set(find_rows(index, quoted or [" ".join(words)], "AND"))
        ranked = find_rows(index, search_terms(words, key_words), "OR")
        missing = [word for word in dict.fromkeys(key_words) if not find_rows(index, [word], "OR")]

    notes = []
    if quoted and not exact:
        notes.append("No passage has the quoted words in that order.")
    if missing:
        notes.append(missing_words_note(missing[:MAX_MISSING_WORDS], passages))
    if not exact:
        notes.append("If these miss, search again in other words that the page would use.")
    return choose_passages(passages, ranked, exact), notes


def build_index(passages: list[Passage]) -> sqlite3.Connection:
    """An index in which each passage's row is its position in the list."""
    index = sqlite3.connect(":memory:")
    index.execute(
        "CREATE VIRTUAL TABLE passages USING fts5(text, title, content='', "
        "tokenize='porter unicode61 remove_diacritics 2')"
    )
    for row, passage in enumerate(passages):
        title = passage.section.page if isinstance(passage.section.page, str) else ""
        values = (row, to_indexed_form(passage.text), to_indexed_form(title))
        index.execute("INSERT INTO passages(rowid, text, title) VALUES (?, ?, ?)", values)
    return index


def to_indexed_form(text: str) -> str:
    return normalize("NFKC", OWN_WORD_PATTERN.sub(r" \g<0> ", text))


def find_rows(index: sqlite3.Connection, phrases: list[str], operator: str) -> list[int]:
    """The rows that have all of the phrases (AND) or any of them (OR), best first."""
    expression = f" {operator} ".join(map(phrase_expression, phrases))
    rows = index.execute("SELECT rowid FROM passages WHERE passages MATCH ? ORDER BY rank", [expression])
    return [row for (row,) in rows]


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


def choose_passages(passages: list[Passage], ranked: list[int], exact: set[int]) -> list[Passage]:
    """Exact matches come first. After that, each section's best passage comes before any one's second."""
    candidates = sorted(ranked, key=lambda row: row not in exact)[:MAX_CANDIDATES]
    seen_sections = set()
    repeats = set()
    for row in candidates:
        section_id = id(passages[row].section)
        if section_id in seen_sections:
            repeats.add(row)
        seen_sections.add(section_id)
    candidates.sort(key=lambda row: (row not in exact, row in repeats))
    return [passages[row] for row in candidates[:MAX_PASSAGES]]


def missing_words_note(missing: list[str], passages: list[Passage]) -> str:
    """Name the words that no passage has, each with any that are spelled nearly the same."""
    vocabulary = set()
    for text in {passage.section.text for passage in passages}:
        vocabulary.update(LETTERS_PATTERN.findall(text.lower()))
    hints = []
    for word in missing:
        same_initial = [known for known in vocabulary if known[0] == word[0].lower()]
        similar = get_close_matches(word.lower(), same_initial, MAX_SUGGESTIONS, MIN_SUGGESTION_LIKENESS)
        hints.append(f"{word} (but: {', '.join(similar)})" if similar else word)
    return f"These words are nowhere: {'; '.join(hints)}."
