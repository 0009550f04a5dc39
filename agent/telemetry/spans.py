"""A run as a tree of spans under OpenTelemetry's GenAI conventions. It is a pure function of the events."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile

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
from ..vendors import VENDORS, split_spec

ENDINGS_BY_DESIGN = ("answered", "approval", "cancelled")


@dataclass(frozen=True)
class Span:
    operation: str
    subject: str
    start: datetime
    end: datetime
    attributes: Json
    content: Json  # people's words and data, which leave only on request
    error: str | None = None
    children: Sequence["Span"] = ()
    retries: Sequence[Retry] = ()


def last_run(events: Sequence[Event]) -> Span:
    return agent_span(events, history.this_run(events), None, "glassloop")


def agent_span(events: Sequence[Event], run: Sequence[Event], scope: str | None, name: str) -> Span:
    """`events` is the whole conversation, since a run may answer calls that an earlier one asked for."""
    own = [event for event in run if event.scope == scope]
    started = {event.call_id for event in history.of_type(ToolStarted, own)}
    children = []
    for index, event in enumerate(own):
        if isinstance(event, Request):
            children.append(model_span(event, own[index + 1 :], run[-1].at))
        # A call that was denied or malformed has a result and no start.
        elif isinstance(event, ToolStarted) or (
            isinstance(event, ToolResult) and event.call_id not in started
        ):
            children.append(tool_span(events, run, event))
    stop = next(iter(history.of_type(Stopped, own)), None)
    reason = stop.reason if stop else "cancelled"
    whole = [event for event in events if event.scope == scope]
    content = {}
    if questions := history.of_type(UserMessage, whole):
        content["gen_ai.input.messages"] = message("user", questions[-1].text)
    if answer := history.best_answer(whole):
        content["gen_ai.output.messages"] = message("assistant", answer.text, finish_reason=answer.finish)
    attributes = {"gen_ai.agent.name": name, "glassloop.stop_reason": reason}
    for start in history.of_type(Started, own):
        attributes |= model_attributes(start.model)
    error = None if reason in ENDINGS_BY_DESIGN else reason
    return Span("invoke_agent", name, own[0].at, (stop or run[-1]).at, attributes, content, error, children)


def model_span(request: Request, later: Sequence[Event], run_end: datetime) -> Span:
    retries = list(takewhile(lambda event: isinstance(event, Retry), later))
    ending = later[len(retries)] if len(later) > len(retries) else None
    attributes = model_attributes(request.model) | {"glassloop.purpose": request.purpose}
    if isinstance(ending, Reply):
        attributes |= {
            "gen_ai.response.finish_reasons": ["tool_call" if ending.calls else ending.finish],
            "gen_ai.response.time_to_first_chunk": ending.first_token_s,
            "gen_ai.usage.input_tokens": ending.usage.input,
            "gen_ai.usage.output_tokens": ending.usage.output,
            "gen_ai.usage.cache_read.input_tokens": ending.usage.cached,
            "gen_ai.usage.reasoning.output_tokens": ending.usage.thinking,
        }
    error = None if isinstance(ending, Reply) else ending.reason if isinstance(ending, Stopped) else "error"
    model, end = attributes["gen_ai.request.model"], ending.at if ending else run_end
    return Span(
        "chat", model, request.at, end, attributes, {}, error, retries=history.of_type(Retry, retries)
    )


def tool_span(events: Sequence[Event], run: Sequence[Event], first: ToolStarted | ToolResult) -> Span:
    _, call = history.find_call(events, first.call_id)
    result = next((each for each in history.of_type(ToolResult, run) if each.call_id == call.id), None)
    delegated = any(event.scope == call.id for event in run)
    team = [agent_span(events, run, call.id, str(call.arguments.get("specialist")))] if delegated else []
    attributes = {
        "gen_ai.tool.name": call.name,
        "gen_ai.tool.call.id": call.id,
        "gen_ai.tool.type": "function",
    }
    content = {
        "gen_ai.tool.call.arguments": json.dumps(call.arguments, ensure_ascii=False),
        "gen_ai.tool.call.result": result and result.text,
    }
    error = result.status if result and result.status != "ok" else None
    return Span("execute_tool", call.name, first.at, (result or run[-1]).at, attributes, content, error, team)


def model_attributes(spec: str) -> Json:
    vendor, model = split_spec(spec)
    known_as = VENDORS[vendor].telemetry if vendor in VENDORS else ""
    return {"gen_ai.provider.name": known_as or vendor, "gen_ai.request.model": model}


def message(role: str, text: str, **more: str) -> str:
    return json.dumps(
        [{"role": role, "parts": [{"type": "text", "content": text}], **more}], ensure_ascii=False
    )
