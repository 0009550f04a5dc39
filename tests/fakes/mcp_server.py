"""A real MCP server, made with the official SDK. Run it with `stdio`, `noisy`, `http PORT` or `sse PORT`."""

import asyncio
import os
import socket
import sys

from mcp.server.mcpserver import Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError

TOKEN = "server-token-0123456789"
server = MCPServer("test", log_level="CRITICAL")


@server.tool()
def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


@server.tool()
def variable(name: str) -> str:
    return os.environ.get(name, "unset")


@server.tool()
def process_id() -> int:
    return os.getpid()


@server.tool()
def picture() -> Image:
    return Image(data=b"\x89PNG", format="png")


@server.tool()
def refuse() -> str:
    raise ToolError(f"The token {os.environ.get('TOKEN')} has expired.")


@server.tool()
async def hang() -> str:
    await asyncio.Event().wait()


@server.tool()
def die() -> str:
    os._exit(1)


def require_token(app):
    async def guarded(scope, receive, send):
        if scope["type"] == "http" and (b"authorization", f"Bearer {TOKEN}".encode()) not in scope["headers"]:
            await send({"type": "http.response.start", "status": 401, "headers": []})
            return await send({"type": "http.response.body"})
        return await app(scope, receive, send)

    return guarded


def serve_over_http(kind, port):
    import uvicorn

    app = server.sse_app() if kind == "sse" else server.streamable_http_app()
    listener = socket.create_server(("127.0.0.1", port))
    print(listener.getsockname()[1], flush=True)  # tells the test which port was chosen
    uvicorn.Server(uvicorn.Config(require_token(app), log_level="critical")).run([listener])


if __name__ == "__main__":
    mode = sys.argv[1]
    if mode in ("http", "sse"):
        serve_over_http(mode, int(sys.argv[2]))
    else:
        if mode == "noisy":  # a line on stdout that is not part of the protocol
            print("Welcome to the server!", flush=True)
        server.run()
