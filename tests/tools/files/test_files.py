"""Finding, reading and writing in a folder, and never outside it."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest

from fakes.service import call, say
from glassloop.agent import Agent, Tool
from glassloop.tools import Files, saving
from glassloop.tools.files import results, writing
from glassloop.tools.files import tools as files

PROJECT = {
    "main.py": "a\nb\nc\n",
    "src/Util.PY": "d\nTODO: Zürich",
    "src/empty.py": "",
    "data/report [final].csv": "x,y\n",
    ".env": "KEY=1",
    ".git/hook.py": "x",
    ".gitignore": "build/\n*.log\n!keep.log\n[z-a]\n",
    "build/out.py": "x",
    "run.log": "x",
    "keep.log": "x",
    "node_modules/m.py": "x",
    "env/pyvenv.cfg": "",
    "env/lib.py": "x",
    "../outside/secret.py": "x",
}


@pytest.fixture
def root(tmp_path):
    folder = tmp_path / "project"
    for name, text in PROJECT.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    for name, target in {"door": "../outside", "leak.py": "../outside/secret.py", "env.txt": ".env"}.items():
        (folder / name).symlink_to(target)
    return folder


def listed(tools, pattern):
    return [entry["path"] for entry in tools.search_files(pattern)["files"]]


async def test_the_model_is_told_how_many_python_files_and_lines_there_are(gemini, root):
    gemini.script(call("search_files", pattern="**/*.py"), say("Done."))
    await Agent(gemini.spec, [Files(root).search_files]).ask("How many Python files and lines?")
    found = json.loads(gemini.results()[0])
    assert (found["total_files"], found["total_lines"], found["total_bytes"]) == (3, 5, 21)


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("*", ["data/report [final].csv", "keep.log", "main.py", "src/Util.PY", "src/empty.py"]),
        (".\\src\\*.py", ["src/Util.PY", "src/empty.py"]),
        ("*.{csv, log}", ["data/report [final].csv", "keep.log"]),
        ("data/report [final].csv", ["data/report [final].csv"]),
        (".env", []),
    ],
)
def test_patterns_as_people_write_them(root, pattern, names):
    assert listed(Files(root), pattern) == names


@pytest.mark.parametrize("pattern", ["../*", "[z-a]", "*a" * 9])
def test_a_bad_pattern_is_refused_with_an_example(root, pattern):
    with pytest.raises(ValueError, match="such as"):
        Files(root).search_files(pattern)


def test_contents_are_searched_and_what_was_left_out_is_said(root, monkeypatch):
    (root / "photo.png").write_bytes(b"\x89PNG\0")
    found = Files(root).search_files("*", contains="ZU\u0308RICH")
    assert [entry["matches"] for entry in found["files"]] == [[{"line": 2, "text": "TODO: Zürich"}]]
    assert "photo.png" in found["note"]
    monkeypatch.setattr(results, "MAX_LISTED_FILES", 1)
    found = Files(root).search_files("*.py")
    assert (len(found["files"]), found["total_files"], "totals count all" in found["note"]) == (1, 3, True)


def test_a_range_of_lines_is_read_and_a_long_file_says_where_to_go_on(root, monkeypatch):
    read = Files(root).read_file
    expected = {"path": "main.py", "total_lines": 3, "start_line": 2, "end_line": 3, "text": "b\nc"}
    assert read("./main.py", 2, 99) == read(str(root / "main.py"), 2) == expected
    with pytest.raises(ValueError, match="has 3 lines"):
        read("main.py", 4)
    monkeypatch.setattr(files, "MAX_READING_CHARS", 4)
    assert (read("main.py")["text"], read("main.py")["note"][-18:]) == ("a\nb", "Go on from line 3.")
    monkeypatch.setattr(files, "OWNER_LIMITS", replace(files.OWNER_LIMITS, max_bytes=4))
    with pytest.raises(ValueError, match="larger than"):
        Files(root).read_file("main.py")


@pytest.mark.parametrize(
    ("paths", "cause"),
    [
        (
            ["../outside/secret.py", "src\\..\\..\\x", "{root}/../outside/secret.py", "C:\\x"],
            "out of the folder",
        ),
        (["leak.py", "door/secret.py", "door/new.py"], "link that leads out"),
        ([".env", "env.txt", ".git/hook.py", "build/out.py", "run.log", "env/lib.py"], "hidden or ignored"),
        (["a\0b", "a" * 501], "not a path"),
    ],
)
def test_nothing_outside_or_hidden_is_read_shown_or_written(root, paths, cause):
    tools = Files(root)
    for path in paths:
        for use in (tools.read_file, lambda p: tools.diff(p, "new"), lambda p: tools.write_file(p, "new")):
            with pytest.raises(ValueError, match=cause):
                use(path.format(root=root))
    assert {name: (root / name).read_text("utf-8") for name in PROJECT} == PROJECT


def test_a_second_folder_is_read_and_never_written(root, tmp_path):
    (uploads := tmp_path / "uploads").mkdir()
    (uploads / "main.py").write_text("uploaded")
    tools = Files(root, uploads)
    assert listed(tools, "main.py") == ["main.py", "@2/main.py"]
    assert tools.read_file("@2/main.py")["text"] == "uploaded"
    with pytest.raises(ValueError, match="not a usable file name"):
        tools.write_file("@2/main.py", "x")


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
    Files(root).write_file("excel.csv", "é\nb\n")
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == ("é\r\nb\r\n".encode("utf-8-sig"), 0o700)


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
    monkeypatch.setattr(saving, "MOST_ENTRIES", 3)
    monkeypatch.setattr(saving, "MOST_FOLDER_BYTES", 10)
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
saving.MOST_ENTRIES, (_, folder, mark) = 21, sys.argv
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


def test_importing_the_tools_loads_no_heavy_library():
    loaded = subprocess.check_output(
        [sys.executable, "-c", "import sys, glassloop.tools; print(*sys.modules)"]
    )
    heavy = b"ddgs trafilatura httpx2 pypdfium2 lxml PIL openpyxl chardet pathspec filelock pydantic"
    assert set(heavy.split()) & set(loaded.split()) == set()
