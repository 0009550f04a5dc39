"""A stand-in for a model, to test an agent with no network. It does what its script says, and no more."""

from collections.abc import AsyncGenerator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ..events import Call, Json, Reply
from ..log import Log
from ..model import Delta, Message, Prompt, Provider, Question

if TYPE_CHECKING:
    from .replay import Replay


class ScriptError(AssertionError):
    """The agent did not ask what the script expects."""


class ScriptedModel(Provider):
    """Each step is a text to say, a call, or a list of calls. Leaving a `with` block calls `finish`."""

    spec = "scripted:not-a-model"
    sees = True

    def __init__(self, *steps: str | Call | Sequence[Call]) -> None:
        self.unused: list[Any] = list(map(as_reply, steps))
        self.requests: list[Json] = []
        self.failure: ScriptError | None = None

    @staticmethod
    def call(tool: str, /, **arguments: Any) -> Call:
        return Call(name=tool, arguments=arguments)

    @staticmethod
    def replay(saved: Log | Path | str, like: Provider | None = None) -> "Replay":
        """The replies of a saved conversation. Give `like` if no spec names the provider that made it."""
        from .replay import Replay

        return Replay(saved if isinstance(saved, Log) else Log.load(saved), like)

    def encode(self, prompt: Prompt) -> Json:
        return {
            "system": prompt.system,
            "tools": [
                {"name": t.name, "description": t.description, "parameters": t.schema} for t in prompt.tools
            ],
            "messages": [turn for message in prompt.messages for turn in turns(message)],
        }

    async def send(self, body: Json) -> AsyncGenerator[Delta | Reply]:
        self.requests.append(body)
        if not self.unused:
            raise self.fail(f"Request {len(self.requests)} is one too many: the script has no step left.")
        reply = self.take(body)
        yield Delta(reply.text, reply.thinking)
        yield reply

    def take(self, body: Json) -> Reply:
        step = self.unused.pop(0)
        # Made now, so that it has the time of this request and calls with ids of their own.
        return Reply(text=step.text, calls=tuple(self.call(c.name, **c.arguments) for c in step.calls))

    def fail(self, why: str) -> ScriptError:
        self.failure = self.failure or ScriptError(why)  # kept, since a specialist's error is only a result
        return self.failure

    def finish(self) -> None:
        """Raise a `ScriptError` unless the agent asked for every step, and for nothing else."""
        if self.failure or self.unused:
            raise self.fail(
                f"The script has {len(self.unused)} unused step(s) after request {len(self.requests)}."
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if not error_type:
            self.finish()


def as_reply(step: str | Call | Sequence[Call]) -> Reply:
    if not step:
        raise ValueError("A step of a script is empty. Give it a text or a call.")
    if isinstance(step, str):
        return Reply(text=step)
    return Reply(calls=(step,) if isinstance(step, Call) else tuple(step))


def turns(message: Message) -> list[Json]:
    if isinstance(message, Question):
        return [{"role": "user", "content": message.text, "pictures": list(message.pictures)}]
    calls = [{"name": call.name, "arguments": call.arguments} for call in message.reply.calls]
    results = [{"role": "tool", "content": o.text, "pictures": o.pictures} for o in message.outcomes]
    return [{"role": "assistant", "content": message.reply.text, "calls": calls}, *results]
