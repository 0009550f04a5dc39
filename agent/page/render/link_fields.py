"""The list of what a share link may show, for each field of each record in a log. redaction.py applies it.

A record or a field that is not listed here is hidden. A test fails until it has been listed, so that whoever
adds one decides whether strangers may read it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from ...events import (
    Approval,
    Attachment,
    Call,
    Citation,
    Header,
    Limits,
    Pending,
    Reply,
    Request,
    Retry,
    Review,
    Started,
    Stopped,
    Summary,
    ToolResult,
    ToolStarted,
    Usage,
    UserMessage,
)
from ...results.verdicts import Cell, Evidence, Mark, Maths, Operand, Page
from ...splice import Replace

HIDDEN = "[Hidden in this link]"


@dataclass(frozen=True)
class FieldRules:
    """When each field of one kind of record is shown."""

    always: Sequence[str] = ()
    # Shown until the model has met private data. After that, it could have copied the data into these.
    until_private: Sequence[str] = ()
    never: Sequence[str] = ()
    # What readers see in place of a hidden value. A field with no placeholder gets its default value.
    placeholders: dict[str, Any] = field(default_factory=dict)


EVENT_FIELDS = ["type", "seq", "at", "scope"]

RULES: dict[type[BaseModel], FieldRules] = {
    Header: FieldRules(always=["type", "format", "id", "created"], never=["parent"]),
    UserMessage: FieldRules(
        always=[*EVENT_FIELDS, "edited", "today", "attachments"],
        until_private=["text"],  # a specialist's task; redaction.py keeps the owner's questions
        never=["output_schema"],
        placeholders={"text": HIDDEN},
    ),
    Attachment: FieldRules(
        always=["kind", "size"],
        never=["name", "note", "image", "file", "reading"],
        placeholders={"name": "Hidden file"},
    ),
    Started: FieldRules(always=[*EVENT_FIELDS, "model", "limits"]),
    Limits: FieldRules(
        always=[
            "steps",
            "tokens",
            "seconds",
            "tool_seconds",
            "stall_seconds",
            "context_tokens",
            "result_chars",
        ]
    ),
    Request: FieldRules(
        always=[*EVENT_FIELDS, "model", "purpose", "resent", "sizes"],
        never=["splice"],  # every body holds the system prompt
        placeholders={"splice": {"body": Replace(value=HIDDEN)}},
    ),
    Retry: FieldRules(
        always=[*EVENT_FIELDS, "attempt", "status", "wait_s", "next_model", "limits", "drop_native"],
        until_private=["message"],
        never=["raw"],  # a vendor's error may quote the request, or name the owner's account
        placeholders={"message": HIDDEN},
    ),
    Reply: FieldRules(
        always=[*EVENT_FIELDS, "calls", "finish", "usage", "model", "purpose", "first_token_s"],
        until_private=["text", "citations", "thinking"],  # redaction.py keeps the text of an answer
        never=["native"],
        placeholders={"thinking": HIDDEN},
    ),
    Citation: FieldRules(always=["offset", "label"]),
    Usage: FieldRules(always=["input", "output", "thinking", "cached"]),
    Call: FieldRules(
        always=["id", "edited"],
        until_private=["name", "arguments", "problem"],  # redaction.py keeps the name of a real tool
        never=["vendor_id"],
        placeholders={"name": "unknown_tool", "arguments": {"arguments": HIDDEN}},
    ),
    Approval: FieldRules(always=[*EVENT_FIELDS, "call_id", "granted"], never=["note"]),
    ToolStarted: FieldRules(always=[*EVENT_FIELDS, "call_id", "private", "repeatable"]),
    ToolResult: FieldRules(
        always=[*EVENT_FIELDS, "call_id", "status", "first_label", "edited"],
        until_private=["output", "display", "description", "cut"],
        never=["files"],
        placeholders={"output": HIDDEN},
    ),
    Summary: FieldRules(
        always=[*EVENT_FIELDS, "keep_from"],
        until_private=["text"],
        placeholders={"text": HIDDEN},
    ),
    Review: FieldRules(
        always=[*EVENT_FIELDS, "marks"],
        until_private=["pages", "maths", "coverage", "feedback"],
        never=["images"],
        placeholders={"feedback": HIDDEN},
    ),
    Evidence: FieldRules(always=["marks"], until_private=["pages", "maths", "coverage"], never=["images"]),
    Mark: FieldRules(
        # A mark's `text` is a part of the answer.
        always=["start", "end", "text", "kind", "verdict", "call_id", "edited", "from_picture"],
        until_private=["found", "label", "citation", "working", "operands", "rests_on", "cell"],
        never=["place", "image", "boxes"],
        placeholders={"rests_on": ["a hidden figure"]},  # or the mark would look sounder than it is
    ),
    Operand: FieldRules(until_private=["text", "verdict", "label", "call_id"], never=["place"]),
    Cell: FieldRules(until_private=["row", "column", "heading"]),
    Page: FieldRules(until_private=["title", "link", "call_id"]),
    Maths: FieldRules(until_private=["call_id", "read_as", "result", "check", "latex", "edited", "rests_on"]),
    Stopped: FieldRules(
        always=[*EVENT_FIELDS, "reason", "outage", "refused", "pending"],
        until_private=["detail", "partial"],  # redaction.py keeps a detail that glassloop itself wrote
        never=["raw"],
        placeholders={"detail": HIDDEN},
    ),
    Pending: FieldRules(always=["call_id", "why"], never=["preview"]),
}
