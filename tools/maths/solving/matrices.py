"""determinant, inverse and eigenvalues."""

import mpmath as mp
import sympy as sp

from ..answers import LONGEST_ROOT, NUMERIC, Answer, Method, best, tidy
from ..checking.matrices import are_eigenvalues, is_determinant, is_inverse, numbers
from ..checking.numbers import to_sympy
from ..limits import TOO_SLOW, Refusal
from ..reading.building import Expr
from .equations import in_order


def square(value: Expr) -> Expr:
    if not value.is_Matrix or not value.is_square:
        raise Refusal("This needs a square matrix, written as a list of rows such as [[1, 2], [3, 4]].")
    return value


def determinant(matrix: Expr) -> Answer:
    methods: list[Method] = [(4, lambda: tidy(matrix.det())), (4, lambda: matrix.det(method="berkowitz"))]
    return found(best(methods, lambda value: is_determinant(value, matrix), "numeric elimination"))


def inverse(matrix: Expr) -> Answer:
    size = determinant(matrix).value
    if size == 0:
        raise Refusal("The matrix has no inverse, because its determinant is 0.")
    methods: list[Method] = [(4, lambda: tidy(matrix.inv())), (3, lambda: matrix.adjugate() / size)]
    answer = found(best(methods, lambda value: is_inverse(value, matrix), "multiplied back to the identity"))
    return answer.noting(f"It exists where {size} is not 0." if size.free_symbols else "")


def eigenvalues(matrix: Expr) -> Answer:
    def exact() -> list[Expr] | None:
        values = matrix.eigenvals(multiple=True)
        is_unreadable = any(value.has(sp.CRootOf) or sp.count_ops(value) > LONGEST_ROOT for value in values)
        return None if is_unreadable and not matrix.free_symbols else in_order([tidy(v, 0.3) for v in values])

    def numeric() -> list[Expr]:
        with mp.workdps(40 * matrix.rows):  # a repeated eigenvalue loses digits
            values = mp.eig(numbers(matrix, {}), right=False)
            return in_order([to_sympy(mp.chop(value, max(map(abs, values)) * 1e-30), 30) for value in values])

    method = "compared with the characteristic polynomial"
    answer = found(best([(4, exact), (4, numeric)], lambda values: are_eigenvalues(values, matrix), method))
    is_repeated = len(set(answer.value)) < len(answer.value)
    return answer.noting(
        NUMERIC if any(value.has(sp.Float) for value in answer.value) else "",
        "A repeated eigenvalue is listed as often as it occurs." if is_repeated else "",
    )


def found(answer: Answer | None) -> Answer:
    if not answer:
        raise Refusal(TOO_SLOW)
    return answer
