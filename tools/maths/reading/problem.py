"""A tool call's arguments, read into one problem: what to do, to what, and in which variable."""

import re
from dataclasses import dataclass, replace

from ..limits import HIGHEST_ORDER, Refusal
from .doubts import refuse_lookalikes, refuse_unclear
from .matrices import is_matrix, with_matrices
from .odes import read_ode
from .parser import parse
from .recurrences import read_recurrence
from .spellings import NAMED
from .text import clean
from .tree import Node, as_text, call, number
from .vocabulary import OPERATIONS

NEEDS_VARIABLE = ("differentiate", "integrate", "limit", "series", "sum", "product", "solve")
SOLVING = ("solve", "ode", "recurrence")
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
    unknowns: tuple[str, ...] = ()  # the functions of an ODE, or the sequence of a recurrence


def read(
    operation: str, expression: str, variable: str, lower: str, upper: str, point: str, order: int
) -> Problem:
    refuse_lookalikes(expression)
    if operation == "evaluate" and not point and not re.fullmatch(r"(?!pi$)\w+", variable):
        variable = ""  # small models fill it in for plain arithmetic
    text, variables = clean(expression), read_variables(variable)
    lower, upper, point = ("" if part.strip().lower() in LEFT_OUT else part for part in (lower, upper, point))
    unknowns: tuple[str, ...] = ()
    may_recur = operation in ("solve", "ode", "evaluate") and ("=" in text or "rsolve" in text)
    if may_recur and "'" not in text and (recurrence := read_recurrence(text)):
        operation, (text, variables, unknowns) = "recurrence", recurrence
    elif operation == "ode" or (operation == "solve" and re.search(r"(?<![\w'])[A-Za-z]'+(?![\w'])", text)):
        operation, (text, variables, unknowns) = "ode", read_ode(text, variables)
    elif operation == "integrate" and "integrate(" not in text:
        text, variables = without_differential(text, variables)
    elif operation == "evaluate":
        text = re.sub(r"(?<=[\d)%]) [xX] (?=[\d(.])|(?<=\d)[xX](?=\d)", "*", text)
    if operation not in SOLVING:  # f(x) = ..., or y = ... unless that defines y implicitly
        text = re.sub(r"^(?:[A-Za-z] ?\([A-Za-z, ]+\)|y(?!.*y)) ?=(?!=)(?=.*[A-Za-z])", "", text)
    refuse_unclear(text)
    declared = {*variables, *letters_meant_as_variables(text, operation, variables)}
    items = parse(text, declared, unknowns)
    items = with_matrices(items) if "[" in text or "^T" in text or "{T}" in text else items
    low, high = (read_value(part, declared) for part in (lower, upper))
    problem = Problem(operation, items, variables, low, high, order=order, unknowns=unknowns)
    return settled(with_point(problem, clean(point), declared) if point else problem)


def with_point(problem: Problem, text: str, declared: set[str]) -> Problem:
    """A point is a value, perhaps with a side, or several: x=1, y=2, or (1, 2) for the variables x,y."""
    text, side = text.replace("->", "="), ""
    if match := re.fullmatch(r"(.+?)\^?[({]?([+-])[)}]?", text):
        text, side = match.groups()
    text = re.sub(r"^\{(.*:.*)\}$", lambda pairs: re.sub("['\"]", "", pairs[1]).replace(":", "="), text)
    parts = parse(text, declared)
    parts = parts[0].args if len(parts) == 1 and parts[0].kind in ("tuple", "list", "and") else parts
    is_named, takes_one = all(map(is_assignment, parts)), problem.operation in ("limit", "series")
    if len(parts) == 1 and not is_named:
        return replace(problem, point=read_value(text, declared), side=side)
    if takes_one and len(parts) == 1 and problem.variables in ((), (parts[0].args[0].text,)):
        return replace(problem, variables=(parts[0].args[0].text,), point=parts[0].args[1], side=side)
    if takes_one:
        raise Refusal(f"{problem.operation} takes one variable, and a point for that variable, such as 0.")
    if not is_named:
        if len(parts) != len(problem.variables) or len(parts) < len(problem.items[0].names):
            raise Refusal("Name each value of the point, as in x=1, y=2. Write decimals with a point.")
        names = (Node("name", text=name) for name in problem.variables)
        parts = tuple(Node("relation", pair, "=") for pair in zip(names, parts, strict=True))
    if problem.operation in ("ode", "recurrence") and parts[0].args[0].text in problem.variables:
        problem, parts = replace(problem, point=parts[0].args[1]), parts[1:]
    if problem.operation in SOLVING:
        return replace(problem, items=(*problem.items, *parts))
    if problem.operation == "differentiate" and not problem.variables and len(parts) == 1:
        problem = replace(problem, variables=(parts[0].args[0].text,))
    return replace(problem, given=parts)


def read_variables(text: str) -> tuple[str, ...]:
    if text.strip().lower() in LEFT_OUT:
        return ()
    names = [name for name in re.split(r"[\s,;\[\](){}'\"]+|\band\b", clean(text)) if name]
    if not all(re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,30}", name) for name in names):
        raise Refusal("The variable must be a name such as x, or names such as x,y. Or leave it out.")
    return tuple(re.sub(r"^d(?=[a-z]$)", "", name) for name in names)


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
    if problem.operation not in SOLVING and rest and all(map(is_assignment, problem.items[:-1])):
        first, *rest = sorted(problem.items, key=is_assignment)  # a = 2; b = 3; a*b
    if problem.operation == "differentiate" and first.kind == "relation":
        return implicit(replace(problem, items=(first,), given=(*problem.given, *rest)))
    if not rest and first.is_call(*OPERATIONS) and is_restated(problem, first):
        return settled(from_call(first, problem))
    if problem.operation == "solve" and not rest and first.is_call(*NAMED):
        problem = replace(problem, operation="evaluate", variables=())
    if problem.operation == "evaluate" and all(item.kind in ("relation", "and") for item in problem.items):
        problem = replace(problem, operation="solve") if first.names else problem
    if problem.operation not in SOLVING:
        if not all(is_assignment(item) for item in rest):
            raise Refusal("Give one expression. Write decimals with a point (1.5), and a list as [1, 2].")
        problem = replace(problem, items=(first,), given=(*problem.given, *rest))
    elif not rest and first.kind in ("list", "tuple", "and"):
        problem = replace(problem, items=first.args)
    if problem.operation in NEEDS_VARIABLE or (problem.operation == "evaluate" and problem.point):
        problem = replace(problem, variables=variables_of(problem))
    if not 0 <= problem.order <= HIGHEST_ORDER:
        raise Refusal(f"The order must be from 1 to the limit of {HIGHEST_ORDER}.")
    refuse_unused(problem)
    needs_bounds = problem.operation in ("sum", "product")
    if (needs_bounds or problem.operation == "integrate") and [problem.lower, problem.upper].count(
        None
    ) not in ((0,) if needs_bounds else (0, 2)):
        raise Refusal("Give both lower and upper, such as 1 and oo.")
    if problem.operation == "limit" and not problem.point:
        raise Refusal("Give the point of the limit, such as 0, 0+ or oo.")
    if problem.operation == "series":
        return replace(problem, point=problem.point or number(0), order=problem.order or 6)
    if problem.operation == "differentiate":  # x,y with order 2 is one mixed derivative
        return replace(problem, order=1 if problem.order in (0, len(problem.variables)) else problem.order)
    return problem


def implicit(problem: Problem) -> Problem:
    """The derivative of an equation is that of one of its variables by the other."""
    (equation,), x = problem.items, (problem.variables or ("x",))[0]
    others = [name for name in equation.names if name != x]
    subject = equation.args[0].text if is_assignment(equation) else "y"
    y = subject if subject in others else others[0] if len(others) == 1 else ""
    if not others and equation.args[1].text == "0":
        return settled(replace(problem, items=equation.args[:1]))
    if (
        not y
        or x not in equation.names
        or len(problem.variables) > 1
        or (x == "t" and len(others) > 1 and y == "y")
    ):
        raise Refusal("For the derivative of y by x in an equation, evaluate idiff(equation, y, x).")
    names = (Node("name", text=name) for name in (y, x))
    derivative = call("idiff", equation, *names, number(problem.order or 1))
    return settled(replace(problem, operation="evaluate", items=(derivative,), variables=(x,)))


def refuse_unused(problem: Problem) -> None:
    """Small models fill in every argument for plain arithmetic. Elsewhere, one that is dropped was meant."""
    operation, names = problem.operation, problem.items[0].names
    if operation == "evaluate" and names and (problem.lower or problem.upper):
        raise Refusal(
            "evaluate takes no lower or upper. Put them in the expression, or use integrate or sum."
        )
    if operation == "integrate" and problem.order > 1:
        raise Refusal(
            "integrate takes no order. For a double integral, evaluate integrate(f, (x, 0, 1), (y, 0, 2))."
        )
    if operation == "differentiate" and len(problem.variables) > 1:
        if problem.order not in (0, 1, len(problem.variables)):
            raise Refusal(
                "List each variable as often as it is used, such as x,x,y, and leave out the order."
            )
        if problem.point and len(set(problem.variables)) > 1:
            raise Refusal("Name each value of the point, as in x=1, y=2.")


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
        is_square = len(names) <= len(problem.items) or (
            not problem.variables and any(map(is_matrix, problem.items[0].args))
        )
        if is_square and names:
            return tuple(dict.fromkeys([*(name for name in problem.variables if name in names), *names]))
    if len(problem.variables) > 1 and problem.operation not in ("solve", "differentiate"):
        raise Refusal(f"{problem.operation} takes one variable at a time.")
    if problem.variables:
        if problem.variables[0] not in names and problem.variables[0].swapcase() in names:
            raise Refusal("The variable is in one case and the expression in the other. Write both alike.")
        if len(word := problem.variables[0]) > 1 and word not in names and set(word) <= set(names):
            raise Refusal(f"Put commas between the variables: {','.join(word)}.")
        return tuple(dict.fromkeys(problem.variables)) if problem.operation == "solve" else problem.variables
    taken = {name for bound in (problem.lower, problem.upper) if bound for name in bound.names}
    names = [name for name in names if name not in taken]
    if len(names) > 1 and ("x" not in names or {"y", "z", "t"} & set(names)):
        raise Refusal(f"Say which variable to use: {' or '.join(names)}.")
    if not names and problem.operation == "solve":
        raise Refusal("There is no variable to solve for. For arithmetic, use evaluate.")
    return (names[0] if len(names) == 1 else "k" if problem.operation == "sum" and not names else "x",)
