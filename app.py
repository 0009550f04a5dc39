"""glassloop, the agent that shows its work. This file joins agent/ to tools/, and `main` is the command."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

# Installed, both packages are nested under glassloop. In a checkout or on a Space they lie beside this file.
if __package__ and not TYPE_CHECKING:
    from . import tools
    from .agent import Specialist, Tool, cli
    from .agent.log.own_files import ConversationFiles
    from .agent.wiring.config import BuiltIns
    from .agent.wiring.workspace import Workspace
    from .tools.workers import work_for
else:
    import tools
    from agent import Specialist, Tool, cli
    from agent.log.own_files import ConversationFiles
    from agent.wiring.config import BuiltIns
    from agent.wiring.workspace import Workspace
    from tools.workers import work_for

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


def built_in_tools(
    workspace: Workspace, folder: Path | None, zone: str = "", conversation: ConversationFiles | None = None
) -> list[Tool]:
    files, tables = make_file_tools(workspace, folder, conversation)
    memory = tools.Memory(workspace.memory)
    functions: list[Callable[..., object]] = [
        *(tools.math_solver, tools.plot, tools.Dates(zone).date_time),
        *(tools.web_search, tools.fetch_page),
        *(files.search_files, files.search_documents, files.read_file, files.compare_files, files.write_file),
        *(tables.describe_table, tables.query_tables, tables.analyse_table),
        *(memory.remember, memory.recall, memory.forget),
    ]
    return [Tool.of(function) for function in functions]


def make_file_tools(
    workspace: Workspace, folder: Path | None = None, conversation: ConversationFiles | None = None
) -> tuple[tools.Files, tools.Tables]:
    """The tools over the --files folder and one conversation's own files."""
    cache = workspace.cache
    files = tools.Files(
        folder,
        conversation=ConversationFiles(workspace.files) if conversation is None else conversation,
        capped=workspace.visitor,
        visitor=workspace.visitor,
        cache=cache / "text" if cache else None,
        free_bytes=workspace.free_bytes if workspace.max_bytes else None,
    )
    return files, tools.Tables(files, cache / "tables" if cache else None)


def delete_parsed(workspace: Workspace, file: Path) -> None:
    files, _ = make_file_tools(workspace)
    files.delete_parsed(file)


SAMPLES = Path(__file__).with_name("samples")
READERS = [
    "read_file",
    "search_files",
    "search_documents",
    "compare_files",
    "describe_table",
    "query_tables",
    "analyse_table",
]
BUILT_INS = BuiltIns(
    tools=built_in_tools,
    delete_parsed=delete_parsed,
    file_readers=READERS,
    # Each further tool makes a small model choose worse, and it cannot judge which statistical test applies.
    for_small_models=[
        "math_solver",
        "date_time",
        "web_search",
        "search_files",
        "search_documents",
        "read_file",
        "query_tables",
    ],
    specialists=[
        (RESEARCH, ["web_search", "fetch_page"]),
        (MATHS, ["math_solver", "plot", "date_time"]),
        (FILES, [*READERS, "write_file"]),
    ],
    memory=tools.Memory,
    warm_up=tools.warm_up,
    work_for=work_for,
    examples=[
        ("What is the capital of France?", None),
        ("Integrate x**2 * sin(x) with respect to x", None),
        ("What's the latest news about ISRO?", None),
        ("What is India's population multiplied by 3?", None),
        (
            "What is the cap on liability? Quote the clause and cite its page.",
            SAMPLES / "sample-agreement.pdf",
        ),
        ("Chart the monthly revenue by region.", SAMPLES / "sales.csv"),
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
