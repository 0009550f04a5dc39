"""Builds the arguments of a named function, and refuses one that is of the wrong kind."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest

import sympy as sp

from ...workers import Refusal
from ..reading.building import Builder, Expr
from ..reading.spellings import NAMED_FUNCTIONS
from ..reading.tree import Node, as_text

MAX_QUOTED_CHARACTERS = 60

Test = Callable[[Expr], bool]


@dataclass(frozen=True)
class ArgumentKind:
    description: str  # as a refusal names it
    convert: Callable[[Expr], Expr]  # returns None for a value of another kind


def build_arguments(call: Node, kinds: list[str], builder: Builder) -> list[Expr]:
    """Return one argument for each of `kinds`, with None for those that the call leaves out."""
    args: list[Expr] = []
    for kind_name, node in zip_longest(kinds, call.args):
        kind = KINDS[kind_name]
        if node is None:
            args.append(None)
            continue
        value = kind.convert(build_with_lists(node, builder))
        if value is None:
            quoted = as_text(node)[:MAX_QUOTED_CHARACTERS]
            raise Refusal(
                f"{NAMED_FUNCTIONS[call.text].usage()} needs {kind.description} in place of {quoted}."
            )
        args.append(value)
    return args


def build_with_lists(node: Node, builder: Builder) -> Expr:
    """Build a tree, with Python's lists for every list, tuple, vector and matrix."""
    if node.kind in ("list", "tuple"):
        return [build_with_lists(item, builder) for item in node.args]
    value = builder.build(node)
    if not value.is_Matrix:
        return value
    return list(value) if value.cols == 1 else value.tolist()


def subtract_sides(equation: Expr) -> Expr:
    """Return the formula that is zero where an "equation" argument holds. A lone formula `f` means f = 0."""
    return equation.lhs - equation.rhs if equation.is_Equality else equation


def choose_variable(formula: Expr, given: Expr | None, usual: Expr) -> Expr:
    """Return the variable that was given, or else the usual one, or else the formula's only letter."""
    if given is not None:
        return given
    if usual in formula.free_symbols or not formula.free_symbols:
        return usual
    if len(formula.free_symbols) > 1:
        raise Refusal("Name the variable after the formula, as in apart(f, x) or laplace(f, t, s).")
    return next(iter(formula.free_symbols))


def is_formula(value: Expr) -> bool:
    return isinstance(value, sp.Expr) and not value.is_Matrix


def is_real_number(value: Expr) -> bool:
    return is_formula(value) and bool(value.is_number and value.is_extended_real)


def is_integer(value: Expr) -> bool:
    return isinstance(value, sp.Integer)


def is_symbol(value: Expr) -> bool:
    return isinstance(value, sp.Symbol)


def is_equation(value: Expr) -> bool:
    return isinstance(value, sp.Eq) or is_formula(value)


def is_vector(value: Expr) -> bool:
    """Whether the value is a list of formulas."""
    return isinstance(value, list) and all(is_formula(item) for item in value)


def is_table(value: Expr) -> bool:
    """Whether the value is a list of vectors that all have the same length."""
    if not isinstance(value, list) or not all(is_vector(row) for row in value):
        return False
    return len({len(row) for row in value}) == 1


def to_list(value: Expr) -> list[Expr]:
    """Return a single value, a table of one row or a table of one column as a flat list."""
    if not isinstance(value, list):
        return [value]
    if is_table(value) and (len(value) == 1 or len(value[0]) == 1):
        return list(sp.flatten(value))
    return value


def accept_if(test: Test, value: Expr) -> Expr:
    return value if test(value) else None


def to_list_of(test: Test, value: Expr) -> list[Expr] | None:
    items = to_list(value)
    return items if all(test(item) for item in items) else None


def to_vectors(value: Expr) -> list[Expr] | None:
    vectors = [to_list(item) for item in to_list(value)]
    return vectors if all(is_vector(vector) for vector in vectors) else None


def to_integer(value: Expr) -> int | None:
    return int(value) if is_integer(value) else None


def to_positive_integer(value: Expr) -> int | None:
    return int(value) if is_integer(value) and value > 0 else None


def to_matrix(value: Expr) -> Expr:
    return sp.ImmutableMatrix(value) if is_table(value) or is_vector(value) else None


def to_square_matrix(value: Expr) -> Expr:
    matrix = to_matrix(value)
    return matrix if matrix is not None and matrix.is_square else None


def to_conditions(value: Expr) -> list[Expr]:
    return list(sp.flatten(to_list(value)))


KINDS = {
    "formula": ArgumentKind("a number or a formula", partial(accept_if, is_formula)),
    "number": ArgumentKind("a real number", partial(accept_if, is_real_number)),
    "integer": ArgumentKind("a whole number", to_integer),
    "positive_integer": ArgumentKind("a whole number above 0", to_positive_integer),
    "list": ArgumentKind("a list such as [1, 2, 3]", partial(to_list_of, is_formula)),
    "numbers": ArgumentKind("a list of numbers", partial(to_list_of, is_real_number)),
    "integers": ArgumentKind("a list of whole numbers", partial(to_list_of, is_integer)),
    "lists": ArgumentKind("several lists", to_vectors),
    "matrix": ArgumentKind("a matrix such as [[1, 2], [3, 4]]", to_matrix),
    "square_matrix": ArgumentKind("a square matrix", to_square_matrix),
    "symbol": ArgumentKind("a letter", partial(accept_if, is_symbol)),
    "symbols": ArgumentKind("letters such as [x, y]", partial(to_list_of, is_symbol)),
    "equation": ArgumentKind("an equation", partial(accept_if, is_equation)),
    "conditions": ArgumentKind("conditions such as x >= 0", to_conditions),
}
