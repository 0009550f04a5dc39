"""On a public page, a long answer is reviewed in another process, with the same verdicts."""

import json

import psutil
import pytest

from fakes.service import call, say
from fakes.tools import add
from fakes.visitor import of_type
from glassloop.agent import Tool
from glassloop.agent.page.hosting.review_workers import MIN_WORKER_ANSWER_CHARS, WORKER_PROGRAM
from glassloop.app import SAMPLES

PADDING = "\n\n" + "And so on. " * (MIN_WORKER_ANSWER_CHARS // 10)


@pytest.fixture
def new_workers():
    """A function that lists the review workers that were started during this test."""
    earlier = set(psutil.Process().children())

    def find():
        started = set(psutil.Process().children()) - earlier
        return [child for child in started if WORKER_PROGRAM in child.cmdline()]

    yield find
    for worker in find():
        worker.kill()


def review_of(visitor, gemini, tool_call, answer):
    gemini.script(tool_call, say(answer))
    [review] = of_type(visitor.follow(visitor.ask()), "review")
    return review


def verdicts(review):
    return [(mark["text"], mark["verdict"], mark["label"]) for mark in review["marks"]]


def test_a_long_answer_gets_the_verdicts_of_a_short_one(serve, gemini, new_workers):
    visitor = serve(public=True)
    derivative = call("math_solver", operation="differentiate", expression="x^3 + 1234*x")
    answer = "The derivative is $3x^2 + 1234$."
    short = review_of(visitor, gemini, derivative, answer)
    assert [(mark["kind"], mark["verdict"]) for mark in short["marks"]] == [("formula", "matched")]
    assert new_workers() == []
    assert verdicts(review_of(visitor, gemini, derivative, answer + PADDING)) == verdicts(short)
    assert len(new_workers()) == 1


def test_a_long_answer_gets_its_cited_page(serve, gemini, new_workers):
    visitor = serve(public=True)
    deal = visitor.upload("deal.pdf", (SAMPLES / "sample-agreement.pdf").read_bytes())

    def quote(_):
        passage = json.loads(gemini.results()[0])["passages"][0]["text"]
        return say(f'It says "{max(passage.splitlines(), key=len)}".{PADDING}')

    gemini.script(call("search_documents", query="liability", path="deal.pdf"), quote)
    [review] = of_type(visitor.follow(visitor.ask(attachments=[deal])), "review")
    assert review["marks"][0]["place"]["path"] == "deal.pdf"
    assert len(new_workers()) == 1


def test_a_judge_that_fails_does_not_spoil_the_review(serve, gemini, new_workers):
    judged = []

    def judge(result, formula):
        judged.append(formula)
        raise ZeroDivisionError

    visitor = serve(public=True, tools=[Tool.of(add, judge=judge)])
    review = review_of(visitor, gemini, call("add", a=1200, b=34), "It is 1234, so $y = x^2 + x$." + PADDING)
    assert judged and verdicts(review)[0][:2] == ("1234", "matched")


def test_a_worker_that_died_is_replaced(serve, gemini, new_workers):
    visitor = serve(public=True, tools=[add])
    first = review_of(visitor, gemini, call("add", a=1200, b=34), "It is 1234." + PADDING)
    [worker] = new_workers()
    worker.kill()
    worker.wait(30)
    second = review_of(visitor, gemini, call("add", a=1200, b=34), "It is 1234." + PADDING)
    assert verdicts(second) == verdicts(first) != []


def test_a_short_answer_with_much_evidence_is_reviewed_in_a_worker(serve, gemini, new_workers):
    def report() -> str:
        """Give a long report."""
        return "The fee is 1234 euros. " + "Nothing else changed. " * 1000

    visitor = serve(public=True, tools=[report])
    review = review_of(visitor, gemini, call("report"), "The fee is 1234 euros.")
    assert verdicts(review)[0][1] == "matched" and len(new_workers()) == 1
