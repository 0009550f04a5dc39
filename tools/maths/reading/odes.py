"""Rewrites every way to write a derivative in a differential equation as primes, and finds its variables."""

import re
from typing import NamedTuple

from ...workers import Refusal
from .calculus import rewrite_unit_steps

FUNCTION_NAME = r"[A-Za-z]|theta|phi|psi|omega"
# dy/dx or d^2y/dx^2
LEIBNIZ_PATTERN = re.compile(
    rf"\bd\^?\(?(?P<order>\d)?\)? ?(?P<function>{FUNCTION_NAME})"
    r" ?/ ?d ?(?P<variable>[a-z])(?:\^?\(?(?P=order)\)?)?"
)
# The end of a call of diff: "x)", "x, x)" or "x, 2)"
DIFF_ARGUMENTS = r"(?P<variable>[a-z])(?P<repeats>(?:, ?(?P=variable))*)(?:, ?(?P<order>\d))?\)"
# diff(y, x) or Derivative(y(x), x, 2)
DIFF_CALL_PATTERN = re.compile(
    rf"\b(?:diff|Derivative)\((?P<function>{FUNCTION_NAME})(?:\([a-z]\))?, ?{DIFF_ARGUMENTS}"
)
# y(x).diff(x)
DIFF_METHOD_PATTERN = re.compile(rf"(?P<function>{FUNCTION_NAME})(?:\([a-z]\))?\.diff\({DIFF_ARGUMENTS}")
# The order in y^(4). y^(1) and y^(2) are powers, because y² is rewritten in that form.
BRACKETED_ORDER_PATTERN = re.compile(r"(?<=[A-Za-z])\^\((\d)\)(?=\(|.*')(?<![12]\))")
# The place between the 2 and the derivative in 2dy/dx
AFTER_COEFFICIENT_PATTERN = re.compile(r"(?<=\d)(?=d\^?\(?\d?\)?[A-Za-z] ?/ ?d)")


class FunctionalEquation(NamedTuple):
    """An ODE or a recurrence, with its conditions, in the notation that the grammar reads."""

    text: str
    variable: str  # the independent variable, or the index of a sequence
    unknowns: tuple[str, ...]  # the functions to solve for


def read_ode(text: str, variables: tuple[str, ...]) -> FunctionalEquation:
    """Read a differential equation. `variables` are the names in the tool's `variable` argument."""
    text = re.sub(r"^dsolve\((.*?)(?:, ?\w\(\w\))?\)$", r"\1", text)  # dsolve(equation, y(x))
    text = text.replace('"', "''")
    text = re.sub(r",? (?:with|where|given|and|subject to) ", ", ", text)
    text = BRACKETED_ORDER_PATTERN.sub(lambda order: "'" * int(order[1]), text)
    text = AFTER_COEFFICIENT_PATTERN.sub(" ", text)
    derivative_variables = []
    for pattern in (LEIBNIZ_PATTERN, DIFF_CALL_PATTERN, DIFF_METHOD_PATTERN):
        derivative_variables += [derivative["variable"] for derivative in pattern.finditer(text)]
        text = pattern.sub(write_with_primes, text)

    unknowns = tuple(dict.fromkeys(re.findall(rf"({FUNCTION_NAME})'", text)))
    if not unknowns:
        raise Refusal("There is no derivative. Write the equation like y'' + y = 0, y(0) = 1, y'(0) = 0.")
    any_unknown = f"(?:{'|'.join(unknowns)})"
    arguments = re.findall(rf"{any_unknown}'*\(([a-z])\)", text)  # the t of y(t)
    usual_letters = [name for name in "xt" if re.search(rf"(?<![A-Za-z]){name}(?![A-Za-z])", text)]
    # The strongest evidence for the independent variable comes first.
    candidates = [*derivative_variables, *variables, *arguments, *usual_letters, "x", "t", "s"]
    variable = next(name for name in candidates if name not in unknowns)

    if arguments and re.search(rf"(?<![A-Za-z]){any_unknown}\({variable} ?[+/-]", text):
        raise Refusal("An equation with a delay, such as y(t - 1), cannot be solved. For a product, write *.")
    return FunctionalEquation(rewrite_unit_steps(text), variable, unknowns)


def write_with_primes(derivative: re.Match[str]) -> str:
    if derivative["order"]:
        order = int(derivative["order"])
    else:
        order = 1 + derivative.groupdict().get("repeats", "").count(",")
    return " " + derivative["function"] + "'" * order
