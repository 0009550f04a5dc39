"""Routes that start, stop and check runs. One that starts a run returns at once, with what to follow."""

import asyncio
from pathlib import Path
from typing import Literal

from fastapi import APIRouter

from ...agent import check_length
from ...events import Approval, Json, Record
from ...log import Log
from ...log.redaction import redact
from ...model import Fault, Sampling
from ...prompt import SYSTEM
from ...providers import provider_for
from ...rerun import fork as forks
from ...rerun.verify import verify
from ...results.storing import MAX_RESULT_CHARS
from ...vendors import VENDORS, known_keys
from ...wiring.config import UserSettings
from ...wiring.workspace import Workspace
from ..public import is_owners_server
from ..refusals import Refusal
from ..site import Visitor
from .who import Who

router = APIRouter()


class Settings(Sampling):
    model: str = ""
    keys: dict[str, str] = {}
    system: str = SYSTEM
    tools: list[str] | None = None
    gated: list[str] = []
    review: bool | None = None
    zone: str = ""

    @property
    def chosen(self) -> UserSettings:
        keys = {vendor: key.strip() for vendor, key in self.keys.items() if key.strip()}
        sampling = Sampling(**self.model_dump(include=set(Sampling.model_fields)))
        model = self.model.strip() or None
        return UserSettings(
            model, keys, self.system, self.tools, self.gated, self.review, sampling, self.zone
        )


class Key(Record):
    vendor: str
    key: str


class Asked(Settings):
    question: str
    conversation: str | None = None
    attachments: list[str] = []  # the names of files that the visitor has uploaded

    def files(self, workspace: Workspace) -> list[Path]:
        """A name is looked up among the files, and never used as a path."""
        stored = {path.relative_to(workspace.files).as_posix(): path for path in workspace.stored_files()}
        if missing := [name for name in self.attachments if name not in stored]:
            raise ValueError(f"{missing[0]} is no longer among your files. Attach it again.")
        return [stored[name] for name in dict.fromkeys(self.attachments)]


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
    files = await visitor.in_turn(asked.files, visitor.workspace) if asked.attachments else []
    log, _ = await visitor.ask(asked.question, asked.chosen, earlier, files)
    return {"id": log.id}


@router.post("/conversations/{id}/resume")
async def resume(visitor: Who, id: str, settings: Settings) -> Json:
    log = await visitor.open(id)
    await visitor.run(log, settings.chosen, lambda agent: agent.resume(log))
    return {"id": id}


@router.post("/conversations/{id}/decide")
async def decide(visitor: Who, id: str, decision: Decision) -> Json:
    approval = Approval(call_id=decision.call_id, granted=decision.granted, note=decision.note)
    await visitor.decide(await visitor.open(id), decision.chosen, approval)
    return {"id": id}


@router.post("/conversations/{id}/fork")
async def fork(visitor: Who, id: str, edit: Edit) -> Json:
    check_length(edit.text, MAX_RESULT_CHARS if edit.change == "result" else visitor.site.longest_question)
    parent = await visitor.open(id)
    log = await visitor.in_turn(edit.fork, parent, visitor)
    limit = forks.limit_at(parent, edit.seq) if edit.change == "model" else None
    await visitor.run(log, edit.chosen, lambda agent: agent.resume(log, at_limit=limit), parent)
    return {"id": log.id}


@router.post("/conversations/{id}/stop")
async def stop(visitor: Who, id: str) -> None:
    await visitor.site.runs.stop(await visitor.open(id))


@router.post("/conversations/{id}/verify")
async def verify_calls(visitor: Who, id: str) -> Json:
    log, limits = await visitor.open(id), visitor.site.config.limits
    visitor.admit_check()
    try:
        async with visitor.turn_at("verifying"), asyncio.timeout(limits.seconds):
            return {"checks": await verify(log, visitor.tools(), limits.tool_seconds)}
    except TimeoutError:
        why = (
            f"The check took over {limits.seconds:g} seconds. Export the log, and run glassloop verify on it."
        )
        raise Refusal(why, "limit") from None


@router.post("/models")
async def models(visitor: Who, given: Key) -> Json:
    """What a vendor offers to a pasted key. With none, the SDK uses the owner's."""
    key = given.key.strip()
    if given.vendor not in VENDORS or (visitor.site.quota and not key):
        raise ValueError("Paste a key first.")
    if visitor.site.quota and is_owners_server(given.vendor):
        raise Refusal(f"This page cannot use a key of yours for {VENDORS[given.vendor].title}.", "key")
    visitor.admit_check()
    spec = f"{given.vendor}:{VENDORS[given.vendor].models[0]}"
    try:
        return {"models": await (await visitor.in_turn(provider_for, spec, {given.vendor: key})).models()}
    except Fault as fault:
        raise Refusal(redact(fault.with_advice, known_keys([key])), "key") from None
