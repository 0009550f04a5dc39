"""What counts as evidence: what a person typed or a tool found, and nothing that a model wrote."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..describing import described
from ..events import Call, ToolResult, UserMessage
from ..verdicts import Maths, Page
from .figures import UNITS, figures

TERSE_CHARS = 400


@dataclass(frozen=True, eq=False)
class Source:
    text: str
    name: str  # finishes the phrase "From ..."
    call_id: str | None = None
    edited: bool = False
    page: Page | None = None
    opened: bool = False  # the page itself was read, and not only a snippet of it
    maths: Maths | None = None
    counts: frozenset[str] = frozenset()  # what its numbers are called, such as the "files" of total_files

    @cached_property
    def terse(self) -> bool:
        """A tool's direct answer, where a likeness is seldom chance, as it may be in a page of prose."""
        return bool(self.maths or (self.call_id and not self.page and len(self.text) <= TERSE_CHARS))


def from_user(message: UserMessage) -> list[Source]:
    # A specialist's task is written by the model.
    return [] if message.scope else [Source(message.text, "your message", edited=message.edited)]


def from_result(call: Call, result: ToolResult, written: set[str]) -> list[Source]:
    """`written` holds the model's earlier arguments, which a tool may have stored and now hands back."""
    edited, description = call.edited or result.edited, described(call, result)
    own = set() if edited else {squeeze(text) for _, text in leaves(call.inputs)}
    sources = []
    for said in description.sources:
        value = [said.text, [dict(zip(said.columns, row, strict=False)) for row in said.rows]]
        found = without_echoes(value if said.rows else said.text, own, set() if edited else written)
        page = Page(title=said.title or said.link, link=said.link, call_id=call.id) if said.link else None
        maths = None
        if worked := said.calculation:
            check = description.badge.text if description.badge else ""
            maths = Maths(call_id=call.id, check=check, edited=edited, **worked.model_dump())
        fields = said.text.items() if isinstance(said.text, dict) else ()
        counts = frozenset(name.rpartition("_")[2] for name, value in fields if type(value) is int)
        text = "\n".join([said.link, *found] if page else found)
        sources.append(
            Source(text, said.name, call.id, edited, page, bool(page) and not said.snippet, maths, counts)
        )
    return sources


def without_echoes(output: Any, own: set[str], written: set[str]) -> Iterator[str]:
    given = {figure.values[0] for text in own for figure in figures(text)}
    for key, text in leaves(output):
        if (plain := squeeze(text)) in own or plain in written:
            continue
        # One line at the top, such as "17 * 23 = 391", may quote the call. Anything deeper or longer is data.
        at_top = text is output or (
            isinstance(output, dict) and not isinstance(output.get(key, []), list | dict)
        )
        if given and at_top and "\n" not in text and len(text) <= TERSE_CHARS and "://" not in text:
            for figure in reversed(list(figures(text))):
                if figure.values[0] in given:
                    text = f"{text[: figure.start]}…{text[figure.end :]}"
        # A key may give the unit, as wait_ms and sales_millions do, or be data, as a year is.
        if (unit := key.rpartition("_")[2]) in UNITS:
            text = f"{text} {unit}"
        yield f"{key}: {text}" if re.search(r"^\d|illion|thousand", key) else text


def leaves(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Each string and number in some JSON, with the key that it stands under."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from leaves(item, str(name))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item, key)
    elif value is not None and not isinstance(value, bool):
        yield key, str(value)


def squeeze(text: str) -> str:
    """Tools tidy what they echo."""
    return " ".join(text.casefold().split()).replace(",", "") if len(text) < 100_000 else text.strip()
