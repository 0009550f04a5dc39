"""Writing files: the diff to approve, what is kept, and what is refused."""

import subprocess
import sys
import threading

import pytest

from fakes.service import call, say
from fakes.systems import IS_WINDOWS
from glassloop.agent import Agent, Tool
from glassloop.tools import Files, saving
from glassloop.tools.files import writing


async def test_a_write_shows_its_diff_and_happens_only_once_approved(gemini, root):
    tools = Files(root)
    agent = Agent(gemini.spec, [Tool.of(tools.write_file, preview=tools.diff)])
    gemini.script(call("write_file", path="main.py", content="a\nB\nc\n"), say("Done."))
    run = await agent.ask("Change it.")
    assert run.pending[0].preview == "--- a/main.py\n+++ b/main.py\n@@ -1,3 +1,3 @@\n a\n-b\n+B\n c"
    assert (root / "main.py").read_text() == "a\nb\nc\n"
    await agent.decide(run.log, run.pending[0].call_id, granted=True)
    assert (root / "main.py").read_text() == "a\nB\nc\n"


def test_a_replaced_file_keeps_its_mark_line_endings_and_mode(root):
    (file := root / "excel.csv").write_bytes(b"\xef\xbb\xbfa\r\n")
    file.chmod(0o700)
    mode = file.stat().st_mode  # Windows keeps only a part of it
    Files(root).write_file("excel.csv", "é\nb\n")
    assert (file.read_bytes(), file.stat().st_mode) == ("é\r\nb\r\n".encode("utf-8-sig"), mode)


def test_a_file_that_is_open_for_a_moment_is_still_replaced(root):
    tools = Files(root)
    tools.diff("main.py", "new")  # loads the libraries, so that the write below begins at once
    reader = (root / "main.py").open()
    threading.Timer(0.3, reader.close).start()
    tools.write_file("main.py", "new")
    assert (root / "main.py").read_text() == "new"


@pytest.mark.skipif(not IS_WINDOWS, reason="Only Windows refuses to replace an open file.")
def test_a_file_that_another_program_keeps_open_is_left_whole_and_the_cause_is_named(root):
    with (root / "main.py").open() as reader:
        with pytest.raises(ValueError, match="another program has it open"):
            Files(root).write_file("main.py", "new")
        assert reader.read() == "a\nb\nc\n"
    assert not list(root.glob(".*.tmp"))


def test_long_files_are_shown_as_a_whole_replacement(root, monkeypatch):
    monkeypatch.setattr(writing, "MAX_LINES_COMPARED", 2)
    assert Files(root).diff("main.py", "a\nb\n").endswith("@@ -1,3 +1,2 @@\n-a\n-b\n-c\n+a\n+b")


@pytest.mark.parametrize(
    ("path", "size", "cause"),
    [
        ("src", 1, "is a folder"),
        ("main.py/x.txt", 1, "is a file"),
        ("nul.txt", 1, "not a usable"),
        ("a.docx", 1, "Only text"),
        ("a" * 300, 1, "too long"),
        ("a.txt", 1_000_001, "over 1 MB"),
    ],
)
def test_a_write_that_cannot_work_is_refused_before_anyone_is_asked(root, path, size, cause):
    with pytest.raises(ValueError, match=cause) as refusal:
        Files(root).diff(path, "a" * size)
    assert str(root) not in str(refusal.value)


def test_a_lone_folder_is_capped_in_count_and_size(tmp_path, monkeypatch):
    monkeypatch.setattr(saving, "MAX_ENTRIES", 3)
    monkeypatch.setattr(saving, "MAX_FOLDER_BYTES", 10)
    tools = Files(folder := tmp_path / "files")
    tools.write_file("a/pyvenv.cfg", "12345")  # hides its folder, which still counts
    for path, content in [("b/c.txt", ""), ("b.txt", "123456")]:
        with pytest.raises(ValueError, match="folder is full"):
            tools.write_file(path, content)
    tools.write_file("b.txt", "12345")
    assert tools.write_file("b.txt", "54321")["replaced"]
    assert Files(folder, tmp_path / "uploads").write_file("c.txt", "a user's own project")["lines"] == 1


def test_processes_that_write_at_once_tear_no_file_and_keep_to_the_cap(tmp_path):
    script = """
import contextlib, sys
from glassloop.tools import saving
from glassloop.tools import Files
saving.MAX_ENTRIES, (_, folder, mark) = 21, sys.argv
tools = Files(folder)
print(flush=True), input()
for n in range(20):
    tools.write_file("shared.txt", mark * 100_000)
    assert tools.read_file("shared.txt")["text"] in ("a" * 100_000, "b" * 100_000)
    with contextlib.suppress(ValueError):
        tools.write_file(f"{mark}{n}.txt", "")
"""
    command, pipes = (
        [sys.executable, "-c", script, tmp_path / "files"],
        dict.fromkeys(["stdin", "stdout"], subprocess.PIPE),
    )
    with subprocess.Popen([*command, "a"], **pipes) as one, subprocess.Popen([*command, "b"], **pipes) as two:
        one.stdout.readline(), two.stdout.readline()
        for process in (one, two):
            process.stdin.write(b"\n")
            process.stdin.flush()
    assert (one.returncode, two.returncode, len(list((tmp_path / "files").iterdir()))) == (0, 0, 21)
