"""Keys, models and the other settings, in the browser."""

import json
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from fakes.service import call, say

pytestmark = pytest.mark.browser


def test_a_pasted_key_is_checked_lists_its_models_and_lasts_as_long_as_the_tab(
    serve, visit, gemini, monkeypatch, home
):
    key = gemini.environment()["GEMINI_API_KEY"]
    monkeypatch.delenv("GEMINI_API_KEY")
    tab = visit(serve())
    expect(tab.model).to_contain_text("small local model")
    expect(tab.chat).to_contain_text("3.4 GB")
    tab.click("Add a Gemini key")
    tab.page.get_by_label("Gemini key").fill("a-mistyped-key")
    expect(tab.drawer.locator(".gl-problem")).to_contain_text("Gemini key")
    tab.page.get_by_label("Gemini key").fill(f" {key} ")
    expect(tab.drawer).to_contain_text("accepted, with 2 models")
    tab.drawer.get_by_label("Model", exact=True).click()
    expect(tab.page.get_by_role("option", name="gemini:gemini-3.8-flash")).to_be_visible()
    expect(tab.page.get_by_role("option", name="gemini-4")).to_have_count(0)  # not on this key's list
    tab.page.reload()
    gemini.script(say("Hello."))
    tab.ask("Hi")
    assert gemini.headers[0]["x-goog-api-key"] == key
    assert "fetch_page" in gemini.offered()
    stored = [path.read_text("latin-1") for path in home.rglob("*") if path.is_file()]
    assert key not in json.dumps([stored, tab.page.context.storage_state()])


def test_a_paid_key_in_the_environment_is_offered_and_not_spent_unasked(
    serve, visit, openai_responses, monkeypatch
):
    monkeypatch.delenv("GEMINI_API_KEY")
    tab = visit(serve())
    expect(tab.model).to_contain_text("small local model")
    expect(tab.chat).to_contain_text("not used until you pick")
    tab.chat.get_by_role("button", name="Use openai:").click()
    expect(tab.chat).not_to_contain_text("3.4 GB")
    assert openai_responses.requests == []
    openai_responses.script(say("Hello."))
    tab.ask("Hi")
    expect(tab.answer).to_have_text("Hello.")


def test_the_model_can_change_in_mid_conversation(tab, gemini, anthropic):
    gemini.script(call("web_search", query="India"), say("Many."))
    anthropic.script(say("Still many."))
    tab.ask("How many?")
    tab.settings(Model=anthropic.spec, System_prompt="Be brief.")
    tab.ask("And now?")
    expect(tab.answer).to_have_text("Still many.")
    assert "Be brief." in json.dumps(anthropic.requests[0]["system"])
    assert "1,463,865,525" in json.dumps(anthropic.requests[0]["messages"])


def test_a_conversation_keeps_its_model_until_another_is_picked_in_it(tab, gemini, anthropic):
    gemini.script(say("Gemini."), say("Gemini still."), say("Gemini again."))
    anthropic.script(say("Claude."), say("Claude still."))
    tab.ask("First")
    tab.click("New chat")
    tab.settings(Model=anthropic.spec)
    tab.ask("Second")
    tab.click("First")
    expect(tab.model).to_contain_text("gemini")
    tab.ask("More")
    expect(tab.answer).to_have_text("Gemini still.")
    tab.settings(Model=anthropic.spec)
    tab.page.reload()
    expect(tab.model).to_have_text(anthropic.spec)
    tab.ask("And you?")
    expect(tab.answer).to_have_text("Claude still.")
    tab.settings(Model="Automatic")
    tab.ask("And back?")
    expect(tab.answer).to_have_text("Gemini again.")


def test_sampling_the_review_and_the_browsers_zone_reach_the_run(serve, visit, gemini, home):
    # At any hour, one of these two has another date than Greenwich.
    zone = "Pacific/Kiritimati" if datetime.now(ZoneInfo("UTC")).hour >= 11 else "Etc/GMT+12"
    tab = visit(serve(), timezone_id=zone)
    tab.settings(Temperature="3")
    tab.send("Multiply")
    expect(tab.alert).to_contain_text("from 0 to 2")
    tab.settings(Temperature="0,5", Output_length="2,000", Thinking="High", Send_a_wrong_answer_back=False)
    expect(tab.alert).to_be_empty()
    gemini.script(call("math_solver", operation="evaluate", expression="45678 * 12345"), say("563,793,510"))
    tab.ask("Multiply")
    expect(tab.chat.locator(".near_miss")).to_have_count(1)
    sent = gemini.requests[0]["generationConfig"]
    assert (sent["temperature"], sent["maxOutputTokens"], len(gemini.requests)) == (0.5, 2000, 2)
    assert "high" in json.dumps(sent["thinkingConfig"]).lower()
    asked = json.loads(next(home.rglob("*.jsonl")).read_text().splitlines()[1])
    assert asked["today"] == datetime.now(ZoneInfo(zone)).date().isoformat()


def test_a_limit_leads_to_settings_and_to_the_model_of_a_visitors_own_key(
    serve, visit, anthropic, monkeypatch
):
    monkeypatch.setenv("GLASSLOOP_VISITOR_RUNS", "0")
    # The fake's address would count as the owner's own server.
    monkeypatch.setattr("glassloop.agent.page.hosting.model_access.is_owners_server", lambda _: False)
    tab = visit(serve(public=True))
    tab.send("Hi")
    tab.click("Open settings", tab.alert)
    tab.page.get_by_label("Anthropic key").fill(anthropic.environment()["ANTHROPIC_API_KEY"])
    expect(tab.drawer.get_by_role("button", name="Use anthropic:")).to_be_visible()
    expect(tab.alert).to_be_empty()
    expect(tab.question).to_have_value("Hi")


@pytest.mark.parametrize(
    ("typed", "chosen"),
    [
        ("gemini:gemini-9-flash", "gemini-9-flash"),  # it is listed after a longer name
        ("Gemini-9-Flash", "gemini-9-flash"),
        ("gemini:gemini-9", "gemini-9"),  # it is not listed
        ("9-flash-l", "gemini-9-flash-lite"),
    ],
)
def test_a_models_whole_name_wins_over_a_longer_one(tab, gemini, typed, chosen):
    models = [
        {"name": f"models/{name}", "supportedGenerationMethods": ["generateContent"]}
        for name in ("gemini-9-flash-lite", "gemini-9-flash")
    ]
    gemini.listing = lambda: {"models": models}
    tab.click("Settings")
    expect(tab.drawer).to_contain_text("accepted, with 2 models")
    field = tab.drawer.get_by_label("Model", exact=True)
    field.clear()
    field.press_sequentially(typed)
    field.press("Enter")
    expect(tab.model).to_have_text(chosen)
