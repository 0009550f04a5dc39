"""How much one demanding visitor slows 50 others, and what a streaming answer costs as it grows.

python benchmarks/visitors_isolation.py [--seconds 12] [documents queries ...]

Each of the 50 asks for a sum about every five seconds. The stand-in model answers them at once, so the
whole of their wait is glassloop's. The demanding visitor keeps five runs going, from a process of its own.
"""

import argparse
import io
import json
import multiprocessing
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import count
from statistics import median, quantiles

import psutil
from serving import app
from speed_model import Handler
from visitors import UNRATIONED

VISITORS, EVERY_S, AT_ONCE = 50, 5, 5
TOKEN = "the long token of the demanding visitor"
PIECE_CHARS, PIECE_S = 40, 0.005


class Obedient(Handler):
    """The question is JSON: a `tool` and its `arguments`, and the `answer` or a table of so many `chars`."""

    def do_POST(self):
        turns = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["contents"]
        asked = json.loads(turns[0]["parts"][0]["text"])
        text = asked.get("answer") or table(asked["chars"])
        parts = [{"text": text[start : start + PIECE_CHARS]} for start in range(0, len(text), PIECE_CHARS)]
        if "tool" in asked and len(turns) == 1:
            parts = [{"functionCall": {"name": asked["tool"], "args": asked["arguments"]}}]
        chunks = [{"content": {"role": "model", "parts": [part]}} for part in parts]
        chunks[-1]["finishReason"] = "STOP"
        lines = [f"data: {json.dumps({'candidates': [chunk]})}\r\n\r\n".encode() for chunk in chunks]
        length = sum(map(len, lines))
        head = f"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nContent-Length: {length}\r\n\r\n"
        self.wfile.write(head.encode() + lines[0])
        for line in lines[1:]:
            time.sleep(PIECE_S)
            self.wfile.write(line)


def table(chars):
    """New figures each time, so that no cache helps."""
    rows = (f"| **Item {n}** | {random.randrange(10**6):,} | {random.random():.1%} |\n" for n in count())
    text = "| Item | Amount | Share |\n|---|--:|--:|\n"
    while len(text) < chars:
        text += next(rows)
    return text


def send(port, token, method, path, body=None):
    server = HTTPConnection("127.0.0.1", port)
    server.request(
        method, f"/glassloop/{path}", body, {"X-Visitor": token, "Content-Type": "application/json"}
    )
    response = server.getresponse()
    data = response.read()
    assert response.status == 200, data
    return data


def run(port, token, **asked):
    """Ask, follow and list, as the page does. Returns the id, and all that following it sent."""
    started = json.loads(send(port, token, "POST", "ask", json.dumps({"question": json.dumps(asked)})))
    followed = send(port, token, "GET", f"conversations/{started['id']}/events")
    send(port, token, "GET", "conversations")
    return started["id"], followed


def outcome(followed):
    events = [event for line in followed.splitlines() for event in json.loads(line)["events"]]
    failed = [str(event["output"])[:60] for event in events if event.get("status") == "error"]
    return failed[0] if failed else events[-1]["reason"]


def ordinary(port, number, arrives):
    time.sleep(max(0, arrives - time.perf_counter()))
    arguments = {"operation": "evaluate", "expression": f"{number} * 1234"}
    token = f"the long token of visitor {number % VISITORS}"
    _, followed = run(port, token, tool="math_solver", arguments=arguments, answer=f"It is {number * 1234}.")
    seconds = time.perf_counter() - arrives
    assert outcome(followed) == "answered", outcome(followed)
    return seconds


def crowd(port, seconds):
    """Every phase has the same arrivals, which do not wait for earlier answers."""
    chance, start = random.Random(0), time.perf_counter() + 0.1
    arrivals = sorted(start + chance.uniform(0, seconds) for _ in range(seconds * VISITORS // EVERY_S))
    with ThreadPoolExecutor(VISITORS) as pool:
        return list(pool.map(lambda each: ordinary(port, *each), enumerate(arrivals)))


def report():
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(file := io.BytesIO())
    for page in range(150):
        for line in range(45):
            words = (
                f"Revenue in region {line} rose to {page * 977 + line:,} euros in year {page} of the plan."
            )
            canvas.drawString(50, 800 - 17 * line, words)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def sales():
    rows = (f"{n},R{n % 7},2025-{n % 12 + 1:02}-15,{n * 37 % 9973}.25\n" for n in range(200_000))
    return ("Order,Region,Date,Amount\n" + "".join(rows)).encode()


def with_file(port, name, data, **asked):
    send(port, TOKEN, "POST", f"files?name={name}", data)
    conversation = run(port, TOKEN, **asked)
    send(port, TOKEN, "DELETE", f"files?name={name}")
    return conversation


def documents(port, n, pdf):
    """Each report differs in its last line, so each is read afresh."""
    arguments = {"query": "revenue region 7 year 46", "path": f"{n}.pdf"}
    asked = {
        "tool": "search_documents",
        "arguments": arguments,
        "answer": "It rose to 44,949 euros (page 47).",
    }
    return with_file(port, f"{n}.pdf", pdf + f"%{n}\n".encode(), **asked)


def queries(port, n, csv):
    sql = f"SELECT Date, Region, sum(Amount) FROM '{n}.csv' GROUP BY ALL ORDER BY 1"
    asked = {"tool": "query_tables", "arguments": {"sql": sql, "chart": "line"}, "answer": "See the chart."}
    return with_file(port, f"{n}.csv", csv + f"{n},R0,2025-01-15,1.25\n".encode(), **asked)


def maths(port, n, _):
    arguments = {"operation": "integrate", "expression": f"exp(x)*sin(x)^7*log(x+{n})/sqrt(x^5+x+1)"}
    return run(port, TOKEN, tool="math_solver", arguments=arguments, answer="That was hard.")


def answers(port, n, _):
    return run(port, TOKEN, chars=10_000)


DEMANDS = {
    "documents": ("150-page PDFs uploaded and searched", documents, report),
    "queries": ("200,000-row CSVs uploaded, queried and charted", queries, sales),
    "maths": ("Integrals that find no answer", maths, bytes),
    "answers": ("10 kB tables streamed", answers, bytes),
}


def demand(name, port, begun, stop, results):
    _, once, material = DEMANDS[name]
    data, numbers, outcomes = material(), count(1), []

    def keep_going(_):
        while not stop.is_set():
            conversation, followed = once(port, next(numbers), data)
            send(port, TOKEN, "DELETE", f"conversations/{conversation}")
            outcomes.append(outcome(followed))

    begun.set()
    try:
        with ThreadPoolExecutor(AT_ONCE) as pool:
            list(pool.map(keep_going, range(AT_ONCE)))
    finally:
        results.put(Counter(outcomes))


def beside(name, port, seconds):
    """The crowd's times while one visitor makes a demand, and how that visitor's runs ended."""
    spawn = multiprocessing.get_context("spawn")
    begun, stop, results = spawn.Event(), spawn.Event(), spawn.Queue()
    other = spawn.Process(target=demand, args=[name, port, begun, stop, results], daemon=True)
    other.start()
    begun.wait()
    times = crowd(port, seconds)
    stop.set()
    outcomes = results.get()
    other.join()
    assert other.exitcode == 0
    return times, outcomes


def streaming_cost(server):
    process = psutil.Process(server.pid)
    for chars in (10_000, 40_000):
        before = sum(process.cpu_times()[:2])
        _, followed = run(server.port, TOKEN, chars=chars)
        seconds = sum(process.cpu_times()[:2]) - before
        print(f"A {chars // 1000} kB table: {seconds:.2f} s of CPU, {len(followed) / 1000:.0f} kB sent")


def slow(times):
    return quantiles(times, n=20)[-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("demands", nargs="*", default=list(DEMANDS))
    parser.add_argument("--seconds", type=int, default=12)
    options = parser.parse_args()
    with app(0, "--public", handler=Obedient, GLASSLOOP_VISITOR_RUNNING="1000", **UNRATIONED) as server:
        for number in range(5):  # the workers start
            ordinary(server.port, number, time.perf_counter())
        before = crowd(server.port, options.seconds)
        measured = {name: beside(name, server.port, options.seconds) for name in options.demands}
        after = crowd(server.port, options.seconds)
        usual = slow(before + after)
        print(
            f"{VISITORS} visitors alone: median {median(before + after):.3f} s, 95th percentile {usual:.3f} s"
        )
        print(f"  ({slow(before):.3f} s before the demands, and {slow(after):.3f} s after)")
        for name, (times, outcomes) in measured.items():
            print(f"{DEMANDS[name][0]}: 95th percentile {slow(times):.3f} s, {slow(times) / usual:.2f}x")
            print(f"  median {median(times):.3f} s; the demanding runs: {dict(outcomes)}")
        streaming_cost(server)


if __name__ == "__main__":
    main()
