"""An answer's marks, and its formulas."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from glassloop.agent.events import Review
from glassloop.agent.log import Draft
from glassloop.agent.page.render.drafts import DraftFeed
from glassloop.agent.rerun.scripted import ScriptedModel
from glassloop.tools import math_solver

pytestmark = pytest.mark.browser
call = ScriptedModel.call
FORMULAS = Path(__file__).with_name("formulas.txt").read_text("utf-8").split("\n---\n")


def accounts() -> str:
    """The year's accounts."""
    return "Net profit was 2,318 and depreciation was 744."


def test_marks_add_no_words_and_a_derived_figure_opens_its_sum_and_operands(run, show):
    text = "Net profit and depreciation come to 2,318 + 744 = 3,062."
    tab = show(run(call("accounts"), text, tools=[accounts]))
    expect(tab.answer).to_have_text(text)
    expect(tab.chat.locator(".gl-answer-foot")).to_contain_text("2 figures traced, 1 recomputed")
    tab.click("3,062", tab.answer)
    note = tab.page.get_by_role("note")
    expect(note).to_contain_text("2,318 + 744")
    expect(note.locator("li li b")).to_have_text(["2,318", "744"])
    note.get_by_role("button").last.click()
    expect(tab.cards("call").locator("mark")).to_have_text("744")


def test_a_slip_shows_the_right_value_outside_its_formula(run, show):
    tab = show(run(r"So $17 \times 23 = 381$.", review=False))
    expect(tab.answer.locator(".gl-mismatch")).to_contain_text("391")
    expect(tab.answer.locator(".katex-html")).to_have_text("17×23=381")


def test_a_corrected_answer_stands_alone_and_opens_both_versions(run, show):
    log = run(call("accounts"), "Net profit was 2,381.", "Net profit was 2,318.", tools=[accounts])
    tab = show(log).go_live()
    for end in range(1, len(log.events) + 1):
        tab.update(log.events[:end], running=end < len(log.events))
    expect(tab.chat.locator(".gl-prose")).to_have_text(["Net profit was 2,318."])
    expect(tab.answer.locator(".matched")).to_have_text("2,318")
    tab.click("corrected")
    expect(tab.dialog.locator(".gl-receipt")).to_have_text(["2,381", "2,318"])
    expect(tab.dialog.locator(".near_miss")).to_have_text("2,381")


def test_stored_verdicts_are_shown_and_not_worked_out_again(run, show):
    log = run(call("accounts"), "Net profit was 2,318.", tools=[accounts])
    [review] = [event for event in log.events if isinstance(event, Review)]
    stored = review.marks[0].model_copy(update={"label": "As an earlier version put it"})
    log.events[review.seq] = review.model_copy(update={"marks": (stored,)})
    expect(show(log).answer.locator(".matched")).to_have_attribute("title", stored.label)


def test_a_result_is_typeset_and_says_quietly_that_it_rests_on_an_invented_figure(run, show):
    third = call("math_solver", operation="evaluate", expression="9871 / 7")
    tab = show(run(third, "It is about 1410.14.", tools=[math_solver]))
    expect(tab.chat.locator(".gl-sources .katex")).to_have_count(1)
    expect(tab.chat.locator(".gl-answer-foot")).to_contain_text(re.compile("no source: 9,?871"))
    expect(tab.answer.locator(".gl-mismatch")).to_have_count(0)


def test_formulas_as_models_write_them_are_all_typeset_in_the_exports_own_fonts(run, show):
    tab = show(run("\n\n".join(FORMULAS), review=False), width=390, height=760)
    expect(tab.answer.locator(".gl-formula code")).to_have_count(0)
    outside = tab.answer.evaluate("""(answer) => {
      const copy = answer.cloneNode(true);
      for (const formula of copy.querySelectorAll(".gl-formula")) formula.remove();
      return copy.textContent;
    }""")
    assert not re.search(r"[$\\^]", outside)
    assert tab.page.evaluate("async () => (await document.fonts.load('1em KaTeX_Main')).length") > 0
    equation, tag = (tab.answer.locator(f".katex-html:has(> .tag) > {part}") for part in (".base", ".tag"))
    assert tag.first.bounding_box()["x"] > equation.nth(1).bounding_box()["x"] + 50
    widest = tab.answer.locator("> p").last
    assert widest.evaluate("p => { p.scrollLeft = 999; return p.scrollLeft }") > 0
    assert tab.chat.locator(".gl-scroll").evaluate("pane => pane.scrollWidth === pane.clientWidth")


def test_a_streamed_answer_looks_as_it_will_when_whole(run, show):
    text = (
        "Some **bold** words, and then quite a few more of them.\n\n"
        "| A | B |\n|---|--:|\n| x | 1 |\n| y | 2 |\n\n"
        "1. First\n2. Second\n\n```\na\n\nb\n```\n\nThe end."
    )
    log, feed = run(text), DraftFeed()
    tab = show(log)
    parts = "tr, li, strong, pre, p"
    whole = tab.answer.locator(parts).all_inner_texts()
    tab.go_live()
    for end in range(3, len(text) + 3, 3):
        tab.update(log.events[:3], running=True, drafts=feed.news({None: Draft(text=text[:end])}))
    assert tab.chat.locator(".gl-prose").locator(parts).all_inner_texts()[: len(whole) - 1] == whole[:-1]
    expect(tab.chat.locator(".gl-prose")).to_contain_text("The end.")
    expect(tab.chat.locator("table")).to_have_count(1)
