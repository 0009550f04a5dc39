"""A tool call's arguments, read into one problem: what to do, to what, and in which variable."""

import re
from dataclasses import dataclass, replace

from ..limits import HIGHEST_ORDER, Refusal
from .odes import read_ode
from .parser import parse
from .text import clean
from .tree import Node, as_text, number
from .vocabulary import OPERATIONS

NEEDS_VARIABLE = ("differentiate", "integrate", "limit", "series", "sum", "product", "solve")
LEFT_OUT = ("", "none", "null", "n/a")


@dataclass(frozen=True)
class Problem:
    operation: str
    items: tuple[Node, ...]
    variables: tuple[str, ...] = ()
    lower: Node | None = None
    upper: Node | None = None
    point: Node | None = None
    side: str = ""  # of a limit: +, - or both
    order: int = 0
    given: tuple[Node, ...] = ()  # equations such as x = 3, to put into the result
    unknowns: tuple[str, ...] = ()  # the functions of an ODE


def read(
    operation: str, expression: str, variable: str, lower: str, upper: str, point: str, order: int
) -> Problem:
    if operation == "evaluate" and not point and not re.fullmatch(r"(?!pi$)\w+", variable):
        variable = ""  # small models fill it in for plain arithmetic
    text, variables = clean(expression), read_variables(variable)
    lower, upper, point = ("" if part.strip().lower() in LEFT_OUT else part for part in (lower, upper, point))
    unknowns: tuple[str, ...] = ()
    if operation == "ode" or (operation == "solve" and re.search(r"(?<![\w'])[A-Za-z]'+(?![\w'])", text)):
        operation, (text, variables, unknowns) = "ode", read_ode(text, variables)
    elif operation == "integrate" and "integrate(" not in text:
        text, variables = without_differential(text, variables)
    elif operation == "evaluate":
        text = re.sub(r"(?<=[\d)%]) [xX] (?=[\d(.])|(?<=\d)[xX](?=\d)", "*", text)
    if operation not in ("solve", "ode"):
        text = re.sub(r"^(?:[A-Za-z] ?\([A-Za-z, ]+\)|y) ?=(?!=)(?=.*[A-Za-z])", "", text)  # f(x) = ...
    declared = {*variables, *letters_meant_as_variables(text, operation, variables)}
    items = parse(text, declared, unknowns)
    point, side = (clean(point).split("=")[-1].split("->")[-1].strip(), "") if point else ("", "")
    if match := re.fullmatch(r"(.+?)\^?[({]?([+-])[)}]?", point):
        point, side = match.groups()
    low, high, at = (read_value(part, declared) for part in (lower, upper, point))
    return settled(Problem(operation, items, variables, low, high, at, side, order, unknowns=unknowns))


def read_variables(text: str) -> tuple[str, ...]:
    if text.strip().lower() in LEFT_OUT:
        return ()
    names = [name for name in re.split(r"[\s,;\[\](){}'\"]+|\band\b", clean(text)) if name]
    if not all(re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,30}", name) for name in names):
        raise Refusal("The variable must be a name such as x, or names such as x,y. Or leave it out.")
    return tuple(dict.fromkeys(re.sub(r"^d(?=[a-z]$)", "", name) for name in names))


def read_value(text: str, declared: set[str]) -> Node | None:
    if not text:
        return None
    value, *more = parse(clean(text), declared)
    if more or value.kind in ("relation", "and", "or", "list", "tuple"):
        raise Refusal(f"A bound or a point is one value, such as 0, pi/2 or oo, not {text[:40]!r}.")
    return value


def without_differential(text: str, variables: tuple[str, ...]) -> tuple[str, tuple[str, ...]]:
    text = re.sub(r"^(d[a-z]) ?(/.*)", r"1\2 \1", text)  # dx/x
    match = re.fullmatch(r"(.*?)(?<![+/^-])(?<![+/^-] )\*? ?d([a-z]| ?theta| ?phi)", text)
    if not match:
        return text, variables
    if variables not in ((), (name := match[2].strip(),)):
        raise Refusal(f"The expression ends in d{name}, but the variable is {variables[0]}. Make them agree.")
    return match[1].strip() or "1", (name,)


def letters_meant_as_variables(text: str, operation: str, variables: tuple[str, ...]) -> set[str]:
    """E, I, e and i are constants, except where the text shows otherwise, as in V = I*R or a sum over i."""
    letters = set(re.findall(r"(?<![A-Za-z_])[A-Za-z](?![A-Za-z_])", text))
    meant = set(re.findall(r"(?:^|[,;] ?)([EIei]) ?=(?!=)", text))
    meant |= set(re.findall(r", ?\(?([EIei]) ?,", text)) if re.search(r"sum|prod", text, re.I) else set()
    capitals = "".join(
        word for word in re.findall(r"(?<![A-Za-z])[A-Z]{1,3}(?![A-Za-z(])", text) if word != "PI"
    )
    if set(capitals) - {"E", "I", "C"} and not re.search(r"exp|\b[eE] ?\^ ?[^\d ]", text):
        meant |= {"E", "I", "i"}
    if operation in NEEDS_VARIABLE and not variables:
        meant |= letters & {"i"} if operation == "sum" and not letters & {"k", "j"} else set()
        meant |= (
            letters if len(letters) == 1 and operation == "solve" and not re.search(r"\w\w", text) else set()
        )
    return meant


def settled(problem: Problem) -> Problem:
    """The problem with everything that was left unsaid filled in, or a refusal that asks for it."""
    first, *rest = problem.items
    if not rest and first.is_call(*OPERATIONS) and is_restated(problem, first):
        return settled(from_call(first, problem))
    if problem.operation == "evaluate" and all(item.kind in ("relation", "and") for item in problem.items):
        problem = replace(problem, operation="solve") if first.names else problem
    if problem.operation not in ("solve", "ode"):
        if not all(is_assignment(item) for item in rest):
            raise Refusal("Give one expression. Write decimals with a point (1.5), and a list as [1, 2].")
        problem = replace(problem, items=(first,), given=(*problem.given, *rest))
    elif not rest and first.kind in ("list", "tuple", "and"):
        problem = replace(problem, items=first.args)
    if problem.operation in NEEDS_VARIABLE or (problem.operation == "evaluate" and problem.point):
        problem = replace(problem, variables=variables_of(problem))
    if not 0 <= problem.order <= HIGHEST_ORDER:
        raise Refusal(f"The order must be from 1 to the limit of {HIGHEST_ORDER}.")
    needs_bounds = problem.operation in ("sum", "product")
    if (needs_bounds or problem.operation == "integrate") and [problem.lower, problem.upper].count(
        None
    ) not in ((0,) if needs_bounds else (0, 2)):
        raise Refusal("Give both lower and upper, such as 1 and oo.")
    if problem.operation == "limit" and not problem.point:
        raise Refusal("Give the point of the limit, such as 0, 0+ or oo.")
    if problem.operation == "series":
        return replace(problem, point=problem.point or number(0), order=problem.order or 6)
    return replace(problem, order=problem.order or 1) if problem.operation == "differentiate" else problem


def is_restated(problem: Problem, call: Node) -> bool:
    """Whether the call is the whole problem, as opposed to something to work out first."""
    if call.written == "inner":
        return False
    if problem.operation == "evaluate":
        return not problem.point
    if problem.operation == "solve":
        return True
    names = {arg.args[0].text if arg.kind == "tuple" else arg.text for arg in call.args[1:2]}
    return call.text == problem.operation and (not names or set(problem.variables) <= names)


def is_assignment(node: Node) -> bool:
    return node.kind == "relation" and node.text == "=" and node.args[0].kind == "name"


def from_call(call: Node, outer: Problem | None = None) -> Problem:
    """SymPy's spellings, such as diff(f, x, 2), integrate(f, (x, 0, 1)) and limit(f, x, 0)."""
    subject, *rest = call.args
    subject = replace(subject, written="inner") if subject.is_call(*OPERATIONS) else subject
    problem = replace(outer or Problem("", ()), operation=call.text, items=(subject,))
    if call.text in ("integrate", "differentiate", "sum"):
        later = [index for index, arg in enumerate(rest) if index and starts_a_variable(call, arg)]
        if later:  # the last variable applies to the result of all the others
            inner = replace(call, args=call.args[: later[-1] + 1], written="inner")
            problem, rest = replace(problem, items=(inner,)), rest[later[-1] :]
    if call.text == "solve":
        equations = [arg for arg in rest if arg.kind == "relation"]
        rest = [arg for arg in rest if arg not in equations]
        problem = replace(problem, items=(subject, *equations))
    values = [part for arg in rest for part in (arg.args if arg.kind in ("tuple", "list") else (arg,))]
    count = len(values) if call.text == "solve" else len(values) not in (0, 2) or call.text != "integrate"
    names, values = values[:count], values[count:]
    if any(name.kind != "name" for name in names):
        raise Refusal(
            f"The second argument of {call.text} must be its variable, not {as_text(names[0])[:40]}."
        )
    problem = replace(problem, variables=tuple(name.text for name in names) or problem.variables)
    match call.text, values:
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
    raise Refusal(f"The arguments of {call.text}(...) cannot be read. Use the tool's own arguments instead.")


def starts_a_variable(call: Node, arg: Node) -> bool:
    return arg.kind == "tuple" or (
        arg.kind == "name" and (call.text == "differentiate" or len(call.args) == 3)
    )


def variables_of(problem: Problem) -> tuple[str, ...]:
    names = sorted({name for item in problem.items for name in item.names})
    if problem.operation == "solve":
        if problem.variables and not set(problem.variables) & set(names):
            if len(names) != 1:
                raise Refusal(
                    f"There is no {problem.variables[0]} to solve for. For arithmetic, use evaluate."
                )
            return tuple(names)
        is_square = len(names) <= len(problem.items)
        if is_square and names:
            return tuple(dict.fromkeys([*(name for name in problem.variables if name in names), *names]))
    if len(problem.variables) > 1 and problem.operation not in ("solve", "differentiate"):
        raise Refusal(f"{problem.operation} takes one variable at a time.")
    if problem.variables:
        if problem.variables[0] not in names and problem.variables[0].swapcase() in names:
            raise Refusal("The variable is in one case and the expression in the other. Write both alike.")
        return problem.variables
    taken = {name for bound in (problem.lower, problem.upper) if bound for name in bound.names}
    names = [name for name in names if name not in taken]
    if len(names) > 1 and ("x" not in names or {"y", "z", "t"} & set(names)):
        raise Refusal(f"Say which variable to use: {' or '.join(names)}.")
    if not names and problem.operation == "solve":
        raise Refusal("There is no variable to solve for. For arithmetic, use evaluate.")
    return (names[0] if len(names) == 1 else "k" if problem.operation == "sum" and not names else "x",)
