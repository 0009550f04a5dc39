"""Time budgets inside the worker, so that one stalled method leaves time for the next."""

import _thread
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from .limits import MEMORY, Refusal

Result = TypeVar("Result")

TICK_SECONDS = 0.05
BYTES_PER_OBJECT = 100


class Expired(BaseException):
    """Not an Exception, or SymPy would catch it and carry on."""


@dataclass(eq=False)
class Budget:
    end: float  # in processor time, so that a busy machine takes the same route as an idle one


budgets: list[Budget] = []
stalls: list[Budget] = []  # after one, SymPy's caches may be half written, so the worker retires
running = threading.Event()


@cache
def start() -> None:
    """A thread interrupts the main one, which works on Windows too, where there is no alarm signal."""

    def tick() -> None:
        while running.wait():
            time.sleep(TICK_SECONDS)
            _thread.interrupt_main()

    signal.signal(signal.SIGINT, lambda *_: enforce())
    threading.Thread(target=tick, daemon=True).start()


def enforce() -> None:
    # Only Linux enforces a limit on memory. Elsewhere, counting objects comes close.
    if budgets and sys.getallocatedblocks() * BYTES_PER_OBJECT > MEMORY:
        raise MemoryError
    for spent in (each for each in budgets if time.process_time() > each.end):
        stalls.append(spent)
        raise Expired(spent)


@contextmanager
def budget(seconds: float) -> Iterator[None]:
    """Leave the block early, and quietly, once it has had its processor time."""
    own, depth = Budget(time.process_time() + seconds), len(budgets)
    try:
        try:
            budgets.append(own)
            running.set()
            yield
        finally:
            del budgets[depth:]
            if not budgets:
                running.clear()
    except Expired as expired:
        if expired.args[0] is not own:
            raise


def seconds_left() -> float:
    return min((each.end - time.process_time() for each in budgets), default=float("inf"))


def attempt(seconds: float, method: Callable[[], Result]) -> Result | None:
    """The method's result, or None if it fails or stalls. It never gets all of the time that is left."""
    with budget(min(seconds_left() * 0.7, seconds)):
        try:
            return method()
        except (Refusal, MemoryError):
            raise
        except Exception:  # SymPy gives up with errors of every type
            return None
    return None
