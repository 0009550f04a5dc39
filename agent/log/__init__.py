"""Storing a conversation: the `Log`, its file format, redacting keys, and migrating old files."""

from .conversation import Appended, Busy, Draft, Log, Unsaved

__all__ = ["Appended", "Busy", "Draft", "Log", "Unsaved"]
