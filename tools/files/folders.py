"""The places that the tools work in, and the names by which the model knows their files."""

import filecmp
from collections.abc import Iterable, Iterator
from pathlib import Path
from unicodedata import normalize

from .conversation import Conversation, current_opener
from .errors import explain_file_errors
from .globs import compile_glob
from .visibility import check_name, locate, walk

MAX_PATH_CHARS = 500
ATTACHMENTS_FOLDER = ".attachments"  # hidden, so that no tool lists it or takes a path into it


class Folders:
    """Some folders, and after them a conversation's own files, which count as one more folder.

    Where two folders have a file of the same name, the second folder's goes by `@2/name`.
    A conversation's file that has the same name and the same bytes as a folder's counts as that file.
    """

    def __init__(self, folders: Iterable[Path], conversation: Conversation | None = None) -> None:
        self.roots = list(dict.fromkeys(Path(folder).resolve() for folder in folders))
        self._given_conversation = conversation

    @property
    def conversation(self) -> Conversation | None:
        """The conversation that these tools were made for, or else the one that is calling them, if any."""
        open_files = current_opener.get()
        if self._given_conversation is None and open_files:
            return open_files(self.roots[-1] / ATTACHMENTS_FOLDER)
        return self._given_conversation

    def listing(self) -> Iterator[tuple[str, Path]]:
        """The name and place of every visible file."""
        seen_names = set()
        for name, file in self._named_files():
            if name not in seen_names:
                yield name, file
            seen_names.add(name)

    def _named_files(self) -> Iterator[tuple[str, Path]]:
        """Each file with its name. A conversation's copy of a folder's file shares that file's name."""
        first_by_name: dict[str, Path] = {}
        seen_files = set()
        for number, name, file in self._files_by_folder():
            if file in seen_files:  # one folder may lie inside another
                continue
            seen_files.add(file)
            first = first_by_name.setdefault(name, file)
            is_own = number > len(self.roots)
            if first == file or (is_own and have_same_bytes(first, file)):
                yield name, file
            else:
                yield f"@{number}/{name}", file

    def _files_by_folder(self) -> Iterator[tuple[int, str, Path]]:
        """For each file, the number of its folder, its name there, and its place."""
        for number, root in enumerate(self.roots, 1):
            for file in walk(root):
                yield number, file.relative_to(root).as_posix(), file
        for name, own_file in self.own_files().items():
            if own_file:
                yield len(self.roots) + 1, name, own_file

    def folder_for_writing(self) -> Path:
        if self.roots or self.conversation is None:
            return self.roots[0]
        return self.conversation.folder

    def own_files(self) -> dict[str, Path | None]:
        return {} if self.conversation is None else self.conversation.paths()

    def deleted_names(self) -> list[str]:
        """The conversation's files that are gone, unless a folder has a file of that name."""
        names = [name for name, file in self.own_files().items() if file is None]
        if not names:
            return []
        listed = dict(self.listing())
        return [name for name in names if name not in listed]

    def matching(self, pattern: str) -> dict[str, Path]:
        matches = compile_glob(pattern)
        return {name: file for name, file in self.listing() if matches(name)}

    def select(self, path: str) -> dict[str, Path]:
        """The files that a path stands for: one file, those in a folder, or those that match a glob."""
        if "*" in path:
            return self.matching(path)
        name, file = self.find(path)
        return {name: file} if file and file.is_file() else self.matching(name)

    def name_of(self, file: Path) -> str | None:
        """The name of a file that is visible in one of the folders."""
        for name, listed in self._named_files():
            if listed == file:
                return name
        return None

    def find(self, path: str) -> tuple[str, Path | None]:
        """The name for a path, and the file or folder that it leads to, if there is one."""
        name = self.relative_name(path)
        places = [(root, name) for root in self.roots]
        for number, root in enumerate(self.roots, 1):
            if name.startswith(f"@{number}/"):
                places.append((root, name.removeprefix(f"@{number}/")))
        refusals = []
        for root, relative in places:
            try:
                file = locate(root, relative)
            except ValueError as refusal:  # another folder may have a file that this one ignores
                refusals.append(refusal)
                continue
            if file.exists():
                stored = file.relative_to(root).as_posix()
                if stored.lower() == relative.lower():  # a disk that ignores case has its own spelling
                    name = name.removesuffix(relative) + stored
                return name, file
        if own_file := self.own_files().get(self.own_name(name)):
            return name, own_file
        if refusals:
            raise refusals[0]
        check_name(name)
        return name, None

    def own_name(self, name: str) -> str:
        """The name that the conversation would have for a file."""
        return normalize("NFC", name.removeprefix(f"@{len(self.roots) + 1}/"))

    def refuse_if_deleted(self, path: str) -> None:
        name = self.own_name(self.relative_name(path))
        if name in self.deleted_names():
            raise ValueError(f"{name} is gone: it was deleted or replaced. It must be attached again.")

    def find_existing(self, path: str) -> tuple[str, Path]:
        with explain_file_errors(path, "read"):
            name, file = self.find(path)
        if not file:
            self.refuse_if_deleted(path)
            raise ValueError(f"There is no file {name}. Use search_files to see what there is.")
        return name, file

    def relative_name(self, path: str) -> str:
        """The path with forward slashes, and made relative if it is the full path of something inside."""
        if len(path) > MAX_PATH_CHARS or "\0" in path:
            raise ValueError(f"That is not a path of up to {MAX_PATH_CHARS} characters. Use search_files.")
        given = Path(path.strip().replace("\\", "/"))
        for root in self.roots:
            if given.is_relative_to(root):
                return given.relative_to(root).as_posix()
        return given.as_posix()


def have_same_bytes(first: Path, second: Path) -> bool:
    try:
        return filecmp.cmp(first, second, shallow=False)
    except OSError:  # the tool that opens an unreadable file reports it
        return False
