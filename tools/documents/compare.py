"""Finding the changes of wording between two documents.

Sentences are paired first, without their clause numbers. Words are compared only within a pair, or where
sentences were left over on both sides.
"""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby, zip_longest
from typing import Any, NamedTuple

from .clause_numbers import find_references
from .document import Document
from .renumbering import Renumbering
from .sentence_pairs import SentencePair, count_words, pair_in_order, pair_moved, similarity
from .sentences import PlacedWord, Sentence, split_into_sentences
from .wording import pluralize

CONTEXT_WORDS = 10
MAX_CHANGE_WORDS = 250
JOINING_WORDS = 3  # two changes are reported as one if at most twice as many words lie between them
MAX_WORDS_COMPARED = 3_000  # difflib's time grows with the square of the length
MIN_REWORDED_SIMILARITY = 0.4  # below this, one text replaced another, and both are quoted whole
MAX_NAMES_IN_NOTE = 60


class WordChange(NamedTuple):
    """Indexes into all the words of each document."""

    removed: slice
    added: slice
    is_move: bool = False


class DocumentComparison:
    def __init__(self, old: Document, new: Document) -> None:
        self.old_document, self.new_document = old, new
        # A PDF does not say where its paragraphs end, so the other file's paragraph ends are not used either.
        ends_at_lines = "page" not in (old.unit, new.unit)
        self.old = split_into_sentences(old, ends_at_lines)
        self.new = split_into_sentences(new, ends_at_lines)
        self.old_words = [word for sentence in self.old for word in sentence.all_words]
        self.new_words = [word for sentence in self.new for word in sentence.all_words]
        self.in_order = pair_in_order(self.old, self.new)
        self.moved = pair_moved(self.old, self.new, self.in_order)
        self.moved_old = {pair.old for pair in self.moved}
        self.moved_new = {pair.new for pair in self.moved}
        self.gaps = list(self.find_gaps())
        rewritten = [pair for gap in self.gaps for pair in self.rewritten_clause(*gap)]
        self.renumbering = Renumbering(self.old, self.new, self.in_order + rewritten, self.moved)
        self.followed_references = 0
        self.changes = self.find_changes()

    def describe(self, change: WordChange) -> dict[str, Any]:
        """A change as the tool's result gives it."""
        return {
            **({"moved": True} if change.is_move else {}),
            "removed": quote_words(self.old_words[change.removed]),
            "added": quote_words(self.new_words[change.added]),
            "old": passages_around(self.old_document, self.old_words, change.removed),
            "new": passages_around(self.new_document, self.new_words, change.added),
        }

    def notes(self) -> list[str]:
        """What happened to the numbers of clauses, which is not listed among the changes."""
        notes = []
        if renumbered := self.renumbering.changed:
            notes.append(f"Renumbered, and not listed as changes: {list_names(renumbered)}.")
        if self.followed_references:
            count = pluralize(self.followed_references, "cross-reference")
            notes.append(f"Not listed either: {count} that changed only to follow these.")
        stale = []
        for pair in self.in_order + self.moved:
            stale += self.renumbering.stale_references(self.old[pair.old], self.new[pair.new])
        if stale:
            notes.append(f"References that kept a number whose clause was renumbered: {list_names(stale)}.")
        return notes

    def find_gaps(self) -> Iterator[tuple[range, range]]:
        """The sentences of each version that lie between two pairs."""
        previous = SentencePair(-1, -1)
        for pair in [*self.in_order, SentencePair(len(self.old), len(self.new))]:
            old_gap, new_gap = range(previous.old + 1, pair.old), range(previous.new + 1, pair.new)
            if old_gap or new_gap:
                yield old_gap, new_gap
            previous = pair

    def rewritten_clause(self, old_gap: range, new_gap: range) -> list[SentencePair]:
        """The pair of first sentences, if one clause stands in the place of one other."""
        old_starts = [index for index in old_gap if self.old[index].clause and index not in self.moved_old]
        new_starts = [index for index in new_gap if self.new[index].clause and index not in self.moved_new]
        is_one_for_one = len(old_starts) == len(new_starts) == 1
        return [SentencePair(old_starts[0], new_starts[0])] if is_one_for_one else []

    def find_changes(self) -> list[WordChange]:
        changes = list(self.find_moves())
        for pair in self.in_order + self.moved:
            changes += self.compare_pair(pair)
        for old_gap, new_gap in self.gaps:
            changes += self.compare_gap(old_gap, new_gap)
        return sorted(changes, key=lambda change: (change.added.start, change.removed.start))

    def find_moves(self) -> Iterator[WordChange]:
        """One change for each run of sentences that moved together."""
        pairs = set(self.moved)
        for first in self.moved:
            if (first.old - 1, first.new - 1) in pairs:
                continue
            length = 1
            while (first.old + length, first.new + length) in pairs:
                length += 1
            removed = word_span(self.old, range(first.old, first.old + length))
            added = word_span(self.new, range(first.new, first.new + length))
            yield WordChange(removed, added, is_move=True)

    def compare_pair(self, pair: SentencePair) -> Iterator[WordChange]:
        old, new = self.old[pair.old], self.new[pair.new]
        if pair in self.renumbering.explained:
            return self.compare_words(old.words, new.words)
        return self.compare_words(old.all_words, new.all_words)

    def compare_gap(self, old_gap: range, new_gap: range) -> Iterator[WordChange]:
        """The changes among sentences that have no partner. Those that moved are reported elsewhere."""
        old_runs, new_runs = split_range(old_gap, self.moved_old), split_range(new_gap, self.moved_new)
        nothing_old, nothing_new = range(old_gap.start, old_gap.start), range(new_gap.start, new_gap.start)
        for old_run, new_run in zip_longest(old_runs, new_runs):
            old_run, new_run = old_run or nothing_old, new_run or nothing_new
            old, new = self.old[old_run.start : old_run.stop], self.new[new_run.start : new_run.stop]
            removed, added = word_span(self.old, old_run), word_span(self.new, new_run)
            if similarity(count_words(old), count_words(new)) < MIN_REWORDED_SIMILARITY:
                yield WordChange(removed, added)
            elif (old_run.start, new_run.start) in self.renumbering.explained:
                old_words, new_words = self.old_words[removed], self.new_words[added]
                yield from self.compare_words(
                    old_words[len(old[0].number) :], new_words[len(new[0].number) :]
                )
            else:
                yield from self.compare_words(self.old_words[removed], self.new_words[added])

    def compare_words(self, old: list[PlacedWord], new: list[PlacedWord]) -> Iterator[WordChange]:
        """The changes between two runs of words, neither of which is empty."""
        old_texts, new_texts = [word.text for word in old], [word.text for word in new]
        if old_texts == new_texts:
            return
        is_long = len(old) * len(new) > MAX_WORDS_COMPARED**2
        matcher = SequenceMatcher(None, self.follow_references(old_texts, new_texts), new_texts, is_long)
        old_offset, new_offset = old[0].position, new[0].position
        for group in matcher.get_grouped_opcodes(JOINING_WORDS):
            edits = [opcode for opcode in group if opcode[0] != "equal"]
            _, old_start, _, new_start, _ = edits[0]
            _, _, old_end, _, new_end = edits[-1]
            yield WordChange(
                removed=slice(old_offset + old_start, old_offset + old_end),
                added=slice(new_offset + new_start, new_offset + new_end),
            )

    def follow_references(self, old: list[str], new: list[str]) -> list[str]:
        """The old words, with each reference that only followed its clause written as it now is."""
        updated = list(old)
        new_references = find_references(new)
        for old_index, reference in find_references(old).items():
            wanted = reference._replace(name=self.renumbering.new_name(reference.name))
            matches = [index for index, each in new_references.items() if each == wanted]
            if matches and wanted != reference:
                updated[old_index] = new[matches[0]]
                self.followed_references += 1
        return updated


def split_range(indexes: range, left_out: set[int]) -> list[range]:
    """The runs of indexes that remain when some are left out."""
    runs = []
    for is_left_out, group in groupby(indexes, key=lambda index: index in left_out):
        run = list(group)
        if not is_left_out:
            runs.append(range(run[0], run[-1] + 1))
    return runs


def word_span(sentences: list[Sentence], indexes: range) -> slice:
    """The positions of these sentences' words. For no sentences, it is the empty span where they would be."""
    start = sentences[indexes.start - 1].all_words[-1].position + 1 if indexes.start else 0
    return slice(start, start + sum(len(sentences[index].all_words) for index in indexes))


def list_names(names: list[str]) -> str:
    unique = list(dict.fromkeys(names))
    shown, others = unique[:MAX_NAMES_IN_NOTE], unique[MAX_NAMES_IN_NOTE:]
    return ", ".join(shown) + (f" and {len(others):,} more" if others else "")


def passages_around(document: Document, words: list[PlacedWord], change: slice) -> list[dict[str, Any]]:
    """The changed words and their neighbours as the document writes them, in one passage for each page."""
    if not words:
        return []
    # Where this side has no words of the change, the word before it shows the place.
    changed = words[change][:MAX_CHANGE_WORDS] or [words[max(change.start - 1, 0)]]
    context = words[max(change.start - CONTEXT_WORDS, 0) : change.start + len(changed) + CONTEXT_WORDS]
    first_words: dict[int, PlacedWord] = {}
    for word in changed:
        first_words.setdefault(id(word.section), word)
    passages = []
    for first in first_words.values():
        own_words = [word for word in context if word.section is first.section]
        start = min(word.start for word in own_words)
        end = max(word.start + len(word.text) for word in own_words)
        passages.append(document.place(first.section, first.line) | {"text": first.section.text[start:end]})
    return passages


def quote_words(words: list[PlacedWord]) -> str:
    """The words, or the first of them and where they end."""
    if len(words) <= MAX_CHANGE_WORDS:
        return join_words(words)
    end = words[-1].section.marker or f"line {words[-1].line}"
    return f"{join_words(words[:MAX_CHANGE_WORDS])} … [goes on to {end}]"


def join_words(words: list[PlacedWord]) -> str:
    """The words, with a bar between a table's cells."""
    texts = [f"| {word.text}" if word.follows_cell else word.text for word in words]
    return " ".join(texts).removeprefix("| ")
