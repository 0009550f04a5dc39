"""web_search, through the real ddgs to engines on loopback."""

import json
import subprocess

import pytest

from fakes.search import CHALLENGE, STALL, FakeSearch, hit
from fakes.service import call, say
from glassloop.agent import Agent
from glassloop.tools import web_search
from glassloop.tools.web import search as module

HITS = [hit(f"Title {n}", f"https://example.org/{n}", f"Café & figure {n}") for n in range(5)]
FIRST = {"title": "Title 0", "link": "https://example.org/0", "snippet": "Café & figure 0"}


@pytest.fixture(autouse=True)
def search():
    with FakeSearch(HITS) as fake:
        yield fake


def asked(search):
    return [request["engine"] for request in search.requests]


async def test_the_model_gets_three_results_from_duckduckgo(gemini, search):
    gemini.script(call("web_search", query=" india\n population "), say("Done."))
    await Agent(gemini.spec, [web_search]).ask("How many?")
    found = json.loads(gemini.results()[0])
    assert (found["engine"], len(found["results"]), found["results"][0]) == ("duckduckgo", 3, FIRST)
    assert [request["q"] for request in search.requests] == ["india population"]


def test_news_has_dates_and_sources_and_a_time_range(search):
    found = web_search("ISRO", kind="news", time_range="week", max_results=1)
    assert found["results"] == [FIRST | {"date": "2026-09-21T14:13:20+00:00", "source": "The Daily Example"}]
    assert search.requests[0]["df"] == "w"


@pytest.mark.parametrize("block", [202, 403, 429, 500, CHALLENGE, "", STALL])
def test_a_brief_block_is_tried_again(search, monkeypatch, block):
    monkeypatch.setattr(module, "REQUEST_S", 1 if block is STALL else 5)
    search.script("duckduckgo", block)
    assert web_search("x")["results"][0] == FIRST
    assert asked(search) == ["duckduckgo"] * 2


@pytest.mark.parametrize(
    ("kind", "engine"), [(kind, e) for kind in module.ENGINE_ORDER for e in module.ENGINE_ORDER[kind][2:]]
)
def test_each_other_engine_can_answer_and_is_named(search, kind, engine):
    search.block()
    del search.always[engine]
    found = web_search("x", kind=kind)
    assert found["engine"] == engine
    assert FIRST.items() <= found["results"][0].items()


def test_hours_on_bing_do_not_become_days(search):
    search.block()
    search.script("bing", [hit("T", "https://example.org/", date="3 hours ago")])
    assert web_search("x", kind="news")["results"][0]["date"] == "3 hours ago"


def test_an_engine_with_no_time_range_is_not_asked_for_one(search):
    search.block()
    with pytest.raises(ValueError, match="blocked"):
        web_search("x", time_range="day")
    assert set(asked(search)) == {"duckduckgo", "brave", "yahoo", "startpage"}


def test_a_block_is_never_reported_as_no_results(search):
    search.block(429)
    search.script("wikipedia", [])
    with pytest.raises(ValueError, match=r"duckduckgo: HTTP 429.*does not mean that there are no results"):
        web_search("x")


def test_no_results_is_believed_from_two_engines_even_for_a_query_about_captchas(search):
    search.hits = lambda query: f"<html><body>Nothing for {query}</body></html>"
    assert web_search("zzz captcha") == {
        "engine": "duckduckgo",
        "results": [],
        "note": "No results. Try fewer or other words.",
    }
    assert asked(search) == ["duckduckgo", "brave"]


def test_no_results_after_a_block_says_who_did_not_answer(search):
    search.hits, search.always = [], {"duckduckgo": 202}
    assert "duckduckgo: HTTP 202" in web_search("x")["note"]


def test_links_stay_whole_and_only_distinct_web_links_count(search):
    link = "https://example.org/a%20b?q=x%26y&z=1"
    search.hits = [hit("Script", "javascript:alert(1)"), hit("A", link, "1,234,567 " * 80), hit("B", link)]
    [result] = web_search("x")["results"]
    assert result["link"] == link
    assert result["snippet"].endswith(" 1,234,567 …")


@pytest.mark.parametrize(
    "arguments", [{"query": " "}, {"query": "x" * 501}, {"query": "x", "max_results": 0}]
)
def test_input_past_a_limit_is_refused_before_any_request(search, arguments):
    with pytest.raises(ValueError, match="must"):
        web_search(**arguments)
    assert not search.requests


def test_the_app_in_another_process_searches_the_fake(search):
    output = subprocess.check_output([*search.command, "tool", "web_search"], input=b'{"query": "x"}')
    assert json.loads(output)["output"]["results"][0] == FIRST


@pytest.mark.parametrize("kind", ["web", "news"])
def test_a_link_that_yahoo_wrapped_comes_back_whole(search, kind):
    link = "https://example.org/My%20Story.php?id=42&page=2"
    search.block(429)
    search.always["yahoo"] = [hit("A", link, date="3 hours ago")]
    assert [result["link"] for result in web_search("x", kind)["results"]] == [link]
