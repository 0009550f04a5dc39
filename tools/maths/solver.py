"""From a tool call's arguments to its result: read the problem, work it out, print the answer."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy as sp

from . import functions
from .answers import Answer, Verdict, is_finished, tidy
from .limits import Refusal
from .printing import as_fields
from .reading import statement
from .reading.building import Builder, Expr
from .reading.doubts import USE_UNITS, cautions, may_be_units
from .reading.problem import Problem, from_call, read, settled
from .reading.spellings import NAMED
from .reading.tree import Node
from .reading.vocabulary import WORKED
from .solving import algebra, calculus, equations, integrals, matrices, odes, recurrences, sums

TAKES_MATRICES = ("differentiate", "evaluate", "simplify", "expand", "determinant", "inverse", "eigenvalues")
FORMAL = ("differentiate", "series", "simplify", "expand", "factor")


def solve(
    operation: str,
    expression: str,
    variable: str = "",
    lower: str = "",
    upper: str = "",
    point: str = "",
    order: int = 0,
) -> dict[str, Any]:
    if operation == "units":
        from .units import convert  # Pint is slow to load

        return convert(expression, variable)
    problem = read(operation, expression, variable, lower, upper, point, order)
    doubts = [
        caution for item in (*problem.items, *problem.given) for caution in cautions(item, problem.upper)
    ]
    answer = answer_to(problem).noting(*(note for note, _ in doubts))
    if any(is_strong for _, is_strong in doubts):
        answer = replace(answer, verdict=Verdict("unverified", "it may not be what was meant; see the note"))
    is_plain = problem.operation == "evaluate" and not any(
        n.is_call(*WORKED) for n in problem.items[0].walk()
    )
    if is_plain and (letters := sorted(map(str, answer.value.free_symbols))):
        if match := re.search(r"\d(?:\.\d+)? ?([kKMB]|m(?![\w^]))\b", expression):
            raise Refusal(f"The {match[1]} is ambiguous. Write the number in full, and leave out units.")
        if may_be_units(expression, set(letters)):
            raise Refusal(
                f"No value was given for {', '.join(letters)}. For algebra, use simplify. {USE_UNITS}"
            )
        answer = answer.noting(f"No value was given for {', '.join(letters)}.")
    fields = as_fields(answer)
    return {
        "result": fields.pop("result"),
        "decimal": fields.pop("decimal"),
        "read_as": statement.in_text(problem),
        **fields,
        "_display": {"latex": statement.in_latex(problem)},
    }


def answer_to(problem: Problem) -> Answer:
    inner: dict[Node, Answer] = {}

    def operate(call: Node) -> Expr:
        if call not in inner:
            is_named = call.text in NAMED
            inner[call] = functions.answer(call, builder) if is_named else answer_to(settled(from_call(call)))
        if isinstance(inner[call].value, list):
            raise Refusal(f"{call.text}(...) gives a list. Work it out first, then use one of its values.")
        return at(inner[call], given).value

    given: dict[str, Expr] = {}
    is_formal = problem.operation in FORMAL or (problem.operation == "integrate" and not problem.lower)
    builder = Builder(given, operate, real_roots=not is_formal)
    later: dict[str, Expr] = {}  # the operation's own variable gets its value afterwards
    for name, value in (equation.args for equation in statement.values(problem)):
        is_own = name.text in problem.variables and problem.operation != "evaluate"
        (later if is_own else given)[name.text] = builder.build(value)
    if problem.items[0].is_call(*NAMED) and problem.operation in ("evaluate", "simplify"):
        answer = at(functions.answer(problem.items[0], builder), given)
    else:
        answer = perform(problem, builder)
    answer = answer if problem.unknowns else at(answer, later)
    for part in inner.values():
        answer = answer.noting(*part.notes)
        answer = answer if part.verdict.check == "verified" else replace(answer, verdict=part.verdict)
    return answer


def at(answer: Answer, values: dict[str, Expr]) -> Answer:
    if not values:
        return answer
    point = {sp.Symbol(name): value for name, value in values.items()}
    whole = sp.Tuple(*answer.value) if isinstance(answer.value, list) else answer.value
    if not whole.has(*point):
        return answer
    value = whole.subs(point, simultaneous=True)
    has_corner = any(part.args[0].subs(point) == 0 for part in whole.atoms(sp.sign, sp.Heaviside))
    if has_corner or not is_finished(value):
        raise Refusal(f"The result, {answer.value}, is undefined at that point. Ask for a one-sided limit.")
    value = [tidy(part) for part in value] if isinstance(answer.value, list) else tidy(value)
    return replace(answer, value=value, text="", latex="").noting(f"At any point it is {answer.value}.")


def perform(problem: Problem, builder: Builder) -> Answer:
    symbols = [sp.Symbol(name) for name in problem.variables]
    lower, upper, point = (
        builder.build(part) if part else None for part in (problem.lower, problem.upper, problem.point)
    )
    if problem.operation == "solve":
        return equations.solve(problem.items, builder, symbols, lower, upper)
    if problem.operation == "ode":
        return odes.solve(problem.items, problem.unknowns, symbols[0], point)
    if problem.operation == "recurrence":
        return recurrences.solve(problem.items, problem.unknowns[0], symbols[0], point)
    node = problem.items[0]
    if node.kind == "relation" and problem.operation != "evaluate":
        if node.args[1].text != "0":
            raise Refusal(
                f"{problem.operation} takes an expression, not an equation. Use solve, or one side."
            )
        node = node.args[0]
    f = builder.build(node)
    is_scalar = isinstance(f, sp.Expr) and not f.is_Matrix
    if (
        not is_scalar
        and problem.operation != "evaluate"
        and not (f.is_Matrix and problem.operation in TAKES_MATRICES)
    ):
        raise Refusal(f"{problem.operation} takes one expression. Write decimals with a point, such as 1.5.")
    match problem.operation:
        case "evaluate":
            known = (part for part in outermost(node) if part.is_call(*WORKED) or part.text in builder.values)
            return algebra.evaluate(f, node, {part: builder.build(part) for part in known})
        case "differentiate":
            answer = calculus.differentiate(f, symbols[0], problem.order)
            for symbol in symbols[1:]:
                earlier, answer = answer.verdict, calculus.differentiate(answer.value, symbol, problem.order)
                answer = answer if earlier.check == "verified" else replace(answer, verdict=earlier)
            return answer
        case "integrate":
            return integrals.integrate(f, symbols[0], lower, upper)
        case "limit":
            return calculus.limit(f, symbols[0], point, problem.side)
        case "series":
            return calculus.series(f, symbols[0], point, problem.order)
        case "sum":
            return sums.total(f, symbols[0], lower, upper)
        case "product":
            return sums.product(f, symbols[0], lower, upper)
        case "simplify":
            return algebra.simplify(f)
        case "expand":
            return algebra.expand(f)
        case "factor":
            return algebra.factor(f)
        case "determinant":
            return matrices.determinant(matrices.square(f))
        case "inverse":
            return matrices.inverse(matrices.square(f))
    return matrices.eigenvalues(matrices.square(f))


def outermost(node: Node) -> Iterator[Node]:
    """The names and inner operations of a tree, without looking inside the operations."""
    if node.kind == "name" or node.is_call(*WORKED):
        yield node
    else:
        for arg in node.args:
            yield from outermost(arg)
