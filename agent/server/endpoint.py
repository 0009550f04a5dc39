"""The one endpoint for programs, which gradio_client calls."""

import asyncio
import secrets

import gradio as gr
from gradio.events import api

from .. import history
from ..events import Json, Stopped
from ..log import Unsaved
from ..wiring.config import UserSettings
from .site import Site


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
        answer, ending = history.best_answer(log.scoped(None)), history.of_kind(Stopped, log.events)[-1]
        trace = [record.model_dump(mode="json") for record in (log.header, *log.events)]
        return {
            "answer": answer.text if answer else "",
            "reason": ending.reason,
            "detail": ending.detail,
            "trace": trace,
        }

    api(ask, api_name="ask", concurrency_limit=None)
