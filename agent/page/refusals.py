"""Why the server will not do something: a sentence for a person, and details for the page to act on."""

from math import ceil
from typing import Any, Literal


class Refusal(ValueError):
    """`settings` asks for a button to Settings, and `model` names one that would be accepted."""

    def __init__(self, message: str, kind: Literal["gone", "limit", "key"], **details: Any) -> None:
        super().__init__(message)
        self.details = {"kind": kind, **details}


def in_words(seconds: float) -> str:
    """Rounded up, so that whoever comes back then is let in."""
    minutes = max(1, ceil(seconds / 60))
    number, unit = (minutes, "minute") if minutes <= 90 else (ceil(minutes / 60), "hour")
    return f"{number} {unit}{'s' * (number > 1)}"
