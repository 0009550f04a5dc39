"""The one endpoint for programs, which gradio_client calls."""

import asyncio
import json
import secrets
from typing import Any

import gradio as gr
from gradio.events import api

from .. import history
from ..events import Json, Stopped
from ..log import Unsaved, jsonl
from ..wiring.config import UserSettings
from .site import Site


class Blocks(gr.Blocks):
    def get_config_file(self) -> Any:
        """Under any other protocol, gradio_client takes each {"path": ...} in a trace for a file to fetch."""
        return super().get_config_file() | {"protocol": "sse_v2.1"}


def unlike_a_file(value: Json) -> Json:
    """With "meta" beside "path", Gradio would serve the file of that name. A model can write both."""
    looks_like_one = isinstance(value.get("path"), str) and "meta" in value
    return {"meta_" if looks_like_one and key == "meta" else key: item for key, item in value.items()}


def add_endpoint(site: Site) -> None:
    async def ask(question: str, request: gr.Request) -> Json:
        """Answer a question in a new conversation. Returns the answer, why the run ended, and the log."""
        address = request.client.host if request.client else ""
        visitor = site.visitor(f"a program called {request.session_hash or secrets.token_hex()}", address)
        try:
            log, task = await visitor.ask(str(question), UserSettings())
        except (ValueError, Unsaved) as refusal:
            raise gr.Error(str(refusal), print_exception=False) from None
        await asyncio.wait([task])
        answer, ending = history.best_answer(log.scoped(None)), history.of_type(Stopped, log.events)[-1]
        trace = [
            json.loads(jsonl.to_line(record), object_hook=unlike_a_file)
            for record in (log.header, *log.events)
        ]
        return {
            "answer": answer.text if answer else "",
            "reason": ending.reason,
            "detail": ending.detail,
            "trace": trace,
        }

    api(ask, api_name="ask", concurrency_limit=None)
