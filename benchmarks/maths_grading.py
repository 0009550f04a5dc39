"""Decides whether a value is what a row of a corpus expects.

It compares numbers, and shares no code with the tool that it grades.
"""

from typing import Any, Literal

import mpmath
import sympy as sp

Grade = Literal["pass", "wrong", "no_answer"]

DIGITS = 50
STEPS_PER_UNIT = 10**12  # for finite differences
# The last two lie between the values of a and b, where sqrt((x - a)*(b - x)) is real.
POINTS_FOR_SLOPES = [sp.Rational(n, 100) for n in (-683, -317, -149, -43, 17, 59, 87, 131, 277, 641, 65, 67)]
POINTS_FOR_VALUES = [sp.Rational(n, 100) for n in (17, 59, 87)]


@mpmath.workdps(DIGITS)
def grade(row: dict[str, Any], value: Any) -> Grade:
    """Grade the value that was found for a row. After a refusal, the value is None."""
    expect = row["expect"]
    if expect.get("error"):
        return "pass" if value is None else "wrong"
    if value is None or (isinstance(value, sp.Basic) and value.has(sp.Integral, sp.Sum, sp.Limit)):
        return "no_answer"

    if "set" in expect:
        is_right = is_same_set(value, [sp.sympify(text) for text in expect["set"]])
    elif "antiderivative_of" in expect:
        x = sp.Symbol(row["args"].get("variable", "x"))
        is_right = isinstance(value, sp.Expr) and has_slope(value, sp.sympify(expect["antiderivative_of"]), x)
    else:
        is_right = has_right_value_and_form(row, sp.sympify(value))
    return "pass" if is_right else "wrong"


def has_right_value_and_form(row: dict[str, Any], value: Any) -> bool:
    operation = row["args"]["operation"]
    expected = sp.sympify(row["expect"]["equals"])
    if not is_equal(value.removeO() if operation == "series" else value, expected):
        return False
    # For these operations, handing the input back would have the right value too.
    if operation in ("expand", "factor"):
        return bool(value == expected)
    if operation == "simplify" and not row["expect"].get("or_flagged"):
        return bool(sp.count_ops(value) <= sp.count_ops(expected) + 1)
    return True


def is_same_set(values: Any, expected_values: list[Any]) -> bool:
    if not isinstance(values, list):
        return False
    has_all = all(any(is_equal(value, expected) for value in values) for expected in expected_values)
    has_no_others = all(any(is_equal(value, expected) for expected in expected_values) for value in values)
    return has_all and has_no_others


def is_equal(value: Any, expected: Any) -> bool:
    if isinstance(expected, tuple | sp.Tuple | sp.MatrixBase):
        has_same_length = hasattr(value, "__len__") and len(value) == len(expected)
        return has_same_length and all(map(is_equal, value, expected))
    if not isinstance(value, sp.Expr) or value.is_Matrix:
        return False
    if value == expected:
        return True
    x = min(expected.free_symbols, key=str, default=None)
    pairs = [(evaluate(value, x, point), evaluate(expected, x, point)) for point in POINTS_FOR_VALUES]
    return all(abs(found - wanted) <= 1e-12 * abs(wanted) + 1e-25 for found, wanted in pairs)


def has_slope(antiderivative: Any, integrand: Any, x: sp.Symbol) -> bool:
    """Whether the slope is the integrand wherever that is real, which must be at two points or more."""
    step = sp.Rational(1, STEPS_PER_UNIT)
    matches = []
    for point in POINTS_FOR_SLOPES:
        expected = evaluate(integrand, x, point)
        if abs(expected.imag) < 1e-20 and abs(expected) < 1e30:
            rise = evaluate(antiderivative, x, point + step) - evaluate(antiderivative, x, point - step)
            slope = rise * STEPS_PER_UNIT / 2
            matches.append(abs(slope - expected) < 1e-8 * (1 + abs(expected)))
    return len(matches) >= 2 and all(matches)


def evaluate(formula: Any, x: sp.Symbol | None, point: sp.Rational) -> mpmath.mpc:
    """Evaluate with x at the point, and every other letter at a positive value that follows from its name."""
    values = {}
    for symbol in formula.free_symbols:
        values[symbol] = point if symbol == x else sp.Rational(ord(symbol.name[0]) % 23 + 7, 19)
    try:
        return mpmath.mpc(*formula.subs(values).evalf(DIGITS).as_real_imag())
    except (TypeError, ValueError, RecursionError):  # SymPy recurses on a derivative that it left undone
        return mpmath.mpc("nan")
