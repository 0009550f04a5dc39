"""The operations determinant, inverse and eigenvalues."""

from collections.abc import Callable

import mpmath as mp
import sympy as sp

from ...workers import Refusal
from ..answers import MAX_ROOT_OPERATIONS, NUMERIC, Answer, Method, find_best_answer, try_simplify
from ..checking.matrices import are_eigenvalues, is_determinant, is_inverse, to_mpmath_matrix
from ..checking.numbers import to_sympy
from ..limits import TOO_SLOW
from ..reading.building import Expr
from .equations import sort_solutions


def determinant(matrix: Expr) -> Answer:
    refuse_unless_square(matrix)
    methods: list[Method] = [
        (4, lambda: try_simplify(matrix.det())),
        (4, lambda: matrix.det(method="berkowitz")),
    ]
    return find_or_refuse(methods, lambda value: is_determinant(value, matrix), "numeric elimination")


def inverse(matrix: Expr) -> Answer:
    det = determinant(matrix).value
    if det == 0:
        raise Refusal("The matrix has no inverse, because its determinant is 0.")
    methods: list[Method] = [(4, lambda: try_simplify(matrix.inv())), (3, lambda: matrix.adjugate() / det)]
    answer = find_or_refuse(
        methods, lambda value: is_inverse(value, matrix), "multiplied back to the identity"
    )
    if det.free_symbols:
        return answer.with_notes(f"It exists where {det} is not 0.")
    return answer


def eigenvalues(matrix: Expr) -> Answer:
    refuse_unless_square(matrix)
    methods: list[Method] = [
        (4, lambda: find_exact_eigenvalues(matrix)),
        (4, lambda: find_numeric_eigenvalues(matrix)),
    ]
    answer = find_or_refuse(
        methods, lambda values: are_eigenvalues(values, matrix), "compared with the characteristic polynomial"
    )
    if any(value.has(sp.Float) for value in answer.value):
        answer = answer.with_notes(NUMERIC)
    if len(set(answer.value)) < len(answer.value):
        answer = answer.with_notes("A repeated eigenvalue is listed as often as it occurs.")
    return answer


def find_exact_eigenvalues(matrix: Expr) -> list[Expr] | None:
    """Return the eigenvalues, or None if they are too long to read and decimals can be given instead."""
    values = matrix.eigenvals(multiple=True)
    is_unreadable = any(
        value.has(sp.CRootOf) or sp.count_ops(value) > MAX_ROOT_OPERATIONS for value in values
    )
    if is_unreadable and not matrix.free_symbols:
        return None
    return sort_solutions([try_simplify(value, 0.3) for value in values])


def find_numeric_eigenvalues(matrix: Expr) -> list[Expr]:
    with mp.workdps(40 * matrix.rows):  # An eigenvalue that occurs n times keeps only 1/n of the digits.
        values = mp.eig(to_mpmath_matrix(matrix, {}), right=False)
        noise = max(abs(value) for value in values) * 1e-30
        return sort_solutions([to_sympy(mp.chop(value, noise), 30) for value in values])


def refuse_unless_square(value: Expr) -> None:
    if not value.is_Matrix or not value.is_square:
        raise Refusal("This needs a square matrix, written as a list of rows such as [[1, 2], [3, 4]].")


def find_or_refuse(methods: list[Method], check: Callable[[Expr], bool | None], check_name: str) -> Answer:
    """Return the best answer. One always exists, so the refusal gives time as the cause."""
    if answer := find_best_answer(methods, check, check_name):
        return answer
    raise Refusal(TOO_SLOW)
