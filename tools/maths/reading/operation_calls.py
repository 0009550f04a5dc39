"""Reads an operation that is written as a SymPy call, such as diff(f, x, 2) or integrate(f, (x, 0, 1))."""

from dataclasses import replace

from ...workers import Refusal
from .problem import Problem
from .tree import Node, as_text
from .vocabulary import OPERATIONS


def is_whole_problem(call: Node, problem: Problem) -> bool:
    """Whether the call states the problem itself, and is not a step to work out before the operation."""
    if call.written_as == "inner":
        return False
    if problem.operation == "evaluate":
        return not problem.point
    if problem.operation == "solve":
        return True
    if call.text != problem.operation:
        return False
    if len(call.args) < 2:
        return True
    # Differentiating diff(f, x) by x repeats the request. Differentiating it by y is a second step.
    variable = call.args[1].args[0] if call.args[1].kind == "tuple" else call.args[1]
    return all(name == variable.text for name in problem.variables)


def problem_from_call(call: Node, outer: Problem | None = None) -> Problem:
    """Return the problem that a call states. What the call leaves out is taken from the `outer` problem."""
    items, args = split_call(call)
    values = flatten(args)
    if call.text == "solve":
        variable_count = len(values)
    elif call.text == "integrate" and len(values) == 2:  # integrate(f, 0, 1)
        variable_count = 0
    else:
        variable_count = 1
    variables, values = values[:variable_count], values[variable_count:]
    if any(variable.kind != "name" for variable in variables):
        raise Refusal(
            f"The second argument of {call.text} must be its variable, not {as_text(variables[0])[:40]}."
        )

    problem = replace(outer, operation=call.text, items=items) if outer else Problem(call.text, items)
    if variables:
        problem = replace(problem, variables=tuple(variable.text for variable in variables))
    return add_values(problem, values)


def split_call(call: Node) -> tuple[tuple[Node, ...], list[Node]]:
    """Return the items that the call operates on, and its other arguments."""
    subject, *args = call.args
    if subject.is_call(*OPERATIONS):
        subject = replace(subject, written_as="inner")
    if call.text == "solve":
        equations = [arg for arg in args if arg.kind == "relation"]
        return (subject, *equations), [arg for arg in args if arg.kind != "relation"]
    if call.text in ("integrate", "differentiate", "sum"):
        # With several variables, diff(f, x, y) is diff(diff(f, x), y).
        for index in reversed(range(2, len(call.args))):
            if starts_another_variable(call, call.args[index]):
                inner_call = replace(call, args=call.args[:index], written_as="inner")
                return (inner_call,), list(call.args[index:])
    return (subject,), args


def starts_another_variable(call: Node, arg: Node) -> bool:
    if arg.kind == "name":
        # The a of integrate(f, x, a, b) is a bound, but the y of integrate(f, x, y) is a variable.
        return call.text == "differentiate" or len(call.args) == 3
    return arg.kind == "tuple"


def flatten(args: list[Node]) -> list[Node]:
    """Replace each tuple or list by its items, so that (x, 0, 1) is the same as x, 0, 1."""
    values: list[Node] = []
    for arg in args:
        if arg.kind in ("tuple", "list"):
            values.extend(arg.args)
        else:
            values.append(arg)
    return values


def add_values(problem: Problem, values: list[Node]) -> Problem:
    """Add the arguments that follow the variable: the bounds, the point, the order or the side."""
    match problem.operation, values:
        case _, []:
            return problem
        case "integrate" | "sum" | "product", [lower, upper]:
            return replace(problem, lower=lower, upper=upper)
        case "differentiate", [order] if order.text.isdigit():
            return replace(problem, order=int(order.text))
        case "series", [point, order] if order.text.isdigit():
            return replace(problem, point=point, order=int(order.text))
        case "limit" | "series", [point]:
            return replace(problem, point=point)
        case "limit", [point, side] if side.kind in ("number", "negate"):
            return replace(problem, point=point, side="-" if side.kind == "negate" else "+")
    raise Refusal(
        f"The arguments of {problem.operation}(...) cannot be read. Use the tool's own arguments instead."
    )
