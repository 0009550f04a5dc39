"""Judges clauses such as `-2 < x < 2` or `x ∈ (-2, 2)` against the solution of an inequality."""

import re

import sympy as sp

from ..reading.building import Expr
from ..reading.tree import Node
from . import Judgement
from .clauses import Clause
from .values import WrittenValue, are_equal, read_tree, read_written_value

# (-2, 2] or x ∈ (-2, 2]
INTERVAL_PATTERN = re.compile(r"(?:\w+ ?∈ ?)?(?P<opening>[(\[])(?P<low>.+),(?P<high>.+)(?P<closing>[)\]])")


def judge_range(clauses: list[Clause], result: WrittenValue, variable: str, formula: str) -> Judgement:
    """The whole range is the same. One piece of it, or an inequality that is not yet solved, is a step."""
    conditions = [rewrite_interval(clause[-1], variable) for clause in clauses]
    conjunction = " and " if re.search(r"\band\b", formula) else " or "
    text = conjunction.join(conditions)
    node, claim = read_tree(text, [variable]), read_written_value(text, [variable])
    if node is None or claim is None or node.names != [variable] or isinstance(claim.expr, sp.Expr):
        return None

    claimed_ends, true_ends = claim.map(list_ends), result.map(list_ends)
    outcome = are_equal(claimed_ends, true_ends)
    if outcome:
        return "same" if is_solved(node, variable) else "step"
    if any(are_equal(claimed_ends, WrittenValue(list_ends(piece))) for piece in result.expr.args):
        return "step"
    # A comma between two conditions may mean "and" or "or".
    is_unambiguous = len(conditions) == 1 or re.search(r"\bor\b|cup|∪", formula)
    is_different = outcome is False or len(claimed_ends.expr) != len(true_ends.expr)
    return "differs" if is_solved(node, variable) and is_unambiguous and is_different else None


def rewrite_interval(text: str, variable: str) -> str:
    """Write an interval such as (1, 2] as 1 < x <= 2. Other text stays as it is."""
    match = INTERVAL_PATTERN.fullmatch(text)
    if not match:
        return text
    low_sign = "<=" if match["opening"] == "[" else "<"
    high_sign = "<=" if match["closing"] == "]" else "<"
    return f"{match['low']} {low_sign} {variable} {high_sign} {match['high']}"


def is_solved(condition: Node, variable: str) -> bool:
    """Whether the variable stands alone on one side of every comparison."""
    relations = [node for node in condition.walk() if node.kind == "relation"]
    return all(any(side.text == variable for side in relation.args) for relation in relations)


def list_ends(condition: Expr) -> Expr:
    """Describe a range by numbers: each end of each piece, followed by 1 if it is included and 0 if not."""
    region = sp.S.EmptySet if isinstance(condition, sp.Expr) else condition.as_set()
    if not region:
        return sp.Tuple()
    pieces = region.args if region.is_Union else [region]
    numbers = []
    for piece in sorted(pieces, key=lambda piece: piece.inf):
        for end in (piece.inf, piece.sup):
            numbers += [end, 1 if end in piece else 0]
    return sp.Tuple(*numbers)
