"""How fast the page is in Chromium: from an event to its pixels, opening a long conversation, and Stop.

python benchmarks/page.py
"""

import json
import shutil
import tracemalloc
from datetime import datetime
from statistics import median

from playwright.sync_api import sync_playwright
from serving import app

from glassloop.agent import Log

STEPS = 515  # four events a step
# A message posted from an animation frame arrives just after that frame is painted.
WATCH = """() => {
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
OPEN = """async (id) => {
  const frame = () => new Promise((next) => requestAnimationFrame(() => setTimeout(next)));
  const started = performance.now();
  (await glassloop).open(id);
  while (document.body.dataset.state !== "idle") await frame();
  await frame();
  return (performance.now() - started) / 1000;
}"""
STOP = """async () => {
  const frame = () => new Promise((next) => requestAnimationFrame(() => setTimeout(next)));
  const started = performance.now();
  document.querySelector("#gl-stop").click();
  while (document.body.dataset.state !== "idle") await frame();
  return performance.now() - started;
}"""


def event_to_pixel(page, server):
    page.evaluate(WATCH)
    page.get_by_placeholder("Ask a question").fill(f"SCRIPT look_up {STEPS} 1")
    page.keyboard.press("Enter")
    page.wait_for_function("document.body.dataset.state === 'idle'", polling=1000, timeout=600_000)
    [path] = server.home.rglob("*.jsonl")
    requests = [
        event for event in map(json.loads, path.read_text().splitlines()) if event["type"] == "request"
    ]
    delays = {
        event["seq"]: 1000 * (painted - datetime.fromisoformat(event["at"]).timestamp())
        for event, painted in zip(requests, page.evaluate("painted"), strict=True)
    }
    early, late = (median(ms for seq, ms in delays.items() if abs(seq - near) <= 40) for near in (50, 2000))
    print(f"Event to pixel: median {median(delays.values()):.0f} ms (target 50)")
    print(
        f"  near event 50: {early:.0f} ms; near event 2,000: {late:.0f} ms; {late / early:.2f}x (target 1.5x)"
    )
    return path.read_text().splitlines(keepends=True)


def opening(page, server, lines):
    for events in (500, 1000, 2000):
        times = []
        for attempt in range(5):  # a new file each time, so that the server has nothing cached
            path = server.home / "conversations" / f"copy-{events}-{attempt}.jsonl"
            path.write_text("".join(lines[: events + 1]))
            page.evaluate("glassloop.then((page) => page.open(null))")
            page.wait_for_timeout(1000)
            times.append(page.evaluate(OPEN, path.stem))
        tracemalloc.start()
        log = Log.load(path)
        held = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        sizes = f"{path.stat().st_size / 1e6:.2f} MB on disk, {held / 1e6:.1f} MB in memory"
        print(f"Opening {len(log.events):,} events: {median(times):.2f} s (target 1 at 2,000); {sizes}")


def stopping(page):
    times = []
    for tool in ["look_up", "block"] * 5:  # while it waits for the model, and while a tool blocks
        page.evaluate("glassloop.then((page) => page.open(null))")
        page.get_by_placeholder("Ask a question").fill(f"SCRIPT {tool} {STEPS} 1")
        page.keyboard.press("Enter")
        page.wait_for_timeout(1000)
        assert page.evaluate("document.body.dataset.state") == "running"
        times.append(page.evaluate(STOP))
    print(f"Stop, from click to pixel: median {median(times):.0f} ms, most {max(times):.0f} ms (target 200)")


def main():
    unlimited = {"GLASSLOOP_MAX_STEPS": "1000", "GLASSLOOP_CONTEXT_TOKENS": "1000000"}
    with app(0.1, **unlimited) as server, sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[only_loopback])
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(f"http://127.0.0.1:{server.port}/")
        page.locator(".gl-panel").wait_for()
        opening(page, server, event_to_pixel(page, server))
        stopping(page)


if __name__ == "__main__":
    main()
