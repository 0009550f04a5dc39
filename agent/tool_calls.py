"""Running the calls that the model asked for, so that each one ends with a result in the log.

A call that fails gets a result too, which says why. The model reads that, and can try something else.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from . import history
from .approvals import check_approval
from .events import Call, Event, Pending, Status, Stopped, ToolResult, ToolStarted
from .job import Job, current_call
from .log import Log, Unsaved
from .results.storing import error_result, explain_error, make_result
from .threads import call_without_blocking, is_stopping
from .tool import Report, Tool, ignore_progress

INTERRUPTED = (
    "The program ended while this call was running, so it may or may not have taken effect. "
    "It was not run again."
)
MAY_HAVE_EFFECT = "It had started, so it may still have taken effect. Check that before you call it again."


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
    obstacle = await reason_not_to_run(job, call)
    if isinstance(obstacle, Pending):
        return [obstacle]
    result = obstacle or await run_call(job, call)
    if isinstance(result, Stopped):  # the call is to a specialist, whose own calls are waiting
        return result.pending
    # This does nothing unless the call was to a specialist that left calls of its own open.
    close_open_calls(job.log, "Its specialist did not go on.", scope=call.id, if_started=INTERRUPTED)
    job.append(result)
    return []


async def run_call(job: Job, call: Call) -> ToolResult | Stopped:
    tool = job.tools[call.name]
    # Written before the tool runs, so that after a crash we know which calls may have had effects.
    job.append(ToolStarted(call_id=call.id, private=tool.private, repeatable=tool.repeatable))
    if not tool.repeatable:
        await job.log.sync()
    current_call.set((job, call))
    with job.log.showing_progress(call.id) as report:
        return await execute(tool, call, job.limits.tool_seconds, report)


async def reason_not_to_run(job: Job, call: Call) -> ToolResult | Pending | None:
    """A result that the call gets without running, or an approval that it needs. None if it may run."""
    this_step = history.this_step(job.events)
    tool = job.tools.get(call.name)
    if start_of(call, this_step) and not (tool and tool.repeatable):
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


async def execute(
    tool: Tool, call: Call, seconds: float, report: Report = ignore_progress
) -> ToolResult | Stopped:
    """Run the tool. Only `delegate` gives a `Stopped`, when its specialist is waiting for an approval."""
    try:
        async with asyncio.timeout(seconds if tool.timed else None) as timeout:
            output = await tool.run(call.arguments, report)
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
            advice = "Ask it for less." if tool.repeatable else MAY_HAVE_EFFECT
            return error_result(call.id, f"{tool.name} timed out after {seconds:g} seconds. {advice}")
        return error_result(call.id, explain_error(error))


def start_of(call: Call, events: Sequence[Event]) -> ToolStarted | None:
    starts = {start.call_id: start for start in history.of_type(ToolStarted, events)}
    return starts.get(call.id)


def close_open_calls(log: Log, why: str, scope: str | None = None, *, if_started: str | None = None) -> None:
    """Give every open call a "cancelled" result, since no vendor accepts a history with an unanswered call.

    With `if_started`, a call that had started gets that text instead, and the status "interrupted".
    """
    for call in history.open_calls(log.scoped(scope)):
        status: Status = "cancelled"
        output = why
        start = start_of(call, log.scoped(scope))
        if start and if_started:
            status, output = "interrupted", if_started
        elif start and not start.repeatable:
            output += f" {MAY_HAVE_EFFECT}"
        # If the call is to a specialist, the specialist's events have the call's id as their scope.
        close_open_calls(log, why, scope=call.id, if_started=if_started)
        if found := history.successful_results(log.scoped(call.id)):  # so that the work is not done twice
            output += f" Its specialist's results so far: {found}"
        with suppress(Unsaved):
            log.append(ToolResult(call_id=call.id, status=status, output=output), scope)
