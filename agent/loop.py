"""The agent loop. It keeps no state: each pass asks the log what comes next, and appends what happened.

That is why a follow-up, an approval, a resume after a crash and a fork all work the same way:
append something to the log, then run the loop.
"""

import asyncio
from contextlib import suppress
from dataclasses import replace

from . import context, history, review
from .events import Approval, Started, Stopped, now
from .job import Job
from .log import Draft, Unsaved
from .model import Fault, Prompt
from .model_requests import prepare, request_reply
from .prompt import with_note
from .tool_calls import answer_calls, close_open_calls

WRAP_UP = "The budget is spent, so call no more tools. Give your best answer so far, and say what is missing."
WRAP_UP_SECONDS = 20


async def loop(job: Job) -> Stopped:
    """Work until there is a reason to stop, and return it."""
    while True:
        if calls := history.open_calls(job.events):  # the model asked for tools
            if waiting := await answer_calls(job, calls):
                return Stopped(reason="approval", detail=waiting[0].why, pending=tuple(waiting))
        elif answer := history.final_answer(job.events):
            if not review.is_due(job):
                return review.ending(job, answer)
            await review.check(job, answer)  # which may send it back
        elif limit := history.stuck(job.events) or history.over_budget(job.run_events, job.limits):
            return limit
        elif context.is_too_large(job):
            await context.summarise(job)
        else:
            await take_step(job)  # ask the model


async def take_step(job: Job) -> None:
    try:
        await request_reply(job, job.prompt)
    except Fault as fault:
        if fault.remedy != "summarise" or not context.can_summarise(job):
            raise
        await context.summarise(job)  # the model's window is smaller than the configured one


async def run(job: Job, at_limit: Stopped | None = None) -> Stopped:
    """One run of the loop, from `started` to `stopped`. However it ends, no call is left unanswered."""
    try:
        job.append(Started(model=job.providers[0].spec, limits=job.limits))
        if history.of_type(Approval, job.log.events[-2:]):
            await job.log.sync()  # an approval must survive a power cut before its call runs
        await prepare(job, job.providers[0])
        ending = at_limit or await within_time(job)  # `at_limit` retries only a last answer
        if ending.reason in ("steps", "tokens", "time"):
            await wrap_up(job)
    except Fault as fault:
        ending = stopped_by(fault)
    except Unsaved as error:
        ending = Stopped(reason="error", detail=str(error), outage=True)
    except asyncio.CancelledError:
        finish(job, Stopped(reason="cancelled", detail="You stopped the run."))
        raise
    except Exception as bug:
        finish(job, Stopped(reason="error", detail="glassloop hit a bug of its own.", raw=repr(bug)))
        raise
    return finish(job, ending)


async def within_time(job: Job) -> Stopped:
    try:
        async with asyncio.timeout(job.limits.seconds):
            return await loop(job)
    except TimeoutError:
        return Stopped(reason="time", detail=f"The run reached its limit of {job.limits.seconds:g} seconds.")


async def wrap_up(job: Job) -> None:
    """Ask once more, with tools off, for the best answer so far. The run ends the same way without one."""
    close_open_calls(job.log, "The run reached a limit before this call finished.")

    def last_prompt() -> Prompt:
        usual = job.prompt()
        return replace(usual, messages=with_note(usual.messages, WRAP_UP), allow_calls=False)

    if history.last_step(job.events):
        with suppress(Fault, TimeoutError):
            async with asyncio.timeout(min(WRAP_UP_SECONDS, job.limits.seconds)):
                answer = await request_reply(job, last_prompt, "wrap_up")
                if review.is_due(job):
                    await review.check(job, answer)


def stopped_by(fault: Fault) -> Stopped:
    refused = fault.remedy in ("reword", "summarise")
    return Stopped(
        reason="error", detail=fault.with_advice, raw=fault.raw, outage=fault.outage, refused=refused
    )


def finish(job: Job, ending: Stopped) -> Stopped:
    if ending.reason != "approval":
        close_open_calls(job.log, "The run stopped before this call finished.")
    draft = job.log.drafts.pop(None, Draft())  # the words so far of the main agent, whose scope is None
    with suppress(Unsaved):  # a full disk still leaves the event in memory
        job.append(ending.model_copy(update={"at": now(), "partial": draft.text}))
    return history.of_type(Stopped, job.events[-1:])[0]
