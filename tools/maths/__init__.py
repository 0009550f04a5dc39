"""The maths tools: `math_solver` calculates and checks its result, and `plot` draws.

A call to `math_solver` travels through the package like this:

1. This file checks the arguments and sends them to a worker process, where the work can be limited and
   killed. The application's own process never loads SymPy.
2. `jobs` receives them in the worker and starts a time budget (`clock`, with the figures in `limits`).
3. `solver` has `reading/` turn the text into a `Problem`. Ambiguous text is refused there.
4. `operations` hands the problem to a module of `solving/`, such as the one for integrals. A call to a named
   function, such as `rref(...)`, goes to `functions/` instead.
5. That code tests its result by a second method from `checking/`, and returns an `Answer` (`answers`), which
   holds the value and the verdict of the check.
6. `printing` turns the answer into the fields that the model gets.

The operation `units` leaves this path at step 3, for `units/`. `plot` leaves it after step 2, for
`plotting/`.

The agent uses a result in two more ways. `description` says how to show it to people, and `claims/` judges
whether a formula in the model's answer agrees with it.
"""

import threading
from typing import Any, Literal, get_args

from .. import workers
from ..traits import examples_of, traits
from .claims import judge
from .description import describe, describe_plot
from .limits import MATHS, MAX_INPUT_CHARACTERS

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


@traits(
    repeatable=True,
    checkable=True,
    shareable=True,
    timed=False,  # its worker has a limit on processor time, which waiting for a turn does not use up
    describe=describe,
    judge=judge,
    examples=examples_of("math_solver"),
)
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

    Make sure `read_as` is what you meant, and tell the user if `check` is not verified, or of any
    `holds_for`.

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
    arguments = {"operation": operation, "order": int(order or 0), **texts}
    is_usually_quick = operation == "evaluate"
    return dict(workers.run(MATHS, "solve", arguments, trivial=is_usually_quick, stop=stop))


@traits(repeatable=True, checkable=True, shareable=True, timed=False, describe=describe_plot)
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
    """Convert each argument to text, and refuse one that is too long. None becomes empty text."""
    texts = {}
    for name, value in arguments.items():
        text = "" if value is None else str(value)
        if len(text) > MAX_INPUT_CHARACTERS:
            raise ValueError(
                f"The {name} is over the limit of {MAX_INPUT_CHARACTERS:,} characters. Send it in parts."
            )
        texts[name] = text
    return texts
