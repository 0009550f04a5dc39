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

import psutil
from serving import app
from visitors_isolation import TOKEN, Obedient, run, send

CHANCE = random.Random(0)
WORDS = ["".join(CHANCE.choices(string.ascii_lowercase, k=CHANCE.randint(2, 9))) for _ in range(20_000)]
TYPED = "zurich tramway"


def prose(words):
    return " ".join(CHANCE.choices(WORDS, k=words))


def one_turn(server):
    arguments = {"operation": "evaluate", "expression": "2 * 1234"}
    conversation, _ = run(server.port, TOKEN, tool="math_solver", arguments=arguments, answer="It is 2468.")
    return send(server.port, TOKEN, "GET", f"conversations/{conversation}/log").decode().splitlines()


def store(folder, lines, name, turns, last_words=""):
    header, *events = map(json.loads, lines)
    call_id = next(event["call_id"] for event in events if "call_id" in event)
    written = [json.dumps(header | {"id": name})]
    for turn in range(turns):
        for event in events:
            changed = {"seq": len(written) - 1}
            if event["type"] == "user_message":
                changed["text"] = f"{prose(15)} {last_words}"
            elif event["type"] == "reply" and event["text"]:
                changed["text"] = (
                    f"{event['text']} {prose(60)}\n\n- **{prose(2)}** {prose(25)}\n- {prose(25)}"
                )
            elif event["type"] == "request" and turn:  # the tools are declared once
                added = [{"role": "user", "parts": [{"text": prose(60)}]}]
                changed["splice"] = {"contents": {"keep": 10**6, "add": added}}
            written.append(json.dumps(event | changed).replace(call_id, f"call_{turn}"))
    (folder / f"{name}.jsonl").write_text("\n".join(written) + "\n")


def timed(server, path):
    """The seconds on the clock, those of the server's CPU, and the reply."""
    process = psutil.Process(server.pid)
    started, used = time.perf_counter(), sum(process.cpu_times()[:2])
    reply = send(server.port, TOKEN, "GET", path)
    return time.perf_counter() - started, sum(process.cpu_times()[:2]) - used, reply


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=10_000)
    total = parser.parse_args().conversations
    with app(0, handler=Obedient) as server:
        lines, folder = one_turn(server), server.home / "conversations"
        store(folder, lines, "long", 500)
        clock, cpu, reply = timed(server, "conversations/long/events")
        print(f"500 turns, from disk to last byte: {clock:.2f} s ({cpu:.2f} of CPU), {len(reply):,} bytes")
        for number in range(total):
            store(folder, lines, f"c{number}", 3, "Zürich tramway" * (number == 0))
        clock, cpu, _ = timed(server, "conversations")
        print(f"Indexing {total:,} conversations, once: {clock:.1f} s ({cpu:.1f} of CPU)")
        typed = [TYPED[:end].replace(" ", "+") for end in range(1, len(TYPED) + 1)]
        clocks, cpus, replies = zip(*(timed(server, f"conversations?query={q}") for q in typed), strict=True)
        assert [found["id"] for found in json.loads(replies[-1])] == ["c0"]
        print(f"Each keystroke of {TYPED!r}: median {median(clocks) * 1000:.0f} ms", end=" ")
        print(f"({median(cpus) * 1000:.0f} of CPU), slowest {max(clocks) * 1000:.0f} ms (target 100 ms)")


if __name__ == "__main__":
    main()
