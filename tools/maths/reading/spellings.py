"""Loads spellings.txt, which lists the parameters of each named function and its other spellings.

The top of that file describes its format.
"""

import re
from dataclasses import dataclass
from pathlib import Path

# For example "quantile percentile_inc (data, share) = percentile(data, 100*share)".
LINE_PATTERN = re.compile(
    r"^(?P<names>[\w~ ]+) \((?P<parameters>.*?)\)(?: = (?P<formula>.*))?$", re.MULTILINE
)
# For example "*data", "variable?", "sigma=1" or "ddof:=0".
PARAMETER_PATTERN = re.compile(r"(?P<star>\*?)(?P<name>\w+)(?P<mark>[?:=]*)(?P<value>[\d.]*)")

# The suffixes that a ~ stands for, each with SciPy's word for it.
DISTRIBUTION_SUFFIXES = {"pdf": "pmf", "cdf": "cdf", "sf": "sf", "inv": "ppf"}
# Keyword arguments of other libraries, and the parameter that each one means here.
KEYWORD_ALIASES = {
    "loc": "mu",
    "mean": "mu",
    "lam": "mu",
    "lambda": "mu",
    "scale": "sigma",
    "sd": "sigma",
    "std": "sigma",
    "confidence": "level",
    "prob": "p",
    "size": "n",
    "type": "when",
    "degree": "deg",
}


@dataclass(frozen=True)
class Parameter:
    name: str
    value: str  # the default, or the value that a fixed parameter must have
    is_variadic: bool  # *a takes the remaining arguments, or one list
    is_optional: bool  # a? may be left out, and then has no value
    has_default: bool  # a=1 and a:=1
    is_fixed: bool  # a:1 and a:=1 accept no other value

    def __str__(self) -> str:
        if self.value:
            return f"{self.name}={self.value}"
        return f"{self.name}..." if self.is_variadic else self.name


@dataclass(frozen=True)
class Spelling:
    """One way to call a function: a line of spellings.txt."""

    function: str  # the first name on the line
    parameters: tuple[Parameter, ...]
    formula: str  # what the call stands for; empty if the function is implemented in functions/

    @property
    def required_count(self) -> int:
        required = [each for each in self.parameters if not (each.is_optional or each.has_default)]
        return len(required)

    @property
    def is_variadic(self) -> bool:
        return any(parameter.is_variadic for parameter in self.parameters)

    def usage(self, name: str = "") -> str:
        """Return the signature to show in a refusal, such as "normal_cdf(x, mu=0, sigma=1)"."""
        return f"{name or self.function}({', '.join(map(str, self.parameters))})"


def load_spellings() -> dict[str, list[Spelling]]:
    """Return the spellings of each name, in the order of the file."""
    spellings: dict[str, list[Spelling]] = {}
    text = Path(__file__).with_name("spellings.txt").read_text("utf-8")
    for line in LINE_PATTERN.finditer(text):
        parameters = tuple(map(parse_parameter, PARAMETER_PATTERN.finditer(line["parameters"])))
        for names, formula in expand_suffixes(line["names"], line["formula"] or ""):
            for name in names:
                spellings.setdefault(name, []).append(Spelling(names[0], parameters, formula))
    return spellings


def parse_parameter(match: re.Match[str]) -> Parameter:
    return Parameter(
        name=match["name"],
        value=match["value"],
        is_variadic=bool(match["star"]),
        is_optional=match["mark"] == "?",
        has_default="=" in match["mark"],
        is_fixed=":" in match["mark"],
    )


def expand_suffixes(names: str, formula: str) -> list[tuple[list[str], str]]:
    """Return the names and the formula of each function on a line. A line with a ~ defines four."""
    if "~" not in names:
        return [(names.split(), formula)]
    functions = []
    for suffix, scipy_suffix in DISTRIBUTION_SUFFIXES.items():
        all_names = names.replace("~", suffix).split()
        if scipy_suffix != suffix:
            all_names += names.replace("~", scipy_suffix).split()
        functions.append((all_names, formula.replace("~", suffix)))
    return functions


def select_named_functions(spellings: dict[str, list[Spelling]]) -> dict[str, Spelling]:
    """Return the functions that are implemented in functions/, and not by a formula."""
    named = {}
    for alternatives in spellings.values():
        for spelling in alternatives:
            if not spelling.formula:
                named[spelling.function] = spelling
    return named


SPELLINGS = load_spellings()
NAMED_FUNCTIONS = select_named_functions(SPELLINGS)


def find_keyword_parameter(function: str, keyword: str) -> str | None:
    """Return the parameter that `keyword=` means in a call of this function, if it has one."""
    names: set[str] = set()
    for spelling in SPELLINGS.get(function, []):
        names.update(parameter.name for parameter in spelling.parameters)
    if keyword in names:
        return keyword
    alias = KEYWORD_ALIASES.get(keyword)
    return alias if alias in names else None
