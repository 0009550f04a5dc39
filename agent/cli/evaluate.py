"""`glassloop eval`: each question is a stored conversation, so the logs are the progress and the evidence."""

import hashlib
import json
import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from .. import history
from ..agent import Agent
from ..events import Json, Stopped, UserMessage
from ..log import Log
from ..rerun.scoring import Case, Score, score
from ..wiring.config import OwnerConfig, UserSettings
from ..wiring.workspace import Workspace, data_home
from .trace import inert, note


def run_file(config: OwnerConfig, file: Path, no_tools: bool, as_json: bool) -> bool:
    """Whether every question was put to the model."""
    cases = read_cases(file)
    settings = UserSettings(tools=() if no_tools else None)
    identity = [config.spec(settings), no_tools, [tool.name for tool in config.own_tools], str(cases)]
    identity += [str(config.folder), str(config.limits)]
    folder = data_home() / "evals" / hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:12]
    if (folder / "report.json").exists():  # the last attempt finished, so this one starts afresh
        shutil.rmtree(folder)
    configs = [with_fixed_results(config, case, folder) for case in cases]
    scored: list[tuple[Case, Score, Path]] = []
    for number, (case, fixed) in enumerate(zip(cases, configs, strict=True), 1):
        path = folder / f"{number:03}.jsonl"
        # A workspace for each case keeps the user's memory and files out of the score, and the reverse.
        agent = fixed.agent(Workspace(folder / path.stem), settings, fallbacks=[])
        log = Log.load(path) if path.exists() else Log(path)
        if outage := put(agent, case, log, file.parent):
            note(f"{outage.detail}\n{number - 1} of {len(cases)} are done. The same command resumes.", "red")
            return False
        scored.append((case, result := score(case, log.events), path))
        note(f"{number}/{len(cases)} {'right' if result.right else 'WRONG'}  {case.question[:70]}")
    report = make_report(config.spec(settings), scored)
    (folder / "report.json").write_text(json.dumps(report, indent=2))
    print(json.dumps(report, indent=2) if as_json else inert(describe(report)))
    return True


def read_cases(file: Path) -> list[Case]:
    data = file.read_bytes()
    cases = []
    for number, line in enumerate(data.decode(json.detect_encoding(data)).split("\n"), 1):
        try:
            cases += [Case.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            flaw = error.errors()[0]
            raise ValueError(
                f"Line {number} of {file}: {'.'.join(map(str, flaw['loc']))} {flaw['msg']}. "
                'A line is like {"question": "What is 6 * 7?", "answer": "42", "tools": ["math_solver"]}.'
            ) from None
    if not cases:
        raise ValueError(f"{file} holds no questions.")
    return cases


def with_fixed_results(config: OwnerConfig, case: Case, folder: Path) -> OwnerConfig:
    """The model sees the real tool's declaration, and gets the case's result."""
    tools = config.all_tools(Workspace(folder))
    if unknown := case.results.keys() - tools.keys():
        raise ValueError(f"A question fixes the result of {', '.join(unknown)}, but there is no such tool.")
    fixed = [replace(tools[name], function=returning(result)) for name, result in case.results.items()]
    return replace(config, own_tools=[*config.own_tools, *fixed])


def returning(result: object) -> Callable[..., object]:
    return lambda **_: result


def put(agent: Agent, case: Case, log: Log, folder: Path) -> Stopped | None:
    """Ask whatever the log still lacks. Returns the outage that got in the way, if one did."""
    questions = [*case.earlier, case.question]
    if log.events and not is_settled(log):
        agent.resume_sync(log)
    while not log.events or is_settled(log):
        asked = len(history.of_type(UserMessage, log.scoped(None)))
        if asked == len(questions):
            return None
        files = [] if asked else [(folder / name).resolve() for name in case.attachments]
        agent.ask_sync(questions[asked], log, attachments=files)
    return history.of_type(Stopped, log.events)[-1]


def is_settled(log: Log) -> bool:
    last = log.scoped(None)[-1]
    return isinstance(last, Stopped) and not last.outage and last.reason != "cancelled"


def make_report(model: str, scored: Sequence[tuple[Case, Score, Path]]) -> Json:
    kinds = dict.fromkeys(case.kind for case, _, _ in scored if case.kind != "all")
    rows = {kind: total([result for case, result, _ in scored if case.kind == kind]) for kind in kinds}
    failures = [
        {"question": case.question, "expected": case.answer, "expected_tools": case.tools, "trace": str(path)}
        | result.model_dump(include={"right", "text", "ending", "tools"})
        for case, result, path in scored
        if not result.right or result.routed is False
    ]
    return {
        "model": model,
        "kinds": rows | {"all": total([result for _, result, _ in scored])},
        "failures": failures,
    }


def total(scores: Sequence[Score]) -> Json:
    summed = ("right", "calls", "valid_calls", "steps", "tokens", "seconds")
    return {
        "questions": len(scores),
        "routed": sum(bool(result.routed) for result in scores),
        "routable": sum(result.routed is not None for result in scores),
    } | {name: sum(getattr(result, name) for result in scores) for name in summed}


def route(tools: Sequence[str] | None) -> str:
    return "any route" if tools is None else ", ".join(tools) or "no tool"


def describe(report: Json) -> str:
    lines = []
    for failure in report["failures"]:
        lines += [
            f"{'Wrong tools' if failure['right'] else 'Wrong answer'}: {failure['question']}",
            f"  expected {' and '.join(failure['expected'])}, by {route(failure['expected_tools'])}",
            f"  got {failure['text'][:200] or failure['ending']!r}, by {route(failure['tools'])}",
            f"  glassloop show {failure['trace']}",
        ]
    table = [["kind", "right", "routing", "valid calls", "steps", "tokens", "seconds"]]
    for kind, row in report["kinds"].items():
        shares = [("right", "questions"), ("routed", "routable"), ("valid_calls", "calls")]
        sums = [f"{row[name]:,.0f}" for name in ("steps", "tokens", "seconds")]
        table.append([kind, *(f"{row[part]}/{row[whole]}" for part, whole in shares), *sums])
    return "\n".join(
        [*lines, "", report["model"], *("".join(f"{cell:<13}" for cell in row).rstrip() for row in table)]
    )
