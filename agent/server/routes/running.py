"""Routes that start and stop runs. Each returns at once, with the conversation to follow."""

from typing import Literal

from fastapi import APIRouter

from ... import fork as forks
from ...agent import check_length
from ...events import Json, Record
from ...log import Log
from ...prompt import SYSTEM
from ...results import LONGEST_RESULT
from ...threads import call_anywhere
from ...wiring.config import UserSettings
from ..site import Visitor
from .who import Who

router = APIRouter()


class Settings(Record):
    model: str = ""
    keys: dict[str, str] = {}
    system: str = SYSTEM
    tools: list[str] | None = None
    gated: list[str] = []

    @property
    def chosen(self) -> UserSettings:
        keys = {vendor: key.strip() for vendor, key in self.keys.items() if key.strip()}
        return UserSettings(self.model.strip() or None, keys, self.system, self.tools, self.gated)


class Asked(Settings):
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

    def fork(self, parent: Log, visitor: Visitor) -> Log:
        folder = visitor.workspace.conversations
        match self.change:
            case "result":
                output = forks.read_result(parent, self.call_id, self.text)
                return forks.with_result(parent, self.call_id, output, folder, visitor.tools())
            case "arguments":
                return forks.with_arguments(parent, self.call_id, forks.read_arguments(self.text), folder)
            case "question":
                return forks.with_question(parent, self.seq, self.text, folder)
            case "model":
                return forks.before_step(parent, self.seq, folder)


@router.post("/ask")
async def ask(visitor: Who, asked: Asked) -> Json:
    earlier = await visitor.open(asked.conversation) if asked.conversation else None
    log, _ = await visitor.ask(asked.question, asked.chosen, earlier)
    return {"id": log.id}


@router.post("/conversations/{id}/resume")
async def resume(visitor: Who, id: str, settings: Settings) -> Json:
    log = await visitor.open(id)
    await visitor.run(log, settings.chosen, lambda agent: agent.resume(log))
    return {"id": id}


@router.post("/conversations/{id}/decide")
async def decide(visitor: Who, id: str, decision: Decision) -> Json:
    log = await visitor.open(id)
    check_length(decision.note, visitor.site.longest_question, "note")
    await visitor.run(
        log,
        decision.chosen,
        lambda agent: agent.decide(log, decision.call_id, decision.granted, decision.note),
    )
    return {"id": id}


@router.post("/conversations/{id}/fork")
async def fork(visitor: Who, id: str, edit: Edit) -> Json:
    check_length(edit.text, LONGEST_RESULT if edit.change == "result" else visitor.site.longest_question)
    log = await call_anywhere(edit.fork, await visitor.open(id), visitor)
    await visitor.run(log, edit.chosen, lambda agent: agent.resume(log))
    return {"id": log.id}


@router.post("/conversations/{id}/stop")
async def stop(visitor: Who, id: str) -> None:
    await visitor.site.runs.stop(await visitor.open(id))
