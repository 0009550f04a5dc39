"""The tools reach nothing that is hidden, ignored or outside the folder."""

import pytest

from fakes.systems import needs_symlinks
from glassloop.tools import Files


@pytest.mark.parametrize(
    ("paths", "cause"),
    [
        (
            ["../outside/secret.py", "src\\..\\..\\x", "{root}/../outside/secret.py", "C:\\x"],
            "out of the folder",
        ),
        pytest.param(
            ["leak.py", "door/secret.py", "door/new.py"], "link that leads out", marks=needs_symlinks
        ),
        pytest.param(["env.txt"], "hidden or ignored", marks=needs_symlinks),
        ([".env", ".git/hook.py", "build/out.py", "run.log", "env/lib.py"], "hidden or ignored"),
        (["a\0b", "a" * 501], "not a path"),
    ],
)
def test_nothing_outside_or_hidden_is_read_shown_or_written(root, project_files, paths, cause):
    tools = Files(root)
    for path in paths:
        for use in (tools.read_file, lambda p: tools.diff(p, "new"), lambda p: tools.write_file(p, "new")):
            with pytest.raises(ValueError, match=cause):
                use(path.format(root=root))
    assert {name: (root / name).read_text("utf-8") for name in project_files} == project_files


def test_where_case_is_ignored_another_case_reads_a_visible_file_and_no_ignored_one(root):
    if not (root / "MAIN.PY").exists():
        pytest.skip("This disk tells capitals from small letters.")
    tools = Files(root)
    assert "Zürich" in str(tools.read_file("SRC/util.py"))
    for path in ("RUN.LOG", "Build/out.py", "NODE_MODULES/m.py"):
        with pytest.raises(ValueError, match="hidden or ignored"):
            tools.read_file(path)
