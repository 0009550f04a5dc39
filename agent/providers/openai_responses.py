"""OpenAI's Responses API: building a request, and reading its stream.

A history is a flat list of "items": messages, reasoning, calls and results. OpenAI is asked to store
nothing, so it returns the model's reasoning in encrypted form, and we send that back with the next request.
"""

import asyncio
import json
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass, field

import openai

from ..events import Call, Json, Reply, Usage
from ..model import Delta, Fault, Outcome, Prompt, Question, Step
from ..tool import Tool
from . import faults
from .openai_common import (
    choose_effort,
    choose_temperature,
    explain_error,
    finishes_soon,
    is_reasoning_model,
    open_stream,
    result_text,
)
from .wire_format import parse_call, safe_call_name, without_none

MIN_OUTPUT_TOKENS = 16  # the API refuses a lower limit
PARAGRAPH_BREAK = "\n\n"
# A request works without these, and nothing tells us beforehand whether OpenAI will take them. It gives
# summaries only to verified organisations, and some models and schemas rule out the other two.
OPTIONAL_PARAMETERS = ("reasoning.summary", "include", "text.format")


@dataclass
class ResponsesApi:
    model: str
    default_effort: str | None
    refused_parameters: set[str] = field(default_factory=set)  # of `OPTIONAL_PARAMETERS`

    @classmethod
    def for_replaying(cls, model: str, default_effort: str | None, saved_body: Json) -> "ResponsesApi":
        """Return an encoder that leaves out the optional parameters that the saved request left out."""
        missing = {name for name in OPTIONAL_PARAMETERS if not has_parameter(saved_body, name)}
        return cls(model, default_effort, missing)

    def encode(self, prompt: Prompt) -> Json:
        items: list[Json] = []
        for message in prompt.messages:
            if isinstance(message, Question):
                items.append({"role": "user", "content": encode_content(message.text, message.pictures)})
            else:
                items += self.encode_step(message)
        body: Json = {
            "model": self.model,
            "instructions": prompt.system,
            "input": items,
            "stream": True,
            "store": False,
        }
        if prompt.tools:
            body["tools"] = [declare_tool(tool) for tool in prompt.tools]
            if not prompt.allow_calls:
                body["tool_choice"] = "none"
        return body | self.encode_settings(prompt)

    def encode_step(self, step: Step) -> list[Json]:
        reply = step.reply
        # A reply that this model made through Chat Completions has a list as its `native`.
        if reply.model == f"openai:{self.model}" and isinstance(reply.native, dict):
            items = list(reply.native["output"])
            call_ids = [call.vendor_id for call in reply.calls]
        else:
            items = rebuild_items(reply)
            call_ids = [call.id for call in reply.calls]
        for outcome, call_id in zip(step.outcomes, call_ids, strict=True):
            items.append(encode_result(outcome, call_id))
        return items

    def encode_settings(self, prompt: Prompt) -> Json:
        effort = choose_effort(prompt.sampling, self.default_effort)
        settings = without_none(temperature=choose_temperature(prompt.sampling, self.model, effort))
        if prompt.sampling.max_output_tokens:
            settings["max_output_tokens"] = max(prompt.sampling.max_output_tokens, MIN_OUTPUT_TOKENS)

        reasoning = without_none(effort=effort)
        if is_reasoning_model(self.model):
            if "reasoning.summary" not in self.refused_parameters:
                reasoning["summary"] = "auto"
            if "include" not in self.refused_parameters:
                settings["include"] = ["reasoning.encrypted_content"]
        if reasoning:
            settings["reasoning"] = reasoning

        schema = prompt.output_schema
        # The API takes only an object's schema. Strict mode would refuse one that has optional fields.
        if schema and schema.get("type") == "object" and "text.format" not in self.refused_parameters:
            output_format = {"type": "json_schema", "name": "answer", "schema": schema, "strict": False}
            settings["text"] = {"format": output_format}
        return settings

    async def send(self, client: openai.AsyncOpenAI, body: Json) -> AsyncGenerator[Delta | Reply]:
        collector = ItemCollector(self.model)
        async with await self.open_response(client, body) as stream:
            while True:
                reading = asyncio.ensure_future(anext(stream, None))
                try:
                    # A model can reason for minutes and send nothing. Empty deltas keep the loop from
                    # taking that silence for a stall. The run's time limit still applies.
                    while collector.is_reasoning and not await finishes_soon(reading):
                        yield Delta()
                    event = await reading
                finally:
                    # The read must have ended before the stream is closed.
                    reading.cancel()
                    await asyncio.gather(reading, return_exceptions=True)
                if event is None:
                    break
                yield collector.add(event)
        yield collector.build_reply()

    async def open_response(self, client: openai.AsyncOpenAI, body: Json) -> openai.AsyncStream[Json]:
        """Send the request. If an optional parameter is refused, have the loop encode it without that."""
        try:
            return await open_stream(client, "/responses", body)
        except openai.BadRequestError as error:
            for name in OPTIONAL_PARAMETERS:
                if str(error.param).startswith(name) and has_parameter(body, name):
                    self.refused_parameters.add(name)
                    fault = Fault(f"OpenAI refused the option {name}, so it is left out.", "encode_again")
                    raise faults.with_details(fault, json.dumps(error.body), error.status_code) from None
            raise


def has_parameter(body: Json, name: str) -> bool:
    """Whether the body has a parameter such as "include" or "reasoning.summary"."""
    outer, _, inner = name.partition(".")
    return outer in body and (not inner or inner in body[outer])


def declare_tool(tool: Tool) -> Json:
    return {
        "type": "function",
        "name": tool.name,
        "description": tool.description,
        "parameters": tool.schema,
        "strict": False,  # strict mode, the default, makes the model fill in every optional argument
    }


def encode_content(text: str, pictures: Sequence[str]) -> str | list[Json]:
    if not pictures:
        return text
    images = [{"type": "input_image", "image_url": picture, "detail": "auto"} for picture in pictures]
    return [*images, {"type": "input_text", "text": text}]


def rebuild_items(reply: Reply) -> list[Json]:
    """Return the items for a reply that has none of its own, such as another model's or an edited one."""
    items: list[Json] = []
    if reply.text.strip():
        items.append({"role": "assistant", "content": reply.text})
    for call in reply.calls:
        name, arguments = safe_call_name(call), json.dumps(call.arguments, ensure_ascii=False)
        items.append({"type": "function_call", "call_id": call.id, "name": name, "arguments": arguments})
    return items


def encode_result(outcome: Outcome, call_id: str | None) -> Json:
    output = encode_content(result_text(outcome), outcome.pictures)
    return {"type": "function_call_output", "call_id": call_id, "output": output}


# Reading the reply


class ItemCollector:
    """Joins the events of one stream into a reply. The reply is made of whole items, not of deltas."""

    def __init__(self, model: str) -> None:
        self.model = model
        self.items: list[Json] = []
        self.response: Json | None = None  # from the last event, which says how the response ended
        self.is_reasoning = False
        self.has_shown_text = False
        self.has_shown_thinking = False

    def add(self, event: Json) -> Delta:
        """Take one event, and return the text and thinking that it adds."""
        match event["type"]:
            case "response.output_text.delta":
                self.has_shown_text = True
                return Delta(text=event["delta"])
            case "response.content_part.added" if self.has_shown_text:
                return Delta(text=PARAGRAPH_BREAK)
            case "response.reasoning_summary_text.delta" | "response.reasoning_text.delta":
                self.has_shown_thinking = True
                return Delta(thinking=event["delta"])
            case "response.reasoning_summary_part.added" if self.has_shown_thinking:
                return Delta(thinking=PARAGRAPH_BREAK)
            case "response.output_item.added":
                self.is_reasoning = event["item"]["type"] == "reasoning"
            case "response.output_item.done":
                self.is_reasoning = False
                self.items.append(event["item"])
            case "response.completed" | "response.incomplete":
                self.is_reasoning = False
                self.response = event["response"]
            case "response.failed":
                raise explain_error(event["response"].get("error"), self.model)
            case "error":
                raise explain_error(event, self.model)
        return Delta()

    def build_reply(self) -> Reply:
        if self.response is None:
            raise faults.incomplete_reply(self.model)
        was_cut_off = check_ending(self.response, self.model)
        # An item that was cut off may have had no event of its own.
        items = self.items + (self.response.get("output") or [])[len(self.items) :]

        messages = items_of_type("message", items)
        if refusal := join_parts(messages, "content", "refusal"):
            raise faults.content_blocked(self.model, "refusal", refusal)
        remarks, answers = split_off_remarks(messages)
        reasoning = items_of_type("reasoning", items)
        thinking = [
            join_parts(reasoning, "summary", "text"),
            join_parts(reasoning + remarks, "content", "text"),
        ]
        calls = [
            parse_call(item["name"], item["arguments"], item["call_id"], was_cut_off)
            for item in items_of_type("function_call", items)
        ]
        reply = Reply(
            text=join_parts(answers, "content", "text"),
            thinking=PARAGRAPH_BREAK.join(text for text in thinking if text),
            calls=tuple(calls),
            finish="length" if was_cut_off else "stop",
            usage=read_usage(self.response.get("usage") or {}),
            native={"output": items} if not was_cut_off and can_send_back(items, calls) else None,
        )
        return faults.require_content(reply, self.model)


def check_ending(response: Json, model: str) -> bool:
    """Return whether the response was cut off at its output limit. Raise a fault for any other early end."""
    if response["status"] == "completed":
        return False
    reason = (response.get("incomplete_details") or {}).get("reason") or response["status"]
    if reason == "content_filter":
        raise faults.content_blocked(model, reason)
    if reason != "max_output_tokens":
        raise faults.unexpected_finish(model, reason)
    return True


def items_of_type(kind: str, items: list[Json]) -> list[Json]:
    return [item for item in items if item["type"] == kind]


def join_parts(items: list[Json], list_name: str, text_name: str) -> str:
    """Join the texts of the items' parts, which a message lists in "content" and reasoning in "summary"."""
    parts = [part for item in items for part in item.get(list_name) or []]
    return PARAGRAPH_BREAK.join(part[text_name] for part in parts if part.get(text_name))


def split_off_remarks(messages: list[Json]) -> tuple[list[Json], list[Json]]:
    """Return the remarks that the model made on the way to a final answer, and the other messages."""
    final_answers = [message for message in messages if message.get("phase") == "final_answer"]
    if not final_answers:
        return [], messages
    return [message for message in messages if message not in final_answers], final_answers


def can_send_back(items: list[Json], calls: list[Call]) -> bool:
    """Whether OpenAI will take these items in a history. It takes a response's items only all together."""
    if not items or items[-1]["type"] == "reasoning":  # reasoning must be followed by what it led to
        return False
    if not all(item.get("encrypted_content") for item in items_of_type("reasoning", items)):
        return False
    return all(not call.problem and call.name == safe_call_name(call) for call in calls)


def read_usage(usage: Json) -> Usage:
    input_details = usage.get("input_tokens_details") or {}
    output_details = usage.get("output_tokens_details") or {}
    return Usage(
        input=usage.get("input_tokens") or 0,
        output=usage.get("output_tokens") or 0,
        thinking=output_details.get("reasoning_tokens") or 0,
        cached=input_details.get("cached_tokens") or 0,
    )
