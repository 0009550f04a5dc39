"""Listing models, the default model, fallbacks, and adding a provider."""

import json
import re
import sys

import pytest

from fakes.paths import ROOT
from fakes.service import say
from fakes.tools import of_type
from glassloop.agent import Agent, providers
from glassloop.agent.model import Fault
from glassloop.agent.providers import available_models, default_spec, provider_for, vendor_of, vendors
from glassloop.agent.providers.vendors import EMBEDDED_SPEC

LISTS = {
    "gemini": ["gemini:gemini-3.5-flash-lite", "gemini:gemini-3.8-flash"],
    "openai": ["openai:gpt-5.4", "openai:gpt-6-sol", "openai:gpt-6.1-sol"],
    "anthropic": ["anthropic:claude-haiku-5-5", "anthropic:claude-opus-5-6"],
}


async def test_a_key_lists_the_models_that_can_chat_and_spends_nothing(service):
    assert await provider_for(service.spec).models() == LISTS[vendor_of(service.spec)]
    assert f"react:{service.spec}" in await provider_for(f"react:{service.spec}").models()
    assert not service.requests


async def test_a_refused_key_lists_nothing_and_says_so(service):
    with pytest.raises(Fault) as caught:
        await provider_for(service.spec, {vendor_of(service.spec): "a-mistyped-key"}).models()
    assert "key" in caught.value.message and "refused" in caught.value.message


def test_another_vendor_s_key_offers_its_model_and_is_not_spent_unasked(anthropic):
    assert available_models() == ["anthropic:claude-haiku-5-5"]
    assert available_models({"openai": "pasted"}) == ["openai:gpt-6-sol", "anthropic:claude-haiku-5-5"]
    assert default_spec({"openai": "pasted"}) == EMBEDDED_SPEC


async def test_a_retired_model_falls_back(ask, service):
    other = f"{vendor_of(service.spec)}:newer"
    run = await ask(service, service.error(404), say("5"), fallbacks=[other])
    assert (run.text, of_type(run.log, "retry")[0].next_model) == ("5", other)


async def test_the_manual_s_file_and_line_add_a_provider(tmp_path, monkeypatch):
    manual = (ROOT / "docs" / "models.md").read_text("utf-8")
    how_to = manual.partition("## Add a provider")[2]
    (tmp_path / "echo.py").write_text(re.search(r"```py\n(.*?)```", how_to, re.DOTALL)[1])
    line = re.search(r'`("echo": Vendor.*?)`', how_to)[1]
    monkeypatch.setitem(vendors.VENDORS, "echo", eval(f"{{{line}}}", vars(vendors))["echo"])
    monkeypatch.setattr(providers, "__path__", [*providers.__path__, str(tmp_path)])
    (spec,) = available_models({"echo": "a-key"})
    run = await Agent(spec).ask("Hello")
    del sys.modules[f"{providers.__name__}.echo"]
    assert run.text == "Hello" and "Hello" in json.dumps(next(run.log.bodies()))
