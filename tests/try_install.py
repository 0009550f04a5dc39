"""Use an installed glassloop from an empty folder, against the stub Gemini. .ci/installs calls this.

try_install.py command GLASSLOOP      the terminal and the page
try_install.py space PYTHON APP_PY    the page, started as a Space on the free ZeroGPU tier starts it
"""

import os
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.request import urlopen

from fakes.gemini import FakeGemini
from fakes.process import Caller, free_port, serving
from fakes.service import call, say


def script_a_product(gemini):
    gemini.script(call("math_solver", operation="evaluate", expression="45678 * 12345"), say("It is done."))


def check_page(port, gemini, **settings):
    with urlopen(f"http://127.0.0.1:{port}/") as page:
        assert b"startPage" in page.read()
    script_a_product(gemini)
    caller = Caller(port)
    events = caller.follow(caller.ask("Multiply", **settings))
    assert events[-1]["reason"] == "answered", events[-1]
    assert [event["output"]["result"] for event in events if "blocks" in event] == ["563894910"]


def try_command(command, gemini, folder, variables):
    options = {"cwd": folder, "env": variables | gemini.environment()}
    # A user's own files of these names must not be mistaken for glassloop's packages.
    for name in ("agent.py", "tools.py"):
        (folder / name).write_text("raise SystemExit('The wrong module was imported.')")
    script_a_product(gemini)
    asked = subprocess.run([*command, "ask", "Multiply"], capture_output=True, text=True, **options)
    assert (asked.returncode, asked.stdout) == (0, "It is done.\n") and "563894910" in asked.stderr, asked
    with serving([*command, "--port", str(port := free_port())], port, **options):
        check_page(port, gemini)


def try_space(command, gemini, folder, variables):
    reports = []

    class ZeroGpu(BaseHTTPRequestHandler):
        def do_POST(self):
            reports.append(self.path)
            self.send_response(200)
            self.end_headers()

    scheduler, port = HTTPServer(("127.0.0.1", 0), ZeroGpu), free_port()
    threading.Thread(target=scheduler.serve_forever, daemon=True).start()
    variables |= {
        "SYSTEM": "spaces",
        "SPACE_ID": "owner/glassloop",
        "SPACES_ZERO_GPU": "true",
        "SPACES_ZERO_DEVICE_API_URL": f"http://127.0.0.1:{scheduler.server_port}",
        "GRADIO_SERVER_NAME": "127.0.0.1",
        "GRADIO_SERVER_PORT": str(port),
        "GRADIO_SSR_MODE": "true",
        "GOOGLE_GEMINI_BASE_URL": gemini.url,
    }
    with serving(command, port, cwd=Path(command[-1]).parent, env=variables):
        assert reports == ["/startup-report"], "ZeroGPU found no GPU function, and would stop the Space."
        check_page(port, gemini, keys={"gemini": gemini.environment()["GEMINI_API_KEY"]})
        assert len(list(folder.glob("visitors/*/conversations/*.jsonl"))) == 1, (
            "The Space is not in public mode."
        )


if __name__ == "__main__":
    way, *command = sys.argv[1:]
    with FakeGemini() as gemini, tempfile.TemporaryDirectory() as folder:
        variables = {"PATH": os.defpath, "HOME": folder, "GLASSLOOP_HOME": folder, "HF_HUB_OFFLINE": "1"}
        variables["GRADIO_ANALYTICS_ENABLED"] = "False"
        {"command": try_command, "space": try_space}[way](command, gemini, Path(folder), variables)
        assert not gemini.problems, gemini.problems
    print(f"{way}: the install works.")
