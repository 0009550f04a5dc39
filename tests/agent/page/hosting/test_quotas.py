"""A public page's limits. A refusal says what was reached, when it resets and what to do."""

import pytest

from fakes.service import call, say, together
from fakes.visitor import of_type
from glassloop.agent.events import Limits
from glassloop.agent.page.hosting.quotas import format_wait, network_of
from glassloop.agent.page.launching import make_server_state
from glassloop.agent.page.visitor import identify_visitor
from glassloop.agent.wiring.config import OwnerConfig
from glassloop.app import BUILT_INS

OWN_KEY = {"gemini": "a-visitors-own-key"}
WRITE = call("write_file", path="a.txt", content="plum")


def test_each_limit_is_named_with_the_time_of_its_reset(serve, gemini):
    first = serve(public=True, rules={"visitor_runs": 1, "daily_runs": 4})
    gemini.always = say("Hello.")
    first.ask()
    own = first.refused()
    assert own["error"].startswith("You have used this hour's 1 free runs. The limit resets in 60 minutes.")
    assert (own["kind"], own["settings"]) == ("limit", True) and 3500 < own["resets_in_s"] <= 3600
    first.other("B").ask()
    first.other("C").ask()
    assert first.other("D").refused()["error"].startswith("Visitors from your network address have together")
    first.other("D", "192.0.2.2").ask()
    daily = first.other("E", "192.0.2.3").refused()["error"]
    assert daily.startswith("Today's shared allowance of 4 runs is used up. The limit resets in 24 hours.")


@pytest.mark.parametrize(
    ("seconds", "words"), [(1, "1 minute"), (61, "2 minutes"), (3600, "60 minutes"), (7201, "3 hours")]
)
def test_a_wait_is_rounded_up(seconds, words):
    assert format_wait(seconds) == words


def test_someone_with_another_vendors_key_is_offered_its_model(serve):
    refusal = serve(public=True, rules={"daily_runs": 0}).refused(keys={"openai": "a-visitors-own-key"})
    assert refusal["model"] == "openai:gpt-6-sol" and "add" not in refusal["error"].lower()
    assert refusal["error"].startswith("This page gives no free runs. Your OpenAI key")


def test_someone_on_their_own_key_is_not_told_to_add_one(serve, gemini):
    visitor = serve(public=True, rules={"own_key_runs": 1})
    gemini.script(say("Hello."))
    visitor.ask(keys=OWN_KEY)
    refusal = visitor.refused(keys=OWN_KEY)
    assert refusal["error"].endswith("resets in 60 minutes.") and "settings" not in refusal


@pytest.mark.parametrize(("granted", "status"), [(True, "ok"), (False, "denied")])
def test_a_decision_spends_no_run_and_a_second_click_changes_nothing(serve, gemini, granted, status):
    visitor = serve(public=True, rules={"visitor_runs": 1})
    gemini.script(WRITE, say("Done."))
    conversation = visitor.decide(visitor.ask(), granted)
    events = visitor.follow(conversation)
    [result] = of_type(events, "tool_result")
    assert (result["status"], events[-1]["reason"]) == (status, "answered")
    visitor.act(conversation, "decide", call_id=result["call_id"], granted=granted)
    other_way = {"call_id": result["call_id"], "granted": not granted}
    assert "not waiting" in visitor.refused(f"conversations/{conversation}/decide", **other_way)["error"]
    assert visitor.follow(conversation) == events


def test_decisions_are_no_way_to_endless_steps_but_a_denial_always_stands(serve, gemini, home):
    visitor = serve(public=True, rules={"visitor_runs": 1}, limits=Limits(steps=2))
    gemini.script(WRITE, together(WRITE, call("write_file", path="b.txt", content="pear")))
    conversation = visitor.decide(visitor.ask(), False)
    waiting = [each["call_id"] for each in visitor.follow(conversation)[-1]["pending"]]
    refusal = visitor.refused(f"conversations/{conversation}/decide", call_id=waiting[0], granted=True)
    assert refusal["kind"] == "limit"
    for call_id in waiting:
        visitor.act(conversation, "decide", call_id=call_id, granted=False, note="Not now")
    assert "The limit resets in" in visitor.follow(conversation)[-1]["detail"]
    gemini.script(say("Nothing was written."))
    visitor.act(conversation, "resume", keys=OWN_KEY)
    assert all("Not now" in result for result in gemini.results()[-2:]) and not list(home.rglob("?.txt"))


def test_a_run_begun_on_ones_own_key_does_not_go_on_free_on_the_owners(serve, gemini):
    visitor = serve(public=True, rules={"daily_runs": 0})
    gemini.script(WRITE)
    conversation = visitor.ask(keys=OWN_KEY)
    [waiting] = visitor.follow(conversation)[-1]["pending"]
    refusal = visitor.refused(
        f"conversations/{conversation}/decide", call_id=waiting["call_id"], granted=True
    )
    assert refusal["kind"] == "limit"


def test_one_address_cannot_take_every_place_to_run(serve, gemini):
    first = serve(public=True, rules={"visitor_running": 1})
    gemini.always = say("Slowly.", delay=60)
    for name in "ABC":
        first.other(name).start()
    assert "network address have 3 runs going" in first.refused()["error"]
    first.other("D", "192.0.2.2").start()


def test_an_ipv6_connection_counts_as_one_address():
    assert network_of("2001:db8::1") == network_of("2001:db8::ffff:2") != network_of("2001:db8:0:1::1")
    assert network_of("::ffff:192.0.2.1") == network_of("192.0.2.1") != network_of("::ffff:192.0.2.2")


@pytest.mark.parametrize("public", [True, False])
def test_only_a_strangers_files_get_the_small_caps(gemini, public):
    server = make_server_state(OwnerConfig(BUILT_INS), public)
    visitor = identify_visitor(server, "a visitor's own long token", "192.0.2.1")
    assert visitor.workspace.visitor is public
