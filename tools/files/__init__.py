"""The tools that find, read and write the user's files. `tools.py` has the tools themselves."""

from .tools import Files

__all__ = ["Files"]
