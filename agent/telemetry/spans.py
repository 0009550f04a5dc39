"""Turns the events of a run into a tree of spans, named by OpenTelemetry's GenAI conventions.

The root is the agent. Its children are model requests and tool calls, and a call that delegates has the
specialist as its child. This module does not import OpenTelemetry, and sends nothing.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from .. import history
from ..events import (
    Event,
    Json,
    Reply,
    Request,
    Retry,
    Started,
    Stopped,
    ToolResult,
    ToolStarted,
    UserMessage,
)
from ..providers.vendors import VENDORS, split_spec

NORMAL_STOP_REASONS = ("answered", "approval", "cancelled")


@dataclass(frozen=True, kw_only=True)
class RunSpan:
    operation: str  # "invoke_agent", "chat" or "execute_tool"
    subject: str  # the name of the agent, the model or the tool
    start: datetime
    end: datetime
    attributes: Json
    content: Json = field(default_factory=dict)  # attributes with users' words or data, sent only on request
    error: str | None = None
    children: Sequence["RunSpan"] = ()
    retries: Sequence[Retry] = ()


def last_run_span(events: Sequence[Event]) -> RunSpan:
    return agent_span(events, history.this_run(events), scope=None, name="glassloop")


def agent_span(events: Sequence[Event], run: Sequence[Event], scope: str | None, name: str) -> RunSpan:
    """Return the span of the main agent or, given a scope, of a specialist.

    `events` is the whole conversation, since a run may carry out calls that an earlier run asked for.
    """
    own_events = [event for event in run if event.scope == scope]
    stops = history.of_type(Stopped, own_events)
    reason = stops[0].reason if stops else "cancelled"
    attributes = {"gen_ai.agent.name": name, "glassloop.stop_reason": reason}
    for started in history.of_type(Started, own_events):
        attributes |= model_attributes(started.model)
    return RunSpan(
        operation="invoke_agent",
        subject=name,
        start=own_events[0].at,
        end=stops[0].at if stops else run[-1].at,
        attributes=attributes,
        content=question_and_answer([event for event in events if event.scope == scope]),
        error=None if reason in NORMAL_STOP_REASONS else reason,
        children=child_spans(events, run, own_events),
    )


def child_spans(events: Sequence[Event], run: Sequence[Event], own_events: Sequence[Event]) -> list[RunSpan]:
    started_call_ids = {event.call_id for event in history.of_type(ToolStarted, own_events)}
    spans = []
    for index, event in enumerate(own_events):
        if isinstance(event, Request):
            spans.append(request_span(event, own_events[index + 1 :], run_end=run[-1].at))
        elif isinstance(event, ToolStarted):
            spans.append(tool_span(events, run, event.call_id, start=event.at))
        elif isinstance(event, ToolResult) and event.call_id not in started_call_ids:
            # A call that was denied or malformed has a result, but never started.
            spans.append(tool_span(events, run, event.call_id, start=event.at))
    return spans


def request_span(request: Request, later_events: Sequence[Event], run_end: datetime) -> RunSpan:
    """A request lasts through its retries, until the next event of any other kind."""
    retries = []
    ending = None
    for event in later_events:
        if not isinstance(event, Retry):
            ending = event
            break
        retries.append(event)

    attributes = model_attributes(request.model) | {"glassloop.purpose": request.purpose}
    error: str | None = "error"
    if isinstance(ending, Reply):
        attributes |= reply_attributes(ending)
        error = None
    elif isinstance(ending, Stopped):
        error = ending.reason
    return RunSpan(
        operation="chat",
        subject=attributes["gen_ai.request.model"],
        start=request.at,
        end=ending.at if ending else run_end,
        attributes=attributes,
        error=error,
        retries=retries,
    )


def tool_span(events: Sequence[Event], run: Sequence[Event], call_id: str, start: datetime) -> RunSpan:
    _, call = history.find_call(events, call_id)
    results = [result for result in history.of_type(ToolResult, run) if result.call_id == call_id]
    result = results[0] if results else None
    children = []
    if any(event.scope == call_id for event in run):  # the call delegated to a specialist
        children.append(agent_span(events, run, scope=call_id, name=str(call.arguments.get("specialist"))))
    return RunSpan(
        operation="execute_tool",
        subject=call.name,
        start=start,
        end=result.at if result else run[-1].at,
        attributes={
            "gen_ai.tool.name": call.name,
            "gen_ai.tool.call.id": call_id,
            "gen_ai.tool.type": "function",
        },
        content={
            "gen_ai.tool.call.arguments": json.dumps(call.arguments, ensure_ascii=False),
            "gen_ai.tool.call.result": result.text if result else None,
        },
        error=result.status if result and result.status != "ok" else None,
        children=children,
    )


def model_attributes(spec: str) -> Json:
    vendor, model = split_spec(spec)
    if vendor in VENDORS and VENDORS[vendor].name_in_telemetry:
        vendor = VENDORS[vendor].name_in_telemetry
    return {"gen_ai.provider.name": vendor, "gen_ai.request.model": model}


def reply_attributes(reply: Reply) -> Json:
    return {
        "gen_ai.response.finish_reasons": ["tool_call" if reply.calls else reply.finish],
        "gen_ai.response.time_to_first_chunk": reply.first_token_s,
        "gen_ai.usage.input_tokens": reply.usage.input,
        "gen_ai.usage.output_tokens": reply.usage.output,
        "gen_ai.usage.cache_read.input_tokens": reply.usage.cached,
        "gen_ai.usage.reasoning.output_tokens": reply.usage.thinking,
    }


def question_and_answer(events: Sequence[Event]) -> Json:
    """Return the attributes that hold one agent's latest question and its answer."""
    content = {}
    questions = history.of_type(UserMessage, events)
    if questions:
        content["gen_ai.input.messages"] = format_message("user", questions[-1].text)
    answer = history.best_answer(events)
    if answer:
        message = format_message("assistant", answer.text, finish_reason=answer.finish)
        content["gen_ai.output.messages"] = message
    return content


def format_message(role: str, text: str, **other_fields: str) -> str:
    message = {"role": role, "parts": [{"type": "text", "content": text}], **other_fields}
    return json.dumps([message], ensure_ascii=False)
