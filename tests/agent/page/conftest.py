"""Fixtures that serve the page on loopback."""

import socket
import threading
from contextlib import ExitStack, contextmanager

import pytest
import uvicorn
from starlette.applications import Starlette

from fakes.visitor import VisitorClient
from glassloop.agent import Tool
from glassloop.agent.page import launching
from glassloop.agent.wiring.config import OwnerConfig
from glassloop.app import BUILT_INS


@pytest.fixture
def serve(gemini, monkeypatch):
    """A function that serves the real routes and returns a visitor to them.

    It leaves out Gradio's page, which is slow to start. The visitor's `other(name, address)` gives another
    visitor to the same server.
    """
    with ExitStack() as stack:

        def start(public=False, tools=(), rules=(), **options):
            for name, value in dict(rules).items():
                monkeypatch.setenv(f"GLASSLOOP_{name.upper()}", str(value))
            config = OwnerConfig(BUILT_INS, own_tools=[Tool.of(tool) for tool in tools], **options)
            server = launching.make_server_state(config, public)
            url = stack.enter_context(serve_in_thread(Starlette(**launching.routes_and_middleware(server))))

            def other(name="B", address="192.0.2.1"):
                return stack.enter_context(VisitorClient(url, f"the long token of visitor {name}", address))

            visitor = stack.enter_context(VisitorClient(url))
            visitor.other = other
            return visitor

        yield start


@contextmanager
def serve_in_thread(app):
    """Serve a web application on a free port of this machine, and yield its URL."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        _, port = listener.getsockname()
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.should_exit = True
            thread.join(10)
