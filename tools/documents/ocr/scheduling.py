"""Sending the scanned pages that a call needs to a worker, one at a time and within the call's limits."""

import threading
import time
from collections.abc import Callable
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from ... import workers
from ...workers.tasks import raise_if_stopped
from ..limits import ReadingLimits

RECOGNITION = workers.WorkerSpec(
    "documents.ocr.jobs",
    seconds=90,
    memory=3 * 2**30,
    advice="Scan the page again, at 200 or 300 dpi.",
    one_at_a_time=True,  # a page takes a core and about half a gigabyte
)
MAX_CALL_SECONDS = 120  # on the clock. No page is queued after this, so that a run has time to answer.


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
        if time.monotonic() >= deadline:
            break
        if report:
            report(f"Recognising the text of {page.name}, page {page.number} ({position} of {len(chosen)})…")
        arguments = {"limits": asdict(limits), "cache": str(cache), "file": page.file, "number": page.number}
        try:
            workers.run(RECOGNITION, "recognise_page", arguments, stop=stop)
        except ValueError as cause:
            raise_if_stopped(stop)
            failure = failure or f"Page {page.number} of {page.name} could not be recognised: {cause}"
    return failure
