"""The many ways to write a derivative in a differential equation, all rewritten as primes."""

import re

from ..limits import Refusal
from .phrases import with_steps

NAME = r"[A-Za-z]|theta|phi|psi|omega"
LEIBNIZ = re.compile(
    rf"\bd\^?\(?(?P<order>\d)?\)? ?(?P<y>{NAME}) ?/ ?d ?(?P<x>[a-z])(?:\^?\(?(?P=order)\)?)?"
)
ARGUMENTS = r"(?P<x>[a-z])(?P<again>(?:, ?(?P=x))*)(?:, ?(?P<order>\d))?\)"
CALL = re.compile(rf"\b(?:diff|Derivative)\((?P<y>{NAME})(?:\([a-z]\))?, ?{ARGUMENTS}")
METHOD = re.compile(rf"(?P<y>{NAME})(?:\([a-z]\))?\.diff\({ARGUMENTS}")


def read_ode(text: str, variables: tuple[str, ...]) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
    """The text with primes, its independent variable, and its unknown functions."""
    independent = []

    def primes(match: re.Match[str]) -> str:
        independent.append(match["x"])
        order = int(match["order"] or 1 + match.groupdict().get("again", "").count(","))
        return " " + match["y"] + "'" * order

    text = re.sub(r"^dsolve\((.*?)(?:, ?\w\(\w\))?\)$", r"\1", text).replace('"', "''")
    text = re.sub(r",? (?:with|where|given|and|subject to) ", ", ", text)
    text = re.sub(r"(?<=[A-Za-z])\^\((\d)\)(?=\(|.*')(?<![12]\))", lambda n: "'" * int(n[1]), text)
    text = re.sub(r"(?<=\d)(?=d\^?\(?\d?\)?[A-Za-z] ?/ ?d)", " ", text)
    for pattern in (LEIBNIZ, CALL, METHOD):
        text = pattern.sub(primes, text)
    unknowns = tuple(dict.fromkeys(re.findall(rf"({NAME})'", text)))
    if not unknowns:
        raise Refusal("There is no derivative. Write the equation like y'' + y = 0, y(0) = 1, y'(0) = 0.")
    named = [name for name in variables if name not in unknowns]
    applied = re.findall(rf"(?:{'|'.join(unknowns)})'*\(([a-z])\)", text)
    present = [name for name in "xt" if re.search(rf"(?<![A-Za-z]){name}(?![A-Za-z])", text)]
    variable = next(
        name for name in (*independent, *named, *applied, *present, *"xts") if name not in unknowns
    )
    if applied and re.search(rf"(?<![A-Za-z])(?:{'|'.join(unknowns)})\({variable} ?[+/-]", text):
        raise Refusal("An equation with a delay, such as y(t - 1), cannot be solved. For a product, write *.")
    return with_steps(text), (variable,), unknowns
