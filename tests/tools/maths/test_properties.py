"""Seeded properties of the parser and the solver."""

from contextlib import suppress

import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from glassloop.tools.maths import math_solver
from glassloop.tools.maths.printing import TextPrinter
from glassloop.tools.maths.reading.arguments import read_problem
from glassloop.tools.maths.reading.building import Builder
from glassloop.tools.maths.reading.parser import parse
from glassloop.tools.maths.reading.statement import format_problem, typeset_problem
from glassloop.tools.maths.reading.text import normalize_text
from glassloop.tools.maths.reading.tree import as_text
from glassloop.tools.maths.solver import solve
from glassloop.tools.workers import Refusal

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=200)

leaves = st.one_of(
    st.integers(-9, 2000).map(sp.Integer),
    st.sampled_from([sp.S.Half, sp.pi, sp.E, sp.I, *sp.symbols("x y t theta x_1 N I gamma")]),
)
expressions = st.recursive(
    leaves,
    lambda inner: st.one_of(
        st.builds(sp.Add, inner, inner),
        st.builds(sp.Mul, inner, inner),
        st.builds(sp.Pow, inner, st.sampled_from([-2, -1, 2, 3, sp.S.Half, sp.Symbol("n")])),
        st.builds(lambda f, value: f(value), st.sampled_from([sp.sin, sp.log, sp.atan]), inner),
    ),
    max_leaves=6,
)
PIECES = [
    *"0123456789xye+-*/^()[]{}|!%.,=<' _°√²π$∫∑\\;",
    "sin",
    "log",
    "sum",
    "diff",
    r"\frac",
    "oo",
    " of ",
    "d/dx",
]
nonsense = st.one_of(st.text(max_size=20), st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
FORMULA_PIECES = [*"x2y3+-*/^()|!", " sin ", " 0.5 "]
short_formulas = st.lists(st.sampled_from(FORMULA_PIECES), min_size=1, max_size=7).map("".join)


@SEEDED
@given(expressions)
def test_a_printed_expression_reads_back_the_same(expression):
    assume(not expression.has(sp.zoo, sp.nan, sp.oo, -sp.oo))
    (tree,) = parse(normalize_text(TextPrinter().doprint(expression)))
    again = Builder().build(tree)
    assert again == expression or sp.expand(again - expression) == 0  # 2*(x + 1) is multiplied out when built


@SEEDED
@given(short_formulas)
def test_a_printed_tree_reads_back_the_same(text):
    with suppress(Refusal):
        (tree,) = parse(normalize_text(text))
        (again,) = parse(normalize_text(as_text(tree)))
        assert Builder().build(again) == Builder().build(tree)


@settings(SEEDED, max_examples=1500)
@given(st.sampled_from(["evaluate", "solve", "integrate", "ode"]), nonsense)
def test_any_text_is_read_or_refused(operation, text):
    with suppress(Refusal):
        problem = read_problem(operation, text, "", "", "", "", 0)
        assert format_problem(problem) and typeset_problem(problem)


@SEEDED
@given(nonsense)
def test_any_text_gives_a_result_or_a_refusal(text):
    try:
        assert math_solver("evaluate", text)["check"] in ("verified", "unverified")
    except ValueError as refusal:
        assert "stopped" not in str(refusal) and "could not be worked out" not in str(refusal)


def test_no_name_reaches_sympys_own_parser(monkeypatch):
    """That parser runs its input as Python."""
    seen = []
    parse_expr = sp.parsing.sympy_parser.parse_expr

    def record_and_parse(text, *args, **kwargs):
        seen.append(text)
        return parse_expr(text, *args, **kwargs)

    monkeypatch.setattr(sp.parsing.sympy_parser, "parse_expr", record_and_parse)
    sp.sympify("watched")  # This shows that the recording works.
    for operation in ("differentiate", "integrate", "solve", "simplify", "factor", "limit", "series"):
        solve(operation, "canary^2 - 4", "canary", point="1")
    solve("sum", "canary", "canary", "1", "n")
    solve("ode", "y' = canary", "canary")
    assert "watched" in seen
    assert not any("canary" in text for text in seen)
