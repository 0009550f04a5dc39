"""A log as lines of text in a terminal."""

import json
import re
import sys
import time
from typing import TextIO, assert_never

from rich.console import Console

from .. import history
from ..events import (
    Approval,
    Event,
    Reply,
    Request,
    Retry,
    Review,
    Started,
    Stopped,
    Summary,
    ToolResult,
    ToolStarted,
    UserMessage,
)
from ..log import Log
from ..results.description import Table
from ..results.reading import description_of

# Control and direction characters would let a page or a model rewrite what is already on the screen.
UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
LONGEST_LIVE_TEXT = 400
LIVE_ROWS = 10
STATUS_EVERY_S = 3


def inert(text: str) -> str:
    return UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def console(file: TextIO) -> Console:
    return Console(file=file, markup=False, emoji=False, highlight=False, soft_wrap=True)


def note(text: str, style: str = "dim") -> None:
    console(sys.stderr).print(inert(text), style=style)


class Trace:
    """Prints what is new in a log. A `whole` trace shortens nothing, and has the answers in it."""

    def __init__(self, log: Log, file: TextIO, start: int = 0, whole: bool = False) -> None:
        self.log, self.console, self.printed, self.whole = log, console(file), start, whole
        self.requests = len(history.of_type(Request, log.events[:start]))
        self.status, self.status_at = "", -float(STATUS_EVERY_S)

    def catch_up(self) -> None:
        for event in self.log.events[self.printed :]:
            self.printed += 1
            self.show(event)
        status = draft.status if (draft := self.log.drafts.get(None)) else ""
        if status and status != self.status and time.monotonic() - self.status_at > STATUS_EVERY_S:
            self.status, self.status_at = status, time.monotonic()
            self.line("model", status, "dim")

    def show_all(self) -> None:
        if parent := self.log.header.parent:
            self.line("fork", f"of {parent.id}, from event {parent.seq}", "dim")
        self.catch_up()
        if self.log.events and not history.of_type(Stopped, self.log.scoped(None)[-1:]):
            self.line(
                "note", "The run has no ending: it is still going, or its program was killed.", "yellow"
            )

    def line(self, label: str, text: str, style: str = "", scope: str | None = None) -> None:
        margin = f"  │ {scope} " if scope else ""
        # Later lines are indented, so that none can pass for an event of its own.
        text = inert(text).replace("\n", "\n" + " " * (len(margin) + 10))
        self.console.print(f"{inert(margin)}{label:<9} {text}", style=style)

    def brief(self, text: str) -> str:
        if self.whole or len(text) <= LONGEST_LIVE_TEXT:
            return text
        return f"{text[:LONGEST_LIVE_TEXT]}… ({len(text):,} characters)"

    def show(self, event: Event) -> None:
        def line(label: str, text: str, style: str = "") -> None:
            self.line(label, text, style, event.scope)

        match event:
            case UserMessage():
                line(
                    "task" if event.scope else "question",
                    self.brief(event.text) + edited(event.edited),
                    "bold",
                )
                for attachment in event.attachments:
                    line("attached", f"{attachment.name} ({attachment.kind}, {attachment.size:,} bytes)")
            case Started():
                line(
                    "model",
                    event.model + (" (a small local model)" if event.model.startswith("local:") else ""),
                    "dim",
                )
            case Request():
                self.requests += 1
                aim = {"step": "", "summary": ", for a summary", "wrap_up": ", for the best answer so far"}
                line("request", f"{self.requests} to {event.model}{aim[event.purpose]}", "dim")
            case Retry():
                plan = (
                    f"Moving to {event.next_model}."
                    if event.next_model
                    else f"Trying again in {event.wait_s:.3g} s."
                )
                line(
                    "retry", f"{f'{event.status}: ' if event.status else ''}{event.message} {plan}", "yellow"
                )
            case Reply():
                self.show_reply(event)
            case Approval():
                line("approved" if event.granted else "denied", f"{event.call_id} {event.note}", "yellow")
            case ToolStarted():
                pass
            case ToolResult():
                label, style = ("result", "green") if event.status == "ok" else (event.status[:9], "red")
                said = description_of(history.find_call(self.log.events, event.call_id)[1], event)
                badge = f" [{said.badge.text}]" if said.badge else ""
                line(label, f"{event.call_id}{edited(event.edited)}{badge} {self.brief(event.text)}", style)
                for block in said.blocks:
                    if block.type == "table":
                        line("table", as_text(block, None if self.whole else LIVE_ROWS))
                    elif block.type == "image":
                        line("picture", f"{block.alt} (`show --html` has it)", "dim")
            case Review():
                if event.feedback:
                    line("sent back", event.feedback, "yellow")
            case Summary():
                line("summary", self.brief(event.text), "dim")
            case Stopped():
                line(
                    "stopped", f"{event.reason}. {event.detail}".strip(), "yellow" if event.detail else "dim"
                )
                for pending in event.pending if event.scope is None else ():
                    why = "" if pending.why == event.detail else f" {pending.why}"
                    line("waiting", f"{pending.call_id}{why}\n{pending.preview}".strip(), "yellow")
                if event.raw and self.whole:
                    line("service", event.raw, "dim")
            case _:
                assert_never(event)

    def show_reply(self, reply: Reply) -> None:
        self.line("reply", f"{reply.usage.input:,} tokens in, {reply.usage.output:,} out", "dim", reply.scope)
        if reply.thinking:
            self.line("thinking", self.brief(reply.thinking.strip()), "italic", reply.scope)
        if reply.purpose == "wrap_up" and reply.text:
            self.line("note", "The answer is incomplete: a limit came first.", "yellow")
        if reply.is_answer and self.whole:
            self.line("answer", reply.text, "bold")
            self.receipts(reply)
        elif reply.text and not reply.is_answer and reply.purpose == "step":
            self.line("says", self.brief(reply.text), "", reply.scope)
        for call in reply.calls:
            if reasoning := call.arguments.get("reasoning"):
                self.line("why", str(reasoning), "italic", reply.scope)
            arguments = json.dumps(call.inputs, ensure_ascii=False)
            self.line("call", f"{call.id}{edited(call.edited)} {call.name} {arguments}", "cyan", reply.scope)

    def receipts(self, answer: Reply | None = None) -> None:
        from ..receipts import evidence

        if not (answer := answer or history.best_answer(self.log.scoped(None))):
            return
        found = evidence(self.log.events, answer)
        for mark in found.marks:
            said = f"{mark.text}: {mark.label}" + (f" ({mark.call_id})" if mark.call_id else "")
            if mark.is_wrong:
                self.line("MISMATCH", said, "bold red")
            elif self.whole or mark.verdict == "unsourced" or mark.rests_on or mark.image:
                self.line("receipt", said, "dim")
        for page in found.pages:
            self.line("page", f"{page.title} {page.link}", "dim")
        for sum_ in found.maths:
            self.line("maths", f"{sum_.read_as} → {sum_.result} ({sum_.check}){edited(sum_.edited)}", "dim")
        if summary := found.summary():
            self.line("checked", summary, "dim")


def as_text(table: Table, most: int | None) -> str:
    rows = [table.columns, *table.rows[:most]]
    cells = [["" if cell is None else " ".join(str(cell).split()) for cell in row] for row in rows]
    widths = [min(max(map(len, column)), 40) for column in zip(*cells, strict=False)]
    lines = ["  ".join(map(str.rjust, row, widths)) for row in cells]
    more = (table.row_count or len(table.rows)) - len(rows) + 1
    return "\n".join(lines + [f"and {more:,} more rows"] * (more > 0))


def edited(flag: bool) -> str:
    return " (edited)" if flag else ""
