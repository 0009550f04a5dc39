"""What a maths worker does. Only workers import this, and so only they load SymPy."""

import sys
from collections.abc import Callable
from typing import Any

from . import clock, solver
from .claims import comparing
from .limits import SECONDS, TOO_DEEP, TOO_SLOW, Refusal

WORKING_SECONDS = SECONDS - 0.8  # the pool kills a worker that cannot stop itself


def solve(**arguments: Any) -> dict[str, Any]:
    return within_limits(solver.solve, arguments)


def plot(**arguments: Any) -> dict[str, Any]:
    from .plotting import draw  # matplotlib is slow to load, and seldom needed

    return within_limits(draw, arguments)


def compare(**arguments: Any) -> dict[str, Any]:
    return within_limits(comparing.compare, arguments)


def within_limits(work: Callable[..., dict[str, Any]], arguments: dict[str, Any]) -> dict[str, Any]:
    clock.start()
    try:
        with clock.budget(WORKING_SECONDS):
            return work(**arguments)
    except RecursionError:
        raise Refusal(TOO_DEEP) from None
    raise Refusal(TOO_SLOW)


def warm() -> None:
    """SymPy loads much of itself on first use."""
    sys.set_int_max_str_digits(0)
    sys.setrecursionlimit(3000)
    solver.solve("integrate", "x*exp(x) + 1/(1 + x^2)")
    solver.solve("integrate", "exp(-x^2)", lower="0", upper="oo")


def should_restart() -> bool:
    return bool(clock.stalls)
