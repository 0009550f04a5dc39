"""Searching documents for passages."""

from fakes.service import call, say
from glassloop.agent import Agent
from glassloop.app import SAMPLES
from glassloop.tools import Files


def test_a_phrase_is_found_across_a_line_break_in_each_file(files):
    found = files.search_documents('"liability cap"')["passages"]
    assert {(each["path"], each["page"]) for each in found} == {("old.pdf", 3), ("new.pdf", 4)}
    assert "nowhere: zebra" in files.search_documents("zebra")["note"]


async def test_a_small_model_is_told_the_sentence_that_fits_and_not_the_start_of_its_page(gemini):
    gemini.script(call("search_documents", query="What interest is there on late sums?"), say("1.5%"))
    log = (await Agent(gemini.spec, [Files(SAMPLES).search_documents]).ask("What is the interest?")).log
    [brief] = [event.description["brief"] for event in log.events if event.type == "tool_result"]
    assert brief.startswith("[sample-agreement.pdf, page 2] Late sums carry interest at 1.5% a month.")
