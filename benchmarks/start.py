"""How long the page takes to start: from the command to its first answer, by the clock and in CPU time.

python benchmarks/start.py [ANOTHER_CHECKOUT]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil
from serving import ROOT, free_port, serving

RUNS = 5


def start(checkout):
    port, began = free_port(), time.monotonic()
    with tempfile.TemporaryDirectory() as home:
        variables = {"PATH": os.defpath, "HOME": home, "GLASSLOOP_HOME": home, "HF_HUB_OFFLINE": "1"}
        variables |= {
            "GEMINI_API_KEY": "stand-in",
            "GOOGLE_GEMINI_BASE_URL": f"http://127.0.0.1:{free_port()}",
        }
        command = [sys.executable, checkout / "app.py", "--port", str(port)]
        with serving(command, port, env=variables, cwd=home, stdout=subprocess.DEVNULL) as process:
            return time.monotonic() - began, sum(psutil.Process(process.pid).cpu_times()[:2])


def main():
    checkouts = [ROOT, *(Path(each).resolve() for each in sys.argv[1:])]
    # They take turns, so that a busy spell slows each alike. The first round only compiles the sources.
    rounds = [[start(checkout) for checkout in checkouts] for _ in range(RUNS + 1)][1:]
    for checkout, runs in zip(checkouts, zip(*rounds, strict=True), strict=True):
        clock, cpu = zip(*runs, strict=True)
        spread = f"{min(cpu):.2f} to {max(cpu):.2f}"
        print(f"{checkout}: {median(clock):.1f} s by the clock, {median(cpu):.2f} s of CPU ({spread})")


if __name__ == "__main__":
    main()
