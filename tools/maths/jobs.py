"""The functions that a maths worker process runs, which `workers.run` calls by name.

Only workers import this module, so only they load SymPy.
"""

import sys
from collections.abc import Callable
from typing import Any

from ..workers import Refusal
from . import clock, solver
from .claims import comparing
from .limits import PROBLEM_SECONDS, TOO_DEEP, TOO_SLOW

# A job stops a little before the pool would kill its worker, so that it can still send its refusal.
WORKING_SECONDS = PROBLEM_SECONDS - 0.8


def solve(**arguments: Any) -> dict[str, Any]:
    return run_within_limits(solver.solve, arguments)


def plot(**arguments: Any) -> dict[str, Any]:
    from .plotting import draw  # matplotlib is slow to load, and seldom needed

    return run_within_limits(draw, arguments)


def compare(**arguments: Any) -> dict[str, Any]:
    return run_within_limits(comparing.compare, arguments)


def run_within_limits(work: Callable[..., dict[str, Any]], arguments: dict[str, Any]) -> dict[str, Any]:
    """Return what `work` returns, or refuse if it takes too long or recurses too deeply."""
    clock.start()
    try:
        with clock.budget(WORKING_SECONDS):
            return work(**arguments)
    except RecursionError:
        raise Refusal(TOO_DEEP) from None
    # This is reached only when the budget ran out, which leaves the `with` block without an error.
    raise Refusal(TOO_SLOW)


def warm() -> None:
    """Prepare the process before its first job. The pool calls this once."""
    sys.set_int_max_str_digits(0)  # Python's own limit of 4,300 digits is far below this package's
    sys.setrecursionlimit(3000)
    # SymPy imports much of itself on first use, and these two problems make it do so.
    solver.solve("integrate", "x*exp(x) + 1/(1 + x^2)")
    solver.solve("integrate", "exp(-x^2)", lower="0", upper="oo")


def should_restart() -> bool:
    """Whether the pool must replace this worker. An interruption may leave SymPy's caches half written."""
    return bool(clock.expired_budgets)
