"""The page passes axe-core, works by keyboard, and fits a phone or a frame."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from fakes.service import call, say
from fakes.tab import skip_or_fail_in_ci

pytestmark = pytest.mark.browser
AUDIT = """async () => (await axe.run([".gl-place", "dialog"])).violations
  .filter((found) => ["serious", "critical"].includes(found.impact))
  .flatMap((found) => found.nodes.map((node) => `${found.id}: ${node.html} ${node.failureSummary}`))"""


@pytest.fixture
def axe():
    """The source of axe-core, the accessibility checker."""
    path = os.environ.get("GLASSLOOP_TEST_AXE")
    if not path:
        skip_or_fail_in_ci("GLASSLOOP_TEST_AXE does not name axe.min.js.")
    return Path(path).read_text("utf-8")


def run_with_every_kind_of_card(tab, gemini):
    gemini.script(
        gemini.rate_limit(0.01),
        call("web_search", query="India " * 40),
        call("math_solver", operation="expand", expression="(x + y + 1)^6"),
        *[say("About 1,463,856,525, or 77. See https://example.org/" + "long" * 40)] * 2,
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
    run_with_every_kind_of_card(tab, gemini)
    tab.expand(tab.trace.locator(".gl-card:not([open])"))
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


def test_nothing_spills_sideways_on_a_phone(serve, visit, gemini):
    tab = visit(serve(), width=390, height=760)
    run_with_every_kind_of_card(tab, gemini)
    tab.click("Deny")
    expect(tab.chat).to_contain_text("Try again")
    spills = "all => all.filter(each => each.scrollWidth > each.clientWidth).map(each => each.className)"
    for pane in ("Chat", "Trace"):
        tab.click(pane)
        assert tab.page.locator("html, #gl-page, .gl-scroll, .gl-step").evaluate_all(spills) == []
    expect(tab.chat).to_be_hidden()
    tab.click("History")
    expect(tab.sidebar).to_contain_text("Research")


def test_a_phones_drawer_is_filled_by_the_list_and_stays_through_a_delete(serve, visit, gemini):
    tab = visit(serve(), width=390, height=760)
    gemini.script(say("Paris."))
    tab.ask("France?")
    tab.click("History")
    assert tab.sidebar.locator(".gl-conversations").bounding_box()["height"] > 450
    tab.click("Delete France?")
    tab.click("Delete", tab.dialog)
    tab.wait_until("empty")
    expect(tab.sidebar.get_by_text("None yet.")).to_be_visible()


def test_a_frame_that_sizes_itself_gets_a_usable_height(tab):
    tab.page.add_init_script(
        "if (window !== top) window.parentIFrame = new Proxy({}, {get: (_, name) => (value) => {"
        "  if (name === 'size') frameElement.style.height = `${value}px` }})"
    )
    tab.page.set_content(f'<iframe src="{tab.page.url}" style="width: 1000px; height: 150px"></iframe>')
    expect(tab.page.frame_locator("iframe").get_by_placeholder("Ask a question")).to_be_visible()
    tab.page.wait_for_function("document.querySelector('iframe').clientHeight > 700")
    assert tab.page.locator("iframe").bounding_box()["height"] < 900
