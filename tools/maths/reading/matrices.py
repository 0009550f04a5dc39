"""What notation means once it is known to be about matrices: A^T, A - tI, and A = [[1, 2], [3, 4]]; A^2."""

import re
from dataclasses import replace

from ..limits import Refusal
from .tree import Node, as_text, call, number, substituted

OF_A_MATRIX = ("transpose", "inverse", "eye", "cross", "rref", "pinv", "expm")


def from_matlab(text: str) -> str:
    """[1 2; 3 4] and [1, 2; 3, 4]. A row with a sign between spaces, as in [1 - 2; 3 4], is left alone."""

    def rows(match: re.Match[str]) -> str:
        cells = [re.split(" ?, ?" if "," in match[1] else " ", row.strip()) for row in match[1].split(";")]
        is_plain = "," in match[1] or not any(cell[-1:] in "+-*/^" for row in cells for cell in row)
        return f"[{', '.join('[' + ', '.join(row) + ']' for row in cells)}]" if is_plain else match[0]

    return re.sub(r"\[([^\[\]=<>;]+(?:;[^\[\]=<>;]+)+)\]", rows, text)


def with_matrices(items: tuple[Node, ...]) -> tuple[Node, ...]:
    named = {
        item.args[0].text: item
        for item in items
        if item.text == "=" and item.args[0].kind == "name" and is_matrix(item.args[1]) and len(items) > 1
    }
    values = {name: item.args[1] for name, item in named.items()}
    return tuple(meant(substituted(item, values)) for item in items if item not in named.values()) or items


def is_matrix(node: Node) -> bool:
    if node.kind == "call":
        return node.text in OF_A_MATRIX
    if node.kind == "list" and (len(node.args) > 1 or node.args[0].kind == "list"):
        return True
    return node.kind != "relation" and any(map(is_matrix, node.args))


def meant(node: Node) -> Node:
    if not node.args:
        return node
    node = replace(node, args=tuple(map(meant, node.args)))
    if node.kind == "power" and node.args[1].text in ("T", "t", "H") and is_matrix(node.args[0]):
        if node.args[1].text != "T":
            raise Refusal("That power is ambiguous. Write transpose(A), or use n for a power.")
        return call("transpose", node.args[0])
    if node.kind == "power" and re.fullmatch(r"\(?[A-Z](?:(?:\*| [+-] )[A-Z])*\)?\*\*T", as_text(node)):
        raise Refusal(
            "^T may be a transpose. Give the matrix, as in [[1, 2], [3, 4]]^T, or use n for a power."
        )
    if node.kind == "add" and (first := next((n for n in node.walk() if n.kind == "list"), None)):
        identity = call("eye", number(len(first.args)))
        terms = [term if is_matrix(term) else with_identity(term, identity) for term in node.args]
        return replace(node, args=tuple(terms)) if is_matrix(node) else node
    return node


def with_identity(node: Node, identity: Node) -> Node:
    if node.text == "I":
        return identity
    return replace(node, args=tuple(with_identity(arg, identity) for arg in node.args))
