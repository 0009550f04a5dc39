"""What reading a document may cost."""

from dataclasses import dataclass, field
from pathlib import Path

from .errors import UnreadableFile


@dataclass(frozen=True)
class ReadingLimits:
    max_bytes: int  # of one file
    max_pages: int
    max_seconds: int  # of processor time
    # It follows a visitor's free space, so it is left out of the repr, which is a part of the cache's keys.
    max_cache_bytes: int = field(repr=False)
    max_scans: int = 10  # the pages that one call recognises


OWNER_LIMITS = ReadingLimits(
    max_bytes=100_000_000, max_pages=2_000, max_seconds=120, max_cache_bytes=200_000_000
)
VISITOR_LIMITS = ReadingLimits(
    max_bytes=20_000_000, max_pages=500, max_seconds=30, max_cache_bytes=20_000_000, max_scans=3
)


def read_within_limit(file: Path, limits: ReadingLimits) -> bytes:
    try:
        if not file.is_file():
            raise UnreadableFile("it is a folder or a device. Use search_files to list files.")
        if file.stat().st_size > limits.max_bytes:
            raise UnreadableFile(f"it is larger than {limits.max_bytes // 10**6} MB. Split it.")
        return file.read_bytes()
    except OSError as error:  # its full message would show this machine's paths
        raise UnreadableFile(f"{error.strerror}.") from None
