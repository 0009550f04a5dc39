"""Sending a reply to the browser while the model is still writing it.

Rendering the whole text again after every few words would take quadratic time, and as much traffic. So each
finished paragraph, list item or table row is rendered and sent once, and only the unfinished one is repeated.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from ...events import Json
from ...log import Draft
from ...markup.elements import Node, render

# Finds where one block ends and the next begins. The first three alternatives set no group. They only skip
# over code and display formulas, which must not be split.
BOUNDARY_PATTERN = re.compile(
    r"""
      ``` .*? (?: ``` | \Z )
    | \$\$ .*? (?: \$\$ | \Z )
    | \\\[ .*? (?: \\\] | \Z )
    | (?P<block> \n\n+ (?=\S)                   # before a paragraph
               | \n (?= [-*]\  | \d+\.\  ) )    # or a list item
    | (?P<row> \n (?=\|) )                      # before a table's row
    """,
    re.DOTALL | re.VERBOSE,
)
TABLE_HEAD_PATTERN = re.compile(r"^\|.*\n\|[-:| ]+\n", re.MULTILINE)  # "| Item |\n|---|\n"
MIN_RENDER_STEP_CHARS = 16
MAX_RENDER_STEPS = 8


class DraftFeed:
    """Remembers how much of each draft one browser has been sent."""

    def __init__(self) -> None:
        self._sent: dict[str | None, SentDraft] = {}

    def news(self, drafts: Mapping[str | None, Draft]) -> list[Json]:
        """Return what is new in each scope's draft. The browser's scripts put the pieces together."""
        for scope, sent in list(self._sent.items()):
            if scope not in drafts or not sent.is_continued_by(drafts[scope]):
                del self._sent[scope]  # the reply is finished, or a retry has begun it again
        return [self._news_of_draft(scope, draft) for scope, draft in drafts.items()]

    def _news_of_draft(self, scope: str | None, draft: Draft) -> Json:
        is_fresh = scope not in self._sent
        sent = self._sent.setdefault(scope, SentDraft())
        new_text = draft.text.removeprefix(sent.text)
        news: Json = {
            "scope": scope,
            "fresh": is_fresh,
            "status": draft.status,
            "text": new_text,
            "thinking": draft.thinking.removeprefix(sent.thinking),
        }
        sent.text = draft.text
        sent.thinking = draft.thinking
        if scope is None and new_text:  # a specialist's draft is shown as plain text
            news |= sent.renderer.render_new_part(draft.text)
        return news


class GrowingTextRenderer:
    """Renders a text that only ever grows at its end."""

    def __init__(self) -> None:
        self._finished_end = 0  # the text before this is in finished blocks, which have been sent
        self._rendered_end = 0  # the text before this has been rendered at least once
        self._table_head = ""  # the first two lines of the table that continues at `_finished_end`, if any

    def render_new_part(self, text: str) -> Json:
        """Return what the browser needs in order to show `text`, or nothing if the last rendering will do.

        "settled" holds the blocks that were finished since the last call, "open" is the rendered start of the
        unfinished block, and "tail" is the rest of that block as plain text.
        """
        finished_nodes = self._render_finished_blocks(text)
        unfinished = text[self._finished_end :]
        if self._table_head:
            length = unfinished.rfind("\n") + 1  # whole rows
        else:
            length = unfinished.rfind(" ", 0, round_down_to_step(len(unfinished))) + 1  # whole words
        rendered_end = self._finished_end + length
        if not finished_nodes and rendered_end == self._rendered_end:
            return {}
        self._rendered_end = rendered_end
        return {
            "settled": finished_nodes,
            "open": render_block(unfinished[:length], self._table_head),
            "tail": unfinished[length:],
        }

    def _render_finished_blocks(self, text: str) -> list[Node]:
        nodes: list[Node] = []
        for boundary in BOUNDARY_PATTERN.finditer(text, self._finished_end):
            block = text[self._finished_end : boundary.end()]
            next_table_head = ""
            if boundary["row"]:
                next_table_head = self._table_head or find_table_head(block)
            # A line that starts with "|" is a row only if a table's head came before it.
            if boundary["block"] or next_table_head:
                nodes += render_block(block, self._table_head)
                self._finished_end = boundary.end()
                self._table_head = next_table_head
        return nodes


@dataclass
class SentDraft:
    text: str = ""
    thinking: str = ""
    renderer: GrowingTextRenderer = field(default_factory=GrowingTextRenderer)

    def is_continued_by(self, draft: Draft) -> bool:
        return draft.text.startswith(self.text) and draft.thinking.startswith(self.thinking)


def find_table_head(text: str) -> str:
    match = TABLE_HEAD_PATTERN.search(text)
    return match[0] if match else ""


def round_down_to_step(length: int) -> int:
    """Return how much of an unfinished block of `length` characters to render.

    The result grows in steps, and the steps grow with the block. A long block, such as a listing of code, is
    therefore rendered only a few times for each doubling of its length.
    """
    step = MIN_RENDER_STEP_CHARS
    while length >= step * MAX_RENDER_STEPS:
        step *= 2
    return length - length % step


def render_block(block: str, table_head: str) -> list[Node]:
    """Render one block. With a `table_head`, it holds further rows, which are returned as a table's body."""
    nodes = render(table_head + block)
    if not table_head:
        return nodes
    table, *later_nodes = nodes
    if isinstance(table, list) and table[0] == "table":
        _tag, _attributes, _head, *body = table
        return [*body, *later_nodes]
    return nodes
