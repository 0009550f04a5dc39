"""One visitor tries to exhaust a public page whose workers are capped, while another goes on working.

python benchmarks/visitors_exhaustion.py [--megabytes 1500] [picture calls memory cache stop]

Memory is sampled from outside the app, ten times a second, as the proportional set size. So it needs Linux.
The other visitor's call takes over a second of processor time, so it competes for the same slots.
"""

import argparse
import io
import json
import os
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path

import duckdb
import psutil
from PIL import Image
from serving import NO_QUOTAS, RouteClient, parse_events, run_app
from visitors_model import InstructedModel, run_instructions

SAMPLE_SECONDS = 0.1
HARD_INTEGRAL = "exp(x)*sin(x)^7*log(x+{})/sqrt(x^5+x+1)"
LARGE_QUERY = "SELECT count(DISTINCT md5(i::VARCHAR) || repeat('x', 400)) FROM range(1800000) numbers(i)"
MODEST_QUERY = "SELECT max(md5(i::VARCHAR)) FROM range(3000000) numbers(i)"


def main():
    trials = {
        "picture": attach_huge_pictures,
        "calls": make_eight_heavy_calls,
        "memory": run_several_kinds,
        "cache": upload_packed_table,
        "stop": stop_a_reading,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", default=list(trials))
    parser.add_argument("--megabytes", type=int, default=1500)
    options = parser.parse_args()

    settings = NO_QUOTAS | {"GLASSLOOP_WORKER_MEGABYTES": str(options.megabytes)}
    with run_app("--public", handler=InstructedModel, settings=settings) as app:
        other = RouteClient(app.port, "the other visitor")
        time_modest_query(other)  # this starts the workers
        print(f"The other visitor alone: {time_modest_query(other)[0]:.1f} s")
        for name in options.trials:
            run_trial(name, trials[name], app, other)


def run_trial(name, trial, app, other):
    done = threading.Event()
    with ThreadPoolExecutor() as pool:
        peaks = pool.submit(sample_peaks, app, done)
        others_runs = pool.submit(repeat_modest_query, other, done)
        try:
            outcome = trial(app, RouteClient(app.port, f"the heavy visitor of {name}"))
        finally:
            done.set()
    seconds, outcomes = zip(*others_runs.result(), strict=True)
    print(f"{name}: {outcome}")
    print("  peaks in MB:", ", ".join(f"{part} {size / 1e6:,.0f}" for part, size in peaks.result().items()))
    print(f"  the other visitor: {dict(Counter(outcomes))}, slowest {max(seconds):.1f} s")
    print(f"  load average: {os.getloadavg()[0]:.1f}")


def sample_peaks(app, done):
    peaks = Counter()
    while not done.wait(SAMPLE_SECONDS):
        with suppress(FileNotFoundError):  # a temporary file has just been deleted
            peaks |= Counter(disk=bytes_on_disk(app))
        children = app.process.children(recursive=True)
        peaks |= Counter(server=memory_of([app.process]), children=memory_of(children))
    return peaks


def memory_of(processes):
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total


def bytes_on_disk(app):
    return sum(path.stat().st_size for path in (app.home / "visitors").rglob("*"))


def repeat_modest_query(client, done):
    runs = [time_modest_query(client)]
    while not done.wait(1):
        runs.append(time_modest_query(client))
    return runs


def time_modest_query(client):
    started = time.perf_counter()
    [outcome] = make_calls(client, [("query_tables", {"sql": MODEST_QUERY})])
    return time.perf_counter() - started, outcome


def make_calls(client, calls, attachments=()):
    """Have the model make these calls at once, and count how they ended."""
    _, stream = run_instructions(client, attachments, calls=calls, answer="Done.")
    results = [event for event in parse_events(stream) if event["type"] == "tool_result"]
    return Counter("ok" if result["status"] == "ok" else result["output"][:60] for result in results)


def upload(client, name, data):
    return json.loads(client.send("POST", f"files?name={name}", data))["id"]


def start_reading(client, file_id):
    """Ask what a file is, as its chip does. Closing the connection is what Stop does."""
    connection = HTTPConnection("127.0.0.1", client.port)
    connection.request("GET", f"/glassloop/files/about?id={file_id}", headers=client.headers)
    return connection


def read_upload(client, name, data):
    reply = json.load(start_reading(client, upload(client, name, data)).getresponse())
    return reply.get("error") or f"{name} is read as a {reply['kind']}. {reply['note']}"


def attach_huge_pictures(_app, client):
    outcomes = []
    for side in (13_000, 8_000):  # the second is the largest that is allowed
        file = io.BytesIO()
        Image.new("RGBA", (side, side), "red").save(file, "PNG", compress_level=1)
        outcomes.append(read_upload(client, f"{side}.png", file.getvalue()))
    return " ".join(outcomes)


def heavy_integrals(how_many):
    expressions = [HARD_INTEGRAL.format(number + 1) for number in range(how_many)]
    return [("math_solver", {"operation": "integrate", "expression": each}) for each in expressions]


def make_eight_heavy_calls(_app, client):
    return dict(make_calls(client, heavy_integrals(8)))


def run_several_kinds(_app, client):
    table = upload(client, "orders.csv", make_csv(300_000))
    sample = Path(__file__).parents[1] / "samples" / "sample-agreement.pdf"
    document = upload(client, "agreement.pdf", sample.read_bytes())
    calls = [
        *[("query_tables", {"sql": LARGE_QUERY})] * 4,
        ("analyse_table", {"sql": "SELECT Region, Amount FROM orders", "method": "anova"}),
        ("search_documents", {"query": "liability"}),
        *heavy_integrals(1),
    ]
    return dict(make_calls(client, calls, [table, document]))


def upload_packed_table(app, client):
    text = "(SELECT string_agg(md5(n::VARCHAR), '') FROM range(1000) numbers(n))"
    with tempfile.TemporaryDirectory() as folder:
        query = f"SELECT i, {text} || i AS text FROM range(20000) numbers(i)"
        duckdb.sql(f"COPY ({query}) TO '{folder}/packed' (FORMAT parquet, COMPRESSION zstd)")
        data = Path(folder, "packed").read_bytes()
    before = bytes_on_disk(app)
    outcome = read_upload(client, "packed.parquet", data)
    return f"{len(data) / 1e3:,.0f} kB left {(bytes_on_disk(app) - before) / 1e3:,.0f} kB on disk. {outcome}"


def stop_a_reading(app, client):
    connection = start_reading(client, upload(client, "long.csv", make_csv(600_000)))
    worker = wait_for_loading_worker(app)
    connection.close()
    stopped = time.perf_counter()
    worker.wait(timeout=30)
    return f"the worker ended {time.perf_counter() - stopped:.2f} s after the request was given up"


def wait_for_loading_worker(app):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        for process in app.process.children(recursive=True):
            with suppress(psutil.Error):
                is_loader = "tables.loading.jobs" in " ".join(process.cmdline())
                if is_loader and any(file.path.endswith("long.csv") for file in process.open_files()):
                    return process
        time.sleep(0.02)
    raise TimeoutError("No worker opened the table.")


def make_csv(rows):
    lines = [f"{n},R{n % 7},2025-{n % 12 + 1:02}-15,{n * 37 % 9973}.25\n" for n in range(rows)]
    return ("Order,Region,Date,Amount\n" + "".join(lines)).encode()


if __name__ == "__main__":
    main()
