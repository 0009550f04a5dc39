"""How much one demanding visitor slows 50 others, and what a streaming answer costs as it grows.

python benchmarks/visitors_isolation.py [--seconds 12] [documents queries maths answers]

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
from functools import cache
from itertools import count
from statistics import median

from serving import NO_QUOTAS, RouteClient, parse_events, percentile_95, run_app, sleep_until
from visitors_model import InstructedModel, run_instructions

ORDINARY_VISITORS = 50
SECONDS_BETWEEN_QUESTIONS = 5
DEMANDING_RUNS_AT_ONCE = 5
WARM_UP_RUNS = 5  # these start the worker processes
DEMANDS = {
    "documents": "150-page PDFs uploaded and searched",
    "queries": "200,000-row CSVs uploaded, queried and charted",
    "maths": "Integrals that find no answer",
    "answers": "10 kB tables streamed",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("demands", nargs="*", default=list(DEMANDS))
    parser.add_argument("--seconds", type=int, default=12)
    options = parser.parse_args()

    with run_app("--public", handler=InstructedModel, settings=NO_QUOTAS) as app:
        for number in range(WARM_UP_RUNS):
            time_sum(app.port, number, time.perf_counter())
        before = time_ordinary_visitors(app.port, options.seconds)
        measured = {name: time_beside_demand(name, app.port, options.seconds) for name in options.demands}
        after = time_ordinary_visitors(app.port, options.seconds)

        usual = percentile_95(before + after)
        print(f"{ORDINARY_VISITORS} visitors alone:", end=" ")
        print(f"median {median(before + after):.3f} s, 95th percentile {usual:.3f} s")
        print(f"  ({percentile_95(before):.3f} s before the demands, and {percentile_95(after):.3f} s after)")
        for name, (times, outcomes) in measured.items():
            slowed = percentile_95(times)
            print(f"{DEMANDS[name]}: 95th percentile {slowed:.3f} s, {slowed / usual:.2f}x")
            print(f"  median {median(times):.3f} s; the demanding runs: {dict(outcomes)}")
        print_streaming_cost(app)


def time_ordinary_visitors(port, seconds):
    """Return how long each of their sums took. They arrive at the same random moments in every phase."""
    generator = random.Random(0)
    start = time.perf_counter() + 0.1
    questions = seconds * ORDINARY_VISITORS // SECONDS_BETWEEN_QUESTIONS
    arrivals = sorted(start + generator.uniform(0, seconds) for _ in range(questions))
    with ThreadPoolExecutor(ORDINARY_VISITORS) as pool:
        futures = [pool.submit(time_sum, port, number, arrival) for number, arrival in enumerate(arrivals)]
        return [future.result() for future in futures]


def time_sum(port, number, arrival):
    """Ask for a sum at the moment `arrival`, and return the seconds from then until it is answered."""
    sleep_until(arrival)
    client = RouteClient(port, f"visitor {number % ORDINARY_VISITORS}")
    arguments = {"operation": "evaluate", "expression": f"{number} * 1234"}
    _, stream = run_instructions(client, calls=[("math_solver", arguments)], answer=f"It is {number * 1234}.")
    seconds = time.perf_counter() - arrival
    outcome = describe_outcome(stream)
    assert outcome == "answered", outcome
    return seconds


def describe_outcome(stream):
    """Return the start of a run's first tool error or, if it had none, the reason why it stopped."""
    events = parse_events(stream)
    for event in events:
        if event.get("status") == "error":
            return str(event["output"])[:60]
    return events[-1]["reason"]


def time_beside_demand(name, port, seconds):
    """Return the ordinary visitors' times while one visitor makes a demand, and how that one's runs ended."""
    context = multiprocessing.get_context("spawn")
    ready = context.Event()
    stop = context.Event()
    results = context.Queue()
    process = context.Process(target=keep_demanding, args=[name, port, ready, stop, results], daemon=True)
    process.start()
    ready.wait()
    times = time_ordinary_visitors(port, seconds)
    stop.set()
    outcomes = results.get()
    process.join()
    assert process.exitcode == 0
    return times, outcomes


def keep_demanding(name, port, ready, stop, results):
    """Repeat a demand in several threads until `stop` is set. Then put the outcomes' counts in `results`."""
    client = RouteClient(port, "the demanding visitor")
    run_demand = {
        "documents": search_new_pdf,
        "queries": query_new_csv,
        "maths": try_hard_integral,
        "answers": stream_table,
    }[name]
    numbers = count(1)
    outcomes = []

    def repeat():
        while not stop.is_set():
            conversation, stream = run_demand(client, next(numbers))
            client.send("DELETE", f"conversations/{conversation}")
            outcomes.append(describe_outcome(stream))

    # The files are made, and cached, before the timing starts.
    make_pdf()
    make_csv()
    ready.set()
    try:
        with ThreadPoolExecutor(DEMANDING_RUNS_AT_ONCE) as pool:
            for future in [pool.submit(repeat) for _ in range(DEMANDING_RUNS_AT_ONCE)]:
                future.result()
    finally:
        results.put(Counter(outcomes))


def search_new_pdf(client, number):
    name = f"{number}.pdf"
    data = make_pdf() + f"%{number}\n".encode()  # a different last line, so that each file is parsed afresh
    arguments = {"query": "revenue region 7 year 46", "path": name}
    answer = "It rose to 44,949 euros (page 47)."
    return run_with_file(client, name, data, calls=[("search_documents", arguments)], answer=answer)


def query_new_csv(client, number):
    name = f"{number}.csv"
    data = make_csv() + f"{number},R0,2025-01-15,1.25\n".encode()
    arguments = {
        "sql": f"SELECT Date, Region, sum(Amount) FROM '{name}' GROUP BY ALL ORDER BY 1",
        "chart": "line",
    }
    return run_with_file(client, name, data, calls=[("query_tables", arguments)], answer="See the chart.")


def try_hard_integral(client, number):
    arguments = {"operation": "integrate", "expression": f"exp(x)*sin(x)^7*log(x+{number})/sqrt(x^5+x+1)"}
    return run_instructions(client, calls=[("math_solver", arguments)], answer="That was hard.")


def stream_table(client, _number):
    return run_instructions(client, table_chars=10_000)


def run_with_file(client, name, data, **instructions):
    file_id = json.loads(client.send("POST", f"files?name={name}", data))["id"]
    conversation, stream = run_instructions(client, [file_id], **instructions)
    client.send("DELETE", f"files?id={file_id}")
    return conversation, stream


@cache
def make_pdf():
    from reportlab.pdfgen.canvas import Canvas

    file = io.BytesIO()
    canvas = Canvas(file)
    for page in range(150):
        for line in range(45):
            text = f"Revenue in region {line} rose to {page * 977 + line:,} euros in year {page} of the plan."
            canvas.drawString(50, 800 - 17 * line, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


@cache
def make_csv():
    rows = [f"{n},R{n % 7},2025-{n % 12 + 1:02}-15,{n * 37 % 9973}.25\n" for n in range(200_000)]
    return ("Order,Region,Date,Amount\n" + "".join(rows)).encode()


def print_streaming_cost(app):
    client = RouteClient(app.port, "the demanding visitor")
    for chars in (10_000, 40_000):
        cpu_before = app.cpu_seconds()
        _, stream = run_instructions(client, table_chars=chars)
        cpu_seconds = app.cpu_seconds() - cpu_before
        print(f"A {chars // 1000} kB table: {cpu_seconds:.2f} s of CPU, {len(stream) / 1000:.0f} kB sent")


if __name__ == "__main__":
    main()
