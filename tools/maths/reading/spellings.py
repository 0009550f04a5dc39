"""Reads spellings.txt, which has the parameters of each named function and its other spellings."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

KINDS = {"pdf": "pmf", "cdf": "cdf", "sf": "sf", "inv": "ppf"}  # ours, and SciPy's
KEYWORDS = {"loc": "mu", "mean": "mu", "lam": "mu", "lambda": "mu", "confidence": "level", "prob": "p"}
KEYWORDS |= {"scale": "sigma", "sd": "sigma", "std": "sigma", "size": "n", "type": "when", "degree": "deg"}


class Parameter(NamedTuple):
    name: str
    mark: str  # one of * ? = : := or nothing
    value: str


class Spelling(NamedTuple):
    function: str
    parameters: tuple[Parameter, ...]
    formula: str

    def usage(self, name: str = "") -> str:
        shown = (
            f"{p.name}={p.value}" if p.value else p.name + "..." * (p.mark == "*") for p in self.parameters
        )
        return f"{name or self.function}({', '.join(shown)})"


def load() -> dict[str, list[Spelling]]:
    table = defaultdict(list)
    text = Path(__file__).with_name("spellings.txt").read_text("utf-8")
    for names, listed, formula in re.findall(r"^([\w~ ]+) \((.*?)\)(?: = (.*))?$", text, re.MULTILINE):
        found = re.findall(r"(\*?)(\w+)([?:=]*)([\d.]*)", listed)
        parameters = tuple(Parameter(name, star or mark, value) for star, name, mark, value in found)
        for kind, scipy in KINDS.items() if "~" in names else [("", "")]:
            known = dict.fromkeys(f"{names.replace('~', kind)} {names.replace('~', scipy)}".split())
            for name in known:
                table[name].append(Spelling(next(iter(known)), parameters, formula.replace("~", kind)))
    return dict(table)


SPELLINGS = load()
NAMED = {each.function: each for lines in SPELLINGS.values() for each in lines if not each.formula}


def keyword(function: str, word: str) -> str | None:
    """The parameter that `word=` means in a call."""
    names = {parameter.name for each in SPELLINGS.get(function, []) for parameter in each.parameters}
    return next((name for name in (word, KEYWORDS.get(word)) if name in names), None)
