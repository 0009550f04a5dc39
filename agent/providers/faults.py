"""Builds the `Fault` for each way in which a request to any vendor can fail.

A provider works out which case it has met, and calls the function for it. The wording that a person reads
and the remedy that the loop applies are therefore the same for every vendor.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx2
from pydantic import ValidationError

from ..events import Reply
from ..model import Fault

MAX_QUOTED_CHARS = 300  # of the service's message, when ours quotes it
MAX_EXPLANATION_CHARS = 500  # of the service's explanation of why it blocked something
MAX_RAW_CHARS = 4_000  # of the error's body, which the trace shows
TRY_LATER = "Try again later, or pick another model."
CHECK_KEY = "Check the key, or enter another."
# Request timeout, conflict and cancelled request. Like a 5xx, each may pass on another attempt.
TEMPORARY_STATUSES = (408, 409, 499)
# For example "this model does not support image input". The status can be 400, 404 or 500.
PICTURES_REFUSED_PATTERN = re.compile(
    r"(not support|unsupported|unknown variant|found that support).{0,40}image"
    r"|image.{0,40}(not|only) supported|not a multimodal model",
    re.IGNORECASE,
)


def from_status(model: str, status: int, message: str, wait_s: float | None = None) -> Fault:
    """Return the fault for an HTTP status. `message` and `wait_s` are what the service sent with it."""
    message = quote(message)
    if PICTURES_REFUSED_PATTERN.search(message):
        return picture_refused(model, message)
    if status == 401:
        return key_refused(model)
    if status == 402:
        return no_credit(model)
    if status == 403:
        # Quote the service, since the cause may be a restricted key, a disabled API or the region.
        return Fault(f"The API key for {model} was refused: {message}.", advice=CHECK_KEY)
    if status == 404:
        return Fault(f"The model {model} is unknown or retired.", "switch", "Pick another model.")
    if status == 413:
        return prompt_too_long(model)
    if status == 429:
        delay = f" It asks for a wait of {wait_s:g} s." if wait_s else ""
        return Fault(f"{model} is over its rate limit.{delay}", "wait", TRY_LATER, wait_s=wait_s)
    if status >= 500 or status in TEMPORARY_STATUSES:
        return Fault(f"{model} is overloaded or unavailable ({status}).", "wait", TRY_LATER, wait_s=wait_s)
    advice = "Start a new chat, or pick another model."
    return Fault(f"{model} refused the request: {message}.", advice=advice, outage=False)


def quote(message: str) -> str:
    """Return the service's message as one short line with no full stop, to go inside a sentence of ours."""
    return " ".join(message.split())[:MAX_QUOTED_CHARS].rstrip(".")


def with_details(fault: Fault, raw: str, status: int | None = None) -> Fault:
    """Add the service's own error and its HTTP status to a fault, for the trace."""
    fault.raw = raw[:MAX_RAW_CHARS]
    fault.status = status
    return fault


def read_retry_after(headers: Mapping[str, str]) -> float | None:
    """Return the seconds that a response asks us to wait. It may give milliseconds, seconds or a date."""
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError, TypeError):
        wait = parsedate_to_datetime(headers["retry-after"]) - datetime.now(UTC)
        return max(0, wait.total_seconds())
    return None


@contextmanager
def convert_transport_errors(model: str) -> Iterator[None]:
    """Raise a fault for the errors that SDKs do not wrap: a bad address, connection or reply."""
    try:
        yield
    except (ValidationError, TypeError, AttributeError, LookupError) as error:
        fault = unusable_reply(model, "a reply in a form that cannot be read")
        raise with_details(fault, repr(error)) from None
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, TimeoutError) as error:
        raise connection_failed(model, error) from None


def require_content(reply: Reply, model: str) -> Reply:
    """Return the reply, or raise if it has neither text nor calls. Vendors refuse such a turn in history."""
    if reply.text.strip() or reply.calls:
        return reply
    if reply.finish == "length":
        message = f"{model} was cut off at its output limit before it wrote anything."
        raise Fault(message, advice="Ask for something shorter, or pick another model.", outage=False)
    raise unusable_reply(model, "an empty reply")


def missing_key(model: str, variable: str) -> Fault:
    advice = f"Set {variable}, or enter a key in the page's settings."
    return Fault(f"{model} needs an API key.", advice=advice)


def key_refused(model: str) -> Fault:
    return Fault(f"The API key for {model} was refused.", advice=CHECK_KEY)


def no_credit(model: str) -> Fault:
    return Fault(f"The credit for {model} is used up.", advice="Add credit, or use another key.")


def connection_failed(model: str, error: Exception) -> Fault:
    address_errors = (httpx2.InvalidURL, httpx2.UnsupportedProtocol)
    if isinstance(error, address_errors) or isinstance(error.__cause__, address_errors):
        advice = "Write it as http://HOST:PORT/PATH or https://HOST/PATH."
        return Fault(f"The base URL for {model} is not an address.", advice=advice)
    advice = "Check the network and the base URL, then continue."
    return with_details(Fault(f"The connection to {model} failed.", "wait", advice), repr(error))


def incomplete_reply(model: str) -> Fault:
    return Fault(f"The reply from {model} ended before it was complete.", "wait", TRY_LATER)


def prompt_too_long(model: str) -> Fault:
    advice = "Ask something shorter, start a new chat, or pick a larger model."
    return Fault(f"The conversation is too long for {model}.", "summarise", advice, outage=False)


def picture_refused(model: str, message: str) -> Fault:
    advice = "Pick a model that sees, or go on without the picture, in a new chat if need be."
    return Fault(f"{model} cannot take this picture: {quote(message)}.", "reword", advice, outage=False)


def signature_refused(model: str) -> Fault:
    """The vendor no longer accepts the signed thinking that it sent earlier in the conversation."""
    return Fault(f"{model} no longer accepts its earlier thinking.", "drop_native", "Start a new chat.")


def content_blocked(model: str, reason: str, explanation: str | None = None) -> Fault:
    message = f"{model} blocked this under its content rules ({reason})."
    if explanation:
        message += f" {explanation[:MAX_EXPLANATION_CHARS]}"
    return Fault(message.strip(), "reword", "Reword the question.", outage=False)


def unexpected_finish(model: str, finish_reason: str) -> Fault:
    return unusable_reply(model, f"a reply that cannot be used ({finish_reason})")


def unusable_reply(model: str, description: str) -> Fault:
    """`description` completes the sentence "The model sent ...", as "an empty reply" does."""
    advice = "Reword the question, or pick another model."
    return Fault(f"{model} sent {description}.", "repeat", advice, outage=False)
