"""Reads a result and a formula in the worker, and passes them to the module for that kind of result."""

import re

import sympy as sp

from ..clock import attempt
from . import Judgement
from .clauses import Clause, find_final_clauses
from .ranges import judge_range
from .roots import judge_roots
from .single_values import SingleValueJudge
from .steps import is_false_step
from .values import WrittenValue, read_written_value

COMPARING_SECONDS = 1
# A unit in LaTeX at the end of a clause, as in 9.8 \, \text{m/s}^2.
UNIT_PATTERN = re.compile(
    r"""
    (?<=[\d}])                      # after a number
    (?:\\[ ,;]|[ ~])*               # spacing
    \\(?:text|mathrm)\{
        (?![ei]\}|[^}]*illion)      # not the constants e and i, nor a word such as million
        [ A-Za-z/]+
    \}
    (?:\^\d)?                       # a power
    (?=,|[ }$.]*$)                  # before a comma or the end
    """,
    re.VERBOSE,
)
# A comparison other than equality, as in the "x != 1" after a result. The arrow -> is not one.
CONDITION_PATTERN = re.compile("[<∈≠]|(?<!-)>|!=")


def compare(result: str | list[str], read_as: str, formula: str) -> dict[str, Judgement]:
    """Do the work of `judge`. An error or a slow comparison gives None."""
    return {"verdict": attempt(COMPARING_SECONDS, lambda: judge_formula(result, read_as, formula))}


def judge_formula(result: str | list[str], read_as: str, formula: str) -> Judgement:
    # `read_as` has the form "PROBLEM for UNKNOWNS at POINT", where the last two parts are optional.
    problem, _, point = read_as.partition(" at ")
    problem, _, unknowns = problem.partition(" for ")
    if " to " in problem:
        return None  # a conversion, whose letters are units
    values = read_result(result)
    formula_without_units = UNIT_PATTERN.sub("", formula)
    clauses = find_final_clauses(formula_without_units)
    if values is None or not clauses:
        return None

    names = unknowns.split(" from ")[0].split(", ")
    if isinstance(result, list):
        judgement = judge_list(clauses, values, problem, names if unknowns else [])
    elif unknowns and not isinstance(values[0].expr, sp.Expr | sp.Tuple):
        judgement = judge_range(clauses, values[0], names[0], formula)
    elif clause := choose_main_clause(clauses):
        judgement = SingleValueJudge(problem, unknowns, point, values[0]).judge(clause)
    else:
        judgement = None

    if judgement is None and any(is_false_step(clause, is_solving=bool(unknowns)) for clause in clauses):
        return "false"

    may_be_in_another_unit = formula_without_units != formula
    may_have_decimal_comma = len(clauses) > 1 and re.search(r"\d,\d", formula)
    if judgement == "differs" and (may_be_in_another_unit or may_have_decimal_comma):
        return None
    return judgement


def read_result(result: str | list[str]) -> list[WrittenValue] | None:
    """Return the values of the tool's result, or None if one of them cannot be read."""
    # The tool rounds to 15 digits, so a result with no long run of digits is exact.
    is_rounded = re.search(r"\d{12}", str(result).replace(".", ""))
    values = []
    for text in result if isinstance(result, list) else [result]:
        value = read_written_value(text)
        if value is None:
            return None
        values.append(value if is_rounded else WrittenValue(value.expr))
    return values


def judge_list(
    clauses: list[Clause], values: list[WrittenValue], problem: str, unknowns: list[str]
) -> Judgement:
    """Judge eigenvalues or the roots of equations. Other lists, such as a basis, have many right forms."""
    if problem.startswith("eigenvalues("):
        return judge_roots(clauses, values, ["lambda"], equations="")
    if unknowns and "(" not in unknowns[0]:  # an unknown such as y(x) is a function
        return judge_roots(clauses, values, unknowns, problem)
    return None


def choose_main_clause(clauses: list[Clause]) -> Clause | None:
    """Return the last clause that is not a condition, unless it is a bare value in a list of several."""
    statements = [clause for clause in clauses if not CONDITION_PATTERN.search(clause[0])]
    if statements and (len(statements) == 1 or len(statements[-1]) > 1):
        return statements[-1]
    return None
