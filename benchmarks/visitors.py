"""Many visitors at once on one process: three-step runs, on a stand-in model that takes 1 s a reply.

python benchmarks/visitors.py [--visitors 200] [--waves 10]
"""

import argparse
import json
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from statistics import median, quantiles

from serving import app

UNRATIONED = {f"GLASSLOOP_{name}": "100000" for name in ("VISITOR_RUNS", "DAILY_RUNS", "VISITOR_UPLOADS")}


def run(port, visitor, wave, arrives=0):
    """Ask and follow, as the page does. Returns the seconds taken, and whether the run came back whole."""
    question = f"Visitor {visitor}, wave {wave}. SCRIPT look_up 2 1"
    headers = {"X-Visitor": f"the long token of visitor {visitor}", "Content-Type": "application/json"}
    server = HTTPConnection("127.0.0.1", port)
    time.sleep(max(0, arrives - time.perf_counter()))
    started = time.perf_counter()
    server.request("POST", "/glassloop/ask", json.dumps({"question": question}), headers)
    server.request(
        "GET", f"/glassloop/conversations/{json.load(server.getresponse())['id']}/events", None, headers
    )
    lines = server.getresponse().read().splitlines()
    seconds = time.perf_counter() - started
    events = [event for line in lines for event in json.loads(line)["events"]]
    results = [event for event in events if event["type"] == "tool_result"]
    in_order = [event["seq"] for event in events] == list(range(len(events))) and len(results) == 2
    own = events[0]["text"] == question and json.dumps(events).count("Visitor ") == 2
    return seconds, in_order and own and events[-1]["reason"] == "answered"


def crowd(port, visitors, wave, spread_s=0):
    start = time.perf_counter() + 0.5
    with ThreadPoolExecutor(visitors) as pool:
        return list(pool.map(lambda n: run(port, n, wave, start + spread_s * n / visitors), range(visitors)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=200)
    parser.add_argument("--waves", type=int, default=10)
    options = parser.parse_args()
    with app(1, "--public", GLASSLOOP_VISITOR_RUNNING="1000", **UNRATIONED) as server:
        lone = median(run(server.port, "alone", wave)[0] for wave in range(5))
        runs, memory = [], []
        for wave in range(options.waves):
            runs += crowd(server.port, options.visitors, wave)
            memory.append(server.megabytes())
        spread = crowd(server.port, options.visitors, "spread", spread_s=2)
        stored = len(list(server.home.rglob("*.jsonl")))
    print(f"A lone visitor: {lone:.2f} s")
    for label, outcomes in [("in the same instant", runs), ("over 2 s", spread)]:
        slow = quantiles([seconds for seconds, _ in outcomes], n=20)[-1]
        print(f"{options.visitors} {label}: 95th percentile {slow:.2f} s, {slow / lone:.2f}x (target 1.5x)")
    everything = runs + spread
    lost = sum(not whole for _, whole in everything)
    print(f"Lost or mixed: {lost} of {len(everything)}; on disk: {stored - 5}")
    print("Memory after each wave, MB:", ", ".join(f"{size:.0f}" for size in memory))


if __name__ == "__main__":
    main()
