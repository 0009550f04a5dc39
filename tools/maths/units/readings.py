"""Lists the ways to read an expression with units, each as a syntax tree of Pint's names.

The maths grammar parses it, after each number has been bracketed with its unit: 100 m / 9.58 s becomes
(100*meter) / (9.58*second).
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product

from ...workers import Refusal
from ..reading.parser import parse
from ..reading.tree import Node
from .names import find_meanings, is_constant

MAX_READINGS = 64

FUNCTION = "sqrt|cbrt|sin|cos|tan|asin|acos|atan|exp|ln|log|abs"
# The name of a unit or a constant. A function, pi and the e of 1e5 are not names.
WORD = (
    rf"(?<![A-Za-z_])(?!(?:{FUNCTION})\d* ?\(|pi\b)(?!(?<=[\d.])[eE][+-]?\d)"
    r"[A-Za-z]+(?:_[A-Za-z0-9]+)*"
)
# m or s^-2
UNIT_FACTOR = rf"{WORD}(?:\^-?\d+(?![\d.]))?"
# kg m/s^2 or J/(kg*K)
UNIT = rf"{UNIT_FACTOR}(?:(?: ?/ ?|[* ])(?:{UNIT_FACTOR}|(?<=/)\([A-Za-z][A-Za-z_ *^\d-]*\)))*"
# The minus of a negative number, as opposed to a subtraction
MINUS = r"(?:^|(?<=[(*/])|(?<=[(*/+-] ))-"
# 9.58, 6e23 or a fraction in braces, such as {3+1/2}. An exponent does not count.
NUMBER = r"(?<![\w.^])(?<!\^-)(?:(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|\{[\d+/]+\})"

WORD_PATTERN = re.compile(WORD)
QUANTITY_PATTERN = re.compile(rf"(?P<number>(?:{MINUS})?{NUMBER}) ?(?P<unit>{UNIT})")
# The 1/2 of 1/2 kg
FRACTION_BEFORE_UNIT_PATTERN = re.compile(r"(?<![\w.^/+{])(\d+/\d+)(?![eE][+-]?\d)(?= ?[A-Za-z])")
# The /kg*K of J/kg*K. A *g or a *c is more likely to be a constant that multiplies.
UNBRACKETED_DIVISOR_PATTERN = re.compile(rf"/{UNIT_FACTOR}(?:\*(?!g\b|c\b){UNIT_FACTOR})+")
# The /kg K of J/kg K, once each word has been replaced by @
SPACED_DIVISOR_PATTERN = re.compile(r"/ ?(@(?:\^-?\d+)?(?: @(?:\^-?\d+)?)+)")
# The text before a word that is surely a unit, though no number touches it: "km/" or "(1 + 2) "
UNIT_CONTEXT_PATTERN = re.compile(r"(?:[A-Za-z]{2}|m)/$|\) $")
UNCLEAR_NOTATIONS = {
    # log(100)
    r"\blog ?\([^,]*$": "log is ambiguous. Write ln or log10.",
    # sin(30)
    r"\b(?:sin|cos|tan) ?\([\d.]+\)": "Give the angle its unit, as in sin(30 deg) or sin(0.5 rad).",
    # 3 m / 3/4. With a unit after it, as in 3 m / 3/4 s, the fraction is one quantity.
    r"(?: / ?|/ )\d+/\d+(?![\d.]| ?[A-Za-z])": "It is unclear what is divided by. Write a/(3/4), or a/3/4.",
    # 2 500 m
    r"(?<![\w.^])(?<!\^-)\d{1,3} \d{3}(?!\d)": (
        "A space between digits may mark thousands or separate two values. Write 2500 m, or 2 * 500 m."
    ),
    # 5 kg 3
    r"[A-Za-z] [\d.]+(?![\d.]| ?[A-Za-z/])": "A number after a unit needs a unit or a sign of its own.",
}
NAME_TARGET_HINT = "or end with the unit that is wanted, such as 'to J'."


@dataclass(frozen=True)
class UnitReading:
    """One way to read an expression with units."""

    source: Node  # what to work out
    targets: tuple[Node, ...]  # the wanted units: several for feet and inches, none if no unit is requested

    @property
    def names(self) -> list[str]:
        return [name for node in (self.source, *self.targets) for name in node.names]


def list_readings(source: str, targets: list[str]) -> Iterator[UnitReading]:
    """Yield the readings, the likeliest first. The caller takes the first whose dimensions fit."""
    for pattern, message in UNCLEAR_NOTATIONS.items():
        if re.search(pattern, source):
            raise Refusal(message)
    if not targets and (divisor := UNBRACKETED_DIVISOR_PATTERN.search(source)):
        raise Refusal(f"{divisor[0][:40]} is ambiguous. Use brackets, as in J/(kg*K), {NAME_TARGET_HINT}")

    for text in list_groupings(" to ".join([source, *targets])):
        source_text, *target_texts = text.split(" to ", len(targets))
        meanings = find_source_meanings(source_text, has_target=bool(targets))
        for target_text in target_texts:
            meanings += [find_meanings(word) for word in WORD_PATTERN.findall(target_text)]
        for choice in list_choices(meanings):
            names = iter(choice)
            source_tree = parse_with_names(source_text, names)
            target_trees = [parse_with_names(target_text, names) for target_text in target_texts]
            yield UnitReading(source_tree, tuple(target_trees))


def list_groupings(text: str) -> list[str]:
    """Return the text with each way to group its divisions, the likeliest first.

    A handbook's J/kg*K divides by both units, and 1/2 kg is half a kilogram. But 1/50 Hz may be a period.
    """
    dividing_by_all = UNBRACKETED_DIVISOR_PATTERN.sub(lambda divisor: divisor[0].replace("*", " "), text)
    groupings = []
    for variant in (dividing_by_all, text):
        groupings.append(FRACTION_BEFORE_UNIT_PATTERN.sub(r"{\1}", variant))
        groupings.append(variant)
    return list(dict.fromkeys(groupings))


def find_source_meanings(source: str, has_target: bool) -> list[list[str]]:
    """Return the possible meanings of each word. With no number before it, h is Planck's constant first."""
    quantities = list(QUANTITY_PATTERN.finditer(source))
    meanings = []
    for word in WORD_PATTERN.finditer(source):
        stands_alone = not is_written_as_unit(word, quantities)
        names = find_meanings(word[0], prefer_constants=stands_alone)
        # With no target, there are no dimensions to show that a letter was misread.
        if not has_target and word[0] == "e" and source[word.end() :].startswith("^"):
            raise Refusal(f"e is the elementary charge here. Write exp(2) for e^2, {NAME_TARGET_HINT}")
        if not has_target and stands_alone and len(word[0]) == 1 and not is_constant(names[0]):
            raise Refusal(
                f"{word[0]} has no value. Put a quantity such as 2 kg in its place, {NAME_TARGET_HINT}"
            )
        meanings.append(names)
    return meanings


def is_written_as_unit(word: re.Match[str], quantities: list[re.Match[str]]) -> bool:
    before = word.string[: word.start()]
    if word[0] == "g" and before.endswith("*"):  # the g of 70 kg*g is gravity
        return False
    is_in_quantity = any(quantity.start() <= word.start() < quantity.end() for quantity in quantities)
    return is_in_quantity or bool(UNIT_CONTEXT_PATTERN.search(before))


def list_choices(meanings: list[list[str]]) -> list[tuple[str, ...]]:
    """Return the ways to choose one meaning for each word, ordered by the sum of the meanings' ranks."""

    def sum_ranks(choice: tuple[str, ...]) -> int:
        return sum(names.index(name) for names, name in zip(meanings, choice, strict=True))

    return sorted(islice(product(*meanings), MAX_READINGS), key=sum_ranks)


def parse_with_names(text: str, names: Iterator[str]) -> Node:
    """Parse the text with each word replaced by the next of the names."""
    # The input has no <, > or @, so they can serve as marks: <5 ft> is a quantity, and @ is a word.
    text = QUANTITY_PATTERN.sub(r"<\g<number> \g<unit>>", text)
    text = re.sub(r"<[^<>]*>(?: ?<[^<>]*>)*", add_adjacent_quantities, text)
    text = WORD_PATTERN.sub("@", text)
    text = SPACED_DIVISOR_PATTERN.sub(r"/(\1)", text)
    used_names = list(islice(names, text.count("@")))
    for name in used_names:
        text = text.replace("@", name, 1)
    return parse_one(text, used_names)


def add_adjacent_quantities(run: re.Match[str]) -> str:
    """Rewrite <5 ft> <11 in> as ((5*ft) + (11*in)). A minus sign before the first applies to them all."""
    quantities = re.findall(r"<(\S+) ([^<>]*)>", run[0])
    if len({unit for _, unit in quantities}) < len(quantities):
        raise Refusal("Two quantities stand side by side. Write + or * between them.")
    sign = " - " if run[0].startswith("<-") else " + "
    terms = [f"({number}*{unit})" for number, unit in quantities]
    return f"({sign.join(terms)})"


def parse_one(text: str, names: list[str]) -> Node:
    node, *more = parse(text, names)
    if more:
        raise Refusal("Give one quantity at a time, and write decimals with a point, such as 1.5 kg to lb.")
    return node
