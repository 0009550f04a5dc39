"""Turns the tools of MCP servers into tools for an agent. `connect`, in `servers.py`, is the entry point."""

from .servers import Servers, connect

__all__ = ["Servers", "connect"]
