"""Spans, through the real exporter to an OTLP receiver on loopback."""

import asyncio
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from fakes.paths import ROOT
from fakes.service import call, say, together
from fakes.tools import add, of_type, until
from glassloop.agent import Agent, Log, Specialist
from glassloop.agent.telemetry import sending as telemetry
from glassloop.agent.telemetry.spans import last_run_span

CHAT = "chat gemini-3.5-flash-lite"
RUN = "invoke_agent glassloop"


class Receiver(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.open.wait(30)
        self.server.posts.append((self.path, self.headers, ExportTraceServiceRequest.FromString(body)))
        self.send_response(self.server.status)
        self.end_headers()


@pytest.fixture
def collector(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.posts, server.status, server.open = [], 200, threading.Event()
        server.open.set()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        telemetry.warn_once.cache_clear()
        yield server
        telemetry.flush()
        server.shutdown()


def received(collector):
    """The spans of the latest run, earliest first."""
    telemetry.flush()
    spans = collector.posts[-1][2].resource_spans[0].scope_spans[0].spans
    return sorted(spans, key=lambda span: (span.start_time_unix_nano, -span.end_time_unix_nano))


def attributes(holder):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in holder.attributes}


def tree(spans, parent=b""):
    return [(span.name, *tree(spans, span.span_id)) for span in spans if span.parent_span_id == parent]


async def test_a_run_arrives_as_genai_spans_with_the_times_of_its_log(gemini, collector, monkeypatch):
    monkeypatch.setenv("OTEL_SERVICE_NAME", "desk")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "x-team=blue")
    gemini.script(gemini.rate_limit(0), call("add", a=2, b=3, reasoning="private"), say("private"))
    run = await Agent(gemini.spec, [add]).ask("private")
    root, chat, tool, _ = spans = received(collector)
    assert tree(spans) == [(RUN, (CHAT,), ("execute_tool add",), (CHAT,))]
    reply = of_type(run.log, "reply")[0]
    expected = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "gcp.gemini",
        "gen_ai.conversation.id": run.log.id,
        "gen_ai.usage.input_tokens": reply.usage.input,
        "gen_ai.usage.output_tokens": 15,
    }
    assert {key: attributes(chat)[key] for key in expected} == expected
    assert [attributes(event)["http.response.status_code"] for event in chat.events] == [429]
    assert attributes(tool)["gen_ai.tool.call.id"] == reply.calls[0].id
    assert chat.end_time_unix_nano / 1e9 == pytest.approx(reply.at.timestamp(), abs=1e-5, rel=0)
    assert root.end_time_unix_nano >= spans[-1].end_time_unix_nano
    [(path, headers, request)] = collector.posts
    assert (path, headers["x-team"]) == ("/v1/traces", "blue")
    assert attributes(request.resource_spans[0].resource)["service.name"] == "desk"
    assert b"private" not in request.SerializeToString()


async def test_content_is_sent_only_on_request_and_without_keys(gemini, collector, monkeypatch):
    monkeypatch.setenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "true")
    gemini.script(call("add", a=2, b=3), say("Five."))
    await Agent(gemini.spec, [add]).ask(f"My key is {gemini.environment()['GEMINI_API_KEY']}")
    root, _, tool, _ = map(attributes, received(collector))
    assert "My key is [key hidden]" in root["gen_ai.input.messages"]
    assert "Five." in root["gen_ai.output.messages"]
    assert (tool["gen_ai.tool.call.arguments"], tool["gen_ai.tool.call.result"]) == ('{"a": 2, "b": 3}', "5")


async def test_a_specialist_nests_and_each_run_of_an_approval_is_sent_once(gemini, collector, tmp_path):
    team = [Specialist("sums", "adds", "Add.", [add])]
    agent = Agent(gemini.spec, specialists=team, gated=["add"], folder=tmp_path)
    gemini.script(call("delegate", specialist="sums", task="2+3"), call("add", a=2, b=3), say("5"), say("5"))
    run = await agent.ask("2 + 3?")
    assert tree(received(collector)) == [
        (RUN, (CHAT,), ("execute_tool delegate", ("invoke_agent sums", (CHAT,))))
    ]
    await agent.decide(run.log, run.pending[0].call_id, granted=True)
    specialist = ("invoke_agent sums", ("execute_tool add",), (CHAT,))
    assert tree(received(collector)) == [(RUN, ("execute_tool delegate", specialist), (CHAT,))]
    assert last_run_span(Log.load(run.log.path).events) == last_run_span(run.log.events)


async def test_failures_are_marked(gemini, collector):
    gemini.script(together(call("add", a="x"), call("unknown")), gemini.bad_key())
    await Agent(gemini.spec, [add]).ask("Go.")
    failed = [span.name for span in received(collector) if span.status.code == span.status.STATUS_CODE_ERROR]
    assert sorted(failed) == [CHAT, "execute_tool add", "execute_tool unknown", RUN]


async def test_a_stopped_run_is_sent(gemini, collector):
    gemini.script(say("Never.", flaw="stall"))
    log = Log()
    task = asyncio.create_task(Agent(gemini.spec).ask("Go.", log))
    await until(log, lambda: not gemini.turns)
    task.cancel()
    await asyncio.wait([task])
    assert attributes(received(collector)[0])["glassloop.stop_reason"] == "cancelled"


async def test_a_collector_that_stalls_and_refuses_does_not_hold_up_the_run(gemini, collector):
    collector.open.clear()
    collector.status = 400
    gemini.script(say("Hi."))
    run = await Agent(gemini.spec).ask("Hi.")
    assert (run.reason, collector.posts) == ("answered", [])
    collector.open.set()
    assert len(received(collector)) == 2


@pytest.mark.parametrize(
    ("name", "value", "warning"),
    [
        ("OTEL_SDK_DISABLED", "TRUE", ""),
        ("OTEL_TRACES_EXPORTER", "none", ""),
        ("OTEL_TRACES_SAMPLER", "always_off", ""),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc", "http/protobuf"),
    ],
)
async def test_the_standard_switches_are_obeyed(gemini, collector, monkeypatch, caplog, name, value, warning):
    monkeypatch.setenv(name, value)
    gemini.script(say("Hi."))
    await Agent(gemini.spec).ask("Hi.")
    telemetry.flush()
    assert not collector.posts and warning in caplog.text


async def test_without_the_extra_there_is_one_warning(gemini, collector, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "opentelemetry.sdk.trace", None)
    for _ in range(2):
        gemini.script(say("Hi."))
        assert (await Agent(gemini.spec).ask("Hi.")).reason == "answered"
        telemetry.flush()
    assert caplog.text.count("pip install") == 1


def test_a_short_command_delivers_its_spans_before_it_exits(gemini, collector):
    gemini.script(say("Hi."))
    app = ROOT / "app.py"
    subprocess.run([sys.executable, app, "ask", "Hi."], check=True, capture_output=True)
    assert tree(received(collector)) == [(RUN, (CHAT,))]


def test_without_the_variables_the_sdk_is_never_imported(gemini):
    gemini.script(say("Hi."))
    script = (
        "import sys; from glassloop.agent import Agent; from glassloop.agent.telemetry import sending;"
        "Agent().ask_sync('Hi.'); sending.flush(); print('opentelemetry.sdk' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
