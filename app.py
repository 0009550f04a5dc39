"""glassloop, the agent that shows its work. This file joins agent/ to tools/, and `main` is the command."""

from pathlib import Path
from typing import TYPE_CHECKING

# Installed, both packages are nested under glassloop. In a checkout or on a Space they lie beside this file.
if __package__ and not TYPE_CHECKING:
    from . import tools
    from .agent import Specialist, Tool, cli
    from .agent.wiring.config import BuiltIns
    from .agent.wiring.workspace import Workspace
else:
    import tools
    from agent import Specialist, Tool, cli
    from agent.wiring.config import BuiltIns
    from agent.wiring.workspace import Workspace

RESEARCH = Specialist(
    "research",
    "searches the web and reads pages",
    "Research the task on the web. Report what you found briefly, with exact figures and the link for each.",
)
MATHS = Specialist(
    "maths",
    "works through calculations and draws plots",
    "Work the task out with your tools, never in your head. Report each exact result and its check label.",
)
FILES = Specialist(
    "files",
    "searches, reads and writes the user's files",
    "Do the task with the user's files. Report briefly what you found or wrote, with paths and figures.",
)


def built_in_tools(workspace: Workspace, folder: Path | None, zone: str = "") -> list[Tool]:
    files = tools.Files(folder, workspace.files) if folder else tools.Files(workspace.files)
    memory = tools.Memory(workspace.memory)
    return [
        Tool.of(tools.math_solver),
        Tool.of(tools.plot),
        Tool.of(tools.web_search),
        Tool.of(tools.fetch_page),
        Tool.of(files.search_files),
        Tool.of(files.read_file),
        Tool.of(files.write_file, preview=files.diff, download=files.download),
        Tool.of(memory.remember),
        Tool.of(memory.recall),
        Tool.of(memory.forget),
    ]


BUILT_INS = BuiltIns(
    tools=built_in_tools,
    file_readers=["search_files", "read_file"],
    for_small_models=["math_solver", "web_search", "search_files", "read_file"],
    specialists=[
        (RESEARCH, ["web_search", "fetch_page"]),
        (MATHS, ["math_solver", "plot"]),
        (FILES, ["read_file", "search_files", "write_file"]),
    ],
    memory=tools.Memory,
    warm_up=tools.warm_up,
    examples=[
        ("What is the capital of France?", None),
        ("Integrate x**2 * sin(x) with respect to x", None),
        ("What's the latest news about ISRO?", None),
        ("What is India's population multiplied by 3?", None),
    ],
    trials={
        "search": ("web_search", {"query": "Wikipedia"}),
        "workers": ("math_solver", {"operation": "evaluate", "expression": "6*7"}),
    },
)


def main() -> None:
    cli.main(BUILT_INS)


if __name__ == "__main__":
    main()
