"""A fake chat completions API. It can also behave as Ollama, DeepSeek or Mistral does."""

import json
import re
import secrets
from itertools import pairwise

from .service import Raw, Service, dicts_in, require, require_picture, split_in_two

NAME_PATTERN = re.compile(r"[\w-]{1,64}", re.ASCII)


def event(delta=None, finish=None, **other_fields):
    choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish}]
    chunk = {"id": "c", "object": "chat.completion.chunk", "choices": choices, **other_fields}
    return f"data: {json.dumps(chunk)}\n\n"


class FakeOpenAI(Service):
    spec = "openai:gpt-5.4"

    def __init__(self):
        super().__init__()
        self.model = ""  # of the latest request; "deepseek..." and "magistral..." change the behaviour
        self.window = None  # set by `be_ollama`

    def be_ollama(self, model, window):
        """Behave as Ollama does, with one loaded model whose context holds `window` tokens."""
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
        names = ["gpt-6-sol", "text-embedding-4", "gpt-6.1-sol", "gpt-5.4", "whisper-1"]
        return {"object": "list", "data": [{"id": name, "object": "model"} for name in names]}

    def pictures(self, body):
        uris = [each["image_url"]["url"] for each in dicts_in(body["messages"]) if "image_url" in each]
        return [require_picture(*uri.removeprefix("data:").split(";base64,")) for uri in uris]

    def too_long(self):
        return self.error(400, "Too many tokens.", "context_length_exceeded")

    def error_event(self):
        return f"data: {json.dumps(self.error(500).body)}\n\n"

    def labelled_results(self, index=-1):
        return [
            message["content"] for message in self.requests[index]["messages"] if message["role"] == "tool"
        ]

    def events(self, turn, input_tokens, path):
        deltas = mistral_text_deltas(turn) if self.model.startswith("magistral") else text_deltas(turn)
        deltas += call_deltas(turn, self.model)
        finish_reasons = {"stop": "tool_calls" if turn.calls else "stop", "blocked": "content_filter"}
        fingerprint = None
        if self.window:
            fingerprint = "fp_ollama"
            # Ollama drops whole messages, so its count usually stops short of the window.
            input_tokens = min(input_tokens, self.window - 300)
        usage = {
            "prompt_tokens": input_tokens,
            "completion_tokens": 15,
            "completion_tokens_details": {"reasoning_tokens": 5},
        }
        return [
            *(event(delta) for delta in deltas),
            event({}, finish_reasons.get(turn.finish, turn.finish)),
            event(usage=usage, system_fingerprint=fingerprint),
            "data: [DONE]\n\n",
        ]

    def check(self, path, headers, body):
        require(path == "/v1/chat/completions", "Not found.")
        require(headers["authorization"].startswith("Bearer "), "A key is required.")
        self.model = body["model"]
        self.pictures(body)
        check_settings(body)
        check_history(body["messages"], self.model)
        if self.model.startswith("magistral"):
            check_mistral_history(body["messages"])


def text_deltas(turn):
    deltas = [{"reasoning_content": turn.thinking}] if turn.thinking else []
    return deltas + [{"content": piece} for piece in split_in_two(turn.text)]


def mistral_text_deltas(turn):
    """Mistral's reasoning models send `content` as a list of typed pieces."""
    pieces = [{"type": "thinking", "thinking": [{"type": "text", "text": turn.thinking}]}]
    pieces += [{"type": "text", "text": piece} for piece in split_in_two(turn.text)]
    return [{"content": [piece]} for piece in pieces]


def call_deltas(turn, model):
    fragments = []
    for index, (name, arguments) in enumerate(turn.calls):
        call_id = (
            secrets.token_hex(5)[:9] if model.startswith("magistral") else f"call_{secrets.token_hex(6)}"
        )
        fragments.append({"index": index, "id": call_id, "function": {"name": name}})
        for piece in split_in_two(json.dumps(arguments)):
            fragments.append({"index": index, "function": {"arguments": piece}})
    return [{"tool_calls": [fragment]} for fragment in fragments]


def check_settings(body):
    require(body.get("tools") != [], "Unsupported value.")
    is_reasoning_off = body.get("reasoning_effort") == "none"
    if body["model"].startswith(("gpt-5", "gpt-6")):
        require("max_tokens" not in body, "Use 'max_completion_tokens' instead.")
        require("temperature" not in body or is_reasoning_off, "No temperature.")
    if body.get("tools") and body["model"].startswith(("gpt-5.6", "gpt-6")):
        require(is_reasoning_off, "Function tools need reasoning_effort 'none'.")
    for tool in body.get("tools", []):
        require(NAME_PATTERN.fullmatch(tool["function"]["name"]), "Invalid function name.")


def check_history(messages, model):
    unanswered = []
    for message in messages:
        if message["role"] == "tool":
            require(message["tool_call_id"] in unanswered, "A tool message must answer a tool call.")
            require(isinstance(message["content"], str), "Only a user's message can hold a picture.")
            unanswered.remove(message["tool_call_id"])
        else:
            require(not unanswered, "Each tool call must be followed by a tool message.")
            check_message(message, model)
            unanswered = [call["id"] for call in message.get("tool_calls", [])]
    require(not unanswered, "Each tool call must be followed by a tool message.")


def check_mistral_history(messages):
    for previous, message in pairwise(messages):
        roles = (previous["role"], message["role"])
        require(roles != ("tool", "user"), "Unexpected role 'user' after role 'tool'")
        for call in message.get("tool_calls", []):
            is_valid = re.fullmatch(r"[a-zA-Z0-9]{9}", call["id"])
            require(is_valid, "Tool call id must be a-z, A-Z, 0-9, with a length of 9.")
    require(messages[-1]["role"] in ("user", "tool"), "Expected last role User or Tool.")


def check_message(message, model):
    calls = message.get("tool_calls", [])
    require(message["content"] or calls, "A message needs content.")
    if model.startswith("deepseek") and calls:
        require("reasoning_content" in message, "The `reasoning_content` must be passed back.")
    if model.startswith("magistral"):
        require("reasoning_content" not in message, "Extra inputs are not permitted.")
    ids = [call["id"] for call in calls]
    require(all(ids) and len(set(ids)) == len(ids), "Tool call ids must be distinct.")
    for call in calls:
        require(NAME_PATTERN.fullmatch(call["function"]["name"]), "Invalid call name.")
        require(isinstance(json.loads(call["function"]["arguments"]), dict), "Arguments must be JSON.")
