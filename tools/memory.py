"""Facts that last across conversations, in one JSON file for each visitor."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal
from unicodedata import normalize

from .saving import save, sole_writer
from .traits import traits

MOST_FACTS = 200
LONGEST_FACT = 500


@dataclass
class Fact:
    id: int
    fact: str
    saved: str


@dataclass
class Store:
    format: Literal[1]
    # Ids are never reused, so an old conversation cannot forget a newer fact by mistake.
    next_id: int
    facts: list[Fact]


class Memory:
    """Tools over one memory file, which any number of threads and processes may share."""

    def __init__(self, path: Path) -> None:
        self.path = Path(path)

    def remember(self, fact: str) -> dict[str, Any]:
        """Save a fact about the user for later conversations.

        Args:
            fact: One short sentence that makes sense on its own.
        """
        fact = " ".join(fact.split())
        if not 0 < len(fact) <= LONGEST_FACT:
            raise ValueError(f"A fact must have 1 to {LONGEST_FACT} characters. Give one short sentence.")
        with self._locked() as store:
            kept = next((each for each in store.facts if fold(each.fact) == fold(fact)), None)
            if not kept:
                if len(store.facts) >= MOST_FACTS:
                    raise ValueError(f"The memory is full, at {MOST_FACTS} facts. Forget one first.")
                kept = Fact(
                    id=store.next_id, fact=fact, saved=datetime.now(UTC).isoformat(timespec="seconds")
                )
                store.facts.append(kept)
                store.next_id += 1
                self._save(store)
        return {"remembered": fact, "id": kept.id}

    @traits(repeatable=True, private=True)
    def recall(self, query: str = "") -> dict[str, Any]:
        """Look up facts saved about the user in earlier conversations.

        Args:
            query: Words to look for. Leave it out to get every fact.
        """
        # Words of one or two letters would match nearly everything.
        words = set(re.findall(r"\w{3,}", fold(query)) or fold(query).split())
        facts = self.facts()[::-1]
        if not facts:
            return {"note": "Nothing has been remembered yet.", "facts": []}

        def score(fact: dict[str, Any]) -> int:
            return sum(word in fold(fact["fact"]) for word in words)

        if matching := sorted(filter(score, facts), key=score, reverse=True):
            others = len(facts) - len(matching)
            rest = {"note": f"{others} more did not match. Leave out the query to see all."} if others else {}
            return {"facts": matching, **rest}
        # "Where do I live?" shares no word with "Home is Pune", but the model can see the link.
        note = {"note": "No fact has those words, so here are all of them."} if words else {}
        return {**note, "facts": facts}

    @traits(private=True)
    def forget(self, fact_id: int) -> dict[str, Any]:
        """Delete a saved fact.

        Args:
            fact_id: The id that recall gives for it.
        """
        if not (fact := self._remove(fact_id)):
            raise ValueError(f"There is no fact with the id {fact_id}. Use recall to see the ids.")
        return {"forgotten": fact.fact, "id": fact.id}

    def delete(self, fact_id: int) -> bool:
        """`forget` for a person, to whom a fact that has already gone is no error. True if it was there."""
        return bool(self._remove(fact_id))

    def _remove(self, fact_id: int) -> Fact | None:
        with self._locked() as store:
            if fact := next((each for each in store.facts if each.id == fact_id), None):
                store.facts.remove(fact)
                self._save(store)
        return fact

    def facts(self) -> list[dict[str, Any]]:
        """Every fact, oldest first."""
        if not self.path.exists():
            return []
        with self._locked() as store:  # Windows cannot replace a file while it is being read
            return [asdict(fact) for fact in store.facts]

    @contextmanager
    def _locked(self) -> Iterator[Store]:
        try:
            with sole_writer(self.path):
                yield self._load()
        except OSError as error:
            raise ValueError(f"The memory cannot be used: {error.strerror}.") from None

    def _load(self) -> Store:
        from pydantic import TypeAdapter

        if not self.path.exists():
            return Store(format=1, next_id=1, facts=[])
        try:
            return TypeAdapter(Store).validate_json(self.path.read_text("utf-8-sig"))
        except ValueError:
            raise ValueError(
                "The memory file is damaged or from a newer glassloop, and was left as it is. "
                "Upgrade, or move the file away to start afresh."
            ) from None

    def _save(self, store: Store) -> None:
        save(self.path, json.dumps(asdict(store), indent=1, ensure_ascii=False).encode())


def fold(text: str) -> str:
    return normalize("NFKC", text).casefold()
