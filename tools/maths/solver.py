"""From a tool call's arguments to its result: read the problem, work it out, and print the answer."""

import re
from dataclasses import replace
from typing import Any

import sympy as sp

from ..workers import Refusal
from . import functions, operations
from .answers import Answer, CheckVerdict, is_finished, try_simplify
from .odd_roots import make_roots_real_at
from .printing import format_answer, format_conditions
from .reading.arguments import read_problem
from .reading.building import Builder, Expr
from .reading.cautions import Caution, find_cautions
from .reading.completion import complete_problem
from .reading.lookalikes import USE_UNITS, may_be_units
from .reading.operation_calls import problem_from_call
from .reading.problem import Problem
from .reading.spellings import NAMED_FUNCTIONS
from .reading.statement import format_problem, typeset_problem
from .reading.tree import Node
from .reading.vocabulary import SUBPROBLEM_FUNCTIONS
from .solving.conditions import is_ruled_out

# These operations turn one formula into another, as an indefinite integral does too.
SYMBOLIC_OPERATIONS = ("differentiate", "series", "simplify", "expand", "factor")
# A letter after a number that may mean thousand, million or billion, or may be a unit: 50k, 2.5 M, 3m.
MAGNITUDE_SUFFIX_PATTERN = re.compile(r"\d(?:\.\d+)? ?([kKMB]|m(?![\w^]))\b")


def solve(
    operation: str,
    expression: str,
    variable: str = "",
    lower: str = "",
    upper: str = "",
    point: str = "",
    order: int = 0,
) -> dict[str, Any]:
    """Do the work of `math_solver`, inside the worker."""
    if operation == "units":
        from .units.conversion import convert  # Pint is slow to load

        return convert(expression, variable)

    problem = read_problem(operation, expression, variable, lower, upper, point, order)
    cautions: list[Caution] = []
    for item in (*problem.items, *problem.given):
        cautions.extend(find_cautions(item, problem.upper))

    answer = work_out(problem)
    for caution in cautions:
        answer = answer.with_notes(caution.note)
        if caution.blocks_verification:
            verdict = CheckVerdict("unverified", "it may not be what was meant; see the note")
            answer = replace(answer, verdict=verdict)
    if is_plain_arithmetic(problem):
        answer = report_letters_without_values(answer, expression)

    fields = format_answer(answer)
    # The model reads the fields in this order, so the result and how the problem was read come first.
    first_names = [name for name in fields if name in ("result", "holds_for", "decimal")]
    first_fields: dict[str, Any] = {name: fields.pop(name) for name in first_names}
    return {
        **first_fields,
        "read_as": format_problem(problem),
        **fields,
        "_display": {"latex": typeset_problem(problem)},
    }


def is_plain_arithmetic(problem: Problem) -> bool:
    """Whether the problem is to evaluate an expression with no call such as diff(...) or rref(...) in it."""
    if problem.operation != "evaluate":
        return False
    return not any(node.is_call(*SUBPROBLEM_FUNCTIONS) for node in problem.items[0].walk())


def report_letters_without_values(answer: Answer, expression: str) -> Answer:
    """Note the letters left in the result of arithmetic, or refuse if they were probably not variables."""
    letters = sorted(map(str, answer.value.free_symbols))
    if not letters:
        return answer
    if suffix := MAGNITUDE_SUFFIX_PATTERN.search(expression):
        raise Refusal(f"The {suffix[1]} is ambiguous. Write the number in full, and leave out units.")
    note = f"No value was given for {', '.join(letters)}."
    if may_be_units(expression, set(letters)):
        raise Refusal(f"{note} For algebra, use simplify. {USE_UNITS}")
    return answer.with_notes(note)


def work_out(problem: Problem) -> Answer:
    """Return the answer to a problem, including any problems inside it.

    In `2 * integrate(x, (x, 0, 1))`, the integral is an inner problem. It is worked out and checked on its
    own, and its notes and any doubt about it pass to the whole answer.
    """
    inner_answers: dict[Node, Answer] = {}
    values: dict[str, Expr] = {}  # put into the expression before the operation
    values_afterwards: dict[str, Expr] = {}  # put into the result, such as the point of a derivative

    def evaluate_inner_call(call: Node) -> Expr:
        if call not in inner_answers:
            if call.text in NAMED_FUNCTIONS:
                inner_answers[call] = functions.evaluate_call(call, builder)
            else:
                inner_answers[call] = work_out(complete_problem(problem_from_call(call)))
        if isinstance(inner_answers[call].value, list):
            raise Refusal(f"{call.text}(...) gives a list. Work it out first, then use one of its values.")
        return substitute(inner_answers[call], values).value

    is_indefinite_integral = problem.operation == "integrate" and not problem.lower
    is_symbolic = problem.operation in SYMBOLIC_OPERATIONS or is_indefinite_integral
    builder = Builder(values, evaluate_inner_call, real_roots=not is_symbolic)
    for equation in problem.assignments:
        name, value = equation.args
        if name.text in problem.variables and problem.operation != "evaluate":
            values_afterwards[name.text] = builder.build(value)
        else:
            values[name.text] = builder.build(value)

    if problem.items[0].is_call(*NAMED_FUNCTIONS) and problem.operation in ("evaluate", "simplify"):
        answer = substitute(functions.evaluate_call(problem.items[0], builder), values)
    else:
        answer = operations.perform(problem, builder)
    if not problem.unknowns:  # the solvers of ODEs and recurrences put in the point themselves
        answer = substitute(answer, values_afterwards)

    for inner_answer in inner_answers.values():
        conditions = substitute(inner_answer, values).conditions
        answer = answer.with_notes(*inner_answer.notes)
        answer = answer.with_conditions(*carry_conditions(conditions, problem, builder, values_afterwards))
        if inner_answer.verdict.check != "verified":
            answer = replace(answer, verdict=inner_answer.verdict)
    return answer


def carry_conditions(
    conditions: tuple[Expr, ...], problem: Problem, builder: Builder, values: dict[str, Expr]
) -> list[Expr]:
    """Return what the conditions of an inner result mean for the problem around it.

    If the inner integral of a double one holds for x > 0, the outer one must keep to that range.
    """
    conditions = apply_values(conditions, {sp.Symbol(name): value for name, value in values.items()})
    ends = [problem.point] if problem.operation == "limit" else [problem.lower, problem.upper]
    if problem.operation not in ("integrate", "sum", "product", "limit") or not all(ends):
        return list(conditions)

    x = sp.Symbol(problem.variables[0])
    is_discrete = problem.operation in ("sum", "product")
    carried: list[Expr] = []
    for condition in conditions:
        if not condition.has(x):
            carried.append(condition)
        elif is_discrete or not isinstance(condition, sp.Ne):  # One point changes no integral or limit.
            at_ends = condition if is_discrete else condition.replace(sp.Gt, sp.Ge).replace(sp.Lt, sp.Le)
            for end in filter(None, ends):
                carried += apply_values((at_ends,), {x: builder.build(end)})
    return carried


def apply_values(conditions: tuple[Expr, ...], point: dict[Expr, Expr]) -> tuple[Expr, ...]:
    """Put values into conditions, and return those that are still open. Refuse if one is false."""
    if is_ruled_out(conditions, point):
        raise Refusal(
            f"A formula was found only for {format_conditions(conditions)}, which does not hold here. "
            "Write the numbers in place of the letters, or split the range."
        )
    remaining = (condition.subs(point, simultaneous=True) for condition in conditions)
    return tuple(condition for condition in remaining if condition != sp.true)


def substitute(answer: Answer, values: dict[str, Expr]) -> Answer:
    """Put values in place of an answer's letters, and keep the general result as a note."""
    if not values:
        return answer
    point = {sp.Symbol(name): value for name, value in values.items()}
    answer = replace(answer, conditions=apply_values(answer.conditions, point))
    is_list = isinstance(answer.value, list)
    general = sp.Tuple(*answer.value) if is_list else answer.value
    if not general.has(*point):
        return answer

    value = make_roots_real_at(general, [point]).subs(point, simultaneous=True)
    # SymPy gives sign(0) a value, but the derivative of |x|, which is sign(x), has none at 0.
    is_at_jump = any(step.args[0].subs(point) == 0 for step in general.atoms(sp.sign, sp.Heaviside))
    if is_at_jump or not is_finished(value):
        raise Refusal(f"The result, {answer.value}, is undefined at that point. Ask for a one-sided limit.")
    value = [try_simplify(item) for item in value] if is_list else try_simplify(value)
    return replace(answer, value=value, text="", latex="").with_notes(f"At any point it is {answer.value}.")
