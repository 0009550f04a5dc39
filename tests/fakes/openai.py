"""The chat completions wire format and its history rules."""

import json
import re
import secrets

from .service import Raw, Service, dicts_in, halves, require, require_picture


def event(delta=None, finish=None, **more):
    choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish}]
    return (
        f"data: {json.dumps({'id': 'c', 'object': 'chat.completion.chunk', 'choices': choices, **more})}\n\n"
    )


class FakeOpenAI(Service):
    spec = "openai:gpt-5.6"

    def __init__(self):
        super().__init__()
        self.model = ""  # of the latest request; some names bring their own server's ways
        self.window = None  # set by `be_ollama`

    def be_ollama(self, model, window):
        self.window = window
        self.pages["/api/version"] = {"version": "0.31.1"}
        self.pages["/api/ps"] = {"models": [{"name": model, "context_length": window}]}

    def environment(self):
        return {"OPENAI_BASE_URL": f"{self.url}/v1", "OPENAI_API_KEY": "test-openai-key-0123456789"}

    def error(self, status, message="Something went wrong.", code=None, headers=None, kind="error"):
        return Raw(status, {"error": {"message": message, "type": kind, "code": code}}, headers=headers or {})

    def rate_limit(self, wait_s):
        return self.error(429, "Rate limit reached.", "rate_limit_exceeded", {"Retry-After": wait_s})

    def bad_key(self):
        return self.error(401, "Incorrect API key provided: test-openai-key-0123456789", "invalid_api_key")

    def no_credit(self):
        return self.error(429, "You have no credits.", "credit_balance_exhausted", kind="insufficient_quota")

    def listing(self):
        names = ["gpt-6-sol", "text-embedding-4", "gpt-5.6", "whisper-1"]
        return {"object": "list", "data": [{"id": name, "object": "model"} for name in names]}

    def pictures(self, body):
        uris = [each["image_url"]["url"] for each in dicts_in(body["messages"]) if "image_url" in each]
        return [require_picture(*uri.removeprefix("data:").split(";base64,")) for uri in uris]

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
        if self.model.startswith("magistral"):
            thought = {"type": "thinking", "thinking": [{"type": "text", "text": turn.thinking}]}
            chunks = [thought, *({"type": "text", "text": piece} for piece in halves(turn.text))]
            deltas = [{"content": [chunk]} for chunk in chunks]
        for index, (name, arguments) in enumerate(turn.calls):
            opening = {"index": index, "id": f"call_{secrets.token_hex(6)}", "function": {"name": name}}
            pieces = [
                {"index": index, "function": {"arguments": piece}} for piece in halves(json.dumps(arguments))
            ]
            deltas += [{"tool_calls": [piece]} for piece in (opening, *pieces)]
        finish = {"stop": "tool_calls" if turn.calls else "stop", "blocked": "content_filter"}
        usage = {
            # Ollama drops whole messages, so its count seldom meets the window.
            "prompt_tokens": min(input_tokens, self.window - 300) if self.window else input_tokens,
            "completion_tokens": 15,
            "completion_tokens_details": {"reasoning_tokens": 5},
        }
        last = event(usage=usage, system_fingerprint="fp_ollama" if self.window else None)
        closing = [event({}, finish.get(turn.finish, turn.finish)), last, "data: [DONE]\n\n"]
        return [*map(event, deltas), *closing]

    def check(self, path, headers, body):
        require(
            path == "/v1/chat/completions" and headers["authorization"].startswith("Bearer "), "Not found."
        )
        require(body.get("tools") != [], "Unsupported value.")
        self.model = body["model"]
        self.pictures(body)
        if self.model.startswith(("gpt-5", "gpt-6")):
            require("max_tokens" not in body, "Use 'max_completion_tokens' instead.")
            require("temperature" not in body or body.get("reasoning_effort") == "none", "No temperature.")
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
                require(isinstance(message["content"], str), "Only a user's message can hold a picture.")
                unanswered.remove(message["tool_call_id"])
                continue
            require(not unanswered, "Each tool call must be followed by a tool message.")
            require(message["content"] or message.get("tool_calls"), "A message needs content.")
            if self.model.startswith("deepseek") and message.get("tool_calls"):
                require("reasoning_content" in message, "The `reasoning_content` must be passed back.")
            if self.model.startswith("magistral"):
                require("reasoning_content" not in message, "Extra inputs are not permitted.")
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
