"""The user's files."""

from .tools import Files

__all__ = ["Files"]
