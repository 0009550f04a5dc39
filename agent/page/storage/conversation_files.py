"""Importing and deleting a conversation's files.

Beside ID.jsonl, the log, an imported conversation has ID.imported, which holds the number of events that came
with the import. Those events were written elsewhere, so they are not trusted to choose a model.
"""

from collections.abc import Sequence
from pathlib import Path

from ... import history
from ...events import Approval, Event, Header, ToolResult
from ...log import Log, Unsaved
from ...log.exported_page import parse_log_or_page
from ...tool_calls import INTERRUPTED, close_open_calls
from ...wiring.workspace import ID, Workspace
from .names import NAME_SUFFIX


def import_conversation(workspace: Workspace, data: bytes, is_public: bool) -> Log:
    """Validate an exported log or page, and store it. It keeps its id, unless that is taken or malformed."""
    header, events = parse_log_or_page(data)
    if not ID.fullmatch(header.id) or workspace.path_of(header.id).exists():
        header = header.model_copy(update={"id": Header().id})
    log = Log.create(workspace.conversations, header, events)
    log.save()
    path = workspace.path_of(log.id)
    try:
        path.with_suffix(".imported").write_text(str(len(events)), "utf-8")
        # An approval in the file was not given on this page, so it must not let a call run. On a public
        # page, no call from a file runs at all.
        if is_public or has_unused_approval(events):
            reason = "The conversation was imported before this call ran."
            close_open_calls(log, reason, if_started=INTERRUPTED)
        log.save()
    except (OSError, Unsaved):
        delete_conversation(path)
        raise
    return log


def has_unused_approval(events: Sequence[Event]) -> bool:
    answered_ids = {result.call_id for result in history.of_type(ToolResult, events)}
    return any(approval.call_id not in answered_ids for approval in history.of_type(Approval, events))


def last_model_used(log: Log) -> str | None:
    """Return the model that a conversation last ran with, leaving out the runs that were imported."""
    return history.last_model(log.events[count_imported_events(log) :])


def count_imported_events(log: Log) -> int:
    assert log.path
    try:
        count = log.path.with_suffix(".imported").read_text("utf-8")
    except FileNotFoundError:
        return 0
    # If the file is empty, any of the events may have been imported.
    return int(count) if count else len(log.events)


def delete_conversation(path: Path) -> None:
    for suffix in (".jsonl", ".lock", ".imported", NAME_SUFFIX):
        path.with_suffix(suffix).unlink(missing_ok=True)
