"""Reads a reply in the ReAct text format, and turns it into calls or an answer. For example:

    Thought: I need the sum.
    Action: add
    Action Input: {"a": 2, "b": 3}

Models keep to the format loosely, so the common variations are accepted too.
"""

import ast
import json
import re
from contextlib import suppress
from typing import Any

from ..events import Call, Json, Reply
from . import faults


def compile_label(name: str, alternative: str = "") -> re.Pattern[str]:
    """Match a label at the start of a line, with or without Markdown, as in "Action:" or "**Action:**"."""
    pattern = rf"^[ \t*#]*(?:{name})\**:\** ?"
    if alternative:
        pattern += f"|{alternative}"
    return re.compile(pattern, re.MULTILINE | re.IGNORECASE)


THOUGHT_PATTERN = compile_label("Thought")
ANSWER_PATTERN = compile_label("Final Answer")
# "Action: None" and "Action: N/A" do not count, since models write them when they mean to answer.
ACTION_PATTERN = compile_label(r"Action(?!\**:[ \t*]*(?:none|n/a)\b)")
# Many models were trained on <tool_call> and <tool_response> tags, and use them whatever the prompt says.
OBSERVATION_PATTERN = compile_label("Observation", alternative="<tool_response>")
TOOL_CALL_TAG_PATTERN = re.compile(r"<tool_call>\s*")
TOOL_NAME_PATTERN = re.compile(r"[\w.-]+")
# An "Action Input" label with something after it.
NON_EMPTY_INPUT_PATTERN = re.compile(r"Input\W*\w")


def parse_reply(raw: Reply, model: str) -> Reply:
    """Return the reply with its first action as a call, or with its final answer as the text."""
    start = find_first_label(raw.text)
    thought = THOUGHT_PATTERN.sub("", raw.text[:start]).strip()
    rest = raw.text[start:]
    if OBSERVATION_PATTERN.match(rest):
        raise faults.unusable_reply(model, "an observation that it made up")

    changes: Json = {"text": "", "native": None}
    if label := ACTION_PATTERN.match(rest):
        # Drop any observation after the action, because the model made it up.
        action = OBSERVATION_PATTERN.split(rest[label.end() :])[0]
        changes["calls"] = (parse_action(action, thought),)
    elif label := TOOL_CALL_TAG_PATTERN.match(rest):
        changes["calls"] = parse_tagged_calls(rest[label.end() :], thought, model)
    elif rest:
        changes["text"] = find_final_answer(rest).strip()
        changes["thinking"] = f"{raw.thinking}\n{thought}".strip()
    elif THOUGHT_PATTERN.match(raw.text.lstrip()) and raw.finish != "length":
        raise faults.unusable_reply(model, "a thought with neither an action nor an answer")
    else:
        changes["text"] = raw.text.strip()  # a reply without labels is the answer
    return raw.model_copy(update=changes)


def find_first_label(text: str) -> int:
    """Return where the first label other than "Thought" starts, or the text's length if there is none."""
    patterns = (ACTION_PATTERN, ANSWER_PATTERN, TOOL_CALL_TAG_PATTERN, OBSERVATION_PATTERN)
    matches = [pattern.search(text) for pattern in patterns]
    return min((match.start() for match in matches if match), default=len(text))


def find_final_answer(text: str) -> str:
    """Return what follows "Final Answer:". It is "" if an action or an observation comes first."""
    label = ANSWER_PATTERN.search(text)
    if not label:
        return ""
    before = text[: label.start()]
    for pattern in (ACTION_PATTERN, OBSERVATION_PATTERN, TOOL_CALL_TAG_PATTERN):
        if pattern.search(before):
            return ""
    return text[label.end() :].lstrip()


def parse_action(text: str, thought: str) -> Call:
    """Read the text after "Action:", which is a tool's name and then its arguments."""
    name_match = TOOL_NAME_PATTERN.search(text)
    name = name_match[0] if name_match else ""
    if "{" in text:
        arguments = parse_leading_value(text[text.index("{") :])
        if isinstance(arguments, dict):
            return make_call(name, arguments, thought)
    if NON_EMPTY_INPUT_PATTERN.search(text):
        problem = 'Action Input must be one JSON object, like {"name": "value"}.'
        return make_call(name, {}, thought, problem)
    return make_call(name, {}, thought)


def parse_tagged_calls(text: str, thought: str, model: str) -> tuple[Call, ...]:
    """Read the text after <tool_call>, which is an object with a name and arguments, or a list of them."""
    value = parse_leading_value(text)
    items = value if isinstance(value, list) and value else [value]
    calls = []
    try:
        for item in items:
            name = item["name"]
            arguments = item.get("arguments", {})
            if isinstance(arguments, str):
                arguments = parse_leading_value(arguments)
            calls.append(make_call(name, arguments, thought))
    except (TypeError, KeyError, ValueError):
        raise faults.unusable_reply(model, "a tool call that cannot be read") from None
    return tuple(calls)


def make_call(name: str, arguments: Json, thought: str, problem: str | None = None) -> Call:
    reasoning = {"reasoning": thought} if thought else {}
    return Call(name=name, arguments=reasoning | arguments, problem=problem)


def parse_leading_value(text: str) -> Any:
    """Return the JSON value that the text starts with, ignoring what follows. None if there is none."""
    with suppress(ValueError, RecursionError):
        value, _ = json.JSONDecoder(strict=False).raw_decode(text)
        return value
    # Some models write a Python dict, with single quotes, True and None.
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        value = ast.literal_eval(text[: text.rfind("}") + 1])
        return json.loads(json.dumps(value))
    return None
