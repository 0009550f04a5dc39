"""Tool calling by text, over each vendor's fake."""

import json

import pytest

from fakes.service import say
from fakes.tools import add, calls, of_type, statuses
from glassloop.agent import Agent, Tool
from glassloop.agent.events import Reply
from glassloop.agent.model import Delta, Fault, Prompt, Question
from glassloop.agent.providers import provider_for
from glassloop.agent.providers.react_parsing import parse_reply

ACTION = 'Thought: I need the sum.\nAction: add\nAction Input: {"a": 2, "b": 3}'
ANSWER = "Thought: I have it.\nFinal Answer: It is 5."


def agent_on(service):
    return Agent(f"react:{service.spec}", [add])


async def streamed_answer(provider, tools):
    body = provider.encode(Prompt("Hi", [Question("2 + 3?")], tools))
    return "".join([piece.text async for piece in provider.send(body) if isinstance(piece, Delta)])


async def test_an_action_runs_and_its_result_returns_as_an_observation(service):
    service.script(say(ACTION), say(ANSWER))
    run = await agent_on(service).ask("What is 2 + 3?")
    assert (run.reason, run.text) == ("answered", "It is 5.")
    assert calls(run.log)[0].arguments == {"reasoning": "I need the sum.", "a": 2, "b": 3}
    assert "Observation: [^1] 5" in json.dumps(service.requests[1])
    assert all("tools" not in request for request in service.requests)


@pytest.mark.parametrize("label", ["Observation:", "**Observation:**", "<tool_response>", "Output:", ""])
async def test_what_follows_an_action_is_never_believed(openai, label):
    openai.script(say(f"{ACTION}\n{label} 987654\nFinal Answer: It is 987654."), say(ANSWER))
    run = await agent_on(openai).ask("What is 2 + 3?")
    assert run.text == "It is 5."
    assert "987654" not in json.dumps(openai.requests[1])


async def test_an_observation_with_no_action_is_asked_for_again(openai):
    openai.script(say("Thought: Adding.\nObservation: 987654\nFinal Answer: 987654"), say(ANSWER))
    run = await agent_on(openai).ask("What is 2 + 3?")
    assert run.text == "It is 5."
    assert "made up" in of_type(run.log, "retry")[0].message


@pytest.mark.parametrize(
    ("written", "streamed"), [(ANSWER, "It is 5."), (f"{ACTION}\nObservation: 9\nFinal Answer: 9", "")]
)
async def test_only_a_real_final_answer_streams_as_the_answer(openai, written, streamed):
    openai.script(say(written))
    provider = provider_for(f"react:{openai.spec}")
    assert await streamed_answer(provider, [Tool.of(add)]) == streamed


async def test_with_no_tools_the_whole_reply_streams_as_the_answer(openai):
    openai.script(say("It is 5, as you can see."))
    assert await streamed_answer(provider_for(f"react:{openai.spec}"), []) == "It is 5, as you can see."


@pytest.mark.parametrize(
    "written",
    [
        '**Action:** add\n**Action Input:** {"a": 2, "b": 3}',
        'action: `add`\naction input:\n```json\n{"a": 2,\n "b": 3}\n```',
        "Action: add\r\nAction Input: {'a': 2, 'b': 3}\r\n",
        'Action: add({"a": 2, "b": 3})',
        '<tool_call>{"name": "add", "arguments": {"a": 2, "b": 3}}</tool_call>',
        '<tool_call>{"name": "add", "arguments": "{\\"a\\": 2, \\"b\\": 3}"}</tool_call>',
    ],
)
def test_an_action_is_read_as_models_really_write_it(written):
    [call] = parse_reply(Reply(text=written), "m").calls
    assert (call.name, call.inputs) == ("add", {"a": 2, "b": 3})


@pytest.mark.parametrize("arguments", ["2, 3", '{"a": 2, "b":', '{"a": __import__("os").getpid(), "b": 1}'])
async def test_unreadable_arguments_go_back_with_the_right_form(openai, arguments):
    openai.script(say(f"Action: add\nAction Input: {arguments}"), say(ACTION), say(ANSWER))
    run = await agent_on(openai).ask("What is 2 + 3?")
    assert statuses(run.log) == ["error", "ok"]
    assert "one JSON object" in openai.requests[1]["messages"][-1]["content"]


def test_a_reply_with_no_labels_is_the_answer():
    assert parse_reply(Reply(text="Paris."), "m").text == "Paris."


def test_an_action_of_none_leaves_the_answer():
    reply = parse_reply(Reply(text="Thought: Easy.\nAction: None\nFinal Answer: Paris."), "m")
    assert (reply.text, reply.calls) == ("Paris.", ())


def test_with_no_tools_no_format_is_asked_for():
    provider = provider_for("react:openai:m")
    assert "Thought" not in json.dumps(provider.encode(Prompt("Be brief.", [Question("Hi")])))


async def test_with_no_tools_an_action_in_the_answer_is_only_text(service):
    minutes = "We met.\nAction: send the report\nObservation: it is late"
    service.script(say(minutes))
    run = await Agent(f"react:{service.spec}").ask("Write the minutes.")
    assert (run.text, calls(run.log)) == (minutes, [])


async def test_a_summary_that_quotes_an_action_is_kept_whole(openai):
    notes = "The user adds.\nAction: send the report"
    openai.script(say(ACTION), say(ACTION.replace("3", "4")), openai.too_long(), say(notes), say(ANSWER))
    run = await agent_on(openai).ask("What is 2 + 3?")
    assert (run.text, of_type(run.log, "summary")[0].text) == ("It is 5.", notes)


@pytest.mark.parametrize("written", ["Thought: Let me see.", "<tool_call>[1]</tool_call>", "<tool_call>[]"])
def test_a_reply_that_neither_acts_nor_answers_is_asked_for_again(written):
    with pytest.raises(Fault) as caught:
        parse_reply(Reply(text=written), "m")
    assert caught.value.remedy == "repeat"


async def test_every_recorded_reply_of_a_small_model_leads_on_to_an_answer(openai, shared_data):
    def math_solver(operation: str, expression: str, variable: str = "x") -> str:
        return "from the tool"

    def web_search(query: str) -> str:
        return "from the tool"

    agent = Agent(f"react:{openai.spec}", [math_solver, web_search])
    for line in (shared_data / "small-model-outputs.jsonl").read_text("utf-8").splitlines():
        recorded = json.loads(line)
        raw = recorded["raw"]
        acts = "<tool_call>" in raw or "Action:" in raw
        invents = raw.startswith("<tool_response>")
        openai.script(say(raw))
        if acts or invents:
            openai.script(say(ANSWER))
        run = await agent.ask(recorded["question"])
        assert run.text == ("It is 5." if acts or invents else raw), raw
        assert len(calls(run.log)) == (max(raw.count('"name"'), 1) if acts else 0), raw
        for result in of_type(run.log, "tool_result"):
            advised = "It takes:" in result.text or "The tools are:" in result.text
            assert result.text == "from the tool" or (result.status == "error" and advised), raw
