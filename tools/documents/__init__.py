"""A file's bytes as text."""

from .plain import Text, Unreadable, decode

__all__ = ["Text", "Unreadable", "decode"]
