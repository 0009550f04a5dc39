"""The page works by keyboard, fits a phone, and passes axe-core."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from fakes.service import call, say

pytestmark = pytest.mark.browser
AUDIT = """async () => (await axe.run([".gl-place", "dialog"])).violations
  .filter((found) => ["serious", "critical"].includes(found.impact))
  .flatMap((found) => found.nodes.map((node) => `${found.id}: ${node.html} ${node.failureSummary}`))"""


@pytest.fixture
def axe():
    if not (path := os.environ.get("GLASSLOOP_TEST_AXE")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("GLASSLOOP_TEST_AXE does not name axe.min.js.")
    return Path(path).read_text("utf-8")


def busy_run(tab, gemini):
    gemini.script(
        gemini.rate_limit(0.01),
        call("web_search", query="India " * 40),
        call("math_solver", operation="expand", expression="(x + y + 1)^6"),
        *[say("About 1,463,865,525, or 1,463,856,525, or 77. See https://example.org/" + "long" * 40)] * 2,
        call("write_file", path="notes.md", content="One\n"),
        gemini.bad_key(),
    )
    tab.ask("Research")
    tab.ask("Write it down")


@pytest.mark.parametrize("dark", [False, True])
def test_axe_finds_nothing_serious_in_any_state(serve, visit, gemini, axe, dark):
    tab = visit(serve(), dark=dark)
    tab.page.evaluate(axe)
    found = tab.page.evaluate(AUDIT)
    busy_run(tab, gemini)
    tab.trace.locator(".gl-card").evaluate_all("all => all.forEach(each => each.show())")
    found += tab.page.evaluate(AUDIT)
    tab.click("Deny")
    expect(tab.chat).to_contain_text("Try again")
    tab.wait_until("idle")
    for label, within in [
        ("Waterfall", None),
        ("Replay", None),
        ("End replay", None),
        ("Edit", tab.chat.locator(".gl-turn").first),
    ]:
        tab.click(label, within)
        found += tab.page.evaluate(AUDIT)
    assert found == []


def test_nothing_spills_sideways_on_a_phone(serve, visit, gemini):
    tab = visit(serve(), width=390, height=760)
    busy_run(tab, gemini)
    tab.click("Deny")
    expect(tab.chat).to_contain_text("Try again")
    spills = "all => all.filter(each => each.scrollWidth > each.clientWidth).map(each => each.className)"
    for pane in ("Chat", "Trace"):
        tab.click(pane)
        assert tab.page.locator("html, #gl-page, .gl-scroll, .gl-step").evaluate_all(spills) == []
    expect(tab.chat).to_be_hidden()
    tab.click("History")
    expect(tab.sidebar).to_contain_text("Research")


def test_a_run_can_be_started_and_read_by_keyboard_alone(tab, gemini):
    gemini.script(say("Paris."))
    keys = tab.page.keyboard
    expect(tab.question).to_be_focused()
    keys.type("France?")
    keys.press("Enter")
    tab.wait_until("idle")
    for _ in range(20):
        keys.press("Tab")
        if tab.page.evaluate("document.activeElement.matches('.request > summary')"):
            break
    keys.press("Enter")
    expect(tab.cards("request")).to_contain_text("systemInstruction")
