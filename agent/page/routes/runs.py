"""Routes that start, stop and check runs.

A route that starts a run does not wait for it. It returns the conversation's id, and the browser then follows
that conversation through the routes in events.py.
"""

import asyncio
from typing import Literal

from fastapi import APIRouter, Request

from ...agent import check_length
from ...events import Approval, Json, Record
from ...log import Log
from ...log.attachments import check_attachment_count
from ...log.redaction import redact
from ...model import Fault, Sampling
from ...prompt import SYSTEM
from ...providers import provider_for
from ...providers.vendors import VENDORS, known_keys
from ...rerun import fork
from ...rerun.verify import nothing_checked, verify
from ...results.storing import MAX_RESULT_CHARS
from ...wiring.config import UserSettings
from ..errors import RequestRefused
from ..hosting import model_access
from ..visitor import Visitor
from .disconnects import cancel_on_disconnect
from .identity import CurrentVisitor

router = APIRouter()


class RunRequest(Sampling):
    """The settings that come with every request for a run. The server stores none of them."""

    model: str = ""
    keys: dict[str, str] = {}
    system: str = SYSTEM
    tools: list[str] | None = None
    gated: list[str] = []
    review: bool | None = None
    zone: str = ""

    def user_settings(self) -> UserSettings:
        return UserSettings(
            model=self.model.strip() or None,
            keys={vendor: key.strip() for vendor, key in self.keys.items() if key.strip()},
            system=self.system,
            tools=self.tools,
            gated=self.gated,
            review=self.review,
            sampling=Sampling(**self.model_dump(include=set(Sampling.model_fields))),
            zone=self.zone,
        )


class AskRequest(RunRequest):
    question: str
    conversation: str | None = None  # for a follow-up
    attachments: list[str] = []  # the ids of files that the visitor has stored


class DecideRequest(RunRequest):
    call_id: str
    granted: bool
    note: str = ""


class ForkRequest(RunRequest):
    change: Literal["result", "arguments", "question", "model"]
    call_id: str = ""  # the call whose result or arguments are changed
    seq: int = -1  # the question that is changed, or the request that goes to another model
    text: str = ""  # the new result, arguments or question


class ModelsRequest(Record):
    vendor: str
    key: str


@router.post("/ask")
async def ask(visitor: CurrentVisitor, body: AskRequest, request: Request) -> Json:
    earlier_log = None
    if body.conversation:
        earlier_log = await visitor.open_log(body.conversation)
    file_ids = list(dict.fromkeys(body.attachments))  # a file that is named twice is attached once
    check_attachment_count(len(file_ids))
    files = [visitor.find_file(file_id) for file_id in file_ids]
    settings = body.user_settings()
    preparing = visitor.prepare_question(body.question, settings, earlier_log, files)
    # Reading files takes long enough for a person to give up. A run, once started, outlives the request.
    question = await (cancel_on_disconnect(request, preparing) if files else preparing)
    log, _ = await visitor.ask(question, settings, earlier_log)
    return {"id": log.id}


@router.post("/conversations/{id}/resume")
async def resume(visitor: CurrentVisitor, id: str, body: RunRequest) -> Json:
    log = await visitor.open_log(id)
    await visitor.resume(log, body.user_settings())
    return {"id": id}


@router.post("/conversations/{id}/decide")
async def decide(visitor: CurrentVisitor, id: str, body: DecideRequest) -> Json:
    log = await visitor.open_log(id)
    decision = Approval(call_id=body.call_id, granted=body.granted, note=body.note)
    await visitor.decide(log, body.user_settings(), decision)
    return {"id": id}


@router.post("/conversations/{id}/fork")
async def fork_and_run(visitor: CurrentVisitor, id: str, body: ForkRequest) -> Json:
    max_chars = MAX_RESULT_CHARS if body.change == "result" else visitor.server.max_question_chars
    check_length(body.text, max_chars)
    parent = await visitor.open_log(id)
    log = await visitor.run_in_thread(make_fork, visitor, parent, body)
    # If the retried request asked for a last answer at a limit, the other model is asked for the same.
    at_limit = fork.limit_at(parent, body.seq) if body.change == "model" else None
    await visitor.resume(log, body.user_settings(), parent, at_limit)
    return {"id": log.id}


@router.post("/conversations/{id}/stop")
async def stop(visitor: CurrentVisitor, id: str) -> None:
    log = await visitor.open_log(id)
    await visitor.server.running_tasks.stop(log)


@router.post("/conversations/{id}/verify")
async def verify_calls(visitor: CurrentVisitor, id: str) -> Json:
    """Run a conversation's calls again, and say which results still hold."""
    log = await visitor.open_log(id)
    limits = visitor.server.config.limits
    visitor.count_check()
    try:
        async with visitor.lock("verifying"), asyncio.timeout(limits.seconds):
            checks = await verify(log, visitor.tools, limits.tool_seconds)
    except TimeoutError:
        message = (
            f"The check took over {limits.seconds:g} seconds. Export the log, and run glassloop verify on it."
        )
        raise RequestRefused(message, "limit") from None
    return {"checks": checks, "nothing_checked": nothing_checked(checks)}


@router.post("/models")
async def list_models(visitor: CurrentVisitor, body: ModelsRequest) -> Json:
    """List the models that a vendor offers to a key. On a private page, an empty key means the owner's."""
    key = body.key.strip()
    is_public = visitor.server.is_public
    if body.vendor not in VENDORS or (is_public and not key):
        raise ValueError("Paste a key first.")
    vendor = VENDORS[body.vendor]
    if is_public and model_access.is_owners_server(body.vendor):
        raise RequestRefused(f"This page cannot use a key of yours for {vendor.display_name}.", "key")
    visitor.count_check()
    spec = f"{body.vendor}:{vendor.models[0]}"
    try:
        provider = await visitor.run_in_thread(provider_for, spec, {body.vendor: key})
        return {"models": await provider.models()}
    except Fault as fault:
        raise RequestRefused(redact(fault.with_advice, known_keys([key])), "key") from None


def make_fork(visitor: Visitor, parent: Log, body: ForkRequest) -> Log:
    """Return a new conversation that copies `parent` up to the requested change."""
    folder = visitor.workspace.conversations
    match body.change:
        case "result":
            output = fork.read_result(parent, body.call_id, body.text)
            return fork.with_result(parent, body.call_id, output, folder, visitor.tools())
        case "arguments":
            return fork.with_arguments(parent, body.call_id, fork.read_arguments(body.text), folder)
        case "question":
            return fork.with_question(parent, body.seq, body.text, folder)
        case "model":
            return fork.before_step(parent, body.seq, folder)
