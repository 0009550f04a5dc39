"""Fixtures for every test: a private data folder, a guard that allows only loopback, and fake vendors."""

import os
import socket
from ipaddress import ip_address
from pathlib import Path

import pytest

from fakes.anthropic import FakeAnthropic
from fakes.gemini import FakeGemini
from fakes.openai import FakeOpenAI
from fakes.openai_responses import FakeOpenAIResponses
from glassloop.agent import model_requests
from glassloop.tools.documents.ocr import scheduling
from glassloop.tools.documents.ocr.scheduling import is_installed as is_ocr_installed

OWN_VARIABLES = ("GEMINI_", "GOOGLE_", "OPENAI_", "ANTHROPIC_", "GLASSLOOP_", "OTEL_", "SPACE_")
FOR_TESTS = ("GLASSLOOP_DATA", "GLASSLOOP_TEST_")


@pytest.fixture(autouse=True)
def home(request, tmp_path_factory, monkeypatch):
    """Each test has its own data folder and none of the developer's keys, and cannot leave loopback."""
    live = request.node.get_closest_marker("live")
    for name in list(os.environ):
        if name.startswith(OWN_VARIABLES) and not name.startswith(FOR_TESTS) and not live:
            monkeypatch.delenv(name)
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("GLASSLOOP_HOME", str(folder))
    monkeypatch.setenv("PYTHON_DOTENV_DISABLED", "1")
    monkeypatch.setenv("GRADIO_ANALYTICS_ENABLED", "False")
    if live:
        return folder
    monkeypatch.setattr(model_requests, "FIRST_WAIT_S", 0.005)
    if not request.node.get_closest_marker("model"):
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")
        monkeypatch.setattr(socket.socket, "connect", only_loopback(socket.socket.connect))
    return folder


def only_loopback(connect):
    def guarded(self, address):
        if self.family in (socket.AF_INET, socket.AF_INET6):
            assert address[0] == "localhost" or ip_address(address[0]).is_loopback, (
                f"{address} is not loopback"
            )
        return connect(self, address)

    return guarded


def serve(fake, monkeypatch):
    with fake:
        for name, value in fake.environment().items():
            monkeypatch.setenv(name, value)
        yield fake
    assert not fake.problems, "The service refused a request."
    assert not fake.turns, "Part of the script was never asked for."


@pytest.fixture
def gemini(monkeypatch):
    yield from serve(FakeGemini(), monkeypatch)


@pytest.fixture
def openai(monkeypatch):
    yield from serve(FakeOpenAI(), monkeypatch)


@pytest.fixture
def openai_responses(monkeypatch):
    yield from serve(FakeOpenAIResponses(), monkeypatch)


@pytest.fixture
def anthropic(monkeypatch):
    yield from serve(FakeAnthropic(), monkeypatch)


@pytest.fixture(params=["gemini", "openai", "openai_responses", "anthropic"])
def service(request):
    """Each vendor in turn, and both of OpenAI's APIs."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def shared_data():
    """Other people's data, which the project reads but does not hold."""
    folder = os.environ.get("GLASSLOOP_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("GLASSLOOP_DATA does not name the folder of recorded replies and corpora.")
    return Path(folder)


@pytest.fixture
def make_pdf():
    def make(*pages, password=None):
        from reportlab.pdfgen.canvas import Canvas

        canvas = Canvas(None, encrypt=password)
        for text in pages:
            for number, line in enumerate(text.split("\n")):
                canvas.drawString(40, 700 - 14 * number, line)
            canvas.showPage()
        return canvas.getpdfdata()

    return make


@pytest.fixture(autouse=True)
def without_ocr(monkeypatch):
    """Recognition is slow, so tests run as if the ocr extra were missing, unless they ask for `with_ocr`."""
    monkeypatch.setattr(scheduling, "is_installed", lambda: False)


@pytest.fixture
def with_ocr(without_ocr, monkeypatch):
    monkeypatch.setattr(scheduling, "is_installed", is_ocr_installed)
