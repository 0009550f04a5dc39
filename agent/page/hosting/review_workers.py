"""Reviewing long answers, and answers with much evidence, in worker processes.

Such a review can take seconds. Python runs one thread at a time, so doing that in the server's process would
slow every other visitor. The server and a worker exchange pickled messages over the worker's standard input
and output. A worker exits when its input closes, so it never outlives the server.
"""

import pickle
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from queue import LifoQueue
from typing import IO, Any

from ... import history
from ...events import Event, Reply, UserMessage
from ...results.verdicts import Evidence
from ...tool import Tool

MAX_WORKERS = 4
# A review under both sizes is done in the server's process, so that it never waits for a worker.
MIN_WORKER_ANSWER_CHARS = 2_000
MIN_WORKER_EVIDENCE_CHARS = 20_000
# The worker gets the server's import path as its arguments, so that it finds the same code.
WORKER_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
ReviewFunction = Callable[..., Any]  # such as `receipts.review`


class ReviewWorkers:
    """A pool of workers. Each starts when it is first needed, and then stays."""

    def __init__(self) -> None:
        # The worker that was used last is taken first, so another starts only when reviews overlap.
        self._idle: LifoQueue[ReviewWorker] = LifoQueue()
        for _ in range(MAX_WORKERS):
            self._idle.put(ReviewWorker())

    def review(
        self, function: ReviewFunction, events: Sequence[Event], answer: Reply, tools: Mapping[str, Tool]
    ) -> Any:
        """Return `function(events, answer, tools)`. It blocks, so call it in a thread."""
        if len(answer.text) < MIN_WORKER_ANSWER_CHARS and evidence_chars(events) < MIN_WORKER_EVIDENCE_CHARS:
            return function(events, answer, tools)
        worker = self._idle.get()
        try:
            return worker.review(function, events, answer, tools)
        finally:
            self._idle.put(worker)


def evidence_chars(events: Sequence[Event]) -> int:
    """The size of all that a review may read: questions, and the results of calls and of attachments."""
    questions = sum(len(message.text) for message in history.of_type(UserMessage, events))
    return questions + sum(len(result.text) for _, result in history.finished_calls(events))


class ReviewWorker:
    """The server's handle on one worker process."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def review(
        self, function: ReviewFunction, events: Sequence[Event], answer: Reply, tools: Mapping[str, Tool]
    ) -> Evidence:
        process = self._running_process()
        assert process.stdin and process.stdout
        remote_tools = {name: make_remote_tool(tool) for name, tool in tools.items()}
        try:
            send(process.stdin, ReviewRequest(function, events, answer, remote_tools))
            while True:
                message = pickle.load(process.stdout)
                if isinstance(message, Evidence):
                    return message
                send(process.stdin, answer_callback(message, tools))
        except Exception as error:
            # The worker may be in the middle of a message, so the next review gets a new one.
            process.kill()
            process.wait()
            raise RuntimeError("The process that reviews long answers failed.") from error

    def _running_process(self) -> subprocess.Popen[bytes]:
        if self._process is None or self._process.poll() is not None:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", WORKER_PROGRAM, *sys.path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                # So that Ctrl-C reaches only the server. The second option is for Windows.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        return self._process


@dataclass(frozen=True)
class ReviewRequest:
    function: ReviewFunction
    events: Sequence[Event]
    answer: Reply
    tools: Mapping[str, Tool]


@dataclass(frozen=True)
class ToolCallback:
    """A worker's request that the server call one of a tool's functions, such as its `judge`."""

    tool_name: str
    field_name: str
    arguments: tuple[Any, ...]


@dataclass(frozen=True)
class RemoteFunction:
    """Takes the place of a tool's function in a worker. Calling it runs the real one in the server."""

    tool_name: str
    field_name: str

    def __call__(self, *arguments: Any) -> Any:
        send(sys.stdout.buffer, ToolCallback(self.tool_name, self.field_name, arguments))
        result = pickle.load(sys.stdin.buffer)
        if isinstance(result, Exception):
            raise result
        return result


def make_remote_tool(tool: Tool) -> Tool:
    """Return a copy of a tool that can be sent to a worker. Its own functions cannot be pickled."""
    remote_functions: dict[str, Any] = {}
    for field in fields(tool):
        if callable(getattr(tool, field.name)):
            remote_functions[field.name] = RemoteFunction(tool.name, field.name)
    return replace(tool, **remote_functions)


def answer_callback(callback: ToolCallback, tools: Mapping[str, Tool]) -> Any:
    """Return the result of the function that a worker asked for, or an error for the worker to raise."""
    function = getattr(tools[callback.tool_name], callback.field_name)
    try:
        return function(*callback.arguments)
    except Exception as error:
        return RuntimeError(repr(error))  # the worker may be unable to import the error's own class


def send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def serve() -> None:
    """The worker's main function, which reviews one answer after another."""
    with suppress(EOFError, BrokenPipeError):  # the server has exited
        while True:
            request: ReviewRequest = pickle.load(sys.stdin.buffer)
            send(sys.stdout.buffer, request.function(request.events, request.answer, request.tools))
