"""The manual stays true: its examples run, its links lead somewhere, and it names every setting."""

import json
import re
import subprocess
import sys
import tomllib

import pytest

from fakes.paths import ROOT
from fakes.process import free_port, serving
from fakes.service import call, say
from glassloop import agent, tools
from glassloop.agent import Agent
from glassloop.agent.cli.options import load_tools
from glassloop.agent.page.hosting.quotas import Rules
from glassloop.agent.page.render.present import present
from glassloop.agent.wiring.config import LIMIT_VARIABLES, OwnerConfig, UserSettings
from glassloop.agent.wiring.workspace import Workspace
from glassloop.app import BUILT_INS, SAMPLES

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
PYTHON_BLOCK = re.compile(r"^```python\n(.*?)^```", re.M | re.S)
EXAMPLES = {
    f"{page.stem}-{number}": code
    for page in PAGES
    for number, code in enumerate(PYTHON_BLOCK.findall(page.read_text("utf-8")), 1)
}
ANSWER = "A scripted answer."
# What each example must print. One that asks the model prints its answer. None means that it prints nothing.
EXPECTED_OUTPUTS = {
    "README-1": ANSWER,
    "files-1": "sample-agreement.pdf 4",
    "library-1": ANSWER,
    "library-2": None,
    "log-format-1": None,
    "maths-1": None,
    "maths-2": "Sunday 2027-02-28\nMonday 2027-03-15 18:00 Asia/Tokyo",
    "mcp-1": "[] []",
    "page-1": ANSWER,
    "receipts-1": None,
    "tables-1": "['West', 253]",
    "tables-2": "North minus South",
    "tools-1": None,
    "tools-2": "['limit']",
    "tools-3": ANSWER,
    "tools-4": ANSWER,
    "walkthrough-tool-1": None,
}
CALLS = {
    "math_solver": {"operation": "evaluate", "expression": "17 * 23"},
    "delegate": {"specialist": "auditor", "task": "Check 17 * 23."},
}


def test_every_example_has_an_expected_output():
    assert set(EXAMPLES) == set(EXPECTED_OUTPUTS)


@pytest.mark.parametrize(("name", "expected_output"), EXPECTED_OUTPUTS.items(), ids=EXPECTED_OUTPUTS)
def test_an_example_runs_as_it_is_written(name, expected_output, gemini, tmp_path, monkeypatch):
    code = EXAMPLES[name]

    def use_a_tool_then_answer(body):
        usable = [name for name in CALLS if "tools" in body and name in gemini.offered()]
        is_question = "text" in body["contents"][-1]["parts"][0]
        answer = '{"value": 391}' if "only JSON" in str(body["contents"]) else ANSWER
        return call(usable[0], **CALLS[usable[0]]) if usable and is_question else say(answer)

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
    if expected_output is None:
        assert done.stdout == ""
    else:
        assert expected_output in done.stdout
    assert bool(gemini.requests) == (expected_output == ANSWER)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_and_path_leads_to_a_file(page):
    text = page.read_text("utf-8")
    links = [page.parent / link for link in re.findall(r"\]\((?!https?:)([^)#]+)", text)]
    paths = [
        ROOT / path
        for path in re.findall(r"[` ]((?:agent|tools|tests|examples|benchmarks|\.ci)/[\w./-]*\w)", text)
    ]
    assert [path for path in links + paths if not path.exists()] == []


def anchors_in(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text("utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_to_a_section_leads_to_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)\)", page.read_text("utf-8")):
        assert anchor in anchors_in(page.parent / file if file else page), f"{file}#{anchor}"


def test_the_loops_in_the_manual_are_the_real_ones():
    page = "".join((ROOT / "docs" / name).read_text("utf-8") for name in ("learning.md", "loop.md"))
    minimal, real = re.findall(r"^```py\n(.*?)^```", page, re.M | re.S)
    assert minimal in (ROOT / "examples" / "minimal_agent.py").read_text("utf-8")
    assert real in (ROOT / "agent" / "loop.py").read_text("utf-8")


async def test_the_manuals_tool_gets_a_table_a_chart_and_receipts_that_name_its_source(
    gemini, tmp_path, home
):
    (tmp_path / "shop.py").write_text(EXAMPLES["tools-1"])
    gemini.script(call("weekly_sales", shop="Leeds"), say("Saturday took £2,675.25."))
    log = (await Agent(gemini.spec, load_tools(tmp_path / "shop.py"), review=True).ask("Best day?")).log
    [shown] = [event["blocks"] for event in present(log.events) if event["type"] == "tool_result"]
    assert [block["type"] for block in shown][:2] == ["table", "image"]
    assert "the till's records" in log.events[-2].marks[0].label


def test_the_reference_names_all_that_is_exported():
    text = (ROOT / "docs" / "library.md").read_text("utf-8")
    assert [name for name in [*agent.__all__, *tools.__all__] if f"`{name}`" not in text] == []


def test_the_wheel_holds_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    found = [path.parent for name in ("agent", "tools") for path in (ROOT / name).rglob("__init__.py")]
    assert set(listed) == {"glassloop", *(".".join(["glassloop", *p.relative_to(ROOT).parts]) for p in found)}


def test_all_the_built_in_declarations_fit_in_14_kb(gemini, home):
    gemini.script(say("Hello."))
    OwnerConfig(BUILT_INS, folder=home).agent(Workspace(home), UserSettings()).ask_sync("Hi")
    assert len(json.dumps(gemini.requests[0]["tools"])) < 14_000


def test_every_limit_is_in_the_manual():
    text = (ROOT / "docs" / "settings.md").read_text("utf-8")
    for name, field in Rules.model_fields.items():
        assert f"| `GLASSLOOP_{name.upper()}` | {field.default:,} |" in text
    for name, variable in LIMIT_VARIABLES.items():
        assert f"| `{variable}` | `{name}` |" in text


def test_a_space_gets_the_gradio_that_is_tested():
    version = re.search(r"^sdk_version: (.+)$", PAGES[0].read_text("utf-8"), re.M)[1]
    assert f"gradio=={version}\n" in (ROOT / "requirements.txt").read_text("utf-8")


async def test_each_built_in_tool_describes_its_own_result(gemini, home):
    calls = {
        "math_solver": {"operation": "units", "expression": "1 mile to km"},
        "plot": {"expressions": "x^2"},
        "date_time": {"when": "2027-03-15"},
        "search_documents": {"query": "liability"},
        "read_file": {"path": "sample-agreement.pdf", "pages": "3-4"},
        "compare_files": {"old_path": "sales.csv", "new_path": "sample-agreement.pdf"},
        "describe_table": {"path": "sales.csv"},
        "query_tables": {"sql": "SELECT Region, sum(Units) FROM sales GROUP BY 1", "chart": "bar"},
        "analyse_table": {"sql": "SELECT Region, Units FROM sales", "method": "anova"},
    }
    gemini.script(*(call(name, **arguments) for name, arguments in calls.items()), say("Done."))
    run = await OwnerConfig(BUILT_INS, folder=SAMPLES).agent(Workspace(home), UserSettings()).ask("Try them.")
    results = [event for event in run.log.events if event.type == "tool_result"]
    assert [each.status for each in results] == ["ok"] * len(calls)
    assert [each.description for each in results if "not described" in str(each.description)] == []
