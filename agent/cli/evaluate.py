"""`glassloop eval`: asking a model a file of questions, and scoring its answers.

Each question is stored as a conversation. So the logs are the record of progress, from which an evaluation
resumes, and a wrong answer can be read afterwards.
"""

import hashlib
import json
import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from .. import history
from ..agent import Agent
from ..events import Stopped, UserMessage
from ..log import Log
from ..log.own_files import ConversationFiles
from ..rerun.report import ScoredCase, format_report, make_report
from ..rerun.scoring import Case, score
from ..wiring.config import OwnerConfig, UserSettings
from ..wiring.workspace import Workspace, data_home
from .terminal import escape_controls, note

EXAMPLE_LINE = '{"question": "What is 6 * 7?", "answer": "42", "tools": ["math_solver"]}'


def run_file(config: OwnerConfig, file: Path, no_tools: bool, as_json: bool) -> bool:
    """Print the report, and return whether every question was put to the model."""
    cases = read_cases(file)
    settings = UserSettings(tools=() if no_tools else None)
    folder = progress_folder(config, config.spec(settings), no_tools, cases)
    if (folder / "report.json").exists():  # the last attempt finished, so this one starts from the beginning
        shutil.rmtree(folder)
    case_configs = [with_fixed_results(config, case, folder) for case in cases]

    scored = []
    for number, (case, case_config) in enumerate(zip(cases, case_configs, strict=True), 1):
        path = folder / f"{number:03}.jsonl"
        # Each case has a workspace, so that it neither sees nor changes the user's memory and files.
        workspace = Workspace(folder / path.stem)
        log = Log.load(path) if path.exists() else Log(path)
        files = ConversationFiles(workspace.files, log.events)
        agent = case_config.agent(workspace, settings, [], files=files, expects_files=bool(case.attachments))
        if outage := ask_remaining_questions(agent, case, log, file.parent):
            note(f"{outage.detail}\n{number - 1} of {len(cases)} are done. The same command resumes.", "red")
            return False
        result = score(case, log.events)
        scored.append(ScoredCase(case, result, path))
        note(f"{number}/{len(cases)} {'right' if result.right else 'WRONG'}  {case.question[:70]}")

    report = make_report(config.spec(settings), scored)
    (folder / "report.json").write_text(json.dumps(report, indent=2))
    print(json.dumps(report, indent=2) if as_json else escape_controls(format_report(report)))
    return True


def read_cases(file: Path) -> list[Case]:
    data = file.read_bytes()
    cases = []
    for number, line in enumerate(data.decode(json.detect_encoding(data)).split("\n"), 1):
        if not line.strip():
            continue
        try:
            cases.append(Case.model_validate_json(line))
        except ValidationError as error:
            first = error.errors()[0]
            field = ".".join(str(part) for part in first["loc"])
            message = f"Line {number} of {file}: {field} {first['msg']}. A line is like {EXAMPLE_LINE}."
            raise ValueError(message) from None
    if not cases:
        raise ValueError(f"{file} holds no questions.")
    return cases


def progress_folder(config: OwnerConfig, model: str, no_tools: bool, cases: Sequence[Case]) -> Path:
    """The folder is named by a hash of all that affects the score, so only the same evaluation resumes."""
    tool_names = [tool.name for tool in config.own_tools]
    identity = [model, no_tools, tool_names, str(cases), str(config.folder), str(config.limits)]
    return data_home() / "evals" / hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:12]


def with_fixed_results(config: OwnerConfig, case: Case, folder: Path) -> OwnerConfig:
    """The model sees the real tool's declaration, and gets the result that the case gives."""
    tools = config.all_tools(Workspace(folder))
    if unknown := case.results.keys() - tools.keys():
        raise ValueError(f"A question fixes the result of {', '.join(unknown)}, but there is no such tool.")
    fixed = [replace(tools[name], function=always_return(result)) for name, result in case.results.items()]
    return replace(config, own_tools=[*config.own_tools, *fixed])


def always_return(result: object) -> Callable[..., object]:
    return lambda **_: result


def ask_remaining_questions(agent: Agent, case: Case, log: Log, files_folder: Path) -> Stopped | None:
    """Ask those of a case's questions that its log lacks. If an outage ends that, return its stop."""
    if log.events and not is_finished(log):
        agent.resume_sync(log)
    questions = [*case.earlier, case.question]
    while not log.events or is_finished(log):
        asked = len(history.of_type(UserMessage, log.scoped(None)))
        if asked == len(questions):
            return None
        files = [(files_folder / name).resolve() for name in case.attachments] if asked == 0 else []
        agent.ask_sync(questions[asked], log, attachments=files)
    return history.of_type(Stopped, log.events)[-1]


def is_finished(log: Log) -> bool:
    """Whether the last run ended in a way that can be scored."""
    last = log.scoped(None)[-1]
    return isinstance(last, Stopped) and not last.outage and last.reason != "cancelled"
