"""Reaching a service: base URLs, proxies, the caller's own client, and Retry-After."""

import socket
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import httpx2
import pytest
from anthropic import AsyncAnthropic
from openai import AsyncOpenAI

from fakes.service import Raw, call, say
from fakes.tools import of_type, types
from glassloop.agent import Agent
from glassloop.agent.providers.anthropic import Anthropic
from glassloop.agent.providers.faults import read_retry_after
from glassloop.agent.providers.openai import OpenAI


async def test_a_request_too_large_for_a_proxy_is_summarised(ask, service):
    sums = [call("add", a=n, b=1) for n in (1, 2)]
    run = await ask(service, *sums, Raw(413, "<h1>Too large</h1>", "text/html"), say("Notes."), say("5"))
    assert (run.text, len(of_type(run.log, "summary"))) == ("5", 1)


async def test_a_server_that_is_not_running_is_named(ask, service, monkeypatch):
    (variable,) = [name for name in service.environment() if name.endswith("_URL")]
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv(variable, f"http://127.0.0.1:{unused.getsockname()[1]}")
        run = await ask(service)
    assert "connection" in run.detail and "base URL" in run.detail


@pytest.mark.parametrize("url", ["localhost:11434", "http://127.0.0.1:port/v1"])
async def test_a_mistyped_base_url_is_named(ask, service, monkeypatch, url):
    (variable,) = [name for name in service.environment() if name.endswith("_URL")]
    monkeypatch.setenv(variable, url)
    run = await ask(service)
    assert "is not an address" in run.detail and "retry" not in types(run.log)


def test_retry_after_is_read_in_each_of_its_forms():
    in_a_minute = format_datetime(datetime.now(UTC) + timedelta(seconds=60), usegmt=True)
    assert read_retry_after({"retry-after-ms": "1500", "retry-after": "9"}) == 1.5
    assert 30 < read_retry_after({"retry-after": in_a_minute}) <= 60
    assert (read_retry_after({"retry-after": "-1"}), read_retry_after({"retry-after": "soon"})) == (0, None)


async def test_injected_clients_are_used(openai, anthropic):
    # The Anthropic SDK's own HTTP client sets a socket option that Wine does not have.
    claude = AsyncAnthropic(api_key="injected", base_url=anthropic.url, http_client=httpx2.AsyncClient())
    providers = [
        (openai, OpenAI("m", client=AsyncOpenAI(api_key="injected", base_url=f"{openai.url}/v1"))),
        (anthropic, Anthropic("m", client=claude)),
    ]
    for service, provider in providers:
        service.script(say("5"))
        assert (await Agent(provider).ask("2 + 3?")).text == "5"
        assert "injected" in str(service.headers[0])


@pytest.mark.parametrize(("vendor", "host"), [(OpenAI, "api.openai.com"), (Anthropic, "api.anthropic.com")])
async def test_a_blank_base_url_means_the_vendors_own(vendor, host, monkeypatch):
    monkeypatch.setenv(f"{vendor.__name__.upper()}_BASE_URL", "")
    assert vendor("any", key="any").get_client().base_url.host == host


async def test_a_proxy_that_cannot_be_used_is_named_and_not_retried(openai, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks://127.0.0.1:1")
    run = await Agent(openai.spec).ask("Hi")
    assert "ALL_PROXY" in run.detail and "retry" not in types(run.log)
