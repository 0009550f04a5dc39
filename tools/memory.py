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

from .advice import note_blocks
from .saving import save, sole_writer
from .traits import traits

MAX_FACTS = 200
MAX_FACT_CHARS = 500


@dataclass
class Fact:
    id: int
    fact: str
    saved: str


@dataclass
class MemoryFile:
    format: Literal[1]
    # Ids are never reused, so an old conversation cannot forget a newer fact by mistake.
    next_id: int
    facts: list[Fact]


def describe_recall(found: dict[str, Any]) -> dict[str, Any]:
    blocks = note_blocks(found.get("note", ""))
    if rows := [[fact["id"], fact["fact"], fact["saved"]] for fact in found["facts"]]:
        blocks.insert(0, {"type": "table", "columns": ["id", "fact", "saved"], "rows": rows})
    return {"blocks": blocks}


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
        if not 0 < len(fact) <= MAX_FACT_CHARS:
            raise ValueError(f"A fact must have 1 to {MAX_FACT_CHARS} characters. Give one short sentence.")
        with self._locked() as store:
            for known in store.facts:
                if normalise(known.fact) == normalise(fact):
                    return {"remembered": fact, "id": known.id}
            if len(store.facts) >= MAX_FACTS:
                raise ValueError(f"The memory is full, at {MAX_FACTS} facts. Forget one first.")
            new = Fact(id=store.next_id, fact=fact, saved=datetime.now(UTC).isoformat(timespec="seconds"))
            store.facts.append(new)
            store.next_id += 1
            self._save(store)
        return {"remembered": fact, "id": new.id}

    @traits(repeatable=True, private=True, describe=describe_recall)
    def recall(self, query: str = "") -> dict[str, Any]:
        """Look up facts saved about the user in earlier conversations.

        Args:
            query: Words to look for. Leave it out to get every fact.
        """
        # Words of one or two letters would match nearly everything.
        words = set(re.findall(r"\w{3,}", normalise(query)) or normalise(query).split())
        facts = list(reversed(self.facts()))
        if not facts:
            return {"note": "Nothing has been remembered yet.", "facts": []}

        def score(fact: dict[str, Any]) -> int:
            return sum(word in normalise(fact["fact"]) for word in words)

        if not words:
            return {"facts": facts}
        matching = sorted((fact for fact in facts if score(fact) > 0), key=score, reverse=True)
        if not matching:
            # "Where do I live?" shares no word with "Home is Pune", but the model can see the connection.
            return {"note": "No fact has those words, so here are all of them.", "facts": facts}
        if others := len(facts) - len(matching):
            note = f"{others} more did not match. Leave out the query to see all."
            return {"facts": matching, "note": note}
        return {"facts": matching}

    @traits(private=True)
    def forget(self, fact_id: int) -> dict[str, Any]:
        """Delete a saved fact.

        Args:
            fact_id: The id that recall gives for it.
        """
        fact = self._remove(fact_id)
        if not fact:
            raise ValueError(f"There is no fact with the id {fact_id}. Use recall to see the ids.")
        return {"forgotten": fact.fact, "id": fact.id}

    def delete(self, fact_id: int) -> bool:
        """Delete a fact for the page, where one that has already gone is no error. True if it was there."""
        return bool(self._remove(fact_id))

    def _remove(self, fact_id: int) -> Fact | None:
        with self._locked() as store:
            for fact in store.facts:
                if fact.id == fact_id:
                    store.facts.remove(fact)
                    self._save(store)
                    return fact
        return None

    def facts(self) -> list[dict[str, Any]]:
        """Every fact, oldest first."""
        if not self.path.exists():
            return []
        with self._locked() as store:  # Windows cannot replace a file while it is being read
            return [asdict(fact) for fact in store.facts]

    @contextmanager
    def _locked(self) -> Iterator[MemoryFile]:
        try:
            with sole_writer(self.path):
                yield self._load()
        except OSError as error:
            raise ValueError(f"The memory cannot be used: {error.strerror}.") from None

    def _load(self) -> MemoryFile:
        from pydantic import TypeAdapter  # slow to import, and a script may want only the maths

        if not self.path.exists():
            return MemoryFile(format=1, next_id=1, facts=[])
        try:
            return TypeAdapter(MemoryFile).validate_json(self.path.read_text("utf-8-sig"))
        except ValueError:
            raise ValueError(
                "The memory file is damaged or from a newer glassloop, and was left as it is. "
                "Upgrade, or move the file away to start afresh."
            ) from None

    def _save(self, store: MemoryFile) -> None:
        save(self.path, json.dumps(asdict(store), indent=1, ensure_ascii=False).encode())


def normalise(text: str) -> str:
    return normalize("NFKC", text).casefold()
