"""Named functions of matrices: subspaces, eigenvectors, decompositions and linear systems."""

from collections.abc import Callable
from functools import partial
from typing import Any

import mpmath as mp
import sympy as sp

from ...workers import Refusal
from ..answers import call_assuming, try_simplify
from ..checking.matrices import is_determinant, to_mpmath_matrix
from ..checking.numbers import Number, Values, agree, all_agree, samples, to_sympy, value_of
from ..reading.building import Expr
from . import linear_algebra_checks as checks
from .definition import NamedFunction

LAMBDA = sp.Symbol("lambda")
MAX_IDENTITY_SIZE = 40
BY_MULTIPLYING = "multiplied back numerically"
BY_RANKS = "ranks compared, from singular values"
BASIS = "These vectors are a basis."


def define_matrix_function(
    takes: list[str], find: Callable[..., Any], test: Callable[..., object], method: str, note: str = ""
) -> NamedFunction:
    """`test` is like `NamedFunction.check`, but gets the result and the arguments as mpmath's numbers."""

    def describe(*args: Expr) -> str:
        letters = ", ".join(sorted(map(str, checks.collect_letters(args))))
        if not letters:
            return note
        return f"{note} This is for general values of {letters}; special ones may differ.".strip()

    return NamedFunction(takes, find, partial(checks.check_numerically, test), method, describe)


def has_eigenvalue_of_degree_above(degree: int, a: Expr) -> bool:
    """Whether a matrix of numbers has an eigenvalue that solves no rational polynomial up to this degree.

    The exact form of such a value is too long to read, so callers give decimals instead.
    """
    if a.free_symbols:
        return False
    _, factors = sp.Poly(a.charpoly()).factor_list()
    return any(factor.degree() > degree for factor, _ in factors)


def to_sympy_matrix(matrix: Number) -> Expr:
    without_noise = mp.chop(matrix, mp.mnorm(matrix) * 1e-40)
    return sp.ImmutableMatrix(without_noise.tolist()).applyfunc(
        lambda cell: to_sympy(cell._to_mpmath(mp.mp.prec), 40)
    )


def find_eigenvectors(a: Expr) -> list[Expr]:
    """Return pairs of an eigenvalue and a vector. An eigenvalue has one pair for each independent vector."""
    pairs = []
    if has_eigenvalue_of_degree_above(2, a):
        with mp.workdps(checks.WORKING_DIGITS):
            values, vectors = mp.eig(to_mpmath_matrix(a, {}))
            for index, value in enumerate(to_sympy_matrix(mp.matrix(values))):
                vector = vectors.column(index)
                pairs.append(sp.Tuple(value, to_sympy_matrix(vector / max(vector, key=abs))))
    else:
        for value, _multiplicity, basis in a.eigenvects():
            pairs += [sp.Tuple(try_simplify(value), try_simplify(vector, seconds=0.3)) for vector in basis]
    return pairs


def diagonalize(a: Expr) -> dict[str, Expr]:
    values, vectors = zip(*find_eigenvectors(a), strict=True)
    if len(values) < a.rows:
        raise Refusal("It cannot be diagonalized: it has too few independent eigenvectors. Use jordan_form.")
    return {"P": sp.Matrix.hstack(*vectors), "D": sp.diag(*values)}


def find_jordan_form(a: Expr) -> dict[str, Expr]:
    p, j = a.jordan_form()
    return {"P": p, "J": j}


def find_lu(a: Expr) -> dict[str, Expr]:
    lower, upper, swaps = a.LUdecomposition()
    return {"P": sp.eye(a.rows).permute_rows(swaps), "L": lower, "U": upper}


def find_qr(a: Expr) -> dict[str, Expr]:
    q, r = a.QRdecomposition()
    return {"Q": q, "R": r}


def find_cholesky(a: Expr) -> Expr:
    if a != a.H or not a.is_positive_definite:
        raise Refusal("cholesky needs a matrix of numbers that is symmetric and positive definite.")
    return try_simplify(a.cholesky())


def find_svd(a: Expr) -> dict[str, Expr]:
    """The singular values are the square roots of the eigenvalues of A^H*A, and V has its eigenvectors."""
    gram_matrix = a.H * a
    if has_eigenvalue_of_degree_above(1, gram_matrix):
        with mp.workdps(checks.WORKING_DIGITS):
            u, values, v = mp.svd(to_mpmath_matrix(a, {}))
            return {"U": to_sympy_matrix(u), "S": to_sympy_matrix(mp.diag(values)), "V": to_sympy_matrix(v.H)}

    singular_values = []
    vectors = []
    largest_first = sorted(gram_matrix.eigenvects(), key=lambda eigenspace: -eigenspace[0])
    for eigenvalue, _multiplicity, basis in largest_first:
        if eigenvalue == 0:
            continue
        for vector in sp.GramSchmidt(basis, orthonormal=True):
            singular_values.append(sp.sqrt(eigenvalue))
            vectors.append(vector)
    s = sp.diag(*singular_values)
    v = try_simplify(sp.Matrix.hstack(*vectors))
    return {"U": try_simplify(a * v * s.inv()), "S": s, "V": v}


def orthonormalize(vectors: list[Expr]) -> list[Expr]:
    q, _ = sp.Matrix(vectors).T.QRdecomposition()
    return [try_simplify(column) for column in q.columnspace()]


def solve_linear_system(a: Expr, b: Expr) -> Expr:
    has_one_solution = a.rows == b.rows and a.rank() == a.cols == a.row_join(b).rank()
    if not has_one_solution:
        raise Refusal("There is no single solution. Use solve on the equations, or lstsq for the best fit.")
    return try_simplify(a.pinv() * b if a.rows > a.cols else a.LUsolve(b))


def find_exponential(a: Expr) -> Expr:
    # With real letters, a rotation comes out in sines and cosines.
    return call_assuming(
        lambda matrix: try_simplify(matrix.exp(), seconds=2), a, symbols=a.free_symbols, real=True
    )


def make_identity(size: int) -> Expr:
    if size > MAX_IDENTITY_SIZE:
        raise Refusal(f"The size is over the limit of {MAX_IDENTITY_SIZE}.")
    return sp.eye(size)


def make_characteristic_matrix(a: Expr, x: Expr | None) -> Expr:
    return (x or LAMBDA) * sp.eye(a.rows) - a


def find_characteristic_polynomial(a: Expr, x: Expr | None) -> Expr:
    polynomial = make_characteristic_matrix(a, x).det("berkowitz").expand()
    return polynomial if x is None else sp.collect(polynomial, x)


def find_norm(a: Expr, order: Expr | None) -> Expr:
    return try_simplify(
        call_assuming(lambda matrix: matrix.norm(order), a, symbols=a.free_symbols, real=True)
    )


def is_norm(result: Expr, a: Expr, order: Expr | None) -> bool | None:
    def compute_both(point: Values) -> tuple[Number, Number]:
        matrix = to_mpmath_matrix(a, point)
        if order is None or 1 in a.shape:  # the Frobenius norm treats a matrix as one long vector
            expected = mp.norm(list(matrix), value_of(order) if order else 2)
        elif order == 2:
            expected = max(mp.svd(matrix, compute_uv=False))
        else:
            expected = mp.mnorm(matrix, value_of(order))
        return value_of(result, point), expected

    points = samples(a.free_symbols, 3, signed=True)
    return all_agree(agree(partial(compute_both, point)) for point in points)


def describe_norm(a: Expr, order: Expr | None) -> str:
    return "" if order or 1 in a.shape else "This is the Frobenius norm."


SUBSPACES = {
    "rref": define_matrix_function(
        takes=["matrix"],
        find=lambda a: a.rref(simplify=True, pivots=False),
        test=checks.is_rref,
        method=BY_RANKS,
    ),
    "rank": define_matrix_function(
        takes=["matrix"],
        find=lambda a: sp.Integer(a.rank(simplify=True)),
        test=lambda result, a: result == checks.rank(a.tolist()),
        method=BY_RANKS,
    ),
    "nullspace": define_matrix_function(
        takes=["matrix"],
        find=lambda a: a.nullspace(simplify=True),
        test=checks.is_nullspace,
        method=BY_RANKS,
        note=f"{BASIS} With none, the space is just 0.",
    ),
    "columnspace": define_matrix_function(
        takes=["matrix"],
        find=lambda a: a.columnspace(),
        test=lambda basis, a: checks.is_basis(basis, a.T.tolist()),
        method=BY_RANKS,
        note=BASIS,
    ),
    "rowspace": define_matrix_function(
        takes=["matrix"],
        find=lambda a: a.rowspace(),
        test=lambda basis, a: checks.is_basis(basis, a.tolist()),
        method=BY_RANKS,
        note=BASIS,
    ),
    "gram_schmidt": define_matrix_function(
        takes=["lists"],
        find=orthonormalize,
        test=checks.is_orthonormal_basis,
        method=BY_MULTIPLYING,
        note="The vectors are scaled to length 1.",
    ),
}

DECOMPOSITIONS = {
    "eigenvectors": define_matrix_function(
        takes=["square_matrix"],
        find=find_eigenvectors,
        test=checks.are_eigenvectors,
        method=BY_MULTIPLYING,
        note="Each pair is an eigenvalue and a vector of a basis for it.",
    ),
    "diagonalize": define_matrix_function(
        takes=["square_matrix"],
        find=diagonalize,
        test=checks.is_triangular_form,
        method=BY_MULTIPLYING,
        note="A = P*D*P^-1.",
    ),
    "jordan_form": define_matrix_function(
        takes=["square_matrix"],
        find=find_jordan_form,
        test=checks.is_triangular_form,
        method=BY_MULTIPLYING,
        note="A = P*J*P^-1.",
    ),
    "lu": define_matrix_function(
        takes=["matrix"],
        find=find_lu,
        test=checks.is_lu,
        method=BY_MULTIPLYING,
        note="P*A = L*U. Rows are swapped only to avoid a zero pivot.",
    ),
    "qr": define_matrix_function(
        takes=["matrix"],
        find=find_qr,
        test=checks.is_qr,
        method=BY_MULTIPLYING,
        note="A = Q*R, in reduced form.",
    ),
    "cholesky": define_matrix_function(
        takes=["square_matrix"],
        find=find_cholesky,
        test=checks.is_cholesky,
        method=BY_MULTIPLYING,
        note="This is the lower factor: A = L*L^T.",
    ),
    "svd": define_matrix_function(
        takes=["matrix"],
        find=find_svd,
        test=checks.is_svd,
        method=BY_MULTIPLYING,
        note="A = U*S*V^T, in reduced form.",
    ),
}

LINEAR_SYSTEMS = {
    "linear_solve": define_matrix_function(
        takes=["matrix", "matrix"],
        find=solve_linear_system,
        test=lambda x, a, b: checks.is_product(b, a, x),
        method=BY_MULTIPLYING,
    ),
    "lstsq": define_matrix_function(
        takes=["matrix", "matrix"],
        find=lambda a, b: try_simplify(a.pinv() * b),
        test=lambda x, a, b: checks.is_product(a.H * b, a.H, a, x),
        method="the normal equations",
        note="If several fit equally well, this is the shortest.",
    ),
    "pinv": define_matrix_function(
        takes=["matrix"],
        find=lambda a: try_simplify(a.pinv()),
        test=checks.is_pseudoinverse,
        method="Penrose's four conditions",
    ),
}

OTHERS = {
    "adjugate": define_matrix_function(
        takes=["square_matrix"],
        find=lambda a: a.adjugate(),
        test=checks.is_adjugate,
        method="cofactors, by numeric elimination",
    ),
    "expm": define_matrix_function(
        takes=["square_matrix"],
        find=find_exponential,
        test=lambda result, a: checks.is_product(result, mp.expm(a)),
        method="the power series, summed numerically",
    ),
    "charpoly": NamedFunction(
        takes=["square_matrix", "symbol"],
        find=find_characteristic_polynomial,
        check=lambda result, a, x: is_determinant(result, make_characteristic_matrix(a, x)),
        method="numeric elimination",
        note="This is det(lambda*I - A).",
    ),
    "norm": NamedFunction(
        takes=["matrix", "number"],
        find=find_norm,
        check=is_norm,
        method="recomputed without SymPy",
        note=describe_norm,
    ),
    "diag": NamedFunction(
        takes=["list"],
        find=lambda cells: sp.diag(*cells),
        check=lambda result, cells: result.is_diagonal() and list(result.diagonal()) == cells,
        method="read back",
    ),
    "eye": NamedFunction(
        takes=["positive_integer"],
        find=make_identity,
        check=lambda result, size: to_mpmath_matrix(result, {}) == mp.eye(size),
        method="compared with mpmath's",
    ),
}

FUNCTIONS = SUBSPACES | DECOMPOSITIONS | LINEAR_SYSTEMS | OTHERS
