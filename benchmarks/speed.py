"""What glassloop's loop costs beside its peers, against a stand-in model on loopback. Needs a Unix.

    python benchmarks/speed.py [--peers PYTHON] [--repeats N]

Clients take turns, each time in a new process, so that a busy spell falls on all alike. Figures are medians.
A ratio is taken within each round, and shown as its median with its lowest and highest in brackets.
"""

import argparse
import json
import os
import platform
import re
import resource
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from statistics import median

from speed_clients import CLIENTS, KEY, MODEL
from speed_model import ANSWER, serve

HERE = Path(__file__).resolve().parent
OURS = {"glassloop, Gemini": "gemini", "glassloop, OpenAI": "openai"}
COLUMNS = {
    "10 steps": ("CPU ms a step, 10 steps", ".1f"),
    "100 steps": ("100 steps", ".1f"),
    "growth": ("Steps 91-100 over 1-10", ".2f"),
    "cold": ("Cold CPU s", ".2f"),
    "block": ("8 blocking tools, ms", ".0f"),
    "wait": ("8 async tools, ms", ".0f"),
}


def install_peers(folder):
    print("Installing the peers. To skip this, pass --peers the Python of an environment that has them.")
    venv.create(folder, with_pip=True)
    python = folder / "bin" / "python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", HERE / "peers.txt"], check=True)
    return python


def launch(command, url, **variables):
    """Run with none of the user's keys or settings. Returns the ended process and its seconds of CPU."""
    with tempfile.TemporaryDirectory() as home:
        variables |= {"HOME": home, "GLASSLOOP_HOME": home, "HF_HUB_OFFLINE": "1", "PATH": os.defpath}
        if command[0] == sys.executable or Path(command[0]).name == "glassloop":
            variables["PYTHONPATH"] = os.environ.get("PYTHONPATH", "")  # it may name the checkout to measure
        variables |= {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": url}
        variables |= {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": f"{url}/v1"}
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run(command, env=variables, cwd=home, capture_output=True, text=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr}")
    return done, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def ask_command(vendor):
    """The whole program, with every built-in tool, where a peer starts only a script with two."""
    return [
        Path(sys.executable).with_name("glassloop"),
        "ask",
        "SCRIPT none 0 1",
        "--model",
        f"{vendor}:{MODEL}",
    ]


def measure(client, peers, url):
    script = [sys.executable if client in OURS else peers, HERE / "speed_clients.py", client]
    found = json.loads(launch([*script, "steps", url], url)[0].stdout)
    if client != "raw httpx":
        found |= json.loads(launch([*script, "parallel", url], url)[0].stdout)
    done, found["cold"] = launch(ask_command(OURS[client]) if client in OURS else [*script, "cold", url], url)
    assert client not in OURS or done.stdout.strip() == ANSWER
    return found


def heavy_imports(vendor, url):
    done, _ = launch(ask_command(vendor), url, PYTHONPROFILEIMPORTTIME="1")
    imported = set(re.findall(r"^import time:.*\| +(\w+)", done.stderr, re.MULTILINE))
    assert "pydantic" in imported
    return imported & {"gradio", "sympy"}


def targets(ours, figures):
    """Each as its title, the figure and the most that it may be."""
    smolagents = figures["smolagents"]
    coldest = min(figures[peer]["cold"] for peer in ("smolagents", "pydantic-ai"))
    return [
        ("CPU a step over smolagents', 10 steps", ours["10 steps"] / smolagents["10 steps"], 0.5),
        ("CPU a step over smolagents', 100 steps", ours["100 steps"] / smolagents["100 steps"], 0.12),
        ("Steps 91-100 over steps 1-10", ours["growth"], 1.6),
        ("Cold `ask` over the best peer's CPU", ours["cold"] / coldest, 0.8),
        ("Eight blocking 200 ms tools, ms", ours["block"], 230),
        ("Eight async 200 ms tools, ms", ours["wait"], 230),
    ]


def print_table(rows):
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print()
    for row in [rows[0], ["-" * width for width in widths], *rows[1:]]:
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)), "|")


def verdict(values, most):
    middle = median(values)
    return f"{middle:.3g} ({min(values):.3g} to {max(values):.3g}) {'met' if middle <= most else 'MISSED'}"


def report(rounds, url):
    rows = [["Client", *(title for title, _ in COLUMNS.values())]]
    for client, first in rounds[0].items():
        medians = {name: median(each[client][name] for each in rounds) for name in first}
        rows.append(
            [client, *(format(medians[k], form) if k in first else "" for k, (_, form) in COLUMNS.items())]
        )
    print_table(rows)
    rows = [["Measure", "At most", *OURS]]
    found = [[targets(each[client], each) for each in rounds] for client in OURS]
    for index, (title, _, most) in enumerate(found[0][0]):
        rows.append(
            [title, f"{most:g}", *(verdict([each[index][1] for each in ours], most) for ours in found)]
        )
    heavy = [", ".join(heavy_imports(vendor, url)) for vendor in OURS.values()]
    verdicts = [f"{names} MISSED" if names else "neither, met" for names in heavy]
    print_table([*rows, ["Gradio or SymPy imported by a cold `ask`", "neither", *verdicts]])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--peers", type=Path, metavar="PYTHON", help="of an environment with peers.txt installed"
    )
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    url = serve()
    with tempfile.TemporaryDirectory() as folder:
        peers = options.peers.absolute() if options.peers else install_peers(Path(folder))
        rounds = [{client: measure(client, peers, url) for client in CLIENTS} for _ in range(options.repeats)]
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    report(rounds, url)


if __name__ == "__main__":
    main()
