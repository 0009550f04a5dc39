"""The two programs in examples/, run as a user would run them, against the fake Gemini."""

import ast
import subprocess
import sys

import pytest
from gradio_client import Client

from fakes.paths import ROOT
from fakes.process import free_port, serving
from fakes.service import call, say, together

MINIMAL_AGENT = ROOT / "examples" / "minimal_agent.py"


@pytest.fixture
def ask(tmp_path):
    def ask(*arguments):
        command = [sys.executable, MINIMAL_AGENT, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)

    return ask


def solve(operation, expression):
    return call("math_solver", operation=operation, expression=expression)


def test_the_minimal_agent_runs_the_calls_and_prints_its_trace(ask, gemini):
    calls = together(
        solve("evaluate", "0.1 + 0.2 * 2^3"),
        solve("differentiate", "-sin(x)"),
        solve("integrate", "2*x"),
        solve("solve", "x**2 - 4"),
    )
    gemini.script(calls, say("A scripted answer."))
    done = ask("Four sums, please.")
    assert (done.returncode, gemini.results()) == (0, ["17/10", "-cos(x)", "x**2", "[-2, 2]"])
    labels = [line.split()[0] for line in done.stdout.splitlines()]
    assert labels == ["request", *["call", "result"] * 4, "request", "answer"]
    assert "A scripted answer." in done.stdout


def test_the_minimal_agent_returns_errors_to_the_model_and_runs_none_of_its_code(ask, gemini, tmp_path):
    calls = together(
        solve("evaluate", "open('written.txt', 'w')"),
        solve("guess", "1"),
        solve("evaluate", "2 +"),
        call("web_search", query="sums"),
    )
    gemini.script(calls, say("Sorry."))
    assert ask("Try.").returncode == 0
    code, operation, syntax, tool = gemini.results()
    assert "Cannot read" in code and "must be one of" in operation
    assert "invalid syntax" in syntax and "only tool" in tool
    assert list(tmp_path.iterdir()) == []


def test_the_minimal_agent_waits_after_a_429(ask, gemini):
    gemini.script(gemini.rate_limit(1), say("Paris."))
    done = ask("The capital of France?")
    assert "retry    429" in done.stdout and "Paris." in done.stdout
    assert gemini.times[1] - gemini.times[0] >= 1


def test_the_minimal_agent_stops_at_its_limit_of_steps(ask, gemini):
    gemini.always = solve("evaluate", "1 + 1")
    done = ask("Go on for ever.")
    assert (done.returncode, len(gemini.requests)) == (1, 8)
    assert "no answer in 8 steps" in done.stderr


def test_the_minimal_agent_reports_a_bad_key_without_retrying(ask, gemini):
    gemini.script(gemini.bad_key())
    done = ask("Hello.")
    assert done.returncode == 1 and "API key not valid" in done.stderr and "Traceback" not in done.stderr


def test_the_minimal_agent_imports_nothing_from_glassloop():
    imported = set()
    for node in ast.walk(ast.parse(MINIMAL_AGENT.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            imported.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            imported.add(node.module.partition(".")[0])
    assert imported - sys.stdlib_module_names == {"google", "sympy", "tenacity"}


def test_the_gradio_page_answers_shows_its_trace_and_remembers_the_conversation(gemini, monkeypatch):
    gemini.script(solve("evaluate", "17 * 23"), say("It is 391."), say("You are welcome."))
    port = free_port()
    monkeypatch.setenv("GRADIO_SERVER_PORT", str(port))
    with serving([sys.executable, ROOT / "examples" / "gradio_page.py"], port):
        client = Client(f"http://127.0.0.1:{port}", verbose=False, analytics_enabled=False)
        answer, trace = client.predict("What is 17 * 23?", api_name="/ask")
        assert answer == "It is 391." and "Called math_solver" in trace and '"result": "391"' in trace
        answer, _ = client.predict("Thanks.", api_name="/ask")
        client.close()
    assert answer == "You are welcome." and "17 * 23" in str(gemini.requests[-1]["contents"])
