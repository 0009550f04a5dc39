"""Evidence is labelled in the prompt, and the labels that an answer cites never show as text."""

import json
import re

import pytest

from fakes.service import call, say, together
from glassloop.agent import Agent, Limits, history
from glassloop.agent.events import Citation, Reply, ToolResult
from glassloop.agent.log import Log
from glassloop.agent.rerun import fork
from glassloop.agent.results.citations import draft_without_markers
from glassloop.tools.traits import traits


@traits(describe=lambda pages: {"sources": [{"name": "a page", "text": page} for page in pages]})
def read(count: int) -> list[str]:
    """Read some pages."""
    return [f"Page {number} of {count}." for number in range(count)]


def footnoted() -> str:
    """Read a text with a footnote."""
    return "The rent is $950.[^3]"


def labels_sent(service):
    return re.findall(r"\[\^(\d+)\] (Page \d of \d)", " ".join(map(str, service.labelled_results())))


async def test_each_source_has_its_own_label_just_before_its_text(service):
    service.script(together(call("read", count=2), call("read", count=3)), say("Done."))
    await Agent(service.spec, [read]).ask("Read.")
    sent = labels_sent(service)
    assert sorted(number for number, _ in sent) == ["1", "2", "3", "4", "5"]
    assert "Put that label straight after" in json.dumps(service.requests[-1])


async def test_labels_are_the_same_after_a_resume_a_summary_and_a_fork(gemini, home):
    agent = Agent(gemini.spec, [read], folder=home)
    gemini.script(call("read", count=2), call("read", count=3), say("Done."))
    log = (await agent.ask("Read.")).log
    before = labels_sent(gemini)
    assert [number for number, _ in before] == ["1", "2", "3", "4", "5"]

    gemini.script(say("Again."))
    await agent.ask("Again?", Log.load(log.path))
    assert labels_sent(gemini) == before

    gemini.script(say("Edited."))
    last = history.of_type(ToolResult, log.events)[-1]
    await agent.resume(fork.with_result(log, last.call_id, "Nothing."))
    assert labels_sent(gemini) == before[:2] and gemini.labelled_results()[1] == "[^3] Nothing."

    gemini.always = lambda _: say("Notes.")
    gemini.script(call("read", count=4))
    log = Log.load(log.path)
    await agent.ask("More." + " word" * 600, log)
    await Agent(gemini.spec, [read], limits=Limits(context_tokens=500)).ask("And?", log)
    summary_requests = [body for body in gemini.requests if "Now write the notes" in json.dumps(body)]
    assert "[^4] Page 1 of 3" in json.dumps(summary_requests[0])


async def test_a_documents_own_footnote_is_not_a_label(gemini):
    gemini.script(call("footnoted"), say("Done."))
    await Agent(gemini.spec, [footnoted]).ask("Read.")
    assert re.findall(r"\[\^\d+\]", gemini.labelled_results()[0]) == ["[^1]"]


async def test_an_answers_markers_become_citations_and_go_back_to_the_model(gemini):
    gemini.script(call("footnoted"), say("It is $950 [^1], not `a[^1]`."), say("Yes."))
    agent = Agent(gemini.spec, [footnoted])
    run = await agent.ask("The rent?")
    assert run.text == "It is $950, not `a[^1]`."
    assert history.of_type(Reply, run.log.events)[-1].citations == (Citation(offset=10, label=1),)
    await agent.ask("Sure?", run.log)
    answer_sent = "".join(part.get("text", "") for part in gemini.requests[-1]["contents"][-2]["parts"])
    assert re.match(r"It is \$950 ?\[\^1\]", answer_sent)


@pytest.mark.parametrize("text", ["It is $950 [^12] a month.", "It is $950[^1][^2, ^3] a month."])
def test_no_part_of_a_marker_shows_while_an_answer_streams(text):
    for end in range(len(text) + 1):
        assert "It is $950 a month.".startswith(draft_without_markers(text[:end]))


async def test_a_regular_expression_for_non_digits_is_not_a_marker(gemini):
    gemini.script(call("footnoted"), say("Remove [^0-9] from $950[^1]."))
    assert (await Agent(gemini.spec, [footnoted]).ask("How?")).text == "Remove [^0-9] from $950."
