"""The agent loop. It keeps no state: each pass asks the log what comes next, and appends what happened.

That is why a follow-up, an approval and a fork all work the same way: append something to the log, then run
the loop. To resume after a crash, just run the loop.
"""

import asyncio
from contextlib import suppress
from dataclasses import replace

from . import context, history, review
from .events import Approval, Started, Stopped, now
from .job import Job
from .log import Draft, Unsaved
from .model import Fault, Prompt
from .model_requests import prepare_provider, request_reply
from .prompt import with_note
from .tool_calls import answer_calls, close_open_calls

WRAP_UP = "The budget is spent, so call no more tools. Give your best answer so far, and say what is missing."
WRAP_UP_SECONDS = 20
SHUT_DOWN = "The server was shut down before the run finished."  # a server cancels its runs with this message


async def loop(job: Job) -> Stopped:
    """Work until there is a reason to stop, and return it."""
    while True:
        if calls := history.open_calls(job.events):  # the model asked for tools
            waiting = await answer_calls(job, calls)
            if waiting:  # some calls need a person's approval
                return Stopped(reason="approval", detail=waiting[0].why, pending=tuple(waiting))
        elif answer := history.final_answer(job.events):  # the model answered
            if not review.is_due(job):
                return review.ending_for(job, answer)
            await review.check(job, answer)  # may send the answer back to the model
        elif stop := reason_to_stop(job):  # the model is stuck, or the budget is spent
            return stop
        elif context.is_too_large(job):
            await context.summarise(job)
        else:
            await take_step(job)  # ask the model what to do next


def reason_to_stop(job: Job) -> Stopped | None:
    return history.stop_if_stuck(job.events) or history.stop_if_over_budget(job.run_events, job.limits)


async def take_step(job: Job) -> None:
    try:
        await request_reply(job, make_prompt=job.prompt)
    except Fault as fault:
        # The model's context window can be smaller than the configured limit.
        if fault.remedy == "summarise" and context.can_summarise(job):
            await context.summarise(job)
        else:
            raise


async def run(job: Job, at_limit: Stopped | None = None) -> Stopped:
    """Run the loop once, between a `Started` event and a `Stopped` event, whatever goes wrong.

    `at_limit` is for a fork that retries the last request of a run that reached a limit. The loop is then
    skipped, and the model is only asked for its best answer so far.
    """
    try:
        follows_approval = bool(job.log.events) and isinstance(job.log.events[-1], Approval)
        model = job.providers[0]
        job.append(Started(model=model.spec, limits=model.fit_limits(job.chosen_limits)))
        if follows_approval:
            await job.log.sync()  # an approval must survive a power cut before its call runs
        await prepare_provider(job, model)
        ending = at_limit or await loop_with_time_limit(job)
        if ending.reason in ("steps", "tokens", "time"):
            await wrap_up(job)
    except Fault as fault:
        ending = ending_for_fault(fault)
    except Unsaved as error:  # the disk refused a write
        ending = Stopped(reason="error", detail=str(error), outage=True)
    except asyncio.CancelledError as cancellation:
        detail = SHUT_DOWN if SHUT_DOWN in cancellation.args else "You stopped the run."
        record_ending(job, Stopped(reason="cancelled", detail=detail))
        raise
    except Exception as bug:
        record_ending(job, Stopped(reason="error", detail="glassloop hit a bug of its own.", raw=repr(bug)))
        raise
    return record_ending(job, ending)


async def loop_with_time_limit(job: Job) -> Stopped:
    try:
        async with asyncio.timeout(job.limits.seconds):
            return await loop(job)
    except TimeoutError:
        return Stopped(reason="time", detail=f"The run reached its limit of {job.limits.seconds:g} seconds.")


async def wrap_up(job: Job) -> None:
    """Ask once more, with tools off, for the best answer so far. If that fails, the run ends without one."""
    close_open_calls(job.log, "The run reached a limit before this call finished.")
    if not history.last_step(job.events):
        return

    def last_prompt() -> Prompt:
        usual = job.prompt()
        return replace(usual, messages=with_note(usual.messages, WRAP_UP), allow_calls=False)

    with suppress(Fault, TimeoutError):
        async with asyncio.timeout(min(WRAP_UP_SECONDS, job.limits.seconds)):
            answer = await request_reply(job, last_prompt, "wrap_up")
            if review.is_due(job):
                await review.check(job, answer)


def ending_for_fault(fault: Fault) -> Stopped:
    refused = fault.remedy in ("reword", "summarise")
    return Stopped(
        reason="error", detail=fault.with_advice, raw=fault.raw, outage=fault.outage, refused=refused
    )


def record_ending(job: Job, ending: Stopped) -> Stopped:
    """Append the `Stopped` event, with any half-written reply, and return it as it was stored."""
    if ending.reason != "approval":
        close_open_calls(job.log, "The run stopped before this call finished.")
    draft = job.log.drafts.pop(job.scope, Draft())
    partial = "" if ending.refused else draft.text  # text that the vendor blocked is not kept
    with suppress(Unsaved):  # on a full disk, the event is still added in memory
        job.append(ending.model_copy(update={"at": now(), "partial": partial}))
    return history.of_type(Stopped, job.events)[-1]
