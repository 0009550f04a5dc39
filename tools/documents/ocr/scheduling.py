"""Sending the scanned pages that a call needs to a worker, one at a time and within the call's limits."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from ... import workers
from ...workers.pool import raise_if_stopped
from ..limits import ReadingLimits

RECOGNITION = workers.WorkerSpec(
    "documents.ocr.jobs", seconds=90, memory=3 * 2**30, advice="Scan the page again, at 200 or 300 dpi."
)
MAX_CALL_SECONDS = 120  # on the clock. No page is begun after this, so that a run has time left to answer.
POLL_SECONDS = 0.2

# A page takes a core and about half a gigabyte, so the whole program recognises one at a time.
ONE_AT_A_TIME = threading.Lock()


class ScannedPage(NamedTuple):
    name: str  # of its file, as the tools call it
    file: str
    number: int


def is_installed() -> bool:
    return all(find_spec(package) for package in ("rapidocr", "onnxruntime"))


def recognise_pages(
    pages: list[ScannedPage],
    limits: ReadingLimits,
    cache: Path,
    stop: threading.Event | None,
    report: Callable[[str], None] | None,
) -> str:
    """Recognise and cache as many of the pages as one call may. Returns a note on any that failed."""
    chosen = pages[: limits.max_scans]
    deadline = time.monotonic() + MAX_CALL_SECONDS
    failure = ""
    for position, page in enumerate(chosen, 1):
        if report:
            report(f"Recognising the text of {page.name}, page {page.number} ({position} of {len(chosen)})…")
        arguments = {"limits": asdict(limits), "cache": str(cache), "file": page.file, "number": page.number}
        with take_turn(deadline, stop) as has_turn:
            if not has_turn:
                break
            try:
                workers.run(RECOGNITION, "recognise_page", arguments, stop=stop)
            except ValueError as cause:
                raise_if_stopped(stop)
                failure = failure or f"Page {page.number} of {page.name} could not be recognised: {cause}"
    return failure


@contextmanager
def take_turn(deadline: float, stop: threading.Event | None) -> Iterator[bool]:
    """Yields whether the turn came before the deadline."""
    while time.monotonic() < deadline:
        raise_if_stopped(stop)
        if ONE_AT_A_TIME.acquire(timeout=POLL_SECONDS):
            try:
                yield True
            finally:
                ONE_AT_A_TIME.release()
            return
    yield False
