"""Judges clauses such as `x = 2 or x = 3` against the roots of equations, or against eigenvalues."""

import re

import sympy as sp

from ..reading.building import Expr
from . import Judgement
from .clauses import Clause, expand_plus_minus, normalize_label, split_outside_brackets
from .values import ZERO, WrittenValue, are_equal, combine_outcomes, list_entries, read_written_value

EMPTY_SET_PATTERN = re.compile(r"(?:\w∈)?(?:emptyset|nothing|∅)")  # x ∈ ∅, after `normalize_label`

ClaimedRoot = dict[str, WrittenValue]  # a value for some or all of the unknowns


def judge_roots(
    clauses: list[Clause], roots: list[WrittenValue], unknowns: list[str], equations: str
) -> Judgement:
    """All of the roots are the same as the result, and some of them are a step.

    `equations` is the problem's text. It is empty where the roots are known to be complete.
    """
    parameters = {symbol for root in roots for symbol in root.expr.free_symbols}
    names = [*unknowns, *map(str, parameters)]
    if EMPTY_SET_PATTERN.fullmatch(normalize_label(clauses[-1][-1])):
        return "differs" if roots else "same"
    assignments = read_assignments(clauses, unknowns, names, parameters)
    if not assignments:
        return "step" if is_true_at_roots(clauses[-1], roots, unknowns, names) else None
    if len({len(values) for values in assignments.values()}) > 1:
        return None  # the values of x cannot be paired with those of y

    claims = [
        dict(zip(assignments, values, strict=True)) for values in zip(*assignments.values(), strict=True)
    ]
    has_every_unknown = len(assignments) == len(unknowns)
    # There is a row for each claim, and a column for each root.
    matches = [[matches_root(claim, root, unknowns) for root in roots] for claim in claims]
    if all(any(row) for row in matches):
        has_every_root = all(any(column) for column in zip(*matches, strict=True))
        return "same" if has_every_unknown and has_every_root else "step"

    strays = [claim for claim, row in zip(claims, matches, strict=True) if set(row) <= {False}]
    has_free_unknown = any(str(parameter) in unknowns for parameter in parameters)
    may_be_candidates = len(claims) > len(roots) + 1  # as in the test for rational roots
    if not strays or has_free_unknown or may_be_candidates:
        return None
    if not equations:
        return "differs"
    if len(clauses) == 1 and clauses[0][0] in re.findall(r"[\d.]+", equations):
        return None  # the formula quotes a coefficient
    return "differs" if are_ruled_out(strays, equations, unknowns, names) else None


def matches_root(claim: ClaimedRoot, root: WrittenValue, unknowns: list[str]) -> bool | None:
    coordinates = root.split()
    return combine_outcomes(
        are_equal(value, coordinates[unknowns.index(name)]) for name, value in claim.items()
    )


def read_assignments(
    clauses: list[Clause], unknowns: list[str], names: list[str], parameters: set[Expr]
) -> dict[str, list[WrittenValue]]:
    """Return the values that the last clauses give to each unknown, as in x = 2, 3 or (x, y) = (2, 1)."""
    assignments: dict[str, list[WrittenValue]] = {}
    targets = unknowns  # a clause with no label goes on with the unknowns of the clause before it
    for clause in clauses:
        *labels, last_side = [part.strip() for side in clause for part in side.split("∈")]
        if labels:
            targets = read_targets(labels[0], unknowns)
        texts = list_alternatives(last_side)
        values = [value for value in read_values(texts, names) if value.expr.free_symbols <= parameters]
        if contradicts_itself(labels[1:], values, names):
            return {}

        fit_targets = all(
            len(list_entries(value.expr)) == len(targets) and not value.expr.is_Relational for value in values
        )
        if len(values) == len(texts) and fit_targets and set(targets) <= set(unknowns):
            for index, name in enumerate(targets):
                assignments.setdefault(name, []).extend(value.split()[index] for value in values)
        elif assignments and not labels:
            return {}  # part of the list cannot be read
        else:  # this clause is working, so only what follows it counts
            assignments, targets = {}, []
    return assignments


def read_targets(label: str, unknowns: list[str]) -> list[str]:
    """Return the names in a label such as x or (x, y). The label x_1 stands for x."""
    names = normalize_label(label).split(",")
    return [name if name in unknowns else name.rstrip("0123456789") for name in names]


def list_alternatives(side: str) -> list[str]:
    """Return each value that a side stands for, as text. There are several in {1, 2} and in 1 ± 2."""
    items = [side]
    if side.startswith("{"):
        members = split_outside_brackets(side[1:-1], ",")
        if len(members) > 1:
            items = members
    return [text for item in items for text in expand_plus_minus(item)]


def read_values(texts: list[str], names: list[str]) -> list[WrittenValue]:
    """Return the values of those texts that can be read."""
    values = [read_written_value(text, names) for text in texts]
    return [value for value in values if value is not None]


def contradicts_itself(middle_sides: list[str], final_values: list[WrittenValue], names: list[str]) -> bool:
    """Whether a chain ends in a value that differs from every number before it, as x = 5 = 4 does."""
    texts = [text for side in middle_sides for text in expand_plus_minus(side)]
    numbers = [value for value in read_values(texts, names) if value.expr.is_number]
    if not numbers:
        return False
    return any(all(are_equal(number, value) is False for number in numbers) for value in final_values)


def are_ruled_out(strays: list[ClaimedRoot], equations: str, unknowns: list[str], names: list[str]) -> bool:
    """Whether a claim that matches no root is certainly wrong.

    The tool's list may be incomplete, as for sin(x) = 1/2, so the claim must also fail the equations.
    """
    residuals = []
    for equation in split_outside_brackets(equations, ","):
        left, right = (read_written_value(side, names) for side in equation.split(" = "))
        if left and right:
            residuals.append(left.expr - right.expr)
    if len(strays[0]) < len(unknowns):
        # Part of a root cannot be substituted, but the list for polynomials is complete.
        return all(residual.is_polynomial(*map(sp.Symbol, unknowns)) for residual in residuals)
    return any(is_nonzero_at(residual, stray) for residual in residuals for stray in strays)


def is_nonzero_at(residual: Expr, claim: ClaimedRoot) -> bool:
    """Whether the residual is further from zero than the rounding of the claim could explain."""
    point = {sp.Symbol(name): value.expr for name, value in claim.items()}
    variants = []
    for name, value in claim.items():
        variants += [residual.subs(point | {sp.Symbol(name): variant}) for variant in value.variants]
    return are_equal(WrittenValue(residual.subs(point), tuple(variants)), ZERO) is False


def is_true_at_roots(
    clause: Clause, roots: list[WrittenValue], unknowns: list[str], names: list[str]
) -> bool:
    """Whether the clause is an equation that the roots satisfy. A lone formula is taken to equal zero."""
    first, *others = (read_written_value(side, names) for side in clause)
    if first is None or not isinstance(first.expr, sp.Expr) or not roots:
        return False
    symbols = [sp.Symbol(name) for name in unknowns]
    return all(
        other is not None and is_zero_at_roots(first.expr - other.expr, roots, symbols)
        for other in others or [ZERO]
    )


def is_zero_at_roots(residual: Expr, roots: list[WrittenValue], symbols: list[Expr]) -> bool:
    """Whether the residual is zero at every root. A linear factor, such as x + 12, needs only one."""

    def substitute(root: Expr) -> Expr:
        return residual.subs(dict(zip(symbols, list_entries(root), strict=True)))

    outcomes = [are_equal(root.map(substitute), ZERO) for root in roots]
    if all(outcomes):
        return True
    return any(outcomes) and len(symbols) == 1 and bool(residual.diff(symbols[0]).is_number)
