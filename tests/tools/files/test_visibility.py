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
