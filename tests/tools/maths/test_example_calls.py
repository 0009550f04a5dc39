"""Calls to math_solver, written as a model writes them, each get one expected answer or a refusal.

The calls are in example_calls/, one to a line, and their answers are model-labelled:

    operation ¦ expression ¦ other arguments, such as lower=0 & upper=1 ¦ expectation

An expectation is one of these:

    = VALUE         The result equals this SymPy expression.
    ~ NUMBERS       The result contains each of these numbers, to the decimal places that it is written with.
    has TEXT        The result or its note contains this text.
    refused TEXT    The call is refused, with a message that contains the text, if there is any.
"""

import re
from pathlib import Path

import pytest
import sympy as sp

from glassloop.tools.maths import math_solver

NUMBER_PATTERN = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:e-?\d+)?")  # -1.5e-3, but not the 1 of C1
SEQUENCE_TYPES = (list, tuple, sp.Tuple, sp.MatrixBase)


def read_calls():
    """Return the test parameters of every call, grouped by the kind of its expectation."""
    calls = {"=": [], "~": [], "has": [], "refused": []}
    for path in sorted(Path(__file__).with_name("example_calls").glob("*.txt")):
        for line in path.read_text("utf-8").splitlines():
            if line.startswith("#"):
                continue
            operation, expression, others, expectation = (part.strip() for part in line.split("¦"))
            arguments = {"operation": operation, "expression": expression}
            if others:
                arguments.update(other.split("=", 1) for other in others.split(" & "))
            kind, _, expected = expectation.partition(" ")
            calls[kind].append(pytest.param(arguments, expected, id=f"{path.stem}: {expression[:60]}"))
    return calls


CALLS = read_calls()


@pytest.mark.parametrize(("arguments", "expected"), CALLS["="])
def test_a_call_gives_the_exact_value(arguments, expected):
    answer = math_solver(**arguments)
    assert is_equal(sp.sympify(answer["result"]), sp.sympify(expected, rational=True)), answer


@pytest.mark.parametrize(("arguments", "expected"), CALLS["~"])
def test_a_call_gives_the_numbers(arguments, expected):
    answer = math_solver(**arguments)
    found = [float(text) for text in NUMBER_PATTERN.findall(f"{answer['result']} {answer['decimal']}")]
    for text in expected.split():
        _, _, decimals = text.partition(".")
        margin = 0.51 * 10 ** -len(decimals) if decimals else 1e-12
        assert pytest.approx(float(text), abs=margin) in found, answer


@pytest.mark.parametrize(("arguments", "expected"), CALLS["has"])
def test_a_call_gives_the_text(arguments, expected):
    answer = math_solver(**arguments)
    assert expected in f"{answer['result']} {answer['decimal']} {answer['note']}"


@pytest.mark.parametrize(("arguments", "cause"), CALLS["refused"])
def test_a_call_is_refused(arguments, cause):
    with pytest.raises(ValueError) as refusal:
        math_solver(**arguments)
    assert cause in str(refusal.value)
    assert "could not be worked out" not in str(refusal.value)  # That is the message for a crash.


def is_equal(result, expected):
    """Compare lists and matrices item by item, and formulas by their value at one point."""
    if isinstance(expected, SEQUENCE_TYPES):
        if not isinstance(result, SEQUENCE_TYPES) or len(result) != len(expected):
            return False
        return all(map(is_equal, result, expected))
    if result == expected:
        return True
    if not isinstance(result, sp.Expr) or result.is_Matrix:
        return False
    symbols = sorted(result.free_symbols | expected.free_symbols, key=str)
    point = {symbol: sp.Rational(37 + 11 * index, 29) for index, symbol in enumerate(symbols)}
    error = abs(complex((result - expected).subs(point)))
    return error <= 1e-13 * abs(complex(expected.subs(point)))
