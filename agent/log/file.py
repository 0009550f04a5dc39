"""The file that holds one log: appending to it safely, and the lock that allows one writer at a time."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from . import jsonl


class Busy(RuntimeError):
    """Another run is writing to this conversation."""

    def __init__(self) -> None:
        super().__init__("This conversation is already running. Wait for it to finish, or stop it.")


class Unsaved(RuntimeError):
    """The disk refused an event. It stays in memory, and is written with the next one."""


class LogFile:
    """Remembers how much of the file is good, so that a failed write can be made again without damage."""

    def __init__(self, path: Path, pending: bytes) -> None:
        self.path = path
        self.saved_bytes = 0  # the length of the whole lines in the file
        self.pending = pending  # the lines that are still to be written

    def read(self) -> bytes:
        """The file's whole lines."""
        return jsonl.without_torn_line(self.path.read_bytes())

    def mark_saved(self, data: bytes) -> None:
        """Note that `data`, from `read`, is now what the log holds, so that writing goes on from its end."""
        self.saved_bytes = len(data)
        self.pending = b"" if data.endswith(b"\n") else b"\n"

    def has_lines_from_elsewhere(self) -> bool:
        """Whether another process has added to the file."""
        if not self.path.exists():
            return False
        with self.path.open("rb") as file:
            file.seek(self.saved_bytes)
            added = file.read()
        whole_lines = added[: added.rfind(b"\n") + 1]
        # A write of our own that failed half way may have left some of the pending lines.
        return not self.pending.startswith(whole_lines)

    def has_lost_lines(self) -> bool:
        """Whether the file was deleted or cut short after it was written."""
        try:
            return self.path.stat().st_size < self.saved_bytes
        except OSError:
            return self.saved_bytes > 0

    def write_pending(self) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                if file.tell() > self.saved_bytes:
                    file.truncate(self.saved_bytes)  # removes a line cut short by a crash or a full disk
                file.write(self.pending)
        except OSError as error:
            if self.saved_bytes == 0:
                with suppress(OSError):
                    self.path.unlink()  # half a header would be a conversation that cannot be read
            message = f"The conversation could not be saved ({error.strerror})."
            raise Unsaved(f"{message} Free some space, then continue.") from error
        self.saved_bytes += len(self.pending)
        self.pending = b""

    def sync(self) -> None:
        """Wait until the file, and its entry in the folder, are on the disk."""
        for path, flags in ((self.path, os.O_RDWR), (self.path.parent, os.O_RDONLY)):
            # Windows cannot open a folder, and a write that failed has been reported already.
            with suppress(OSError):
                descriptor = os.open(path, flags)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)

    @contextmanager
    def lock(self, timeout_s: float) -> Iterator[None]:
        """Hold the writer's lock, which works across processes and is released if this one is killed."""
        lock = FileLock(self.path.with_suffix(".lock"))
        try:
            lock.acquire(timeout=timeout_s, poll_interval=0.01)
        except Timeout:
            raise Busy from None
        except OSError as error:
            raise Unsaved(f"Nothing can be saved in the data folder ({error.strerror}).") from error
        try:
            yield
        finally:
            lock.release()
