"""The real runtime and weights: `pytest -m model`. The 135M model serves where only the plumbing matters."""

import asyncio
import subprocess
import sys
from contextlib import suppress

import pytest

from fakes.tools import calls, until
from glassloop.agent import Agent, Limits
from glassloop.agent.events import Reply
from glassloop.agent.log import Log
from glassloop.agent.model import Prompt, Question
from glassloop.agent.providers import provider_for, small
from glassloop.agent.wiring.workspace import Workspace
from glassloop.app import built_in_tools, main

pytestmark = pytest.mark.model
TINY = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
PATIENT = Limits(seconds=3000)
FIXED_SEARCH = '''
def web_search(query: str, kind: str = "web", time_range: str = "", max_results: int = 3):
    """Search the web for facts, figures and the latest news."""
    return {"engine": "fixed", "results": [{"snippet": "India has a population of 1,463,865,525."}]}
'''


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
        ("What is India's population multiplied by 3?", "4391596575", ["web_search", "math_solver"]),
    ],
)
def test_the_embedded_model_answers_with_the_right_tools(ask, question, expected, tools):
    answer, used = ask(question)
    assert expected in answer and used == tools


async def test_the_grammar_of_every_built_in_tool_is_accepted_and_enforced(home):
    provider = provider_for(TINY)
    await provider.prepare(lambda _: None)
    for tool in built_in_tools(Workspace(home), None):
        _, _, *rules = small.grammar([tool]).splitlines()
        prompt = Prompt("Be brief.", [Question("Hi")], grammar="\n".join(["start: call_0", *rules]))
        body = provider.inner.encode(prompt) | {"max_tokens": 24}
        [reply] = [piece async for piece in provider.inner.send(body) if isinstance(piece, Reply)]
        first = tool.parameters.get("required", [])[:1]
        assert reply.text.startswith(
            f"Action: {tool.name}\nAction Input: {{" + "".join(f'"{n}' for n in first)
        )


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


async def test_a_prompt_past_the_model_s_window_is_refused():
    run = await Agent(TINY, limits=Limits(seconds=60)).ask("word " * 10_000)
    assert "too long" in run.detail


def test_a_script_prints_nothing_of_the_runtime_s_and_exits_cleanly():
    script = f"from glassloop.agent import Agent; print(Agent({TINY!r}).ask_sync('Say hi.').reason)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=600)
    assert (done.returncode, done.stdout, done.stderr) == (0, "answered\n", "")
