"""Storing a conversation.

- `conversation.py` has the `Log` itself, and `following.py` streams one to a program.
- `file.py` writes it to the disk, `jsonl.py` is the file's format, and `migration.py` reads older formats.
- `exported_page.py` reads one back from an exported HTML page.
- `redaction.py` keeps API keys out of it.
- `attachments.py` records the files that come with a question, and `pictures.py` stores each picture once.
"""

from .conversation import Appended, Draft, Log
from .file import Busy, Unsaved

__all__ = ["Appended", "Busy", "Draft", "Log", "Unsaved"]
