"""Sends each finished run to an OpenTelemetry collector, if the standard OTEL_ variables name one.

OpenTelemetry is an optional extra, so it is imported only when there is something to send.
"""

import atexit
import logging
import os
from collections.abc import Sequence
from concurrent.futures import Future, wait
from datetime import datetime
from functools import cache
from typing import Any

from ..events import Event, Json
from ..log import Log
from ..threads import start_thread
from .spans import RunSpan, last_run_span

FLUSH_SECONDS = 5
MAX_PENDING_EXPORTS = 100  # further runs are dropped, so that a dead collector cannot pile up threads
CAPTURE_CONTENT_VALUES = ("true", "span_only", "span_and_event")

pending_exports: set[Future[None]] = set()


def export_run(log: Log) -> None:
    """Send the run that has just ended. A thread does it, so that a collector cannot slow or fail a run."""
    if not is_enabled() or len(pending_exports) >= MAX_PENDING_EXPORTS:
        return
    register_flush_at_exit()
    future = start_thread(send_or_warn, log.id, list(log.events))
    pending_exports.add(future)
    future.add_done_callback(pending_exports.discard)


def flush() -> None:
    """Wait a few seconds for the runs that are still being sent."""
    wait(list(pending_exports), timeout=FLUSH_SECONDS)


@cache  # so that it registers only once
def register_flush_at_exit() -> None:
    atexit.register(flush)


def is_enabled() -> bool:
    if read_setting("OTEL_SDK_DISABLED") == "true":
        return False
    exporters = read_setting("OTEL_TRACES_EXPORTER")
    if exporters:
        return "otlp" in [name.strip() for name in exporters.split(",")]
    return bool(read_setting("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT"))


def read_setting(*names: str) -> str:
    """Return the value of the first of these variables that is set, in lower case."""
    for name in names:
        value = os.environ.get(name, "").strip()
        if value:
            return value.lower()
    return ""


def send_or_warn(conversation_id: str, events: Sequence[Event]) -> None:
    if read_setting("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "OTEL_EXPORTER_OTLP_PROTOCOL") == "grpc":
        warn_once("No spans are sent over gRPC. Set OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf.")
        return
    try:
        send(last_run_span(events), conversation_id)
    except ImportError:
        warn_once(
            "No spans are sent without the otel extra. "
            "Install it with: pip install opentelemetry-sdk opentelemetry-exporter-otlp-proto-http"
        )
    except Exception as error:
        # Only the type is logged, because the error's text could quote a header that holds a token.
        warn_once(f"A run's spans were not sent ({type(error).__name__}). Check the OTEL_ variables.")


@cache
def warn_once(message: str) -> None:
    logging.getLogger(__name__).warning(message)


def send(root: RunSpan, conversation_id: str) -> None:
    """Record the spans in memory, then export them in one request."""
    from opentelemetry.context import Context
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import OTELResourceDetector, Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    # The usual `Resource.create` and batching processor start threads, which Python refuses during exit.
    resource = Resource({"service.name": "glassloop"}).merge(OTELResourceDetector().detect())
    # The global tracer provider belongs to the program that uses this library, so we make our own.
    tracer_provider = TracerProvider(resource=resource, shutdown_on_exit=False)
    recorder = InMemorySpanExporter()
    tracer_provider.add_span_processor(SimpleSpanProcessor(recorder))
    record_span(tracer_provider.get_tracer("glassloop"), root, Context(), conversation_id)

    spans = recorder.get_finished_spans()
    if not spans:  # the sampler left this run out
        return
    exporter = OTLPSpanExporter()
    try:
        exporter.export(spans)
    finally:
        exporter.shutdown()


def record_span(tracer: Any, span: RunSpan, parent_context: Any, conversation_id: str) -> None:
    """Record a span and its children with an OpenTelemetry tracer."""
    from opentelemetry.trace import SpanKind, StatusCode, set_span_in_context

    otel_span = tracer.start_span(
        f"{span.operation} {span.subject}",
        parent_context,
        kind=SpanKind.CLIENT if span.operation == "chat" else SpanKind.INTERNAL,
        attributes=attributes_to_send(span, conversation_id),
        start_time=to_nanoseconds(span.start),
    )
    for retry in span.retries:
        attributes: Json = {"glassloop.wait_s": retry.seconds_waited(span.end)}
        if retry.status:
            attributes["http.response.status_code"] = retry.status
        otel_span.add_event("retry", attributes, to_nanoseconds(retry.at))
    for child in span.children:
        record_span(tracer, child, set_span_in_context(otel_span, parent_context), conversation_id)
    if span.error:
        otel_span.set_status(StatusCode.ERROR)
    otel_span.end(to_nanoseconds(span.end))


def attributes_to_send(span: RunSpan, conversation_id: str) -> Json:
    attributes = span.attributes | {
        "gen_ai.operation.name": span.operation,
        "gen_ai.conversation.id": conversation_id,
        "error.type": span.error,
    }
    if read_setting("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT") in CAPTURE_CONTENT_VALUES:
        attributes |= span.content
    return {name: value for name, value in attributes.items() if value is not None}


def to_nanoseconds(moment: datetime) -> int:
    microseconds = round(moment.timestamp() * 1e6)  # a float is not precise enough for nanoseconds
    return microseconds * 1000
