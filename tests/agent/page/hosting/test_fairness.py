"""One visitor's slow tools and reviews do not hold up the others."""

import threading

from fakes.service import call, say
from glassloop.agent import receipts, threads
from glassloop.agent.events import Limits


def test_an_async_tool_that_blocks_holds_up_nobody_and_is_timed_out(serve, gemini):
    begun = threading.Event()
    done = threading.Event()

    async def block() -> None:
        """Block."""
        begun.set()
        done.wait(50)

    visitor = serve(public=True, tools=[block], limits=Limits(tool_seconds=0.2))
    gemini.script(call("block"))
    gemini.always = say("Hello.")
    blocked = visitor.start()
    other = visitor.other()
    assert begun.wait(30)
    assert other.follow(other.ask())[-1]["reason"] == "answered"
    assert "timed out" in visitor.until(blocked, "tool_result")["output"]
    done.set()


def test_a_tool_that_hangs_leaks_only_so_many_threads(serve, gemini, monkeypatch):
    done = threading.Event()
    entered = []

    def hang() -> None:
        """Hang."""
        entered.append(True)
        done.wait(50)

    monkeypatch.setattr(threads, "MAX_HUNG_THREADS", 2)
    visitor = serve(tools=[hang], limits=Limits(tool_seconds=0.05))
    for _ in range(3):
        gemini.script(call("hang"), say("No luck."))
        visitor.ask()
    done.set()
    assert len(entered) == 2 and "never returned" in gemini.results()[0]


def test_a_visitors_slow_reviews_take_one_thread_and_hold_up_nobody_else(serve, gemini, monkeypatch):
    review = receipts.review
    begun = threading.Event()
    done = threading.Event()
    at_work = []

    def slow(events, answer, tools):
        if answer.text == "Long.":
            at_work.append(answer)
            begun.set()
            done.wait(50)
        return review(events, answer, tools)

    monkeypatch.setattr(receipts, "review", slow)
    gemini.script(say("Long."), say("Long."), say("Short."))
    visitor = serve(public=True)
    both = [visitor.start(), visitor.start()]
    other = visitor.other()
    assert all(visitor.until(each, "reply") for each in both) and begun.wait(30)
    assert other.follow(other.ask())[-1]["reason"] == "answered"
    assert len(at_work) == 1
    done.set()
    assert [visitor.follow(each)[-1]["reason"] for each in both] == ["answered"] * 2
