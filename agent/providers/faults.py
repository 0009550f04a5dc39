"""What can go wrong with any vendor, in words for a person. Each provider says which case it has met."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx2

from ..events import Reply
from ..model import Fault

LATER = "Try again later, or pick another model."
LONGEST_RAW = 4_000
# Servers give this as a 400, a 404 or a 500.
NO_PICTURES = re.compile(
    r"(not support|unsupported|unknown variant|found that support).{0,40}image"
    r"|image.{0,40}(not|only) supported|not a multimodal model",
    re.IGNORECASE,
)


def from_status(model: str, status: int, said: str, raw: str, wait_s: float | None = None) -> Fault:
    """The meaning that the vendors agree on. `said` is the service's own message."""
    said = " ".join(said.split())[:300].rstrip(".")
    match status:
        case _ if NO_PICTURES.search(said):
            advice = "Pick a model that sees, or go on without the picture, in a new chat if need be."
            fault = Fault(f"{model} cannot take this picture: {said}.", "reword", advice, outage=False)
        case 403:  # also a restricted key, a service that is switched off, or a region
            fault = Fault(
                f"The API key for {model} was refused: {said}.", advice="Check the key, or enter another."
            )
        case 401:
            fault = Fault(f"The API key for {model} was refused.", advice="Check the key, or enter another.")
        case 402:
            fault = Fault(f"The credit for {model} is used up.", advice="Add credit, or use another key.")
        case 404:
            fault = Fault(f"The model {model} is unknown or retired.", "switch", "Pick another model.")
        case 413:
            fault = too_long(model)
        case 429:
            delay = f" It asks for a wait of {wait_s:g} s." if wait_s else ""
            fault = Fault(f"{model} is over its rate limit.{delay}", "wait", LATER, wait_s=wait_s)
        case _ if status >= 500 or status in (408, 409, 499):
            fault = Fault(f"{model} is overloaded or unavailable ({status}).", "wait", LATER, wait_s=wait_s)
        case _:
            fault = Fault(
                f"{model} refused the request: {said}.",
                advice="Start a new chat, or pick another model.",
                outage=False,
            )
    return with_cause(fault, status, raw)


def with_cause(fault: Fault, status: int | None, raw: str) -> Fault:
    fault.status, fault.raw = status, raw[:LONGEST_RAW]
    return fault


def retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError, TypeError):
        return max(0, (parsedate_to_datetime(headers["retry-after"]) - datetime.now(UTC)).total_seconds())
    return None


def no_key(model: str, variable: str) -> Fault:
    return Fault(
        f"{model} needs an API key.", advice=f"Set {variable}, or enter a key in the page's settings."
    )


def connection_lost(model: str, error: Exception) -> Fault:
    if {type(error), type(error.__cause__)} & {httpx2.InvalidURL, httpx2.UnsupportedProtocol}:
        advice = "Write it as http://HOST:PORT/PATH or https://HOST/PATH."
        return Fault(f"The base URL for {model} is not an address.", advice=advice)
    advice = "Check the network and the base URL, then continue."
    return with_cause(Fault(f"The connection to {model} failed.", "wait", advice), None, repr(error))


def ended_early(model: str) -> Fault:
    return Fault(f"The reply from {model} ended before it was complete.", "wait", LATER)


def too_long(model: str) -> Fault:
    advice = "Ask something shorter, start a new chat, or pick a larger model."
    return Fault(f"The conversation is too long for {model}.", "summarise", advice, outage=False)


def stale_signature(model: str) -> Fault:
    return Fault(f"{model} no longer accepts its earlier thinking.", "drop_native", "Start a new chat.")


def blocked(model: str, reason: str, explanation: str | None = None) -> Fault:
    message = f"{model} blocked this under its content rules ({reason}). {(explanation or '')[:500]}"
    return Fault(message.strip(), "reword", "Reword the question.", outage=False)


def unusable(model: str, what: str) -> Fault:
    return Fault(
        f"{model} sent {what}.", "repeat", "Reword the question, or pick another model.", outage=False
    )


def checked(reply: Reply, model: str) -> Reply:
    """A reply with neither text nor calls is no reply, and must stay out of the history."""
    if reply.text.strip() or reply.calls:
        return reply
    if reply.finish == "length":
        advice = "Ask for something shorter, or pick another model."
        raise Fault(
            f"{model} was cut off at its output limit before it wrote anything.", advice=advice, outage=False
        )
    raise unusable(model, "an empty reply")
