"""The `/ask` endpoint, which other programs call through gradio_client."""

import asyncio
import json
import secrets
from typing import Any

import gradio as gr
from gradio.events import api

from .. import history
from ..events import Json, Stopped
from ..log import Log, Unsaved, jsonl
from ..wiring.config import UserSettings
from .server_state import ServerState
from .visitor import identify_visitor


class BlocksWithoutDownloads(gr.Blocks):
    """A Gradio app whose clients download nothing unless it is marked as a file.

    Under any other protocol, gradio_client takes each {"path": ...} in a result for a file to fetch, and a
    trace is full of tool arguments of that shape.
    """

    def get_config_file(self) -> Any:
        return super().get_config_file() | {"protocol": "sse_v2.1"}


def add_client_endpoint(server: ServerState) -> None:
    """Add the endpoint to the Gradio app that is being built."""

    async def ask(question: str, request: gr.Request) -> Json:
        """Answer a question in a new conversation. Returns the answer, why the run ended, and the log."""
        address = request.client.host if request.client else ""
        session = request.session_hash or secrets.token_hex()
        visitor = identify_visitor(server, f"a program called {session}", address)
        try:
            settings = UserSettings()
            log, task = await visitor.ask(await visitor.prepare_question(str(question), settings), settings)
        except (ValueError, Unsaved) as error:
            raise gr.Error(str(error), print_exception=False) from None
        await asyncio.wait([task])
        return describe_finished_run(log)

    api(ask, api_name="ask", concurrency_limit=None)


def describe_finished_run(log: Log) -> Json:
    answer = history.best_answer(log.scoped(None))
    ending = history.of_type(Stopped, log.events)[-1]
    lines = [jsonl.to_line(record) for record in (log.header, *log.events)]
    return {
        "answer": answer.text if answer else "",
        "reason": ending.reason,
        "detail": ending.detail,
        "trace": [json.loads(line, object_hook=rename_file_marker) for line in lines],
    }


def rename_file_marker(value: Json) -> Json:
    """Rename the key "meta" to "meta_" in an object that also has a "path".

    Gradio treats an object with both keys as a file, and would serve the file at that path. A model can
    write such an object as a tool's arguments.
    """
    if not isinstance(value.get("path"), str):
        return value
    return {("meta_" if key == "meta" else key): item for key, item in value.items()}
