"""Tools from MCP servers, through the official client.

Every connection lives on the background loop, so that a tool can be called from any loop or thread.
"""

import asyncio
import logging
import math
import os
from collections.abc import Collection
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import anyio

from ..events import Json
from ..log.redaction import redact
from ..threads import background_loop, run_sync
from ..tool import Tool
from ..vendors import known_keys
from .config import Entry, read_entry, read_servers
from .shapes import mend_schemas, parameters_of, text_of, tool_names

START_S = 30.0
GOODBYE_S = 3.0
MOST_PAGES = 100
NOT_INSTALLED = "MCP needs its client, an extra. Install it with: pip install json5 'mcp>=2.4,<3'"


@dataclass
class Servers:
    tools: list[Tool] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # a sentence for each server that did not start
    started: list["Server"] = field(default_factory=list, repr=False)

    def close(self) -> None:
        async def close_all() -> None:
            await asyncio.gather(*(server.close() for server in self.started))

        run_sync(close_all())


def connect(path: Path, taken: Collection[str] = ()) -> Servers:
    """Start every server in an mcpServers file, side by side. No tool gets a name that is `taken`."""
    try:
        import json5  # noqa: F401
        from mcp import Client  # noqa: F401
    except ImportError:
        raise ValueError(NOT_INSTALLED) from None
    # Left alone, the client prints a traceback for each stray line that a server writes.
    logging.getLogger("mcp").addHandler(logging.NullHandler())
    entries, servers = read_servers(Path(path)), Servers()

    async def start(name: str) -> list[tuple[Server, Any]]:
        try:
            server = Server(name, read_entry(entries[name], Path(path)))
            servers.started.append(server)
            return [(server, tool) for tool in (await server.connected()).tools]
        except ValueError as cause:
            servers.problems.append(f"The MCP server {name!r} did not start: {str(cause).rstrip('.')}.")
            return []

    async def start_all() -> list[tuple[Server, Any]]:
        return [pair for pairs in await asyncio.gather(*map(start, entries)) for pair in pairs]

    try:
        found = run_sync(start_all())
    except BaseException:
        servers.close()
        raise
    names = tool_names([(server.name, tool.name) for server, tool in found], taken)
    servers.tools = [make_tool(name, *pair) for name, pair in zip(names, found, strict=True)]
    return servers


def make_tool(name: str, server: "Server", listed: Any) -> Tool:
    parameters, own_names = parameters_of(listed.input_schema)

    async def call(**given: Any) -> str:
        arguments = {own_names.get(key, key): value for key, value in given.items()}
        work = asyncio.run_coroutine_threadsafe(server.call(listed.name, arguments), background_loop())
        return await asyncio.wrap_future(work)

    description = (listed.description or "").strip() or f"{listed.title or listed.name}, from {server.name}."
    # A server's claim that a tool is harmless is not trusted: any may act, or read private data.
    return Tool(name, description, parameters, call, gated=True, private=True)


class Server:
    """One entry of the file. When its connection is lost, the next call makes a new one."""

    def __init__(self, name: str, entry: Entry) -> None:
        self.name, self.entry, self.closed = name, entry, False
        self.connections: list[Connection] = []

    async def connected(self) -> "Connection":
        if self.closed:
            raise ValueError("it has been closed.")
        if not self.connections or self.connections[-1].ending.is_set():
            self.connections = [each for each in self.connections if not each.task.done()]
            self.connections.append(Connection(self.entry))
        connection = self.connections[-1]
        await connection.settled.wait()
        if not connection.client:
            raise ValueError(connection.failure)
        return connection

    async def call(self, tool: str, arguments: Json) -> str:
        from mcp import ConnectionClosedError, MCPError, SessionNotFoundError

        try:
            connection = await self.connected()
        except ValueError as cause:
            raise ValueError(f"The MCP server {self.name!r} is not available: {cause}") from None
        try:
            result = await connection.client.call_tool(tool, arguments)
        except (ConnectionClosedError, SessionNotFoundError):
            connection.end()
            raise ValueError(
                f"The MCP server {self.name!r} stopped, so this call may or may not have taken effect. "
                "The next call connects to it afresh."
            ) from None
        except MCPError as error:
            raise ValueError(connection.hide_secrets(f"The MCP server refused the call: {error}")) from None
        if result.is_error:
            raise ValueError(connection.hide_secrets(text_of(result)))
        return text_of(result)

    async def close(self) -> None:
        self.closed = True
        for connection in self.connections:
            connection.end()
        await asyncio.gather(*(connection.task for connection in self.connections))


class Connection:
    """A task holds the client open, since it must be entered and left by the same one."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.client: Any = None
        self.tools: list[Any] = []
        self.failure = ""
        self.refusal = ""  # the client's own errors leave out the HTTP status
        self.settled, self.ending = asyncio.Event(), asyncio.Event()
        # The client stops its process when anyio cancels it, but not surely when asyncio does.
        self.scope = anyio.CancelScope(deadline=anyio.current_time() + START_S)
        self.task = asyncio.create_task(self.live())

    def end(self) -> None:
        self.ending.set()
        self.scope.deadline = anyio.current_time() + (GOODBYE_S if self.client else 0)

    async def live(self) -> None:
        causes = []
        with TemporaryFile() as stderr:
            with self.scope:
                for transport in self.entry.transports:
                    try:
                        await self.hold(transport, stderr)
                    except Exception as error:
                        causes.append(self.refusal or cause_of(error))
                    if self.client:
                        break
            cause = causes[0] if causes else f"it gave no answer in {START_S:g} seconds"
            stderr.seek(max(stderr.seek(0, os.SEEK_END) - 10_000, 0))
            said = self.hide_secrets(stderr.read().decode(errors="replace")).split()
        last_words = f". Its last output: {' '.join(said)[-300:]}" if said else ""
        self.failure = self.hide_secrets(cause) + last_words
        self.ending.set()
        self.settled.set()

    async def hold(self, transport: str, stderr: Any) -> None:
        from mcp import Client

        async with AsyncExitStack() as stack:
            streams = await self.open(transport, stderr, stack)
            # A result that strays from its declared schema is still of use to a model.
            options: Json = {"middleware": [mend_schemas], "validate_tool_results": False}
            client = await stack.enter_async_context(Client(streams, **options))
            self.tools = await list_tools(client)
            self.client, self.scope.deadline = client, math.inf
            self.settled.set()
            await self.ending.wait()

    async def open(self, transport: str, stderr: Any, stack: AsyncExitStack) -> Any:
        import httpx2
        from mcp.client.sse import sse_client
        from mcp.client.stdio import StdioServerParameters, stdio_client
        from mcp.client.streamable_http import streamable_http_client

        entry = self.entry
        if transport == "stdio":
            # The child gets `env`, and of our own variables only a few such as PATH and HOME.
            process = StdioServerParameters(**entry.model_dump(include={"command", "args", "env", "cwd"}))
            return stdio_client(process, errlog=stderr)

        async def watch(response: httpx2.Response) -> None:
            if response.status_code in (401, 403):
                self.refusal = f"it answered HTTP {response.status_code}. Check the token in its headers"

        def http(**_: Any) -> httpx2.AsyncClient:
            timeout = httpx2.Timeout(START_S, read=None)  # each call has the run's own time limit
            return httpx2.AsyncClient(
                headers=entry.headers, timeout=timeout, event_hooks={"response": [watch]}
            )

        if transport == "sse":
            return sse_client(entry.url, httpx_client_factory=http)  # type: ignore[arg-type]
        client = await stack.enter_async_context(http())
        return streamable_http_client(entry.url, http_client=client, keep_open_on_network_error=True)

    def hide_secrets(self, text: str) -> str:
        return redact(text, [*self.entry.secrets, *known_keys()])


async def list_tools(client: Any) -> list[Any]:
    if client.server_capabilities.tools is None:
        return []
    tools: Json = {}
    cursor = None
    for _ in range(MOST_PAGES):  # some servers never stop giving a cursor
        page = await client.list_tools(cursor=cursor)
        tools |= {tool.name: tool for tool in page.tools}
        if not page.next_cursor or page.next_cursor == cursor:
            break
        cursor = page.next_cursor
    return list(tools.values())


def cause_of(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename} could not be used ({error.strerror}). Check its command and cwd"
    return str(error.__cause__ or error).partition("\n")[0] or type(error).__name__
