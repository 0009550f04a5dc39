"""Maths that is read as typed, and checked before it is believed.

The work happens in a worker, which starts at `jobs`. There, reading/ turns text into a problem, solving/ has
the operations, and checking/ tests their results by a second method. `solver` joins them.
"""

import threading
from typing import Any, Literal, get_args

from .. import workers
from ..traits import examples_of, traits
from .claims import judge
from .description import describe
from .limits import LONGEST_INPUT, MATHS

Operation = Literal[
    "evaluate",
    "differentiate",
    "integrate",
    "solve",
    "simplify",
    "expand",
    "factor",
    "limit",
    "series",
    "sum",
    "ode",
    "determinant",
    "inverse",
    "eigenvalues",
    "units",
]


@traits(repeatable=True, checkable=True, describe=describe, judge=judge, examples=examples_of("math_solver"))
def math_solver(
    operation: Operation,
    expression: str,
    variable: str = "",
    lower: str = "",
    upper: str = "",
    point: str = "",
    order: int = 0,
    *,
    stop: threading.Event | None = None,
) -> dict[str, Any]:
    """Calculate exactly: any arithmetic (evaluate), algebra, equations or calculus.

    Make sure `read_as` is what you meant, and tell the user if `check` is not verified.

    evaluate also has these functions, and their SymPy, NumPy, SciPy, Excel and TI-84 spellings:
    Matrices: rref rank nullspace columnspace eigenvectors charpoly diagonalize jordan_form lu qr cholesky svd
    gram_schmidt pinv expm lstsq(A,b) transpose trace norm dot cross eye diag.
    Calculus: gradient(f,[x,y]) jacobian hessian divergence curl laplacian wronskian apart div residue
    laplace(f,t,s) inverse_laplace fourier_series(f,(x,a,b)) fourier_transform Heaviside DiracDelta
    converges(term) maximize(f, x+y<=4, x>=0) minimize integrate(f,(x,0,1),(y,0,x)) product.
    Integers: binomial perm gcd lcm isprime nextprime totient divisors mod_inverse pow(a,b,m) gcdex n_order
    primitive_root discrete_log diophantine continued_fraction multinomial stirling bitxor to_base(n,base).
    Distributions: normal_cdf(x,mu,sigma) t_cdf(x,df) chi2_cdf f_cdf exponential_cdf(x,rate)
    binomial_cdf(k,n,p) poisson_cdf(k,mu) geometric_cdf hypergeometric_cdf; each also _pdf, _sf, _inv.
    Data, as lists: mean median mode stdev pstdev variance percentile correlation linregress(x,y) polyfit
    tinterval(data,0.95) ttest_1samp ttest_rel ttest_ind chisquare chi2_contingency f_oneway.
    Money: pmt(rate,nper,pv) fv pv nper rate npv irr.
    solve also takes 3x=4 (mod 7), and a(n)=2a(n-1)+1, a(0)=0. differentiate takes x^2+y^2=25.

    Args:
        expression: Such as 15% of 80; x^2 sin(x); x+y=3, x-y=1; x^2<4; y'=2y, y(0)=3; [[1,2],[3,4]].
            With units: 26.2 miles to km; h*c/(532 nm) in eV.
        variable: Such as x, or x,y for a system.
        lower: Bound of an integral, a sum or the solutions.
        upper: The other bound; oo is infinity.
        point: Of a limit (0+ is one-sided) or series, or where to take a value (2, or x=1, y=2).
        order: Of a derivative, or the first power that a series omits.
    """
    if operation not in get_args(Operation):
        raise ValueError(f"The operation must be one of: {', '.join(get_args(Operation))}.")
    texts = as_texts(expression=expression, variable=variable, lower=lower, upper=upper, point=point)
    problem = {"operation": operation, "order": int(order or 0)} | texts
    return dict(workers.run(MATHS, "solve", problem, trivial=operation == "evaluate", stop=stop))


@traits(repeatable=True, checkable=True)
def plot(
    expressions: str,
    variable: str = "",
    lower: str = "-10",
    upper: str = "10",
    *,
    stop: threading.Event | None = None,
) -> dict[str, Any]:
    """Draw functions, curves or points, for the user to see.

    Args:
        expressions: Such as sin(x), x^2+y^2=9, (cos t, sin 2t), [(1,2),(3,5)].
    """
    texts = as_texts(expressions=expressions, variable=variable, lower=lower, upper=upper)
    return dict(workers.run(MATHS, "plot", texts, stop=stop))


def warm_up() -> None:
    """Start a worker in the background, so that the first problem does not wait for SymPy to load."""
    workers.warm_up(MATHS)


def as_texts(**arguments: object) -> dict[str, str]:
    texts = {name: "" if value is None else str(value) for name, value in arguments.items()}
    for name, text in texts.items():
        if len(text) > LONGEST_INPUT:
            raise ValueError(
                f"The {name} is over the limit of {LONGEST_INPUT:,} characters. Send it in parts."
            )
    return texts
