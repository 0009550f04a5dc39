"""What a small model is shown."""

import json

import pytest

from fakes.tools import add
from glassloop.agent import Tool
from glassloop.agent.events import Call, ToolResult
from glassloop.agent.model import Outcome, Prompt, Question
from glassloop.agent.providers import provider_for, small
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
    examples = [example for example in small.load_examples() if not example.get("for_other_tools")]
    for shown in (call for example in examples for call in example.get("calls", [])):
        tool = tools[shown["tool"]]
        arguments = tool.validate(shown["arguments"])
        if tool.name == "math_solver":
            assert seen(tool.function(**arguments)).replace(",", "") == shown["result"].replace(",", "")


def seen(output, room=None):
    result = ToolResult(call_id="c", status="ok", output=output)
    return small.observation(Outcome(Call(name="t"), result, result.text[:room]))


@pytest.mark.parametrize(
    ("output", "text"),
    [
        ({"result": "21497/10", "decimal": "2149.7", "read_as": ""}, "2149.7"),
        ({"result": "2811536", "read_as": ""}, "2,811,536"),
        ({"result": "x**3/3", "decimal": None, "read_as": ""}, "x**3/3"),
        ({"result": ["2", "3"], "read_as": ""}, "2, 3"),
        ({"engine": "e", "results": [{"title": "A", "snippet": "One."}, {"title": "Two"}]}, "One.\nTwo"),
        ({"engine": "e", "results": []}, "Nothing was found."),
        ({"path": "a.txt", "total_lines": 2, "text": "a\nb"}, "a\nb"),
        ({"result": 5}, '{"result": 5}'),
    ],
)
def test_a_result_is_shown_without_the_fields_around_it(output, text):
    assert seen(output) == text


def test_a_long_result_stays_within_its_room():
    assert len(seen({"path": "a.txt", "total_lines": 1, "text": "a" * 5000}, room=100)) == 100
