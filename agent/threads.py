"""Bridges between blocking code and the event loop. Every thread is a daemon, so none can delay an exit."""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from functools import cache, partial, wraps
from typing import Any, TypeVar

Result = TypeVar("Result")
MOST_HUNG = 32  # a thread cannot be killed, so this bounds what one function can leak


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


async def call_without_blocking(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Call an async or a blocking function without holding up the event loop."""
    if inspect.iscoroutinefunction(function):
        return await function(*args, **kwargs)
    name = getattr(function, "__qualname__", "")
    if (
        sum(type(t) is CallThread and t.abandoned and t.name == name for t in threading.enumerate())
        >= MOST_HUNG
    ):
        raise ValueError(f"{MOST_HUNG} earlier calls of {name} have never returned, so no more are started.")
    thread = CallThread(partial(function, *args, **kwargs))
    thread.name = name
    try:
        result = await asyncio.wrap_future(thread.future)
    finally:
        thread.abandoned = not thread.future.done()
    return await result if inspect.isawaitable(result) else result


def is_stopping() -> bool:
    task = asyncio.current_task()
    return bool(task and task.cancelling())


def on_background_loop(function: Callable[..., Any]) -> Callable[..., Any]:
    """An async function that may block, moved to a loop that only its own module's functions share."""

    @wraps(function)
    async def moved(**arguments: Any) -> Any:
        loop = background_loop(function.__module__)
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(function(**arguments), loop))

    return moved if inspect.iscoroutinefunction(function) else function


@cache
def background_loop(owner: str = "") -> asyncio.AbstractEventLoop:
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
