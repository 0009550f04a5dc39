"""Checking an answer before the run ends, and sending a wrong one back to the model.

There are two checks, and both are optional. The job's reviewer compares the answer with the tools' results
(see `receipts/`). And if the caller asked for structured output, the answer must fit that schema.
"""

import re

from pydantic import BaseModel, ValidationError

from . import history, receipts
from .events import Reply, Review, Stopped
from .job import Job
from .threads import call_without_blocking
from .tool import list_errors

CUT_OFF = "The answer was cut off at the model's output limit. Ask it to go on."
ANSWER_IN_JSON = "Answer again, with that JSON alone."
MAX_CORRECTIONS = 1  # in one turn
MAX_SCHEMA_RETRIES = 2
MAX_SCHEMA_ERRORS_SHOWN = 10
CODE_BLOCK = re.compile(r"```(?:json)?\s*(.*?)```", re.DOTALL)


def is_due(job: Job) -> bool:
    """Whether the latest answer is to be checked, and has not been yet."""
    if job.reviewer is None and job.output is None:
        return False
    since_answer = history.since(job.events, lambda event: isinstance(event, Reply))
    return not history.of_type(Review, since_answer)


async def check(job: Job, answer: Reply) -> None:
    """Append a `Review`. If it has feedback, the loop's next pass asks the model to answer again."""
    earlier = [review.feedback for review in history.of_type(Review, history.this_turn(job.events))]
    schema_retries = sum(1 for feedback in earlier if feedback.endswith(ANSWER_IN_JSON))
    corrections = sum(1 for feedback in earlier if feedback) - schema_retries
    review = Review()
    feedback = ""
    if job.reviewer:
        evidence = await call_without_blocking(job.reviewer, list(job.log.events), answer, job.all_tools)
        review = Review(**dict(evidence))
        if corrections < MAX_CORRECTIONS:
            feedback = receipts.objections(review)
    if job.output and (error := schema_error(job.output, answer.text)):
        # The form must be right first. The next answer's figures are checked in their turn.
        feedback = f"{error} {ANSWER_IN_JSON}" if schema_retries < MAX_SCHEMA_RETRIES else ""
    if answer.purpose == "wrap_up" or history.stop_if_over_budget(job.run_events, job.limits):
        feedback = ""  # the budget has no room for another answer
    job.append(review.model_copy(update={"feedback": feedback}))


def ending_for(job: Job, answer: Reply) -> Stopped:
    """How the run ends, once its answer needs no more checking."""
    if job.output and (error := schema_error(job.output, answer.text)):
        return Stopped(reason="error", detail=error)
    if answer.finish == "length":
        return Stopped(reason="answered", detail=CUT_OFF)
    return Stopped(reason="answered")


def parse_output(schema: type[BaseModel], text: str) -> BaseModel:
    """Read an answer as JSON, which models often put in a code block."""
    is_bare_json = text.lstrip().startswith(("{", "["))
    if not is_bare_json and (block := CODE_BLOCK.search(text)):
        text = block[1]
    return schema.model_validate_json(text)


def schema_error(schema: type[BaseModel], text: str) -> str | None:
    try:
        parse_output(schema, text)
    except ValidationError as error:
        errors = "; ".join(list_errors(error)[:MAX_SCHEMA_ERRORS_SHOWN])
        return f"The answer does not fit the schema of {schema.__name__} ({errors})."
    return None
