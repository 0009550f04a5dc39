"""What a word may mean as a unit or a physical constant."""

import difflib
import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import pint

from ..limits import Refusal

# These are constants unless they follow a number, as in 2 h, or another unit, as in km/h.
CONSTANTS_WHEN_ALONE = ("h", "g", "G")
ANY_CASE = r"[kcm][mg]|ft|in|lbs?|oz|mi|yd|[mk]ph|mpg|psi|rpm|hp|hrs?|min|sec|atm|bar|gal|\w{4,}"
AMBIGUOUS = {"ML": "mL or megaliter", "mw": "mW or MW", "gr": "gram or grain", "fps": "ft/s or 1/s"}


@cache
def table(name: str) -> Any:
    found = tomllib.loads(Path(__file__).with_name("units.toml").read_text("utf-8"))[name]
    return found if name == "added" else {word: found[words] for words in found for word in words.split()}


@cache
def registry() -> Any:
    units: Any = pint.UnitRegistry(on_redefinition="ignore")
    for definition in table("added"):
        units.define(definition)
    return units


def meanings(word: str, is_alone: bool = False) -> list[str]:
    """Pint's names for a word, the likeliest first."""
    if word in AMBIGUOUS:
        raise Refusal(f"{word} is ambiguous. Write {AMBIGUOUS[word]}.")
    found = spelt(word) or (table("spellings").get(word.lower(), "").split() if len(word) > 1 else [])
    if re.fullmatch(ANY_CASE, word.lower()):
        found += [name for name in spelt(word.lower()) if name not in found]
    if not found:
        near = difflib.get_close_matches(word.lower(), table("definitions"), 1, 0.75)
        advice = f"Did you mean {near[0]}?" if near else "Write only numbers and units, as in 2 cups to mL."
        raise Refusal(f"{word[:40]} is not a known unit or constant. {advice}")
    return found[::-1] if is_alone and word in CONSTANTS_WHEN_ALONE else found


def spelt(word: str) -> list[str]:
    singular = word.removesuffix("s") if len(word) > 3 and not word.endswith("bps") else word
    if own := table("spellings").get(word) or table("spellings").get(singular):
        return list(own.split())
    try:
        return list(filter(None, [registry().get_name(word)]))
    except pint.PintError:
        return []
