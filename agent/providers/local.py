"""A model on this machine, through mistral.rs. It only chats; react.py gives it tools."""

import asyncio
import io
import os
import re
import threading
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import Future
from importlib.util import find_spec
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from ..events import Json, Reply, Usage
from ..model import Delta, Fault, Prompt, Provider, Question
from ..threads import start_thread
from . import faults

MAX_TOKENS = 400
WAY_OUT = "Or enter a Gemini key, which needs no download."
# The repositories also hold the same weights in other formats, several times the size.
WEIGHTS: Json = {"allow_patterns": ["*.json", "*.safetensors", "*.jinja"], "ignore_patterns": ["*/*"]}


class Engine:
    """One loaded model, shared by every run. Loading goes on in the background if a run is stopped."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.status = "Looking for the local model…"
        self.turn = threading.Lock()
        self.runner: Future[Any] = start_thread(self.load)

    def load(self) -> Any:
        if not find_spec("mistralrs"):
            raise Fault(
                "The local model's runtime, mistralrs, is not installed here.",
                advice=f"Install it. {WAY_OUT}",
            )
        folder = self.name if Path(self.name).is_dir() else self.download()
        self.status = "Loading the local model, which takes about half a minute…"
        os.environ.setdefault("RUST_LOG", "error")
        import mistralrs

        try:
            which = mistralrs.Which.Plain(model_id=folder)
            return mistralrs.Runner(which=which, in_situ_quant="Q8_0", token_source="none")
        except Exception as error:
            advice = f"It needs safetensors weights and enough free memory. {WAY_OUT}"
            raise Fault(
                f"The local model {self.name} could not be loaded.", advice=advice, raw=repr(error)
            ) from None

    def download(self) -> str:
        from huggingface_hub import snapshot_download, try_to_load_from_cache

        try:
            cached = try_to_load_from_cache(self.name, "model.safetensors")
            if isinstance(cached, str) and all(Path(cached).with_name(name).exists() for name in NEEDED):
                return str(Path(cached).parent)
            files = snapshot_download(
                self.name, dry_run=True, tqdm_class=progress_bar(lambda _: None), **WEIGHTS
            )
            size = sum(file.file_size or 0 for file in files if file.will_download)

            def show(done: float) -> None:
                self.status = f"Downloading the local model, once: {done / 1e9:.2f} of {size / 1e9:.2f} GB"

            show(0)
            return str(snapshot_download(self.name, tqdm_class=progress_bar(show), **WEIGHTS))
        except Exception as error:
            cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
            advice = f"Check the name, the network and the free disk space, then continue. {WAY_OUT}"
            message = f"The local model {self.name} could not be downloaded ({cause})."
            raise Fault(message, advice=advice, raw=repr(error)) from None


NEEDED = ("config.json", "tokenizer.json", "tokenizer_config.json")
ENGINES: dict[str, Engine] = {}


def progress_bar(show: Callable[[float], None]) -> Any:
    """The hub reports progress only to a tqdm class."""
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, name: str = "", **options: Any) -> None:
            super().__init__(*args, **options | {"disable": False, "file": io.StringIO()})

        def display(self, *args: Any, **options: Any) -> None:
            if self.unit == "B" and self.n:
                show(self.n)

    return Bar


class Local(Provider):
    small = True

    def __init__(self, name: str) -> None:
        self.name, self.spec = name, f"local:{name}"

    async def prepare(self, report: Callable[[str], None]) -> None:
        engine = ENGINES.get(self.name)
        if not engine or (engine.runner.done() and engine.runner.exception()):
            engine = ENGINES[self.name] = Engine(self.name)
        while not engine.runner.done():
            report(engine.status)
            await asyncio.sleep(0.25)
        engine.runner.result()

    def encode(self, prompt: Prompt) -> Json:
        turns = [
            {"role": "user", "content": message.text}
            if isinstance(message, Question)
            else {"role": "assistant", "content": message.reply.text}
            for message in prompt.messages
        ]
        body: Json = {
            "model": "default",
            "messages": [{"role": "system", "content": prompt.system}, *turns],
            "max_tokens": MAX_TOKENS,
            "temperature": 0,
            "stream": True,
        }
        return body | ({"grammar": prompt.grammar, "grammar_type": "lark"} if prompt.grammar else {})

    async def send(self, body: Json) -> AsyncGenerator[Delta | Reply]:
        chunks: SimpleQueue[Any] = SimpleQueue()
        stop = threading.Event()
        generating = start_thread(generate, ENGINES[self.name], body, chunks.put, stop)
        text, finish, usage = "", None, Usage()
        try:
            while not generating.done() or not chunks.empty():
                if chunks.empty():
                    # Reading a long prompt, or waiting for another visitor's turn, is not a stall.
                    await asyncio.sleep(0.05)
                    yield Delta()
                    continue
                chunk = chunks.get()
                piece, finish = chunk.choices[0].delta.content or "", chunk.choices[0].finish_reason or finish
                if chunk.usage:
                    usage = Usage(input=chunk.usage.prompt_tokens, output=chunk.usage.completion_tokens)
                text += piece
                yield Delta(piece)
        finally:
            stop.set()
        if error := generating.exception():
            if re.search("too long|longer than|exceeds", str(error)):
                raise faults.too_long(self.name)
            raise Fault(
                "The local model failed.", advice="Start a new chat, or pick another model.", raw=repr(error)
            )
        reply = Reply(text=text, finish="length" if finish == "length" else "stop", usage=usage)
        yield faults.checked(reply, self.name)


def generate(engine: Engine, body: Json, emit: Callable[[Any], None], stop: threading.Event) -> None:
    import mistralrs

    with engine.turn:
        if stop.is_set():
            return
        for chunk in engine.runner.result().send_chat_completion_request(
            mistralrs.ChatCompletionRequest(**body)
        ):
            if stop.is_set():
                return  # dropping the stream ends the generation
            emit(chunk)
