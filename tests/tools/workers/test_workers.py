"""The workers stay within their limits, out of each other's way, and no longer than their parent."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil
import pytest

from fakes.paths import ROOT
from fakes.process import eventually
from fakes.service import call, say
from fakes.systems import needs_processor_time
from glassloop.agent import Agent, Limits, Tool
from glassloop.tools import workers
from glassloop.tools.maths import math_solver
from glassloop.tools.maths.limits import MATHS, MAX_MEMORY_BYTES
from glassloop.tools.workers import processes
from glassloop.tools.workers.pool import Pool, shared_pool
from glassloop.tools.workers.processes import spawn
from glassloop.tools.workers.tasks import WorkerTask

HARD = {"operation": "factor", "expression": "(2^521 - 1)*(2^607 - 1)*(2^127 - 1) + 2^300 + 7"}
SLOW = {"function": "solve", "arguments": HARD}
SUM = {"function": "solve", "arguments": {"operation": "evaluate", "expression": "6*7"}}
on_linux = pytest.mark.skipif(
    sys.platform != "linux", reason="workers are forked, and their memory limited, only on Linux"
)


def is_running(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    ("arguments", "limit"),
    [
        (("evaluate", "7**7**7**7"), "1,000,000 digits"),
        (("evaluate", "3e123456789"), "1,000,000 digits"),
        (("evaluate", "binomial(10^10, 10^9)"), "1,000,000 digits"),
        (("evaluate", "(10^8)!"), "limit of 200,000"),
        (("evaluate", "(" * 51 + "1" + ")" * 51), "50 levels"),
        (("evaluate", "1+" * 2000 + "1"), "4,000 characters"),
        (("expand", "(x + y + z)^500"), "2,000 terms"),
        (("solve", "x^50000 + x = 3"), "limit of 1,000"),
        (("differentiate", "tan(x)", "x", "", "", "", 101), "limit of 100"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_input_past_a_limit_is_refused_by_name(arguments, limit):
    with pytest.raises(ValueError, match=limit):
        math_solver(*arguments)


def test_many_threads_each_get_their_own_answer():
    with ThreadPoolExecutor(200) as threads:
        answers = threads.map(lambda n: math_solver("evaluate", f"{n} * 1001")["result"], range(200))
        assert list(answers) == [str(n * 1001) for n in range(200)]


@needs_processor_time
def test_slow_problems_are_killed_and_do_not_hold_up_quick_ones():
    brief, started = replace(MATHS, seconds=2), []

    def start_worker(_):
        started.append(shared_pool().stock.start_worker(MATHS))
        return started[-1]

    narrow = Pool(start_worker, slots=1, quick_slots=1)
    narrow.ask(WorkerTask(brief, SUM))
    with ThreadPoolExecutor() as threads:
        slow = [threads.submit(narrow.ask, WorkerTask(brief, SLOW)) for _ in range(2)]
        assert eventually(lambda: not narrow.slow_slots._value)
        assert narrow.ask(WorkerTask(brief, SUM))["answer"]["result"] == "42"
        assert not all(each.done() for each in slow)
        assert all("limit of 2 seconds" in each.result()["refusal"] for each in slow)
    assert narrow.ask(WorkerTask(brief, SUM))["answer"]["result"] == "42"
    assert eventually(lambda: sum(worker.alive for worker in started) <= 2)


@on_linux
async def test_a_call_that_nobody_waits_for_has_its_worker_killed(gemini):
    math_solver("evaluate", "6*7")
    worker = shared_pool().stock.idle[MATHS][-1]
    gemini.script(call("math_solver", **HARD), say("It took too long."))
    timed = Tool.of(math_solver, timed=True)
    await Agent(gemini.spec, [timed], limits=Limits(tool_seconds=0.5)).ask("Factor it.")
    assert eventually(lambda: worker.seconds_worked() > 3 or not worker.alive)
    assert not worker.alive


@on_linux
def test_a_worker_has_a_memory_limit_and_no_keys(monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "a-made-up-key")
    portable = Pool(spawn, 1, 1)  # as on macOS and Windows
    portable.stock.idle[MATHS] = [worker := spawn(MATHS)]
    monkeypatch.setattr(portable.stock, "ensure_spare", lambda _: None)
    assert portable.ask(WorkerTask(MATHS, SUM))["answer"]["result"] == "42"
    process = psutil.Process(worker.pid)
    assert "a-made-up-key" not in process.environ().values()
    assert process.rlimit(psutil.RLIMIT_DATA) == (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES)
    worker.writer.close()  # which is what the parent's death does
    assert eventually(lambda: not is_running(worker.pid))


def test_a_worker_that_dies_is_replaced():
    with shared_pool().stock.lend(WorkerTask(MATHS, {})) as worker:
        worker.kill()
        assert eventually(lambda: not worker.alive)
        worker.reusable = True
    assert math_solver("evaluate", "6*7")["result"] == "42"


SCRIPT = f"""
import sys, threading
sys.path.insert(0, {str(ROOT)!r})
from tools.workers import pool, processes
from tools.maths import MATHS, math_solver
assert threading.active_count() == 1 and not pool.POOLS
assert math_solver("evaluate", "6*7")["result"] == "42"
assert not {{"sympy", "lark", "matplotlib", "mpmath"}} & set(sys.modules)
with pool.shared_pool().stock.lend(pool.WorkerTask(MATHS, {{}})) as worker:
    worker.send({SLOW!r})
    print(worker.pid, *(each.process.pid for each in processes.FORK_SERVERS.values()), flush=True)
    worker.receive(60)
"""


@on_linux
def test_a_plain_script_loads_no_sympy_and_its_workers_die_with_it(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    (tmp_path / "sympy.py").write_text("raise SystemExit('the working folder must not shadow a library')")
    with subprocess.Popen([sys.executable, "script.py"], cwd=tmp_path, stdout=subprocess.PIPE) as script:
        children = script.stdout.readline().decode().split()
        assert len(children) == 2 and all(map(is_running, children))
        os.kill(script.pid, signal.SIGKILL)
    assert eventually(lambda: not any(map(is_running, children)))


@pytest.fixture
def spec_of(tmp_path, monkeypatch):
    """Makes the spec of a worker whose module has the given name and source."""
    add_folder = f"package.__path__ = [tools_folder, {str(tmp_path)!r}]"
    bootstrap = processes.BOOTSTRAP.replace("package.__path__ = [tools_folder]", add_folder)
    monkeypatch.setattr(processes, "BOOTSTRAP", bootstrap)

    def make(name, source):
        (tmp_path / f"{name}.py").write_text(source)
        return replace(MATHS, module=name)

    return make


def test_a_jobs_progress_reaches_its_caller_in_order_and_no_later_caller(spec_of):
    spec = spec_of(
        "counting",
        "from glassloop_tools import workers\n"
        "def count():\n"
        "    for number in (1, 2, 3):\n"
        "        workers.report(f'Step {number}')\n"
        "    return 'done'\n",
    )
    reported = []
    assert workers.run(spec, "count", {}, report=reported.append) == "done"
    assert workers.run(spec, "count", {}) == "done"
    assert reported == ["Step 1", "Step 2", "Step 3"]


def test_a_library_that_loads_late_and_uses_the_standard_streams_does_not_disturb_a_spawned_worker(spec_of):
    spec = spec_of(
        "late",
        "import os\n"
        "def load():\n"
        "    import numpy\n"
        "    os.write(1, b'a message from native code')\n"
        "    return os.read(0, 1).decode()\n",
    )
    assert Pool(spawn, 1, 1).ask(WorkerTask(spec, {"function": "load", "arguments": {}}))["answer"] == ""


def test_a_worker_scans_no_system_fonts_and_leaves_the_users_list_alone(spec_of, tmp_path, monkeypatch):
    monkeypatch.setenv("MPLCONFIGDIR", str(tmp_path))
    spec = spec_of(
        "fonts",
        "def foreign_fonts():\n"
        "    from matplotlib.font_manager import fontManager\n"
        "    return [font.fname for font in fontManager.ttflist if 'mpl-data' not in font.fname]\n",
    )
    assert workers.run(spec, "foreign_fonts", {}) == []
    assert [file.parent.name for file in tmp_path.rglob("fontlist*.json")] == ["glassloop-matplotlib"]
