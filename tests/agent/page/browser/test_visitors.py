"""Several people on a public page: what each can see, and shared links."""

import json

import pytest
from playwright.sync_api import expect

from fakes.service import call, say

pytestmark = pytest.mark.browser


def test_two_visitors_neither_see_nor_wait_for_each_other(serve, visit, gemini):
    url = serve(public=True)
    first, second = visit(url), visit(url)
    gemini.script(call("remember", fact="The code is plum"), say("Slow.", delay=120), say("Quick."))
    first.upload("Files to upload", "diary.txt", b"plum")
    first.send("My secret is plum")
    expect(first.cards("request")).to_have_count(2)
    second.ask("Hello")
    expect(second.answer).to_have_text("Quick.")
    assert "plum" not in json.dumps(gemini.requests[-1]) and "read_file" not in gemini.offered()
    expect(second.sidebar.locator(".item")).to_have_text(["Hello"])
    second.page.goto(first.page.url)
    expect(second.chat.get_by_role("alert")).to_contain_text("no such conversation")
    expect(second.page.locator("body")).not_to_contain_text("plum")
    first.click("Stop")
    first.wait_until("idle")


def test_a_link_that_hides_private_data_still_shows_the_outline_of_the_work(serve, visit, gemini):
    owner = visit(serve(public=True))
    gemini.script(
        call("web_search", query="India"),
        call("remember", fact="The code is plum"),
        call("web_search", query="plum"),
        say("It has 1,463,865,525 people."),
    )
    owner.ask("How many?")
    owner.click("Share")
    expect(owner.dialog).to_contain_text("This conversation has such a step")
    owner.click("Make a link")
    reader = visit(owner.dialog.get_by_label("Link").input_value())
    expect(reader.answer).to_have_text("It has 1,463,865,525 people.")
    expect(reader.chat).to_contain_text("private data are hidden")
    reader.expand(reader.trace.locator(".gl-card:not([open])"))
    expect(reader.cards("call")).to_contain_text(["India's population", "remember", "Hidden in this link"])
    expect(reader.page.locator("body")).not_to_contain_text("plum")

    owner.dialog.get_by_label("Include my files and memory").check()
    expect(owner.dialog).to_contain_text("They also see everything else")
    reader.page.reload()
    expect(reader.trace).to_contain_text("The code is plum")


def test_a_shared_link_is_read_only_and_can_be_revoked(serve, visit, gemini):
    owner = visit(serve(public=True))
    gemini.script(call("web_search", query="India"), say("Many."))
    owner.ask("How many?")
    owner.click("Share")
    owner.click("Make a link")
    reader = visit(owner.dialog.get_by_label("Link").input_value())
    expect(reader.answer).to_have_text("Many.")
    expect(reader.question).to_be_hidden()
    expect(reader.page.get_by_role("button", name="Edit")).to_have_count(0)
    owner.click("Revoke")
    expect(owner.dialog).to_contain_text("Make a link")
    reader.page.reload()
    expect(reader.chat.get_by_role("alert")).to_contain_text("revoked")
