"""Deciding which calls must wait for a person's approval.

A call waits if its tool is gated, or if it could send the user's data to the web.
"""

from collections.abc import Sequence

from . import history
from .events import Approval, Call, Event, Pending, ToolResult
from .job import Job
from .leaks import leak_risk
from .log.redaction import redact
from .results.storing import error_result, explain_error
from .threads import call_without_blocking
from .tool import Tool

CHANGED = "What this call would do has changed since you were shown it. Look again."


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
    if risk := leak_risk(events, tool, call):
        return risk
    if tool.gated:
        return f"{tool.name} waits for your approval."
    return None
