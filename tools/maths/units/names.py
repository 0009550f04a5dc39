"""Looks up what a word may mean as a unit or a physical constant, in units.toml and then in Pint."""

import difflib
import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import pint

from ...workers import Refusal

TABLES = tomllib.loads(Path(__file__).with_name("units.toml").read_text("utf-8"))


def load_table(name: str) -> dict[str, str]:
    """Return a table of units.toml with one entry for each word. In the file, a key may hold several."""
    table: dict[str, str] = {}
    for words, value in TABLES[name].items():
        table.update(dict.fromkeys(words.split(), value))
    return table


SPELLINGS = load_table("spellings")
AMBIGUOUS_WORDS = load_table("ambiguous")
CONVENTIONS = load_table("conventions")
DEFINITIONS = load_table("definitions")
UNITS_WITH_PREFIXES = TABLES["prefixed"].split()

DEGREE_UNITS = ("degree_Celsius", "degree_Fahrenheit")
CURRENCY_SIGNS = {"$": "dollar", "€": "euro", "£": "pound_sterling", "¥": "yen", "₹": "rupee"}
EXCHANGE_RATE_HINT = "Exchange rates change, so search the web for today's rate, then evaluate."

# Words that people also write in capitals, such as KG. In other short symbols case matters: mW is not MW.
ANY_CASE_PATTERN = re.compile(
    r"[kcm][mg]|ft|in|lbs?|oz|mi|yd|[mk]ph|mpg|psi|rpm|hp|hrs?|min|sec|atm|bar|gal|\w{4,}"
)
# A code such as SEK, or the name of a currency that has no unit here
OTHER_CURRENCY_PATTERN = re.compile(r"[A-Z]{3}|(?i:pesos?|francs?|yuan|won|kron\w+|ro?ubles?|bitcoins?)")
# Pint lists constants among its units, so only their names tell them apart.
CONSTANT_NAME_PATTERN = re.compile("_constant|speed_of|_gravity|(?:on|ic)_mass$|_charge|vacuum_")


@cache
def get_registry() -> Any:
    """Return the one Pint registry, since quantities from two registries cannot be combined."""
    registry: Any = pint.UnitRegistry(on_redefinition="ignore")
    for definition in TABLES["added"]:
        registry.define(definition)
    return registry


def is_constant(name: str) -> bool:
    return bool(CONSTANT_NAME_PATTERN.search(name))


def find_meanings(word: str, prefer_constants: bool = False) -> list[str]:
    """Return Pint's names for what a word may mean, the likeliest first. Refuse an unknown word."""
    if word in AMBIGUOUS_WORDS:
        raise Refusal(f"{word} is ambiguous. Write {AMBIGUOUS_WORDS[word]}.")
    names = look_up_spelling(word)
    if not names and len(word) > 1:
        names = SPELLINGS.get(word.lower(), "").split()
    if ANY_CASE_PATTERN.fullmatch(word.lower()):
        names += [name for name in look_up_spelling(word.lower()) if name not in names]
    if not names:
        raise Refusal(f"{word[:40]} is not a known unit or constant. {suggest_for_unknown_word(word)}")
    if prefer_constants:
        names.sort(key=is_constant, reverse=True)
    return names


def look_up_spelling(word: str) -> list[str]:
    """Return the meanings of a word with exactly these capitals."""
    may_be_plural = len(word) > 3 and not word.endswith("bps")
    singular = word.removesuffix("s") if may_be_plural else word
    if names := SPELLINGS.get(word) or SPELLINGS.get(singular):
        return names.split()
    for prefix, unit, _ in get_registry().parse_unit_name(word):
        # Pint puts any prefix's symbol on any unit, which would make Min a million inches.
        if prefix and unit not in UNITS_WITH_PREFIXES and not word.startswith(prefix):
            continue
        if unit == "dimensionless":
            return []
        try:
            return [get_registry().get_name(prefix + unit)]
        except pint.PintError:
            return []
    return []


def suggest_for_unknown_word(word: str) -> str:
    if OTHER_CURRENCY_PATTERN.fullmatch(word):
        return EXCHANGE_RATE_HINT
    similar = difflib.get_close_matches(word.lower(), [*DEFINITIONS, *UNITS_WITH_PREFIXES], n=1, cutoff=0.75)
    if similar:
        return f"Did you mean {similar[0]}?"
    return "Write only numbers and units, as in 2 cups to mL."
