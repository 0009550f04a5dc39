"""Gemini's own endings and errors, and a client that the caller supplies."""

import pytest
from google import genai
from google.auth.exceptions import DefaultCredentialsError
from google.oauth2.credentials import Credentials

from fakes.gemini import candidate, event, sse
from fakes.service import Raw, call, say, together
from fakes.tools import add, calls, of_type, statuses, types
from glassloop.agent import Agent
from glassloop.agent.events import Usage
from glassloop.agent.providers import provider_for
from glassloop.agent.providers.gemini import Gemini

CALL = {"functionCall": {"name": "add", "args": {"a": 2, "b": 3}}}


@pytest.mark.parametrize(
    "reason", ["SAFETY", "RECITATION", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII", "LANGUAGE", "MODEL_ARMOR"]
)
async def test_a_blocked_reply_is_withdrawn_explained_and_not_retried(ask, gemini, reason):
    run = await ask(gemini, sse(candidate({"text": "Here is how"}), candidate(finish=reason)))
    assert (run.reason, run.text, len(gemini.requests)) == ("error", "", 1)
    assert reason in run.detail and "Reword" in run.detail


async def test_a_blocked_prompt_is_explained_and_not_retried(ask, gemini):
    run = await ask(gemini, sse({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}))
    assert run.reason == "error" and "PROHIBITED_CONTENT" in run.detail


@pytest.mark.parametrize(
    "reason",
    [
        "MALFORMED_FUNCTION_CALL",
        "UNEXPECTED_TOOL_CALL",
        "MISSING_THOUGHT_SIGNATURE",
        "MALFORMED_RESPONSE",
        "TOO_MANY_TOOL_CALLS",
        "OTHER",
    ],
)
async def test_an_odd_ending_is_no_success_and_its_call_is_not_run(ask, gemini, reason):
    run = await ask(gemini, *[sse(candidate({"text": "Perhaps."}, CALL, finish=reason))] * 3)
    assert (run.reason, run.text, statuses(run.log)) == ("error", "", [])
    assert reason in run.detail


@pytest.mark.parametrize("reason", ["MAX_TOKENS", "CONTINUATION"])
async def test_an_answer_that_ran_out_of_tokens_is_marked_with_no_hidden_request(ask, gemini, reason):
    ending = {"candidates": [{"finishReason": reason, "continuationToken": "AAAA"}]}
    run = await ask(gemini, sse(candidate({"text": "The answer is"}), ending))
    assert (run.text, len(gemini.requests)) == ("The answer is", 1)
    assert "cut off" in run.detail


async def test_thinking_that_used_every_token_is_reported_as_cut_off(ask, gemini):
    run = await ask(gemini, sse(candidate({"text": "Hm.", "thought": True}, finish="MAX_TOKENS")))
    assert (run.reason, run.text) == ("error", "") and "cut off" in run.detail


@pytest.mark.parametrize(
    "body",
    [
        "",
        event({}),
        event({"candidates": []}),
        event({"candidates": [{"content": {}, "finishReason": "STOP"}]}),
        event(candidate({"text": "Hm.", "thought": True}, finish="STOP")),
        event(candidate({"text": "Half"})) + 'data: {"candidates": [{"con',
        event(candidate({"text": "Half"})) + "data: [DONE]\r\n\r\n",
        event({"candidates": [{"content": {"parts": [{"text": 5}]}}]}),
        "<html>Sign in to this network</html>",
    ],
)
async def test_a_stream_with_no_usable_reply_is_tried_again(ask, gemini, body):
    run = await ask(gemini, Raw(200, body, "text/event-stream"), say("5"))
    assert (run.text, types(run.log).count("retry"), types(run.log).count("reply")) == ("5", 1, 1)


async def test_the_stream_is_read_to_its_end_and_the_last_usage_kept(ask, gemini):
    counts = {"promptTokenCount": 100, "cachedContentTokenCount": 60, "thoughtsTokenCount": 7}
    first = candidate({"text": "One "}, finish="STOP") | {"usageMetadata": counts}
    last = candidate({"text": "two"}, finish="STOP") | {"usageMetadata": counts | {"candidatesTokenCount": 2}}
    (reply,) = of_type((await ask(gemini, sse(first, last))).log, "reply")
    assert (reply.text, reply.usage) == ("One two", Usage(input=100, output=9, thinking=7, cached=60))


async def test_a_call_with_no_args_field_runs(ask, gemini):
    def today() -> str:
        return "Friday"

    gemini.accept_any_signature = True
    bare = {"functionCall": {"name": "today"}, "thoughtSignature": "AAAA"}
    await ask(gemini, sse(candidate(bare, finish="STOP")), say("Friday."), tools=[today])
    assert gemini.results() == ["Friday"]


async def test_a_refused_signature_is_dropped_once_and_the_run_goes_on(ask, gemini):
    corrupted = gemini.error(400, "Corrupted thought signature.")
    run = await ask(gemini, call("add", a=2, b=3), corrupted, call("add", a=5, b=5), corrupted, corrupted)
    assert [retry.drop_native for retry in of_type(run.log, "retry")] == [True, True]
    assert gemini.requests[1]["contents"][1] != gemini.requests[2]["contents"][1]
    assert run.reason == "error" and "new chat" in run.detail


async def test_a_region_without_a_free_tier_is_named(ask, gemini):
    run = await ask(gemini, gemini.error(400, "Not available.", status="FAILED_PRECONDITION"))
    assert "region" in run.detail and "retry" not in types(run.log)


@pytest.mark.parametrize("name", ["gemini-3..5", "flash?x=1", "gemini 3.5 flash"])
async def test_a_mistyped_model_name_is_refused_in_words(gemini, name):
    with pytest.raises(ValueError, match="not the name of a Gemini model"):
        Agent(f"gemini:{name}")


async def test_an_injected_client_is_used_as_it_is(gemini, monkeypatch):
    for name in gemini.environment():
        monkeypatch.delenv(name)
    client = genai.Client(api_key="injected", http_options={"base_url": gemini.url, "api_version": "v1beta"})
    gemini.script(gemini.error(503), call("add", a=2, b=3), say("5"))
    run = await Agent(Gemini("gemini-3.5-flash-lite", client=client), [add]).ask("2 + 3?")
    assert (run.text, gemini.headers[0]["x-goog-api-key"]) == ("5", "injected")
    assert list(run.log.bodies()) == gemini.requests[1:]


async def test_arguments_pass_through_the_sdk_unchanged_in_both_directions(ask, gemini):
    arguments = {"snake_case": None, "camelCase": {"inline_data": [None, 1.5, "é"]}, "_private": 10**20}
    run = await ask(gemini, call("add", **arguments), say("Sorry."))
    assert calls(run.log)[0].arguments == arguments
    assert gemini.requests[1]["contents"][1]["parts"][0]["functionCall"]["args"] == arguments
    assert list(run.log.bodies()) == gemini.requests


async def test_a_stream_that_breaks_after_a_continuation_token_is_retried_only_by_the_loop(ask, gemini):
    checkpoint = {"candidates": [{"continuationToken": "AAAA"}]}
    run = await ask(gemini, sse(candidate({"text": "Half"}), checkpoint), say("5"))
    assert (run.text, types(run.log).count("retry")) == ("5", 1)
    assert gemini.requests[0] == gemini.requests[1]


async def test_a_question_after_an_interrupted_tool_turn_has_a_model_turn_before_it(ask, gemini):
    run = await ask(gemini, call("add", a=2, b=3), gemini.bad_key())
    gemini.script(say("Hello."))
    await Agent(gemini.spec, [add]).ask("Never mind.", run.log)
    assert [each["role"] for each in gemini.requests[-1]["contents"]] == ["user", "model"] * 2 + ["user"]


async def test_another_model_s_calls_and_their_results_have_ids(ask, gemini, openai):
    run = await ask(openai, together(call("add", a=1, b=1), call("add", a=2, b=2)), openai.bad_key())
    gemini.script(say("2 and 4"))
    await Agent(gemini.spec, [add]).resume(run.log)
    results = gemini.requests[0]["contents"][-1]["parts"]
    assert [part["functionResponse"]["id"] for part in results] == [each.id for each in calls(run.log)]


async def test_what_lies_with_the_account_is_named_and_not_retried(ask, gemini):
    unsupported = "User location is not supported for the API use."
    unpaid = "Gemini API free tier is not available in your country. Please enable billing."
    for turn, words in [
        (gemini.spending_cap(), "spending cap"),
        (gemini.error(400, unsupported, status="FAILED_PRECONDITION"), "not offered in this region"),
        (gemini.error(400, unpaid, status="FAILED_PRECONDITION"), "billing"),
        (sse(candidate(finish="PUP_LIMITED_DISABLED")), "account"),
    ]:
        run = await ask(gemini, turn)
        assert words in run.detail and "retry" not in types(run.log)
        assert ("billing" in run.detail) == (words == "billing") and "Reword" not in run.detail


@pytest.fixture
def vertex(gemini, monkeypatch):
    """Credentials are never looked for, since that search ends at the Cloud's metadata server."""
    monkeypatch.setattr("google.auth.default", lambda **_: (Credentials("a-token"), None))
    monkeypatch.delenv("GEMINI_API_KEY")
    monkeypatch.setenv("GOOGLE_GENAI_USE_VERTEXAI", "True")
    monkeypatch.setenv("GOOGLE_VERTEX_BASE_URL", gemini.url)
    monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "my-project")
    return gemini


async def test_vertex_is_chosen_by_the_sdk_s_variables_and_gets_no_ids_of_ours(ask, vertex, openai):
    run = await ask(openai, call("add", a=1, b=1), openai.bad_key())
    vertex.script(call("add", a=2, b=3), say("5"))
    assert (await Agent(tools=[add]).resume(run.log)).text == "5"
    assert vertex.paths[0].startswith("/v1beta1/projects/my-project/locations/global/publishers/google/")
    assert vertex.headers[0]["authorization"] == "Bearer a-token"
    assert list(run.log.bodies())[-2:] == vertex.requests


async def test_vertex_takes_a_key_in_place_of_a_project(ask, vertex, monkeypatch):
    monkeypatch.delenv("GOOGLE_CLOUD_PROJECT")
    assert "GOOGLE_CLOUD_PROJECT" in (await ask(vertex)).detail
    monkeypatch.setenv("GOOGLE_API_KEY", "an-express-key")
    assert (await ask(vertex, say("5"))).text == "5"
    assert vertex.paths[0].startswith("/v1beta1/publishers/google/")


async def test_a_visitor_s_key_does_not_spend_the_owner_s_project(vertex):
    vertex.script(say("5"))
    await Agent(provider_for(vertex.spec, {"gemini": "a-visitors-key"})).ask("2 + 3?")
    assert vertex.paths[0].startswith("/v1beta/models/") and not vertex.headers[0]["authorization"]


async def test_vertex_without_credentials_says_how_to_get_them(ask, vertex, monkeypatch):
    def missing(**_):
        raise DefaultCredentialsError("Your default credentials were not found.")

    monkeypatch.setattr("google.auth.default", missing)
    assert "gcloud auth" in (await ask(vertex)).detail


async def test_a_signature_that_vertex_no_longer_accepts_is_dropped(ask, vertex):
    run = await ask(vertex, call("add", a=2, b=3), say("5"))
    vertex.signed.clear()
    vertex.script(say("Welcome."))
    assert (await Agent(vertex.spec, [add]).ask("Thanks", run.log)).text == "Welcome."
    assert "Thought signature is not valid" in vertex.problems.pop()
