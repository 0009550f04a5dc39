"""Deciding which calls must wait for a person's approval.

A call waits if its tool is gated. It also waits if it could leak the user's data: a web page can tell the
model to open an address with a file's contents in it, so a link that the model made up is not trusted.
"""

import json
import re
from collections.abc import Sequence

from . import history
from .events import Approval, Call, Event, Pending, Reply, ToolResult, ToolStarted, UserMessage
from .job import Job
from .log.redaction import redact
from .results.links import links
from .results.storing import error_result, explain_error
from .threads import call_without_blocking
from .tool import Tool

LEAK_RISK = (
    "This conversation has read your files or memory, and neither you nor a tool supplied this link. "
    "It could carry that data out."
)
CHANGED = "What this call would do has changed since you were shown it. Look again."
BEFORE_BARE_HOST = re.compile(
    r"""(?: ^ | (?<=[\s(<"“'‘`*]) )  # at the start, or after a space, a bracket or a quote
    (?= [\w-]+ (\.[\w-]+)+ )        # and before a host with no scheme, such as example.com""",
    re.VERBOSE,
)


async def check_approval(job: Job, tool: Tool, call: Call) -> Pending | ToolResult | None:
    """What to ask a person about a call, or None if it may run. A call that could only fail gets an error."""
    asked, approval = history.approval_state(history.this_step(job.events), call.id)
    # A call that has waited once still needs an approval, even if its tool is no longer gated.
    why = asked.why if asked else reason_to_ask(job.log.events, tool, call)
    if not why:
        return None
    try:
        arguments = tool.validate(call.arguments)
        preview = await call_without_blocking(tool.preview, **arguments) if tool.preview else ""
    except Exception as error:
        return error_result(call.id, explain_error(error))
    if approval:
        # The approval was for what the person saw. A file may have changed since, and the preview with it.
        # The stored preview has its keys hidden. An approval given in advance had no preview to compare.
        if not asked or redact(asked.preview, job.log.keys) == redact(preview, job.log.keys):
            return None
        why = CHANGED
    if job.approve_all:
        job.append(Approval(call_id=call.id, granted=True, note="Approved in advance."))
        return None
    return Pending(call_id=call.id, why=why, preview=preview)


def reason_to_ask(events: Sequence[Event], tool: Tool, call: Call) -> str | None:
    if tool.link_argument and has_private_data(events):
        link = normalise_link(str(call.arguments.get(tool.link_argument)))
        if not is_trusted_link(link, events):
            return LEAK_RISK
    if tool.gated:
        return f"{tool.name} waits for your approval."
    return None


def has_private_data(events: Sequence[Event]) -> bool:
    has_attachments = any(message.attachments for message in history.of_type(UserMessage, events))
    return has_attachments or any(started.private for started in history.of_type(ToolStarted, events))


def is_trusted_link(link: str, events: Sequence[Event]) -> bool:
    """Whether the user gave the link, or a tool did before the model first wrote it."""
    for message in history.of_type(UserMessage, events):
        if message.scope is None and link in links_in(message.text):
            return True
    whole_link = re.compile(rf"{re.escape(link)}(?!/?[\w-])")  # and not just the start of a longer one
    for event in events:
        if isinstance(event, Reply):
            arguments = [call.arguments for call in event.calls]
            if whole_link.search(json.dumps([event.text, arguments], ensure_ascii=False)):
                return False  # a tool that returns it after this may only be repeating the model
        elif isinstance(event, ToolResult) and event.status == "ok" and link in links_in(event.text):
            return True
    return False


def links_in(text: str) -> set[str]:
    text = re.sub(r"\\[nrt]", " ", text)  # a result is JSON, in which a line break is written \n
    text = BEFORE_BARE_HOST.sub("http://", text)
    return {normalise_link(link.text) for link in links(text)}


def normalise_link(link: str) -> str:
    """Remove the parts that cannot carry data to a server: the scheme, the fragment and a last slash."""
    without_fragment = link.strip().partition("#")[0]
    return without_fragment.removeprefix("https://").removeprefix("http://").rstrip("/")
