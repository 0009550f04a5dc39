"""The stored files that one conversation may reach: those attached to it, and those that it wrote.

They are worked out from the log. So a resumed conversation has the files that it had, and a fork has those
that its parent had at the point where they part.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Self
from unicodedata import normalize

from ..events import Event, StoredFile
from ..tool import Tool
from .attachments import files_by_name
from .file_store import FileStore


class ConversationFiles:
    """What the file tools are given, so that they never see the whole store."""

    def __init__(self, store: FileStore, events: Iterable[Event] = ()) -> None:
        self.store = store
        self.folder = store.folder
        self._files = files_by_name(events)

    @classmethod
    def whole_store(cls, store: FileStore) -> Self:
        """Every stored file. Where several have one name, it means the newest."""
        files = cls(store)
        for file, _ in reversed(store.list_files()):
            files._add(file)
        return files

    def __bool__(self) -> bool:
        return bool(self._files)

    def paths(self) -> dict[str, Path | None]:
        """Each file's path by its name in this conversation, or None for a file that has been deleted."""
        return {name: self.store.find(file.id, file.size) for name, file in sorted(self._files.items())}

    def attach(self, file: Path) -> StoredFile:
        """Add an attachment. If the conversation has another file of its name, it goes by "name (2)"."""
        path = self.store.add_copy(file)
        record = self.store.record_of(path)
        present = {name: other for name, other in self.paths().items() if other}
        for name, other in present.items():
            if other == path:
                return self._files[name]
        wanted = PurePosixPath(normalize("NFC", record.name))
        name = str(wanted)
        number = 1
        while name in present:
            number += 1
            name = str(wanted.with_stem(f"{wanted.stem} ({number})"))
        return self._add(record.model_copy(update={"name": name}))

    def write(self, name: str, data: bytes) -> StoredFile:
        """Add a file in place of any of its name. Other conversations keep the version that they have."""
        return self._add(self.store.record_of(self.store.add_bytes(name, data)))

    def _add(self, file: StoredFile) -> StoredFile:
        """Make a file reachable for the rest of this run. For later runs, the caller puts it in the log."""
        self._files[normalize("NFC", file.name)] = file
        return file


@contextmanager
def in_conversation(tools: Iterable[Tool], events: Sequence[Event]) -> Iterator[None]:
    """Within this block, and in the tasks and threads that it starts, the tools have these events' files.

    A program may use one set of tools for many conversations, even at once. Each tool names the folder in
    which it wants the files stored.
    """

    @cache  # all the calls of a run share one object, so each finds what the others have added
    def open_files(folder: Path) -> ConversationFiles:
        return ConversationFiles(FileStore(folder.resolve()), events)

    with ExitStack() as stack:
        for use_files in dict.fromkeys(tool.use_files for tool in tools if tool.use_files):
            stack.enter_context(use_files(open_files))
        yield
