"""A fake Gemini API and Vertex AI, which enforces their rules for a request and its history.

The error bodies are synthetic, and follow the documented shapes.
"""

import base64
import json
import re
import secrets

from .service import Raw, Service, dicts_in, require, require_picture, split_in_two

DETAIL_TYPE_PREFIX = "type.googleapis.com/google.rpc."
STATUS_NAMES = {
    400: "INVALID_ARGUMENT",
    402: "RESOURCE_EXHAUSTED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
}
FINISH_REASONS = {"stop": "STOP", "length": "MAX_TOKENS", "blocked": "SAFETY"}
VERTEX_STALE_SIGNATURE = "Unable to submit request because Thought signature is not valid."
PLACEHOLDER_SIGNATURE = b"skip_thought_signature_validator"
PER_MINUTE = "GenerateRequestsPerMinutePerProjectPerModel-FreeTier"
PER_DAY = "GenerateRequestsPerDayPerProjectPerModel-FreeTier"
# /v1beta/models/NAME:... for the Gemini API. Vertex AI has /v1beta1, perhaps a project, and a publisher.
PATH_PATTERN = re.compile(
    r"/(?:v1beta|v1beta1(?:/projects/[\w-]+/locations/[\w-]+)?/publishers/google)"
    r"/models/(?P<model>[^:]+):streamGenerateContent\?alt=sse"
)
FUNCTION_NAME_PATTERN = re.compile(r"[A-Za-z_][\w.:-]{0,127}", re.ASCII)


def sse(*chunks):
    """Return a response that streams exactly these chunks."""
    return Raw(200, "".join(event(chunk) for chunk in chunks), "text/event-stream")


def event(chunk):
    return f"data: {json.dumps(chunk)}\r\n\r\n"


def candidate(*parts, finish=None):
    """Return a chunk that holds these parts."""
    fields = {}
    if parts:
        fields["content"] = {"role": "model", "parts": list(parts)}
    if finish:
        fields["finishReason"] = finish
    return {"candidates": [fields]}


def model_in(path):
    return PATH_PATTERN.fullmatch(path)["model"]


def is_vertex(path):
    return "/publishers/" in path


def decode_signature(signature):
    """Gemini accepts both standard and URL-safe base64."""
    return base64.urlsafe_b64decode(signature.replace("+", "-").replace("/", "_"))


def real_signature(part):
    """Return the part's signature, or None if it has none or only the placeholder."""
    signature = decode_signature(part.get("thoughtSignature", ""))
    return None if signature in (b"", PLACEHOLDER_SIGNATURE) else signature


def values_of(kind, content):
    """Return the value of each part of one kind, such as "functionCall", in a content."""
    return [part[kind] for part in content["parts"] if kind in part]


def declarations_in(body):
    return [declaration for tool in body.get("tools", []) for declaration in tool["functionDeclarations"]]


class FakeGemini(Service):
    spec = "gemini:gemini-3.5-flash-lite"

    def __init__(self):
        super().__init__()
        self.signed = {}  # signature -> the model and the part that it was issued for
        self.accept_any_signature = False

    def environment(self):
        return {"GOOGLE_GEMINI_BASE_URL": self.url, "GEMINI_API_KEY": "test-gemini-key-0123456789"}

    def error(self, code, message="Something went wrong.", *details, status=None):
        body = {"code": code, "message": message, "status": status or STATUS_NAMES.get(code, "INTERNAL")}
        if details:
            body["details"] = list(details)
        return Raw(code, {"error": body})

    def rate_limit(self, wait_s, quota=PER_MINUTE, limit=15):
        return self.error(
            429,
            f"You exceeded your current quota. limit: {limit}, model: m. Please retry in {wait_s}s.",
            {"@type": DETAIL_TYPE_PREFIX + "RetryInfo", "retryDelay": f"{wait_s}s"},
            {"@type": DETAIL_TYPE_PREFIX + "QuotaFailure", "violations": [{"quotaId": quota}]},
        )

    def daily_quota(self):
        return self.rate_limit(54, PER_DAY)

    def bad_key(self):
        return self.error(
            400,
            "API key not valid.",
            {"@type": DETAIL_TYPE_PREFIX + "ErrorInfo", "reason": "API_KEY_INVALID"},
        )

    def no_credit(self):
        return self.error(402, "Your prepayment credits are depleted.")

    def spending_cap(self):
        return self.error(429, "Your project has exceeded its monthly spending cap.")

    def listing(self):
        actions = {
            "gemini-3.5-flash-lite": "generateContent",
            "gemini-3.8-flash": "generateContent",
            "gemini-3.8-flash-tts": "generateContent",
            "gemini-embedding-2": "embedContent",
        }
        models = [
            {"name": f"models/{name}", "supportedGenerationMethods": [action]}
            for name, action in actions.items()
        ]
        return {"models": models}

    def pictures(self, body):
        blobs = [each["inlineData"] for each in dicts_in(body["contents"]) if "inlineData" in each]
        return [require_picture(blob["mimeType"], blob["data"]) for blob in blobs]

    def too_long(self):
        return self.error(400, "The input token count exceeds the maximum number of tokens allowed.")

    def error_event(self):
        return json.dumps(self.error(503).body, indent=2) + "\n"

    def labelled_results(self, index=-1):
        results = []
        for content in self.requests[index]["contents"]:
            for function_response in values_of("functionResponse", content):
                response = function_response["response"]
                results.append(response.get("output", response.get("error")))
        return results

    def offered(self, index=-1):
        """Return the names of the tools in one of the recorded requests."""
        return [declaration["name"] for declaration in declarations_in(self.requests[index])]

    def sign(self, part, path):
        # In base64 these two bytes start with "+/", which differs between the standard and URL-safe forms.
        signature = b"\xfb\xff" + secrets.token_bytes(16)
        if self.remember:
            self.signed[signature] = (model_in(path), part)
        return part | {"thoughtSignature": base64.b64encode(signature).decode()}

    def events(self, turn, input_tokens, path):
        parts = [{"text": turn.thinking, "thought": True}] if turn.thinking else []
        parts += [{"text": piece} for piece in split_in_two(turn.text)]
        for index, (name, arguments) in enumerate(turn.calls):
            part = {"functionCall": {"name": name, "args": arguments}}
            if not is_vertex(path):
                part["functionCall"]["id"] = secrets.token_hex(4)
            parts.append(self.sign(part, path) if index == 0 else part)

        # The last chunk has an empty text. In a turn without calls, that part carries the signature.
        last_part = {"text": ""}
        if turn.text and not turn.calls:
            last_part = self.sign(last_part, path)
        last_chunk = candidate(last_part, finish=FINISH_REASONS.get(turn.finish, turn.finish))
        last_chunk["usageMetadata"] = {
            "promptTokenCount": input_tokens,
            "candidatesTokenCount": 10,
            "thoughtsTokenCount": 5,
        }
        return [*(event(candidate(part)) for part in parts), event(last_chunk)]

    def check(self, path, headers, body):
        has_token = is_vertex(path) and headers["authorization"]
        require(headers["x-goog-api-key"] or has_token, "Method doesn't allow unregistered callers.")
        check_settings(body, model_in(path))
        self.pictures(body)
        check_declarations(declarations_in(body))
        self.check_history(body["contents"], model_in(path), is_vertex(path))
        for content in body["contents"]:
            check_call_ids(content, path)

    def check_history(self, contents, model, on_vertex=False):
        ends_with_user = contents and contents[-1]["role"] == "user"
        require(ends_with_user, "Requests ending with a model turn are not supported.")
        last_question = max(
            position
            for position, content in enumerate(contents)
            if content["role"] == "user" and values_of("text", content)
        )
        previous = {"parts": []}
        for position, content in enumerate(contents):
            require(content["role"] in ("user", "model"), f"Role '{content['role']}' is not supported.")
            require(content["parts"], "contents.parts must not be empty.")
            check_responses(content, previous)
            if position > last_question and not model.startswith("gemini-2."):
                check_calls_are_signed(content)
            for part in content["parts"]:
                self.check_signature(part, model, on_vertex)
            previous = content

    def check_signature(self, part, model, on_vertex):
        """A signature is valid only for the model and the exact part that it was issued for."""
        signature = real_signature(part)
        if signature and self.remember and not self.accept_any_signature:
            unsigned = {name: value for name, value in part.items() if name != "thoughtSignature"}
            message = VERTEX_STALE_SIGNATURE if on_vertex else "Corrupted thought signature."
            require(self.signed.get(signature) == (model, unsigned), message)


def check_settings(body, model):
    settings = body.get("generationConfig", {})
    require("topP" not in settings and "topK" not in settings, "No sampling settings.")
    if "responseJsonSchema" in settings:
        require(not body.get("tools"), "No schema beside functions.")
        require(settings.get("responseMimeType") == "application/json", "A schema needs its MIME type.")
    if model.startswith(("gemini-4", "gemini-3.8")):
        require(settings["thinkingConfig"].get("thinkingLevel") != "MINIMAL", "No MINIMAL level here.")


def check_declarations(declarations):
    names = [declaration["name"] for declaration in declarations]
    require(len(set(names)) == len(names), "Duplicate function declaration.")
    for declaration in declarations:
        require(FUNCTION_NAME_PATTERN.fullmatch(declaration["name"]), "Invalid function name.")
        require("parameters" not in declaration, "Invalid JSON payload received. Unknown name.")
        # The service takes a field's name in camel or snake case, and the SDK's own types use snake case.
        schema = declaration.get("parametersJsonSchema") or declaration["parameters_json_schema"]
        require(schema.get("type") == "object", "The root must be an object.")


def check_responses(content, previous):
    """The responses in a content must answer exactly the calls of the content before it."""
    if values_of("functionResponse", previous):
        require(content["role"] == "model", "A model turn must follow a function response turn.")
    responses = values_of("functionResponse", content)
    answered = [(response["name"], response.get("id")) for response in responses]
    asked = [(call["name"], call.get("id")) for call in values_of("functionCall", previous)]
    require(
        answered == asked,
        "Please ensure that the number of function response parts is equal to "
        "the number of function call parts.",
    )
    if responses:
        require(len(responses) == len(content["parts"]), "No text may follow function responses.")
    for response in responses:
        require(isinstance(response["response"], dict), "function_response.response must be an object.")
        require('"$ref":' not in json.dumps(response), "The referenced name does not match a display_name.")


def check_calls_are_signed(content):
    """The signature is on the first call, or on an empty text."""
    calls = [part for part in content["parts"] if "functionCall" in part]
    if calls:
        empty_texts = [part for part in content["parts"] if part.get("text") == ""]
        is_signed = any("thoughtSignature" in part for part in [calls[0], *empty_texts])
        require(is_signed, "Function call is missing a thought_signature.")


def check_call_ids(content, path):
    is_own_turn = any(real_signature(part) for part in content["parts"])
    for call in values_of("functionCall", content):
        if is_vertex(path):
            require("id" not in call, 'Invalid JSON payload received. Unknown name "id".')
        elif not is_own_turn and not model_in(path).startswith("gemini-2."):
            require(call.get("id"), "A function response must carry its call's id.")
