"""Replies as they stream. A follower gets only what is new, so the cost is linear in a reply's length.

Each finished paragraph, list item or table row is drawn once. Where a text is cut depends on that text
alone, so all who follow it share the drawing.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from ...events import Json
from ...log import Draft
from .markup import Node, render

CUT = re.compile(
    r"```.*?(?:```|\Z)|\$\$.*?(?:\$\$|\Z)|\\\[.*?(?:\\\]|\Z)"  # never inside code or a formula
    r"|(?P<block>\n\n+(?=\S)|\n(?=[-*] |\d+\. ))|(?P<row>\n(?=\|))",
    re.DOTALL,
)
TABLE_HEAD = re.compile(r"^\|.*\n\|[-:| ]+\n", re.MULTILINE)


class DraftFeed:
    """What one follower has been sent. static/prose.js puts the pieces together."""

    def __init__(self) -> None:
        self.sent: dict[str | None, Sent] = {}

    def news(self, drafts: Mapping[str | None, Draft]) -> list[Json]:
        self.sent = {scope: sent for scope, sent in self.sent.items() if sent.leads_to(drafts.get(scope))}
        return [self.news_of(scope, draft) for scope, draft in drafts.items()]

    def news_of(self, scope: str | None, draft: Draft) -> Json:
        fresh = scope not in self.sent
        sent = self.sent.setdefault(scope, Sent())
        added = {"text": draft.text[len(sent.text) :], "thinking": draft.thinking[len(sent.thinking) :]}
        sent.text, sent.thinking = draft.text, draft.thinking
        drawing = sent.drawing.news(draft.text) if scope is None and added["text"] else {}
        return {"scope": scope, "fresh": fresh, "status": draft.status, **added, **drawing}


@dataclass
class Drawing:
    settled: int = 0  # the text up to here is drawn for good
    drawn: int = 0  # and up to here for now
    table_head: str = ""  # if a table goes on after `settled`

    def news(self, text: str) -> Json:
        settled = self.settle(text)
        piece = text[self.settled :]
        end = (piece.rfind("\n") if self.table_head else piece.rfind(" ", 0, milestone(len(piece)))) + 1
        if not settled and self.settled + end == self.drawn:
            return {}
        self.drawn = self.settled + end
        return {"settled": settled, "open": draw(self.table_head, piece[:end]), "tail": piece[end:]}

    def settle(self, text: str) -> list[Node]:
        nodes: list[Node] = []
        for cut in CUT.finditer(text, self.settled):
            piece, head = text[self.settled : cut.end()], ""
            if cut["row"] and (found := TABLE_HEAD.search(self.table_head or piece)):
                head = found[0]
            if head or cut["block"]:
                nodes += draw(self.table_head, piece)
                self.settled, self.table_head = cut.end(), head
        return nodes


@dataclass
class Sent:
    text: str = ""
    thinking: str = ""
    drawing: Drawing = field(default_factory=Drawing)

    def leads_to(self, draft: Draft | None) -> bool:
        return bool(draft and draft.text.startswith(self.text) and draft.thinking.startswith(self.thinking))


def milestone(length: int) -> int:
    """An unfinished piece is redrawn only when it has grown by a share, so the work adds up linearly."""
    step = 1 << max(4, length.bit_length() - 3)
    return length - length % step


@lru_cache(maxsize=1024)
def draw(table_head: str, piece: str) -> list[Node]:
    """More rows of a table come as a body, without its head."""
    nodes = render(table_head + piece)
    return [*nodes[0][3:], *nodes[1:]] if table_head and nodes[0][0] == "table" else nodes
