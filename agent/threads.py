"""Running blocking code from async code, and async code from blocking code.

Every thread here is a daemon, so that a tool which never returns cannot keep the program from exiting.
"""

import asyncio
import contextvars
import inspect
import threading
from collections import defaultdict
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from functools import cache
from typing import Any, TypeVar

Result = TypeVar("Result")
MAX_HUNG_THREADS = 32  # a thread cannot be killed, so this bounds how many one function can leave behind
STOP_WAIT_S = 2
INTERRUPT_POLL_S = 0.1

# By function name: the calls that are still running, though nobody waits for them any more.
hung_calls: defaultdict[str, set[Future[Any]]] = defaultdict(set)


async def call_without_blocking(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Await an async function, or run a blocking one in a thread."""
    if inspect.iscoroutinefunction(function):
        return await function(*args, **kwargs)
    name = getattr(function, "__qualname__", "")
    hung = hung_calls[name]
    if len(hung) >= MAX_HUNG_THREADS:
        raise ValueError(f"{len(hung)} earlier calls of {name} have never returned, so no more are started.")
    future = start_thread(function, *args, **kwargs)
    try:
        result = await asyncio.wrap_future(future)
    except asyncio.CancelledError:  # by the user or by a time limit
        hung.add(future)
        future.add_done_callback(hung.discard)
        raise
    return await result if inspect.isawaitable(result) else result


async def call_stoppable(function: Callable[..., Any], /, *args: Any) -> Any:
    """As `call_without_blocking`. If the function has a parameter `stop`, it gets a threading.Event there.

    The event is set when the call is cancelled.
    """
    if "stop" not in inspect.signature(function).parameters:
        return await call_without_blocking(function, *args)
    stop = threading.Event()
    try:
        return await call_without_blocking(function, *args, stop=stop)
    finally:
        stop.set()


def start_thread(function: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
    """Each call gets its own thread. In a pool, a hung call would keep others waiting for ever."""
    future: Future[Result] = Future()
    future.set_running_or_notify_cancel()
    context = contextvars.copy_context()

    def run() -> None:
        try:
            future.set_result(context.run(function, *args, **kwargs))
        except StopIteration as error:  # an asyncio future cannot hold this exception
            future.set_exception(RuntimeError(repr(error)))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def is_stopping() -> bool:
    """Whether the current task has been cancelled."""
    task = asyncio.current_task()
    return task is not None and task.cancelling() > 0


def run_sync(coroutine: Coroutine[Any, Any, Result]) -> Result:
    """Wait for a coroutine. Unlike `asyncio.run`, this works in a notebook, whose own loop is running."""
    finished = threading.Event()

    async def run() -> Result:
        try:
            return await coroutine
        finally:
            finished.set()

    future = asyncio.run_coroutine_threadsafe(run(), background_loop())
    try:
        # On Windows, Ctrl-C cannot interrupt a wait, so this makes many short ones.
        while not future.done():
            wait([future], timeout=INTERRUPT_POLL_S)
        return future.result()
    except KeyboardInterrupt:
        future.cancel()
        finished.wait(STOP_WAIT_S)  # gives the run time to record that it was stopped
        raise


@cache
def background_loop(name: str = "") -> asyncio.AbstractEventLoop:
    """An event loop that runs in a thread of its own. Each name has one."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
