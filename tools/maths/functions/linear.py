"""Linear algebra. SymPy works exactly, and each result's defining property is then tested with mpmath."""

from collections.abc import Callable
from functools import partial, reduce
from operator import mul
from typing import Any

import mpmath as mp
import sympy as sp

from ..answers import assuming, tidy
from ..checking.matrices import eliminate, is_determinant, numbers
from ..checking.numbers import Number, Values, agree, all_agree, samples, to_sympy, value_of
from ..limits import Refusal
from ..reading.building import Expr
from .table import Row

SMALL = 1e-22
LARGEST_IDENTITY = 40
MULTIPLIED = "multiplied back numerically"
RANKS = "ranks compared, from singular values"


def row(
    takes: str, find: Callable[..., Any], test: Callable[..., object], method: str, note: str = ""
) -> Row:
    """`test` gets the result and the arguments as mpmath's numbers, at sample values of any letters."""

    def check(*parts: Expr) -> bool | None:
        with mp.workdps(60):
            return all_agree(bool(test(*numeric(list(parts), at))) for at in samples(letters(parts), 2))

    def noted(*args: Expr) -> str:
        names = ", ".join(sorted(map(str, letters(args))))
        return (
            f"{note} This is for general values of {names}; special ones may differ.".strip()
            if names
            else note
        )

    return Row(takes, find, check, method, noted)


def letters(value: Expr) -> set[Expr]:
    if isinstance(value, dict | list | tuple):
        return set().union(*map(letters, value.values() if isinstance(value, dict) else value))
    return set(getattr(value, "free_symbols", ()))


def numeric(value: Expr, at: Expr) -> Number:
    if isinstance(value, dict):
        return {name: numeric(part, at) for name, part in value.items()}
    if isinstance(value, list | sp.Tuple):
        return [numeric(part, at) for part in value]
    return numbers(value, at) if value.is_Matrix else value_of(value, at)


def is_product(whole: Number, *factors: Number) -> bool:
    scale = mp.fprod(mp.mnorm(factor) for factor in factors)
    return bool(mp.mnorm(reduce(mul, factors) - whole) <= SMALL * scale)


def rank(*rows: Number, scale: Number = 0) -> int:
    sizes = mp.svd(mp.matrix([list(each) for each in rows]), compute_uv=False) if rows else [0]
    return sum(size > SMALL * max(scale, *sizes) for size in sizes)


def is_basis(vectors: list[Number], rows: list[Number]) -> bool:
    return len(vectors) == rank(*vectors) == rank(*rows) == rank(*vectors, *rows)


def is_upper(m: Number) -> bool:
    return not any(m[i, j] for i in range(m.rows) for j in range(min(i, m.cols)))


def is_orthonormal(q: Number) -> bool:
    return is_product(mp.eye(q.cols), q.H, q)


def is_rref(r: Number, a: Number) -> bool:
    rows = [cells for cells in r.tolist() if any(cells)]
    pivots = [next(j for j, cell in enumerate(cells) if cell) for cells in rows]
    is_reduced = all(r.column(j) == mp.eye(r.rows).column(i) for i, j in enumerate(pivots))
    return is_reduced and pivots == sorted(pivots) and is_basis(rows, a.tolist())


def is_kernel(vectors: list[Number], a: Number) -> bool:
    is_whole = len(vectors) == rank(*vectors) == a.cols - rank(*a.tolist())
    return is_whole and all(is_product(mp.zeros(a.rows, 1), a, v) for v in vectors)


def from_numbers(matrix: Number) -> Expr:
    return sp.ImmutableMatrix(mp.chop(matrix, mp.mnorm(matrix) * 1e-40).tolist()).applyfunc(
        lambda cell: to_sympy(cell._to_mpmath(mp.mp.prec), 40)
    )


def needs_numbers(a: Expr, degree: int = 2) -> bool:
    """Whether some eigenvalue has no formula that anyone could read."""
    return not a.free_symbols and any(f.degree() > degree for f, _ in sp.Poly(a.charpoly()).factor_list()[1])


def eigenvectors(a: Expr) -> list[Expr]:
    if not needs_numbers(a):
        return [sp.Tuple(tidy(value), tidy(v, 0.3)) for value, _, space in a.eigenvects() for v in space]
    with mp.workdps(60):
        values, vectors = mp.eig(numbers(a, {}))
        columns = (vectors.column(j) / max(vectors.column(j), key=abs) for j in range(a.rows))
        return [*map(sp.Tuple, from_numbers(mp.matrix(values)), map(from_numbers, columns))]


def are_eigenvectors(pairs: list[Number], a: Number) -> bool:
    def is_covered(root: Number) -> bool:
        value = min((value for value, _ in pairs), key=lambda value: abs(value - root))
        count = a.rows - rank(*(a - value * mp.eye(a.rows)).tolist(), scale=mp.mnorm(a))
        return bool(abs(value - root) <= 1e-6 * mp.mnorm(a) and count == [v for v, _ in pairs].count(value))

    roots = mp.eig(a, right=False) if a.rows > 1 else a
    are_right = all(is_product(value * v, a, v) for value, v in pairs)
    return are_right and rank(*(v for _, v in pairs)) == len(pairs) and all(map(is_covered, roots))


def diagonalize(a: Expr) -> dict[str, Expr]:
    values, vectors = zip(*eigenvectors(a), strict=True)
    if len(values) < a.rows:
        raise Refusal("It cannot be diagonalized: it has too few independent eigenvectors. Use jordan_form.")
    return {"P": sp.Matrix.hstack(*vectors), "D": sp.diag(*values)}


def is_similar(parts: dict[str, Number], a: Number) -> bool:
    p, form = parts.values()
    return is_upper(form) and rank(*p.tolist()) == a.rows and is_product(p * form, a, p)


def lu(a: Expr) -> dict[str, Expr]:
    lower, upper, swaps = a.LUdecomposition()
    return {"P": sp.eye(a.rows).permute_rows(swaps), "L": lower, "U": upper}


def cholesky(a: Expr) -> Expr:
    if a != a.H or not a.is_positive_definite:
        raise Refusal("cholesky needs a matrix of numbers that is symmetric and positive definite.")
    return tidy(a.cholesky())


def svd(a: Expr) -> dict[str, Expr]:
    if needs_numbers(a.H * a, 1):
        with mp.workdps(60):
            u, sizes, v = mp.svd(numbers(a, {}))
            return {"U": from_numbers(u), "S": from_numbers(mp.diag(sizes)), "V": from_numbers(v.H)}
    spaces = sorted((a.H * a).eigenvects(), key=lambda each: -each[0])
    pairs = [(sp.sqrt(value), v) for value, _, vs in spaces if value for v in sp.GramSchmidt(vs, True)]
    s, v = sp.diag(*(size for size, _ in pairs)), tidy(sp.Matrix.hstack(*(v for _, v in pairs)))
    return {"U": tidy(a * v * s.inv()), "S": s, "V": v}


def is_svd(parts: dict[str, Number], a: Number) -> bool:
    u, s, v = parts.values()
    return is_orthonormal(u) and is_orthonormal(v) and is_product(a, u, s, v.H)


def orthonormal(vectors: list[Expr]) -> list[Expr]:
    return [tidy(v) for v in sp.Matrix(vectors).T.QRdecomposition()[0].columnspace()]


def is_pseudoinverse(p: Number, a: Number) -> bool:
    return all(is_product(x, x, y, x) and is_product((x * y).H, x, y) for x, y in ((a, p), (p, a)))


def is_adjugate(result: Number, a: Number) -> bool:
    def cofactor(i: int, j: int) -> Number:
        minor = [[*cells[:j], *cells[j + 1 :]] for k, cells in enumerate(a.tolist()) if k != i]
        return (-1) ** (i + j) * eliminate(mp.matrix(minor))

    return is_product(result, mp.matrix([[cofactor(i, j) for i in range(a.rows)] for j in range(a.rows)]))


def linear_solve(a: Expr, b: Expr) -> Expr:
    if a.rows != b.rows or not a.rank() == a.cols == a.row_join(b).rank():
        raise Refusal("There is no single solution. Use solve on the equations, or lstsq for the best fit.")
    return tidy(a.pinv() * b if a.rows > a.cols else a.LUsolve(b))


def exponential(a: Expr) -> Expr:
    """With real letters, a rotation comes out in sines and cosines."""
    return assuming(lambda m: tidy(m.exp(), 2), a, symbols=a.free_symbols, real=True)


def identity(size: int) -> Expr:
    if size > LARGEST_IDENTITY:
        raise Refusal(f"The size is over the limit of {LARGEST_IDENTITY}.")
    return sp.eye(size)


def charpoly(a: Expr, x: Expr) -> Expr:
    return sp.collect(((x or sp.Symbol("lambda")) * sp.eye(a.rows) - a).det("berkowitz").expand(), x or [])


def is_charpoly(result: Expr, a: Expr, x: Expr) -> bool | None:
    shifted = (x or sp.Symbol("lambda")) * sp.eye(a.rows) - a
    return is_determinant(result, shifted)


def is_norm(result: Expr, a: Expr, p: Expr | None) -> bool | None:
    def pair(at: Values) -> tuple[Number, Number]:
        m = numbers(a, at)
        if p is None or 1 in a.shape:
            return value_of(result, at), mp.norm(list(m), value_of(p) if p else 2)
        return value_of(result, at), max(mp.svd(m, compute_uv=False)) if p == 2 else mp.mnorm(m, value_of(p))

    return all_agree(agree(partial(pair, at)) for at in samples(a.free_symbols, 3, signed=True))


BASIS = "These vectors are a basis."
ROWS = {
    "norm": Row(
        "matrix number",
        lambda a, p: tidy(assuming(lambda m: m.norm(p), a, symbols=a.free_symbols, real=True)),
        is_norm,
        "recomputed without SymPy",
        lambda a, p: "" if p or 1 in a.shape else "This is the Frobenius norm.",
    ),
    "diag": Row(
        "list",
        lambda cells: sp.diag(*cells),
        lambda r, cells: r.is_diagonal() and list(r.diagonal()) == cells,
        "read back",
    ),
    "rref": row("matrix", lambda a: a.rref(simplify=True)[0], is_rref, RANKS),
    "rank": row("matrix", lambda a: sp.S(a.rank(simplify=True)), lambda r, a: r == rank(*a.tolist()), RANKS),
    "nullspace": row(
        "matrix",
        lambda a: a.nullspace(simplify=True),
        is_kernel,
        RANKS,
        f"{BASIS} With none, the space is just 0.",
    ),
    "columnspace": row(
        "matrix", lambda a: a.columnspace(), lambda r, a: is_basis(r, a.T.tolist()), RANKS, BASIS
    ),
    "rowspace": row("matrix", lambda a: a.rowspace(), lambda r, a: is_basis(r, a.tolist()), RANKS, BASIS),
    "eigenvectors": row(
        "square",
        eigenvectors,
        are_eigenvectors,
        MULTIPLIED,
        "Each pair is an eigenvalue and a vector of a basis for it.",
    ),
    "charpoly": Row(
        "square symbol", charpoly, is_charpoly, "numeric elimination", "This is det(lambda*I - A)."
    ),
    "diagonalize": row("square", diagonalize, is_similar, MULTIPLIED, "A = P*D*P^-1."),
    "jordan_form": row(
        "square",
        lambda a: dict(zip("PJ", a.jordan_form(), strict=True)),
        is_similar,
        MULTIPLIED,
        "A = P*J*P^-1.",
    ),
    "lu": row(
        "matrix",
        lu,
        lambda r, a: is_upper(r["U"]) and is_upper(r["L"].T) and is_product(r["P"] * a, r["L"], r["U"]),
        MULTIPLIED,
        "P*A = L*U. Rows are swapped only to avoid a zero pivot.",
    ),
    "qr": row(
        "matrix",
        lambda a: dict(zip("QR", a.QRdecomposition(), strict=True)),
        lambda r, a: is_orthonormal(r["Q"]) and is_upper(r["R"]) and is_product(a, *r.values()),
        MULTIPLIED,
        "A = Q*R, in reduced form.",
    ),
    "cholesky": row(
        "square",
        cholesky,
        lambda r, a: is_upper(r.T) and is_product(a, r, r.H),
        MULTIPLIED,
        "This is the lower factor: A = L*L^T.",
    ),
    "svd": row("matrix", svd, is_svd, MULTIPLIED, "A = U*S*V^T, in reduced form."),
    "gram_schmidt": row(
        "lists",
        orthonormal,
        lambda r, a: is_basis(r, a) and is_orthonormal(mp.matrix([list(v) for v in r]).T),
        MULTIPLIED,
        "The vectors are scaled to length 1.",
    ),
    "pinv": row("matrix", lambda a: tidy(a.pinv()), is_pseudoinverse, "Penrose's four conditions"),
    "expm": row(
        "square", exponential, lambda r, a: is_product(r, mp.expm(a)), "the power series, summed numerically"
    ),
    "adjugate": row("square", lambda a: a.adjugate(), is_adjugate, "cofactors, by numeric elimination"),
    "eye": Row("count", identity, lambda r, n: numbers(r, {}) == mp.eye(n), "compared with mpmath's"),
    "lstsq": row(
        "matrix matrix",
        lambda a, b: tidy(a.pinv() * b),
        lambda x, a, b: is_product(a.H * b, a.H, a, x),
        "the normal equations",
        "If several fit equally well, this is the shortest.",
    ),
    "linear_solve": row("matrix matrix", linear_solve, lambda x, a, b: is_product(b, a, x), MULTIPLIED),
}
