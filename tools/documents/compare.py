"""Finding the changes of wording between two documents."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import chain
from typing import Any, NamedTuple

from .document import Document
from .sentences import PlacedWord, Sentence, split_into_sentences

CONTEXT_WORDS = 10
MAX_CHANGE_WORDS = 250
JOINING_WORDS = 3  # two changes are reported as one if at most twice as many words lie between them
# difflib's time grows with the square of the length, so past these limits a rougher comparison is made.
MAX_WORDS_COMPARED = 3_000
MAX_SENTENCES_COMPARED = 5_000


class WordChange(NamedTuple):
    """Indexes into all the words of each document."""

    removed: slice
    added: slice


def find_changes(old: Document, new: Document) -> Iterator[dict[str, Any]]:
    old_sentences, new_sentences = split_into_sentences(old), split_into_sentences(new)
    old_words, new_words = list(chain(*old_sentences)), list(chain(*new_sentences))
    for removed, added in compare_sentences(old_sentences, new_sentences):
        yield {
            "removed": quote_words(old_words[removed]),
            "added": quote_words(new_words[added]),
            "old": passages_around(old, old_words, removed),
            "new": passages_around(new, new_words, added),
        }


def compare_sentences(old: list[Sentence], new: list[Sentence]) -> Iterator[WordChange]:
    """Sentences are matched first, and words only where they differ, which keeps a long report quick."""
    old_texts, new_texts = [join_words(each) for each in old], [join_words(each) for each in new]
    matcher = SequenceMatcher(None, old_texts, new_texts, autojunk=len(new) > MAX_SENTENCES_COMPARED)
    old_offset = new_offset = 0
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        old_run, new_run = old[old_start:old_end], new[new_start:new_end]
        yield from compare_words(old_run, new_run, old_offset, new_offset)
        old_offset += sum(map(len, old_run))
        new_offset += sum(map(len, new_run))


def compare_words(
    old: list[Sentence], new: list[Sentence], old_offset: int, new_offset: int
) -> Iterator[WordChange]:
    """The changes between two runs of sentences. Each offset is the index of its run's first word."""
    old_words = [word.text for word in chain(*old)]
    new_words = [word.text for word in chain(*new)]
    if old_words == new_words:
        return
    is_long = len(old_words) * len(new_words) > MAX_WORDS_COMPARED**2
    if is_long and len(old) == len(new):  # each sentence is taken to replace the one in its position
        for old_sentence, new_sentence in zip(old, new, strict=True):
            old_end, new_end = old_offset + len(old_sentence), new_offset + len(new_sentence)
            yield WordChange(slice(old_offset, old_end), slice(new_offset, new_end))
            old_offset, new_offset = old_end, new_end
        return
    matcher = SequenceMatcher(None, old_words, new_words, autojunk=is_long)
    for group in matcher.get_grouped_opcodes(JOINING_WORDS):
        edits = [opcode for opcode in group if opcode[0] != "equal"]
        _, old_start, _, new_start, _ = edits[0]
        _, _, old_end, _, new_end = edits[-1]
        yield WordChange(
            removed=slice(old_offset + old_start, old_offset + old_end),
            added=slice(new_offset + new_start, new_offset + new_end),
        )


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
    return " ".join(word.text for word in words)
