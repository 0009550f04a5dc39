"""A running call says how far it is, and the log's followers see that."""

import asyncio
import io
import threading
import typing
from collections.abc import Callable

import pytest

from fakes.service import call, say, together
from glassloop.agent import Agent, Log, Tool
from glassloop.agent.cli.trace import Trace


async def wait_for_status(log, status):
    async with asyncio.timeout(20):
        while (log.drafts[None].status if None in log.drafts else "") != status:
            await log.changed()


@pytest.mark.parametrize("hint", [Callable[[str], None], typing.Optional[typing.Callable[[str], None]]])  # noqa: UP045
def test_the_model_is_not_offered_the_report_parameter(hint):
    def read(name: str, report: hint):
        pass

    assert list(Tool.of(read).parameters["properties"]) == ["name"]


def test_a_text_that_is_named_report_is_an_ordinary_parameter():
    def send(report: str):
        pass

    assert list(Tool.of(send).parameters["properties"]) == ["report"]


async def test_parallel_calls_each_keep_their_progress_until_they_end(gemini):
    may_end = {"a.pdf": threading.Event(), "b.pdf": threading.Event()}
    reporters = []

    def read(name: str, report: Callable[[str], None] | None = None):
        reporters.append(report)
        report(f"Reading {name}")
        may_end[name].wait(20)

    gemini.script(together(call("read", name="a.pdf"), call("read", name="b.pdf")), say("Done."))
    log = Log()
    asking = asyncio.create_task(Agent(gemini.spec, tools=[read]).ask("Read", log))
    await wait_for_status(log, "Reading a.pdf · Reading b.pdf")
    terminal = io.StringIO()
    Trace(log, terminal).catch_up()
    assert "Reading a.pdf · Reading b.pdf" in terminal.getvalue()

    may_end["a.pdf"].set()
    await wait_for_status(log, "Reading b.pdf")
    may_end["b.pdf"].set()
    assert (await asking).reason == "answered"

    reporters[0]("Too late")
    await asyncio.sleep(0)
    assert log.drafts == {}
