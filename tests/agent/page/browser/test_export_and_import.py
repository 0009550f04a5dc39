"""Exporting a conversation as a log or as a page, and importing a log."""

import json

import docx
import pytest
from playwright.sync_api import expect

from fakes.paths import STORED_LOGS
from fakes.service import say

pytestmark = pytest.mark.browser
HOSTILE = '"></script><img src=https://example.org/x onerror=window.hacked=1>${window.hacked=1}{{x}}'
FIXED_FIELDS = {"type", "at", "created", "status", "reason", "finish", "purpose"}


def with_hostile_text(value, name=""):
    """Every string that the format leaves free, and every field of a free object, becomes hostile."""
    if isinstance(value, dict):
        return {key: with_hostile_text(item, key) for key, item in value.items()} | (
            {HOSTILE: HOSTILE} if name in ("arguments", "output", "display", "value") else {}
        )
    if isinstance(value, list):
        return [with_hostile_text(item) for item in value]
    return f"{value}{HOSTILE}" if isinstance(value, str) and name not in FIXED_FIELDS else value


def hostile_log():
    stored = STORED_LOGS / "format-1.jsonl"
    records = [with_hostile_text(json.loads(line)) for line in stored.read_text("utf-8").splitlines()]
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


def test_an_exported_log_imports_whole_and_starts_no_run(answered_tab, gemini, home):
    exported = answered_tab.download("Export log").read_bytes()
    assert exported == next(home.rglob("*.jsonl")).read_bytes()
    answered_tab.upload("Log to import", "notes.txt", b"Not a log\n")
    expect(answered_tab.chat.get_by_role("alert")).to_contain_text("Line 1")
    answered_tab.upload("Log to import", "log.jsonl", b"\xef\xbb\xbf" + exported.replace(b"\n", b"\r\n"))
    expect(answered_tab.sidebar.locator(".item")).to_have_count(2)
    expect(answered_tab.answer).to_have_text("It is 1,234.")
    assert answered_tab.download("Export log").read_bytes().splitlines()[1:] == exported.splitlines()[1:]


def test_an_exported_page_opens_offline_with_the_same_cards(answered_tab, visit, serve, tmp_path):
    page = answered_tab.download("Export page").rename(tmp_path / "run.html")
    cards = answered_tab.trace.locator(".gl-card > summary").all_inner_texts()
    serve.stop()
    offline = visit(page.as_uri())
    assert offline.trace.locator(".gl-card > summary").all_inner_texts() == cards
    offline.click("1,234", offline.answer)
    expect(offline.trace.locator("mark")).to_have_text("1234")


def test_a_page_that_a_browser_saved_again_imports_whole(answered_tab, visit, tmp_path):
    log = answered_tab.download("Export log").read_bytes()
    offline = visit(answered_tab.download("Export page").rename(tmp_path / "run.html").as_uri())
    expect(offline.answer).to_have_text("It is 1,234.")
    saved = "<!-- saved from url=(0014)about:internet -->\r\n" + offline.page.content()
    answered_tab.upload("Log to import", "run.htm", saved.encode())
    expect(answered_tab.sidebar.locator(".item")).to_have_count(2)
    assert answered_tab.download("Export log").read_bytes().splitlines()[1:] == log.splitlines()[1:]


def test_an_answer_is_copied_with_its_source_and_exported_to_word(answered_tab):
    answered_tab.click("Copy", answered_tab.chat)
    assert answered_tab.clipboard_text().startswith("It is 1,234[^1].\n\n[^1]: The ")
    file = answered_tab.download("Export to Word")
    assert docx.Document(file).paragraphs[1].text == "It is 1,234."


def test_every_export_button_fits_on_a_phone(answered_tab):
    answered_tab.page.set_viewport_size({"width": 375, "height": 800})
    answered_tab.click("Trace")
    for label in ("Export to Word", "Export log", "Export page"):
        expect(answered_tab.button(label)).to_be_in_viewport(ratio=1)


def test_verify_says_when_nothing_could_be_checked(serve, visit, gemini):
    tab = visit(serve())
    gemini.script(say("Hello."))
    tab.ask("Hi")
    tab.click("Verify")
    expect(tab.page.get_by_role("dialog")).to_contain_text("Nothing was checked")


def test_hostile_text_in_every_field_of_an_import_stays_text(serve, visit, tmp_path):
    live = visit(serve())
    live.upload("Log to import", "log.jsonl", hostile_log())
    live.wait_until("idle")
    exported = visit(live.download("Export page").rename(tmp_path / "run.html").as_uri())
    for tab in (live, exported):
        closed = tab.page.locator(".gl-columns details:not([open])")
        while closed.count():  # opening one can add more
            tab.expand(closed)
        expect(tab.trace).to_contain_text(HOSTILE)
        expect(tab.chat).to_contain_text(HOSTILE)
        assert tab.page.locator(".gl-columns :is(img, script, [onerror], [href^=javascript])").count() == 0
        tab.click("Waterfall")
        expect(tab.trace.locator(".gl-lane").first).to_be_visible()
        assert tab.page.evaluate("window.hacked") is None


@pytest.mark.parametrize("height", [600, 360])
def test_on_a_small_screen_a_refused_import_is_whole_and_the_start_screen_scrolls(serve, visit, height):
    tab = visit(serve(), width=390, height=height)
    tab.upload("Log to import", "notes.txt", b"Not a log\n")
    message = tab.alert.locator(".gl-message")
    expect(message).to_be_in_viewport(ratio=0.99)
    welcome, examples = tab.chat.locator(".gl-welcome"), tab.chat.locator("#gl-examples")
    assert welcome.evaluate("element => element.scrollHeight <= element.clientHeight")
    box = message.bounding_box()
    assert box["y"] + box["height"] <= examples.bounding_box()["y"]
    expect(tab.question).to_be_in_viewport(ratio=1)
    message.hover()
    tab.page.mouse.wheel(0, 2000)
    expect(examples.get_by_role("button").last).to_be_in_viewport(ratio=0.99)
