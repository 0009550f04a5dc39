"""Running the calls that the model asked for, so that each one ends with a result in the log.

A call that fails gets a result too, which says why. The model reads that, and can try something else.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from . import history
from .approvals import check_approval
from .events import Call, Event, Pending, Stopped, ToolResult, ToolStarted
from .job import Job, current_call
from .log import Log, Unsaved
from .results.storing import error_result, explain_error, make_result
from .threads import call_without_blocking, is_stopping
from .tool import Tool

INTERRUPTED = (
    "The program ended while this call was running, so it may or may not have taken effect. "
    "It was not run again."
)


async def answer_calls(job: Job, calls: Sequence[Call]) -> list[Pending]:
    """Run the calls in parallel, and return those that are waiting for a person's approval."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(answer_call(job, call)) for call in calls]
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return [pending for task in tasks for pending in task.result()]


async def answer_call(job: Job, call: Call) -> Sequence[Pending]:
    """Append the call's result, or return what must be approved first."""
    outcome: ToolResult | Pending | Stopped | None = await reason_not_to_run(job, call)
    if outcome is None:
        tool = job.tools[call.name]
        # Written before the tool runs, so that after a crash we know which calls may have had effects.
        job.append(ToolStarted(call_id=call.id, private=tool.private, repeatable=tool.repeatable))
        if not tool.repeatable:
            await job.log.sync()
        current_call.set((job, call))
        outcome = await execute(tool, call, job.limits.tool_seconds)

    match outcome:
        case ToolResult():
            close_open_calls(job.log, "Its specialist did not go on.", call.id, if_started=INTERRUPTED)
            job.append(outcome)
            return []
        case Pending():
            return [outcome]
        case Stopped():  # the call is to a specialist, whose own calls are waiting
            return outcome.pending


async def reason_not_to_run(job: Job, call: Call) -> ToolResult | Pending | None:
    """A result that the call gets without running, or an approval that it needs. None if it may run."""
    this_step = history.since(job.events, history.is_step)
    tool = job.tools.get(call.name)
    if was_started(this_step, call) and not (tool and tool.repeatable):
        return ToolResult(call_id=call.id, status="interrupted", output=INTERRUPTED)
    _, decision = history.approval_state(this_step, call.id)
    if decision and not decision.granted:
        note = f" Their note: {decision.note}" if decision.note else ""
        return ToolResult(call_id=call.id, status="denied", output=f"The user denied this call.{note}")
    if not tool:
        offered = ", ".join(other.name for other in job.offered_tools()) or "none"
        return error_result(call.id, f"There is no tool named {call.name}. The tools are: {offered}.")
    if call.problem:
        return error_result(call.id, call.problem)
    return await check_approval(job, tool, call)


async def execute(tool: Tool, call: Call, seconds: float) -> ToolResult | Stopped:
    """Run the tool. Only `delegate` gives a `Stopped`, when its specialist is waiting for an approval."""
    try:
        async with asyncio.timeout(seconds if tool.timed else None) as timeout:
            output = await tool.run(call.arguments)
        if isinstance(output, Stopped):
            return output
        result: ToolResult = await call_without_blocking(make_result, call.id, output, tool.describe)
        return result
    except Unsaved:  # the disk is full, which ends the run
        raise
    except (Exception, SystemExit, asyncio.CancelledError) as error:
        if is_stopping():  # the run was cancelled, even if the tool turned that into another exception
            raise asyncio.CancelledError from None
        if timeout.expired():
            return error_result(call.id, f"{tool.name} timed out after {seconds:g} seconds. Ask it for less.")
        return error_result(call.id, explain_error(error))


def was_started(events: Sequence[Event], call: Call) -> bool:
    return any(started.call_id == call.id for started in history.of_type(ToolStarted, events))


def close_open_calls(log: Log, why: str, scope: str | None = None, *, if_started: str | None = None) -> None:
    """Give every open call a "cancelled" result, since no vendor accepts a history with an unanswered call.

    With `if_started`, a call that had started gets that text instead, and the status "interrupted".
    """
    for call in history.open_calls(log.scoped(scope)):
        close_open_calls(log, why, call.id, if_started=if_started)  # its specialist's calls, if it has one
        result = ToolResult(call_id=call.id, status="cancelled", output=why)
        if if_started and was_started(log.scoped(scope), call):
            result = ToolResult(call_id=call.id, status="interrupted", output=if_started)
        if found := history.successful_results(log.scoped(call.id)):  # so that the work is not done twice
            output = f"{result.output} Its specialist's results so far: {found}"
            result = result.model_copy(update={"output": output})
        with suppress(Unsaved):
            log.append(result, scope)
