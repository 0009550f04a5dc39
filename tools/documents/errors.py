"""The error that readers raise for a file that they cannot read."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..workers import Refusal

DAMAGED = "it is damaged or incomplete. Save or download it again."


class UnreadableFile(Refusal):
    """Gives the cause and the way out, in words that follow "NAME cannot be read:"."""


@contextmanager
def refuse_if_damaged() -> Iterator[None]:
    try:
        yield
    except (UnreadableFile, MemoryError):
        raise
    except Exception:  # the parsers have no common exception for a broken file
        raise UnreadableFile(DAMAGED) from None
