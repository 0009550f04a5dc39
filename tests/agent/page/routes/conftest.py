import socket
import threading
from contextlib import ExitStack

import pytest
import uvicorn
from starlette.applications import Starlette

from fakes.visitor import Visitor
from glassloop.agent import Tool
from glassloop.agent.page import launching
from glassloop.agent.wiring.config import OwnerConfig
from glassloop.app import BUILT_INS


@pytest.fixture
def serve(gemini, monkeypatch):
    """Serve the real routes without Gradio's page, which is slow to start. Returns their first visitor."""
    with ExitStack() as stack:

        def start(public=False, tools=(), rules=(), **options):
            for name, value in dict(rules).items():
                monkeypatch.setenv(f"GLASSLOOP_{name.upper()}", str(value))
            config = OwnerConfig(BUILT_INS, own_tools=[Tool.of(tool) for tool in tools], **options)
            app = Starlette(**launching.routes_and_middleware(launching.make_server_state(config, public)))
            server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
            thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
            thread.start()
            stack.callback(thread.join, 10)
            stack.callback(setattr, server, "should_exit", True)

            def visit(*who):
                visitor = stack.enter_context(Visitor(url, *who))
                visitor.other = lambda name="B", *at: visit(f"the long token of visitor {name}", *at)
                return visitor

            return visit()

        yield start
