"""What OpenAI's two APIs share: the settings for reasoning, waiting on a stream, and errors."""

import asyncio
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import openai

from ..events import Json
from ..model import Fault, Outcome, Sampling
from . import faults

POLL_SECONDS = 0.25
# gpt-5 and later, and the "o" series.
REASONING_MODEL_PATTERN = re.compile(r"gpt-([5-9]|\d\d\b)|o\d")

# How OpenAI, llama.cpp, vLLM and Ollama word these errors.
NO_CREDIT_PATTERN = re.compile("insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_exceeded")
TOO_LONG_PATTERN = re.compile("context_length_exceeded|exceed_context_size|maximum context length")
NO_TOOLS_PATTERN = re.compile("--jinja|--enable-auto-tool-choice|does not support tools")
BLOCKED_CODE_PATTERN = re.compile("invalid_prompt|_policy")
# Reasoning is encrypted for one organisation, so this happens after a change of key, for example.
OWN_ITEMS_REFUSED_PATTERN = re.compile(
    "encrypted content.*could not be|invalid_encrypted_content|without its required|Items are not persisted"
)
# An error in the middle of a stream has no status of its own. One that is not listed here counts as a 500.
STATUS_BY_ERROR_NAME = {
    "rate_limit_exceeded": 429,
    "invalid_request_error": 400,
    "data_residency_mismatch": 400,
}


def is_reasoning_model(model: str) -> bool:
    return bool(REASONING_MODEL_PATTERN.match(model))


def choose_effort(sampling: Sampling, default_effort: str | None) -> str | None:
    if sampling.thinking == "minimal":
        return "low"  # few models have a minimal level
    return sampling.thinking or default_effort


def choose_temperature(sampling: Sampling, model: str, effort: str | None) -> float | None:
    """A reasoning model takes a temperature only when its reasoning is off."""
    if is_reasoning_model(model) and effort != "none":
        return None
    return sampling.temperature


def result_text(outcome: Outcome) -> str:
    """Neither API has a field that marks a result as an error."""
    return outcome.text if outcome.ok else f"Error: {outcome.text}"


async def open_stream(client: openai.AsyncOpenAI, path: str, body: Json) -> openai.AsyncStream[Any]:
    """Post the body as it is, and return the events as plain JSON, since servers add fields of their own."""
    return await client.post(
        path,
        body=body,
        options={"security": {"bearer_auth": True}},  # the API key, never the environment's admin key
        cast_to=object,
        stream=True,
        stream_cls=openai.AsyncStream[object],
    )


async def finishes_soon(task: asyncio.Future[Any]) -> bool:
    """Wait briefly for a task, without cancelling it, and return whether it is done."""
    await asyncio.wait([task], timeout=POLL_SECONDS)
    return task.done()


# Errors


@contextmanager
def convert_errors(model: str) -> Iterator[None]:
    """Raise a `Fault` in place of any error from the SDK."""
    with faults.convert_transport_errors(model):
        try:
            yield
        except openai.APIConnectionError as error:
            raise faults.connection_failed(model, error) from None
        except openai.APIStatusError as error:
            wait_s = faults.read_retry_after(error.response.headers)
            raise explain_error(error.body or error.message, model, error.status_code, wait_s) from None
        except openai.APIError as error:
            raise explain_error(error.body or error.message, model) from None


def explain_error(error: object, model: str, status: int | None = None, wait_s: float | None = None) -> Fault:
    """Return the fault for an error's JSON or text. There is no `status` if it came inside a stream."""
    raw = json.dumps(error, default=str)
    details = error if isinstance(error, dict) else {}
    message = str(details.get("message", raw))
    code, kind = str(details.get("code")), str(details.get("type"))
    if status is None:
        status = STATUS_BY_ERROR_NAME.get(code) or STATUS_BY_ERROR_NAME.get(kind, 500)

    if NO_CREDIT_PATTERN.search(f"{kind} {code}"):
        fault = faults.no_credit(model)
    elif TOO_LONG_PATTERN.search(raw):
        fault = faults.prompt_too_long(model)
    elif OWN_ITEMS_REFUSED_PATTERN.search(raw):
        fault = faults.signature_refused(model)
    elif BLOCKED_CODE_PATTERN.search(code):
        fault = faults.content_blocked(model, code, message)
    elif "image" in code:
        fault = faults.picture_refused(model, message)
    elif NO_TOOLS_PATTERN.search(raw):
        advice = f"Turn tool calling on in the server, or use the model react:openai:{model}."
        fault = Fault(f"The server cannot call tools with {model}.", advice=advice)
    elif status == 400 and re.search(r"reasoning[._]effort", raw):
        fault = effort_refused(model, message)
    else:
        fault = faults.from_status(model, status, message, wait_s)
    return faults.with_details(fault, raw, status)


def effort_refused(model: str, message: str) -> Fault:
    advice = "Change the thinking level or GLASSLOOP_REASONING_EFFORT."
    if "tools" in message:  # in Chat Completions, OpenAI's newer models refuse tools while they reason
        advice = "If the server passes requests on to OpenAI, set GLASSLOOP_OPENAI_API=responses."
    return Fault(f"{model} refuses this reasoning effort: {faults.quote(message)}.", advice=advice)
