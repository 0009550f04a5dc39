"""One request to the model: recorded as sent, streamed into a draft, and tried again when that can help."""

import asyncio
import random
from collections.abc import Callable
from contextlib import aclosing
from functools import partial

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception

from . import history
from .events import Json, Purpose, Reply, Request, Retry
from .job import Job
from .log import Draft
from .log.pictures import with_pictures, with_placeholders
from .model import Fault, Prompt, Provider
from .splice import difference
from .threads import is_stopping

ATTEMPTS = {"wait": 5, "repeat": 3}
FIRST_WAIT_S = 1.0
LONGEST_WAIT_S = 90.0


async def request_reply(job: Job, prompt: Callable[[], Prompt], purpose: Purpose = "step") -> Reply:
    """Append a request and its reply. If a model will not answer, move to the next one."""
    resent = False
    while True:
        provider, *fallbacks = job.providers_left
        body = with_placeholders(provider.encode(asked := prompt()), job.log.pictures)
        splice = difference(job.log.last_body(job.scope), body)
        job.append(
            Request(model=provider.spec, purpose=purpose, resent=resent, splice=splice, sizes=asked.sizes())
        )
        try:
            reply = await send_with_retries(
                job, provider, with_pictures(job.log.last_body(job.scope), job.log.pictures), purpose
            )
        except Fault as fault:
            retry = Retry(attempt=1, status=fault.status, message=fault.message, wait_s=0, raw=fault.raw)
            if fault.remedy in ("wait", "switch") and fallbacks:
                job.append(retry.model_copy(update={"next_model": fallbacks[0].spec}))
                await prepare(job, fallbacks[0])
            elif fault.remedy == "drop_native" and not just_dropped_native(job):
                job.append(retry.model_copy(update={"drop_native": True}))
            else:
                raise
            resent = True
        else:
            calls = reply.calls if purpose == "step" else ()
            return job.append(reply.model_copy(update={"purpose": purpose, "calls": calls}))


def just_dropped_native(job: Job) -> bool:
    retries = history.of_type(Retry, history.since(job.events, history.is_step))
    return any(retry.drop_native for retry in retries)


async def send_with_retries(job: Job, provider: Provider, body: Json, purpose: Purpose) -> Reply:
    # The stream is lazy: a 429 surfaces on the first read, so the retry covers the whole read.
    retrying = AsyncRetrying(
        retry=retry_if_exception(lambda error: isinstance(error, Fault) and error.remedy in ATTEMPTS),
        wait=wait_before_retry,
        stop=should_give_up,
        before_sleep=partial(record_retry, job),
        reraise=True,
    )
    return await retrying(stream, job, provider, body, purpose)


def fault_of(state: RetryCallState) -> Fault:
    fault = state.outcome and state.outcome.exception()
    assert isinstance(fault, Fault)
    return fault


def wait_before_retry(state: RetryCallState) -> float:
    fault = fault_of(state)
    if fault.wait_s is not None:
        return fault.wait_s
    if fault.remedy == "repeat":
        return 0
    # Jitter keeps visitors who failed together from coming back together.
    return round(FIRST_WAIT_S * 2.0 ** (state.attempt_number - 1) * random.uniform(1, 1.25), 3)


def should_give_up(state: RetryCallState) -> bool:
    return state.attempt_number >= ATTEMPTS[fault_of(state).remedy] or state.upcoming_sleep > LONGEST_WAIT_S


def record_retry(job: Job, state: RetryCallState) -> None:
    fault = fault_of(state)
    job.append(
        Retry(
            attempt=state.attempt_number,
            status=fault.status,
            message=fault.message,
            wait_s=state.upcoming_sleep,
            raw=fault.raw,
        )
    )


async def stream(job: Job, provider: Provider, body: Json, purpose: Purpose) -> Reply:
    """One attempt. Its draft is withdrawn, so half an answer never passes for a whole."""
    clock, patience = asyncio.get_running_loop().time, job.limits.stall_seconds
    started, first_token_s = clock(), None
    draft = job.log.drafts[job.scope] = Draft()
    try:
        async with asyncio.timeout(patience) as silence, aclosing(provider.send(body)) as pieces:
            async for piece in pieces:
                silence.reschedule(clock() + patience)
                if first_token_s is None and (piece.text or piece.thinking or isinstance(piece, Reply)):
                    first_token_s = round(clock() - started, 3)
                if isinstance(piece, Reply):
                    return piece.model_copy(update={"model": provider.spec, "first_token_s": first_token_s})
                draft.text += "" if purpose == "summary" else piece.text
                draft.thinking += piece.thinking
                job.log.notify_followers()
    except TimeoutError:
        message = f"{provider.spec} sent nothing for {patience:g} seconds."
        raise Fault(message, "wait", "Try again later, or pick another model.") from None
    finally:
        if not is_stopping():  # then the words stay, for the record of the stop
            del job.log.drafts[job.scope]
    raise AssertionError(f"{provider.spec} ended its stream with neither a reply nor a fault")


async def prepare(job: Job, provider: Provider) -> None:
    def report(status: str) -> None:
        job.log.drafts[job.scope] = Draft(status=status)
        job.log.notify_followers()

    try:
        await provider.prepare(report)
    finally:
        job.log.drafts.pop(job.scope, None)
