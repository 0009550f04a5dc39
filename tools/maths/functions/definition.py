"""`NamedFunction`, which defines a function that `evaluate` offers, such as rref or normal_cdf."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class NamedFunction:
    """What a function takes, how its result is found and checked, and what to say about the result.

    Attributes:
        takes: The kind of each parameter in reading/spellings.txt, as a key of `arguments.KINDS`. An
            argument that the call leaves out is passed as None.
        find: Takes the arguments. It returns a value, a list, a dict of named parts or a whole `Answer`, or
            raises a `Refusal`.
        check: Takes what `find` returned, and then the arguments. It returns whether the result is right,
            or None if it cannot decide. An exception also leaves the result unverified.
        method: The words that tell the user how the result was checked.
        note: Text to add to the result, or a function that takes the arguments and returns such text.
        parameters: Takes the arguments, and returns the letters that `find` takes to be positive. The result
            is checked at other values of these too, and gets the conditions that it needs.
    """

    takes: list[str]
    find: Callable[..., Any]
    check: Callable[..., bool | None] | None = None
    method: str = "there is no second method"
    note: str | Callable[..., str] = ""
    parameters: Callable[..., set[Any]] | None = None
