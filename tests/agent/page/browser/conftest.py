"""Fixtures that start the real server, and open its page in a browser."""

import os

import httpx2
import pytest
from playwright.sync_api import expect, sync_playwright

from fakes.browsers import launch_chromium, launch_firefox
from fakes.process import free_port
from fakes.search import FakeSearch, hit
from fakes.service import Say, call, say
from fakes.tab import Tab
from fakes.tools import add
from glassloop.agent import Tool
from glassloop.agent.page import launching as server
from glassloop.agent.wiring.config import OwnerConfig
from glassloop.app import BUILT_INS

expect.set_options(timeout=30_000)


@pytest.fixture
def search():
    hits = [hit("India's population", "https://example.org/india", "India has 1,463,865,525 people.")]
    with FakeSearch(hits) as fake:
        yield fake


@pytest.fixture
def serve(gemini, search):
    """Start the real server, on the stub Gemini and the stub search, and return its address."""
    running = []

    def start(public=False, tools=(), port=None, **options):
        site = server.make_server_state(
            OwnerConfig(BUILT_INS, own_tools=[Tool.of(tool) for tool in tools], **options), public
        )
        running.append(server.start_server(site, "127.0.0.1", port or free_port()))
        return running[-1].local_url

    start.stop = lambda: running.pop().close(verbose=False)
    yield start
    while running:
        start.stop()


@pytest.fixture
def client():
    """A visitor with no browser."""
    made = []

    def make(url, token="a visitor's own long token", **headers):
        made.append(
            httpx2.Client(base_url=f"{url}glassloop/", headers={"X-Visitor": token} | headers, timeout=60)
        )
        return made[-1]

    yield make
    for each in made:
        each.close()


# Playwright holds this thread's event loop while it runs, so it must not outlast its own tests.
@pytest.fixture(scope="module")
def browser():
    launch = launch_firefox if os.environ.get("GLASSLOOP_TEST_BROWSER") == "firefox" else launch_chromium
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visit(browser, serve):
    """Open an address in a browser of its own. No script may fail, and nothing may load from elsewhere."""
    tabs = []

    def open_tab(url, **options):
        tabs.append(Tab(browser, url, **options))
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.page.context.close()
    assert [problem for tab in tabs for problem in tab.problems] == []


@pytest.fixture
def tab(serve, visit):
    return visit(serve())


@pytest.fixture
def answered_tab(serve, visit, gemini):
    """A tab that shows a finished run, with a thought, a retry, a failed call and a good one."""
    tab = visit(serve(tools=[add]))
    thought = Say(calls=[("add", {"a": "one"})], thinking="Let me add.")
    gemini.script(thought, gemini.rate_limit(0.05), call("add", a=1000, b=234), say("It is 1,234."))
    tab.ask("Add them")
    return tab
