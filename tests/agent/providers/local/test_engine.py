"""The local model's process: the real worker and hub client, on a stand-in runtime and a loopback hub."""

import asyncio
import os
import platform
import sys
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from fakes.hub import FILES, REPO, Hub
from fakes.systems import HAS_SYMLINKS
from fakes.tools import of_type
from glassloop.agent import Agent
from glassloop.agent.log import Log
from glassloop.agent.model import Fault
from glassloop.agent.providers.local import engine, is_downloaded, memory
from glassloop.agent.providers.vendors import EMBEDDED_SPEC


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    hub = Hub()
    for name in [name for name in os.environ if name.startswith(("HF_", "HUGGING"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HF_ENDPOINT", hub.url)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    if not HAS_SYMLINKS:  # Wine claims to make them, so the hub's client cannot find this out by itself
        monkeypatch.setenv("HF_HUB_DISABLE_SYMLINKS", "1")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("runtime")))
    monkeypatch.setattr(engine, "engines", {})
    yield hub
    for started in engine.engines.values():
        started.close()
    hub.flowing.set()
    hub.shutdown()
    hub.server_close()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "model.safetensors").touch()
    return tmp_path


@pytest.fixture
def free(tmp_path, monkeypatch):
    """A machine whose free memory the test sets."""
    machine = SimpleNamespace(available=16 * 10**9, active=0)
    monkeypatch.setattr(memory.psutil, "virtual_memory", lambda: machine)
    monkeypatch.setattr(memory, "CGROUP_FOLDER", tmp_path)
    return machine


@pytest.fixture
def kept(folder):
    """The questions whose caches the runtime still holds, for a model that names its end token."""
    (folder / "generation_config.json").write_text('{"eos_token_id": 2}')
    (folder / "kept").touch()
    return lambda: (folder / "kept").read_text().splitlines()


async def start(agent, question, shown):
    """A run that has got as far as showing some status or text."""
    log = Log.create(None)
    task = asyncio.create_task(agent.ask(question, log))
    async with asyncio.timeout(60):
        while shown not in str(log.drafts.get(None)):
            assert not task.done(), task.result().detail
            await asyncio.sleep(0.02)
    return task, log


async def stop(task, log):
    task.cancel()
    with suppress(asyncio.CancelledError):
        await task
    assert log.events[-1].reason == "cancelled"


async def ended(name):
    await asyncio.to_thread(engine.engines[str(name)].process.wait, 30)


async def test_the_model_is_downloaded_once_and_quietly(hub, capfd):
    agent = Agent(f"local:{REPO}")
    run = await agent.ask("echo this")
    assert (run.text, of_type(run.log, "reply")[0].usage.input) == ("echo this", 7)
    assert not any("onnx" in path for path in hub.paths)
    engine.engines[REPO].close()
    hub.paths.clear()
    assert (await agent.ask("again")).text == "again"
    assert hub.paths == []
    assert capfd.readouterr() == ("", "")


async def test_a_download_shows_its_progress_and_stop_leaves_no_partial_file(hub, tmp_path):
    hub.flowing.clear()
    agent = Agent(f"local:{REPO}")
    await stop(*await start(agent, "first", "0.02 of 0.04 GB"))
    await ended(REPO)
    if sys.platform != "win32":  # there, the next download deletes it
        assert not list(tmp_path.rglob("*.incomplete"))
    hub.flowing.set()
    assert (await agent.ask("second")).text == "second"
    assert not list(tmp_path.rglob("*.incomplete"))


@pytest.mark.parametrize("size", [0, 20, 30_000_000])
async def test_weights_that_were_cut_short_are_downloaded_again(tmp_path, monkeypatch, size):
    monkeypatch.setenv("HF_HUB_DISABLE_SYMLINKS", "1")  # as on Windows
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub" / "hub"))
    agent = Agent(f"local:{REPO}")
    await agent.ask("first")
    engine.engines[REPO].close()
    [weights] = tmp_path.rglob("model.safetensors")
    os.truncate(weights, size)
    assert not is_downloaded(f"local:{REPO}")
    assert (await agent.ask("second")).text == "second"
    assert weights.stat().st_size == len(FILES["model.safetensors"])


async def test_one_visitor_s_stop_leaves_another_s_download_running(hub):
    hub.flowing.clear()
    agent = Agent(f"local:{REPO}")
    staying, _ = await start(agent, "stays", "0.02 of")
    await stop(*await start(agent, "leaves", "0.02 of"))
    hub.flowing.set()
    assert (await staying).text == "stays"


async def test_stop_ends_a_load_that_holds_the_gil(folder):
    (folder / "slow").touch()
    agent = Agent(f"local:{folder}")
    await stop(*await start(agent, "first", "Loading"))
    await ended(folder)
    (folder / "slow").unlink()
    assert (await agent.ask("second")).text == "second"


async def test_stop_ends_an_endless_reply_and_keeps_the_model_loaded(folder):
    agent = Agent(f"local:{folder}")
    task, log = await start(agent, "go on", "more")
    loaded = engine.engines[str(folder)]
    await stop(task, log)
    assert (await asyncio.wait_for(agent.ask("second"), 30)).text == "second"
    assert engine.engines[str(folder)] is loaded


async def test_visitors_at_once_each_get_their_own_reply(folder):
    questions = [f"question number {number}" for number in range(4)]
    runs = await asyncio.gather(*map(Agent(f"local:{folder}").ask, questions))
    assert [run.text for run in runs] == questions


async def test_a_worker_that_dies_is_reported_and_replaced(folder):
    agent = Agent(f"local:{folder}")
    assert "ended with code 9" in (await agent.ask("crash")).detail
    assert (await agent.ask("second")).text == "second"


async def test_a_full_cache_gets_a_new_process_without_cutting_off_a_reply(folder, monkeypatch):
    monkeypatch.setenv("GLASSLOOP_LOCAL_CACHE_TOKENS", "15")  # a reply here counts 10
    agent = Agent(f"local:{folder}")
    await agent.ask("first")
    old = engine.engines[str(folder)]
    task, log = await start(agent, "go on", "more")
    old.cache.tokens *= 2
    assert (await asyncio.wait_for(agent.ask("second"), 30)).text == "second"
    assert engine.engines[str(folder)] is not old and not task.done()
    await stop(task, log)
    await asyncio.to_thread(old.process.wait, 30)


async def test_only_a_request_that_saves_reading_is_kept(folder, free, kept):
    agent = Agent(f"local:{folder}")
    questions = ["first", "second one", "x" * 1200, "fourth"]
    assert [(await agent.ask(question)).text for question in questions] == questions
    assert kept() == ["first", "x" * 20]


async def test_a_stopped_request_is_not_counted_as_kept(folder, free, kept):
    agent = Agent(f"local:{folder}")
    await stop(*await start(agent, "go on", "more"))
    await agent.ask("second")
    assert kept() == ["second"]


async def test_short_of_memory_the_cache_is_given_back_and_nothing_more_is_kept(folder, free, kept):
    agent = Agent(f"local:{folder}")
    await agent.ask("first")
    old, free.available = engine.engines[str(folder)], 10**8
    assert (await agent.ask("second")).text == "second"
    await asyncio.to_thread(old.process.wait, 30)
    new = engine.engines[str(folder)]
    assert (await agent.ask("third")).text == "third"
    assert kept() == ["first"] and engine.engines[str(folder)] is new


async def test_a_model_that_cannot_fit_says_so_before_the_download(hub, free):
    free.available = 2 * 10**9
    run = await Agent(EMBEDDED_SPEC).ask("Hello")
    assert "2.0 GB is free" in run.detail and "Close other programs" in run.detail
    assert hub.paths == [] and engine.engines == {}


def test_on_macos_the_memory_that_can_be_compressed_counts_as_free(free, monkeypatch):
    monkeypatch.setattr(memory, "sys", SimpleNamespace(platform="darwin"))
    free.available, free.active = 3 * 10**9, 6 * 10**9
    memory.check_memory(EMBEDDED_SPEC.removeprefix("local:"))
    free.active = 10**9
    with pytest.raises(Fault, match=r"4\.0 GB is free"):
        memory.check_memory(EMBEDDED_SPEC.removeprefix("local:"))


@pytest.mark.parametrize(("limit", "expected"), [("3000000000", 2), ("max", 16)])
def test_a_container_s_limit_bounds_the_free_memory(tmp_path, free, limit, expected):
    (tmp_path / "memory.max").write_text(f"{limit}\n")
    (tmp_path / "memory.stat").write_text("anon 1000000000\nfile 1500000000\n")
    assert memory.free_bytes() == expected * 10**9


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="Other processors always get Q8_0.")
@pytest.mark.parametrize(("flags", "quantisation"), [("avx2", "Q6K"), ("avx2 avx512_vnni", "Q8_0")])
async def test_the_quantisation_suits_the_processor(folder, monkeypatch, flags, quantisation):
    monkeypatch.setenv("FAKE_CPU_FLAGS", flags)
    await Agent(f"local:{folder}").ask("Hello")
    assert (folder / "quantisation").read_text() == quantisation


async def test_it_can_be_asked_whether_a_model_is_downloaded(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub" / "hub"))
    assert not is_downloaded(f"local:{REPO}") and not is_downloaded("local:/no such/folder")
    await Agent(f"local:{REPO}").ask("Hello")
    assert is_downloaded(f"local:{REPO}") and is_downloaded(f"local:{tmp_path}")


async def test_the_worker_leaves_when_its_parent_does(folder):
    await Agent(f"local:{folder}").ask("first")
    engine.engines[str(folder)].outbox.put(None)  # closes the pipe, as the parent's death would
    await ended(folder)


@pytest.mark.parametrize(("offline", "cause"), [(False, "Repository Not Found"), (True, "offline")])
async def test_a_failed_download_says_why_and_what_to_do(monkeypatch, offline, cause):
    monkeypatch.setenv("HF_HUB_OFFLINE", str(int(offline)))
    run = await Agent("local:example/missing").ask("Hello")
    assert run.reason == "error"
    assert all(
        part in run.detail for part in ("could not be downloaded", cause, "Check the name", "Gemini key")
    )


async def test_a_folder_without_weights_says_so(tmp_path):
    run = await Agent(f"local:{tmp_path}").ask("Hello")
    assert "could not be loaded (no weights found)" in run.detail
