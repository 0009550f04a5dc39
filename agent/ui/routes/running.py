"""Routes that start and stop runs. Each returns at once, with the conversation to follow."""

from typing import Literal

from fastapi import APIRouter

from ... import fork as forks
from ...agent import check_question
from ...events import Json, Record
from ...prompt import SYSTEM
from ...setup import Choices
from .asker import Who

router = APIRouter()


class Settings(Record):
    model: str = ""
    keys: dict[str, str] = {}
    system: str = SYSTEM
    tools: list[str] | None = None
    gated: list[str] = []

    @property
    def choices(self) -> Choices:
        keys = {vendor: key.strip() for vendor, key in self.keys.items() if key.strip()}
        return Choices(self.model.strip() or None, keys, self.system, self.tools, self.gated)


class Question(Settings):
    question: str
    conversation: str | None = None


class Decision(Settings):
    call_id: str
    granted: bool
    note: str = ""


class Edit(Settings):
    change: Literal["result", "arguments", "question", "model"]
    call_id: str = ""
    seq: int = -1
    text: str = ""


@router.post("/ask")
async def ask(visitor: Who, asked: Question) -> Json:
    earlier = visitor.open(asked.conversation) if asked.conversation else None
    log, _ = await visitor.ask(asked.question, asked.choices, earlier)
    return {"id": log.id}


@router.post("/conversations/{id}/resume")
async def resume(visitor: Who, id: str, settings: Settings) -> Json:
    log = visitor.open(id)
    await visitor.run(log, settings.choices, lambda agent: agent.resume(log))
    return {"id": id}


@router.post("/conversations/{id}/decide")
async def decide(visitor: Who, id: str, decision: Decision) -> Json:
    log = visitor.open(id)
    check_length(decision.note, visitor.site.longest_question)
    await visitor.run(
        log,
        decision.choices,
        lambda agent: agent.decide(log, decision.call_id, decision.granted, decision.note),
    )
    return {"id": id}


@router.post("/conversations/{id}/fork")
async def fork(visitor: Who, id: str, edit: Edit) -> Json:
    parent, folder = visitor.open(id), visitor.workspace.conversations
    check_length(edit.text, visitor.site.longest_question)
    match edit.change:
        case "result":
            log = forks.with_result(parent, edit.call_id, edit.text, folder)
        case "arguments":
            log = forks.with_arguments(parent, edit.call_id, forks.read_arguments(edit.text), folder)
        case "question":
            check_question(edit.text)
            log = forks.with_question(parent, edit.seq, edit.text, folder)
        case "model":
            log = forks.before_step(parent, edit.seq, folder)
    await visitor.run(log, edit.choices, lambda agent: agent.resume(log))
    return {"id": log.id}


@router.post("/conversations/{id}/stop")
async def stop(visitor: Who, id: str) -> None:
    await visitor.site.runs.stop(visitor.open(id))


def check_length(text: str, longest: int) -> None:
    if len(text) > longest:
        raise ValueError(f"The text has {len(text):,} characters, and the limit is {longest:,}.")
