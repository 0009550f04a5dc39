"""The process that downloads, loads and runs a local model. local.py starts it, and speaks JSON lines to it.

It is a process because mistral.rs holds the GIL for as long as it loads, which would freeze the page.
It runs as a script, so it imports nothing from the package.
"""

import io
import json
import os
import platform
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TextIO

Tell = Callable[..., None]
# The repositories also hold the same weights in other formats, several times the size.
WEIGHTS = (".json", ".safetensors", ".jinja")
NEEDED = ("config.json", "tokenizer.json", "tokenizer_config.json")
END = "\x03"
TOKENS_A_TURN = 5  # what a chat template adds, roughly


def main(name: str) -> None:
    # Whatever a library prints goes to stderr, away from the replies.
    tell = partial(write_line, os.fdopen(os.dup(1), "w"))
    os.dup2(2, 1)
    requests: SimpleQueue[Any] = SimpleQueue()
    wanted: set[int] = set()
    threading.Thread(target=listen, args=[requests, wanted], daemon=True).start()
    stage = "install"
    try:
        if not find_spec("mistralrs"):
            raise ImportError("its runtime, mistralrs, is not installed")
        stage = "download"
        folder = name if Path(name).is_dir() else cached(name) or download(name, tell)
        stage = "load"
        tell(status="Loading the local model, which can take a minute…")
        runner, endings = load(folder), end_tokens(Path(folder))
    except Exception as error:
        # Where it cannot connect, the hub wraps the reason in general advice.
        cause = (error.__cause__ or error) if isinstance(error, FileNotFoundError) else error
        tell(failed=stage, cause=str(cause).strip() or type(cause).__name__)
        return
    tell(ready=True)
    while True:
        generate(runner, endings, requests.get(), wanted, tell)


def write_line(out: TextIO, **message: Any) -> None:
    print(json.dumps(message), file=out, flush=True)


def listen(requests: SimpleQueue[Any], wanted: set[int]) -> None:
    """A line with a body is a request, and one without withdraws it."""
    for request in map(json.loads, os.fdopen(os.dup(0))):
        if "body" in request:
            wanted.add(request["id"])
            requests.put(request)
        else:
            wanted.discard(request["id"])
    os.kill(os.getpid(), signal.SIGTERM)  # the parent is gone


def cached(name: str) -> str | None:
    """A model that is on disk is used without asking the hub."""
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, "config.json")
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    index = folder / "model.safetensors.index.json"
    shards = (
        json.loads(index.read_bytes())["weight_map"].values() if index.exists() else ["model.safetensors"]
    )
    return str(folder) if all((folder / file).exists() for file in [*NEEDED, *shards]) else None


def download(name: str, tell: Tell) -> str:
    from huggingface_hub import RepoFile, hf_hub_download, list_repo_tree, try_to_load_from_cache

    listed = (entry for entry in list_repo_tree(name) if isinstance(entry, RepoFile))
    sizes = {file.path: file.size for file in listed if file.path.endswith(WEIGHTS)}
    if not any(file.endswith(".safetensors") for file in sizes):
        raise ValueError("the repository has no safetensors weights")
    sizes |= {file: 0 for file in sizes if isinstance(try_to_load_from_cache(name, file), str)}
    total, done = sum(sizes.values()), 0

    def show(part: float) -> None:
        tell(status=f"Downloading the local model, once: {(done + part) / 1e9:.2f} of {total / 1e9:.2f} GB")

    # The hub cannot resume a partial file, and removes it only if an exception passes through.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    for file in sorted(sizes, key=sizes.__getitem__):
        show(0)
        path = hf_hub_download(name, file, tqdm_class=progress_bar(show))
        done += sizes[file]
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    return str(Path(path).parent)


def progress_bar(show: Callable[[float], None]) -> Any:
    """The hub reports progress only to a tqdm class."""
    from tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *args: Any, name: str = "", **options: Any) -> None:
            super().__init__(*args, **options | {"disable": False, "file": io.StringIO(), "miniters": 1})

        def display(self, *args: Any, **options: Any) -> None:
            show(self.n)

    return Bar


def load(folder: str) -> Any:
    import mistralrs

    which: Any = mistralrs.Which.Plain(model_id=folder)
    return mistralrs.Runner(which=which, in_situ_quant=quantisation(), token_source="none")


def quantisation() -> str:
    """Q8_0 loads faster, but on an x86 processor without VNNI it reads a prompt about four times slower."""
    flags = Path("/proc/cpuinfo")
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    return "Q6K" if is_x86 and not (flags.exists() and "vnni" in flags.read_text()) else "Q8_0"


def end_tokens(folder: Path) -> str:
    """The tokens that end the model's turn, as a grammar names them."""
    with suppress(OSError, ValueError, KeyError):
        ids = json.loads((folder / "generation_config.json").read_bytes())["eos_token_id"]
        return " | ".join(f"<[{each}]>" for each in (ids if isinstance(ids, list) else [ids]))
    return ""


def unfinishing(body: Any, endings: str) -> Any:
    """On a CPU, mistral.rs keeps a request's cache for good if it finishes, and frees it if it is dropped.

    So this request goes on past the model's own ending, with a mark that tells us to drop it.
    """
    rules = body.get("grammar", "start: /(.|\\n)*/").replace("start:", "reply:", 1)
    grammar = f"start: reply ({endings}) {json.dumps(END * 64)}\n{rules}"
    more = {"max_tokens": body["max_tokens"] + 64, "ignore_eos": True}
    return body | more | {"grammar": grammar, "grammar_type": "lark"}


def generate(runner: Any, endings: str, request: Any, wanted: set[int], tell: Tell) -> None:
    import mistralrs

    reply, body = partial(tell, id=request["id"]), request["body"]
    if request["id"] not in wanted:
        return
    try:
        keep = request["keep"] or not endings
        asked = mistralrs.ChatCompletionRequest(**(body if keep else unfinishing(body, endings)))
        for written, chunk in enumerate(runner.send_chat_completion_request(asked), 1):
            if request["id"] not in wanted:
                return  # dropping the stream ends the generation
            choice, usage = chunk.choices[0], chunk.usage
            text = choice.delta.content or ""
            if not keep and (END in text or written >= body["max_tokens"]):
                turns = (runner.tokenize_text(turn["content"], False, None) for turn in body["messages"])
                counts = {"input": sum(len(turn) + TOKENS_A_TURN for turn in turns), "output": written}
                reply(text=text.partition(END)[0], finish="stop" if END in text else "length", usage=counts)
                return
            counts = {"input": usage.prompt_tokens, "output": usage.completion_tokens} if usage else {}
            reply(text=text, finish=choice.finish_reason, usage=counts, kept=True)
        reply(error="the reply ended early")  # unread if a chunk gave a finish reason
    except Exception as error:
        reply(error=str(error))


if __name__ == "__main__":
    main(sys.argv[1])
