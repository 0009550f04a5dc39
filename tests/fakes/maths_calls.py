"""Reads and grades the files of calls in this folder. Run it with such a file to list what is missed."""

import re
import sys
from collections import Counter
from pathlib import Path

import sympy as sp

from glassloop.tools.maths import math_solver


def calls_in(path):
    for line in Path(path).read_text("utf-8").splitlines():
        if not line.startswith("#"):
            operation, expression, others, expected = (part.strip() for part in line.split("¦"))
            more = dict(each.split("=", 1) for each in others.split(" & ") if each)
            yield {"operation": operation, "expression": expression, **more}, expected


def is_same(got, want):
    if isinstance(want, list | tuple | sp.Tuple | sp.MatrixBase):
        is_alike = isinstance(got, list | tuple | sp.Tuple | sp.MatrixBase) and len(got) == len(want)
        return is_alike and all(map(is_same, got, want))
    if got == want or not isinstance(got, sp.Expr) or got.is_Matrix:
        return got == want
    names = sorted(got.free_symbols | want.free_symbols, key=str)
    at = {name: sp.Rational(37 + 11 * index, 29) for index, name in enumerate(names)}
    return abs(complex((got - want).subs(at))) <= 1e-13 * abs(complex(want.subs(at)))


def holds(answer, expected):
    kind, _, wanted = expected.partition(" ")
    text = f"{answer['result']} {answer['decimal']}"
    if kind == "has":
        return wanted in f"{text} {answer['note']}"
    if kind == "~":
        found = [float(n) for n in re.findall(r"(?<![\w.])-?\d+(?:\.\d+)?(?:e-?\d+)?", text)]
        margins = {w: 0.51 * 10 ** -len(w.partition(".")[2]) if "." in w else 1e-12 for w in wanted.split()}
        return all(any(abs(n - float(w)) <= margin for n in found) for w, margin in margins.items())
    return kind == "=" and is_same(sp.sympify(answer["result"]), sp.sympify(wanted, rational=True))


def graded(arguments, expected):
    """One of right, refused (as it may be), missed (refused, though it has an answer), flagged and wrong."""
    try:
        answer = math_solver(**arguments)
    except ValueError as refusal:
        is_fair = expected[0] in "?!" and "could not be worked out" not in str(refusal)
        return "refused" if is_fair else "missed", str(refusal)
    if holds(answer, expected.removeprefix("?")):
        return "right", answer
    return "wrong" if answer["check"] == "verified" else "flagged", answer


if __name__ == "__main__":
    counts = Counter()
    for arguments, expected in calls_in(sys.argv[1]):
        grade, outcome = graded(arguments, expected)
        counts[grade] += 1
        if grade not in ("right", "refused") or "--all" in sys.argv:
            if isinstance(outcome, dict):
                outcome = [outcome[field] for field in ("result", "decimal", "read_as", "check", "note")]
            print(grade, *arguments.values(), "->", str(outcome)[:400])
    print(dict(counts))
