"""The app as a process of its own, and a visitor who reaches it with no browser."""

import json
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from urllib.request import Request, urlopen

import psutil


def kill(process):
    """Like kill -9. On Windows, a virtual environment's python.exe runs the real one as its child."""
    children = psutil.Process(process.pid).children() if sys.platform == "win32" else []
    process.kill()
    psutil.wait_procs(children, timeout=30)


def eventually(condition):
    """Whether a condition comes true within 20 seconds."""
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(command, port, **options):
    """Run a server until the block ends. Yields its process, once it answers on `port`."""
    process = subprocess.Popen(command, **options)
    try:
        deadline = time.monotonic() + 180
        while not answers(port):
            assert process.poll() is None and time.monotonic() < deadline, f"{command} did not start."
            time.sleep(0.2)
        yield process
    finally:
        process.terminate()
        try:
            process.wait(timeout=60)
        finally:
            process.kill()  # a server that ignores SIGTERM fails its test, and must not hang the suite


def answers(port):
    with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/", timeout=30):
        return True
    return False


class Caller:
    def __init__(self, port, token="a visitor's own long token"):
        self.url, self.token = f"http://127.0.0.1:{port}/glassloop", token

    def send(self, path, body=None):
        headers = {"X-Visitor": self.token, "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        with urlopen(Request(f"{self.url}/{path}", data, headers), timeout=300) as response:
            return [json.loads(line) for line in response]

    def follow(self, conversation):
        """The conversation's events, once its run has ended."""
        return [
            event
            for update in self.send(f"conversations/{conversation}/events")
            for event in update["events"]
        ]

    def ask(self, question, **more):
        return self.send("ask", {"question": question, **more})[0]["id"]
