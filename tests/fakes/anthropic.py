"""A fake of Anthropic's Messages API, with its rules for history, signed thinking and caching."""

import json
import re
import secrets
from dataclasses import dataclass

from .service import Raw, Service, dicts_in, require, require_picture, split_in_two

ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}
# These take a budget of thinking tokens. Later models take adaptive thinking and an effort.
BUDGET_MODELS = ("claude-haiku-4-5", "claude-opus-4-1", "claude-sonnet-4-2025", "claude-3-7-sonnet")
MIN_THINKING_BUDGET = 1024
MAX_CACHE_MARKS = 4
CACHED_REQUESTS = 4
CACHED_CHARS_PER_TOKEN = 5  # more than BYTES_PER_TOKEN, so that fewer tokens are cached than were sent


@dataclass
class StreamedBlock:
    whole: dict  # as it must come back in a history
    start: dict  # as `content_block_start` gives it
    deltas: list


def event(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


class FakeAnthropic(Service):
    spec = "anthropic:claude-haiku-5-5"

    def __init__(self):
        super().__init__()
        self.blocks_by_call_id = {}  # all the blocks of the message that each call was sent in
        self.thinking_by_signature = {}
        self.setup_by_signature = {}  # thinking is valid only with the setup that it was written under
        self.setup = None  # the system prompt and the tools of the latest request
        self.cached_requests = []
        self.cache_read_tokens = 0

    def environment(self):
        return {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": "test-anthropic-key-0123456789"}

    def error(self, status, message="Something went wrong.", headers=None, **more):
        error = {"type": ERROR_TYPES.get(status, "api_error"), "message": message, **more}
        return Raw(status, {"type": "error", "error": error}, headers=headers or {})

    def rate_limit(self, wait_s):
        return self.error(429, "Rate limited.", {"retry-after": wait_s})

    def bad_key(self):
        return self.error(401, "API key is invalid.")

    def no_credit(self):
        return self.error(429, "Spend limit.", details={"error_code": "enforced_spend_limit_reached"})

    def listing(self):
        stages = {"claude-haiku-5-5": "active", "claude-opus-5-6": "active", "claude-2": "retired"}
        return {
            "data": [{"id": name, "lifecycle": stage} for name, stage in stages.items()],
            "has_more": False,
        }

    def pictures(self, body):
        sources = [each["source"] for each in dicts_in(body["messages"]) if each.get("type") == "image"]
        return [require_picture(source["media_type"], source["data"]) for source in sources]

    def too_long(self):
        return self.error(400, "prompt is too long: 300000 tokens > 200000 maximum")

    def error_event(self):
        return event("error", error=self.error(529).body["error"])

    def labelled_results(self, index=-1):
        blocks = [block for message in self.requests[index]["messages"] for block in message["content"]]
        return [block["content"] for block in blocks if block["type"] == "tool_result"]

    def events(self, turn, input_tokens, path):
        usage = {
            "input_tokens": input_tokens - self.cache_read_tokens,
            "cache_read_input_tokens": self.cache_read_tokens,
            "output_tokens": 1,
        }
        message = {"id": "m", "type": "message", "role": "assistant", "content": [], "model": "m"}
        events = [event("message_start", message=message | {"usage": usage})]
        for index, block in enumerate(self.make_blocks(turn)):
            start = event("content_block_start", index=index, content_block=block.start)
            events.append(start + event("ping"))
            events += [event("content_block_delta", index=index, delta=delta) for delta in block.deltas]
            events.append(event("content_block_stop", index=index))
        # A stream is paused or broken after its first item, so that item must include the first delta.
        return [
            "".join(events[:3]),
            *events[3:],
            event("message_delta", delta=describe_ending(turn), usage={"output_tokens": 15}),
            event("message_stop"),
        ]

    def make_blocks(self, turn):
        """Return the blocks for a turn, and remember them in order to check the next history."""
        blocks = []
        if turn.thinking:
            signature = secrets.token_hex(8)
            blocks.append(thinking_block(turn.thinking, signature))
            self.thinking_by_signature[signature] = blocks[0].whole
            self.setup_by_signature[signature] = self.setup
        if turn.text:
            blocks.append(text_block(turn.text))
        calls = [call_block(name, arguments) for name, arguments in turn.calls]
        blocks += calls
        for call in calls:
            self.blocks_by_call_id[call.whole["id"]] = [block.whole for block in blocks]
        return blocks

    def check(self, path, headers, body):
        require(path == "/v1/messages" and body.get("max_tokens"), "max_tokens is required.")
        require("temperature" not in body, "temperature is not supported.")
        check_thinking_settings(body)
        cache_marks = str(body).count("'cache_control'")
        require(cache_marks <= MAX_CACHE_MARKS, "At most 4 blocks may have cache_control.")
        self.pictures(body)
        self.setup = [body.get("system"), body.get("tools")]
        self.update_cache(body)

        roles = [message["role"] for message in body["messages"]]
        require(roles == ["user", "assistant"] * (len(roles) // 2) + ["user"], "Roles must alternate.")
        call_ids = []
        for message in body["messages"]:
            blocks = message["content"]
            check_results(blocks, call_ids)
            texts = [block["text"] for block in of_kind("text", blocks)]
            require(blocks and all(text.strip() for text in texts), "Text must not be blank.")
            self.check_calls(blocks)
            for block in of_kind("thinking", blocks):
                self.check_thinking(block)
            call_ids = [block["id"] for block in of_kind("tool_use", blocks)]

    def update_cache(self, body):
        """Count the longest cached request that this one starts with, then cache this one if it asks."""
        # Without its closing brackets, a request's text is a prefix of any request that adds messages.
        text = json.dumps([self.setup, body["messages"]]).removesuffix("]]")
        hits = [len(cached) for cached in self.cached_requests if text.startswith(cached)]
        self.cache_read_tokens = max(hits, default=0) // CACHED_CHARS_PER_TOKEN
        if "cache_control" in body:
            self.cached_requests = [*self.cached_requests, text][-CACHED_REQUESTS:]

    def check_calls(self, blocks):
        calls = of_kind("tool_use", blocks)
        require(all(re.fullmatch(r"[\w-]+", call["id"]) for call in calls), "Invalid tool_use id.")
        if calls and calls[0]["id"] in self.blocks_by_call_id:
            require(blocks == self.blocks_by_call_id[calls[0]["id"]], "`thinking` blocks cannot be modified.")
            return
        for call in calls:
            require(re.fullmatch(r"[\w-]+", call["name"], re.ASCII), "Invalid tool name.")

    def check_thinking(self, block):
        if not self.thinking_by_signature:  # a recorded reply has signatures that this fake did not issue
            return
        signature = block["signature"]
        invalid = "Invalid `signature` in `thinking` block"
        require(self.thinking_by_signature.get(signature) == block, f"{invalid}.")
        is_same_setup = self.setup_by_signature[signature] == self.setup
        require(is_same_setup, f"{invalid}: it is bound to another conversation.")


def of_kind(kind, blocks):
    return [block for block in blocks if block["type"] == kind]


def check_thinking_settings(body):
    thinking = body.get("thinking", {})
    if not body["model"].startswith(BUDGET_MODELS):
        require(thinking.get("type") != "enabled", "Use adaptive thinking with this model.")
        return
    require("output_config" not in body, "This model does not support the effort parameter.")
    if thinking:
        require(thinking["type"] == "enabled", "Adaptive thinking is not supported on this model.")
        budget = thinking["budget_tokens"]
        require(budget >= MIN_THINKING_BUDGET, "budget_tokens must be at least 1024.")
        require(budget < body["max_tokens"], "`max_tokens` must be greater than `thinking.budget_tokens`.")


def check_results(blocks, call_ids):
    results = of_kind("tool_result", blocks)
    answered = [result.get("tool_use_id") for result in results]
    require(answered == call_ids, "Each tool_use must have a tool_result in the next message.")
    require(blocks[: len(results)] == results, "Results come first.")


def thinking_block(thinking, signature):
    return StreamedBlock(
        whole={"type": "thinking", "thinking": thinking, "signature": signature},
        start={"type": "thinking", "thinking": "", "signature": ""},
        deltas=[
            {"type": "thinking_delta", "thinking": thinking},
            {"type": "signature_delta", "signature": signature},
        ],
    )


def text_block(text):
    return StreamedBlock(
        whole={"type": "text", "text": text},
        start={"type": "text", "text": ""},
        deltas=[{"type": "text_delta", "text": piece} for piece in split_in_two(text)],
    )


def call_block(name, arguments):
    whole = {"type": "tool_use", "id": f"toolu_{secrets.token_hex(6)}", "name": name, "input": arguments}
    pieces = split_in_two(json.dumps(arguments))
    deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
    return StreamedBlock(whole=whole, start=whole | {"input": {}}, deltas=deltas)


def describe_ending(turn):
    if turn.finish == "blocked":
        details = {"type": "refusal", "category": "cyber", "explanation": "It could do harm."}
        return {"stop_reason": "refusal", "stop_details": details}
    stop_reasons = {"stop": "tool_use" if turn.calls else "end_turn", "length": "max_tokens"}
    return {"stop_reason": stop_reasons.get(turn.finish, turn.finish)}
