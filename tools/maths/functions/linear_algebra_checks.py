"""Tests the property that defines each result of `linear_algebra`, such as Q*R = A.

Except in `check_numerically`, every matrix and vector here is mpmath's.
"""

from collections.abc import Callable
from functools import reduce
from operator import mul

import mpmath as mp
import sympy as sp

from ..checking.matrices import compute_determinant, to_mpmath_matrix
from ..checking.numbers import Number, Values, all_agree, samples, value_of
from ..reading.building import Expr

Matrix = Number
WORKING_DIGITS = 60
TOLERANCE = 1e-22  # relative to the size of the matrices
EIGENVALUE_TOLERANCE = 1e-6  # mpmath finds a repeated eigenvalue much less accurately


def check_numerically(test: Callable[..., object], result: Expr, *args: Expr) -> bool | None:
    """Call `test(result, *args)` with mpmath's numbers for SymPy's, at sample values of any letters."""
    values = [result, *args]
    with mp.workdps(WORKING_DIGITS):
        points = samples(collect_letters(values), 2)
        return all_agree(bool(test(*evaluate_nested(values, point))) for point in points)


def collect_letters(value: Expr) -> set[Expr]:
    """Return the letters in a SymPy value, or in nested lists and dicts of them."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return {letter for item in value for letter in collect_letters(item)}
    return set(value.free_symbols)


def evaluate_nested(value: Expr, point: Values) -> Number:
    if isinstance(value, dict):
        return {name: evaluate_nested(part, point) for name, part in value.items()}
    if isinstance(value, list | sp.Tuple):
        return [evaluate_nested(part, point) for part in value]
    return to_mpmath_matrix(value, point) if value.is_Matrix else value_of(value, point)


def is_product(product: Matrix, *factors: Matrix) -> bool:
    scale = mp.fprod(mp.mnorm(factor) for factor in factors)
    return bool(mp.mnorm(reduce(mul, factors) - product) <= TOLERANCE * scale)


def rank(vectors: list[Matrix], scale: Number = 0) -> int:
    """Count the independent vectors. A singular value is zero if it is tiny beside the rest, or `scale`."""
    if not vectors:
        return 0
    singular_values = mp.svd(mp.matrix([list(vector) for vector in vectors]), compute_uv=False)
    threshold = TOLERANCE * max(scale, *singular_values)
    return sum(value > threshold for value in singular_values)


def is_basis(basis: list[Matrix], vectors: list[Matrix]) -> bool:
    """Whether `basis` is independent and spans the same space as `vectors`."""
    return len(basis) == rank(basis) == rank(vectors) == rank([*basis, *vectors])


def is_upper_triangular(m: Matrix) -> bool:
    return all(m[i, j] == 0 for i in range(m.rows) for j in range(min(i, m.cols)))


def has_orthonormal_columns(q: Matrix) -> bool:
    return is_product(mp.eye(q.cols), q.H, q)


def is_orthonormal_basis(basis: list[Matrix], vectors: list[Matrix]) -> bool:
    columns = mp.matrix([list(vector) for vector in basis]).T
    return is_basis(basis, vectors) and has_orthonormal_columns(columns)


def is_rref(result: Matrix, a: Matrix) -> bool:
    rows = [row for row in result.tolist() if any(row)]
    pivots = [min(j for j, cell in enumerate(row) if cell) for row in rows]
    identity = mp.eye(result.rows)
    is_reduced = all(result.column(pivot) == identity.column(i) for i, pivot in enumerate(pivots))
    return is_reduced and pivots == sorted(pivots) and is_basis(rows, a.tolist())


def is_nullspace(basis: list[Matrix], a: Matrix) -> bool:
    has_right_dimension = len(basis) == rank(basis) == a.cols - rank(a.tolist())
    return has_right_dimension and all(is_product(mp.zeros(a.rows, 1), a, vector) for vector in basis)


def are_eigenvectors(pairs: list[Number], a: Matrix) -> bool:
    """Whether the pairs of an eigenvalue and a vector are right, independent and complete."""
    values = [value for value, _ in pairs]
    vectors = [vector for _, vector in pairs]

    def has_all_vectors_for(eigenvalue: Number) -> bool:
        nearest = min(values, key=lambda value: abs(value - eigenvalue))
        if abs(nearest - eigenvalue) > EIGENVALUE_TOLERANCE * mp.mnorm(a):
            return False
        shifted = a - nearest * mp.eye(a.rows)
        return bool(values.count(nearest) == a.rows - rank(shifted.tolist(), scale=mp.mnorm(a)))

    if not all(is_product(value * vector, a, vector) for value, vector in pairs):
        return False
    eigenvalues = mp.eig(a, right=False) if a.rows > 1 else [a[0, 0]]
    return rank(vectors) == len(vectors) and all(has_all_vectors_for(value) for value in eigenvalues)


def is_triangular_form(parts: dict[str, Matrix], a: Matrix) -> bool:
    """Whether A = P*T*P^-1 with a triangular T, as in a diagonal form or a Jordan form."""
    p, form = parts.values()
    return is_upper_triangular(form) and rank(p.tolist()) == a.rows and is_product(p * form, a, p)


def is_lu(parts: dict[str, Matrix], a: Matrix) -> bool:
    p, lower, upper = parts.values()
    return is_upper_triangular(upper) and is_upper_triangular(lower.T) and is_product(p * a, lower, upper)


def is_qr(parts: dict[str, Matrix], a: Matrix) -> bool:
    q, r = parts.values()
    return has_orthonormal_columns(q) and is_upper_triangular(r) and is_product(a, q, r)


def is_cholesky(lower: Matrix, a: Matrix) -> bool:
    return is_upper_triangular(lower.T) and is_product(a, lower, lower.H)


def is_svd(parts: dict[str, Matrix], a: Matrix) -> bool:
    u, s, v = parts.values()
    return has_orthonormal_columns(u) and has_orthonormal_columns(v) and is_product(a, u, s, v.H)


def is_pseudoinverse(p: Matrix, a: Matrix) -> bool:
    """Test Penrose's four conditions."""
    return (
        is_product(a, a, p, a)
        and is_product(p, p, a, p)
        and is_product((a * p).H, a, p)
        and is_product((p * a).H, p, a)
    )


def is_adjugate(result: Matrix, a: Matrix) -> bool:
    def cofactor(i: int, j: int) -> Number:
        minor = [row[:j] + row[j + 1 :] for k, row in enumerate(a.tolist()) if k != i]
        return (-1) ** (i + j) * compute_determinant(mp.matrix(minor))

    adjugate = mp.matrix([[cofactor(i, j) for i in range(a.rows)] for j in range(a.rows)])
    return is_product(result, adjugate)
