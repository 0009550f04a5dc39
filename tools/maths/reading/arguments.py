"""Reads the text arguments of a tool call into a `Problem`."""

import re
from dataclasses import replace

from ...workers import Refusal
from .completion import complete_problem
from .lookalikes import refuse_dates_times_and_units, refuse_unclear_notation
from .matrices import resolve_matrices
from .odes import FunctionalEquation, read_ode
from .parser import parse
from .problem import OPERATIONS_WITH_VARIABLE, SOLVING_OPERATIONS, Problem
from .recurrences import read_recurrence
from .text import normalize_text
from .tree import Node, is_assignment, make_equation, make_name

# What models write for an argument that they mean to leave out.
PLACEHOLDERS = ("", "none", "null", "n/a")

PRIMED_LETTER_PATTERN = re.compile(r"(?<![\w'])[A-Za-z]'+(?![\w'])")  # y', y''
# 3 x 4 or 3x4. The braces are those of a fraction or a mixed number, as in 2 1/2 x 4.
LETTER_X_AS_TIMES_PATTERN = re.compile(r"(?<=[\d)%}]) [xX] (?=[\d(.]|\{+\d)|(?<=\d)[xX](?=\d)")
# The start of "f(x) = x^2" or "y = x^2". If y occurs again, the text is an implicit equation.
DEFINITION_PREFIX_PATTERN = re.compile(r"^(?:[A-Za-z] ?\([A-Za-z, ]+\)|y(?!.*y)) ?=(?!=)(?=.*[A-Za-z])")
# "x^2 dx". In a + dx or a/dx, the dx is an operand.
TRAILING_DIFFERENTIAL_PATTERN = re.compile(
    r"(?P<integrand>.*?)(?<![+/^-])(?<![+/^-] )\*? ?d(?P<variable>[a-z]| ?theta| ?phi)"
)
ONE_SIDED_POINT_PATTERN = re.compile(r"(?P<point>.+?)\^?[({]?(?P<side>[+-])[)}]?")  # 0+, 0^-, 0^{+}


def read_problem(
    operation: str, expression: str, variable: str, lower: str, upper: str, point: str, order: int
) -> Problem:
    """Return the problem that these arguments state, or raise a Refusal that says what to write instead."""
    refuse_dates_times_and_units(expression)
    if operation == "evaluate" and not point and (variable == "pi" or not re.fullmatch(r"\w+", variable)):
        variable = ""  # small models fill it in even for plain arithmetic
    text = normalize_text(expression)
    problem = Problem(operation, items=(), variables=read_variables(variable), order=order)

    text, problem = rewrite_for_operation(text, problem)
    refuse_unclear_notation(text)
    declared = {*problem.variables, *find_constants_used_as_variables(text, problem)}
    items = parse(text, declared, problem.unknowns)
    if "[" in text or "^T" in text or "{T}" in text:
        items = resolve_matrices(items)

    problem = replace(
        problem,
        items=items,
        lower=None if is_left_out(lower) else read_value(lower, declared),
        upper=None if is_left_out(upper) else read_value(upper, declared),
    )
    if not is_left_out(point):
        problem = add_point(problem, normalize_text(point), declared)
    return complete_problem(problem)


def is_left_out(argument: str) -> bool:
    return argument.strip().lower() in PLACEHOLDERS


def read_variables(text: str) -> tuple[str, ...]:
    """Return the names in a text such as "x", "x, y", "[x, y]" or "dx"."""
    if is_left_out(text):
        return ()
    names = [name for name in re.split(r"[\s,;\[\](){}'\"]+|\band\b", normalize_text(text)) if name]
    if not all(re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,30}", name) for name in names):
        raise Refusal("The variable must be a name such as x, or names such as x,y. Or leave it out.")
    return tuple(re.sub(r"^d(?=[a-z]$)", "", name) for name in names)


def read_value(text: str, declared: set[str]) -> Node | None:
    """Return the tree of a bound or a point, or None if the text is empty."""
    if not text:
        return None
    value, *more = parse(normalize_text(text), declared)
    if more or value.kind in ("relation", "and", "or", "list", "tuple"):
        raise Refusal(f"A bound or a point is one value, such as 0, pi/2 or oo, not {text[:40]!r}.")
    return value


def rewrite_for_operation(text: str, problem: Problem) -> tuple[str, Problem]:
    """Rewrite the notation whose meaning depends on the operation.

    Return the new text, and the problem with what that notation shows about its operation and variables.
    """
    operation = problem.operation
    may_be_recurrence = operation in ("solve", "ode", "evaluate") and ("=" in text or "rsolve" in text)
    if may_be_recurrence and "'" not in text and (recurrence := read_recurrence(text)):
        return recurrence.text, set_unknowns(problem, "recurrence", recurrence)
    if operation == "ode" or (operation == "solve" and PRIMED_LETTER_PATTERN.search(text)):
        ode = read_ode(text, problem.variables)
        return ode.text, set_unknowns(problem, "ode", ode)

    if operation == "integrate" and "integrate(" not in text:
        text, variables = split_differential(text, problem.variables)
        problem = replace(problem, variables=variables)
    if operation == "evaluate":
        text = LETTER_X_AS_TIMES_PATTERN.sub("*", text)
    if operation not in SOLVING_OPERATIONS:
        text = DEFINITION_PREFIX_PATTERN.sub("", text)
    return text, problem


def set_unknowns(problem: Problem, operation: str, equation: FunctionalEquation) -> Problem:
    return replace(problem, operation=operation, variables=(equation.variable,), unknowns=equation.unknowns)


def split_differential(text: str, variables: tuple[str, ...]) -> tuple[str, tuple[str, ...]]:
    """Return the integrand and the variables of a text that may end in a differential such as dx."""
    text = re.sub(r"^(d[a-z]) ?(/.*)", r"1\2 \1", text)  # dx/x is 1/x dx
    match = TRAILING_DIFFERENTIAL_PATTERN.fullmatch(text)
    if not match:
        return text, variables
    name = match["variable"].strip()
    if variables and variables != (name,):
        raise Refusal(f"The expression ends in d{name}, but the variable is {variables[0]}. Make them agree.")
    return match["integrand"].strip() or "1", (name,)


def find_constants_used_as_variables(text: str, problem: Problem) -> set[str]:
    """Return letters that the text shows to be variables. Otherwise E, e, I and i are constants."""
    # It is given a value, as in e = 3.
    variables = set(re.findall(r"(?:^|[,;] ?)([EIei]) ?=(?!=)", text))
    # It is an index, as in sum(i^2, (i, 1, 4)).
    if re.search(r"sum|prod", text, re.IGNORECASE):
        variables.update(re.findall(r", ?\(?([EIei]) ?,", text))
    if looks_like_physics(text):
        variables.update("E", "I", "i")

    # The operation needs a variable, and there is no better candidate.
    if problem.operation in OPERATIONS_WITH_VARIABLE and not problem.variables:
        letters = set(re.findall(r"(?<![A-Za-z_])[A-Za-z](?![A-Za-z_])", text))
        if problem.operation == "sum" and "i" in letters and letters.isdisjoint("jk"):
            variables.add("i")
        if problem.operation == "solve" and len(letters) == 1 and not re.search(r"\w\w", text):
            variables.update(letters)
    return variables


def looks_like_physics(text: str) -> bool:
    """Whether the text has capital variables, as V = I*R does, and no exponential such as e^(I*t)."""
    words = re.findall(r"(?<![A-Za-z])[A-Z]{1,3}(?![A-Za-z(])", text)
    capitals = set("".join(word for word in words if word != "PI"))
    has_exponential = re.search(r"exp|\b[eE] ?\^ ?[^\d ]", text)
    return bool(capitals - {"E", "I", "C"}) and not has_exponential  # C is a constant of integration


def add_point(problem: Problem, text: str, declared: set[str]) -> Problem:
    """Add the `point` argument. It is one value, perhaps with a side, or "x=1, y=2", or "(1, 2)"."""
    text = text.replace("->", "=")
    side = ""
    if match := ONE_SIDED_POINT_PATTERN.fullmatch(text):
        text, side = match["point"], match["side"]
    if match := re.fullmatch(r"\{(.*:.*)\}", text):  # a dictionary, such as {"x": 1}
        text = re.sub("['\"]", "", match[1]).replace(":", "=")
    parts = parse(text, declared)
    if len(parts) == 1 and parts[0].kind in ("tuple", "list", "and"):
        parts = parts[0].args

    has_names = all(map(is_assignment, parts))
    if len(parts) == 1 and not has_names:
        return replace(problem, point=read_value(text, declared), side=side)
    if problem.operation in ("limit", "series"):
        if len(parts) > 1 or problem.variables not in ((), (parts[0].args[0].text,)):
            raise Refusal(
                f"{problem.operation} takes one variable, and a point for that variable, such as 0."
            )
        name, value = parts[0].args
        return replace(problem, variables=(name.text,), point=value, side=side)
    assignments = parts if has_names else assign_to_variables(problem, parts)
    return add_assignments(problem, assignments)


def assign_to_variables(problem: Problem, values: tuple[Node, ...]) -> tuple[Node, ...]:
    """Turn the point (1, 2) into x = 1, y = 2, in the order of the problem's variables."""
    if len(values) != len(problem.variables) or len(values) < len(problem.items[0].names):
        raise Refusal("Name each value of the point, as in x=1, y=2. Write decimals with a point.")
    pairs = zip(problem.variables, values, strict=True)
    return tuple(make_equation(make_name(variable), value) for variable, value in pairs)


def add_assignments(problem: Problem, assignments: tuple[Node, ...]) -> Problem:
    first_name, first_value = assignments[0].args
    if problem.operation in ("ode", "recurrence") and first_name.text in problem.variables:
        return replace(problem, point=first_value, items=(*problem.items, *assignments[1:]))
    if problem.operation in SOLVING_OPERATIONS:
        return replace(problem, items=(*problem.items, *assignments))
    if problem.operation == "differentiate" and not problem.variables and len(assignments) == 1:
        return replace(problem, variables=(first_name.text,), given=assignments)
    return replace(problem, given=assignments)
