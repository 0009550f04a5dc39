"""A file's bytes as text."""

from .plain import decode

__all__ = ["decode"]
