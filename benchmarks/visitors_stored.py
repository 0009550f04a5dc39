"""What an owner's stored conversations cost: searching 10,000, and opening one of 500 turns.

python benchmarks/visitors_stored.py [--conversations 10000]

The logs are copies of a real run, given other words: three turns and about 2.5 kB of text a conversation.
"""

import argparse
import json
import random
import string
import time
from statistics import median
from typing import NamedTuple
from urllib.parse import quote_plus

from serving import RouteClient, run_app
from visitors_model import InstructedModel, run_instructions

RANDOM = random.Random(0)
WORDS = ["".join(RANDOM.choices(string.ascii_lowercase, k=RANDOM.randint(2, 9))) for _ in range(20_000)]
STORED_WORDS = "Zürich tramway"  # only the first conversation has them
TYPED_QUERY = "zurich tramway"


class TimedResponse(NamedTuple):
    seconds: float
    cpu_seconds: float  # the server's
    body: bytes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=10_000)
    total = parser.parse_args().conversations

    with run_app(handler=InstructedModel) as app:
        template = record_one_turn(app)
        folder = app.home / "conversations"

        store_copy(folder / "long.jsonl", template, turns=500)
        opening = time_request(app, "conversations/long/events")
        print(f"500 turns, from disk to last byte: {opening.seconds:.2f} s", end=" ")
        print(f"({opening.cpu_seconds:.2f} of CPU), {len(opening.body):,} bytes")

        store_copy(folder / "c0.jsonl", template, turns=3, extra_words=STORED_WORDS)
        for number in range(1, total):
            store_copy(folder / f"c{number}.jsonl", template, turns=3)
        indexing = time_request(app, "conversations")
        print(f"Indexing {total:,} conversations, once:", end=" ")
        print(f"{indexing.seconds:.1f} s ({indexing.cpu_seconds:.1f} of CPU)")

        print_keystroke_times(app)


def print_keystroke_times(app):
    searches = []
    for length in range(1, len(TYPED_QUERY) + 1):
        searches.append(time_request(app, f"conversations?query={quote_plus(TYPED_QUERY[:length])}"))
    assert [found["id"] for found in json.loads(searches[-1].body)] == ["c0"]
    times_ms = [search.seconds * 1000 for search in searches]
    cpu_times_ms = [search.cpu_seconds * 1000 for search in searches]
    print(f"Each keystroke of {TYPED_QUERY!r}: median {median(times_ms):.0f} ms", end=" ")
    print(f"({median(cpu_times_ms):.0f} of CPU), slowest {max(times_ms):.0f} ms (target 100 ms)")


def time_request(app, route):
    started = time.perf_counter()
    cpu_before = app.cpu_seconds()
    body = RouteClient(app.port, "the owner").send("GET", route)
    return TimedResponse(time.perf_counter() - started, app.cpu_seconds() - cpu_before, body)


def record_one_turn(app):
    """Run a question with one tool call, and return its log's header and events."""
    client = RouteClient(app.port, "the owner")
    arguments = {"operation": "evaluate", "expression": "2 * 1234"}
    conversation, _ = run_instructions(client, calls=[("math_solver", arguments)], answer="It is 2468.")
    exported = client.send("GET", f"conversations/{conversation}/log")
    return [json.loads(line) for line in exported.splitlines()]


def store_copy(path, template, turns, extra_words=""):
    """Write a log that repeats the template's turn, each time with new words."""
    header, *events = template
    call_id = next(event["call_id"] for event in events if "call_id" in event)
    event_lines = []
    for turn in range(turns):
        for event in events:
            copy = event | reword(event, turn, extra_words) | {"seq": len(event_lines)}
            event_lines.append(json.dumps(copy).replace(call_id, f"call_{turn}"))
    header_line = json.dumps(header | {"id": path.stem})
    path.write_text("\n".join([header_line, *event_lines]) + "\n")


def reword(event, turn, extra_words):
    """Return the fields in which a copy of `event` differs from it."""
    if event["type"] == "user_message":
        return {"text": f"{random_words(15)} {extra_words}"}
    if event["type"] == "reply" and event["text"]:
        bullets = f"- **{random_words(2)}** {random_words(25)}\n- {random_words(25)}"
        return {"text": f"{event['text']} {random_words(60)}\n\n{bullets}"}
    if event["type"] == "request" and turn > 0:  # later requests add a message, and do not repeat the tools
        message = {"role": "user", "parts": [{"text": random_words(60)}]}
        return {"splice": {"contents": {"keep": 10**6, "add": [message]}}}
    return {}


def random_words(count):
    return " ".join(RANDOM.choices(WORDS, k=count))


if __name__ == "__main__":
    main()
