"""Answering the model's calls: who may run, running them together, and closing what is left open."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from . import history
from .approvals import why_ask
from .events import Approval, Call, Event, Pending, Status, Stopped, ToolResult, ToolStarted
from .job import Job, current_call
from .log import Log, Unsaved
from .log.redaction import redact
from .results.storing import MAX_RESULT_CHARS, make_result
from .threads import call_without_blocking, is_stopping
from .tool import Tool

INTERRUPTED = (
    "The program ended while this call was running, so it may or may not have taken effect. "
    "It was not run again."
)
COPIED = (
    "This conversation was copied while this call was running, so its result is only in the original. "
    "It was not run again."
)
CHANGED = "What this call would do has changed since you were shown it. Look again."


async def answer_calls(job: Job, calls: Sequence[Call]) -> list[Pending]:
    """Run the permitted calls together, and return those that wait for a person."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(answer_call(job, call)) for call in calls]
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return [pending for task in tasks for pending in task.result()]


async def answer_call(job: Job, call: Call) -> Sequence[Pending]:
    outcome = await obstacle(job, call)
    if not outcome:
        tool = job.tools[call.name]
        # Written before the effect, so that after a crash we know which calls may have had one.
        job.append(ToolStarted(call_id=call.id, private=tool.private, repeatable=tool.repeatable))
        if not tool.repeatable:
            await job.log.sync()
        current_call.set((job, call))
        outcome = await execute(tool, call, job.limits.tool_seconds)
    match outcome:
        case Pending():
            return [outcome]
        case Stopped():
            return outcome.pending
        case ToolResult():
            close_open_calls(job.log, "Its specialist did not go on.", "interrupted", scope=call.id)
            job.append(outcome)
            return []


async def obstacle(job: Job, call: Call) -> ToolResult | Pending | Stopped | None:
    """Why a call cannot run now, if anything stands in its way."""
    batch = history.since(job.events, history.is_step)
    tool = job.tools.get(call.name)
    if was_started(batch, call) and not (tool and tool.repeatable):
        return ToolResult(call_id=call.id, status="interrupted", output=INTERRUPTED)
    held, decision = history.approval_state(batch, call.id)
    if decision and not decision.granted:
        note = f" Their note: {decision.note}" if decision.note else ""
        return ToolResult(call_id=call.id, status="denied", output=f"The user denied this call.{note}")
    if not tool:
        offered = ", ".join(other.name for other in job.offered) or "none"
        return failure(call, f"There is no tool named {call.name}. The tools are: {offered}.")
    if call.problem:
        return failure(call, call.problem)
    # A call that has been held stays held, even if the run resumes with other settings.
    if not (why := held.why if held else why_ask(job.log.events, tool, call)):
        return None
    try:  # nobody is asked to approve a call that could only fail
        arguments = tool.validate(call.arguments)
        preview = await call_without_blocking(tool.preview, **arguments) if tool.preview else ""
    except Exception as error:
        return failure(call, explain(error))
    if decision and (not held or redact(held.preview, job.log.keys) == redact(preview, job.log.keys)):
        return None
    if job.approve_all:
        job.append(Approval(call_id=call.id, granted=True, note="Approved in advance."))
        return None
    return Pending(call_id=call.id, why=CHANGED if decision else why, preview=preview)


def was_started(events: Sequence[Event], call: Call) -> bool:
    return any(started.call_id == call.id for started in history.of_type(ToolStarted, events))


def close_open_calls(log: Log, why: str, started: Status = "cancelled", scope: str | None = None) -> None:
    """Give every open call a result: no vendor accepts a history with an unanswered call."""
    for call in history.open_calls(log.scoped(scope)):
        close_open_calls(log, why, started, scope=call.id)
        status = started if was_started(log.scoped(scope), call) else "cancelled"
        output = INTERRUPTED if status == "interrupted" and why != COPIED else why
        if found := history.findings(log.scoped(call.id)):  # so that a specialist's work is not done twice
            output += f" Its specialist's results so far: {found}"
        with suppress(Unsaved):
            log.append(ToolResult(call_id=call.id, status=status, output=output), scope)


async def execute(tool: Tool, call: Call, seconds: float) -> ToolResult | Stopped:
    """A `Stopped` comes from a specialist who is waiting for a person."""
    try:
        async with asyncio.timeout(seconds if tool.timed else None) as limit:
            output = await tool.run(call.arguments)
    except Unsaved:
        raise
    except (Exception, SystemExit, asyncio.CancelledError) as error:
        if is_stopping():
            raise asyncio.CancelledError from None  # the run is stopping, whatever the tool made of that
        if limit.expired():
            return failure(call, f"{tool.name} timed out after {seconds:g} seconds. Ask it for less.")
        return failure(call, explain(error))
    if isinstance(output, Stopped):
        return output
    try:
        result: ToolResult = await call_without_blocking(make_result, call.id, output, tool.describe)
    except ValueError as error:
        return failure(call, explain(error))
    return result


def failure(call: Call, why: str) -> ToolResult:
    return ToolResult(call_id=call.id, status="error", output=why[:MAX_RESULT_CHARS])


def explain(error: BaseException) -> str:
    """A ValueError is a refusal, written for the model. Anything else needs its type to make sense."""
    return str(error) if type(error) is ValueError and str(error) else f"{type(error).__name__}: {error}"
