"""A model that follows a script, for testing an agent without a network."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..events import Call, Json, Reply
from ..log import Log
from ..model import Message, Prompt, Provider, Question
from ..providers import provider_for
from .replay import Replay
from .stand_in import StandInModel


class ScriptedModel(StandInModel[Reply]):
    """Each step is a text to say, a call, or a list of calls. Leaving a `with` block calls `finish`."""

    spec = "scripted:not-a-model"
    sees = True

    def __init__(self, *steps: str | Call | Sequence[Call]) -> None:
        super().__init__([step_as_reply(step) for step in steps])

    @staticmethod
    def call(tool: str, /, **arguments: Any) -> Call:
        return Call(name=tool, arguments=arguments)

    @staticmethod
    def replay(saved: Log | Path | str, like: Provider | None = None) -> Replay:
        """Return a model that repeats the replies of a saved conversation.

        If the conversation was made by a provider of your own, which no spec names, pass one as `like`.
        """

        def encoder_for(spec: str) -> Provider:
            if like:
                return like
            return ScriptedModel() if spec == ScriptedModel.spec else provider_for(spec)

        log = saved if isinstance(saved, Log) else Log.load(saved)
        return Replay(log, encoder_for)

    def encode(self, prompt: Prompt) -> Json:
        tools = [
            {"name": tool.name, "description": tool.description, "parameters": tool.schema}
            for tool in prompt.tools
        ]
        messages = [turn for message in prompt.messages for turn in encode_message(message)]
        return {"system": prompt.system, "tools": tools, "messages": messages}

    def take_reply(self, body: Json) -> Reply:
        step = self.unused.pop(0)
        # Make a new reply, so that it has the present time, and a call that is used twice gets two ids.
        calls = tuple(Call(name=call.name, arguments=call.arguments) for call in step.calls)
        return Reply(text=step.text, calls=calls)


def step_as_reply(step: str | Call | Sequence[Call]) -> Reply:
    if not step:
        raise ValueError("A step of a script is empty. Give it a text or a call.")
    if isinstance(step, str):
        return Reply(text=step)
    if isinstance(step, Call):
        return Reply(calls=(step,))
    return Reply(calls=tuple(step))


def encode_message(message: Message) -> list[Json]:
    if isinstance(message, Question):
        return [{"role": "user", "content": message.text, "pictures": list(message.pictures)}]
    calls = [{"name": call.name, "arguments": call.arguments} for call in message.reply.calls]
    turns: list[Json] = [{"role": "assistant", "content": message.reply.text, "calls": calls}]
    for outcome in message.outcomes:
        turns.append({"role": "tool", "content": outcome.text, "pictures": outcome.pictures})
    return turns
