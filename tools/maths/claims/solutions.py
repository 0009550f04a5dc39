"""Verdicts where the result is a set: the roots of equations, an inequality's range, or an ODE's family."""

import re
from itertools import permutations
from operator import methodcaller

import sympy as sp

from ..reading.building import Builder, Expr
from ..reading.parser import parse
from . import Verdict
from .spans import bare, both_signs, split
from .values import Value, agree, entries, every, tree, value

ZERO = Value(sp.S.Zero)
INTERVAL = re.compile(r"(?:\w+ ?∈ ?)?([(\[])(.+),(.+)([)\]])")


def of_roots(clauses: list[list[str]], roots: list[Value], unknowns: list[str], equations: str) -> Verdict:
    """All of the roots are the same as the result, and some of them are a step."""
    symbols = [sp.Symbol(name) for name in unknowns]
    known = {symbol for root in roots for symbol in root.expr.free_symbols}
    names = [*unknowns, *map(str, known)]
    if re.fullmatch(r"(?:\w∈)?(?:emptyset|nothing|∅)", bare(clauses[-1][-1])):
        return "differs" if roots else "same"
    if not (given := assignments(clauses, unknowns, names, known)):
        first, *rest = (value(side, names) for side in clauses[-1])
        return "step" if all(holds(first, side, roots, symbols) for side in rest or [ZERO]) else None
    if len({len(each) for each in given.values()}) > 1:
        return None
    wanted = [[root.parts()[unknowns.index(name)] for name in given] for root in roots]
    claimed = list(zip(*given.values(), strict=True))
    table = [[every(map(agree, claim, root)) for root in wanted] for claim in claimed]
    if all(any(row) for row in table):
        return "same" if len(given) == len(unknowns) and all(map(any, zip(*table, strict=True))) else "step"
    strays = [claim for claim, row in zip(claimed, table, strict=True) if set(row) <= {False}]
    if known & set(symbols) or not strays or len(claimed) > len(roots) + 1:  # or a list of candidates
        return None
    # The list may not be complete, as with sin(x) = 1/2, so a stray value must also fail the equations.
    if not equations:
        return "differs"
    if len(clauses) == 1 and clauses[0][0] in re.findall(r"[\d.]+", equations):
        return None  # a coefficient
    sides = [[value(side, names) for side in each.split(" = ")] for each in split(equations, ",")]
    gaps = [left.expr - right.expr for left, right in sides if left and right]
    if len(given) < len(unknowns):
        return "differs" if all(gap.is_polynomial(*symbols) for gap in gaps) else None
    fails = (fails_at(gap, dict(zip(given, claim, strict=True))) for gap in gaps for claim in strays)
    return "differs" if any(fails) else None


def assignments(
    clauses: list[list[str]], unknowns: list[str], names: list[str], known: set[Expr]
) -> dict[str, list[Value]]:
    """The values that the closing clauses give to each unknown, as in x = 2, 3 or (x, y) = (2, 1)."""
    given: dict[str, list[Value]] = {}
    owners = unknowns
    for sides in clauses:
        *labels, last = [part.strip() for side in sides for part in side.split("∈")]
        if labels:
            written = bare(labels[0]).split(",")
            owners = [name if name in unknowns else name.rstrip("0123456789") for name in written]
        is_set = last.startswith("{") and len(split(last[1:-1], ",")) > 1
        texts = [text for item in (split(last[1:-1], ",") if is_set else [last]) for text in both_signs(item)]
        found = [each for text in texts if (each := value(text, names)) and each.expr.free_symbols <= known]
        fits = all(len(entries(each.expr)) == len(owners) and not each.expr.is_Relational for each in found)
        middle = [each for side in labels[1:] for text in both_signs(side) if (each := value(text, names))]
        numbers = [each for each in middle if each.expr.is_number]
        if numbers and any(all(agree(number, each) is False for number in numbers) for each in found):
            return {}  # the chain contradicts itself
        if len(found) < len(texts) or not fits or not set(owners) <= set(unknowns):
            if given and not labels:
                return {}  # part of the list cannot be read
            given, owners = {}, []
            continue
        for i, name in enumerate(owners):
            given.setdefault(name, []).extend(each.parts()[i] for each in found)
    return given


def fails_at(gap: Expr, point: dict[str, Value]) -> bool:
    exact = {sp.Symbol(name): each.expr for name, each in point.items()}
    nudged = (gap.subs(exact | {sp.Symbol(name): n}) for name, each in point.items() for n in each.nudged)
    return agree(Value(gap.subs(exact), tuple(nudged)), ZERO) is False


def holds(left: Value | None, right: Value | None, roots: list[Value], symbols: list[Expr]) -> bool:
    """Whether an equation is true at every root. One factor, such as x + 12 = 0, needs only one."""
    if not (left and right and roots and isinstance(left.expr, sp.Expr)):
        return False
    gap = left.expr - right.expr
    found = [
        agree(root.map(lambda e: gap.subs(dict(zip(symbols, entries(e), strict=True)))), ZERO)
        for root in roots
    ]
    return all(found) or (any(found) and len(symbols) == 1 and gap.diff(symbols[0]).is_number)


def of_range(clauses: list[list[str]], result: Value, x: str, formula: str) -> Verdict:
    texts = [sides[-1] for sides in clauses]
    for i, text in enumerate(texts):
        if match := INTERVAL.fullmatch(text):
            low, high = ("<=" if bracket in "[]" else "<" for bracket in (match[1], match[4]))
            texts[i] = f"{match[2]} {low} {x} {high} {match[3]}"
    joined = (" and " if re.search(r"\band\b", formula) else " or ").join(texts)
    node, claim = tree(joined, [x]), value(joined, [x])
    if not node or not claim or node.names != [x] or isinstance(claim.expr, sp.Expr):
        return None
    is_solved = all(x in (arg.text for arg in part.args) for part in node.walk() if part.kind == "relation")
    theirs, ours = claim.map(ends), result.map(ends)
    if agree(theirs, ours):
        return "same" if is_solved else "step"
    if any(agree(theirs, Value(ends(part))) for part in result.expr.args):
        return "step"
    is_plain = len(texts) == 1 or re.search(r"\bor\b|cup|∪", formula)  # a comma may mean either
    is_apart = len(theirs.expr) != len(ours.expr) or agree(theirs, ours) is False
    return "differs" if is_solved and is_plain and is_apart else None


def ends(condition: Expr) -> Expr:
    """A range as numbers: the two ends of each piece, and whether they belong to it."""
    region = condition.as_set() if not isinstance(condition, sp.Expr) else sp.S.EmptySet
    pieces = sorted(region.args if region.is_Union else [region] if region else [], key=lambda p: p.inf)
    return sp.Tuple(*(n for p in pieces for end in (p.inf, p.sup) for n in (end, int(end in p))))


def of_family(claim: Value, result: Value, equations: str, y: str, x: Expr) -> Verdict:
    """A general solution is the same if it solves the ODE with as many independent constants."""
    items = parse(equations, [str(x)], [y])
    fixed = {x, *(sp.Symbol(name) for item in items for name in item.names)}
    ours, theirs = (sorted(each.expr.free_symbols - fixed, key=str) for each in (result, claim))
    for order in permutations(ours) if len(ours) == len(theirs) < 4 else ():
        if agree(claim.map(methodcaller("xreplace", dict(zip(theirs, order, strict=True)))), result):
            return "same"

    def gaps(f: Expr) -> Expr:
        builder = Builder({y + "'" * n: f.diff(x, n) for n in range(len(ours) + len(items))} | {"": x})
        return sp.Tuple(*(builder.build(item.args[0]) - builder.build(item.args[1]) for item in items))

    zeros = Value(sp.Tuple(*[0] * len(items)))
    if x not in claim.expr.free_symbols or not agree(result.map(gaps), zeros):
        return None
    if not (solves := agree(claim.map(gaps), zeros)):
        return "differs" if solves is False and len(theirs) == len(ours) else None
    if len(theirs) != len(ours):
        return "step"
    wronskian = sp.Matrix([claim.expr.diff(x, n) for n in range(len(ours))]).jacobian(theirs)
    return "same" if agree(Value(wronskian.det(method="berkowitz")), ZERO) is False else None
