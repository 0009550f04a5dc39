"""The real runtime and weights: `pytest -m model`. The 135M model serves where only the plumbing matters."""

import asyncio
import subprocess
import sys
from contextlib import suppress
from datetime import date

import psutil
import pytest
from pydantic import BaseModel, Field

from fakes.tools import add, calls, until
from glassloop.agent import Agent, Limits
from glassloop.agent.events import Reply
from glassloop.agent.log import Log
from glassloop.agent.model import Prompt, Question
from glassloop.agent.providers import provider_for, small_models
from glassloop.agent.providers.local.engine import engines
from glassloop.agent.wiring.workspace import Workspace
from glassloop.app import built_in_tools, main

pytestmark = pytest.mark.model
TINY = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
PATIENT = Limits(seconds=3000)
# It stands in for the engines alone: the model sees the real tool's schema, examples and brief.
FIXED_SEARCH = """
from functools import wraps

from glassloop import tools

HIT = {"title": "India", "link": "https://a.example", "snippet": "India has a population of 1,463,865,525."}


def web_search(**_):
    return {"engine": "fixed", "results": [HIT]}


web_search = wraps(tools.web_search, assigned=("__doc__", "__annotations__"))(web_search)
"""


@pytest.fixture(autouse=True)
def same_day(monkeypatch):
    """The date is in the prompt, and a small model's answer can turn on any token."""
    monkeypatch.setattr("glassloop.agent.prompt.first_day", lambda _: date(2026, 12, 27))


@pytest.fixture
def ask(tmp_path, monkeypatch, capfd):
    """`glassloop ask` with no key, in this process so that the tests share one loaded model."""
    (tmp_path / "search.py").write_text(FIXED_SEARCH)
    monkeypatch.setenv("GLASSLOOP_MAX_SECONDS", str(PATIENT.seconds))
    monkeypatch.setattr("glassloop.agent.cli.leave", sys.exit)

    def run(question):
        monkeypatch.setattr(sys, "argv", ["glassloop", "ask", question, "--tools", f"{tmp_path}/search.py"])
        with pytest.raises(SystemExit, match="0"):
            main()
        answer, trace = capfd.readouterr()
        return answer.replace(",", ""), [name for name in ("web_search", "math_solver") if name in trace]

    return run


@pytest.mark.parametrize(
    ("question", "expected", "tools"),
    [
        ("What is 45678 * 12345?", "563894910", ["math_solver"]),
        ("What is the capital of France?", "Paris", []),
        # Asked only for the product, the model often multiplies without the tool, as docs/eval.md reports.
        (
            "Look up India's population, then use math_solver to multiply it by 3.",
            "4391596575",
            ["web_search", "math_solver"],
        ),
    ],
)
def test_the_embedded_model_answers_with_the_right_tools(ask, question, expected, tools):
    answer, used = ask(question)
    assert expected in answer and used == tools


async def test_the_grammar_of_every_built_in_tool_is_accepted_and_enforced(home):
    provider = provider_for(TINY)
    await provider.prepare(lambda _: None)
    for tool in built_in_tools(Workspace(home), None):
        _, _, *rules = small_models.build_grammar([tool]).splitlines()
        prompt = Prompt("Be brief.", [Question("Hi")], grammar="\n".join(["start: call_0", *rules]))
        body = provider.inner.encode(prompt) | {"max_tokens": 24}
        [reply] = [piece async for piece in provider.inner.send(body) if isinstance(piece, Reply)]
        first = tool.parameters.get("required", [])[:1]
        assert reply.text.startswith(
            f"Action: {tool.name}\nAction Input: {{" + "".join(f'"{n}' for n in first)
        )


class SumResult(BaseModel):
    total: int = Field(ge=0, le=999)  # unbounded, the tiny model may write digits until it is cut off


@pytest.mark.parametrize("tools", [[], [add]])
async def test_typed_output_is_enforced_by_the_grammar(tools):
    agent = Agent(TINY, tools, limits=Limits(seconds=3000, steps=2))
    for question in ("What is 2 + 3?", "And 4 + 4?"):  # the second request is dropped, not kept
        assert isinstance((await agent.ask(question, output=SumResult)).output, SumResult)


async def test_stop_ends_a_reply_and_the_next_question_is_answered():
    agent, log = Agent(TINY, limits=PATIENT), Log.create(None)
    task = asyncio.create_task(agent.ask("Write a very long story.", log))
    await until(log, lambda: task.done() or (None in log.drafts and log.drafts[None].text))
    task.cancel()
    with suppress(asyncio.CancelledError):
        await task
    assert log.events[-1].reason == "cancelled"
    run = await agent.ask("What is the capital of France?")
    assert "Paris" in run.text and not calls(run.log)


async def test_the_model_s_memory_does_not_grow_with_each_question():
    agent, sizes = Agent(TINY, limits=PATIENT, system="Answer in one word. " * 100, max_output_tokens=8), []
    for number in range(8):
        await agent.ask(f"What follows {number}?")
        sizes.append(psutil.Process(engines[TINY.removeprefix("local:")].process.pid).memory_info().rss)
    assert sizes[-1] - sizes[2] < 20e6  # five more kept requests would take about 60 MB


async def test_a_prompt_past_the_model_s_window_is_refused():
    run = await Agent(TINY, limits=Limits(seconds=60)).ask("word " * 10_000)
    assert "too long" in run.detail


def test_a_script_prints_nothing_of_the_runtime_s_and_exits_cleanly():
    script = f"from glassloop.agent import Agent; print(Agent({TINY!r}).ask_sync('Say hi.').reason)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=600)
    assert (done.returncode, done.stdout, done.stderr) == (0, "answered\n", "")
