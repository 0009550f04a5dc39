"""Tools from MCP servers."""

from .servers import Servers, connect

__all__ = ["Servers", "connect"]
