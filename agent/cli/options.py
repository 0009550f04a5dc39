"""The options that several commands share, and what they load."""

import importlib.util
import inspect
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

from ..log import Log
from ..providers.vendors import ALL_SPECS_HELP
from ..tool import DELEGATE, READ_MORE, Tool
from ..wiring.config import OwnerConfig, Switches, from_environment, read_limits
from ..wiring.workspace import ID, Workspace, data_home
from .terminal import note

Model = Annotated[
    str | None,
    Option(metavar="SPEC", help=f"{ALL_SPECS_HELP}."),
]
ToolFiles = Annotated[
    list[Path] | None,
    Option(
        "--tools", metavar="FILE.py", exists=True, dir_okay=False, help="Its public functions become tools."
    ),
]
Folder = Annotated[
    Path | None,
    Option(
        "--files", metavar="DIR", exists=True, file_okay=False, resolve_path=True, help="A folder to work in."
    ),
]
Mcp = Annotated[
    Path | None, Option("--mcp", metavar="FILE.json", exists=True, dir_okay=False, help="An mcpServers file.")
]
Yes = Annotated[bool, Option("--yes", help="Approve every call.")]
MaxSteps = Annotated[int | None, Option(metavar="N", min=1, help="The most steps that one run may take.")]
ToolTimeout = Annotated[
    float | None, Option(metavar="SECONDS", min=0.001, help="The time limit of one call.")
]
NoReview = Annotated[bool, Option("--no-review", help="Never send an answer back to be corrected.")]
AsJson = Annotated[bool, Option("--json", help="Print the log's lines instead of the answer.")]


def workspace() -> Workspace:
    return Workspace(data_home())


def make_config(context: Context, default_model: str | None = None) -> OwnerConfig:
    """The configuration, from whichever of the shared options this command has."""
    given = context.params
    built_ins = context.obj
    limits = read_limits(steps=given.get("max_steps"), tool_seconds=given.get("tool_timeout"))
    review = from_environment(Switches, {}).review and not given.get("no_review")
    own = [tool for path in given.get("tools") or () for tool in load_tools(Path(path))]
    folder = Path(given["files"]) if given.get("files") else None
    if mcp := given.get("mcp"):
        from ..mcp.servers import connect  # an optional extra

        taken = [tool.name for tool in [*OwnerConfig(built_ins).all_tools(workspace()).values(), *own]]
        servers = connect(mcp, taken=[*taken, DELEGATE, READ_MORE])
        context.call_on_close(servers.close)
        for problem in servers.problems:
            note(problem, "yellow")
        own += servers.tools
    return OwnerConfig(
        built_ins=built_ins,
        model=given.get("model") or default_model,
        folder=folder,
        own_tools=own,
        limits=limits,
        approve_all=bool(given.get("yes")),
        review=review,
    )


def load_tools(path: Path) -> list[Tool]:
    """The public functions that a file defines, and the `Tool`s that it holds."""
    spec = importlib.util.spec_from_file_location(f"glassloop_tools_{path.stem}", path)
    if not spec or not spec.loader:
        raise ValueError(f"{path} is not a Python file.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.resolve().parent))  # so that it can import its neighbours
    try:
        with redirect_stdout(sys.stderr):
            spec.loader.exec_module(module)
        public = [value for name, value in vars(module).items() if not name.startswith("_")]
        tools = [Tool.of(value) for value in public if is_function_defined_in(spec.name, value)]
        tools += [value for value in public if isinstance(value, Tool)]
    except (Exception, SystemExit) as error:
        raise ValueError(
            f"The tools in {path} could not be loaded. {type(error).__name__}: {error}"
        ) from None
    if not tools:
        raise ValueError(f"{path} defines no public function to use as a tool.")
    return tools


def is_function_defined_in(module_name: str, value: Any) -> bool:
    """Whether a value is a function, perhaps with decorators, that the module did not just import."""
    return inspect.isfunction(inspect.unwrap(value)) and value.__module__ == module_name


def open_log(id_or_file: str) -> Log:
    if ID.fullmatch(id_or_file) and workspace().path_of(id_or_file).is_file():
        return Log.load(workspace().path_of(id_or_file))
    if Path(id_or_file).is_file():
        return Log.load(id_or_file)
    raise ValueError(f"There is no conversation or file named {id_or_file}.")
