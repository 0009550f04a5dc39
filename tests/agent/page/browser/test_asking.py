"""The main job: ask in the browser, and watch the work beside the answer."""

import json
import re
import threading

import pytest
from playwright.sync_api import expect

from fakes.search import hit
from fakes.service import Say, call, say, together
from fakes.tools import add
from glassloop.agent import Limits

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


def test_a_request_card_holds_the_exact_body_and_what_is_new_in_it(serve, visit, gemini):
    tab = visit(serve(tools=[add]))
    gemini.script(call("add", a=12345678901234567890123, b=1), say("Done."))
    tab.ask("Add them")
    card = tab.cards("request").last
    card.locator("summary").first.click()
    tab.click("Copy", card)
    assert json.loads(tab.copied()) == {"contents": gemini.requests[1]["contents"][1:]}
    tab.click("Whole body", card)
    tab.click("Copy", card)
    assert json.loads(tab.copied()) == gemini.requests[1]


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


def test_open_cards_and_scrolling_hold_while_events_stream(serve, visit, gemini):
    tab, hold = visit(serve(tools=[add])), threading.Event()
    steps = [call("add", a=n, b=n) for n in range(12)]
    steps[6].hold = hold
    gemini.script(*steps, say("Done."))
    tab.send("Add")
    expect(tab.cards("request")).to_have_count(7)
    tab.cards("request").first.locator("summary").first.click()
    pane = tab.trace.locator(".gl-scroll")
    pane.evaluate("pane => pane.scrollTop = 40")
    hold.set()
    expect(tab.answer).to_have_text("Done.")
    expect(tab.cards("request").first).to_have_attribute("open", "")
    assert pane.evaluate("pane => pane.scrollTop") == 40


def test_a_follow_up_has_the_history_and_a_new_chat_has_none(tab, gemini):
    gemini.script(say("One."), say("Two."), say("Three."))
    tab.ask("First")
    tab.ask("Second")
    tab.click("New chat")
    tab.wait_until("empty")
    tab.ask("Third")
    assert [len(request["contents"]) for request in gemini.requests] == [1, 3, 1]


def test_stop_ends_a_blocked_tool_and_the_run_can_continue(serve, visit, gemini):
    def wait() -> None:
        """Block."""
        threading.Event().wait(120)

    tab = visit(serve(tools=[wait]))
    gemini.script(call("wait"), say("I gave up waiting."))
    tab.send("Wait")
    expect(tab.chat).to_contain_text("Running wait…")
    tab.click("Stop")
    expect(tab.chat).to_contain_text("You stopped the run.")
    expect(tab.cards("call")).to_contain_text("cancelled")
    tab.click("Continue")
    expect(tab.answer).to_have_text("I gave up waiting.")


def test_a_run_goes_on_through_a_reload(serve, visit, gemini):
    tab, hold = visit(serve(tools=[add])), threading.Event()
    gemini.script(call("add", a=1, b=2), say("It is three.", hold=hold))
    tab.send("Add")
    expect(tab.cards("request")).to_have_count(2)
    tab.page.reload()
    tab.wait_until("running")
    hold.set()
    expect(tab.answer).to_have_text("It is three.")
    expect(tab.cards("call")).to_have_count(1)


def test_a_lost_connection_is_picked_up_where_it_left_off(tab, gemini):
    gemini.script(say("Still here."))
    tab.page.route("**/events?*", lambda route: route.abort())
    tab.send("Hi")
    expect(tab.chat.get_by_role("alert")).to_contain_text("Trying again")
    tab.page.unroute("**/events?*")
    expect(tab.answer).to_have_text("Still here.")
    expect(tab.chat.get_by_role("alert")).to_be_empty()


def test_a_question_sent_during_a_run_is_refused_and_kept(tab, gemini):
    gemini.script(say("Slowly.", delay=60))
    tab.send("First")
    tab.wait_until("running")
    tab.send("Second")
    expect(tab.chat.get_by_role("alert")).to_contain_text("already running")
    expect(tab.question).to_have_value("Second")
    tab.click("Stop")
    tab.wait_until("idle")


def test_a_failure_names_its_cause_and_can_be_tried_again(tab, gemini):
    gemini.script(gemini.bad_key(), say("Hello."))
    tab.ask("Hi")
    expect(tab.chat.locator(".gl-notice.bad")).to_contain_text("key")
    tab.click("Try again")
    expect(tab.answer).to_have_text("Hello.")


def test_a_limit_gives_the_best_answer_so_far_and_continue(serve, visit, gemini):
    tab = visit(serve(tools=[add], limits=Limits(steps=1)))
    gemini.script(call("add", a=1, b=2), say("So far, three."), say("Three."))
    tab.ask("Add")
    expect(tab.chat.locator(".gl-answer")).to_contain_text(re.compile("Incomplete.*So far, three."))
    tab.click("Continue")
    expect(tab.answer).to_have_text("Three.")


def test_a_cut_off_answer_says_so(tab, gemini):
    gemini.script(Say("It began", finish="length"))
    tab.ask("Talk")
    expect(tab.chat.locator(".gl-answer")).to_contain_text("Cut off")


def test_a_figure_opens_its_card_and_a_miscopy_is_marked_beside_the_tools_value(tab, gemini):
    product = call("math_solver", operation="evaluate", expression="45678 * 12345")
    gemini.script(product, *[say("It is 563,894,910. Again: 563,793,510. Also 77.5.")] * 2)
    tab.ask("What is 45678 * 12345?")
    expect(tab.answer.locator(".near_miss")).to_have_text("563,793,510")
    expect(tab.answer.locator(".gl-mismatch")).to_contain_text(re.compile("563,?894,?910"))
    expect(tab.answer.locator(".unsourced")).to_have_text("77.5")
    tab.cards("call").locator("summary").first.click()
    tab.click("563,894,910", tab.answer)
    expect(tab.cards("call").locator("mark")).to_have_text("563894910")
    expect(tab.cards("call").locator("mark")).to_be_in_viewport()


def test_a_long_trace_opens_at_its_end_and_a_figure_still_finds_an_early_card(serve, visit, gemini):
    tab = visit(serve(tools=[add], limits=Limits(steps=100)))
    gemini.script(*(call("add", a=7000, b=111 * step) for step in range(90)), say("Once, 10,330."))
    tab.ask("Add")
    tab.page.reload()
    expect(tab.cards("ending")).to_be_in_viewport()
    tab.click("10,330", tab.answer)
    expect(tab.cards("call").nth(30).locator("mark")).to_be_in_viewport()


def test_a_plot_shows_in_chat_and_trace_and_survives_a_reload(tab, gemini):
    gemini.script(call("plot", expressions="tan(x)"), say("There."))
    tab.ask("Plot it")
    tab.page.reload()
    for pane in (tab.chat, tab.trace):
        expect(pane.get_by_role("img")).not_to_have_js_property("naturalWidth", 0)
    assert "base64" not in json.dumps(gemini.requests)


def test_specialists_nest_in_the_trace_and_the_waterfall(tab, gemini):
    def reply(body):
        first, alone = body["contents"][0]["parts"][0]["text"], len(body["contents"]) == 1
        if first == "Find" and alone:
            return call("web_search", query="India")
        if first == "Both" and alone:
            return together(
                *(call("delegate", specialist=s, task=t) for s, t in [("research", "Find"), ("maths", "Sum")])
            )
        return say("1,463,865,525 people.")

    gemini.always = reply
    tab.ask("Both")
    expect(tab.trace.locator(".gl-nest")).to_have_count(2)
    tab.click("1,463,865,525", tab.answer)
    expect(tab.trace.locator(".gl-nest mark")).to_have_text("1,463,865,525")
    tab.click("Waterfall")
    expect(tab.trace.locator(".gl-track .specialist")).to_have_count(2)
    expect(tab.trace.locator(".gl-lane.nested")).to_have_count(4)
