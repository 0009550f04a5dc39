"""What a small model needs to use tools: a short list, worked examples, plain results and a grammar."""

import json
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from ..events import Call, Json, Reply, ToolResult
from ..model import Message, Outcome, Question, Step
from ..tool import Tool

JSON_STYLE = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


def tool_list(tools: Sequence[Tool]) -> str:
    lines = ["You have these tools:"]
    for tool in tools:
        properties = tool.parameters.get("properties", {})
        choices = "".join(
            f" {name} is one of: {', '.join(map(str, properties[name]['enum']))}."
            for name in tool.parameters.get("required", [])
            if "enum" in properties.get(name, {})
        )
        summary = tool.description.partition("\n")[0]
        lines.append(f"{tool.name}({', '.join(properties)}): {summary}{choices}")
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
        case {"result": result, "read_as": _, **more}:
            text = ", ".join(map(str, result)) or "no solutions" if isinstance(result, list) else str(result)
            if "/" in text and more.get("decimal") and not isinstance(result, list):
                text = f"{more['decimal']}"
        case {"results": [*hits], "engine": _} if all(isinstance(hit, dict) for hit in hits):
            text = (
                "\n".join(str(hit.get("snippet") or hit.get("title")) for hit in hits) or "Nothing was found."
            )
        case _:
            return outcome.text
    return text[: len(outcome.text)]


def examples(tools: Sequence[Tool]) -> list[Message]:
    """The worked examples that use only the tools on offer, as turns of the conversation."""
    offered = {tool.name for tool in tools}
    usable = [
        example for example in load_examples() if all(c["tool"] in offered for c in example.get("calls", []))
    ]
    return [message for example in usable for message in as_messages(example)]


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
