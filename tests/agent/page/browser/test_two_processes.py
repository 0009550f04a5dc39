"""Two app processes on one data folder, behind nginx with the configuration that the docs give."""

import os
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.error import HTTPError

import pytest

from fakes.paths import ROOT
from fakes.process import Caller, free_port, serving
from fakes.service import call, say

TOOLS = "import os\ndef where() -> int:\n    'The process.'\n    return os.getpid()\n"


@pytest.fixture
def ports(gemini, tmp_path, monkeypatch):
    """The port of nginx, and then those of the two processes."""
    if not (nginx := shutil.which("nginx")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not on the PATH.")
    ports = {documented: free_port() for documented in ("8080", "7861", "7862")}
    config = (ROOT / "docs" / "nginx.conf").read_text()
    for documented, port in ports.items():
        config = config.replace(f":{documented};", f":{port};")
    scratch = "".join(
        f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    main = "daemon off; master_process off; pid nginx.pid; events {}"
    (tmp_path / "nginx.conf").write_text(f"{main} http {{ access_log off; {scratch}\n{config} }}")
    (tmp_path / "where.py").write_text(TOOLS)
    front, *backs = ports.values()
    monkeypatch.setenv("GLASSLOOP_VISITOR_RUNNING", "8")  # all 24 callers have one address
    with ExitStack() as servers:
        for port in backs:
            command = [
                sys.executable,
                ROOT / "app.py",
                "--public",
                "--port",
                str(port),
                "--tools",
                tmp_path / "where.py",
            ]
            servers.enter_context(serving(command, port))
        servers.enter_context(serving([nginx, "-e", "stderr", "-p", tmp_path, "-c", "nginx.conf"], front))
        yield front, *backs


def test_two_processes_lose_and_mix_nothing(ports, gemini, home):
    front, first, second = ports

    def echo(body):
        asked = [turn["parts"][0].get("text") for turn in body["contents"] if turn["role"] == "user"]
        return call("where") if asked[-1] else say(" ".join(filter(None, asked)))

    def converse(number):
        caller = Caller(front, f"the long token of visitor {number}")
        conversation = caller.ask(f"a{number}")
        caller.follow(conversation)
        events = caller.follow(caller.ask(f"b{number}", conversation=conversation))
        assert [event["text"] for event in events if event["type"] == "reply" and event["text"]] == [
            f"a{number}",
            f"a{number} b{number}",
        ]
        assert [each["id"] for each in caller.send("conversations")[0]] == [conversation]
        [process] = {event["output"] for event in events if event["type"] == "tool_result"}
        return process

    gemini.always = echo
    with ThreadPoolExecutor(24) as pool:
        assert len(set(pool.map(converse, range(24)))) == 2
    assert len(list(home.rglob("*.jsonl"))) == 24

    # Were the routing to slip, the other process would refuse to write, and would follow the run on disk.
    hold = threading.Event()
    gemini.always = say("Held.", hold=hold)
    conversation = Caller(first).ask("One")
    with pytest.raises(HTTPError) as refusal:
        Caller(second).ask("Two", conversation=conversation)
    assert b"already running" in refusal.value.read()
    threading.Timer(0.5, hold.set).start()
    assert Caller(second).follow(conversation)[-1]["reason"] == "answered"
