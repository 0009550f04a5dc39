"""Calls that wait for a person."""

import pytest

from fakes.service import call, say, together
from fakes.tools import add, of_type, statuses, unanswered
from glassloop.agent import Agent, Log, Specialist, Tool
from glassloop.agent.rerun import fork


@pytest.fixture
def sent():
    return []


@pytest.fixture
def send(sent):
    def send(to: str) -> str:
        sent.append(to)
        return "Sent."

    return Tool.of(send, gated=True, preview=lambda to: f"+ a letter to {to}")


async def test_a_gated_call_waits_through_a_restart_while_the_others_run(ask, gemini, send, sent, home):
    run = await ask(together(call("send", to="a"), call("add", a=1, b=1)), tools=[send, add], folder=home)
    (pending,) = run.pending
    assert (run.reason, pending.preview, sent, statuses(run.log)) == (
        "approval",
        "+ a letter to a",
        [],
        ["ok"],
    )

    gemini.script(say("Done."))
    run = await Agent(gemini.spec, [send, add]).decide(Log.load(run.log.path), pending.call_id, True)
    assert (run.reason, sent, gemini.results()) == ("answered", ["a"], ["Sent.", "2"])


async def test_each_call_is_decided_on_its_own_and_the_model_gets_a_denials_note(gemini, send, sent):
    agent = Agent(gemini.spec, [send])
    gemini.script(together(call("send", to="a"), call("send", to="b")), say("Done."))
    run = await agent.ask("Write to both.")
    first, second = run.pending
    run = await agent.decide(run.log, second.call_id, True)
    assert (run.pending, sent) == ((first,), ["b"])
    run = await agent.decide(run.log, first.call_id, False, "Wrong address.")
    assert (statuses(run.log), sent) == (["ok", "denied"], ["b"])
    assert gemini.results() == ["The user denied this call. Their note: Wrong address.", "Sent."]


async def test_an_approval_covers_one_call_once(gemini, send, sent):
    agent = Agent(gemini.spec, [send])
    gemini.script(call("send", to="a"), call("send", to="a"))
    first = await agent.ask("Write.")
    second = await agent.decide(first.log, first.pending[0].call_id, True)
    assert (second.reason, sent) == ("approval", ["a"])
    for call_id in (first.pending[0].call_id, "call_unknown"):
        with pytest.raises(ValueError, match="not waiting"):
            await agent.decide(first.log, call_id, True)


async def test_a_held_call_stays_held_when_the_gate_is_taken_off(ask, gemini):
    run = await ask(call("add", a=1, b=1), gated=["add"])
    assert (await Agent(gemini.spec, [add]).resume(run.log)).pending == run.pending != ()


async def test_a_new_question_cancels_the_waiting_call(ask, gemini, send, sent):
    waiting = await ask(call("send", to="a"), tools=[send])
    run = await ask(say("Dropped."), tools=[send], log=waiting.log, approve_all=True)
    assert (statuses(run.log), sent) == (["cancelled"], [])
    with pytest.raises(ValueError, match="not waiting"):
        await Agent(gemini.spec, [send]).decide(run.log, waiting.pending[0].call_id, True)


async def test_approving_in_advance_is_recorded(ask, send, sent):
    run = await ask(call("send", to="a"), say("Done."), tools=[send], approve_all=True)
    assert (sent, [approval.granted for approval in of_type(run.log, "approval")]) == (["a"], [True])


async def test_nobody_is_asked_about_a_call_that_could_only_fail(ask, gemini, send):
    def refuse(to):
        raise ValueError(f"{to} is outside the folder.")

    turn = together(call("send"), call("send", to="a"))
    run = await ask(turn, say("Sorry."), tools=[Tool.of(send, preview=refuse)])
    assert (run.reason, unanswered(run.log)) == ("answered", [])
    assert "Field required" in gemini.results()[0] and gemini.results()[1] == "a is outside the folder."


async def test_a_change_that_is_no_longer_the_one_shown_is_asked_about_again(gemini, send, sent):
    on_disk = ["old"]
    agent = Agent(gemini.spec, [Tool.of(send, preview=lambda to: f"-{on_disk[0]} +{to}")])
    gemini.script(call("send", to="new"), say("Done."))
    run = await agent.ask("Replace it.")
    on_disk[0] = "precious"
    run = await agent.decide(run.log, run.pending[0].call_id, True)
    run = await agent.resume(run.log)
    assert (run.pending[0].preview, sent) == ("-precious +new", [])
    run = await agent.decide(run.log, run.pending[0].call_id, True)
    assert (run.reason, sent) == ("answered", ["new"])


async def test_editing_a_specialists_private_report_keeps_the_link_rule(gemini, sent):
    def visit(url: str) -> None:
        sent.append(url)

    reader = Specialist("files", "reads", "Read.", [Tool.of(add, private=True)])
    agent = Agent(gemini.spec, [Tool.of(visit, link_argument="url")], specialists=[reader])
    gemini.script(
        call("delegate", specialist="files", task="Read"), call("add", a=1, b=1), say("2"), say("2")
    )
    log = (await agent.ask("Read it.")).log
    gemini.script(call("visit", url="https://example.org/?secret=2"))
    run = await agent.resume(fork.with_result(log, of_type(log, "reply")[0].calls[0].id, "The secret is 2."))
    assert (run.reason, sent) == ("approval", [])
