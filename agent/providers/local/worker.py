"""The process that downloads, loads and runs a local model. `engine.py` starts it as a script.

It is a separate process because mistral.rs holds the GIL while it loads, which would freeze the page. As a
script it imports nothing from the package. It reads and writes one JSON object on each line:

    in   {"id": 1, "body": {...}, "cache": true}    a request, and whether to keep it in the prompt cache
    in   {"id": 1}                                  cancels that request
    out  {"status": "..."}                          progress of the download or the load
    out  {"ready": true}  or  {"failed": STAGE, "cause": "..."}
    out  {"id": 1, "text": "...", "finish": null, "usage": {}, "cached": true}    the last has a `finish`
    out  {"id": 1, "error": "..."}
"""

import io
import json
import os
import platform
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from queue import SimpleQueue
from typing import Any

Json = dict[str, Any]
# Only these files are downloaded. Repositories often hold the same weights in other formats too.
MODEL_FILE_SUFFIXES = (".json", ".safetensors", ".jinja")
REQUIRED_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json")
END_MARK = "\x03"  # see `make_endless`
END_MARK_REPEATS = 64
TEMPLATE_TOKENS_PER_MESSAGE = 5  # roughly what a chat template adds


def main(name: str) -> None:
    parent = ParentPipe()
    threading.Thread(target=parent.read_requests, daemon=True).start()
    stage = "install"
    try:
        if not find_spec("mistralrs"):
            raise ImportError("its runtime, mistralrs, is not installed")
        stage = "download"
        folder = name if Path(name).is_dir() else find_downloaded(name)
        if folder is None:
            folder = download(name, parent)
        stage = "load"
        parent.send({"status": "Loading the local model, which can take a minute…"})
        model = LoadedModel(folder)
    except Exception as error:
        parent.send({"failed": stage, "cause": describe_error(error)})
        return
    parent.send({"ready": True})
    while True:
        answer_request(parent.requests.get(), model, parent)


class ParentPipe:
    """The worker's end of the pipes to the engine."""

    def __init__(self) -> None:
        # Keep the real stdout for messages, and send whatever a library prints to stderr.
        self.output = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)
        # Hide the real stdin too. On Windows, a native library may inspect stdin as it loads, and that
        # would wait for ever behind the thread that is blocked reading requests.
        self.input = os.fdopen(os.dup(0))
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self.requests: SimpleQueue[Json] = SimpleQueue()
        self.active_ids: set[int] = set()  # the requests that have not been cancelled

    def send(self, message: Json) -> None:
        print(json.dumps(message), file=self.output, flush=True)

    def read_requests(self) -> None:
        for line in self.input:
            request = json.loads(line)
            if "body" in request:
                self.active_ids.add(request["id"])
                self.requests.put(request)
            else:
                self.active_ids.discard(request["id"])
        os.kill(os.getpid(), signal.SIGTERM)  # the pipe has closed, so the parent is gone


def answer_request(request: Json, model: "LoadedModel", parent: ParentPipe) -> None:
    request_id = request["id"]
    if request_id not in parent.active_ids:
        return
    try:
        for chunk in model.generate(request["body"], request["cache"]):
            if request_id not in parent.active_ids:
                return  # dropping the stream ends the generation
            parent.send({"id": request_id} | chunk)
        # The engine reads this only if no chunk had a finish reason.
        parent.send({"id": request_id, "error": "the reply ended early"})
    except Exception as error:
        parent.send({"id": request_id, "error": str(error)})


def describe_error(error: BaseException) -> str:
    # When the hub's client cannot connect, it wraps the reason in a FileNotFoundError with general advice.
    if isinstance(error, FileNotFoundError) and error.__cause__:
        error = error.__cause__
    return str(error).strip() or type(error).__name__


# Running the model


class LoadedModel:
    def __init__(self, folder: str) -> None:
        import mistralrs

        which: Any = mistralrs.Which.Plain(model_id=folder)
        self.runner: Any = mistralrs.Runner(
            which=which, in_situ_quant=choose_quantisation(), token_source="none"
        )
        self.end_token_ids = read_end_token_ids(Path(folder))

    def generate(self, body: Json, should_cache: bool) -> Iterator[Json]:
        """Yield the chunks of a reply. Without the model's end tokens, caching cannot be avoided."""
        if should_cache or not self.end_token_ids:
            return (format_chunk(chunk) for chunk in self.stream(body))
        return self.generate_without_caching(body)

    def generate_without_caching(self, body: Json) -> Iterator[Json]:
        """On a CPU, mistral.rs keeps the cache of a request that finishes, and frees one that is dropped.

        So the request is changed to run on past the model's own ending, and is dropped at that point.
        """
        endless_body = make_endless(body, self.end_token_ids)
        for token_count, chunk in enumerate(self.stream(endless_body), start=1):
            text, end_mark, _ = (chunk.choices[0].delta.content or "").partition(END_MARK)
            if end_mark or token_count >= body["max_tokens"]:
                # A dropped request reports no usage, so the tokens are counted here.
                usage = {"input": self.count_tokens(body["messages"]), "output": token_count}
                yield {"text": text, "finish": "stop" if end_mark else "length", "usage": usage}
                return
            yield format_chunk(chunk)

    def stream(self, body: Json) -> Any:
        import mistralrs

        return self.runner.send_chat_completion_request(mistralrs.ChatCompletionRequest(**body))

    def count_tokens(self, messages: list[Json]) -> int:
        total = 0
        for message in messages:
            total += len(self.runner.tokenize_text(message["content"], False, None))
            total += TEMPLATE_TOKENS_PER_MESSAGE
        return total


def format_chunk(chunk: Any) -> Json:
    """Turn a chunk from mistral.rs into a message. If the request finishes with it, it has been cached."""
    choice = chunk.choices[0]
    usage = {}
    if chunk.usage:
        usage = {"input": chunk.usage.prompt_tokens, "output": chunk.usage.completion_tokens}
    return {
        "text": choice.delta.content or "",
        "finish": choice.finish_reason,
        "usage": usage,
        "cached": True,
    }


def make_endless(body: Json, end_token_ids: list[int]) -> Json:
    """Return the request with a grammar that makes the model write END_MARK after its own end token."""
    reply_rules = body.get("grammar", r"start: /(.|\n)*/").replace("start:", "reply:", 1)
    any_end_token = " | ".join(f"<[{token_id}]>" for token_id in end_token_ids)
    end_marks = json.dumps(END_MARK * END_MARK_REPEATS)
    return body | {
        "max_tokens": body["max_tokens"] + END_MARK_REPEATS,
        "ignore_eos": True,
        "grammar": f"start: reply ({any_end_token}) {end_marks}\n{reply_rules}",
        "grammar_type": "lark",
    }


def read_end_token_ids(folder: Path) -> list[int]:
    """Return the tokens with which the model ends its turn, or [] if its files do not say."""
    try:
        ids = json.loads((folder / "generation_config.json").read_bytes())["eos_token_id"]
    except (OSError, ValueError, KeyError):
        return []
    return ids if isinstance(ids, list) else [ids]


def choose_quantisation() -> str:
    """Q8_0 loads faster, but on an x86 processor without VNNI it reads a prompt about four times slower."""
    import cpuinfo

    if platform.machine().lower() not in ("x86_64", "amd64"):
        return "Q8_0"
    flags = cpuinfo.get_cpu_info().get("flags", [])
    return "Q8_0" if any("vnni" in flag for flag in flags) else "Q6K"


# Downloading the model


def find_downloaded(name: str) -> str | None:
    """Return the model's folder if all its files are on disk. The hub is not contacted."""
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, "config.json")
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    index = folder / "model.safetensors.index.json"
    weight_files = ["model.safetensors"]
    if index.exists():  # the weights are split over several files
        weight_files = list(json.loads(index.read_bytes())["weight_map"].values())
    if not all((folder / file).exists() for file in [*REQUIRED_FILES, *weight_files]):
        return None
    return str(folder) if all(has_all_weights(folder / file) for file in set(weight_files)) else None


def has_all_weights(path: Path) -> bool:
    """Whether a safetensors file is as long as its header says.

    Without symbolic links, as on Windows, the hub's client may copy a file into place, and be interrupted.
    """
    with path.open("rb") as file:
        header_bytes = int.from_bytes(file.read(8), "little")
        data_bytes = path.stat().st_size - 8 - header_bytes
        if data_bytes <= 0:
            return False
        header = json.loads(file.read(header_bytes))
    tensors = [entry for key, entry in header.items() if key != "__metadata__"]
    return all(tensor["data_offsets"][1] <= data_bytes for tensor in tensors)


def download(name: str, parent: ParentPipe) -> str:
    """Download the model's files, smallest first, and return their folder."""
    from huggingface_hub import hf_hub_download

    sizes = list_download_sizes(name)
    if sys.platform == "win32":
        delete_partial_files(name)
    total_bytes = sum(sizes.values())
    finished_bytes = 0

    def report(bytes_of_this_file: float) -> None:
        done_gb, total_gb = (finished_bytes + bytes_of_this_file) / 1e9, total_bytes / 1e9
        parent.send({"status": f"Downloading the local model, once: {done_gb:.2f} of {total_gb:.2f} GB"})

    # The hub's client cannot resume a partial file, and deletes it only if an exception passes through.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    for file in sorted(sizes, key=lambda file: sizes[file]):
        report(0)
        is_needed = sizes[file] > 0  # the client itself would accept a file that was cut short
        path = hf_hub_download(name, file, force_download=is_needed, tqdm_class=make_progress_class(report))
        finished_bytes += sizes[file]
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    return str(Path(path).parent)


def delete_partial_files(name: str) -> None:
    """Delete what earlier downloads left. Windows ends a process without letting it clean up."""
    from huggingface_hub.constants import HF_HUB_CACHE
    from huggingface_hub.file_download import repo_folder_name

    folder = Path(HF_HUB_CACHE, repo_folder_name(repo_id=name, repo_type="model"))
    for file in folder.glob("blobs/*.incomplete"):
        with suppress(PermissionError):  # another process is still writing it
            file.unlink()


def list_download_sizes(name: str) -> dict[str, int]:
    """Return the bytes to download for each of the model's files. A file that is already on disk has 0."""
    from huggingface_hub import RepoFile, list_repo_tree, try_to_load_from_cache

    sizes = {}
    for entry in list_repo_tree(name):
        if isinstance(entry, RepoFile) and entry.path.endswith(MODEL_FILE_SUFFIXES):
            cached = try_to_load_from_cache(name, entry.path)
            is_on_disk = isinstance(cached, str) and Path(cached).stat().st_size == entry.size
            sizes[entry.path] = 0 if is_on_disk else entry.size
    if not any(file.endswith(".safetensors") for file in sizes):
        raise ValueError("the repository has no safetensors weights")
    return sizes


def make_progress_class(report: Callable[[float], None]) -> Any:
    """The hub's client reports progress only to a tqdm class, so return one that calls `report`."""
    from tqdm import tqdm

    class ProgressBar(tqdm):
        def __init__(self, *args: Any, name: str = "", **options: Any) -> None:
            options |= {"disable": False, "file": io.StringIO(), "miniters": 1}
            super().__init__(*args, **options)

        def display(self, *args: Any, **options: Any) -> None:
            report(self.n)

    return ProgressBar


if __name__ == "__main__":
    main(sys.argv[1])
