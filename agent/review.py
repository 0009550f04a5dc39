"""Checking an answer before it stands. What is wrong goes back to the model, and what is sound does not."""

import re

from pydantic import BaseModel, ValidationError

from . import history
from .events import Reply, Review, Stopped
from .job import Job
from .threads import call_without_blocking

CUT_OFF = "The answer was cut off at the model's output limit. Ask it to go on."
MOST_RESHAPES = 2
FENCED = re.compile(r"```(?:json)?\s*(.*?)```", re.DOTALL)


def is_due(job: Job) -> bool:
    wanted = job.scope is None and (job.reviewer is not None or job.output is not None)
    return wanted and not history.of_type(Review, history.since(job.events, lambda e: type(e) is Reply))


async def check(job: Job, answer: Reply) -> None:
    from .receipts import objections

    sent_back = [each for each in history.of_type(Review, history.this_turn(job.events)) if each.feedback]
    found, feedback = Review(), ""
    if job.reviewer:
        evidence = await call_without_blocking(job.reviewer, list(job.log.events), answer, job.all_tools)
        found = Review(**dict(evidence))
        feedback = "" if sent_back else objections(found)
    if job.output and (flaw := misfit(job.output, answer.text)):
        feedback = f"{flaw} Answer again, with that JSON alone." if len(sent_back) < MOST_RESHAPES else ""
    can_answer_again = answer.purpose == "step" and not history.over_budget(job.run_events, job.limits)
    job.append(found.model_copy(update={"feedback": feedback if can_answer_again else ""}))


def ending(job: Job, answer: Reply) -> Stopped:
    if job.output and job.scope is None and (flaw := misfit(job.output, answer.text)):
        return Stopped(reason="error", detail=flaw)
    return Stopped(reason="answered", detail=CUT_OFF if answer.finish == "length" else "")


def read_output(shape: type[BaseModel], text: str) -> BaseModel:
    fenced = None if text.lstrip().startswith(("{", "[")) else FENCED.search(text)
    return shape.model_validate_json(fenced[1] if fenced else text)


def misfit(shape: type[BaseModel], text: str) -> str:
    try:
        read_output(shape, text)
    except ValidationError as error:
        flaws = "; ".join(f"{'.'.join(map(str, e['loc'])) or 'it'}: {e['msg']}" for e in error.errors()[:10])
        return f"The answer does not fit the schema of {shape.__name__} ({flaws})."
    return ""
