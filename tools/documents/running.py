"""Running a function of `jobs.py` in a worker process. Parsing holds the GIL and cannot be interrupted."""

import threading
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .. import workers
from .limits import ReadingLimits
from .ocr import scheduling

BASE_MEMORY_BYTES = 2**30
MEMORY_PER_FILE_BYTE = 20
ADVICE = "Name one file, or split it. What has been read is kept."


def run_job(
    job: str,
    limits: ReadingLimits,
    cache: Path | None,
    stop: threading.Event | None,
    report: Callable[[str], None] | None = None,
    **arguments: Any,
) -> Any:
    memory = BASE_MEMORY_BYTES + limits.max_bytes * MEMORY_PER_FILE_BYTE
    spec = workers.WorkerSpec("documents.jobs", limits.max_seconds, memory, ADVICE)

    def run(**recognition: Any) -> Any:
        settings = {
            "limits": asdict(limits),
            "cache": str(cache) if cache else None,
            "recognition": recognition,
        }
        return workers.run(spec, job, {"settings": settings, **arguments}, stop=stop, report=report)

    is_installed = scheduling.is_installed()
    result = run(is_installed=is_installed, may_request=is_installed and cache is not None)
    if not cache or not isinstance(result, dict) or "_recognise" not in result:
        return result
    # The job needs scanned pages; see scans.py.
    pages = [scheduling.ScannedPage(*page) for page in result["_recognise"]]
    failure = scheduling.recognise_pages(pages, limits, cache, stop, report)
    return run(is_installed=True, may_request=False, failure=failure)
