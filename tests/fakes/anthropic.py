"""Anthropic's wire format and its history rules."""

import json
import re
import secrets

from .service import Raw, Service, dicts_in, halves, require, require_picture

TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


def event(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


class FakeAnthropic(Service):
    spec = "anthropic:claude-haiku-5-5"

    def __init__(self):
        super().__init__()
        self.issued = {}  # the id of a tool_use block -> all the blocks of its message
        self.signed = {}
        self.bound = {}  # a signature -> the system prompt and the tools that it was issued under
        self.frame, self.cached, self.cache_read = None, [], 0

    def environment(self):
        return {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": "test-anthropic-key-0123456789"}

    def error(self, status, message="Something went wrong.", headers=None, **more):
        error = {"type": TYPES.get(status, "api_error"), "message": message, **more}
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

    def results(self, index=-1):
        blocks = [block for message in self.requests[index]["messages"] for block in message["content"]]
        return [block["content"] for block in blocks if block["type"] == "tool_result"]

    def events(self, turn, input_tokens, path):
        blocks = []  # each as (whole, opening, deltas)
        if turn.thinking:
            signature = secrets.token_hex(8)
            self.bound[signature] = self.frame
            whole = self.signed[signature] = {
                "type": "thinking",
                "thinking": turn.thinking,
                "signature": signature,
            }
            deltas = [
                {"type": "thinking_delta", "thinking": turn.thinking},
                {"type": "signature_delta", "signature": signature},
            ]
            blocks.append((whole, whole | {"thinking": "", "signature": ""}, deltas))
        if turn.text:
            deltas = [{"type": "text_delta", "text": piece} for piece in halves(turn.text)]
            blocks.append(({"type": "text", "text": turn.text}, {"type": "text", "text": ""}, deltas))
        for name, arguments in turn.calls:
            whole = {
                "type": "tool_use",
                "id": f"toolu_{secrets.token_hex(6)}",
                "name": name,
                "input": arguments,
            }
            deltas = [
                {"type": "input_json_delta", "partial_json": piece} for piece in halves(json.dumps(arguments))
            ]
            blocks.append((whole, whole | {"input": {}}, deltas))
        self.issued |= {whole["id"]: [each[0] for each in blocks] for whole, _, _ in blocks if "id" in whole}
        message = {"id": "m", "type": "message", "role": "assistant", "content": [], "model": "m"}
        usage = {"input_tokens": input_tokens - self.cache_read, "cache_read_input_tokens": self.cache_read}
        events = [event("message_start", message=message | {"usage": usage | {"output_tokens": 1}})]
        for index, (_, opening, deltas) in enumerate(blocks):
            events.append(event("content_block_start", index=index, content_block=opening) + event("ping"))
            events += [event("content_block_delta", index=index, delta=delta) for delta in deltas]
            events.append(event("content_block_stop", index=index))
        finish = {
            "stop": "tool_use" if turn.calls else "end_turn",
            "length": "max_tokens",
            "blocked": "refusal",
        }
        delta = {"stop_reason": finish.get(turn.finish, turn.finish)}
        if turn.finish == "blocked":
            delta["stop_details"] = {
                "type": "refusal",
                "category": "cyber",
                "explanation": "It could do harm.",
            }
        closing = [event("message_delta", delta=delta, usage={"output_tokens": 15}), event("message_stop")]
        return ["".join(events[:3]), *events[3:], *closing]

    def check(self, path, headers, body):
        require(path == "/v1/messages" and body.get("max_tokens"), "max_tokens is required.")
        require("temperature" not in body, "temperature is not supported.")
        require(str(body).count("'cache_control'") <= 4, "At most 4 blocks may have cache_control.")
        self.pictures(body)
        self.frame = [body.get("system"), body.get("tools")]
        prefix = json.dumps([self.frame, body["messages"]]).removesuffix("]]")
        self.cache_read = max((len(each) // 5 for each in self.cached if prefix.startswith(each)), default=0)
        self.cached = [*self.cached[-3:], prefix] if "cache_control" in body else self.cached
        roles = [message["role"] for message in body["messages"]]
        require(roles == ["user", "assistant"] * (len(roles) // 2) + ["user"], "Roles must alternate.")
        asked = []
        for message in body["messages"]:
            blocks = message["content"]
            answered = [block.get("tool_use_id") for block in blocks if block["type"] == "tool_result"]
            require(answered == asked, "Each tool_use must have a tool_result in the next message.")
            require(
                all(block["type"] == "tool_result" for block in blocks[: len(asked)]), "Results come first."
            )
            require(
                blocks and all(b["text"].strip() for b in blocks if b["type"] == "text"),
                "Text must not be blank.",
            )
            asked = [block["id"] for block in blocks if block["type"] == "tool_use"]
            require(all(re.fullmatch(r"[\w-]+", each) for each in asked), "Invalid tool_use id.")
            if asked and asked[0] in self.issued:
                require(blocks == self.issued[asked[0]], "`thinking` blocks cannot be modified.")
            else:
                names = [block["name"] for block in blocks if block["type"] == "tool_use"]
                require(all(re.fullmatch(r"[\w-]+", name, re.ASCII) for name in names), "Invalid tool name.")
            for block in blocks:
                if block["type"] == "thinking" and self.signed:
                    require(
                        self.signed.get(block["signature"]) == block,
                        "Invalid `signature` in `thinking` block.",
                    )
                    require(
                        self.bound[block["signature"]] == self.frame,
                        "Invalid `signature` in `thinking` block: it is bound to another conversation.",
                    )
