"""Fixtures that run the `glassloop` command in this process, with a few small tools."""

import io
import json
import re
import sys
from dataclasses import dataclass

import pytest

from glassloop import app

TOOLS = '''
import threading
from os.path import join

def add(a: int, b: int) -> int:
    """Add two numbers."""
    print("printed by the tool")
    return a + b

def echo(text: str) -> str:
    return text

def hang() -> None:
    waiting = threading.Thread(target=threading.Event().wait, daemon=False)
    waiting.start()
    waiting.join()

def web_search(query: str) -> str:
    return "my own search"

def _private() -> None: ...
'''


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def id(self):
        return re.findall(r"--continue (\w+)", self.err)[-1]

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working directory, with a file of tools in it."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(TOOLS)
    (tmp_path / "my notes").mkdir()
    return tmp_path


@pytest.fixture
def glassloop(capsys, monkeypatch):
    """The command, run in this process for speed. test_process.py runs it in one of its own."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["glassloop", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as ending:
            app.main()
        return Ran(ending.value.code, *capsys.readouterr())

    monkeypatch.setattr(app.cli, "leave", sys.exit)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return run
