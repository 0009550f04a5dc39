"""The manual stays true: its examples run, its links lead somewhere, and it names every setting."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from fakes.process import free_port, serving
from fakes.service import call, say
from glassloop.agent.server.public import Rules
from glassloop.agent.wiring.config import LIMIT_VARIABLES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [
    pytest.param(code, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, code in enumerate(
        re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S), 1
    )
]
CALLS = {
    "to_kilometres": {"distance": 26.2, "unit": "mile"},
    "math_solver": {"operation": "evaluate", "expression": "17 * 23"},
    "delegate": {"specialist": "auditor", "task": "Check 17 * 23."},
}


@pytest.mark.parametrize("code", EXAMPLES)
def test_an_example_runs_as_it_is_written(code, gemini, tmp_path, monkeypatch):
    def use_a_tool_then_answer(body):
        usable = [name for name in CALLS if "tools" in body and name in gemini.offered()]
        is_question = "text" in body["contents"][-1]["parts"][0]
        return call(usable[0], **CALLS[usable[0]]) if usable and is_question else say("A scripted answer.")

    def run():
        return subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)

    gemini.always = use_a_tool_then_answer
    if "gradio_client" in code:
        monkeypatch.setenv("GLASSLOOP_URL", f"http://127.0.0.1:{(port := free_port())}")
        with serving([sys.executable, ROOT / "app.py", "--port", str(port)], port):
            done = run()
    else:
        done = run()
    assert done.returncode == 0, done.stderr
    assert "A scripted answer." in done.stdout or not gemini.requests


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_and_path_leads_to_a_file(page):
    text = page.read_text("utf-8")
    links = [page.parent / link for link in re.findall(r"\]\((?!https?:)([^)#]+)", text)]
    paths = [
        ROOT / path for path in re.findall(r"[` ]((?:agent|tools|tests|benchmarks|\.ci)/[\w./-]*\w)", text)
    ]
    assert [path for path in links + paths if not path.exists()] == []


def test_the_loop_in_the_manual_is_the_real_one():
    [quoted] = re.findall(r"^```py\n(.*?)^```", (ROOT / "docs" / "loop.md").read_text("utf-8"), re.M | re.S)
    assert quoted in (ROOT / "agent" / "loop.py").read_text("utf-8")


def test_every_limit_is_in_the_manual():
    text = (ROOT / "docs" / "settings.md").read_text("utf-8")
    for name, field in Rules.model_fields.items():
        assert f"| `GLASSLOOP_{name.upper()}` | {field.default:,} |" in text
    for name, variable in LIMIT_VARIABLES.items():
        assert f"| `{variable}` | `{name}` |" in text


def test_a_space_gets_the_gradio_that_is_tested():
    version = re.search(r"^sdk_version: (.+)$", PAGES[0].read_text("utf-8"), re.M)[1]
    assert f"gradio=={version}\n" in (ROOT / "requirements.txt").read_text("utf-8")
