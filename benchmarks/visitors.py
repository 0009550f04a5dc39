"""Many visitors at once on one process: three-step runs, on a stand-in model that takes 1 s a reply.

python benchmarks/visitors.py [--visitors 200] [--waves 10]
"""

import argparse
import json
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from typing import NamedTuple

from serving import NO_QUOTAS, RouteClient, parse_events, percentile_95, run_app, sleep_until

LONE_RUNS = 5
THREAD_START_SECONDS = 0.5  # time for every visitor's thread to start before the first one asks


class TimedRun(NamedTuple):
    seconds: float
    is_intact: bool


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=200)
    parser.add_argument("--waves", type=int, default=10)
    options = parser.parse_args()

    with run_app("--public", reply_seconds=1, settings=NO_QUOTAS) as app:
        lone_seconds = median(time_run(app.port, "alone", wave).seconds for wave in range(LONE_RUNS))
        simultaneous_runs = []
        megabytes = []
        for wave in range(options.waves):
            simultaneous_runs += time_wave(app.port, options.visitors, wave)
            megabytes.append(app.memory_megabytes())
        spread_runs = time_wave(app.port, options.visitors, "spread", spread_seconds=2)
        stored_logs = len(list(app.home.rglob("*.jsonl"))) - LONE_RUNS

    print(f"A lone visitor: {lone_seconds:.2f} s")
    for label, runs in [("in the same instant", simultaneous_runs), ("over 2 s", spread_runs)]:
        seconds = percentile_95([run.seconds for run in runs])
        ratio = seconds / lone_seconds
        print(f"{options.visitors} {label}: 95th percentile {seconds:.2f} s, {ratio:.2f}x (target 1.5x)")
    all_runs = simultaneous_runs + spread_runs
    broken_runs = [run for run in all_runs if not run.is_intact]
    print(f"Lost or mixed: {len(broken_runs)} of {len(all_runs)}; on disk: {stored_logs}")
    print("Memory after each wave, MB:", ", ".join(f"{size:.0f}" for size in megabytes))


def time_wave(port, visitors, wave, spread_seconds=0):
    """Time one run for each visitor. Their arrivals are spread evenly over `spread_seconds`."""
    start = time.perf_counter() + THREAD_START_SECONDS

    def arrive_and_run(number):
        sleep_until(start + spread_seconds * number / visitors)
        return time_run(port, number, wave)

    with ThreadPoolExecutor(visitors) as pool:
        return list(pool.map(arrive_and_run, range(visitors)))


def time_run(port, visitor, wave):
    client = RouteClient(port, f"visitor {visitor}")
    question = f"Visitor {visitor}, wave {wave}. SCRIPT look_up 2 1"
    started = time.perf_counter()
    stream = client.follow(client.ask(question))
    seconds = time.perf_counter() - started
    return TimedRun(seconds, is_intact(parse_events(stream), question))


def is_intact(events, question):
    """Whether a run came back complete, in order and with nothing of another visitor's."""
    is_in_order = [event["seq"] for event in events] == list(range(len(events)))
    results = [event for event in events if event["type"] == "tool_result"]
    is_complete = len(results) == 2 and events[-1]["reason"] == "answered"
    # The question appears twice: as the user's message, and in the first request.
    has_only_own_question = events[0]["text"] == question and json.dumps(events).count("Visitor ") == 2
    return is_in_order and is_complete and has_only_own_question


if __name__ == "__main__":
    main()
