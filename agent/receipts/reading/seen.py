"""Which parts of each result the model was shown. This follows the rules by which prompt.py cuts them."""

from collections import defaultdict
from collections.abc import Sequence

from ... import history
from ...events import Call, Event, Limits, Reply, Retry, Started, ToolResult, UserMessage
from ...results.cutting import attachments_that_fit, chars_per_later_part, chars_per_result, end_of_part
from ...results.reading import description_of
from ...tool import READ_MORE

Ranges = list[range]
Finished = dict[str, tuple[Call, ToolResult]]  # by the call's id


def seen_ranges(events: Sequence[Event]) -> dict[str, Ranges]:
    """For each result that the model was not shown whole, the ranges of its text that it was shown."""
    finished = {call.id: (call, result) for call, result in history.finished_calls(events)}
    limits_by_seq = limits_in_force(events)
    if not limits_by_seq:
        return {}
    seen: defaultdict[str, Ranges] = defaultdict(list)
    # The limits under which a model has replied since the event at hand. The answer is the last such reply.
    later_limits = {limits_by_seq[len(events) - 1]}
    for seq, event in reversed(list(enumerate(events))):
        if isinstance(event, UserMessage):
            parts = attachments_seen(event, later_limits)
        elif isinstance(event, Reply) and seq in limits_by_seq:
            parts = first_parts_seen(event, finished, later_limits)
            parts += later_parts_seen(event, finished, limits_by_seq[seq])
            later_limits.add(limits_by_seq[seq])
        else:
            continue
        for call_id, part in parts:
            seen[call_id].append(part)

    cut_short = {}
    for call_id, ranges in seen.items():
        _, result = finished[call_id]
        if merge(ranges) != [range(len(result.text))]:
            cut_short[call_id] = merge(ranges)
    return cut_short


def limits_in_force(events: Sequence[Event]) -> dict[int, Limits]:
    """The limits at each event, by its position. They change with the model."""
    limits_by_seq = {}
    limits = None
    for seq, event in enumerate(events):
        if isinstance(event, Started | Retry) and event.limits:
            limits = event.limits
        if limits:
            limits_by_seq[seq] = limits
    return limits_by_seq


def attachments_seen(message: UserMessage, all_limits: set[Limits]) -> list[tuple[str, range]]:
    sent = [each for limits in all_limits for each in attachments_that_fit(message.attachments, limits)]
    parts = []
    for attachment in message.attachments:
        if reading := attachment.reading:
            length = len(reading.result.text) if attachment in sent else 0
            parts.append((reading.call.id, range(length)))
    return parts


def first_parts_seen(reply: Reply, finished: Finished, all_limits: set[Limits]) -> list[tuple[str, range]]:
    step = [finished[call.id] for call in reply.calls if call.id in finished and call.name != READ_MORE]
    length = max(chars_per_result([result for _, result in step], limits) for limits in all_limits)
    parts = []
    for call, result in step:
        end = end_of_part(call, result, 0, length)
        if end < len(result.text) and saw_brief(reply, call, result, length):
            end = len(result.text)
        parts.append((call.id, range(end)))
    return parts


def later_parts_seen(reply: Reply, finished: Finished, limits: Limits) -> list[tuple[str, range]]:
    """The parts that this reply's `read_more` calls returned."""
    parts = []
    for call in reply.calls:
        if call.name != READ_MORE or call.id not in finished or finished[call.id][1].status != "ok":
            continue
        call_id, start = str(call.inputs.get("call_id")), str(call.inputs.get("start"))
        if call_id in finished and start.isdecimal():
            end = end_of_part(*finished[call_id], int(start), chars_per_later_part(reply, limits))
            parts.append((call_id, range(int(start), end)))
    return parts


def saw_brief(reply: Reply, call: Call, result: ToolResult, length: int) -> bool:
    """A local model is shown a result's brief if that fits, and that may draw on any part of the result."""
    brief = description_of(call, result).brief if reply.model.startswith("local:") else None
    return brief is not None and len(brief) <= length


def merge(ranges: Ranges) -> Ranges:
    merged: Ranges = []
    for each in sorted(ranges, key=lambda each: each.start):
        if merged and each.start <= merged[-1].stop:
            merged[-1] = range(merged[-1].start, max(merged[-1].stop, each.stop))
        else:
            merged.append(each)
    return merged
