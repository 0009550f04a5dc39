"""Time budgets inside the worker, so that one stalled method leaves time for the next.

SymPy has no time-outs. While a budget is open, a background thread therefore interrupts the main thread at
short intervals, and the signal handler raises `Expired` there once the budget is spent. Budgets can be
nested. They count processor time, so that a busy machine tries the same methods as an idle one.
"""

import _thread
import math
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from ..workers import Refusal
from .limits import MAX_MEMORY_BYTES

Result = TypeVar("Result")

TICK_SECONDS = 0.05
BYTES_PER_OBJECT = 100  # a rough average
MAX_SHARE_OF_TIME_LEFT = 0.7  # that one attempt may take


@dataclass(eq=False)
class TimeBudget:
    deadline: float  # as `time.process_time()` counts


class Expired(BaseException):
    """A budget ran out. This is not an Exception, because SymPy would catch that and carry on."""

    def __init__(self, spent: TimeBudget) -> None:
        super().__init__()
        self.spent = spent


open_budgets: list[TimeBudget] = []  # the outermost first
expired_budgets: list[TimeBudget] = []  # every budget that has run out in this worker
has_open_budget = threading.Event()


@cache
def start() -> None:
    """Start the thread that interrupts the main one. Only the first call has an effect.

    An alarm signal would be simpler, but Windows has none.
    """

    def interrupt_regularly() -> None:
        while has_open_budget.wait():
            time.sleep(TICK_SECONDS)
            _thread.interrupt_main()

    signal.signal(signal.SIGINT, lambda *_: enforce_limits())
    threading.Thread(target=interrupt_regularly, daemon=True).start()


def enforce_limits() -> None:
    """Raise an error in the interrupted code if it has used up its memory or one of its budgets."""
    # Only Linux enforces a limit on memory. Elsewhere, counting objects comes close.
    if open_budgets and sys.getallocatedblocks() * BYTES_PER_OBJECT > MAX_MEMORY_BYTES:
        raise MemoryError
    for open_budget in open_budgets:
        if time.process_time() > open_budget.deadline:
            expired_budgets.append(open_budget)
            raise Expired(open_budget)


@contextmanager
def budget(seconds: float) -> Iterator[None]:
    """Leave the `with` block early, without an error, once it has used `seconds` of processor time."""
    own_budget = TimeBudget(time.process_time() + seconds)
    depth = len(open_budgets)
    # There are two `try` blocks because the interruption may also arrive during the clean-up.
    try:
        try:
            open_budgets.append(own_budget)
            has_open_budget.set()
            yield
        finally:
            del open_budgets[depth:]
            if not open_budgets:
                has_open_budget.clear()
    except Expired as expired:
        if expired.spent is not own_budget:
            raise  # an outer budget ran out, and its own block must end


def seconds_left() -> float:
    deadline = min((open_budget.deadline for open_budget in open_budgets), default=math.inf)
    return deadline - time.process_time()


def attempt(seconds: float, method: Callable[[], Result]) -> Result | None:
    """Return the method's result, or None if it fails or takes more than `seconds`.

    It never gets all of the time that is left, so that another method can be tried afterwards.
    """
    with budget(min(seconds_left() * MAX_SHARE_OF_TIME_LEFT, seconds)):
        try:
            return method()
        except (Refusal, MemoryError):
            raise
        except Exception:  # SymPy gives up with errors of every type
            return None
    return None
