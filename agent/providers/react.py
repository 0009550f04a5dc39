"""A provider that adds tool calling to a model that has none, by a text format (ReAct).

It wraps another provider. Tools are described in the system prompt, and the history is rewritten as lines
that begin with Thought, Action, Observation or Final Answer. `react_parsing.py` reads the model's reply.
"""

import json
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from ..events import Json, Reply
from ..model import Delta, Message, Outcome, Prompt, Provider, Question, Step
from ..tool import Tool
from . import faults, small_models
from .react_parsing import find_final_answer, parse_reply

MAX_THOUGHT_CHARS = 200
FORMAT_INSTRUCTIONS = """\
To use a tool, write exactly this and stop. The result comes back as an Observation; never write one yourself.
Thought: why
Action: the tool's name
Action Input: its arguments, as one JSON object

To answer, write:
Thought: why
Final Answer: the answer"""


class ReAct(Provider):
    def __init__(self, inner: Provider, spec: str | None = None) -> None:
        self.spec = spec or f"react:{inner.spec}"
        self.inner = inner
        self.key = inner.key
        self.small = inner.small
        self.window_tokens = inner.window_tokens
        self.sees = inner.sees

    def encode(self, prompt: Prompt) -> Json:
        if not prompt.tools:
            turns = [as_chat_message(message) for message in prompt.messages]
            return self.inner.encode(replace(prompt, messages=turns))

        if self.small:
            system = f"{small_models.describe_tools(prompt.tools)}\n{prompt.system}"
            messages = [*small_models.example_messages(prompt.tools), *prompt.messages]
            callable_tools = prompt.tools if prompt.allow_calls else ()
            grammar = small_models.build_grammar(callable_tools, prompt.output_schema)
        else:
            system = f"{prompt.system}\n\n{describe_tools(prompt.tools)}\n\n{FORMAT_INSTRUCTIONS}"
            messages = list(prompt.messages)
            grammar = None
        turns = [turn for message in messages for turn in self.as_react_messages(message)]
        return self.inner.encode(Prompt(system, turns, grammar=grammar, sampling=prompt.sampling))

    async def send(self, body: Json) -> AsyncGenerator[Delta | Reply]:
        uses_format = offers_tools(body)
        text_so_far = ""
        answer_so_far = ""
        async with aclosing(self.inner.send(body)) as pieces:
            async for piece in pieces:
                if isinstance(piece, Reply):
                    yield self.read_reply(piece, uses_format)
                    return
                text_so_far += piece.text
                answer = find_final_answer(text_so_far) if uses_format else text_so_far
                if answer:
                    yield Delta(text=answer[len(answer_so_far) :], thinking=piece.thinking)
                else:  # whatever comes before "Final Answer:" is shown as thinking
                    yield Delta(thinking=piece.thinking + piece.text)
                answer_so_far = answer

    def for_replaying(self, saved_body: Json) -> Provider:
        return ReAct(self.inner.for_replaying(saved_body), self.spec)

    async def prepare(self, report: Callable[[str], None]) -> None:
        await self.inner.prepare(report)

    async def models(self) -> list[str]:
        return [f"react:{spec}" for spec in await self.inner.models()]

    def read_reply(self, raw: Reply, uses_format: bool) -> Reply:
        if uses_format:
            reply = parse_reply(raw, self.spec)
        else:
            reply = raw.model_copy(update={"text": raw.text.strip(), "native": None})
        return faults.require_content(reply, self.spec)

    def as_react_messages(self, message: Message) -> list[Message]:
        """Rewrite a message as text alone. Each call becomes an action followed by an observation."""
        if isinstance(message, Question):
            return [Question(f"Question: {message.text}", message.pictures)]
        if not message.reply.calls:
            thought = shorten_thought(message.reply.thinking) or "I have the answer."
            return [assistant_message(f"Thought: {thought}\nFinal Answer: {message.reply.text}")]
        messages: list[Message] = []
        for outcome in message.outcomes:
            messages += [action_message(outcome), self.observation_message(outcome)]
        return messages

    def observation_message(self, outcome: Outcome) -> Question:
        text = small_models.format_result(outcome) if self.small else outcome.text
        if not outcome.ok:
            text = f"Error: {text}"
        return Question(f"Observation: {text}", outcome.pictures)


def describe_tools(tools: Sequence[Tool]) -> str:
    entries = [f"{tool.name}: {tool.description}\nArguments: {json.dumps(tool.parameters)}" for tool in tools]
    return "You have these tools.\n\n" + "\n\n".join(entries)


def action_message(outcome: Outcome) -> Step:
    call = outcome.call
    thought = shorten_thought(str(call.arguments.get("reasoning") or "I need a tool."))
    arguments = json.dumps(call.inputs, ensure_ascii=False)
    return assistant_message(f"Thought: {thought}\nAction: {call.name}\nAction Input: {arguments}")


def assistant_message(text: str) -> Step:
    return Step(Reply(text=text))


def shorten_thought(text: str) -> str:
    return " ".join(text.split())[:MAX_THOUGHT_CHARS]


def as_chat_message(message: Message) -> Message:
    """Rewrite a message for a request without tools. It needs no labels, but earlier results may matter."""
    if isinstance(message, Question):
        return message
    if not message.outcomes:
        return assistant_message(message.reply.text)
    results = [f"{outcome.call.name} returned: {outcome.text}" for outcome in message.outcomes]
    pictures = [picture for outcome in message.outcomes for picture in outcome.pictures]
    return Question("\n".join(results), pictures)


def offers_tools(value: Any) -> bool:
    """Return whether a request's body holds a system prompt that `encode` wrote for tools.

    Each vendor keeps the system prompt in a different place, so the whole body is searched. Only the start
    and end of a text count, because a request for a summary may quote the format in the middle of one.
    """
    if isinstance(value, str):
        return value.endswith(FORMAT_INSTRUCTIONS) or value.startswith(small_models.TOOL_LIST_HEADING)
    if isinstance(value, dict):
        return any(offers_tools(item) for item in value.values())
    if isinstance(value, list):
        return any(offers_tools(item) for item in value)
    return False
