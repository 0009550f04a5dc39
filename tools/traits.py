"""How a plain function tells an agent what kind of tool it is, without importing one."""

from collections.abc import Callable
from typing import TypeVar

Function = TypeVar("Function", bound=Callable[..., object])


def traits(**options: bool | str) -> Callable[[Function], Function]:
    """Set defaults for the options of `Tool`: `repeatable`, `gated`, `private` and `link_argument`."""

    def mark(function: Function) -> Function:
        vars(function)["traits"] = options
        return function

    return mark
