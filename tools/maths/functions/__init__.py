"""The named functions that `evaluate` offers, such as rref and mod_inverse.

A function is defined in two places. reading/spellings.txt lists its parameters and its other spellings. The
`FUNCTIONS` table of one module here says how to work it out and check it, as a `NamedFunction`.
"""

from collections.abc import Callable
from dataclasses import replace

import sympy as sp

from ...workers import Refusal
from ..answers import Answer, CheckVerdict, check_value, is_finished, make_not_found_error
from ..clock import attempt
from ..reading.building import Builder, Expr
from ..reading.spellings import NAMED_FUNCTIONS
from ..reading.tree import Node
from ..solving.conditions import add_conditions
from . import (
    descriptive_statistics,
    formulas,
    hypothesis_tests,
    intervals,
    linear_algebra,
    money,
    number_theory,
    optimization,
    probabilities,
    regression,
    transforms,
    vector_calculus,
)
from .arguments import build_arguments
from .definition import NamedFunction

FUNCTIONS = {
    **descriptive_statistics.FUNCTIONS,
    **formulas.FUNCTIONS,
    **hypothesis_tests.FUNCTIONS,
    **intervals.FUNCTIONS,
    **linear_algebra.FUNCTIONS,
    **money.FUNCTIONS,
    **number_theory.FUNCTIONS,
    **optimization.FUNCTIONS,
    **probabilities.FUNCTIONS,
    **regression.FUNCTIONS,
    **transforms.FUNCTIONS,
    **vector_calculus.FUNCTIONS,
}
FINDING_SECONDS = 6


def evaluate_call(call: Node, builder: Builder) -> Answer:
    """Work out a call to a named function, and check the result."""
    function = FUNCTIONS[call.text]
    point = {sp.Symbol(name): value for name, value in builder.values.items()}
    if "symbol" in function.takes or "symbols" in function.takes:
        # A function such as gradient needs its variables as letters. The caller puts values in afterwards.
        builder = replace(builder, values={}, real_roots=False)
    args = build_arguments(call, function.takes, builder)
    if any(isinstance(arg, sp.Eq) and arg.subs(point) == sp.false for arg in args):
        raise Refusal("That point is not on the curve. Check its values.")

    found = attempt(FINDING_SECONDS, lambda: function.find(*args))
    if isinstance(found, Answer):
        return found
    value = None if found is None else convert_to_sympy(found)
    if value is None or not is_finished(value):
        raise make_not_found_error(
            f"{call.text} found no value. Check the arguments of {NAMED_FUNCTIONS[call.text].usage()}."
        )

    answer = check_result(function, value, found, args)
    if answer.verdict.check == "refuted":
        raise Refusal(f"The value found for {call.text} failed its check. Give any letters values.")
    if function.parameters and function.check:
        answer = add_call_conditions(answer, function.parameters(*args), function.check, args)
    if isinstance(found, dict):
        answer = replace(answer, names=tuple(found))
    note = function.note if isinstance(function.note, str) else function.note(*args)
    return answer.with_notes(note)


def add_call_conditions(
    answer: Answer, parameters: set[Expr], check: Callable[..., bool | None], args: list[Expr]
) -> Answer:
    """Add conditions on the parameters, which all stand in the call's first argument."""
    formula, *others = args
    return add_conditions(answer, parameters, lambda result, f: check(result, f, *others), formula)


def check_result(function: NamedFunction, value: Expr, found: Expr, args: list[Expr]) -> Answer:
    """Return `value` with its verdict. The check gets `found`, the same result as `find` returned it."""
    check = function.check
    if check is None:
        return Answer(value, CheckVerdict("unverified", function.method))
    return check_value(value, lambda _: check(found, *args), function.method)


def convert_to_sympy(found: Expr) -> Expr:
    """Convert Python's numbers to SymPy's. A dict of named parts becomes a list of the parts."""
    if isinstance(found, dict):
        found = list(found.values())
    if isinstance(found, list):
        return [convert_to_sympy(part) for part in found]
    return sp.sympify(found, strict=True)  # `strict` refuses text, which SymPy would run as code
