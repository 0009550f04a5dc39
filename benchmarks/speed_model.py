"""A stand-in for a model that answers at once, on loopback, in Gemini's format and in OpenAI's.

The question is the script: "SCRIPT look_up 10 1" asks for ten rounds of one call to look_up, then an answer.
Progress is read from the results in each request, so a client that loses a result never finishes.
"""

import base64
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ANSWER = "That is all."
SIGNATURE = base64.b64encode(bytes(256)).decode()


def next_calls(body):
    tool, rounds, width = re.search(r"SCRIPT (\w+) (\d+) (\d+)", body).groups()
    done = len(set(re.findall(r"Record (\d+):", body)))
    numbers = range(done, done + int(width)) if done < int(rounds) * int(width) else []
    return [(f"id_{number}", tool, {"number": number}) for number in numbers]


def as_gemini(calls, body):
    parts = [{"functionCall": {"id": id_, "name": name, "args": args}} for id_, name, args in calls]
    first, *others = parts or [{"text": ANSWER}]
    tokens = len(body) // 4
    usage = {"promptTokenCount": tokens, "candidatesTokenCount": 10, "totalTokenCount": tokens + 10}
    candidates = [
        {"content": {"role": "model", "parts": [first | {"thoughtSignature": SIGNATURE}, *others]}},
        {"content": {"role": "model", "parts": [{"text": ""}]}, "finishReason": "STOP"},
    ]
    return [{"candidates": [each], "usageMetadata": usage, "modelVersion": "stand-in"} for each in candidates]


def as_openai(calls, body, streamed):
    if not calls and '"final_answer"' in body:  # smolagents answers with a call
        calls = [("id_last", "final_answer", {"answer": ANSWER})]
    asked = [
        {
            "index": index,
            "id": id_,
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(args)},
        }
        for index, (id_, name, args) in enumerate(calls)
    ]
    message = {"role": "assistant"} | ({"tool_calls": asked} if calls else {"content": ANSWER})
    tokens = len(body) // 4
    usage = {"prompt_tokens": tokens, "completion_tokens": 10, "total_tokens": tokens + 10}
    head = {"id": "reply", "created": 0, "model": "stand-in"}
    ending = {"index": 0, "finish_reason": "tool_calls" if calls else "stop"}
    if not streamed:
        return head | {
            "object": "chat.completion",
            "choices": [ending | {"message": message}],
            "usage": usage,
        }
    head["object"] = "chat.completion.chunk"
    return [
        head | {"choices": [{"index": 0, "delta": message}]},
        head | {"choices": [ending | {"delta": {}}], "usage": usage},
    ]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        is_openai, calls = self.path.endswith("/chat/completions"), next_calls(body)
        reply = (
            as_openai(calls, body, json.loads(body).get("stream")) if is_openai else as_gemini(calls, body)
        )
        if isinstance(reply, dict):
            kind, text = "application/json", json.dumps(reply)
        else:
            events = [*map(json.dumps, reply), *(["[DONE]"] if is_openai else [])]
            kind, text = "text/event-stream", "".join(f"data: {event}\r\n\r\n" for event in events)
        head = f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {len(text)}\r\n\r\n"
        self.wfile.write((head + text).encode())


def serve():
    """Start the model, and return its address. It ends with the process."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"
