"""Deciding which sentence of a new version is which sentence of the old one."""

from bisect import bisect_left, insort
from collections import Counter
from difflib import SequenceMatcher
from itertools import pairwise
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
    """The sentences that kept their order, whether or not they were edited.

    Those that occur once are paired first. One that many clauses repeat would pair unrelated clauses.
    """
    old_counts, new_counts = Counter(each.text for each in old), Counter(each.text for each in new)
    unique = {text for text, count in old_counts.items() if count == 1 and new_counts[text] == 1}
    old_unique = [index for index, each in enumerate(old) if each.text in unique]
    new_unique = [index for index, each in enumerate(new) if each.text in unique]
    matcher = SequenceMatcher(None, [old[i].text for i in old_unique], [new[i].text for i in new_unique])
    anchors = [
        SentencePair(old_unique[block.a + offset], new_unique[block.b + offset])
        for block in matcher.get_matching_blocks()
        for offset in range(block.size)
    ]
    pairs = list(anchors)
    for before, after in pairwise([SentencePair(-1, -1), *anchors, SentencePair(len(old), len(new))]):
        pairs += pair_between(old, new, range(before.old + 1, after.old), range(before.new + 1, after.new))
    return sorted(pairs)


def pair_between(
    old: list[Sentence], new: list[Sentence], old_gap: range, new_gap: range
) -> list[SentencePair]:
    """The pairs between two anchors. What is the same straight after the first still belongs with it."""
    pairs = []
    while old_gap and new_gap and old[old_gap[0]].text == new[new_gap[0]].text:
        pairs.append(SentencePair(old_gap[0], new_gap[0]))
        old_gap, new_gap = old_gap[1:], new_gap[1:]
    if not old_gap or not new_gap:
        return pairs

    old_texts, new_texts = [old[i].text for i in old_gap], [new[i].text for i in new_gap]
    matcher = SequenceMatcher(None, old_texts, new_texts, autojunk=len(new_gap) > MAX_SENTENCES_COMPARED)
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        old_indexes, new_indexes = old_gap[old_start:old_end], new_gap[new_start:new_end]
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
    return drop_lone_repeats(old, sorted(pairs))


def drop_lone_repeats(old: list[Sentence], moved: list[SentencePair]) -> list[SentencePair]:
    """A sentence that many clauses repeat has moved only if one that is not repeated moved with it."""
    counts = Counter(each.text for each in old)
    runs: list[list[SentencePair]] = []
    for pair in moved:
        if runs and runs[-1][-1] == (pair.old - 1, pair.new - 1):
            runs[-1].append(pair)
        else:
            runs.append([pair])
    return [pair for run in runs if any(counts[old[each.old].text] == 1 for each in run) for pair in run]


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
