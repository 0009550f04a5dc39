"""Checks determinants, inverses and eigenvalues with numeric linear algebra."""

from functools import partial
from itertools import product

import mpmath as mp

from ..reading.building import Expr
from .numbers import Number, Values, agree, all_agree, samples, value_of

# Where the characteristic polynomial is evaluated. The last point shows an error in a tiny eigenvalue.
POLYNOMIAL_POINTS = (0.37, -1.93, 1e-9)


def to_mpmath_matrix(matrix: Expr, values: Values) -> Number:
    """Convert a SymPy matrix to an mpmath one."""
    return mp.matrix([[value_of(cell, values) for cell in row] for row in matrix.tolist()])


def compute_determinant(matrix: Number) -> Number:
    """Compute a determinant by Gaussian elimination. mpmath's own `det` rounds a small one to zero."""
    rows = matrix.tolist()
    determinant = mp.mpf(1)
    while rows:
        first_column = [abs(row[0]) for row in rows]
        pivot_index = first_column.index(max(first_column))
        pivot_row = rows.pop(pivot_index)
        pivot = pivot_row[0]
        if pivot == 0:
            return pivot
        determinant *= pivot * (-1) ** pivot_index  # Each row that the pivot row passes flips the sign.
        rows = [eliminate_first_cell(row, pivot_row) for row in rows]
    return determinant


def eliminate_first_cell(row: list[Number], pivot_row: list[Number]) -> list[Number]:
    """Subtract the multiple of the pivot row that makes a row's first cell 0, and return its other cells."""
    factor = row[0] / pivot_row[0]
    return [cell - factor * above for cell, above in zip(row[1:], pivot_row[1:], strict=True)]


def is_determinant(result: Expr, matrix: Expr) -> bool | None:
    def both_values(values: Values) -> tuple[Number, Number]:
        return value_of(result, values), compute_determinant(to_mpmath_matrix(matrix, values))

    cases = samples(matrix.free_symbols, 3, signed=True)
    return all_agree(agree(partial(both_values, values)) for values in cases)


def is_inverse(result: Expr, matrix: Expr) -> bool | None:
    def error_and_zero(values: Values) -> tuple[Number, Number]:
        error = to_mpmath_matrix(matrix, values) * to_mpmath_matrix(result, values) - mp.eye(matrix.rows)
        return mp.mnorm(error, 1), 0

    cases = samples(matrix.free_symbols, 3, signed=True)
    return all_agree(agree(partial(error_and_zero, values)) for values in cases)


def are_eigenvalues(results: list[Expr], matrix: Expr) -> bool | None:
    """Check that det(A - tI) is the product of every (eigenvalue - t).

    This shows a missing eigenvalue as well as a wrong one.
    """

    def both_values(values: Values, t: float) -> tuple[Number, Number]:
        from_results = mp.fprod(value_of(result, values) - t for result in results)
        from_matrix = compute_determinant(to_mpmath_matrix(matrix, values) - t * mp.eye(matrix.rows))
        return from_results, from_matrix

    cases = product(samples(matrix.free_symbols, 2, signed=True), POLYNOMIAL_POINTS)
    return all_agree(agree(partial(both_values, values, t)) for values, t in cases)
