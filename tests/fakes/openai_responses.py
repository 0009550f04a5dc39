"""A fake of OpenAI's Responses API, with its rules for a history that the server does not store.

The streams are synthetic. They follow the SDK's types, and the errors follow public reports.
"""

import json
import re
import secrets

from .openai import NAME_PATTERN, FakeOpenAI
from .service import Raw, dicts_in, require, require_picture, split_in_two

MIN_OUTPUT_TOKENS = 16
CACHED_TOKENS = 7
ALWAYS_REASONING_MODELS = ("gpt-6.1-sol", "gpt-6-astra")


def event(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


def stream(*events):
    return Raw(200, "".join(events), "text/event-stream")


def item_done(item):
    return event("response.output_item.done", item=item)


def ending(status="completed", **fields):
    return event(f"response.{status}", response={"status": status, **fields})


def message_item(text, phase="final_answer"):
    return {
        "type": "message",
        "id": f"msg_{secrets.token_hex(6)}",
        "role": "assistant",
        "status": "completed",
        "phase": phase,
        "content": [{"type": "output_text", "text": text, "annotations": []}],
    }


def call_item(name, arguments):
    ids = {"id": f"fc_{secrets.token_hex(6)}", "call_id": f"call_{secrets.token_hex(6)}"}
    return {"type": "function_call", **ids, "name": name, "arguments": arguments, "status": "completed"}


def reasoning_item(*summaries):
    return {
        "type": "reasoning",
        "id": f"rs_{secrets.token_hex(6)}",
        "summary": [{"type": "summary_text", "text": text} for text in summaries],
        "encrypted_content": f"gAAAA{secrets.token_urlsafe(24)}",
    }


def is_reasoning_model(model):
    return bool(re.match(r"gpt-[56]|o\d", model))


class FakeOpenAIResponses(FakeOpenAI):
    spec = "openai:gpt-6.1-sol"

    def __init__(self):
        super().__init__()
        self.wants_summary = False  # of the latest request
        self.outputs_by_item_id = {}  # the model, and all the items of the response that an item was in

    def environment(self):
        # On loopback the address cannot show that this is OpenAI itself.
        return super().environment() | {"GLASSLOOP_OPENAI_API": "responses"}

    def refuse_parameter(self, parameter, message):
        refusal = self.error(400, message, "unsupported_value", kind="invalid_request_error")
        refusal.body["error"]["param"] = parameter
        return refusal

    def unverified_organisation(self):
        message = "Your organization must be verified to generate reasoning summaries."
        return self.refuse_parameter("reasoning.summary", message)

    def error_event(self):
        return event("error", code="server_error", message="Something went wrong.", param=None)

    def pictures(self, body):
        uris = [each["image_url"] for each in dicts_in(body["input"]) if each.get("type") == "input_image"]
        return [require_picture(*uri.removeprefix("data:").split(";base64,")) for uri in uris]

    def labelled_results(self, index=-1):
        items = self.requests[index]["input"]
        return [item["output"] for item in items if item.get("type") == "function_call_output"]

    def events(self, turn, input_tokens, path):
        items = self.make_items(turn)
        events = [event("response.created", response={"status": "in_progress"})]
        for item in items:
            events += item_events(item)
        usage = {
            "input_tokens": input_tokens,
            "input_tokens_details": {"cached_tokens": CACHED_TOKENS},
            "output_tokens": 15,
            "output_tokens_details": {"reasoning_tokens": 5},
        }
        if turn.finish == "stop":
            events.append(ending(output=items, usage=usage))
        else:
            reasons = {"length": "max_output_tokens", "blocked": "content_filter"}
            details = {"reason": reasons.get(turn.finish, turn.finish)}
            events.append(ending("incomplete", output=items, usage=usage, incomplete_details=details))
        # A stream is paused or broken after its first item, so that item must include the first delta.
        first_delta = next((index for index, text in enumerate(events) if '.delta"' in text), 0)
        return ["".join(events[: first_delta + 1]), *events[first_delta + 1 :]]

    def make_items(self, turn):
        """Return the items for a turn, and remember them in order to check the next history."""
        items = []
        if turn.thinking and self.wants_summary:
            items.append(reasoning_item(turn.thinking))
        elif is_reasoning_model(self.model):
            items.append(reasoning_item())
        if turn.text:
            items.append(message_item(turn.text, "commentary" if turn.calls else "final_answer"))
        items += [call_item(name, json.dumps(arguments)) for name, arguments in turn.calls]
        for item in items:
            self.outputs_by_item_id[item["id"]] = (self.model, items)
        return items

    def check(self, path, headers, body):
        require(path == "/v1/responses", "Not found.")
        require(headers["authorization"].startswith("Bearer "), "A key is required.")
        require(body.get("store") is False, "The conversation would be stored at OpenAI.")
        self.model = body["model"]
        self.wants_summary = "summary" in body.get("reasoning", {})
        self.pictures(body)
        check_settings(body)
        check_calls_and_results(body["input"])
        for index, item in enumerate(body["input"]):
            check_item(item)
            if "id" in item:
                self.check_own_item(body["input"], index)

    def check_own_item(self, items, index):
        """An item with an id must come back to its model, unchanged, among the rest of its response."""
        item = items[index]
        require(item["id"].startswith(("rs_", "msg_", "fc_")), "Expected an ID that begins with 'fc'.")
        if item["type"] == "reasoning":
            require(item.get("encrypted_content"), "Items are not persisted when `store` is set to false.")
            has_follower = index + 1 < len(items) and "id" in items[index + 1]
            require(has_follower, "'reasoning' was provided without its required following item.")
        if item["id"] in self.outputs_by_item_id:  # a hand-written stream has ids that were not issued here
            model, output = self.outputs_by_item_id[item["id"]]
            require(model == self.model and item in output, "The encrypted content could not be verified.")
            start = index - output.index(item)
            is_whole = items[start : start + len(output)] == output
            require(is_whole, "An item was provided without its required 'reasoning' item.")


def item_events(item):
    """The item's first form is incomplete. Only `output_item.done` has the whole of it."""
    events = [event("response.output_item.added", item={"type": item["type"], "id": item["id"]})]
    if item["type"] == "reasoning":
        kind, texts = "reasoning_summary_text", [part["text"] for part in item["summary"]]
    elif item["type"] == "message":
        kind, texts = "output_text", [part["text"] for part in item["content"]]
    else:
        kind, texts = "function_call_arguments", [item["arguments"]]
    for text in texts:
        if item["type"] == "reasoning":
            events.append(event("response.reasoning_summary_part.added", item_id=item["id"]))
        elif item["type"] == "message":
            events.append(event("response.content_part.added", item_id=item["id"]))
        for piece in split_in_two(text):
            events.append(event(f"response.{kind}.delta", item_id=item["id"], delta=piece))
    return [*events, item_done(item)]


def check_settings(body):
    for name in ("messages", "max_tokens", "max_completion_tokens", "reasoning_effort", "response_format"):
        require(name not in body, f"Unsupported parameter: '{name}'.")
    require(body.get("max_output_tokens", MIN_OUTPUT_TOKENS) >= MIN_OUTPUT_TOKENS, "Expected a value >= 16.")
    effort = body.get("reasoning", {}).get("effort")
    if is_reasoning_model(body["model"]):
        require("temperature" not in body or effort == "none", "Unsupported parameter: 'temperature'.")
    else:
        require("reasoning" not in body, "Unsupported parameter: 'reasoning.effort'.")
        require("include" not in body, "Encrypted content is not supported with this model.")
    if body["model"] in ALWAYS_REASONING_MODELS:
        require(effort not in ("none", "minimal"), "Unsupported value for 'reasoning.effort'.")
    for tool in body.get("tools", []):
        require(NAME_PATTERN.fullmatch(tool.get("name", "")), "Missing or invalid 'tools[0].name'.")
        require(tool.get("strict") is False, "A strict tool must require all of its arguments.")
    if "text" in body:
        output_format = body["text"]["format"]
        require(NAME_PATTERN.fullmatch(output_format["name"]), "Invalid 'text.format.name'.")
        require(output_format["schema"].get("type") == "object", "The schema must be of type object.")
        require(output_format.get("strict") is False, "'additionalProperties' is required to be false.")


def check_calls_and_results(items):
    unanswered = []
    for item in items:
        if item.get("type") == "function_call":
            unanswered.append(item["call_id"])
        elif item.get("type") == "function_call_output":
            require(item["call_id"] in unanswered, "No tool call found for function call output.")
            unanswered.remove(item["call_id"])
    require(not unanswered, "No tool output found for function call.")


def check_item(item):
    kind = item.get("type", "message")
    if kind == "function_call":
        require(NAME_PATTERN.fullmatch(item["name"]), "Invalid 'input[1].name'.")
    elif kind == "reasoning":
        require("summary" in item, "Missing required parameter: 'input[1].summary'.")
    elif kind == "function_call_output":
        check_content(item["output"], ("input_text", "input_image"))
    else:
        require(item["role"] in ("user", "assistant") and "tool_calls" not in item, "Invalid message.")
        is_user = item["role"] == "user"
        check_content(item["content"], ("input_text", "input_image") if is_user else ("output_text",))


def check_content(content, allowed_types):
    if not isinstance(content, str):
        require(all(part["type"] in allowed_types for part in content), "Invalid type of content.")
