"""The chat completions wire format and its history rules."""

import json
import re
import secrets

from .service import Raw, Service, halves, require


def event(delta=None, finish=None, **more):
    choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish}]
    return (
        f"data: {json.dumps({'id': 'c', 'object': 'chat.completion.chunk', 'choices': choices, **more})}\n\n"
    )


class FakeOpenAI(Service):
    spec = "openai:gpt-5.6"

    def environment(self):
        return {"OPENAI_BASE_URL": f"{self.url}/v1", "OPENAI_API_KEY": "test-openai-key-0123456789"}

    def error(self, status, message="Something went wrong.", code=None, headers=None):
        return Raw(
            status, {"error": {"message": message, "type": "error", "code": code}}, headers=headers or {}
        )

    def rate_limit(self, wait_s):
        return self.error(429, "Rate limit reached.", "rate_limit_exceeded", {"Retry-After": wait_s})

    def bad_key(self):
        return self.error(401, "Incorrect API key provided: test-openai-key-0123456789", "invalid_api_key")

    def no_credit(self):
        return self.error(429, "You exceeded your current quota.", "insufficient_quota")

    def too_long(self):
        return self.error(400, "Too many tokens.", "context_length_exceeded")

    def error_event(self):
        return f"data: {json.dumps(self.error(500).body)}\n\n"

    def results(self, index=-1):
        return [
            message["content"] for message in self.requests[index]["messages"] if message["role"] == "tool"
        ]

    def events(self, turn, input_tokens, path):
        deltas = [{"reasoning_content": turn.thinking}] if turn.thinking else []
        deltas += [{"content": piece} for piece in halves(turn.text)]
        for index, (name, arguments) in enumerate(turn.calls):
            opening = {"index": index, "id": f"call_{secrets.token_hex(6)}", "function": {"name": name}}
            pieces = [
                {"index": index, "function": {"arguments": piece}} for piece in halves(json.dumps(arguments))
            ]
            deltas += [{"tool_calls": [piece]} for piece in (opening, *pieces)]
        finish = {"stop": "tool_calls" if turn.calls else "stop", "blocked": "content_filter"}
        usage = {
            "prompt_tokens": input_tokens,
            "completion_tokens": 15,
            "completion_tokens_details": {"reasoning_tokens": 5},
        }
        closing = [event({}, finish.get(turn.finish, turn.finish)), event(usage=usage), "data: [DONE]\n\n"]
        return [*map(event, deltas), *closing]

    def check(self, path, headers, body):
        require(
            path == "/v1/chat/completions" and headers["authorization"].startswith("Bearer "), "Not found."
        )
        require("temperature" not in body and body.get("tools") != [], "Unsupported value.")
        if body.get("tools") and body["model"].startswith("gpt-5.6"):
            require(body.get("reasoning_effort") == "none", "Function tools need reasoning_effort 'none'.")
        for tool in body.get("tools", []):
            require(
                re.fullmatch(r"[\w-]{1,64}", tool["function"]["name"], re.ASCII), "Invalid function name."
            )
        unanswered = []
        for message in body["messages"]:
            if message["role"] == "tool":
                require(message["tool_call_id"] in unanswered, "A tool message must answer a tool call.")
                unanswered.remove(message["tool_call_id"])
                continue
            require(not unanswered, "Each tool call must be followed by a tool message.")
            require(message["content"] or message.get("tool_calls"), "A message needs content.")
            unanswered = [call["id"] for call in message.get("tool_calls", [])]
            require(
                all(unanswered) and len(set(unanswered)) == len(unanswered), "Tool call ids must be distinct."
            )
            for call in message.get("tool_calls", []):
                require(
                    re.fullmatch(r"[\w-]{1,64}", call["function"]["name"], re.ASCII), "Invalid call name."
                )
                require(
                    isinstance(json.loads(call["function"]["arguments"]), dict), "Arguments must be JSON."
                )
        require(not unanswered, "Each tool call must be followed by a tool message.")
