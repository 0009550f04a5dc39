"""The report of `glassloop eval`: totals for each kind of question, and the questions that failed."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..events import Json
from .scoring import Case, Score

HEADINGS = ["kind", "right", "routing", "valid calls", "steps", "tokens", "seconds"]
COLUMN_WIDTH = 13
MAX_ANSWER_CHARS = 200


class ScoredCase(NamedTuple):
    case: Case
    score: Score
    log_path: Path


def make_report(model: str, scored: Sequence[ScoredCase]) -> Json:
    kinds = {}
    for kind in dict.fromkeys(each.case.kind for each in scored if each.case.kind != "all"):
        kinds[kind] = totals([each.score for each in scored if each.case.kind == kind])
    kinds["all"] = totals([each.score for each in scored])
    failures = [failure(each) for each in scored if not each.score.right or each.score.routed is False]
    return {"model": model, "kinds": kinds, "failures": failures}


def totals(scores: Sequence[Score]) -> Json:
    return {
        "questions": len(scores),
        "routed": sum(score.routed is True for score in scores),
        "routable": sum(score.routed is not None for score in scores),
        "right": sum(score.right for score in scores),
        "calls": sum(score.calls for score in scores),
        "valid_calls": sum(score.valid_calls for score in scores),
        "steps": sum(score.steps for score in scores),
        "tokens": sum(score.tokens for score in scores),
        "seconds": sum(score.seconds for score in scores),
    }


def failure(scored: ScoredCase) -> Json:
    return {
        "question": scored.case.question,
        "expected": scored.case.answer,
        "expected_tools": scored.case.tools,
        "trace": str(scored.log_path),
        "right": scored.score.right,
        "mistakes": scored.score.mistakes,
        "text": scored.score.text,
        "ending": scored.score.ending,
        "tools": scored.score.tools,
    }


def format_report(report: Json) -> str:
    lines = []
    for failed in report["failures"]:
        heading = "Wrong tools" if failed["right"] else "Wrong answer"
        answer = failed["text"][:MAX_ANSWER_CHARS] or failed["ending"]
        lines.append(f"{heading}: {failed['question']}")
        lines.append(f"  expected {' and '.join(failed['expected'])}, by {route(failed['expected_tools'])}")
        lines.append(f"  got {answer!r}, by {route(failed['tools'])}")
        lines += [f"  with the mistake {mistake}" for mistake in failed["mistakes"]]
        lines.append(f"  glassloop show {failed['trace']}")
    lines += ["", report["model"], format_row(HEADINGS)]
    for kind, total in report["kinds"].items():
        cells = [
            kind,
            f"{total['right']}/{total['questions']}",
            f"{total['routed']}/{total['routable']}",
            f"{total['valid_calls']}/{total['calls']}",
            f"{total['steps']:,}",
            f"{total['tokens']:,}",
            f"{total['seconds']:,.0f}",
        ]
        lines.append(format_row(cells))
    return "\n".join(lines)


def format_row(cells: Sequence[str]) -> str:
    return "".join(cell.ljust(COLUMN_WIDTH) for cell in cells).rstrip()


def route(tools: Sequence[str] | None) -> str:
    if tools is None:
        return "any route"
    return ", ".join(tools) or "no tool"
