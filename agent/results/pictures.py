"""Preparing a picture file for a model or the page. Attachments and tools' pictures all pass through here.

A small file can decode to gigabytes, so each is decoded by `picture_worker.py`, in a process of its own. The
tools' pool of workers cannot do it, since an agent that has none of those tools takes pictures too.
"""

import base64
import json
import os
import subprocess
import sys
import threading
import time
from contextlib import AbstractContextManager, nullcontext, suppress
from contextvars import ContextVar
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from . import picture_worker

MAX_SECONDS = 60
POLL_SECONDS = 0.05
INHERITED_VARIABLES = ("PATH", "LD_LIBRARY_PATH", "PYTHONHOME", "SYSTEMROOT")  # so that it never holds a key

# The program decodes one picture at a time, which bounds the memory that pictures take.
DECODING_LOCK = threading.Lock()
# A public page gives each visitor a lock to take first, so that only one of their pictures is in the queue.
visitor_lock: ContextVar[AbstractContextManager[object] | None] = ContextVar("visitor_lock", default=None)


class UnreadablePicture(ValueError):
    """Its message continues a sentence that starts with the picture's name."""


def prepare_picture_file(file: Path, stop: threading.Event | None = None) -> str:
    """As `picture_worker.prepare_picture`, from a file. Setting `stop` ends the decoding."""
    try:
        with file.open("rb") as data:
            return decode(data, stop)
    except OSError as error:  # its full message would show this machine's paths
        raise UnreadablePicture(f"cannot be read: {error.strerror}.") from None


def prepare_data_uri(uri: str) -> str:
    """As `picture_worker.prepare_picture`, from a data URI."""
    _, _, encoded = uri.partition(";base64,")
    with TemporaryFile() as data:
        try:
            data.write(base64.b64decode(encoded))
        except ValueError:
            raise UnreadablePicture(picture_worker.DAMAGED) from None
        data.seek(0)
        return decode(data, stop=None)


def decode(data: IO[bytes], stop: threading.Event | None) -> str:
    with visitor_lock.get() or nullcontext(), DECODING_LOCK, start_worker(data) as worker:
        try:
            output = wait_for_output(worker, stop)
        finally:
            worker.kill()
    if worker.returncode != 0:  # a decoder has crashed
        raise UnreadablePicture(picture_worker.DAMAGED)
    reply: dict[str, str] = json.loads(output)
    if "refusal" in reply:
        raise UnreadablePicture(reply["refusal"])
    return reply["picture"]


def start_worker(data: IO[bytes]) -> "subprocess.Popen[bytes]":
    environment = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ}
    # With -P and only absolute paths, a file in the working folder cannot replace a library.
    environment["PYTHONPATH"] = os.pathsep.join(path for path in sys.path if Path(path).is_absolute())
    return subprocess.Popen(
        [sys.executable, "-P", picture_worker.__file__],
        stdin=data,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment,
    )


def wait_for_output(worker: "subprocess.Popen[bytes]", stop: threading.Event | None) -> bytes:
    deadline = time.monotonic() + MAX_SECONDS
    while time.monotonic() < deadline:
        if stop and stop.is_set():
            raise UnreadablePicture("was not read, because the work was stopped.")
        with suppress(subprocess.TimeoutExpired):
            output, _ = worker.communicate(timeout=POLL_SECONDS)
            return output
    raise UnreadablePicture(f"was not read within the limit of {MAX_SECONDS} seconds. Scale it down.")
