"""Turning a failure to read or write a file into a message for the model."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from ..documents.errors import UnreadableFile


@contextmanager
def explain_file_errors(path: str, verb: Literal["read", "written", "attached"]) -> Iterator[None]:
    """Raise a ValueError that names the file and the cause. An OSError would show this machine's paths."""
    name = Path(path).name or "The folder"
    try:
        yield
    except UnreadableFile as cause:
        advice = " So it is not replaced; use another path." if verb == "written" else ""
        raise ValueError(f"{name} cannot be read: {cause}{advice}") from None
    except OSError as error:
        raise ValueError(f"{name} cannot be {verb}: {error.strerror}.") from None
