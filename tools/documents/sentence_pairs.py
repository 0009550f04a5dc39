"""Deciding which sentence of a new version is which sentence of the old one."""

from bisect import bisect_left, insort
from collections import Counter
from difflib import SequenceMatcher
from typing import NamedTuple

from .sentences import Sentence

MIN_EDITED_SIMILARITY = 0.5  # of a sentence that stayed in its place
MIN_MOVED_SIMILARITY = 0.75
MIN_MOVED_WORDS = 6  # a shorter sentence has moved only if it is exactly the same
# The time grows with the square of the length, so past these limits a rougher comparison is made.
MAX_SENTENCES_COMPARED = 5_000
MAX_PAIRS_SCORED = 250_000


class SentencePair(NamedTuple):
    """Indexes into the sentences of each version."""

    old: int
    new: int


def pair_in_order(old: list[Sentence], new: list[Sentence]) -> list[SentencePair]:
    """The sentences that kept their order, whether or not they were edited."""
    old_texts, new_texts = [each.text for each in old], [each.text for each in new]
    matcher = SequenceMatcher(None, old_texts, new_texts, autojunk=len(new) > MAX_SENTENCES_COMPARED)
    opcodes = matcher.get_opcodes()
    pairs: list[SentencePair] = []
    for tag, old_start, old_end, new_start, new_end in opcodes:
        old_indexes, new_indexes = range(old_start, old_end), range(new_start, new_end)
        is_long = len(old_indexes) * len(new_indexes) > MAX_PAIRS_SCORED
        if tag == "equal" or (is_long and len(old_indexes) == len(new_indexes)):
            pairs += map(SentencePair, old_indexes, new_indexes)
        elif " ".join(old_texts[old_start:old_end]) != " ".join(new_texts[new_start:new_end]):
            candidates = rank_pairs(old, new, list(old_indexes), list(new_indexes), MIN_EDITED_SIMILARITY)
            pairs += keep_in_order(candidates)
    return pairs


def pair_moved(old: list[Sentence], new: list[Sentence], in_order: list[SentencePair]) -> list[SentencePair]:
    """Of the other sentences, those that stand somewhere else in the new version."""
    old_left = sorted(set(range(len(old))) - {pair.old for pair in in_order})
    new_left = sorted(set(range(len(new))) - {pair.new for pair in in_order})
    pairs: list[SentencePair] = []
    old_taken, new_taken = set(), set()
    for pair in rank_pairs(old, new, old_left, new_left, MIN_MOVED_SIMILARITY):
        is_same = old[pair.old].text == new[pair.new].text
        is_free = pair.old not in old_taken and pair.new not in new_taken
        has_moved = crosses(pair, in_order)
        if is_free and has_moved and (is_same or len(old[pair.old].words) >= MIN_MOVED_WORDS):
            pairs.append(pair)
            old_taken.add(pair.old)
            new_taken.add(pair.new)
    return sorted(pairs)


def rank_pairs(
    old: list[Sentence], new: list[Sentence], old_indexes: list[int], new_indexes: list[int], minimum: float
) -> list[SentencePair]:
    """The pairs that are at least this similar, with the most similar first."""
    if len(old_indexes) * len(new_indexes) > MAX_PAIRS_SCORED:
        return []
    new_counts = {index: count_words([new[index]]) for index in new_indexes}
    scores = {}
    for old_index in old_indexes:
        old_counts = count_words([old[old_index]])
        for new_index in new_indexes:
            score = similarity(old_counts, new_counts[new_index])
            if score >= minimum:
                scores[SentencePair(old_index, new_index)] = score
    return sorted(scores, key=lambda pair: -scores[pair])


def keep_in_order(ranked: list[SentencePair]) -> list[SentencePair]:
    """Take each pair in turn, unless it crosses or overlaps one that was taken."""
    kept: list[SentencePair] = []
    for pair in ranked:
        if not crosses(pair, kept):
            insort(kept, pair)
    return kept


def crosses(pair: SentencePair, in_order: list[SentencePair]) -> bool:
    """Whether a pair would be out of order among these, or shares a sentence with one."""
    position = bisect_left(in_order, pair)
    before, after = in_order[max(position - 1, 0) : position], in_order[position : position + 1]
    follows = all(each.old < pair.old and each.new < pair.new for each in before)
    precedes = all(pair.old < each.old and pair.new < each.new for each in after)
    return not (follows and precedes)


def count_words(sentences: list[Sentence]) -> Counter[str]:
    return Counter(word.text.strip(".,;:").lower() for sentence in sentences for word in sentence.words)


def similarity(old: Counter[str], new: Counter[str]) -> float:
    """The share of their words that two texts have in common, from 0 to 1."""
    return 2 * (old & new).total() / max(old.total() + new.total(), 1)
