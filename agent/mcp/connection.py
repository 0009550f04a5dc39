"""One connection to an MCP server, through the official client, over stdio, HTTP or SSE.

The client is an optional extra, so it is imported only where it is used.
"""

import asyncio
import math
import os
from contextlib import AsyncExitStack
from tempfile import TemporaryFile
from typing import IO, Any

import anyio

from ..events import Json
from ..log.redaction import redact
from ..providers.vendors import known_keys
from .config import ServerConfig
from .schemas import repair_tool_list

START_SECONDS = 30.0
CLOSE_SECONDS = 3.0
MAX_TOOL_PAGES = 100  # some servers never stop giving a cursor
# More is read than is quoted, so that a secret is redacted before the cut can split it.
STDERR_READ_BYTES = 10_000
STDERR_QUOTED_CHARS = 300


class McpConnection:
    """The client must be entered and left by the same task, so one task holds it open until `close`."""

    def __init__(self, config: ServerConfig) -> None:
        self.config = config
        self.client: Any = None  # set once the connection is open
        self.tools: list[Any] = []
        self.failure = ""  # why it did not open
        self.auth_failure = ""  # the client's own errors leave out the HTTP status, so we note it here
        self.opened_or_failed = asyncio.Event()
        self.closing = asyncio.Event()
        # The client reliably stops its process when anyio cancels it, but not when asyncio does.
        self.cancel_scope = anyio.CancelScope(deadline=anyio.current_time() + START_SECONDS)
        self.task = asyncio.create_task(self.run())

    def close(self) -> None:
        """Ask the task to end. An open connection gets a few seconds to close cleanly."""
        self.closing.set()
        grace_seconds = CLOSE_SECONDS if self.client else 0
        self.cancel_scope.deadline = anyio.current_time() + grace_seconds

    async def run(self) -> None:
        """Try each transport until one opens, hold it until it is closed, and record any failure."""
        causes = []
        with TemporaryFile() as stderr:
            with self.cancel_scope:
                for transport in self.config.transports:
                    try:
                        await self.open_and_hold(transport, stderr)
                    except Exception as error:
                        causes.append(self.auth_failure or describe_error(error, self.config.command))
                    if self.client:
                        break
            last_output = self.read_last_output(stderr)
        cause = causes[0] if causes else f"it gave no answer in {START_SECONDS:g} seconds"
        self.failure = self.hide_secrets(cause)
        if last_output:
            self.failure += f". Its last output: {last_output}"
        self.closing.set()
        self.opened_or_failed.set()

    async def open_and_hold(self, transport: str, stderr: IO[bytes]) -> None:
        from mcp import Client

        async with AsyncExitStack() as stack:
            if transport == "stdio":
                streams = self.start_process(stderr)
            else:
                streams = await self.connect_to_url(transport, stack)
            # Results are not validated, since one that breaks its declared schema is still useful.
            options: Json = {"middleware": [repair_tool_list], "validate_tool_results": False}
            client = await stack.enter_async_context(Client(streams, **options))
            self.tools = await list_tools(client)
            self.client = client
            self.cancel_scope.deadline = math.inf
            self.opened_or_failed.set()
            await self.closing.wait()

    def start_process(self, stderr: Any) -> Any:
        from mcp.client.stdio import StdioServerParameters, stdio_client

        # The process gets `env`, and of our own variables only a few such as PATH and HOME.
        config = self.config
        process = StdioServerParameters(
            command=config.command, args=config.args, env=config.env, cwd=config.cwd
        )
        return stdio_client(process, errlog=stderr)

    async def connect_to_url(self, transport: str, stack: AsyncExitStack) -> Any:
        import httpx2
        from mcp.client.sse import sse_client
        from mcp.client.streamable_http import streamable_http_client

        async def note_auth_failure(response: httpx2.Response) -> None:
            if response.status_code in (401, 403):
                self.auth_failure = f"it answered HTTP {response.status_code}. Check the token in its headers"

        def create_http_client(**_: Any) -> httpx2.AsyncClient:
            timeout = httpx2.Timeout(START_SECONDS, read=None)  # the run already limits each call's time
            hooks = {"response": [note_auth_failure]}
            return httpx2.AsyncClient(headers=self.config.headers, timeout=timeout, event_hooks=hooks)

        url = self.config.url
        if transport == "sse":
            return sse_client(url, httpx_client_factory=create_http_client)  # type: ignore[arg-type]
        http_client = await stack.enter_async_context(create_http_client())
        return streamable_http_client(url, http_client=http_client, keep_open_on_network_error=True)

    def read_last_output(self, stderr: IO[bytes]) -> str:
        """Return the end of what the server's process wrote to stderr, on one line."""
        size = stderr.seek(0, os.SEEK_END)
        stderr.seek(max(size - STDERR_READ_BYTES, 0))
        output = self.hide_secrets(stderr.read().decode(errors="replace"))
        return " ".join(output.split())[-STDERR_QUOTED_CHARS:]

    def hide_secrets(self, text: str) -> str:
        return redact(text, [*self.config.secrets, *known_keys()])


async def list_tools(client: Any) -> list[Any]:
    if client.server_capabilities.tools is None:
        return []
    tools_by_name = {}
    cursor = None
    for _ in range(MAX_TOOL_PAGES):
        page = await client.list_tools(cursor=cursor)
        for tool in page.tools:
            tools_by_name[tool.name] = tool
        if not page.next_cursor or page.next_cursor == cursor:
            break
        cursor = page.next_cursor
    return list(tools_by_name.values())


def describe_error(error: BaseException, command: str | None) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    # On Windows, the error for a missing program does not name it.
    if isinstance(error, OSError) and (error.filename or isinstance(error, FileNotFoundError)):
        return f"{error.filename or command} could not be used ({error.strerror}). Check its command and cwd"
    first_line = str(error.__cause__ or error).partition("\n")[0]
    return first_line or type(error).__name__
