"""Reads a conversation back from the HTML page that page/render/export.py wrote.

The page keeps its data as JSON in one <script> element, and nothing else in it is read or run. `events` has
each event as the viewer draws it, and `log_fields` has what the viewer's copy of each leaves out or changes.
"""

import json

import lxml.html
from lxml.etree import LxmlError

from ..events import Event, Header
from . import jsonl
from .jsonl import BadLog
from .migration import log_fields_of_old_page

# A browser may put a comment or MHTML's headers before the <html> tag.
OPENING_BYTES = 4096
NO_CONVERSATION = (
    "This web page holds no conversation. Either glassloop did not export it, or version 0.1 did, or it was "
    "saved in a form that drops scripts, such as MHTML. Use the file that Export page or Export log gives."
)
DAMAGED = "The conversation in this page is damaged or cut short. Export it again."


def parse_log_or_page(data: bytes) -> tuple[Header, list[Event]]:
    """Read an exported conversation, which is a log or a page. Its content tells which, and not its name."""
    return jsonl.parse(log_in_page(data) if is_page(data) else data)


def is_page(data: bytes) -> bool:
    opening = data[:OPENING_BYTES].lower()
    before_tag, tag, _ = opening.partition(b"<html")
    return bool(tag) and b"{" not in before_tag  # a log can have the tag too, inside its JSON


def log_in_page(page: bytes) -> bytes:
    """The conversation in a page, as JSON Lines that have not been validated yet."""
    try:
        # Without huge_tree, lxml drops a text of more than 10 MB.
        root = lxml.html.document_fromstring(page, lxml.html.HTMLParser(huge_tree=True))
    except LxmlError:
        raise BadLog(NO_CONVERSATION) from None
    script = root.find(".//script[@id='conversation']")
    if script is None:
        raise BadLog(NO_CONVERSATION)
    try:
        conversation = json.loads(script.text)
        events = conversation["events"]
        log_fields = conversation.get("log_fields") or [log_fields_of_old_page(event) for event in events]
        records = [conversation["header"]]
        records += [event | fields for event, fields in zip(events, log_fields, strict=True)]
        return "".join(json.dumps(record) + "\n" for record in records).encode()
    except (ValueError, LookupError, TypeError, RecursionError):
        raise BadLog(DAMAGED) from None
