"""A named function is one row: what it takes, how it is found, how it is checked, and what it assumes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sympy as sp

from ..reading.building import Expr


@dataclass(frozen=True)
class Row:
    """`takes` has a key of KINDS for each parameter in spellings.txt. One that was left out is None.

    `find(*args)` returns a value, a list, a dict of named parts, or a whole Answer. It may raise a Refusal.
    `check(result, *args)` is True, False or None. With no check, the result is unverified.
    `note` is text, or a function of the arguments.
    """

    takes: str
    find: Callable[..., Any]
    check: Callable[..., bool | None] | None = None
    method: str = "there is no second method"
    note: str | Callable[..., str] = ""


def is_formula(value: Expr) -> bool:
    return isinstance(value, sp.Expr) and not value.is_Matrix


def is_list_of(test: Callable[[Expr], bool]) -> Callable[[Expr], bool]:
    return lambda value: isinstance(value, list) and all(map(test, value))


def is_table(rows: Expr) -> bool:
    return is_list_of(is_list_of(is_formula))(rows) and len(set(map(len, rows))) == 1


def is_number(value: Expr) -> bool:
    return is_formula(value) and bool(value.is_number and value.is_extended_real)


def is_whole(value: Expr) -> bool:
    return isinstance(value, sp.Integer)


def listed(value: Expr) -> list[Expr]:
    """One value, a row or a column, as a plain list."""
    if not isinstance(value, list):
        return [value]
    return list(sp.flatten(value)) if is_table(value) and 1 in (len(value), len(value[0])) else value


def as_matrix(value: Expr) -> Expr:
    return sp.ImmutableMatrix(value) if is_table(value) or is_list_of(is_formula)(value) else None


def only(test: Callable[[Expr], bool], form: Callable[[Expr], Expr] = lambda v: v) -> Callable[[Expr], Expr]:
    return lambda value: form(value) if test(form(value)) else None


def difference(equation: Expr) -> Expr:
    return equation.lhs - equation.rhs if equation.is_Equality else equation


def is_symbol(value: Expr) -> bool:
    return isinstance(value, sp.Symbol)


# What each kind is called in a refusal, and its conversion, which gives None for a misfit.
KINDS: dict[str, tuple[str, Callable[[Expr], Expr]]] = {
    "formula": ("a number or a formula", only(is_formula)),
    "number": ("a real number", only(is_number)),
    "whole": ("a whole number", lambda v: int(v) if is_whole(v) else None),
    "count": ("a whole number above 0", lambda v: int(v) if is_whole(v) and v > 0 else None),
    "list": ("a list such as [1, 2, 3]", only(is_list_of(is_formula), listed)),
    "numbers": ("a list of numbers", only(is_list_of(is_number), listed)),
    "wholes": ("a list of whole numbers", only(is_list_of(is_whole), listed)),
    "lists": ("several lists", only(is_list_of(is_list_of(is_formula)), lambda v: [*map(listed, listed(v))])),
    "matrix": ("a matrix such as [[1, 2], [3, 4]]", as_matrix),
    "square": ("a square matrix", only(lambda m: m is not None and m.is_square, as_matrix)),
    "symbol": ("a letter", only(is_symbol)),
    "symbols": ("letters such as [x, y]", only(is_list_of(is_symbol), listed)),
    "equation": ("an equation", only(lambda v: isinstance(v, sp.Eq) or is_formula(v))),
    "conditions": ("conditions such as x >= 0", lambda v: list(sp.flatten(listed(v)))),
}
