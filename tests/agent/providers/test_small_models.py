"""What a small model is shown."""

import json

import pytest

from fakes.tools import add
from glassloop.agent import Tool
from glassloop.agent.events import Call, Reply, ToolResult
from glassloop.agent.loop import WRAP_UP
from glassloop.agent.model import Outcome, Prompt, Question, Sampling, Step
from glassloop.agent.prompt import with_note
from glassloop.agent.providers import provider_for, small_models
from glassloop.agent.results.storing import with_description
from glassloop.agent.wiring.workspace import Workspace
from glassloop.app import built_in_tools


@pytest.fixture
def tools(home):
    return {tool.name: tool for tool in built_in_tools(Workspace(home), None)}


def request(tools, **options):
    return provider_for("local:any").encode(Prompt("Answer.", [Question("Hi")], tools, **options))


def test_examples_appear_only_with_their_tools(tools):
    usual = [tools["math_solver"], tools["web_search"]]
    without, with_files = (
        json.dumps(request(usual + more)["messages"])
        for more in ([], [tools["search_files"], tools["read_file"]])
    )
    for action in ("Action: search_files", "Action: read_file"):
        assert action in with_files and action not in without
    assert "track_parcel" not in with_files


def test_a_tool_with_no_example_has_its_arguments_explained_and_the_form_shown():
    body = request([Tool.of(add)])
    assert "- a: The first." in body["messages"][0]["content"]
    assert "Action: track_parcel" in json.dumps(body["messages"]) and "track_parcel" not in body["grammar"]


def test_when_calls_are_off_the_grammar_allows_only_an_answer():
    assert "Action" not in request([Tool.of(add)], allow_calls=False)["grammar"]


def test_every_example_is_a_valid_call_and_its_maths_is_right(tools):
    shown = [{"tool": t.name} | call for t in tools.values() for each in t.examples for call in each["calls"]]
    assert "math_solver" in [call["tool"] for call in shown]
    for call in shown:
        tool = tools[call["tool"]]
        arguments = tool.validate(call["arguments"])
        if tool.name == "math_solver":
            assert seen(tool, tool.function(**arguments)).replace(",", "") == call["result"].replace(",", "")


def seen(tool, output, room=None):
    result = with_description(ToolResult(call_id="c", status="ok", output=output), tool.describe)
    return small_models.format_result(Outcome(Call(name=tool.name), result, result.text[:room]))


@pytest.mark.parametrize(
    ("expression", "text"), [("13/8", "1.625"), ("1024*4096", "4,194,304"), ("x**3/3", "x**3/3")]
)
def test_a_calculation_is_shown_without_the_fields_around_it(tools, expression, text):
    solver = tools["math_solver"]
    assert seen(solver, solver.function(operation="evaluate", expression=expression)) == text


BRIEF = Tool.of(add, describe=lambda result: {"brief": result["text"]})


def test_a_result_is_shown_as_its_brief_or_else_whole():
    assert seen(BRIEF, {"path": "a.txt", "text": "a\nb"}) == "a\nb"
    assert seen(Tool.of(add), {"result": 5}) == '{"result": 5}'


def test_a_long_result_stays_within_its_room():
    assert len(seen(BRIEF, {"path": "a.txt", "text": "a" * 5000}, room=100)) == 100


def test_the_wrap_up_note_follows_a_brief():
    call = Call(name="add")
    result = with_description(ToolResult(call_id=call.id, status="ok", output={"text": "5"}), BRIEF.describe)
    steps = [Question("2 + 3?"), Step(Reply(calls=(call,)), (Outcome(call, result, result.text),))]
    prompt = Prompt("Answer.", with_note(steps, WRAP_UP), [BRIEF], allow_calls=False)
    last = provider_for("local:any").encode(prompt)["messages"][-1]
    assert last["content"] == f"Observation: 5\n\n[{WRAP_UP}]"


def test_a_user_s_own_read_file_is_not_taught_with_the_built_in_one_s_example(tools):
    def read_file(number: int) -> str:
        """Read a case file.

        Args:
            number: Its number.
        """

    messages = json.dumps(request([tools["search_files"], Tool.of(read_file)])["messages"])
    assert "Action: read_file" not in messages and "- number: Its number." in messages


@pytest.mark.parametrize("offered", [[], [Tool.of(add)]])
def test_the_grammar_holds_the_answer_to_the_output_schema(offered):
    schema = {"type": "object", "properties": {"total": {"type": "integer"}}}
    (rule,) = [
        line for line in request(offered, output_schema=schema)["grammar"].splitlines() if "total" in line
    ]
    name, _, enforced = rule.partition(": %json ")
    assert name == ("text" if offered else "start") and json.loads(enforced).items() >= schema.items()


@pytest.mark.parametrize("offered", [[], [Tool.of(add)]])
def test_sampling_reaches_the_runtime_and_a_picture_becomes_a_line(offered):
    question = Question("What is this?", ["data:image/png;base64,AAAA"])
    prompt = Prompt("Answer.", [question], offered, sampling=Sampling(temperature=0.7, max_output_tokens=50))
    body = provider_for("local:any").encode(prompt)
    assert (body["temperature"], body["max_tokens"]) == (0.7, 50)
    assert "cannot see" in body["messages"][-1]["content"] and "AAAA" not in json.dumps(body)
