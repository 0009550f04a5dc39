"""What is meant for the model shows only under Raw."""

import pytest
from playwright.sync_api import expect

from fakes.service import call, say

pytestmark = pytest.mark.browser


def test_advice_is_under_raw_and_not_on_a_chip_or_a_card(tab, gemini):
    tab.upload("Files to upload", "a.csv", b"Item,Cost\nA,1\nB,2\nC,4\nTotal,7\n")
    expect(tab.chips).to_contain_text("3 rows, 2 columns")
    expect(tab.chips).not_to_contain_text("query_tables")
    gemini.script(call("query_tables", sql="SELECT sum(Cost) FROM 'a.csv'"), say("Done."))
    tab.ask("Add it up")
    result = tab.cards("call").last.locator(".gl-value").last
    expect(result).to_contain_text("Set aside as totals")
    expect(result).not_to_contain_text("read_as")
    tab.click("Raw", result)
    expect(result).to_contain_text("read_as")


def test_a_specialists_report_has_its_labels_only_under_raw(tab, gemini):
    report = "India has 1,463,865,525 people [^1][^2, ^3]. See `[^1-3]`."
    readable = "India has 1,463,865,525 people. See `[^1-3]`."
    delegation = call("delegate", specialist="research", task="Count India's people")
    gemini.script(delegation, call("web_search", query="India"), say(report), say("Many."))
    tab.ask("What does [^4] mean?")
    expect(tab.cards("question").first).to_contain_text("[^4]")
    tab.expand(tab.trace.locator(".gl-card:is(.call, .reply):not([open])"))
    reply = tab.cards("reply").first
    expect(reply.locator(".gl-card-preview")).to_have_text(readable)
    for card in (reply, tab.cards("call").first):
        panel = card.locator(".gl-value").last
        expect(panel.locator("pre")).to_have_text(readable)
        tab.click("Raw", panel)
        expect(panel.locator("pre")).to_have_text(report)
