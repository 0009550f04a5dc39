"""How the file tools reach the files of the conversation that calls them, and of no other."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Protocol


class Conversation(Protocol):
    """The files that belong to one conversation. `attach` and `write` return a record for its log."""

    folder: Path  # it also holds other conversations' files, so it is measured but never listed

    def paths(self) -> dict[str, Path | None]: ...  # by name, with None for a file that has been deleted
    def attach(self, file: Path) -> Any: ...
    def write(self, name: str, data: bytes) -> Any: ...


# From the folder in which conversations' files are stored, to those of the conversation that is running.
OpenFiles = Callable[[Path], Conversation]
current_opener: ContextVar[OpenFiles | None] = ContextVar("current_opener", default=None)


@contextmanager
def use_files(open_files: OpenFiles) -> Iterator[None]:
    """The agent enters this for each run. A context variable keeps apart the runs that go on at once."""
    token = current_opener.set(open_files)
    try:
        yield
    finally:
        current_opener.reset(token)
