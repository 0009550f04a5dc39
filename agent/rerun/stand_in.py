"""What the scripted model and the replay share: both answer from a fixed list, and fail on any surprise."""

from abc import abstractmethod
from collections.abc import AsyncGenerator
from typing import Generic, Self, TypeVar

from ..events import Json, Reply
from ..model import Delta, Provider

ScriptStep = TypeVar("ScriptStep")


class ScriptError(AssertionError):
    """The agent did not ask what the script expects."""


class StandInModel(Provider, Generic[ScriptStep]):
    """A provider that sends nothing. Each request uses one step. Leaving a `with` block calls `finish`."""

    def __init__(self, steps: list[ScriptStep]) -> None:
        self.unused = steps
        self.requests: list[Json] = []
        self.failure: ScriptError | None = None

    @abstractmethod
    def take_reply(self, body: Json) -> Reply:
        """Remove the step for this request from `unused`, and return its reply."""

    async def send(self, body: Json) -> AsyncGenerator[Delta | Reply]:
        self.requests.append(body)
        if not self.unused:
            number = len(self.requests)
            raise self.record_failure(f"Request {number} is one too many: the script has no step left.")
        reply = self.take_reply(body)
        yield Delta(reply.text, reply.thinking)
        yield reply

    def record_failure(self, message: str) -> ScriptError:
        """Keep the first failure for `finish`. The loop turns an error in a specialist into a mere result."""
        if self.failure is None:
            self.failure = ScriptError(message)
        return self.failure

    def finish(self) -> None:
        """Raise a `ScriptError` unless the agent asked for every step, and for nothing else."""
        if self.failure:
            raise self.failure
        if self.unused:
            message = f"The script has {len(self.unused)} unused step(s) after request {len(self.requests)}."
            raise self.record_failure(message)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if error_type is None:
            self.finish()
