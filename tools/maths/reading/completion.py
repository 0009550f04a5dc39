"""Fills in what a problem leaves unsaid, such as its variable, and refuses arguments that do not fit."""

from dataclasses import replace

from ...workers import Refusal
from ..limits import MAX_ORDER
from .matrices import is_matrix
from .operation_calls import is_whole_problem, problem_from_call
from .problem import OPERATIONS_WITH_VARIABLE, SOLVING_OPERATIONS, Problem
from .spellings import NAMED_FUNCTIONS
from .tree import Node, is_assignment, make_call, make_name, make_number
from .vocabulary import OPERATIONS

DEFAULT_SERIES_ORDER = 6


def complete_problem(problem: Problem) -> Problem:
    """Return the problem ready to be worked out, or raise a Refusal that asks for what is missing."""
    first, *rest = problem.items
    if problem.operation not in SOLVING_OPERATIONS and all(map(is_assignment, problem.items[:-1])):
        first, *rest = sorted(problem.items, key=is_assignment)  # in "a = 2; b = 3; a*b", a*b comes first
    if problem.operation == "differentiate" and first.kind == "relation":
        return complete_implicit_derivative(replace(problem, items=(first,), given=(*problem.given, *rest)))
    if not rest and first.is_call(*OPERATIONS) and is_whole_problem(first, problem):
        return complete_problem(problem_from_call(first, problem))

    problem = correct_operation(problem, first)
    if problem.operation not in SOLVING_OPERATIONS:
        if not all(map(is_assignment, rest)):
            raise Refusal("Give one expression. Write decimals with a point (1.5), and a list as [1, 2].")
        problem = replace(problem, items=(first,), given=(*problem.given, *rest))
    elif not rest and first.kind in ("list", "tuple", "and"):
        problem = replace(problem, items=first.args)

    if problem.operation in OPERATIONS_WITH_VARIABLE or (problem.operation == "evaluate" and problem.point):
        problem = replace(problem, variables=choose_variables(problem))
    refuse_unused_arguments(problem)
    refuse_missing_arguments(problem)
    return add_defaults(problem)


def correct_operation(problem: Problem, first: Node) -> Problem:
    """Models mix up solve and evaluate. Choose the one that fits the expression."""
    if problem.operation == "solve" and len(problem.items) == 1 and first.is_call(*NAMED_FUNCTIONS):
        return replace(problem, operation="evaluate", variables=())
    has_only_relations = all(item.kind in ("relation", "and") for item in problem.items)
    if problem.operation == "evaluate" and has_only_relations and first.names:
        return replace(problem, operation="solve")
    return problem


def complete_implicit_derivative(problem: Problem) -> Problem:
    """Read the derivative of an equation, such as x^2 + y^2 = 25, as dy/dx."""
    (equation,) = problem.items
    left, right = equation.args
    independent = problem.variables[0] if problem.variables else "x"
    other_names = [name for name in equation.names if name != independent]
    if not other_names and right.text == "0":  # the "= 0" is only a habit
        return complete_problem(replace(problem, items=(left,)))

    dependent = left.text if is_assignment(equation) else "y"
    if dependent not in other_names and len(other_names) == 1:
        dependent = other_names[0]
    # In a problem of related rates, every other variable may depend on t.
    may_be_related_rates = independent == "t" and dependent == "y" and len(other_names) > 1
    has_both = dependent in other_names and independent in equation.names
    if not has_both or len(problem.variables) > 1 or may_be_related_rates:
        raise Refusal("For the derivative of y by x in an equation, evaluate idiff(equation, y, x).")
    order = make_number(problem.order or 1)
    call = make_call("idiff", equation, make_name(dependent), make_name(independent), order)
    return complete_problem(replace(problem, operation="evaluate", items=(call,), variables=(independent,)))


def choose_variables(problem: Problem) -> tuple[str, ...]:
    names = sorted({name for item in problem.items for name in item.names})
    if problem.operation == "solve":
        return choose_variables_to_solve_for(problem, names)
    if not problem.variables:
        return (infer_variable(problem, names),)
    if len(problem.variables) > 1 and problem.operation != "differentiate":
        raise Refusal(f"{problem.operation} takes one variable at a time.")
    refuse_mistyped_variable(problem.variables[0], names)
    return problem.variables


def choose_variables_to_solve_for(problem: Problem, names: list[str]) -> tuple[str, ...]:
    if problem.variables and set(problem.variables).isdisjoint(names):
        if len(names) == 1:
            return (names[0],)
        raise Refusal(f"There is no {problem.variables[0]} to solve for. For arithmetic, use evaluate.")

    # With an equation for each name, all the names are solved for, the requested ones first.
    is_matrix_equation = not problem.variables and any(map(is_matrix, problem.items[0].args))
    if names and (len(names) <= len(problem.items) or is_matrix_equation):
        requested = [name for name in problem.variables if name in names]
        return tuple(dict.fromkeys([*requested, *names]))
    if not problem.variables:
        return (infer_variable(problem, names),)
    refuse_mistyped_variable(problem.variables[0], names)
    return tuple(dict.fromkeys(problem.variables))


def refuse_mistyped_variable(variable: str, names: list[str]) -> None:
    """Refuse X where the expression has x, and xy where it has x and y."""
    if variable in names:
        return
    if variable.swapcase() in names:
        raise Refusal("The variable is in one case and the expression in the other. Write both alike.")
    if len(variable) > 1 and set(variable) <= set(names):
        raise Refusal(f"Put commas between the variables: {','.join(variable)}.")


def infer_variable(problem: Problem, names: list[str]) -> str:
    """Return the variable of a problem that names none: its only one, or x among letters such as a and b."""
    for bound in (problem.lower, problem.upper):
        if bound:  # the n of a sum from 1 to n is not its index
            names = [name for name in names if name not in bound.names]
    if len(names) == 1:
        return names[0]
    if names:
        if "x" in names and set(names).isdisjoint("yzt"):
            return "x"
        raise Refusal(f"Say which variable to use: {' or '.join(names)}.")
    if problem.operation == "solve":
        raise Refusal("There is no variable to solve for. For arithmetic, use evaluate.")
    return "k" if problem.operation == "sum" else "x"


def refuse_unused_arguments(problem: Problem) -> None:
    """Refuse an argument that the operation cannot use, because ignoring it would answer another question."""
    if not 0 <= problem.order <= MAX_ORDER:
        raise Refusal(f"The order must be from 1 to the limit of {MAX_ORDER}.")
    # Plain arithmetic is let through, because small models fill in every argument for it.
    if problem.operation == "evaluate" and problem.items[0].names and (problem.lower or problem.upper):
        raise Refusal(
            "evaluate takes no lower or upper. Put them in the expression, or use integrate or sum."
        )
    if problem.operation == "integrate" and problem.order > 1:
        raise Refusal(
            "integrate takes no order. For a double integral, evaluate integrate(f, (x, 0, 1), (y, 0, 2))."
        )
    if problem.operation == "differentiate" and len(problem.variables) > 1:
        if problem.order not in (0, 1, len(problem.variables)):
            raise Refusal(
                "List each variable as often as it is used, such as x,x,y, and leave out the order."
            )
        if problem.point and len(set(problem.variables)) > 1:
            raise Refusal("Name each value of the point, as in x=1, y=2.")


def refuse_missing_arguments(problem: Problem) -> None:
    is_definite_integral = problem.operation == "integrate" and (problem.lower or problem.upper)
    needs_bounds = is_definite_integral or problem.operation in ("sum", "product")
    if needs_bounds and not (problem.lower and problem.upper):
        raise Refusal("Give both lower and upper, such as 1 and oo.")
    if problem.operation == "limit" and not problem.point:
        raise Refusal("Give the point of the limit, such as 0, 0+ or oo.")


def add_defaults(problem: Problem) -> Problem:
    if problem.operation == "series":
        point = problem.point or make_number(0)
        return replace(problem, point=point, order=problem.order or DEFAULT_SERIES_ORDER)
    # The variables x,y with order 2 mean one mixed derivative: once by x and once by y.
    if problem.operation == "differentiate" and problem.order in (0, len(problem.variables)):
        return replace(problem, order=1)
    return problem
