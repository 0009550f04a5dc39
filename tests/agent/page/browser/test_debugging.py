"""Reading, changing, replaying and exporting a run, in the browser."""

import json
import re

import pytest
from playwright.sync_api import expect

from fakes.paths import STORED_LOGS
from fakes.service import Say, call, say
from fakes.tools import add

pytestmark = pytest.mark.browser
HOSTILE = '"></script><img src=https://example.org/x onerror=window.hacked=1>${window.hacked=1}{{x}}'


@pytest.fixture
def tab(serve, visit, gemini):
    """A finished run, with a thought, a retry, a failed call and a good one."""
    tab = visit(serve(tools=[add]))
    thought = Say(calls=[("add", {"a": "one"})], thinking="Let me add.")
    gemini.script(thought, gemini.rate_limit(0.05), call("add", a=1000, b=234), say("It is 1,234."))
    tab.ask("Add them")
    return tab


def edit(tab, label, text, within=None):
    tab.click(label, within or tab.cards("call").last)
    tab.dialog.locator("textarea, input").fill(text)
    tab.click("Run from here")


def test_the_totals_meter_and_waterfall_describe_the_run(tab, home):
    events = [json.loads(line) for line in next(home.rglob("*.jsonl")).read_text().splitlines()]
    usage = [event["usage"] for event in events if event["type"] == "reply"]
    totals = tab.trace.locator(".gl-totals dd")
    expect(totals.nth(0)).to_have_text("3")
    expect(totals.nth(2)).to_contain_text(f"{sum(used['input'] for used in usage):,}")
    expect(totals.nth(3)).to_contain_text(f"{sum(used['thinking'] for used in usage)} thinking")
    expect(totals.nth(4)).to_have_text(re.compile(r"\$0\.0*[1-9]"))
    expect(tab.trace.locator(".gl-meter")).to_contain_text(
        re.compile(f"{usage[-1]['input']:,}.*tools.*results")
    )
    tab.click("Waterfall")
    expect(tab.trace.locator(".gl-lane > :first-child")).to_have_text(
        ["Request 1", "add", "Request 2", "add", "Request 3"]
    )
    expect(tab.trace.locator(".gl-track .wait")).to_have_count(1)
    expect(tab.trace.locator(".gl-track .first")).to_have_count(3)


def test_the_trace_filters_by_kind_and_by_words(tab):
    shown = tab.trace.locator(".gl-card:visible > summary b")
    tab.trace.get_by_label("Show").select_option("Errors")
    expect(shown).to_have_text(["add", "Retry after 429"])
    tab.trace.get_by_label("Show").select_option("Calls")
    tab.trace.get_by_label("Search the trace").fill("1234")
    expect(shown).to_have_text(["add"])


def test_an_edited_result_makes_a_fork_that_is_marked_and_compared(tab, gemini, home):
    [original] = home.rglob("*.jsonl")
    before = original.read_bytes()
    gemini.script(say("It is 9,999."))
    edit(tab, "Edit result", "9999")
    expect(tab.answer).to_have_text(re.compile("It is 9,999 edited"))
    expect(tab.cards("call").last.locator("summary").first).to_contain_text("edited")
    expect(tab.chat).to_contain_text("not undone")
    assert "9999" in json.dumps(gemini.results()[-1]) and original.read_bytes() == before
    tab.wait_until("idle")
    tab.click("Compare")
    expect(tab.dialog.locator(".gl-prose")).to_contain_text(["It is 1,234", "It is 9,999"])
    expect(tab.dialog.locator(".gl-totals > :first-child dd")).to_have_text(["1", "1"])
    tab.page.keyboard.press("Escape")
    tab.click("Open original")
    expect(tab.answer).to_have_text("It is 1,234.")


def test_edited_arguments_run_the_tool_again_and_bad_json_is_refused(tab, gemini):
    edit(tab, "Edit arguments", "{a: 1")
    expect(tab.dialog.get_by_role("alert")).to_contain_text("one JSON object")
    gemini.script(say("It is 42."))
    tab.dialog.locator("textarea").fill('{"a": 40, "b": 2}')
    tab.click("Run from here")
    expect(tab.answer).to_contain_text("It is 42")
    assert "42" in json.dumps(gemini.results()[-1])


def test_a_question_can_be_edited(tab, gemini):
    gemini.script(say("Hello."))
    edit(tab, "Edit", "Greet me", tab.chat)
    expect(tab.answer).to_have_text("Hello.")
    assert gemini.requests[-1]["contents"] == [{"role": "user", "parts": [{"text": "Greet me"}]}]


def test_a_step_can_be_retried_with_another_model(tab, openai):
    openai.script(say("I make it 1,234 too."))
    tab.cards("request").last.locator("summary").click()
    edit(tab, "Retry with another model", openai.spec, tab.trace)
    expect(tab.answer).to_have_text("I make it 1,234 too.")
    expect(tab.cards("call")).to_have_count(2)
    openai.script(say("Still me."))
    tab.wait_until("idle")
    tab.ask("Who answers now?")
    expect(tab.answer).to_have_text("Still me.")


def test_replay_steps_chat_and_trace_together_and_runs_nothing(tab, gemini):
    asked = len(gemini.requests)
    tab.click("Replay")
    expect(tab.cards("request")).to_have_count(0)
    expect(tab.answer).to_have_count(0)
    for _ in range(2):
        tab.page.keyboard.press("ArrowRight")
    expect(tab.cards("request")).to_have_count(1)
    tab.page.keyboard.press("End")
    expect(tab.answer).to_have_text("It is 1,234.")
    tab.chat.locator(".gl-question p").click()
    for _ in range(3):
        tab.page.keyboard.press("ArrowLeft")
    expect(tab.answer).to_have_count(0)
    tab.click("End replay")
    expect(tab.answer).to_have_text("It is 1,234.")
    assert len(gemini.requests) == asked


def test_an_exported_log_imports_whole_and_starts_no_run(tab, gemini, home):
    exported = tab.download("Export log").read_bytes()
    assert exported == next(home.rglob("*.jsonl")).read_bytes()
    tab.give("Log to import", "notes.txt", b"Not a log\n")
    expect(tab.chat.get_by_role("alert")).to_contain_text("Line 1")
    tab.give("Log to import", "log.jsonl", b"\xef\xbb\xbf" + exported.replace(b"\n", b"\r\n"))
    expect(tab.sidebar.locator(".item")).to_have_count(2)
    expect(tab.answer).to_have_text("It is 1,234.")
    assert tab.download("Export log").read_bytes().splitlines()[1:] == exported.splitlines()[1:]


def test_an_exported_page_opens_offline_with_the_same_cards(tab, visit, serve, tmp_path):
    page = tab.download("Export page").rename(tmp_path / "run.html")
    cards = tab.trace.locator(".gl-card > summary").all_inner_texts()
    serve.stop()
    offline = visit(page.as_uri())
    assert offline.trace.locator(".gl-card > summary").all_inner_texts() == cards
    offline.click("1,234", offline.answer)
    expect(offline.trace.locator("mark")).to_have_text("1234")


FIXED = {"type", "at", "created", "status", "reason", "finish", "purpose"}


def poisoned(value, name=""):
    """Every string that the format leaves free, and every field of a free object, becomes hostile."""
    if isinstance(value, dict):
        return {key: poisoned(item, key) for key, item in value.items()} | (
            {HOSTILE: HOSTILE} if name in ("arguments", "output", "display", "value") else {}
        )
    if isinstance(value, list):
        return [poisoned(item) for item in value]
    return f"{value}{HOSTILE}" if isinstance(value, str) and name not in FIXED else value


def hostile_log():
    stored = STORED_LOGS / "format-1.jsonl"
    records = [poisoned(json.loads(line)) for line in stored.read_text("utf-8").splitlines()]
    link = "javascript:window.hacked=1"
    shapes = [
        {"engine": HOSTILE, "results": [{"title": [HOSTILE], "link": link, "snippet": {"a": HOSTILE}}]},
        {"link": link, "title": HOSTILE, "text": HOSTILE},
        {
            "latex": rf"\href{{{link}}}{{x}} \text{{{HOSTILE}}}",
            "result": HOSTILE,
            "read_as": HOSTILE,
            "check": HOSTILE,
        },
    ]
    results = [record for record in records if record["type"] == "tool_result"]
    assert len(results) >= len(shapes)
    for result, output in zip(results, shapes, strict=False):
        result |= {
            "status": "ok",
            "output": output,
            "display": {"latex": HOSTILE, "image": "https://example.org/x"},
        }
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def test_hostile_text_in_every_field_of_an_import_stays_text(serve, visit, tmp_path):
    live = visit(serve())
    live.give("Log to import", "log.jsonl", hostile_log())
    live.wait_until("idle")
    exported = visit(live.download("Export page").rename(tmp_path / "run.html").as_uri())
    for tab in (live, exported):
        while (closed := tab.page.locator(".gl-columns details:not([open])")).count():
            closed.evaluate_all("all => all.forEach(each => each.show())")
        expect(tab.trace).to_contain_text(HOSTILE)
        expect(tab.chat).to_contain_text(HOSTILE)
        assert tab.page.locator(".gl-columns :is(img, script, [onerror], [href^=javascript])").count() == 0
        tab.click("Waterfall")
        expect(tab.trace.locator(".gl-lane").first).to_be_visible()
        assert tab.page.evaluate("window.hacked") is None
