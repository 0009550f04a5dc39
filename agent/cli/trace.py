"""Printing a log as lines of text in a terminal, during a run or afterwards."""

import json
import time
from typing import TextIO, assert_never

from .. import history, receipts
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
from ..results.description import TableBlock
from ..results.reading import description_of
from .terminal import console, escape_controls

LABEL_WIDTH = 9
MAX_LIVE_CHARS = 400
MAX_LIVE_ROWS = 10
MAX_COLUMN_WIDTH = 40
STATUS_INTERVAL_S = 3
PURPOSES = {"step": "", "summary": ", for a summary", "wrap_up": ", for the best answer so far"}


class Trace:
    """Prints the events of a log from `start` on. A `whole` trace shortens nothing, and has the answers."""

    def __init__(self, log: Log, file: TextIO, start: int = 0, whole: bool = False) -> None:
        self.log = log
        self.console = console(file)
        self.whole = whole
        self.next_seq = start
        self.request_count = len(history.of_type(Request, log.events[:start]))
        self.last_status = ""
        self.next_status_time = 0.0

    def catch_up(self) -> None:
        """Print what is new since the last call."""
        for event in self.log.events[self.next_seq :]:
            self.next_seq += 1
            self.print_event(event)
        draft = self.log.drafts.get(None)
        has_new_status = draft and draft.status and draft.status != self.last_status
        if draft and has_new_status and time.monotonic() >= self.next_status_time:
            self.last_status = draft.status
            self.next_status_time = time.monotonic() + STATUS_INTERVAL_S
            self.line("progress", draft.status, "dim")

    def print_all(self) -> None:
        if parent := self.log.header.parent:
            self.line("fork", f"of {parent.id}, from event {parent.seq}", "dim")
        self.catch_up()
        if self.log.events and not isinstance(self.log.scoped(None)[-1], Stopped):
            text = "The run has no ending: it is still going, or its program was killed."
            if isinstance(self.log.scoped(None)[-1], Request):
                text += " The log has none of the reply that was being written."
            self.line("note", text, "yellow")

    def line(self, label: str, text: str, style: str = "", scope: str | None = None) -> None:
        margin = f"  │ {scope} " if scope else ""
        # Later lines are indented, so that none can be taken for an event of its own.
        indent = " " * (len(margin) + LABEL_WIDTH + 1)
        text = escape_controls(text).replace("\n", "\n" + indent)
        self.console.print(f"{escape_controls(margin)}{label:<{LABEL_WIDTH}} {text}", style=style)

    def shorten(self, text: str) -> str:
        if self.whole or len(text) <= MAX_LIVE_CHARS:
            return text
        return f"{text[:MAX_LIVE_CHARS]}… ({len(text):,} characters)"

    def print_event(self, event: Event) -> None:
        match event:
            case UserMessage():
                self.print_question(event)
            case Started():
                remark = " (a small local model)" if event.model.startswith("local:") else ""
                self.line("model", event.model + remark, "dim", event.scope)
            case Request():
                self.request_count += 1
                text = f"{self.request_count} to {event.model}{PURPOSES[event.purpose]}"
                self.line("request", text, "dim", event.scope)
            case Retry():
                self.print_retry(event)
            case Reply():
                self.print_reply(event)
            case Approval():
                label = "approved" if event.granted else "denied"
                self.line(label, f"{event.call_id} {event.note}", "yellow", event.scope)
            case ToolStarted():
                pass
            case ToolResult():
                self.print_result(event)
            case Review():
                if event.feedback:
                    self.line("sent back", event.feedback, "yellow", event.scope)
            case Summary():
                self.line("summary", self.shorten(event.text), "dim", event.scope)
            case Stopped():
                self.print_stop(event)
            case _:
                assert_never(event)

    def print_question(self, message: UserMessage) -> None:
        label = "task" if message.scope else "question"
        self.line(label, self.shorten(message.text) + edit_mark(message.edited), "bold", message.scope)
        for file in message.attachments:
            self.line("attached", f"{file.name} ({file.kind}, {file.size:,} bytes)")
            if file.reading:
                self.line(
                    "its text", f"{file.reading.call.id} {self.shorten(file.reading.result.text)}", "green"
                )

    def print_retry(self, retry: Retry) -> None:
        status = f"{retry.status}: " if retry.status else ""
        plan = (
            f"Moving to {retry.next_model}." if retry.next_model else f"Trying again in {retry.wait_s:.3g} s."
        )
        self.line("retry", f"{status}{retry.message} {plan}", "yellow", retry.scope)

    def print_reply(self, reply: Reply) -> None:
        self.line("reply", f"{reply.usage.input:,} tokens in, {reply.usage.output:,} out", "dim", reply.scope)
        if reply.thinking:
            self.line("thinking", self.shorten(reply.thinking.strip()), "italic", reply.scope)
        if reply.purpose == "wrap_up" and reply.text:
            self.line("note", "The answer is incomplete: a limit came first.", "yellow")
        if reply.is_answer and self.whole:
            self.line("answer", reply.text, "bold")
            self.print_receipts(reply)
        elif reply.text and not reply.is_answer and reply.purpose == "step":
            self.line("says", self.shorten(reply.text), "", reply.scope)
        for call in reply.calls:
            if reasoning := call.arguments.get("reasoning"):
                self.line("why", str(reasoning), "italic", reply.scope)
            arguments = json.dumps(call.inputs, ensure_ascii=False)
            text = f"{call.id}{edit_mark(call.edited)} {call.name} {arguments}"
            self.line("call", text, "cyan", reply.scope)

    def print_result(self, result: ToolResult) -> None:
        _, call = history.find_call(self.log.events, result.call_id)
        description = description_of(call, result)
        badge = f" [{description.badge.text}]" if description.badge else ""
        text = f"{result.call_id}{edit_mark(result.edited)}{badge} {self.shorten(result.text)}"
        if result.status == "ok":
            self.line("result", text, "green", result.scope)
        else:
            self.line(result.status[:LABEL_WIDTH], text, "red", result.scope)
        for block in description.blocks:
            if block.type == "table":
                max_rows = len(block.rows) if self.whole else MAX_LIVE_ROWS
                self.line("table", format_table(block, max_rows), "", result.scope)
            elif block.type == "text" and block.warning:
                self.line("warning", block.text, "yellow", result.scope)
            elif block.type == "image":
                self.line("picture", f"{block.alt} (`show --html` has it)", "dim", result.scope)

    def print_stop(self, stop: Stopped) -> None:
        previous = self.log.events[stop.seq - 1]
        if isinstance(previous, Retry) and previous.seconds_waited(stop.at) < previous.wait_s:
            text = f"The wait ended after {previous.seconds_waited(stop.at):.1f} s."
            self.line("retry", text, "yellow", previous.scope)
        if stop.partial and self.whole:
            self.line("cut off", stop.partial, "", stop.scope)
        style = "yellow" if stop.detail else "dim"
        self.line("stopped", f"{stop.reason}. {stop.detail}".strip(), style, stop.scope)
        if stop.scope is None:  # the main agent's stop lists its specialists' waiting calls too
            for pending in stop.pending:
                why = "" if pending.why == stop.detail else f" {pending.why}"
                self.line("waiting", f"{pending.call_id}{why}\n{pending.preview}".strip(), "yellow")
        if stop.raw and self.whole:
            self.line("service", stop.raw, "dim", stop.scope)

    def print_receipts(self, answer: Reply) -> None:
        evidence = receipts.evidence(self.log.events, answer)
        for mark in evidence.marks:
            text = f"{mark.text}: {mark.label}"
            if mark.call_id and mark.verdict != "unsourced":
                text += f" ({mark.call_id})"
            if mark.is_wrong:
                self.line("MISMATCH", text, "bold red")
            elif self.whole or mark.verdict == "unsourced" or mark.rests_on or mark.place or mark.image:
                self.line("receipt", text, "dim")
        for page in evidence.pages:
            self.line("page", f"{page.title} {page.link}", "dim")
        for maths in evidence.maths:
            text = f"{maths.read_as} → {maths.result} ({maths.check}){edit_mark(maths.edited)}"
            self.line("maths", text, "dim")
        if evidence.coverage:
            self.line("covered", evidence.coverage, "dim")
        if summary := evidence.summary():
            self.line("checked", summary, "dim")


def format_table(table: TableBlock, max_rows: int) -> str:
    shown = table.rows[:max_rows]
    rows = [[format_cell(cell) for cell in row] for row in [table.columns, *shown]]
    widths = [min(max(map(len, column)), MAX_COLUMN_WIDTH) for column in zip(*rows, strict=False)]
    lines = []
    for row in rows:
        lines.append("  ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=False)))
    hidden = (table.row_count or len(table.rows)) - len(shown)
    if hidden > 0:
        lines.append(f"and {hidden:,} more rows")
    return "\n".join(lines)


def format_cell(cell: object) -> str:
    return "" if cell is None else " ".join(str(cell).split())


def edit_mark(edited: bool) -> str:
    return " (edited)" if edited else ""
