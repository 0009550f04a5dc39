"""Gemini's rules for calls, results and signatures in a tool loop. The exchanges are synthetic.

The first test shows that the fake refuses each wrong history, so that the others could fail.
"""

import json

import pytest

from fakes.gemini import PER_DAY, candidate, decode_signature, event, sse
from fakes.service import Raw, Refused, call, say, together
from fakes.tools import add, of_type, statuses, types
from glassloop.agent import Agent, Limits, Tool
from glassloop.agent.providers.gemini import PLACEHOLDER_SIGNATURE

PATH = "/v1beta/models/gemini-3.5-flash-lite:streamGenerateContent?alt=sse"
CALL = {"functionCall": {"name": "add", "args": {"a": 2, "b": 3}}}
SIGNED = CALL | {"thoughtSignature": PLACEHOLDER_SIGNATURE}
RESULT = {"functionResponse": {"name": "add", "response": {"output": "5"}}}
WITH_REF = {"functionResponse": {"name": "add", "response": {"output": {"$ref": "#/x"}}}}
STOP = candidate({"text": ""}, finish="STOP")


def model(*parts):
    return {"role": "model", "parts": list(parts)}


def user(*parts, role="user"):
    return {"role": role, "parts": list(parts)}


@pytest.mark.parametrize(
    ("history", "refusal"),
    [
        (
            [model(SIGNED), user(RESULT, role="tool"), model({"text": "5"}), user({"text": "?"})],
            "Role 'tool'",
        ),
        ([model(CALL), user(RESULT)], "missing a thought_signature"),
        ([model(CALL | {"thoughtSignature": "AAAA"}), user(RESULT)], "Corrupted"),
        ([model(SIGNED), user(RESULT), model(CALL), user(RESULT)], "missing a thought_signature"),
        ([model(SIGNED, CALL), user(RESULT)], "number of function response parts"),
        ([model(SIGNED), user(RESULT, {"text": "Wrap up."})], "No text may follow"),
        ([model({"text": "5"})], "ending with a model turn"),
        ([model(), user({"text": "?"})], "must not be empty"),
        ([model(SIGNED), user(WITH_REF)], "referenced name"),
    ],
)
def test_the_fake_refuses_what_gemini_refuses(gemini, history, refusal):
    with pytest.raises(Refused, match=refusal):
        gemini.check_history([user({"text": "2 + 3?"}), *history], "m")


async def test_results_go_back_under_the_user_role(ask, gemini):
    await ask(gemini, call("add", a=2, b=3), say("5"))
    _, asked, answered = gemini.requests[1]["contents"]
    assert answered["role"] == "user"
    assert answered["parts"][0]["functionResponse"]["id"] == asked["parts"][0]["functionCall"]["id"]


@pytest.mark.parametrize("carrier", ["the call", "a later empty part"])
async def test_a_signature_goes_back_on_the_part_that_it_came_on(ask, gemini, carrier):
    parts = [gemini.sign(CALL, PATH)] if carrier == "the call" else [CALL, gemini.sign({"text": ""}, PATH)]
    await ask(gemini, sse(*map(candidate, parts), STOP), say("5"))
    sent = gemini.requests[1]["contents"][1]["parts"]
    assert decode_signature(sent[-1].pop("thoughtSignature")) == decode_signature(
        parts[-1].pop("thoughtSignature")
    )
    assert sent == parts


async def test_parallel_calls_go_back_as_one_turn_with_one_turn_of_results(ask, gemini):
    await ask(gemini, together(call("add", a=1, b=1), call("add", a=2, b=2)), say("2 and 4"))
    _, asked, answered = gemini.requests[1]["contents"]
    assert ["thoughtSignature" in part for part in asked["parts"]] == [True, False]
    assert len(answered["parts"]) == 2


async def test_no_call_is_left_unanswered(ask, gemini):
    def send() -> None: ...

    run = await ask(gemini, together(call("add", a=2, b=3), call("send")), tools=[add, send], gated=["send"])
    gemini.script(say("Dropped."))
    await Agent(gemini.spec, [add]).ask("Never mind.", run.log)
    assert gemini.results() == ["5", "The user moved on before this call ran."]


async def test_the_nudge_to_wrap_up_sits_inside_the_last_result(ask, gemini):
    run = await ask(gemini, call("add", a=2, b=3), say("So far, 5."), limits=Limits(steps=1))
    (part,) = gemini.requests[1]["contents"][-1]["parts"]
    assert "best answer" in part["functionResponse"]["response"]["output"]
    gemini.script(say("5"))
    await Agent(gemini.spec, [add]).resume(run.log)
    assert gemini.requests[2]["contents"][-1]["role"] == "user"


async def test_a_malformed_call_is_retried_in_the_trace_and_kept_out_of_the_history(ask, gemini):
    run = await ask(gemini, sse(candidate(finish="MALFORMED_FUNCTION_CALL")), call("add", a=2, b=3), say("5"))
    (retry,) = of_type(run.log, "retry")
    assert "MALFORMED_FUNCTION_CALL" in retry.message
    assert (run.text, len(gemini.requests[-1]["contents"])) == ("5", 3)


async def test_empty_answers_end_and_the_user_is_told(ask, gemini):
    gemini.always = sse(STOP)
    run = await ask(gemini, call("add", a=2, b=3))
    assert (run.reason, len(gemini.requests)) == ("error", 4)
    assert "empty reply" in run.detail


@pytest.mark.parametrize(("wait_s", "limit", "cause"), [(54, 20, "daily quota"), (5, 0, "no free quota")])
async def test_a_daily_limit_is_named_and_its_delay_ignored(ask, gemini, wait_s, limit, cause):
    run = await ask(gemini, gemini.rate_limit(wait_s, PER_DAY, limit))
    assert cause in run.detail and "retry" not in types(run.log)


async def test_a_result_with_a_ref_travels_as_text(ask, gemini):
    def spec() -> dict:
        return {"$ref": "#/x"}

    await ask(gemini, call("spec"), say("Read."), tools=[spec])
    assert gemini.results() == ['{"$ref": "#/x"}']


async def test_a_schema_that_only_json_schema_allows_is_declared_whole(ask, gemini):
    properties = {"kind": {"const": "a"}, "any_list": {"type": "array"}, "snake_case": {"default": None}}
    schema = {"$schema": "draft", "type": "object", "properties": properties, "additionalProperties": False}
    tool = Tool("outside", "From elsewhere.", schema, dict)
    await ask(gemini, say("Hello."), tools=[tool])
    (declared,) = gemini.requests[0]["tools"][0]["functionDeclarations"]
    assert declared["parametersJsonSchema"] == tool.schema and "parameters" not in declared


@pytest.mark.parametrize("form", ["bare", "as an event"])
async def test_an_error_in_mid_stream_withdraws_the_half_answer(ask, gemini, form):
    error = gemini.error_event() if form == "bare" else event(gemini.error(503).body)
    broken = Raw(200, event(candidate({"text": "Half"})) + error, "text/event-stream")
    run = await ask(gemini, call("add", a=2, b=3), broken, say("5"))
    assert (run.text, statuses(run.log), of_type(run.log, "retry")[0].status) == ("5", ["ok"], 503)
    assert "Half" not in json.dumps(gemini.requests)


async def test_calls_are_collected_from_every_chunk(ask, gemini):
    run = await ask(gemini, sse(candidate(gemini.sign(CALL, PATH)), candidate(finish="STOP")), say("5"))
    assert (statuses(run.log), gemini.results()) == (["ok"], ["5"])
