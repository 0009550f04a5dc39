"""A sum with units, rewritten for the maths grammar: a number and its unit are one bracketed value."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product

from ..limits import Refusal
from ..reading.parser import parse
from ..reading.tree import Node
from .names import is_constant, meanings

MOST_READINGS = 64
FUNCTIONS = "sqrt|cbrt|sin|cos|tan|asin|acos|atan|exp|ln|log|abs"
WORD = rf"(?<![A-Za-z_])(?!(?:{FUNCTIONS})\d* ?\(|pi\b)(?!(?<=[\d.])[eE][+-]?\d)[A-Za-z]+(?:_[A-Za-z0-9]+)*"
POWER = rf"{WORD}(?:\^-?\d+(?![\d.]))?"
UNIT = rf"{POWER}(?:(?: ?/ ?|[* ])(?:{POWER}|(?<=/)\([A-Za-z][A-Za-z_ *^\d-]*\)))*"
SIGN = r"(?:(?:^|(?<=[(*/])|(?<=[(*/+-] ))-)?"
NUMBER = r"(?<![\w.^])(?<!\^-)(?:(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|\{[\d+/]+\})"
QUANTITY = re.compile(rf"({SIGN}{NUMBER}) ?({UNIT})")
FRACTION = re.compile(r"(?<![\w.^/+{])(\d+/\d+)(?![eE][+-]?\d)(?= ?[A-Za-z])")
LOOSE_DIVISOR = re.compile(rf"/{POWER}(?:\*(?!g\b|c\b){POWER})+")
DOUBTS = {
    r"\blog ?\([^,]*$": "log is ambiguous. Write ln or log10.",
    r"\b(?:sin|cos|tan) ?\([\d.]+\)": "Give the angle its unit, as in sin(30 deg) or sin(0.5 rad).",
    r"[A-Za-z] [\d.]+(?![\d.]| ?[A-Za-z/])": "A number after a unit needs a unit or a sign of its own.",
}
SAY_WHICH = "or end with the unit that is wanted, such as 'to J'."


@dataclass(frozen=True)
class Reading:
    source: Node
    targets: tuple[Node, ...]  # several for feet and inches, and none if the unit is left to us

    @property
    def names(self) -> list[str]:
        return [name for node in (self.source, *self.targets) for name in node.names]


def readings(source: str, targets: list[str]) -> Iterator[Reading]:
    """Every way to read it, the likeliest first. The dimensions choose among them."""
    for pattern, advice in DOUBTS.items():
        if re.search(pattern, source):
            raise Refusal(advice)
    if not targets and (loose := LOOSE_DIVISOR.search(source)):
        raise Refusal(f"{loose[0][:40]} is ambiguous. Use brackets, as in J/(kg*K), {SAY_WHICH}")
    written = " to ".join([source, *targets])
    # A handbook's J/kg*K divides by both, and 1/2 kg is half of one. But 1/50 Hz may be a period.
    bound = (LOOSE_DIVISOR.sub(lambda run: run[0].replace("*", " "), written), written)
    for text in dict.fromkeys(form for each in bound for form in (FRACTION.sub(r"{\1}", each), each)):
        first, *rest = text.split(" to ", len(targets))
        choices = [
            *senses(first, bool(rest)),
            *(meanings(w) for part in rest for w in re.findall(WORD, part)),
        ]
        every = islice(product(*map(enumerate, choices)), MOST_READINGS)
        for choice in sorted(every, key=lambda choice: sum(rank for rank, _ in choice)):
            names = (name for _, name in choice)
            node, *units = (tree(part, names) for part in (first, *rest))
            yield Reading(node, tuple(units))


def senses(source: str, has_target: bool) -> Iterator[list[str]]:
    """What each word may mean. With no number before it, a letter may well be a variable with no value."""
    spans = [match.span() for match in QUANTITY.finditer(source)]
    for word in re.finditer(WORD, source):
        before, after = source[: word.start()], source[word.end() :]
        is_unit = any(a <= word.start() < b for a, b in spans) and not (word[0] == "g" and before[-1] == "*")
        is_alone = not (is_unit or re.search(r"(?:[A-Za-z]{2}|m)/$|\) $", before))
        found = meanings(word[0], is_alone)
        if not has_target and word[0] == "e" and after.startswith("^"):
            raise Refusal(f"e is the elementary charge here. Write exp(2) for e^2, {SAY_WHICH}")
        if not has_target and is_alone and len(word[0]) == 1 and not is_constant(found[0]):
            raise Refusal(f"{word[0]} has no value. Put a quantity such as 2 kg in its place, {SAY_WHICH}")
        yield found


def tree(text: str, names: Iterator[str]) -> Node:
    """The text with each of its words as the next of these names."""
    text = QUANTITY.sub(lambda match: f"<{match[1]} {match[2]}>", text)
    text = re.sub(WORD, "@", re.sub(r"<[^<>]*>(?: ?<[^<>]*>)*", bracketed, text))
    text = re.sub(r"/ ?(@(?:\^-?\d+)?(?: @(?:\^-?\d+)?)+)", r"/(\1)", text)
    used = list(islice(names, text.count("@")))
    return one(re.sub("@", "%s", text) % tuple(used), used)


def bracketed(run: re.Match[str]) -> str:
    """Quantities side by side add up, as in 5 ft 11 in, and a minus sign is for all of them."""
    pairs = re.findall(r"<(\S+) ([^<>]*)>", run[0])
    if len({unit for _, unit in pairs}) < len(pairs):
        raise Refusal("Two quantities stand side by side. Write + or * between them.")
    joint = " - " if pairs[0][0].startswith("-") else " + "
    return f"({joint.join(f'({number}*{unit})' for number, unit in pairs)})"


def one(text: str, names: list[str]) -> Node:
    node, *more = parse(text, names)
    if more:
        raise Refusal("Give one quantity at a time, and write decimals with a point, such as 1.5 kg to lb.")
    return node
