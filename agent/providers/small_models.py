"""The parts of a ReAct prompt that let a small model use tools.

A small model follows examples better than instructions. It gets a short list of tools, worked examples,
short results, and a grammar that allows only a valid call or an answer.
"""

import json
from collections.abc import Sequence

from ..events import Call, Json, Reply, ToolResult
from ..model import Message, Outcome, Question, Step
from ..results.reading import description_of
from ..tool import READ_MORE, Tool

TOOL_LIST_HEADING = "You have these tools:\n"
MAX_ARGUMENT_NOTE_CHARS = 120
MAX_THOUGHT_CHARS = 120

# These examples have the same form as a tool's own. All are shown in order of `place`. The model copies
# the style of their thoughts and then acts on its own thought, so the thoughts guide its choice of tool.
DEFAULT_PLACE = 50
EXAMPLES_WITHOUT_CALLS: list[Json] = [
    {
        "place": 0,
        "question": "Who composed The Four Seasons?",
        "calls": [],
        "thought": "This is general knowledge.",
        "answer": "Antonio Vivaldi composed The Four Seasons.",
    },
    {
        "place": 3.5,
        "question": "Good morning!",
        "calls": [],
        "thought": "This is conversation.",
        "answer": "Good morning! What would you like to know?",
    },
    {
        "place": 99,
        "question": "What is a prime number?",
        "calls": [],
        "thought": "This is general knowledge.",
        "answer": "A prime number is a whole number above 1 that only 1 and itself divide.",
    },
]
# Shown if some tool has no example. `track_parcel` does not exist, and the grammar prevents a call to it.
GENERIC_CALL_EXAMPLE: Json = {
    "place": 98,
    "question": "Where is parcel 5512?",
    "calls": [
        {
            "thought": "One of my tools does this.",
            "tool": "track_parcel",
            "arguments": {"number": 5512},
            "result": "In Leeds.",
        }
    ],
    "answer": "Parcel 5512 is in Leeds.",
}


def describe_tools(tools: Sequence[Tool]) -> str:
    """List each tool with the first line of its description, and notes on its arguments where needed."""
    lines = []
    for tool in tools:
        properties = tool.parameters.get("properties", {})
        summary = tool.description.partition("\n")[0]
        lines.append(f"{tool.name}({', '.join(properties)}): {summary}")
        for name, schema in properties.items():
            line = describe_argument(tool, name, schema) if isinstance(schema, dict) else ""
            if line:
                lines.append(line)
    return TOOL_LIST_HEADING + "\n".join(lines)


def describe_argument(tool: Tool, name: str, schema: Json) -> str:
    """Return a line about an argument, or "" if the tool's examples already show enough."""
    is_required = name in tool.parameters.get("required", [])
    notes = []
    if not has_example(tool):
        notes.append(schema.get("description", "")[:MAX_ARGUMENT_NOTE_CHARS])
    if "enum" in schema and (is_required or not has_example(tool)):
        choices = ", ".join(str(choice) for choice in schema["enum"])
        notes.append(f"One of: {choices}.")
    note = " ".join(notes).strip()
    if not note:
        return ""
    return f"- {name}: {note}" if is_required else f"- {name} (optional): {note}"


def has_example(tool: Tool) -> bool:
    # read_more needs none, because a result that was cut says how to call it.
    return bool(tool.examples) or tool.name == READ_MORE


def example_messages(tools: Sequence[Tool]) -> list[Message]:
    """Return the worked examples for these tools, as earlier turns of the conversation."""
    examples = list(EXAMPLES_WITHOUT_CALLS)
    if not all(has_example(tool) for tool in tools):
        examples.append(GENERIC_CALL_EXAMPLE)
    examples += usable_tool_examples(tools)
    examples.sort(key=lambda example: example.get("place", DEFAULT_PLACE))
    return [message for example in examples for message in example_as_messages(example)]


def usable_tool_examples(tools: Sequence[Tool]) -> list[Json]:
    """Return the tools' own examples, each once, with the tool's name filled in on every call.

    An example that uses several tools is kept only if each of them is on offer and lists it too. A user's
    own tool may have the name of a built-in one, and must not be taught with that tool's example.
    """
    examples_by_tool = {tool.name: tool.examples for tool in tools}
    usable = []
    for name, examples in examples_by_tool.items():
        for example in examples:
            calls = [{"tool": name} | call for call in example["calls"]]
            starts_with_this_tool = calls[0]["tool"] == name
            all_tools_list_it = all(example in examples_by_tool.get(call["tool"], ()) for call in calls)
            if starts_with_this_tool and all_tools_list_it:
                usable.append(example | {"calls": calls})
    return usable


def example_as_messages(example: Json) -> list[Message]:
    messages: list[Message] = [Question(example["question"])]
    for step in example["calls"]:
        call = Call(name=step["tool"], arguments={"reasoning": step["thought"], **step["arguments"]})
        result = ToolResult(call_id=call.id, status="ok", output=step["result"], description={})
        messages.append(Step(Reply(calls=(call,)), (Outcome(call, result, result.text),)))
    messages.append(Step(Reply(text=example["answer"], thinking=example.get("thought", ""))))
    return messages


def format_result(outcome: Outcome) -> str:
    """Return the result's brief if it has one. A small model would copy the other fields into its answer."""
    brief = description_of(outcome.call, outcome.result).brief
    if brief is None:
        return outcome.text
    text = brief + outcome.note
    # A brief that is too long gives way to the cut result, which says how to read the rest.
    return text if len(text) <= len(outcome.text) else outcome.text


def build_grammar(tools: Sequence[Tool], output_schema: Json | None = None) -> str:
    """Return a Lark grammar that allows one thought, and then a valid call of a tool or an answer."""
    choices = [f"call_{index}" for index in range(len(tools))] + ["answer"]
    answer_text = json_grammar_rule(output_schema) if output_schema else r"/\S(.|\n)*/"
    rules = [
        rf'start: "Thought: " /[^\n]{{1,{MAX_THOUGHT_CHARS}}}/ "\n" ({" | ".join(choices)})',
        'answer: "Final Answer: " text',
        f"text: {answer_text}",
    ]
    for index, tool in enumerate(tools):
        action = json.dumps(f"Action: {tool.name}\nAction Input: ")
        rules.append(f"call_{index}: {action} arguments_{index}")
        rules.append(f"arguments_{index}: {json_grammar_rule(tool.parameters)}")
    return "\n".join(rules)


def json_grammar_rule(schema: Json) -> str:
    """Return a grammar rule, in llguidance's extension of Lark, for JSON that fits a schema."""
    options = {
        "whitespace_flexible": False,
        "item_separator": ", ",
        "key_separator": ": ",
        # Ignore the keywords that a grammar cannot enforce. The arguments are still validated afterwards.
        "lenient": True,
    }
    strict_schema = {"additionalProperties": False} | schema | {"x-guidance": options}
    return f"%json {json.dumps(strict_schema)}"
