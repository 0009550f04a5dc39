"""Sending finished runs to an OpenTelemetry collector, when the standard variables name one."""

import atexit
import logging
import os
from collections.abc import Sequence
from concurrent.futures import Future, wait
from datetime import datetime
from functools import cache
from typing import Any

from ..events import Event
from ..log import Log
from ..threads import start_thread
from .spans import Span, last_run

EXIT_WAIT_S = 5
MOST_IN_FLIGHT = 100
sending: set[Future[None]] = set()


def export_run(log: Log) -> None:
    """Send the run that just finished, from a thread: a collector can neither slow a run nor fail it."""
    if not is_wanted() or len(sending) >= MOST_IN_FLIGHT:
        return
    wait_at_exit()
    future = start_thread(send, log.id, list(log.events))
    sending.add(future)
    future.add_done_callback(sending.discard)


def flush() -> None:
    """Give the runs that are on their way a few seconds to arrive."""
    wait(list(sending), EXIT_WAIT_S)


@cache
def wait_at_exit() -> None:
    atexit.register(flush)


def setting(name: str) -> str:
    return os.environ.get(f"OTEL_{name}", "").strip().lower()


def is_wanted() -> bool:
    if setting("SDK_DISABLED") == "true":
        return False
    if exporters := setting("TRACES_EXPORTER"):
        return "otlp" in map(str.strip, exporters.split(","))
    return bool(setting("EXPORTER_OTLP_TRACES_ENDPOINT") or setting("EXPORTER_OTLP_ENDPOINT"))


def send(conversation_id: str, events: Sequence[Event]) -> None:
    if (setting("EXPORTER_OTLP_TRACES_PROTOCOL") or setting("EXPORTER_OTLP_PROTOCOL")) == "grpc":
        return warn_once("No spans are sent over gRPC. Set OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf.")
    try:
        deliver(conversation_id, last_run(events))
    except ImportError:
        warn_once(
            "No spans are sent without the otel extra. "
            "Install it with: pip install opentelemetry-sdk opentelemetry-exporter-otlp-proto-http"
        )
    except Exception as error:  # its text could quote a header, and so a token
        warn_once(f"A run's spans were not sent ({type(error).__name__}). Check the OTEL_ variables.")


@cache
def warn_once(message: str) -> None:
    logging.getLogger(__name__).warning(message)


def deliver(conversation_id: str, run: Span) -> None:
    """The provider is our own and not the global one, which belongs to the program that uses us."""
    from opentelemetry.context import Context
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import OTELResourceDetector, Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    # Resource.create and the batching processor start threads, which Python refuses once it is exiting.
    resource = Resource({"service.name": "glassloop"}).merge(OTELResourceDetector().detect())
    provider, finished = TracerProvider(resource=resource, shutdown_on_exit=False), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(finished))
    record(provider.get_tracer("glassloop"), run, Context(), conversation_id)
    if spans := finished.get_finished_spans():
        exporter = OTLPSpanExporter()
        try:
            exporter.export(spans)
        finally:
            exporter.shutdown()


def record(tracer: Any, span: Span, parent: Any, conversation_id: str) -> None:
    from opentelemetry.trace import SpanKind, StatusCode, set_span_in_context

    with_content = setting("INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT") in (
        "true",
        "span_only",
        "span_and_event",
    )
    attributes = span.attributes | (span.content if with_content else {})
    attributes |= {
        "gen_ai.operation.name": span.operation,
        "gen_ai.conversation.id": conversation_id,
        "error.type": span.error,
    }
    made = tracer.start_span(
        f"{span.operation} {span.subject}",
        parent,
        kind=SpanKind.CLIENT if span.operation == "chat" else SpanKind.INTERNAL,
        attributes={key: value for key, value in attributes.items() if value is not None},
        start_time=nanoseconds(span.start),
    )
    for retry in span.retries:
        status = {"http.response.status_code": retry.status} if retry.status else {}
        made.add_event("retry", {"glassloop.wait_s": retry.wait_s, **status}, nanoseconds(retry.at))
    for child in span.children:
        record(tracer, child, set_span_in_context(made, parent), conversation_id)
    if span.error:
        made.set_status(StatusCode.ERROR)
    made.end(nanoseconds(span.end))


def nanoseconds(moment: datetime) -> int:
    return round(moment.timestamp() * 1e6) * 1000
