"""The subcommands of `glassloop`. The exit code is 0 for an answer, 1 for none and 2 for wrong usage.

Typer takes each command's options from its parameters. `make_config` reads the shared ones from the context,
which is why those parameters look unused.
"""

import json
import os
import shlex
import subprocess
import sys
import time
from collections import Counter
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit, Option, Typer

from .. import history
from ..agent import check_question
from ..log import Log
from ..log.own_files import ConversationFiles
from ..page.storage.search_index import list_conversations
from ..providers import available_models, default_spec
from ..providers.vendors import EMBEDDED_SPEC
from ..rerun import fork as forks
from ..rerun.verify import nothing_checked
from ..rerun.verify import verify as verify_log
from ..threads import run_sync
from ..wiring.config import OwnerConfig, UserSettings
from ..wiring.workspace import Workspace, data_home
from .doctor import run_checks
from .evaluate import run_file
from .options import (
    AsJson,
    Folder,
    MaxSteps,
    Mcp,
    Model,
    NoReview,
    ToolFiles,
    ToolTimeout,
    Yes,
    make_config,
    open_log,
    workspace,
)
from .run_tool import run_lines
from .running import run_in_terminal
from .terminal import escape_controls, note
from .trace import Trace

app = Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
NOTHING_CHECKED = 3  # the exit code of a `verify` that compared no result, which is neither pass nor fail
Conversation = Annotated[str, Argument(metavar="ID_OR_FILE")]


@app.callback(invoke_without_command=True)
def serve(
    context: Context,
    host: Annotated[
        str | None, Option(help="The address to listen on. By default, this machine only.")
    ] = None,
    port: Annotated[
        int | None, Option(min=1, max=65535, help="By default, the first free one from 7860.")
    ] = None,
    share: Annotated[bool, Option("--share", help="Make a public link. Implies --public.")] = False,
    public: Annotated[bool, Option("--public", help="Keep visitors apart, and ration your key.")] = False,
    model: Model = None,
    tools: ToolFiles = None,
    files: Folder = None,
    mcp: Mcp = None,
    yes: Yes = False,
    no_review: NoReview = False,
    max_steps: MaxSteps = None,
    tool_timeout: ToolTimeout = None,
) -> None:
    """glassloop, the agent that shows its work. With no command, it serves the page."""
    if context.invoked_subcommand is None:
        config = make_config(context)
        from ..page.launching import launch  # Gradio is slow to import, and only the page needs it

        launch(config, host, port, share, public)
    elif any(context.params.values()):
        raise ValueError(f"Options go after the command: glassloop {context.invoked_subcommand} --option.")


@app.command()
def ask(
    context: Context,
    question: Annotated[str | None, Argument(metavar="QUESTION", help="Put it in quotes.")] = None,
    conversation: Annotated[
        str | None, Option("--continue", metavar="ID", help="Follow up or, with no question, resume.")
    ] = None,
    attach: Annotated[
        list[Path] | None,
        Option(metavar="FILE", exists=True, dir_okay=False, help="A document, a table or a picture."),
    ] = None,
    as_json: AsJson = False,
    model: Model = None,
    tools: ToolFiles = None,
    files: Folder = None,
    mcp: Mcp = None,
    yes: Yes = False,
    no_review: NoReview = False,
    max_steps: MaxSteps = None,
    tool_timeout: ToolTimeout = None,
) -> None:
    """Answer on stdout, with the live trace on stderr."""
    if question is not None:
        check_question(question)
    elif attach or not conversation:
        raise ValueError('Give a question, as in: glassloop ask "What is 45678 * 12345?"')
    log = open_log(conversation) if conversation else Log.create(workspace().conversations)
    config = make_config(context, last_model(log))
    if not is_stored(log):  # an exported file is continued in a copy, which drops its unused approvals
        log = forks.copy(log, log.events, workspace().conversations)
    answer(context, config, log, question, as_json)


@app.command()
def fork(
    context: Context,
    conversation: Conversation,
    call: Annotated[str, Option(metavar="CALL_ID", help="The call to change.")],
    result: Annotated[str | None, Option(metavar="TEXT", help="What the call returns instead.")] = None,
    arguments: Annotated[str | None, Option(metavar="JSON", help="What the call is given instead.")] = None,
    as_json: AsJson = False,
    model: Model = None,
    tools: ToolFiles = None,
    files: Folder = None,
    mcp: Mcp = None,
    yes: Yes = False,
    no_review: NoReview = False,
    max_steps: MaxSteps = None,
    tool_timeout: ToolTimeout = None,
) -> None:
    """Run a copy of a conversation again from a changed call."""
    parent = open_log(conversation)
    folder = workspace().conversations
    if (result is None) == (arguments is None):
        raise ValueError("Give either --result or --arguments.")
    config = make_config(context, last_model(parent))
    if result is not None:
        output = forks.read_result(parent, call, result)
        log = forks.with_result(parent, call, output, folder, config.all_tools(workspace()))
    else:
        log = forks.with_arguments(parent, call, forks.read_arguments(arguments or ""), folder)
    note("This is a fork. The original is unchanged, and what its tools did is not undone.")
    answer(context, config, log, None, as_json)


def last_model(log: Log) -> str | None:
    """The model to go on with. A file from elsewhere is not trusted to choose what runs here."""
    if not is_stored(log) or os.environ.get("GLASSLOOP_MODEL"):
        return None
    model = history.last_model(log.events)
    return None if model == default_spec() else model  # the default has a fallback only if it is not named


def is_stored(log: Log) -> bool:
    """Whether a log is one of the user's own conversations, and not a file from elsewhere."""
    stored = workspace().conversations / f"{log.id}.jsonl"
    return log.path is not None and log.path.name == stored.name and log.path.resolve() == stored.resolve()


def answer(context: Context, config: OwnerConfig, log: Log, question: str | None, as_json: bool) -> None:
    """Ask the question or, if there is none, resume. Then exit."""
    attachments = [Path(file).resolve() for file in context.params.get("attach") or ()]
    files = ConversationFiles(workspace().files, log.events)
    agent = config.agent(workspace(), UserSettings(), files=files, expects_files=bool(attachments))
    if not config.model and agent.providers[0].spec == EMBEDDED_SPEC and (others := available_models()):
        advice = f"To use your key, add --model {others[0]}."
        note(f"Using the small local model, a 3.4 GB download at first. {advice}", "yellow")
    work = agent.ask(question, log, attachments=attachments) if question else agent.resume(log)
    answered = run_in_terminal(agent, log, work, as_json, continue_command(context, log))
    raise Exit(0 if answered else 1)


def continue_command(context: Context, log: Log) -> str:
    """A log does not hold its tools. Without these options, an approved write would go to another folder."""
    words = ["glassloop", "ask", "--continue", log.id]
    for path in context.params["tools"] or ():
        words += ["--tools", str(path)]
    for option in ("files", "mcp"):
        if context.params[option]:
            words += [f"--{option}", str(context.params[option])]
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


@app.command("list")
def list_stored(words: Annotated[list[str] | None, Argument(metavar="[WORDS]...")] = None) -> None:
    """List the latest conversations, or those that have all these words."""
    for entry in list_conversations(workspace(), " ".join(words or ())):
        changed = time.strftime("%Y-%m-%d %H:%M", time.localtime(entry["changed"]))
        print(escape_controls(f"{entry['id']}  {changed}  {entry['title']}"))


@app.command()
def show(
    context: Context,
    conversation: Conversation,
    request: Annotated[int | None, Option(metavar="N", min=1, help="Print the Nth request's body.")] = None,
    html: Annotated[Path | None, Option(metavar="FILE", dir_okay=False, help="Export a page.")] = None,
    docx: Annotated[
        Path | None, Option(metavar="FILE", dir_okay=False, help="Export the answers as a Word document.")
    ] = None,
    files: Folder = None,
) -> None:
    """Print a conversation's trace, or export it. The file may be a log or an exported page."""
    log = open_log(conversation)
    if html:
        from ..page.render.export import export_page

        make_tools = partial(make_config(context).tools_after, Workspace(data_home()))
        write_export(html, export_page(forks.snapshot(log), make_tools).encode(), conversation)
    if docx:
        from ..handout.word import to_docx  # only this option needs python-docx, which is slow to import

        write_export(docx, to_docx(forks.snapshot(log).events), conversation)
    if request:
        bodies = list(log.bodies())
        if request > len(bodies):
            raise ValueError(f"There is no request {request}: the conversation has {len(bodies)}.")
        print(json.dumps(bodies[request - 1], indent=2))
    elif not html and not docx:
        Trace(log, sys.stdout, whole=True).print_all()


def write_export(path: Path, content: bytes, conversation: str) -> None:
    if path.exists() and Path(conversation).exists() and path.samefile(conversation):
        raise ValueError(f"{path} is the conversation itself. Choose another name for the export.")
    path.write_bytes(content)
    note(f"Wrote {path}.")


@app.command()
def tool(
    context: Context,
    name: str,
    tools: ToolFiles = None,
    files: Folder = None,
    mcp: Mcp = None,
    yes: Annotated[bool, Option("--yes", help="Not needed: a call that you type is approved.")] = False,
    tool_timeout: ToolTimeout = None,
) -> None:
    """Run a tool with no model.

    It reads one JSON object of arguments a line, and prints one result a line.
    """
    config = make_config(context)
    # There is no conversation here, and no model, so the tool may reach every stored file.
    known = config.all_tools(workspace(), ConversationFiles.whole_store(workspace().files))
    if name not in known:
        raise ValueError(f"There is no tool named {name}. The tools are: {', '.join(known)}.")
    run_lines(known[name], config.limits.tool_seconds)


@app.command()
def verify(
    context: Context,
    conversation: Conversation,
    tools: ToolFiles = None,
    files: Folder = None,
    tool_timeout: ToolTimeout = None,
) -> None:
    """Run a conversation's calls again, with no key, and say which results still hold."""
    log = open_log(conversation)
    config = make_config(context)
    make_tools = partial(config.tools_after, Workspace(data_home(), caches=False))
    with redirect_stdout(sys.stderr):
        checks = run_sync(verify_log(log, make_tools, config.limits.tool_seconds))
    trace = Trace(log, sys.stdout)
    for check in checks:
        style = {"holds": "green", "differs": "bold red", "skipped": "dim"}[check.verdict]
        trace.line(check.verdict, f"{check.call_id} {check.tool} {check.detail}".strip(), style)
    if warning := nothing_checked(checks):
        print(warning)
        raise Exit(NOTHING_CHECKED)
    counts = Counter(check.verdict for check in checks)
    print(f"{counts['holds']} hold, {counts['differs']} differ, {counts['skipped']} skipped.")
    raise Exit(1 if counts["differs"] else 0)


@app.command()
def doctor(
    context: Context, model: Model = None, tools: ToolFiles = None, files: Folder = None, mcp: Mcp = None
) -> None:
    """Try the key, the model, search, the workers, the data folder and memory."""
    all_well = run_sync(run_checks(make_config(context)))
    raise Exit(0 if all_well else 1)


@app.command("eval")
def evaluate(
    context: Context,
    file: Annotated[Path, Argument(exists=True, dir_okay=False)],
    no_tools: Annotated[bool, Option("--no-tools", help="Score the model alone, as a baseline.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the report as JSON.")] = False,
    model: Model = None,
    tools: ToolFiles = None,
    files: Folder = None,
    mcp: Mcp = None,
    yes: Yes = False,
    no_review: NoReview = False,
    max_steps: MaxSteps = None,
    tool_timeout: ToolTimeout = None,
) -> None:
    """Score a model on a file of questions. After a quota stop, the same command resumes."""
    config = make_config(context)
    raise Exit(0 if run_file(config, file, no_tools, as_json) else 1)
