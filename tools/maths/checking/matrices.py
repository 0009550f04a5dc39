"""Checks of matrix results, with mpmath's numeric linear algebra."""

from functools import partial

import mpmath as mp

from ..reading.building import Expr
from .numbers import Number, Values, agree, all_agree, samples, value_of


def numbers(matrix: Expr, values: Values) -> Number:
    return mp.matrix([[value_of(cell, values) for cell in row] for row in matrix.tolist()])


def eliminate(matrix: Number) -> Number:
    """The determinant. mpmath's own rounds a small one to zero."""
    rows, result = matrix.tolist(), mp.mpf(1)
    while rows:
        index = max(range(len(rows)), key=lambda row: abs(rows[row][0]))
        pivot, *top = rows.pop(index)
        if not pivot:
            return pivot
        result *= pivot * (-1) ** index
        rows = [
            [cell - first / pivot * above for cell, above in zip(row, top, strict=True)]
            for first, *row in rows
        ]
    return result


def is_determinant(result: Expr, matrix: Expr) -> bool | None:
    def pair(values: Values) -> tuple[Number, Number]:
        return value_of(result, values), eliminate(numbers(matrix, values))

    return all_agree(agree(partial(pair, values)) for values in samples(matrix.free_symbols, 3, signed=True))


def is_inverse(result: Expr, matrix: Expr) -> bool | None:
    def pair(values: Values) -> tuple[Number, Number]:
        return mp.mnorm(numbers(matrix, values) * numbers(result, values) - mp.eye(matrix.rows), 1), 0

    return all_agree(agree(partial(pair, values)) for values in samples(matrix.free_symbols, 3, signed=True))


def are_eigenvalues(results: list[Expr], matrix: Expr) -> bool | None:
    """det(A - tI) is the product of every (eigenvalue - t), so a missing one shows as well as a wrong one."""

    def pair(values: Values, t: float) -> tuple[Number, Number]:
        product = mp.fprod(value_of(result, values) - t for result in results)
        return product, eliminate(numbers(matrix, values) - t * mp.eye(matrix.rows))

    cases = samples(matrix.free_symbols, 2, signed=True)
    return all_agree(agree(partial(pair, values, t)) for values in cases for t in (0.37, -1.93, 1e-9))
