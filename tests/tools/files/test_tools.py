"""Finding and reading files in a folder."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest

from fakes.service import call, say
from glassloop.agent import Agent
from glassloop.tools import Files
from glassloop.tools.files import results
from glassloop.tools.files import tools as files


def list_paths(tools, pattern):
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
    assert list_paths(Files(root), pattern) == names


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
    expected["advice"] = (
        "This reading has 2 of the file's 3 lines. "
        "Never say that a thing is absent from what you have not read."
    )
    assert read("./main.py", 2, 99) == read(str(root / "main.py"), 2) == expected
    with pytest.raises(ValueError, match="has 3 lines"):
        read("main.py", 4)
    monkeypatch.setattr(files, "MAX_READING_CHARS", 4)
    assert read("main.py")["text"] == "a\nb" and read("main.py")["advice"].endswith(
        "Go on with start_line=3."
    )
    monkeypatch.setattr(files, "OWNER_LIMITS", replace(files.OWNER_LIMITS, max_bytes=4))
    with pytest.raises(ValueError, match="larger than"):
        Files(root).read_file("main.py")


def test_a_second_folder_is_read_and_never_written(root, tmp_path):
    (uploads := tmp_path / "uploads").mkdir()
    (uploads / "main.py").write_text("uploaded")
    tools = Files(root, uploads)
    assert list_paths(tools, "main.py") == ["main.py", "@2/main.py"]
    assert tools.read_file("@2/main.py")["text"] == "uploaded"
    with pytest.raises(ValueError, match="not a usable file name"):
        tools.write_file("@2/main.py", "x")


def test_importing_the_tools_loads_no_heavy_library():
    loaded = subprocess.check_output(
        [sys.executable, "-c", "import sys, glassloop.tools; print(*sys.modules)"]
    )
    heavy = b"ddgs trafilatura httpx2 pypdfium2 lxml PIL openpyxl chardet pathspec filelock pydantic"
    assert set(heavy.split()) & set(loaded.split()) == set()
