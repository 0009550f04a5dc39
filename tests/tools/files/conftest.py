"""A folder for the file tools to work in."""

from pathlib import Path

import pytest

from fakes.systems import HAS_SYMLINKS


@pytest.fixture
def project_files():
    """The text of each file in `root`, by its path."""
    return {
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
def root(tmp_path, project_files):
    """A project's folder, with hidden and ignored files, and links that lead to them or out of it."""
    folder = tmp_path / "project"
    for name, text in project_files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    if HAS_SYMLINKS:
        (folder / "door").symlink_to(Path("../outside"), target_is_directory=True)
        (folder / "leak.py").symlink_to(Path("../outside/secret.py"))
        (folder / "env.txt").symlink_to(".env")
    return folder
