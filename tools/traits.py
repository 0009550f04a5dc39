"""The `@traits` decorator, with which a function sets its options as a tool without importing the agent."""

import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., object])


def traits(**options: Any) -> Callable[[Function], Function]:
    """Set defaults for the options of `Tool`, such as `repeatable` or `describe`."""

    def mark(function: Function) -> Function:
        vars(function)["traits"] = options
        return function

    return mark


def examples_of(tool: str) -> list[dict[str, Any]]:
    """The worked examples that use a tool. All are in one file, as some use two tools and order matters."""
    return [each for each in all_examples() if any(call["tool"] == tool for call in each["calls"])]


@cache
def all_examples() -> list[dict[str, Any]]:
    written = tomllib.loads(Path(__file__).with_name("examples.toml").read_text("utf-8"))["example"]
    return [example | {"place": place} for place, example in enumerate(written, 1)]
