"""What a word may mean as a unit or a physical constant."""

import difflib
import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import pint

from ..limits import Refusal

TABLES = tomllib.loads(Path(__file__).with_name("units.toml").read_text("utf-8"))
SPELLINGS, AMBIGUOUS, CONVENTIONS, DEFINITIONS = (
    {word: text for words, text in TABLES[name].items() for word in words.split()}
    for name in ("spellings", "ambiguous", "conventions", "definitions")
)
PREFIXED = TABLES["prefixed"].split()
ANY_CASE = r"[kcm][mg]|ft|in|lbs?|oz|mi|yd|[mk]ph|mpg|psi|rpm|hp|hrs?|min|sec|atm|bar|gal|\w{4,}"
RATES = "Exchange rates change, so search the web for today's rate, then evaluate."


@cache
def registry() -> Any:
    units: Any = pint.UnitRegistry(on_redefinition="ignore")
    for definition in TABLES["added"]:
        units.define(definition)
    return units


def is_constant(name: str) -> bool:
    return bool(re.search("_constant|speed_of|_gravity|(?:on|ic)_mass$|_charge|vacuum_", name))


def meanings(word: str, is_alone: bool = False) -> list[str]:
    """Pint's names for a word, the likeliest first. With no number or unit before it, h is Planck's."""
    if word in AMBIGUOUS:
        raise Refusal(f"{word} is ambiguous. Write {AMBIGUOUS[word]}.")
    found = spelt(word) or (SPELLINGS.get(word.lower(), "").split() if len(word) > 1 else [])
    if re.fullmatch(ANY_CASE, word.lower()):
        found += [name for name in spelt(word.lower()) if name not in found]
    if not found:
        near = difflib.get_close_matches(word.lower(), [*DEFINITIONS, *PREFIXED], 1, 0.75)
        advice = f"Did you mean {near[0]}?" if near else "Write only numbers and units, as in 2 cups to mL."
        is_money = re.fullmatch(r"[A-Z]{3}|(?i:pesos?|francs?|yuan|won|kron\w+|r[o]?ubles?|bitcoins?)", word)
        raise Refusal(f"{word[:40]} is not a known unit or constant. {RATES if is_money else advice}")
    return sorted(found, key=lambda name: not is_constant(name)) if is_alone else found


def spelt(word: str) -> list[str]:
    singular = word.removesuffix("s") if len(word) > 3 and not word.endswith("bps") else word
    if own := SPELLINGS.get(word) or SPELLINGS.get(singular):
        return list(own.split())
    # Pint puts any prefix on anything, so that Min would be a million inches.
    for prefix, unit, _ in registry().parse_unit_name(word):
        if not prefix or unit in PREFIXED or word.startswith(prefix):
            try:
                return [registry().get_name(prefix + unit)] if unit != "dimensionless" else []
            except pint.PintError:
                return []
    return []
