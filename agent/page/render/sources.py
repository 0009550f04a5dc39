"""Asking a tool to draw the part of a document that a receipt points to.

The live page asks for one part at a time. An export holds every part that its answers cite.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from ... import history
from ...events import Event, Json, ToolResult
from ...results.description import Place
from ...results.views import DocumentView
from ...tool import Tool

MakeTools = Callable[[Sequence[Event]], Mapping[str, Tool]]  # gives the tools after these events
CHANGED = "The file has been changed or deleted since it was read."
EXPORT_PIXELS = 2_000
MAX_EXPORTED_VIEWS = 100
MAX_EXPORTED_CHARS = 50_000_000  # of all the views, since an export is built in memory


def show_places(tool: Tool, places: list[Place], pixels: int, part: int | None = None) -> DocumentView:
    """Draw the part that has the first place, or else the numbered `part`. The places share one page."""
    assert tool.show
    # The tool is given the text around each place, by which it tells that place from others like it.
    text = ""
    offsets = []
    for place in places:
        offsets.append(len(text) + len(place.before))
        text += f"{place.before}{place.text}{place.after}\n"
    source = places[0].model_dump(include={"name", "path", "page"})
    source |= {"text": text, "offsets": offsets, "pixels": pixels, "part": part}
    view = tool.show(source, [place.text for place in places])
    if not view:
        raise ValueError(CHANGED)
    return DocumentView.model_validate(view)


def tool_for_call(events: Sequence[Event], call_id: str, make_tools: MakeTools) -> Tool:
    """The tool that can draw a call's documents, as they were when the call was made."""
    calls = {call.id: call for call, _ in history.finished_calls(events)}
    if call_id not in calls:
        raise ValueError("This conversation has no such result.")
    # An attachment's reading has no event of its own, and an attached file keeps its name.
    ends = [result.seq + 1 for result in history.of_type(ToolResult, events) if result.call_id == call_id]
    tools = make_tools(events[: ends[-1]] if ends else events)
    own_tool = tools.get(calls[call_id].name)
    return own_tool if own_tool and own_tool.show else tool_for_files(tools)


def tool_for_files(tools: Mapping[str, Tool]) -> Tool:
    """A tool that takes attachments and can draw them."""
    for tool in tools.values():
        if tool.show and tool.receive:
            return tool
    raise ValueError("No tool here can draw that file.")


@dataclass
class CitedViews:
    """The parts of documents that an export holds. Each is held once, without its highlights."""

    views: list[Json] = field(default_factory=list)
    chars: int = 0

    def has_room(self) -> bool:
        return len(self.views) < MAX_EXPORTED_VIEWS and self.chars < MAX_EXPORTED_CHARS

    def add(self, view: DocumentView) -> int:
        stored = view.model_dump(mode="json", exclude={"boxes", "spots"})
        if stored not in self.views:
            self.views.append(stored)
            self.chars += len(json.dumps(stored))
        return self.views.index(stored)


def draw_cited_parts(events: Sequence[Event], presented: list[Json], make_tools: MakeTools) -> list[Json]:
    """Return the cited parts, and give each mark and operand in `presented` its `drawn` place in one.

    A place that cannot be drawn gets none, and the reader then sees the text around it.
    """
    receipts_by_page: defaultdict[tuple[str, str, int | str | None], list[Json]] = defaultdict(list)
    for event in presented:
        for mark in (event.get("answer") or {}).get("marks", []):
            for receipt in [mark, *mark["operands"]]:
                if place := receipt["place"]:
                    receipts_by_page[receipt["call_id"], place["path"], place["page"]].append(receipt)

    cited = CitedViews()
    for (call_id, _, _), receipts in receipts_by_page.items():
        while receipts and cited.has_room():
            places = [Place.model_validate(receipt["place"]) for receipt in receipts]
            try:
                view = show_places(tool_for_call(events, call_id, make_tools), places, EXPORT_PIXELS)
            except ValueError:
                break
            receipts = record_highlights(receipts, view, cited.add(view))
    return cited.views


def record_highlights(receipts: list[Json], view: DocumentView, view_index: int) -> list[Json]:
    """Give each receipt its place in the view. Return those that are in other parts of a long section."""
    elsewhere = []
    for index, receipt in enumerate(receipts):
        boxes, spots = view.boxes[index : index + 1], view.spots[index : index + 1]
        if index > 0 and spots == [[]]:
            elsewhere.append(receipt)
        else:
            spots_json = [[spot.model_dump() for spot in each] for each in spots]
            receipt["drawn"] = {"view": view_index, "boxes": boxes, "spots": spots_json}
    return elsewhere
