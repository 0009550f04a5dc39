"""Bridges between blocking code and the event loop. Every thread is a daemon, so none can delay an exit."""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from functools import cache, partial
from typing import Any, TypeVar

Result = TypeVar("Result")


class CallThread(threading.Thread):
    """A thread for each call: a pool would make parallel calls queue, and a hung one would hold its place."""

    abandoned = False  # nobody waits for the result any more; a long task may look, and give up

    def __init__(self, function: Callable[[], Any]) -> None:
        super().__init__(daemon=True)
        self.function, self.context = function, contextvars.copy_context()
        self.future: Future[Any] = Future()
        self.future.set_running_or_notify_cancel()
        self.start()

    def run(self) -> None:
        try:
            self.future.set_result(self.context.run(self.function))
        except StopIteration as error:  # an asyncio future cannot carry one
            self.future.set_exception(RuntimeError(repr(error)))
        except BaseException as error:
            self.future.set_exception(error)


def start_thread(function: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
    return CallThread(partial(function, *args, **kwargs)).future


async def call_anywhere(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Call an async or a blocking function without holding up the event loop."""
    if inspect.iscoroutinefunction(function):
        return await function(*args, **kwargs)
    thread = CallThread(partial(function, *args, **kwargs))
    try:
        result = await asyncio.wrap_future(thread.future)
    finally:
        thread.abandoned = True
    return await result if inspect.isawaitable(result) else result


@cache
def background_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def run_sync(coroutine: Coroutine[Any, Any, Result]) -> Result:
    """Wait for a coroutine from a script, or from a notebook whose own loop is already running."""
    finished = threading.Event()

    async def run() -> Result:
        try:
            return await coroutine
        finally:
            finished.set()

    future = asyncio.run_coroutine_threadsafe(run(), background_loop())
    try:
        return future.result()
    except KeyboardInterrupt:
        future.cancel()
        finished.wait(2)  # the run records that it was stopped
        raise
