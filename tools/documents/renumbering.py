"""Working out which clauses only got a new number, and which references only followed them."""

from collections import defaultdict

from .clause_numbers import NUMBER_PATTERN, find_references
from .sentence_pairs import SentencePair
from .sentences import Sentence


class Renumbering:
    def __init__(
        self,
        old: list[Sentence],
        new: list[Sentence],
        in_order: list[SentencePair],
        moved: list[SentencePair],
    ) -> None:
        """`in_order` and `moved` hold the sentences with which the same clause begins in each version."""
        numbered = [pair for pair in in_order if old[pair.old].clause and new[pair.new].clause]
        first_old = first_unpaired_clause(old, {pair.old for pair in numbered})
        first_new = first_unpaired_clause(new, {pair.new for pair in numbered})
        # A number changes by itself only after a clause was added, removed or moved.
        self.explained = {pair for pair in numbered if pair.old > first_old or pair.new > first_new}
        self.explained |= {pair for pair in moved if old[pair.old].clause and new[pair.new].clause}
        self.explained = {pair for pair in self.explained if is_same_kind(old[pair.old], new[pair.new])}

        partners = dict([*numbered, *moved])
        self.new_names: defaultdict[str, set[str]] = defaultdict(set)  # by the old name; "" if it is gone
        self.changed: list[str] = []  # such as "7.2 → 8.2"
        for index, sentence in enumerate(old):
            if not sentence.clause:
                continue
            new_name = new[partners[index]].clause if index in partners else ""
            self.new_names[sentence.clause].add(new_name)
            if new_name != sentence.clause and (index, partners.get(index)) in self.explained:
                self.changed.append(f"{sentence.clause} → {new_name}")

    def new_name(self, old_name: str) -> str:
        """A clause's name in the new version, or nothing if it is gone or several clauses had that name."""
        names = self.new_names.get(old_name, set())
        return next(iter(names)) if len(names) == 1 else ""

    def stale_references(self, old: Sentence, new: Sentence) -> list[str]:
        """The references that both sentences have, although their clause now has another number."""
        kept = [name for name in references_in(old) if name in references_in(new)]
        followed = {self.new_name(name) for name in references_in(old)}
        stale = [name for name in kept if self.new_name(name) not in ("", name) and name not in followed]
        return [f"{name} (now {self.new_name(name)})" for name in stale]


def references_in(sentence: Sentence) -> list[str]:
    references = find_references([word.text for word in sentence.words])
    return [reference.name for reference in references.values()]


def first_unpaired_clause(sentences: list[Sentence], paired: set[int]) -> int:
    for index, sentence in enumerate(sentences):
        if sentence.clause and index not in paired:
            return index
    return len(sentences)


def is_same_kind(old: Sentence, new: Sentence) -> bool:
    """False if "Schedule 2" became "Annex 3", which is more than a new number."""
    return keywords_of(old) == keywords_of(new)


def keywords_of(sentence: Sentence) -> list[str]:
    return [word.text for word in sentence.number[:-1] if not NUMBER_PATTERN.fullmatch(word.text)]
