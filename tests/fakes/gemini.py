"""Gemini's wire format and history rules. The error bodies are synthetic, from the documented shapes."""

import base64
import json
import re
import secrets

from .service import Raw, Service, dicts_in, halves, require, require_picture

RPC = "type.googleapis.com/google.rpc."
STATUS = {
    400: "INVALID_ARGUMENT",
    402: "RESOURCE_EXHAUSTED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
}
FINISH = {"stop": "STOP", "length": "MAX_TOKENS", "blocked": "SAFETY"}
SKIP = b"skip_thought_signature_validator"
PER_MINUTE = "GenerateRequestsPerMinutePerProjectPerModel-FreeTier"
PER_DAY = "GenerateRequestsPerDayPerProjectPerModel-FreeTier"


def sse(*chunks):
    return Raw(200, "".join(map(event, chunks)), "text/event-stream")


def event(chunk):
    return f"data: {json.dumps(chunk)}\r\n\r\n"


def candidate(*parts, finish=None):
    content = {"content": {"role": "model", "parts": list(parts)}} if parts else {}
    return {"candidates": [content | ({"finishReason": finish} if finish else {})]}


def decode(signature):
    return base64.urlsafe_b64decode(signature.replace("+", "-").replace("/", "_"))


def model_in(path):
    place = r"v1beta|v1beta1(?:/projects/[\w-]+/locations/[\w-]+)?/publishers/google"
    return re.fullmatch(rf"/(?:{place})/models/([^:]+):streamGenerateContent\?alt=sse", path)[1]


def is_vertex(path):
    return "/publishers/" in path


class FakeGemini(Service):
    spec = "gemini:gemini-3.5-flash-lite"

    def __init__(self):
        super().__init__()
        self.signed = {}  # signature -> the model and the part that it was issued for
        self.accept_any_signature = False

    def environment(self):
        return {"GOOGLE_GEMINI_BASE_URL": self.url, "GEMINI_API_KEY": "test-gemini-key-0123456789"}

    def error(self, code, message="Something went wrong.", *details, status=None):
        body = {"code": code, "message": message, "status": status or STATUS.get(code, "INTERNAL")}
        return Raw(code, {"error": body | ({"details": list(details)} if details else {})})

    def rate_limit(self, wait_s, quota=PER_MINUTE, limit=15):
        return self.error(
            429,
            f"You exceeded your current quota. limit: {limit}, model: m. Please retry in {wait_s}s.",
            {"@type": RPC + "RetryInfo", "retryDelay": f"{wait_s}s"},
            {"@type": RPC + "QuotaFailure", "violations": [{"quotaId": quota}]},
        )

    def daily_quota(self):
        return self.rate_limit(54, PER_DAY)

    def bad_key(self):
        return self.error(
            400, "API key not valid.", {"@type": RPC + "ErrorInfo", "reason": "API_KEY_INVALID"}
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
        return {
            "models": [{"name": f"models/{n}", "supportedGenerationMethods": [a]} for n, a in actions.items()]
        }

    def pictures(self, body):
        blobs = [each["inlineData"] for each in dicts_in(body["contents"]) if "inlineData" in each]
        return [require_picture(blob["mimeType"], blob["data"]) for blob in blobs]

    def too_long(self):
        return self.error(400, "The input token count exceeds the maximum number of tokens allowed.")

    def error_event(self):
        return json.dumps(self.error(503).body, indent=2) + "\n"

    def results(self, index=-1):
        """What the model was told of each call in a request, oldest first."""
        parts = [part for content in self.requests[index]["contents"] for part in content["parts"]]
        responses = [part["functionResponse"]["response"] for part in parts if "functionResponse" in part]
        return [response.get("output", response.get("error")) for response in responses]

    def offered(self, index=-1):
        return [
            d["name"] for tool in self.requests[index].get("tools", []) for d in tool["functionDeclarations"]
        ]

    def sign(self, part, path):
        # It starts "+/", which URL-safe base64 spells otherwise.
        signature = b"\xfb\xff" + secrets.token_bytes(16)
        if self.remember:
            self.signed[signature] = (model_in(path), part)
        return part | {"thoughtSignature": base64.b64encode(signature).decode()}

    def events(self, turn, input_tokens, path):
        parts = [{"text": turn.thinking, "thought": True}] if turn.thinking else []
        parts += [{"text": piece} for piece in halves(turn.text)]
        for index, (name, arguments) in enumerate(turn.calls):
            id_ = {} if is_vertex(path) else {"id": secrets.token_hex(4)}
            part = {"functionCall": {"name": name, "args": arguments, **id_}}
            parts.append(part if index else self.sign(part, path))
        last = self.sign({"text": ""}, path) if turn.text and not turn.calls else {"text": ""}
        usage = {"promptTokenCount": input_tokens, "candidatesTokenCount": 10, "thoughtsTokenCount": 5}
        closing = candidate(last, finish=FINISH.get(turn.finish, turn.finish)) | {"usageMetadata": usage}
        return [*(event(candidate(part)) for part in parts), event(closing)]

    def check(self, path, headers, body):
        token = is_vertex(path) and headers["authorization"]
        require(headers["x-goog-api-key"] or token, "Method doesn't allow unregistered callers.")
        settings = body.get("generationConfig", {})
        require(not {"topP", "topK"} & set(settings), "No sampling settings.")
        require(not (body.get("tools") and "responseJsonSchema" in settings), "No schema beside functions.")
        if "responseJsonSchema" in settings:
            require(settings.get("responseMimeType") == "application/json", "A schema needs its MIME type.")
        if re.match(r"gemini-(4|3\.8)", model_in(path)):
            require(settings["thinkingConfig"].get("thinkingLevel") != "MINIMAL", "No MINIMAL level here.")
        self.pictures(body)
        declarations = [each for tool in body.get("tools", []) for each in tool["functionDeclarations"]]
        require(
            len({each["name"] for each in declarations}) == len(declarations),
            "Duplicate function declaration.",
        )
        for declaration in declarations:
            require(
                re.fullmatch(r"[A-Za-z_][\w.:-]{0,127}", declaration["name"], re.ASCII),
                "Invalid function name.",
            )
            require("parameters" not in declaration, "Invalid JSON payload received. Unknown name.")
            # The service takes a field's name in either case, and the SDK's own types send this one so.
            schema = declaration.get("parametersJsonSchema") or declaration["parameters_json_schema"]
            require(schema.get("type") == "object", "The root must be an object.")
        self.check_history(body["contents"], model_in(path))
        self.check_ids(body["contents"], path)

    def check_ids(self, contents, path):
        for parts in (content["parts"] for content in contents):
            is_its_own = any(decode(part.get("thoughtSignature", "")) not in (b"", SKIP) for part in parts)
            for call in (part["functionCall"] for part in parts if "functionCall" in part):
                if is_vertex(path):
                    require("id" not in call, 'Invalid JSON payload received. Unknown name "id".')
                elif not is_its_own and not model_in(path).startswith("gemini-2."):
                    require(call.get("id"), "A function response must carry its call's id.")

    def check_history(self, contents, model):
        def having(kind, content):
            return [part[kind] for part in content["parts"] if kind in part]

        require(
            contents and contents[-1]["role"] == "user",
            "Requests ending with a model turn are not supported.",
        )
        turn_start = max(
            i for i, each in enumerate(contents) if each["role"] == "user" and having("text", each)
        )
        asked = []
        for position, content in enumerate(contents):
            require(content["role"] in ("user", "model"), f"Role '{content['role']}' is not supported.")
            require(content["parts"], "contents.parts must not be empty.")
            responses = having("functionResponse", content)
            if position and having("functionResponse", contents[position - 1]):
                require(content["role"] == "model", "A model turn must follow a function response turn.")
            require(
                [(r["name"], r.get("id")) for r in responses] == [(c["name"], c.get("id")) for c in asked],
                "Please ensure that the number of function response parts is equal to "
                "the number of function call parts.",
            )
            require(
                not responses or len(responses) == len(content["parts"]),
                "No text may follow function responses.",
            )
            for response in responses:
                require(
                    isinstance(response["response"], dict), "function_response.response must be an object."
                )
                require(
                    '"$ref":' not in json.dumps(response),
                    "The referenced name does not match a display_name.",
                )
            calls = [part for part in content["parts"] if "functionCall" in part]
            if calls and position > turn_start and not model.startswith("gemini-2."):
                carriers = [calls[0], *(part for part in content["parts"] if part.get("text") == "")]
                signed = any("thoughtSignature" in part for part in carriers)
                require(signed, "Function call is missing a thought_signature.")
            for part in content["parts"]:
                self.check_signature(dict(part), model)
            asked = having("functionCall", content)

    def check_signature(self, part, model):
        signature = decode(part.pop("thoughtSignature", ""))
        if signature not in (b"", SKIP) and self.remember and not self.accept_any_signature:
            require(self.signed.get(signature) == (model, part), "Corrupted thought signature.")
