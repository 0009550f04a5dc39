"""Ollama behind the OpenAI provider: a prompt that it cuts, and a slow load."""

import pytest

from fakes.service import say
from fakes.tools import of_type, types
from glassloop.agent import Agent, Limits


@pytest.mark.parametrize(("window", "text"), [(4096, ""), (32_768, "Long.")])
async def test_an_answer_to_a_prompt_that_ollama_cut_is_refused(openai, window, text):
    openai.be_ollama("qwen3.5:latest", window)
    openai.script(say("Long."))
    run = await Agent("openai:qwen3.5").ask("Summarise this. " + "Some more words. " * 1200)
    assert run.text == text
    assert text or ("4,096 tokens" in run.detail and "OLLAMA_CONTEXT_LENGTH=" in run.detail)


async def test_ollamas_slow_load_is_no_stall(openai):
    openai.be_ollama("qwen3.5:4b", 4096)
    openai.script(say("Hello."), say("5", delay=2.5))
    await Agent("openai:qwen3.5:4b").ask("Hi")
    run = await Agent("openai:qwen3.5:4b", limits=Limits(stall_seconds=1.5)).ask("2 + 3?")
    assert run.text == "5" and "retry" not in types(run.log)


async def test_another_server_s_silence_before_its_headers_is_a_stall(ask, openai):
    run = await ask(openai, say("Late.", delay=30), say("5"), limits=Limits(stall_seconds=1.5))
    assert run.text == "5" and "sent nothing" in of_type(run.log, "retry")[0].message
