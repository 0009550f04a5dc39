"""Running visitors' slow work so that one visitor cannot hold up the others.

Slow work, such as reviewing an answer or exporting a log, runs in a thread, which leaves the event loop free.
Each visitor gets one thread at a time for each function, however many requests they send.
"""

import asyncio
import threading
from collections.abc import Callable
from typing import Any
from weakref import WeakValueDictionary

from ...threads import call_without_blocking


class VisitorQueues:
    """A lock for each visitor and activity. A lock is forgotten once nobody holds it or waits for it."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()
        self._picture_locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()

    def picture_lock(self, visitor: str) -> threading.Lock:
        return self._picture_locks.setdefault(visitor, threading.Lock())

    def lock(self, visitor: str, activity: str) -> asyncio.Lock:
        return self._locks.setdefault((visitor, activity), asyncio.Lock())

    async def run_in_thread(self, visitor: str, function: Callable[..., Any], *arguments: Any) -> Any:
        """Wait for the visitor's earlier calls of `function` to finish, and then call it in a thread."""
        lock = self.lock(visitor, function.__qualname__)
        await lock.acquire()
        # A thread cannot be cancelled, so the lock is held until the call ends, even if the visitor has
        # disconnected. Otherwise they could start any number of threads by reconnecting.
        call = asyncio.create_task(call_without_blocking(function, *arguments))
        call.add_done_callback(lambda _: lock.release())
        return await asyncio.shield(call)
