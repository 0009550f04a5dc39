"""Asking a question in the browser, and reading its answer."""

import json
import re
import threading

import pytest
from playwright.sync_api import expect

from fakes.search import hit
from fakes.service import Say, call, say

pytestmark = pytest.mark.browser


def test_the_four_examples_run_and_one_passes_through_a_429(tab, gemini, search):
    def example(question, *turns):
        tab.click("New chat")
        gemini.script(*turns)
        tab.click(question)

    example("What is the capital of France?", say("Paris."))
    expect(tab.answer).to_have_text("Paris.")
    expect(tab.cards("call")).to_have_count(0)

    example(
        "Integrate x**2 * sin(x) with respect to x",
        call(
            "math_solver", reasoning="An exact integral.", operation="integrate", expression="x**2 * sin(x)"
        ),
        say(r"It is $$-x^2\cos x + 2x\sin x + 2\cos x + C$$"),
    )
    expect(tab.answer.locator("math")).to_contain_text("cos")
    expect(tab.cards("call")).to_contain_text("An exact integral.")
    expect(tab.cards("call").locator("math")).to_have_count(2)
    expect(tab.chat.locator(".gl-sources")).to_contain_text("verified")

    india, search.hits = search.hits, [hit("A launch", "https://example.org/isro", "ISRO flew a rocket.")]
    example(
        "What's the latest news about ISRO?", call("web_search", query="ISRO"), say("ISRO flew a rocket.")
    )
    expect(tab.answer).to_have_text("ISRO flew a rocket.")
    expect(tab.trace.get_by_role("link", name="A launch")).to_have_attribute(
        "href", "https://example.org/isro"
    )

    search.hits = india
    example(
        "What is India's population multiplied by 3?",
        call("web_search", query="India population"),
        gemini.rate_limit(3),
        call("math_solver", operation="evaluate", expression="1,463,865,525 * 3"),
        say("It is 4,391,596,575."),
    )
    expect(tab.cards("retry")).to_contain_text(re.compile(r"Retry after 429.*again in \d s"))
    expect(tab.answer).to_have_text("It is 4,391,596,575.")
    expect(tab.cards("retry")).to_contain_text(re.compile(r"3\.\d s wait"))
    expect(tab.cards("call").locator("summary b")).to_have_text(["web_search", "math_solver"])


def test_an_answer_streams_before_it_is_whole(tab, gemini):
    hold = threading.Event()
    gemini.script(say("First half, second half", hold=hold))
    tab.send("Talk")
    expect(tab.chat).to_contain_text("First half")
    expect(tab.chat).not_to_contain_text("second half")
    hold.set()
    expect(tab.answer).to_have_text("First half, second half")
    expect(tab.question).to_be_empty()


def test_plain_maths_and_prices_stay_as_written_and_no_image_loads(tab, gemini):
    plain = "x**2 + y**2, if a<b and c>d, costs $5 or $10 <img src=https://example.org/a.png>"
    gemini.script(say(f"{plain}\n\n![b](https://example.org/b.png) \\(e=mc^2\\)"))
    tab.ask(plain)
    expect(tab.answer.locator("p").first).to_have_text(plain)
    expect(tab.chat.locator(".gl-question p")).to_have_text(plain)
    expect(tab.answer.locator("math")).to_have_count(1)
    expect(tab.page.locator(".gl-columns img")).to_have_count(0)


def test_a_follow_up_has_the_history_and_a_new_chat_has_none(tab, gemini):
    gemini.script(say("One."), say("Two."), say("Three."))
    tab.ask("First")
    tab.ask("Second")
    tab.click("New chat")
    tab.wait_until("empty")
    tab.ask("Third")
    assert [len(request["contents"]) for request in gemini.requests] == [1, 3, 1]


def test_a_question_sent_during_a_run_is_refused_and_kept(tab, gemini):
    gemini.script(say("Slowly.", delay=60))
    tab.send("First")
    tab.wait_until("running")
    tab.send("Second")
    expect(tab.chat.get_by_role("alert")).to_contain_text("already running")
    expect(tab.question).to_have_value("Second")
    tab.click("Stop")
    tab.wait_until("idle")


def test_a_second_click_or_enter_does_no_harm_and_a_notice_goes_with_its_cause(tab, gemini):
    hold = threading.Event()
    gemini.script(say("One."), say("Slowly does it.", hold=hold))
    tab.question.fill("First")
    tab.page.evaluate("glassloop.then((page) => { page.ask(); page.ask(); })")
    expect(tab.answer).to_have_text("One.")
    tab.wait_until("idle")
    tab.question.fill("Second")
    place = tab.page.locator("#gl-send").bounding_box()
    for _ in range(2):
        tab.page.mouse.click(place["x"] + 20, place["y"] + 20)
        tab.wait_until("running")
    tab.send("Third")
    expect(tab.alert).to_contain_text("already running")
    hold.set()
    expect(tab.answer).to_have_text("Slowly does it.")
    expect(tab.alert).to_be_empty()
    expect(tab.question).to_have_value("Third")

    gemini.script(call("write_file", path="a.md", content="One\n"), say("Written."))
    tab.ask("Write")
    tab.chat.get_by_role("button", name="Approve").dblclick()
    expect(tab.answer).to_have_text("Written.")
    expect(tab.alert).to_be_empty()


def test_a_cut_off_answer_says_so(tab, gemini):
    gemini.script(Say("It began", finish="length"))
    tab.ask("Talk")
    expect(tab.chat.locator(".gl-answer")).to_contain_text("Cut off")


def test_a_formula_is_typeset_with_the_servers_own_copy_of_katex(tab, gemini):
    statuses = {}
    tab.page.on("response", lambda response: statuses.update({response.url: response.status}))
    gemini.script(say(r"The area is $\pi r^2$."))
    tab.ask("What is a circle's area?")
    expect(tab.answer.locator(".katex-html")).to_have_text("πr2")
    tab.page.evaluate("document.fonts.load('italic 1em KaTeX_Math')")
    for file in ("katex.min.js", "fonts/KaTeX_Math-Italic.woff2"):
        assert [status for url, status in statuses.items() if url.endswith(f"/static/katex/{file}")] == [200]


def test_a_plot_shows_in_chat_and_trace_and_survives_a_reload(tab, gemini):
    gemini.script(call("plot", expressions="tan(x)"), say("There."))
    tab.ask("Plot it")
    tab.page.reload()
    for pane in (tab.chat, tab.trace):
        expect(pane.get_by_role("img")).not_to_have_js_property("naturalWidth", 0)
    assert "base64" not in json.dumps(gemini.requests)
