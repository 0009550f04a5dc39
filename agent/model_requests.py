"""Sending one request to the model: recording it, streaming the reply, and retrying or changing model.

A failure is handled at one of three levels. `send_with_retries` sends the same body again. If that cannot
help, `request_reply` encodes a new body, for a fallback model or without the parts that were refused. If the
history is too long, `loop.take_step` has it summarised.
"""

import asyncio
import random
from collections.abc import Callable
from contextlib import aclosing
from functools import partial

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception

from . import history, splice
from .events import Json, Purpose, Reply, Request, Retry
from .job import Job
from .log import Draft
from .log.pictures import with_pictures, with_placeholders
from .model import Fault, Prompt, Provider
from .results.citations import draft_without_markers, without_markers

MAX_ATTEMPTS = {"wait": 5, "repeat": 3}  # with the same body, by the fault's remedy
FIRST_WAIT_S = 1.0
MAX_WAIT_S = 90.0


async def request_reply(job: Job, make_prompt: Callable[[], Prompt], purpose: Purpose = "step") -> Reply:
    """Append a request and its reply. If a model will not answer, move on to the next fallback."""
    resent = False
    while True:
        provider, *fallbacks = job.providers_left()
        body = record_request(job, provider, make_prompt(), purpose, resent)
        try:
            reply = await send_with_retries(job, provider, body, purpose)
        except Fault as fault:
            retry = Retry(attempt=1, status=fault.status, message=fault.message, wait_s=0, raw=fault.raw)
            if fault.remedy in ("wait", "switch") and fallbacks:
                limits = fallbacks[0].fit_limits(job.chosen_limits)
                job.append(retry.model_copy(update={"next_model": fallbacks[0].spec, "limits": limits}))
                await prepare_provider(job, fallbacks[0])
            elif fault.remedy == "drop_native" and not has_dropped_native_this_step(job):
                job.append(retry.model_copy(update={"drop_native": True}))
            elif fault.remedy == "encode_again":
                job.append(retry)
            else:
                raise
            resent = True
        else:
            calls = reply.calls if purpose == "step" else ()  # a summary or a last answer may not call tools
            if may_cite(job) and purpose != "summary":
                reply = without_markers(reply)
            return job.append(reply.model_copy(update={"purpose": purpose, "calls": calls}))


def may_cite(job: Job) -> bool:
    """Whether a [^1] in a reply to the user is a citation. Before there is any result, it is only text."""
    return job.scope is None and bool(history.finished_calls(job.events))


def record_request(job: Job, provider: Provider, prompt: Prompt, purpose: Purpose, resent: bool) -> Json:
    """Encode the prompt, append it to the log, and return the body to send."""
    # To keep the log small, it stores a placeholder for each picture, and only what changed since last time.
    body = with_placeholders(provider.encode(prompt), job.log.pictures)
    changes = splice.difference(job.log.last_body(job.scope), body)
    job.append(
        Request(model=provider.spec, purpose=purpose, resent=resent, splice=changes, sizes=prompt.sizes())
    )
    # The body is read back from the log, so that what is sent is what the trace shows, with keys hidden.
    return with_pictures(job.log.last_body(job.scope), job.log.pictures)


def has_dropped_native_this_step(job: Job) -> bool:
    retries = history.of_type(Retry, history.this_step(job.events))
    return any(retry.drop_native for retry in retries)


async def send_with_retries(job: Job, provider: Provider, body: Json, purpose: Purpose) -> Reply:
    # The stream is lazy: a 429 surfaces on the first read, so the retry covers the whole read.
    retrying = AsyncRetrying(
        retry=retry_if_exception(lambda error: isinstance(error, Fault) and error.remedy in MAX_ATTEMPTS),
        wait=seconds_before_retry,
        stop=should_give_up,
        before_sleep=partial(record_retry, job),
        reraise=True,
    )
    return await retrying(stream_reply, job, provider, body, purpose)


async def stream_reply(job: Job, provider: Provider, body: Json, purpose: Purpose) -> Reply:
    """Make one attempt. The text so far is a draft beside the log.

    A draft that is cut off stays until the next attempt. If there is none, the `Stopped` event keeps it.
    """
    clock = asyncio.get_running_loop().time
    stall_seconds = job.limits.stall_seconds
    started = clock()
    first_token_s = None
    text = ""
    has_markers = may_cite(job)
    draft = job.log.drafts[job.scope] = Draft()
    try:
        async with asyncio.timeout(stall_seconds) as timeout, aclosing(provider.send(body)) as pieces:
            async for piece in pieces:
                timeout.reschedule(clock() + stall_seconds)
                if first_token_s is None and (piece.text or piece.thinking or isinstance(piece, Reply)):
                    first_token_s = round(clock() - started, 3)
                if isinstance(piece, Reply):
                    del job.log.drafts[job.scope]
                    return piece.model_copy(update={"model": provider.spec, "first_token_s": first_token_s})
                text += piece.text
                if purpose != "summary":  # the user would take a summary for the answer
                    draft.text = draft_without_markers(text) if has_markers else text
                draft.thinking += piece.thinking
                job.log.notify_followers()
    except TimeoutError:
        message = f"{provider.spec} sent nothing for {stall_seconds:g} seconds."
        raise Fault(message, "wait", "Try again later, or pick another model.") from None
    raise AssertionError(f"{provider.spec} ended its stream with neither a reply nor a fault")


def fault_of(state: RetryCallState) -> Fault:
    assert state.outcome
    fault = state.outcome.exception()
    assert isinstance(fault, Fault)
    return fault


def seconds_before_retry(state: RetryCallState) -> float:
    fault = fault_of(state)
    if fault.wait_s is not None:
        return fault.wait_s
    if fault.remedy == "repeat":
        return 0
    backoff = FIRST_WAIT_S * 2.0 ** (state.attempt_number - 1)
    # A random part keeps requests that failed together from all being sent again at the same moment.
    return round(backoff * random.uniform(1, 1.25), 3)


def should_give_up(state: RetryCallState) -> bool:
    max_attempts = MAX_ATTEMPTS[fault_of(state).remedy]
    return state.attempt_number >= max_attempts or state.upcoming_sleep > MAX_WAIT_S


def record_retry(job: Job, state: RetryCallState) -> None:
    fault = fault_of(state)
    attempt, wait_s = state.attempt_number, state.upcoming_sleep
    job.log.drafts.pop(job.scope, None)
    job.append(
        Retry(attempt=attempt, status=fault.status, message=fault.message, wait_s=wait_s, raw=fault.raw)
    )


async def prepare_provider(job: Job, provider: Provider) -> None:
    """Let a provider do slow set-up, such as downloading a model, and show its progress."""

    def report(status: str) -> None:
        job.log.drafts[job.scope] = Draft(status=status)
        job.log.notify_followers()

    try:
        await provider.prepare(report)
    finally:
        job.log.drafts.pop(job.scope, None)
