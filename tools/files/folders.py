"""The folders that the tools work in, and the names by which the model knows their files."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from .errors import explain_file_errors
from .globs import compile_glob
from .visibility import locate, walk

MAX_PATH_CHARS = 500


class Folders:
    """Where two folders have a file of the same name, the second folder's goes by `@2/name`."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self.roots = list(dict.fromkeys(Path(folder).resolve() for folder in folders))
        self.for_writing = self.roots[0]
        self.for_attachments = self.roots[-1]

    def listing(self) -> Iterator[tuple[str, Path]]:
        """The name and place of every visible file."""
        seen_names = set()
        seen_files = set()
        for number, root in enumerate(self.roots, 1):
            for file in walk(root):
                if file in seen_files:  # one folder may lie inside another
                    continue
                name = file.relative_to(root).as_posix()
                yield (f"@{number}/{name}" if name in seen_names else name), file
                seen_names.add(name)
                seen_files.add(file)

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
        for name, listed in self.listing():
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
                return name, file
        if refusals:
            raise refusals[0]
        return name, None

    def find_existing(self, path: str) -> tuple[str, Path]:
        with explain_file_errors(path, "read"):
            name, file = self.find(path)
        if not file:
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
