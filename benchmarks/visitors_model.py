"""A stand-in for Gemini that does what the question tells it to, for the benchmarks of visitors.

The question is JSON. If it has `calls`, each a tool and its arguments, the model first makes them. It streams
the question's `answer` or, if there is none, a Markdown table of `table_chars` characters.
"""

import json
import random
import time

from speed_model import Handler

CHUNK_CHARS = 40
CHUNK_INTERVAL_SECONDS = 0.005


class InstructedModel(Handler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        candidates = [{"content": {"role": "model", "parts": [part]}} for part in reply_parts(request)]
        candidates[-1]["finishReason"] = "STOP"
        chunks = [f"data: {json.dumps({'candidates': [each]})}\r\n\r\n".encode() for each in candidates]
        length = sum(len(chunk) for chunk in chunks)
        head = f"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nContent-Length: {length}\r\n\r\n"
        self.wfile.write(head.encode() + chunks[0])
        for chunk in chunks[1:]:
            time.sleep(CHUNK_INTERVAL_SECONDS)
            self.wfile.write(chunk)


def reply_parts(request):
    turns = request["contents"]
    # The notes on a question's attachments follow its first line.
    instructions = json.loads(turns[0]["parts"][0]["text"].splitlines()[0])
    if "calls" in instructions and len(turns) == 1:
        return [{"functionCall": {"name": name, "args": args}} for name, args in instructions["calls"]]
    text = instructions.get("answer") or make_table(instructions["table_chars"])
    return [{"text": text[start : start + CHUNK_CHARS]} for start in range(0, len(text), CHUNK_CHARS)]


def make_table(chars):
    """Return a table with new figures each time, so that no cache can help."""
    text = "| Item | Amount | Share |\n|---|--:|--:|\n"
    number = 0
    while len(text) < chars:
        text += f"| **Item {number}** | {random.randrange(10**6):,} | {random.random():.1%} |\n"
        number += 1
    return text


def run_instructions(client, attachments=(), **instructions):
    """Ask, follow and list, as the page does. Return the conversation's id and all that was streamed."""
    conversation = client.ask(json.dumps(instructions), attachments)
    stream = client.follow(conversation)
    client.send("GET", "conversations")
    return conversation, stream
