"""Sharing one interpreter fairly. Any busy thread slows the event loop, and with it every other visitor."""

import asyncio
import time
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any
from weakref import WeakValueDictionary

from ..threads import call_without_blocking

REST_RATIO = 6  # seconds of rest for a second of CPU
LONGEST_REST_S = COMPANY_S = 2
TURNS: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()
SERVED: list[tuple[Hashable, float]] = []  # the last two owners, and when


def turn_at(owner: Hashable, what: str) -> asyncio.Lock:
    return TURNS.setdefault((asyncio.get_running_loop(), owner, what), asyncio.Lock())


async def in_turn(owner: Hashable, function: Callable[..., Any], *arguments: Any) -> Any:
    """Slow work, off the event loop. An owner gets one thread for each kind, which rests in company."""
    await (turn := turn_at(owner, function.__qualname__)).acquire()
    rest_s = 0.0

    @wraps(function)
    def timed() -> Any:
        nonlocal rest_s
        try:
            return function(*arguments)
        finally:
            rest_s = min(time.thread_time() * REST_RATIO, LONGEST_REST_S)

    def release(_: object) -> None:
        work.get_loop().call_later(rest_s if has_company(owner) else 0, turn.release)

    work = asyncio.create_task(call_without_blocking(timed))
    work.add_done_callback(release)  # a thread outlasts a visitor who hangs up
    return await asyncio.shield(work)


def has_company(owner: Hashable) -> bool:
    now = time.monotonic()
    others = [(other, at) for other, at in SERVED if other != owner and now - at < COMPANY_S]
    SERVED[:] = [*others[-1:], (owner, now)]
    return bool(others)
