"""Reads the notation of matrices: [1 2; 3 4], A^T, A - tI, and A = [[1, 2], [3, 4]]; A^2."""

import re
from dataclasses import replace

from ...workers import Refusal
from .tree import Node, as_text, is_assignment, make_call, make_number, substitute

FUNCTIONS_RETURNING_MATRICES = ("transpose", "inverse", "eye", "cross", "rref", "pinv", "expm")
# [1 2; 3 4] or [1, 2; 3, 4]
MATLAB_MATRIX_PATTERN = re.compile(r"\[(?P<rows>[^\[\]=<>;]+(?:;[^\[\]=<>;]+)+)\]")
# A**T, (A*B)**T or (A + B)**T
CAPITALS_TO_THE_T_PATTERN = re.compile(r"\(?[A-Z](?:(?:\*| [+-] )[A-Z])*\)?\*\*T")


def rewrite_matlab_matrices(text: str) -> str:
    """Rewrite [1 2; 3 4] as [[1, 2], [3, 4]]."""
    return MATLAB_MATRIX_PATTERN.sub(rewrite_matlab_matrix, text)


def rewrite_matlab_matrix(match: re.Match[str]) -> str:
    has_commas = "," in match["rows"]
    separator = " ?, ?" if has_commas else " "
    rows = []
    for row in match["rows"].split(";"):
        cells = re.split(separator, row.strip())
        if not has_commas and any(cell[-1:] in "+-*/^" for cell in cells):
            return match[0]  # in [1 - 2; 3 4], the spaces may not separate cells
        rows.append(f"[{', '.join(cells)}]")
    return f"[{', '.join(rows)}]"


def resolve_matrices(items: tuple[Node, ...]) -> tuple[Node, ...]:
    """Put matrices that are given a name into the other items, and interpret ^T and I."""
    definitions = {}
    if len(items) > 1:
        for item in items:
            if is_assignment(item) and is_matrix(item.args[1]):
                definitions[item.args[0].text] = item
    other_items = [item for item in items if item not in definitions.values()]
    if not other_items:
        return items
    matrices = {name: definition.args[1] for name, definition in definitions.items()}
    return tuple(interpret_matrix_notation(substitute(item, matrices)) for item in other_items)


def is_matrix(node: Node) -> bool:
    """Whether the node's value is a matrix or a vector."""
    if node.kind == "call":
        return node.text in FUNCTIONS_RETURNING_MATRICES
    if node.kind == "list" and (len(node.args) > 1 or node.args[0].kind == "list"):
        return True
    return node.kind != "relation" and any(map(is_matrix, node.args))


def interpret_matrix_notation(node: Node) -> Node:
    node = replace(node, args=tuple(map(interpret_matrix_notation, node.args)))
    if node.kind == "power":
        return interpret_power(node)
    if node.kind == "add" and is_matrix(node):
        return interpret_sum(node)
    return node


def interpret_power(power: Node) -> Node:
    """Read a matrix to the power T as its transpose."""
    base, exponent = power.args
    if is_matrix(base) and exponent.text == "T":
        return make_call("transpose", base)
    if is_matrix(base) and exponent.text in ("t", "H"):
        raise Refusal("That power is ambiguous. Write transpose(A), or use n for a power.")
    if CAPITALS_TO_THE_T_PATTERN.fullmatch(as_text(power)):
        raise Refusal(
            "^T may be a transpose. Give the matrix, as in [[1, 2], [3, 4]]^T, or use n for a power."
        )
    return power


def interpret_sum(total: Node) -> Node:
    """Read the I in A - 2I as the identity matrix, with as many rows as A."""
    lists = [node for node in total.walk() if node.kind == "list"]
    if not lists:
        return total
    identity = make_call("eye", make_number(len(lists[0].args)))
    terms = [term if is_matrix(term) else insert_identity(term, identity) for term in total.args]
    return replace(total, args=tuple(terms))


def insert_identity(node: Node, identity: Node) -> Node:
    if node.text == "I":
        return identity
    return replace(node, args=tuple(insert_identity(arg, identity) for arg in node.args))
