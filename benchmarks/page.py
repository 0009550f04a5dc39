"""How fast the page is in Chromium: from an event to its pixels, opening a long conversation, and Stop.

python benchmarks/page.py
"""

import json
import shutil
import tracemalloc
from datetime import datetime
from statistics import median

from playwright.sync_api import sync_playwright
from serving import run_app

from glassloop.agent import Log

STEPS = 515  # each step is four events, so the run has just over 2,000
NO_LIMITS = {"GLASSLOOP_MAX_STEPS": "1000", "GLASSLOOP_CONTEXT_TOKENS": "1000000"}
NEARBY_EVENTS = 40
ATTEMPTS = 5
# Records in `window.painted` when each request's card is painted.
# A message posted from an animation frame arrives just after that frame is painted.
WATCH_PAINTS_JS = """() => {
  window.painted = [];
  new MutationObserver((changes) => {
    const added = changes.flatMap((change) => [...change.addedNodes]);
    const cards = added.flatMap((node) => [node, ...(node.querySelectorAll?.(".request") ?? [])]);
    const fresh = new Set(cards.filter((node) => node.matches?.(".request")));
    if (!fresh.size) return;
    requestAnimationFrame(() => {
      const channel = new MessageChannel();
      channel.port1.onmessage = () => fresh.forEach(() => painted.push(Date.now() / 1000));
      channel.port2.postMessage(0);
    });
  }).observe(document.querySelector(".gl-panel"), { childList: true, subtree: true });
}"""
# Opens a conversation, and returns the seconds until it is painted.
TIME_OPEN_JS = """async (id) => {
  const frame = () => new Promise((next) => requestAnimationFrame(() => setTimeout(next)));
  const started = performance.now();
  (await glassloop).open(id);
  while (document.body.dataset.state !== "idle") await frame();
  await frame();
  return (performance.now() - started) / 1000;
}"""
# Clicks Stop, and returns the milliseconds until the page is idle.
TIME_STOP_JS = """async () => {
  const frame = () => new Promise((next) => requestAnimationFrame(() => setTimeout(next)));
  const started = performance.now();
  document.querySelector("#gl-stop").click();
  while (document.body.dataset.state !== "idle") await frame();
  return performance.now() - started;
}"""


def main():
    with run_app(reply_seconds=0.1, settings=NO_LIMITS) as app, sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[only_loopback])
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(f"http://127.0.0.1:{app.port}/")
        page.locator(".gl-panel").wait_for()

        page.evaluate(WATCH_PAINTS_JS)
        start_long_run(page, "look_up")
        page.wait_for_function("document.body.dataset.state === 'idle'", polling=1000, timeout=600_000)
        [path] = app.home.rglob("*.jsonl")
        log_lines = path.read_text().splitlines(keepends=True)

        print_paint_delays(log_lines, page.evaluate("painted"))
        for event_count in (500, 1000, 2000):
            print_opening_time(page, path.parent, log_lines[: 1 + event_count])  # the first is the header
        print_stop_times(page)


def start_long_run(page, tool):
    page.get_by_placeholder("Ask a question").fill(f"SCRIPT {tool} {STEPS} 1")
    page.keyboard.press("Enter")


def start_new_chat(page):
    page.evaluate("glassloop.then((page) => page.open(null))")


def print_paint_delays(log_lines, paint_times):
    """Print how long after a request was logged its card was painted, early and late in a long run."""
    records = [json.loads(line) for line in log_lines]
    requests = [record for record in records if record["type"] == "request"]
    delays_ms = {}
    for request, painted_at in zip(requests, paint_times, strict=True):
        logged_at = datetime.fromisoformat(request["at"]).timestamp()
        delays_ms[request["seq"]] = 1000 * (painted_at - logged_at)

    def median_near(target_seq):
        return median(delay for seq, delay in delays_ms.items() if abs(seq - target_seq) <= NEARBY_EVENTS)

    early = median_near(50)
    late = median_near(2000)
    print(f"Event to pixel: median {median(delays_ms.values()):.0f} ms (target 50)")
    print(f"  near event 50: {early:.0f} ms; near event 2,000: {late:.0f} ms;", end=" ")
    print(f"{late / early:.2f}x (target 1.5x)")


def print_opening_time(page, folder, log_lines):
    times = []
    for attempt in range(ATTEMPTS):
        # A new file each time, so that the server does not have it in memory.
        path = folder / f"copy-{len(log_lines)}-{attempt}.jsonl"
        path.write_text("".join(log_lines))
        start_new_chat(page)
        page.wait_for_timeout(1000)
        times.append(page.evaluate(TIME_OPEN_JS, path.stem))
    tracemalloc.start()
    log = Log.load(path)
    memory_bytes, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    sizes = f"{path.stat().st_size / 1e6:.2f} MB on disk, {memory_bytes / 1e6:.1f} MB in memory"
    print(f"Opening {len(log.events):,} events: {median(times):.2f} s (target 1 at 2,000); {sizes}")


def print_stop_times(page):
    times = []
    for _ in range(ATTEMPTS):
        # With look_up, the run is stopped while it waits for the model, and with block, during a tool call.
        for tool in ("look_up", "block"):
            start_new_chat(page)
            start_long_run(page, tool)
            page.wait_for_timeout(1000)
            assert page.evaluate("document.body.dataset.state") == "running"
            times.append(page.evaluate(TIME_STOP_JS))
    print(f"Stop, from click to pixel: median {median(times):.0f} ms, most {max(times):.0f} ms (target 200)")


if __name__ == "__main__":
    main()
