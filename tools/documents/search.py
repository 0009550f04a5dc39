"""Searching documents: choosing the passages to return, and saying where the other matches are.

A PDF is searched twice. Its plain text shows which pages match best. Only those are laid out, and their
passages are ranked again.
"""

import re
from contextlib import closing
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any
from unicodedata import normalize

from .broken_phrases import find_broken_phrases
from .loading import LazyDocument
from .passage_index import Matches, PassageIndex, Query, StandIns, literal_rows
from .passages import Passage, is_within, split_into_passages, split_section, widen_to_tables
from .wording import format_ranges, pluralize

Json = dict[str, Any]

MAX_PASSAGES = 10
MIN_BEST_PASSAGES = 5  # these are returned however many other files match
MAX_COVERED_FILES = 20
MAX_CANDIDATES = 200
MAX_LISTED_FILES = 100
MAX_LISTED_PLACES = 100  # lines, or the pages that have only some of the words
MAX_MISSING_WORDS = 5
MAX_LISTED_STAND_INS = 5
MAX_SUGGESTIONS = 2
MIN_SUGGESTION_LIKENESS = 0.75
LETTERS_PATTERN = re.compile(r"[^\W\d_]{3,}")
GREEK_PATTERN = re.compile("[\u00b5\u0391-\u03c9\u2126\u2206]")


@dataclass
class Findings:
    passages: list[Passage]
    matches: list[Json]  # for each file, where all of its matches are; empty if they are all in `passages`
    notes: list[str]
    advice: list[str]  # only for the model


def search_passages(
    query_text: str, documents: dict[str, LazyDocument], stand_ins: StandIns | None = None
) -> Findings:
    """If a word is nowhere, the search is made again with the words that begin with it as `stand_ins`."""
    query = Query(query_text)
    # In a PDF's plain text, a letter of the Symbol font may be a Latin one, so that "µg" is "mg".
    needs_layout = bool(GREEK_PATTERN.search(query_text))
    passages: list[Passage] = []
    for path, loaded in documents.items():
        passages += split_into_passages(path, loaded.whole() if needs_layout else loaded.draft)

    with closing(PassageIndex(stand_ins=stand_ins)) as index:
        index.add(passages)
        matches = find_matches(index, query)
        best = choose_passages(matches, query)
        suspects = passages_hiding(index.missing_words(query), passages)
        pages = pdf_pages(best + suspects)
        for path, numbers in pages.items():
            for section in documents[path].sections(numbers):
                index.add(list(split_section(path, documents[path].draft, section, 1)))
        finished = find_matches(index, query) if pages else matches
        missing = index.missing_words(query)
        plain_rows = {row for row, each in enumerate(passages) if each.document.kind == "PDF"}
        chosen = choose_passages(finished.without(plain_rows), query)

    if stand_ins is None and (longer := words_beginning_with(missing, passages)):
        return search_passages(query_text, documents, longer)

    findings = Findings(chosen, [], [], [])
    for word, others in (stand_ins or {}).items():
        examples = ", ".join(others[:MAX_LISTED_STAND_INS])
        findings.notes.append(f'"{word}" is nowhere, so words that begin with it count, such as: {examples}.')
    if query.quoted and not finished.exact:
        findings.notes.append("No passage has the quoted words in that order, with nothing between them.")
    if missing:
        findings.notes.append(missing_words_note(missing[:MAX_MISSING_WORDS], passages))
    if len(matches.ranked) > len(chosen) or matches.broken:
        add_other_matches(findings, matches, query)
    if not finished.exact:
        findings.advice.append("If these miss, search again in other words that the page would use.")
    return findings


def find_matches(index: PassageIndex, query: Query) -> Matches:
    matches = index.find(query)
    matches.broken = find_broken_phrases(index, query, matches)
    # A part may be only such a word as "the", which does not rank.
    matches.ranked += sorted(matches.broken.difference(matches.ranked))
    return matches


def passages_hiding(words: list[str], passages: list[Passage]) -> list[Passage]:
    """A PDF's plain text may divide a word, as in "CO 2", or join a footnote's number to it."""
    if not words:
        return []
    wanted = [without_spaces(word) for word in words]
    found = []
    for passage in passages:
        if passage.document.kind == "PDF":
            text = without_spaces(passage.text)
            if any(word in text for word in wanted):
                found.append(passage)
    return found[:MAX_PASSAGES]


def without_spaces(text: str) -> str:
    return "".join(normalize("NFKC", text).casefold().split())


def pdf_pages(passages: list[Passage]) -> dict[str, list[int]]:
    """For each PDF, the pages on which these passages stand."""
    pages: dict[str, list[int]] = {}
    for passage in passages:
        if passage.document.kind == "PDF" and isinstance(passage.section.page, int):
            pages.setdefault(passage.path, []).append(passage.section.page)
    return {path: sorted(set(numbers)) for path, numbers in pages.items()}


def choose_passages(matches: Matches, query: Query) -> list[Passage]:
    """The best few passages, then the best of each other file that matches, and then the next best."""
    ordered = order_rows(matches)
    best_of_file: dict[str, int] = {}
    for row in ordered:
        if row in matches.exact or not (query.quoted and matches.exact):
            best_of_file.setdefault(matches.passages[row].path, row)
    required = {*ordered[:MIN_BEST_PASSAGES], *list(best_of_file.values())[:MAX_COVERED_FILES]}

    chosen: dict[int, Passage] = {}
    for row in sorted(ordered, key=lambda row: row not in required)[:MAX_CANDIDATES]:
        if len(chosen) >= MAX_PASSAGES and row not in required:
            break
        passage = matches.passages[row]
        if any(is_within(passage, other) for other in chosen.values()):
            continue
        passage = widen_to_tables(passage)
        covered = [other for other in chosen if is_within(chosen[other], passage)]
        for other in covered:
            del chosen[other]
        chosen[covered[0] if covered else row] = passage
    return [chosen[row] for row in ordered if row in chosen]


def order_rows(matches: Matches) -> list[int]:
    """Exact matches come first, then broken ones. Each section's best passage comes before any second."""

    def looseness(row: int) -> tuple[bool, bool]:
        return row not in matches.exact, row not in matches.broken

    rows = sorted(matches.ranked, key=looseness)
    seen_sections = set()
    repeats = set()
    for row in rows[:MAX_CANDIDATES]:
        section_id = id(matches.passages[row].section)
        if section_id in seen_sections:
            repeats.add(row)
        seen_sections.add(section_id)
    best = sorted(rows[:MAX_CANDIDATES], key=lambda row: (looseness(row), row in repeats))
    return best + rows[MAX_CANDIDATES:]


def add_other_matches(findings: Findings, matches: Matches, query: Query) -> None:
    """Say how many passages match and where, so that those returned are not taken for all."""
    literal = literal_rows(matches, query)
    kinds = {"the exact phrase": literal, "another form of the phrase": matches.exact - literal}
    kinds["what may be a part of the phrase, broken by a page's end or by other text"] = matches.broken
    kinds["all the words, but apart"] = matches.complete - matches.exact - matches.broken
    if not matches.exact and not matches.complete:
        kinds["some of the words"] = set(matches.ranked) - matches.broken

    counts = []
    for kind, rows in kinds.items():
        by_file: dict[str, list[Passage]] = {}
        for row in sorted(rows):
            by_file.setdefault(matches.passages[row].path, []).append(matches.passages[row])
        if rows:
            counts.append(f"{pluralize(len(rows), 'passage')} with {kind}")
        for path, passages in list(by_file.items())[:MAX_LISTED_FILES]:
            places = list_places(passages, kind != "some of the words")
            findings.matches.append({"path": path, "with": kind, "passages": len(passages), **places})
        if len(by_file) > MAX_LISTED_FILES:
            findings.advice.append(
                f"Only {MAX_LISTED_FILES} of {len(by_file):,} files with {kind} are listed."
            )
    findings.notes.append(f"In all: {'; '.join(counts)}.")
    findings.advice.append(
        "Only the best passages are shown. `matches` says where all are: to list every mention, read those."
    )


def list_places(passages: list[Passage], lists_every_page: bool) -> Json:
    """The pages or slides of one file's passages, or else the lines near which they begin."""
    document = passages[0].document
    if document.has_numbered_sections:
        key = f"{document.unit}s"
        numbers = sorted({each.section.page for each in passages if isinstance(each.section.page, int)})
        if lists_every_page:
            return {key: format_ranges(numbers)}
        is_cut = len(numbers) > MAX_LISTED_PLACES
    else:
        key = "from_lines"
        numbers = sorted({passage.line for passage in passages[:MAX_LISTED_PLACES]})
        is_cut = len(passages) > MAX_LISTED_PLACES
    listed = format_ranges(numbers[:MAX_LISTED_PLACES])
    return {key: f"{listed}, and more after these" if is_cut else listed}


def vocabulary_of(passages: list[Passage]) -> set[str]:
    vocabulary = set()
    for text in {passage.section.text for passage in passages}:
        vocabulary.update(LETTERS_PATTERN.findall(text.lower()))
    return vocabulary


def words_beginning_with(missing: list[str], passages: list[Passage]) -> StandIns:
    """Such as "russian" for "Russia", with the shortest first."""
    beginnings = [word for word in missing if LETTERS_PATTERN.fullmatch(word)][:MAX_MISSING_WORDS]
    vocabulary = sorted(vocabulary_of(passages)) if beginnings else []
    stand_ins = {}
    for word in beginnings:
        if longer := [known for known in vocabulary if known.startswith(word.lower())]:
            stand_ins[word] = sorted(longer, key=len)
    return stand_ins


def missing_words_note(missing: list[str], passages: list[Passage]) -> str:
    """Name the words that no passage has, each with any that are spelled nearly the same."""
    vocabulary = vocabulary_of(passages)
    hints = []
    for word in missing:
        same_initial = [known for known in vocabulary if known[0] == word[0].lower()]
        similar = get_close_matches(word.lower(), same_initial, MAX_SUGGESTIONS, MIN_SUGGESTION_LIKENESS)
        hints.append(f"{word} (but: {', '.join(similar)})" if similar else word)
    return f"These words are nowhere: {'; '.join(hints)}."
