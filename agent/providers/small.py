"""What a small model needs to use tools: a short list, worked examples, plain results and a grammar."""

import json
import re
import tomllib
from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from ..events import Call, Json, Reply, ToolResult
from ..model import Message, Outcome, Question, Step
from ..tool import Tool

JSON_STYLE = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
LONGEST_NOTE = 120
FRACTION = re.compile(r"-?\d+/\d+")
LONG_NUMBER = re.compile(r"-?\d{7,30}(\.\d+)?")


def tool_list(tools: Sequence[Tool]) -> str:
    """The first line of each description. Arguments are explained only where no example shows them."""
    lines = ["You have these tools:"]
    for tool in tools:
        properties, required = tool.parameters.get("properties", {}), tool.parameters.get("required", [])
        summary = tool.description.partition("\n")[0]
        lines.append(f"{tool.name}({', '.join(properties)}): {summary}")
        for name, about in properties.items():
            if not isinstance(about, dict):
                continue
            notes = [] if is_shown(tool) else [about.get("description", "")[:LONGEST_NOTE]]
            if "enum" in about and (name in required or not is_shown(tool)):
                notes.append(f"One of: {', '.join(map(str, about['enum']))}.")
            if note := " ".join(notes).strip():
                lines.append(f"- {name}{'' if name in required else ' (optional)'}: {note}")
    return "\n".join(lines)


def grammar(tools: Sequence[Tool]) -> str:
    """Only a thought and then a well-formed call of a real tool, or an answer, can be written."""
    choices = " | ".join([*(f"call_{index}" for index in range(len(tools))), "answer"])
    rules = [
        f'start: "Thought: " /[^\\n]{{1,120}}/ "\\n" ({choices})',
        'answer: "Final Answer: " /\\S(.|\\n)*/',
    ]
    for index, tool in enumerate(tools):
        opening = json.dumps(f"Action: {tool.name}\nAction Input: ")
        # `lenient` passes over the keywords that cannot be enforced; the tool still validates its arguments.
        schema = tool.parameters | {
            "additionalProperties": False,
            "x-guidance": JSON_STYLE | {"lenient": True},
        }
        rules += [
            f"call_{index}: {opening} arguments_{index}",
            f"arguments_{index}: %json {json.dumps(schema)}",
        ]
    return "\n".join(rules)


def observation(outcome: Outcome) -> str:
    """A small model copies from whatever it sees, so it sees the finding without the fields around it."""
    match outcome.result.output:
        case {"result": list(values), "read_as": _}:
            text = ", ".join(map(str, values)) or "No solutions."
        case {"result": str(exact), "read_as": _, **more}:
            text = grouped(str(more.get("decimal") or exact) if FRACTION.fullmatch(exact) else exact)
        case {"results": [*hits], "engine": _} if all(isinstance(hit, dict) for hit in hits):
            snippets = [str(hit.get("snippet") or hit.get("title")) for hit in hits]
            text = "\n".join(snippets) or "Nothing was found."
        case {"path": _, "total_lines": _, "text": str(content)}:
            text = content or "The file is empty."
        case _:
            return outcome.text
    # A result that was cut keeps its pointer to the rest, unless the finding alone fits.
    return text if len(text) <= len(outcome.text) else outcome.text


def grouped(value: str) -> str:
    """Left to put the commas into a long number itself, the model gains or loses a digit."""
    return f"{Decimal(value):,}" if LONG_NUMBER.fullmatch(value) else value


def examples(tools: Sequence[Tool]) -> list[Message]:
    """The worked examples that suit the tools on offer, as turns of the conversation."""
    offered, unfamiliar = {tool.name for tool in tools}, not all(map(is_shown, tools))
    usable = [
        example
        for example in load_examples()
        if (unfamiliar if example.get("for_other_tools") else tools_in(example) <= offered)
    ]
    return [message for example in usable for message in as_messages(example)]


def is_shown(tool: Tool) -> bool:
    """Whether the model is taught the tool by an example or, for read_more, by the result that needs it."""
    shown = (tools_in(example) for example in load_examples() if not example.get("for_other_tools"))
    return tool.name in {"read_more"}.union(*shown)


def tools_in(example: Json) -> set[str]:
    return {call["tool"] for call in example.get("calls", [])}


@cache
def load_examples() -> Any:
    return tomllib.loads(Path(__file__).with_name("examples.toml").read_text("utf-8"))["example"]


def as_messages(example: Json) -> list[Message]:
    steps = []
    for shown in example.get("calls", []):
        call = Call(name=shown["tool"], arguments={"reasoning": shown["thought"], **shown["arguments"]})
        result = ToolResult(call_id=call.id, status="ok", output=shown["result"])
        steps.append(Step(Reply(calls=(call,)), (Outcome(call, result, result.text),)))
    answer = Reply(text=example["answer"], thinking=example.get("thought", ""))
    return [Question(example["question"]), *steps, Step(answer)]
