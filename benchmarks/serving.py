"""For the page's benchmarks: runs the real app in its own process, with a stand-in for the model."""

import json
import os
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from http.server import ThreadingHTTPServer
from pathlib import Path
from statistics import quantiles
from subprocess import DEVNULL

import psutil
from speed_model import Handler

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests"))
from fakes.process import free_port, serving  # noqa: E402

# Settings that keep a public page's quotas from refusing a benchmark's requests.
NO_QUOTAS = {
    "GLASSLOOP_VISITOR_RUNS": "100000",
    "GLASSLOOP_DAILY_RUNS": "100000",
    "GLASSLOOP_VISITOR_UPLOADS": "100000",
    "GLASSLOOP_VISITOR_RUNNING": "1000",
}
TOOLS_SOURCE = '''
import time

def block(number: int) -> None:
    """Hold a thread."""
    time.sleep(60)

def look_up(number: int) -> str:
    """Look a record up."""
    return f"Record {number}: " + "some words " * 20
'''


@dataclass
class RunningApp:
    port: int
    home: Path
    process: psutil.Process

    def memory_megabytes(self):
        return self.process.memory_info().rss / 2**20

    def cpu_seconds(self):
        times = self.process.cpu_times()
        return times.user + times.system


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 1024  # hundreds of visitors' requests arrive at once


@contextmanager
def run_app(*flags, reply_seconds=0, handler=Handler, settings=None):
    """Start the app with these command-line flags and environment variables, and yield a `RunningApp`.

    `handler` plays the model, and each of its replies is delayed by `reply_seconds`.
    """

    class DelayedHandler(handler):
        def do_POST(self):
            time.sleep(reply_seconds)
            super().do_POST()

    model = ModelServer(("127.0.0.1", 0), DelayedHandler)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    port = free_port()
    with tempfile.TemporaryDirectory() as home:
        tools_file = Path(home, "records.py")
        tools_file.write_text(TOOLS_SOURCE)
        environment = {
            **(settings or {}),
            "PATH": os.defpath,
            "HOME": home,
            "GLASSLOOP_HOME": home,
            "HF_HUB_OFFLINE": "1",
            "GEMINI_API_KEY": "stand-in",
            "GOOGLE_GEMINI_BASE_URL": f"http://127.0.0.1:{model.server_port}",
        }
        command = [sys.executable, ROOT / "app.py", "--port", str(port), "--tools", tools_file, *flags]
        with serving(command, port, env=environment, cwd=home, stdout=DEVNULL) as process:
            yield RunningApp(port, Path(home), psutil.Process(process.pid))


@dataclass(frozen=True)
class RouteClient:
    """Calls the page's routes as one visitor. It uses http.client, which takes little CPU from the server."""

    port: int
    visitor: str

    @property
    def headers(self):
        return {"X-Visitor": f"the long token of {self.visitor}", "Content-Type": "application/json"}

    def send(self, method, route, body=None):
        """Return the body of the response, which must be a success."""
        connection = HTTPConnection("127.0.0.1", self.port)
        connection.request(method, f"/glassloop/{route}", body, self.headers)
        response = connection.getresponse()
        data = response.read()
        assert response.status == 200, data
        return data

    def ask(self, question, attachments=()):
        """Start a conversation, and return its id."""
        response = self.send("POST", "ask", json.dumps({"question": question, "attachments": attachments}))
        return json.loads(response)["id"]

    def follow(self, conversation):
        """Wait for the run to end, and return all that was streamed."""
        return self.send("GET", f"conversations/{conversation}/events")


def parse_events(stream):
    """Return the events in what `RouteClient.follow` returned."""
    events = []
    for line in stream.splitlines():
        events += json.loads(line)["events"]
    return events


def sleep_until(moment):
    time.sleep(max(0, moment - time.perf_counter()))


def percentile_95(values):
    return quantiles(values, n=20)[-1]
