"""Small tools for tests of the loop, and ways to look at a log."""

from glassloop.agent.events import ToolResult


def add(a: int, b: int) -> int:
    """Add two numbers.

    Args:
        a: The first.
        b: The second.
    """
    return a + b


def types(log):
    return [event.type for event in log.events]


def of_type(log, kind):
    return [event for event in log.events if event.type == kind]


def events_through(log, kind, nth=0):
    """The log's events up to and including the nth of this type."""
    return log.events[: of_type(log, kind)[nth].seq + 1]


def statuses(log):
    return [event.status for event in log.events if isinstance(event, ToolResult)]


async def until(log, condition):
    while not condition():
        await log.changed(timeout_s=0.05)


def unanswered(log):
    """The ids of the calls, in any scope, that do not have exactly one result."""
    answered = [result.call_id for result in of_type(log, "tool_result")]
    return [call.id for call in calls(log) if answered.count(call.id) != 1]


def calls(log):
    return [call for reply in of_type(log, "reply") for call in reply.calls]
