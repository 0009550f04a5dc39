"""Starts the MCP servers that a file lists, and makes a `Tool` for each of their tools.

Every connection lives on the background event loop, so that a tool can be called from any loop or thread.
"""

import asyncio
import json
import logging
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..events import Json
from ..threads import background_loop, run_sync
from ..tool import Tool
from .config import ServerConfig, parse_entry, read_entries
from .connection import McpConnection
from .names import choose_tool_names
from .schemas import convert_parameters

NOT_INSTALLED_MESSAGE = "MCP needs its client, an extra. Install it with: pip install json5 'mcp>=2.4,<3'"


@dataclass
class Servers:
    """What `connect` returns."""

    tools: list[Tool] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # a sentence for each server that did not start
    started: list["McpServer"] = field(default_factory=list, repr=False)

    def close(self) -> None:
        async def close_all() -> None:
            await asyncio.gather(*(server.close() for server in self.started))

        run_sync(close_all())


def connect(path: Path, taken: Collection[str] = ()) -> Servers:
    """Start every server in an mcpServers file, in parallel. No tool gets a name that is in `taken`."""
    try:
        import json5  # noqa: F401
        from mcp import Client  # noqa: F401
    except ImportError:
        raise ValueError(NOT_INSTALLED_MESSAGE) from None
    # Without a handler, the client prints a traceback for each stray line that a server writes.
    logging.getLogger("mcp").addHandler(logging.NullHandler())

    path = Path(path)
    entries = read_entries(path)
    servers = Servers()
    try:
        run_sync(start_servers(entries, path, servers))
    except BaseException:  # including Ctrl-C, which must not leave processes behind
        servers.close()
        raise

    listed = [(server, mcp_tool) for server in servers.started for mcp_tool in server.tools]
    names = choose_tool_names([(server.name, mcp_tool.name) for server, mcp_tool in listed], taken)
    for name, (server, mcp_tool) in zip(names, listed, strict=True):
        servers.tools.append(make_tool(name, server, mcp_tool))
    return servers


async def start_servers(entries: Json, path: Path, servers: Servers) -> None:
    """Add a server to `servers` for each entry, and a problem for each one that fails."""

    async def start(name: str) -> None:
        try:
            server = McpServer(name, parse_entry(entries[name], path))
            servers.started.append(server)
            connection = await server.get_connection()
            server.tools = connection.tools
        except ValueError as error:
            cause = str(error).rstrip(".")
            servers.problems.append(f"The MCP server {name!r} did not start: {cause}.")

    await asyncio.gather(*(start(name) for name in entries))


def make_tool(name: str, server: "McpServer", mcp_tool: Any) -> Tool:
    parameters, original_names = convert_parameters(mcp_tool.input_schema)

    async def call(**arguments: Any) -> str:
        renamed = {original_names.get(key, key): value for key, value in arguments.items()}
        future = asyncio.run_coroutine_threadsafe(server.call(mcp_tool.name, renamed), background_loop())
        return await asyncio.wrap_future(future)

    description = (mcp_tool.description or "").strip()
    if not description:
        description = f"{mcp_tool.title or mcp_tool.name}, from {server.name}."
    # A server's claim that a tool is harmless is not trusted. Any tool may act, or read private data.
    return Tool(name, description, parameters, call, gated=True, private=True)


class McpServer:
    """One server from the file. If its connection is lost, the next call opens a new one."""

    def __init__(self, name: str, config: ServerConfig) -> None:
        self.name = name
        self.config = config
        self.tools: list[Any] = []  # as the server listed them at the start
        self.is_closed = False
        self.connections: list[McpConnection] = []  # the last is current; others may still be closing

    async def get_connection(self) -> McpConnection:
        """Return an open connection, or raise a ValueError that says why there is none."""
        if self.is_closed:
            raise ValueError("it has been closed.")
        if not self.connections or self.connections[-1].closing.is_set():
            self.connections = [old for old in self.connections if not old.task.done()]
            self.connections.append(McpConnection(self.config))
        connection = self.connections[-1]
        await connection.opened_or_failed.wait()
        if not connection.client:
            raise ValueError(connection.failure)
        return connection

    async def call(self, tool_name: str, arguments: Json) -> str:
        from mcp import ConnectionClosedError, MCPError, SessionNotFoundError

        try:
            connection = await self.get_connection()
        except ValueError as cause:
            raise ValueError(f"The MCP server {self.name!r} is not available: {cause}") from None
        try:
            result = await connection.client.call_tool(tool_name, arguments)
        except (ConnectionClosedError, SessionNotFoundError):
            connection.close()
            raise ValueError(
                f"The MCP server {self.name!r} stopped, so this call may or may not have taken effect. "
                "The next call connects to it afresh."
            ) from None
        except MCPError as error:
            raise ValueError(connection.hide_secrets(f"The MCP server refused the call: {error}")) from None
        if result.is_error:
            raise ValueError(connection.hide_secrets(format_result(result)))
        return format_result(result)

    async def close(self) -> None:
        self.is_closed = True
        for connection in self.connections:
            connection.close()
        await asyncio.gather(*(connection.task for connection in self.connections))


def format_result(result: Any) -> str:
    texts = [format_block(block) for block in result.content]
    # Most servers repeat their structured content as text, so it is added only if there is no text.
    has_text = any(block.type == "text" for block in result.content)
    if result.structured_content is not None and not has_text:
        texts.append(json.dumps(result.structured_content, ensure_ascii=False))
    return "\n".join(texts) or "The tool returned nothing."


def format_block(block: Any) -> str:
    if block.type == "resource_link":
        return f"{block.name}: {block.uri}"
    content = block.resource if block.type == "resource" else block
    if hasattr(content, "text"):
        return str(content.text)
    media_type = getattr(content, "mime_type", None) or "Binary"
    return f"[{media_type} data, not shown]"
