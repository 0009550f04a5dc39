"""What a small model needs to use tools: a short list, worked examples, plain results and a grammar."""

import json
from collections.abc import Sequence
from operator import itemgetter

from ..events import Call, Json, Reply, ToolResult
from ..model import Message, Outcome, Question, Step
from ..results.reading import description_of
from ..tool import READ_MORE, Tool

OPENING = "You have these tools:\n"
JSON_STYLE = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
LONGEST_NOTE = 120
# The model imitates the thoughts, and then acts on its own thought, so the thoughts do the routing.
WITHOUT_TOOLS = [
    (0, "Who composed The Four Seasons?", "general knowledge", "Antonio Vivaldi composed The Four Seasons."),
    (3.5, "Good morning!", "conversation", "Good morning! What would you like to know?"),
    (
        99,
        "What is a prime number?",
        "general knowledge",
        "A prime number is a whole number above 1 that only 1 and itself divide.",
    ),
]
# This shows the form for tools that bring no example. The grammar keeps its tool from being called.
FOR_OTHER_TOOLS = {
    "place": 98,
    "question": "Where is parcel 5512?",
    "answer": "Parcel 5512 is in Leeds.",
    "calls": [
        {
            "thought": "One of my tools does this.",
            "tool": "track_parcel",
            "arguments": {"number": 5512},
            "result": "In Leeds.",
        }
    ],
}


def tool_list(tools: Sequence[Tool]) -> str:
    """The first line of each description. Arguments are explained only where no example shows them."""
    lines = []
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
    return OPENING + "\n".join(lines)


def grammar(tools: Sequence[Tool], output_schema: Json | None = None) -> str:
    """Only a thought and then a well-formed call of a real tool, or an answer, can be written."""
    choices = " | ".join([*(f"call_{index}" for index in range(len(tools))), "answer"])
    rules = [
        f'start: "Thought: " /[^\\n]{{1,120}}/ "\\n" ({choices})',
        'answer: "Final Answer: " text',
        "text: " + (json_rule(output_schema) if output_schema else "/\\S(.|\\n)*/"),
    ]
    for index, tool in enumerate(tools):
        opening = json.dumps(f"Action: {tool.name}\nAction Input: ")
        rules += [
            f"call_{index}: {opening} arguments_{index}",
            f"arguments_{index}: {json_rule(tool.parameters)}",
        ]
    return "\n".join(rules)


def json_rule(schema: Json) -> str:
    # `lenient` passes over the keywords that cannot be enforced; what is written is still validated.
    options = {"x-guidance": JSON_STYLE | {"lenient": True}}
    return f"%json {json.dumps({'additionalProperties': False} | schema | options)}"


def observation(outcome: Outcome) -> str:
    """A small model copies from whatever it sees, so it sees the finding without the fields around it."""
    brief = description_of(outcome.call, outcome.result).brief
    # A result that was cut keeps its pointer to the rest, unless the finding alone fits.
    fits = brief is not None and len(brief + outcome.note) <= len(outcome.text)
    return f"{brief}{outcome.note}" if fits else outcome.text


def examples(tools: Sequence[Tool]) -> list[Message]:
    """Worked examples, as turns of the conversation. One is shown only if each tool in it has it too."""
    own = {tool.name: tool.examples for tool in tools}
    usable: list[Json] = [
        {"place": place, "question": question, "thought": f"This is {kind}.", "answer": answer, "calls": []}
        for place, question, kind, answer in WITHOUT_TOOLS
    ]
    usable += [] if all(map(is_shown, tools)) else [FOR_OTHER_TOOLS]
    for name, written in own.items():
        for example in written:
            calls = [{"tool": name} | call for call in example["calls"]]
            if calls[0]["tool"] == name and all(example in own.get(call["tool"], ()) for call in calls):
                usable.append({"place": 50} | example | {"calls": calls})
    return [message for each in sorted(usable, key=itemgetter("place")) for message in as_messages(each)]


def is_shown(tool: Tool) -> bool:
    """Whether the model is taught the tool by an example, or by the cut result that needs it."""
    return bool(tool.examples) or tool.name == READ_MORE


def as_messages(example: Json) -> list[Message]:
    steps = []
    for shown in example["calls"]:
        call = Call(name=shown["tool"], arguments={"reasoning": shown["thought"], **shown["arguments"]})
        result = ToolResult(call_id=call.id, status="ok", output=shown["result"], description={})
        steps.append(Step(Reply(calls=(call,)), (Outcome(call, result, result.text),)))
    answer = Reply(text=example["answer"], thinking=example.get("thought", ""))
    return [Question(example["question"]), *steps, Step(answer)]
