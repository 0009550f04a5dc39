"""The real app in a process of its own, on the stand-in model, for the benchmarks of the page."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import ThreadingHTTPServer
from pathlib import Path

from speed_model import Handler

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests"))
from fakes.process import free_port, serving  # noqa: E402

TOOLS = '''
import time

def block(number: int) -> None:
    """Hold a thread."""
    time.sleep(60)

def look_up(number: int) -> str:
    """Look a record up."""
    return f"Record {number}: " + "some words " * 20
'''


@dataclass
class App:
    port: int
    home: Path
    pid: int

    def megabytes(self):
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.pid)])) / 1024


class Model(ThreadingHTTPServer):
    request_queue_size = 1024


@contextmanager
def app(reply_s, *options, handler=Handler, **variables):
    class Slow(handler):
        def do_POST(self):
            time.sleep(reply_s)
            super().do_POST()

    model, port = Model(("127.0.0.1", 0), Slow), free_port()
    threading.Thread(target=model.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as home:
        (tools := Path(home, "records.py")).write_text(TOOLS)
        variables |= {"PATH": os.defpath, "HOME": home, "GLASSLOOP_HOME": home, "HF_HUB_OFFLINE": "1"}
        variables |= {
            "GEMINI_API_KEY": "stand-in",
            "GOOGLE_GEMINI_BASE_URL": f"http://127.0.0.1:{model.server_port}",
        }
        command = [sys.executable, ROOT / "app.py", "--port", str(port), "--tools", tools, *options]
        with serving(command, port, env=variables, cwd=home, stdout=subprocess.DEVNULL) as process:
            yield App(port, Path(home), process.pid)
