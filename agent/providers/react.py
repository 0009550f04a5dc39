"""Tool calling by text, for a model that has none of its own: Thought, Action, Observation, Final Answer."""

import ast
import json
import re
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing, suppress
from dataclasses import replace
from typing import Any

from ..events import Call, Json, Reply
from ..model import Delta, Message, Outcome, Prompt, Provider, Question, Step
from ..tool import Tool
from . import faults, small

FORMAT = """\
To use a tool, write exactly this and stop. The result comes back as an Observation; never write one yourself.
Thought: why
Action: the tool's name
Action Input: its arguments, as one JSON object

To answer, write:
Thought: why
Final Answer: the answer"""


def label(names: str) -> re.Pattern[str]:
    """A label at the start of a line, with or without Markdown emphasis."""
    return re.compile(rf"^[ \t*#]*(?:{names})\**:\** ?", re.MULTILINE | re.IGNORECASE)


THOUGHT, ANSWER = label("Thought"), label("Final Answer")
# Models write "Action: None" when they mean to answer.
NO_ACTION = r"[ \t*]*(?:none|n/a)\b"
ACTION = label(rf"Action(?!\**:{NO_ACTION})")
OBSERVATION = re.compile(rf"{label('Observation').pattern}|<tool_response>", re.MULTILINE | re.IGNORECASE)
NATIVE_CALLS = re.compile(r"<tool_call>\s*")


class ReAct(Provider):
    def __init__(self, inner: Provider, spec: str | None = None) -> None:
        self.inner, self.key, self.small, self.sees = inner, inner.key, inner.small, inner.sees
        self.spec = spec or f"react:{inner.spec}"

    async def prepare(self, report: Callable[[str], None]) -> None:
        await self.inner.prepare(report)

    async def models(self) -> list[str]:
        return [f"react:{spec}" for spec in await self.inner.models()]

    def encode(self, prompt: Prompt) -> Json:
        if not prompt.tools:
            turns = [turn for message in prompt.messages for turn in plain_turns(message)]
            return self.inner.encode(replace(prompt, messages=turns))
        if self.small:
            system = f"{small.tool_list(prompt.tools)}\n{prompt.system}"
            messages = [*small.examples(prompt.tools), *prompt.messages]
            grammar = small.grammar(prompt.tools if prompt.allow_calls else (), prompt.output_schema)
        else:
            system = f"{prompt.system}\n\n{tool_list(prompt.tools)}\n\n{FORMAT}"
            messages, grammar = list(prompt.messages), None
        turns = [turn for message in messages for turn in self.turns(message)]
        return self.inner.encode(Prompt(system, turns, grammar=grammar, sampling=prompt.sampling))

    def turns(self, message: Message) -> list[Message]:
        if isinstance(message, Question):
            return [Question(f"Question: {message.text}", message.pictures)]
        reply = message.reply
        if not reply.calls:
            return [
                said(
                    f"Thought: {one_line(reply.thinking) or 'I have the answer.'}\nFinal Answer: {reply.text}"
                )
            ]
        return [turn for outcome in message.outcomes for turn in self.action(outcome)]

    def action(self, outcome: Outcome) -> list[Message]:
        call = outcome.call
        thought = one_line(str(call.arguments.get("reasoning") or "I need a tool."))
        arguments = json.dumps(call.inputs, ensure_ascii=False)
        seen = small.observation(outcome) if self.small else outcome.text
        return [
            said(f"Thought: {thought}\nAction: {call.name}\nAction Input: {arguments}"),
            Question(f"Observation: {'' if outcome.ok else 'Error: '}{seen}", outcome.pictures),
        ]

    async def send(self, body: Json) -> AsyncGenerator[Delta | Reply]:
        written, shown = "", ""
        labelled = has_labels(body)
        async with aclosing(self.inner.send(body)) as pieces:
            async for piece in pieces:
                if isinstance(piece, Reply):
                    plain = piece.model_copy(update={"text": piece.text.strip(), "native": None})
                    yield faults.checked(parse(piece, self.spec) if labelled else plain, self.spec)
                    return
                written += piece.text
                # What comes before the answer's label streams as thinking.
                answer = (answer_in(written) or "") if labelled else written
                yield Delta(answer[len(shown) :], piece.thinking + ("" if answer else piece.text))
                shown = answer


def has_labels(value: Any) -> bool:
    """Whether a body is one that offers tools. A summary's transcript may quote a label, but not as ours."""
    if isinstance(value, str):
        return value.endswith(FORMAT) or value.startswith(small.OPENING)
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(map(has_labels, items))


def said(text: str) -> Step:
    return Step(Reply(text=text))


def one_line(text: str) -> str:
    return " ".join(text.split())[:200]


def plain_turns(message: Message) -> list[Message]:
    """With no tools on offer there is no format to keep, but earlier results may still matter."""
    if isinstance(message, Question):
        return [message]
    results = [f"{outcome.call.name} returned: {outcome.text}" for outcome in message.outcomes]
    pictures = [picture for outcome in message.outcomes for picture in outcome.pictures]
    return [Question("\n".join(results), pictures) if results else said(message.reply.text)]


def tool_list(tools: Sequence[Tool]) -> str:
    entries = [f"{tool.name}: {tool.description}\nArguments: {json.dumps(tool.parameters)}" for tool in tools]
    return "You have these tools.\n\n" + "\n\n".join(entries)


def answer_in(text: str) -> str | None:
    """The final answer, unless an action or an observation comes before it."""
    answer = ANSWER.search(text)
    before = text[: answer.start()] if answer else ""
    if not answer or ACTION.search(before) or OBSERVATION.search(before) or NATIVE_CALLS.search(before):
        return None
    return text[answer.end() :].lstrip()


def parse(raw: Reply, model: str) -> Reply:
    """Take the first action, or the answer. What follows an action was written without its result."""
    text = raw.text
    labels = [found.start() for p in (ACTION, ANSWER, NATIVE_CALLS, OBSERVATION) if (found := p.search(text))]
    start = min(labels, default=len(text))
    thought, rest = THOUGHT.sub("", text[:start]).strip(), text[start:]
    update: Json = {"text": "", "native": None}
    if OBSERVATION.match(rest):
        raise faults.unusable(model, "an observation that it made up")
    if opening := ACTION.match(rest):
        update["calls"] = (read_action(OBSERVATION.split(rest[opening.end() :])[0], thought),)
    elif opening := NATIVE_CALLS.match(rest):
        update["calls"] = read_tagged_calls(rest[opening.end() :], thought, model)
    elif rest:
        update |= {"text": (answer_in(rest) or "").strip(), "thinking": f"{raw.thinking}\n{thought}".strip()}
    elif THOUGHT.match(text.lstrip()) and raw.finish != "length":
        raise faults.unusable(model, "a thought with neither an action nor an answer")
    else:
        update["text"] = text.strip()
    return raw.model_copy(update=update)


def read_action(text: str, thought: str) -> Call:
    found = re.search(r"[\w.-]+", text)
    name = found[0] if found else ""
    reasoning = {"reasoning": thought} if thought else {}
    arguments = first_value(text[text.find("{") :]) if "{" in text else None
    if isinstance(arguments, dict):
        return Call(name=name, arguments=reasoning | arguments)
    if not re.search(r"Input\W*\w", text):
        return Call(name=name, arguments=reasoning)
    return Call(
        name=name,
        arguments=reasoning,
        problem='Action Input must be one JSON object, like {"name": "value"}.',
    )


def read_tagged_calls(text: str, thought: str, model: str) -> tuple[Call, ...]:
    """Many models were trained on <tool_call> tags, and fall back to them whatever the prompt says."""
    value = first_value(text)
    reasoning = {"reasoning": thought} if thought else {}
    try:
        asked = value if isinstance(value, list) and value else [value]
        return tuple(Call(name=call["name"], arguments=reasoning | arguments_of(call)) for call in asked)
    except (TypeError, KeyError, ValueError):
        raise faults.unusable(model, "a tool call that cannot be read") from None


def arguments_of(call: Json) -> Any:
    arguments = call.get("arguments", {})
    return first_value(arguments) if isinstance(arguments, str) else arguments


def first_value(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.JSONDecoder(strict=False).raw_decode(text)[0]
    # Python's quotes, True and None.
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return json.loads(json.dumps(ast.literal_eval(text[: text.rfind("}") + 1])))
    return None
