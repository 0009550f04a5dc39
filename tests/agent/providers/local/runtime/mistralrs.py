"""A stand-in for the runtime, which the worker process imports in its place. The question is its script."""

import ctypes
import itertools
import os
import sys
import time
from pathlib import Path
from types import SimpleNamespace

ChatCompletionRequest = SimpleNamespace
Which = SimpleNamespace(Plain=SimpleNamespace)


class Runner:
    def __init__(self, which, in_situ_quant, **_):
        print("noise", flush=True)
        print("noise", file=sys.stderr)
        self.folder = folder = Path(which.model_id)
        if not (folder / "model.safetensors").exists():
            raise ValueError("no weights found")
        (folder / "quantisation").write_text(in_situ_quant)
        if (folder / "slow").exists():
            sleep_holding_the_gil(120)  # as the real one does while it loads

    def send_chat_completion_request(self, request):
        question = request.messages[-1]["content"]
        if question == "crash":
            os._exit(9)
        for word in itertools.cycle(["more"]) if question == "go on" else question.split():
            yield chunk(f"{word} ")
            time.sleep(0.01)
        if getattr(request, "ignore_eos", False):  # the grammar's mark follows the model's ending
            yield from itertools.repeat(chunk("\x03"), 64)
        with (self.folder / "kept").open("a") as kept:  # the real one keeps what finishes, for good
            print(question[:20], file=kept)
        yield chunk("", "stop", SimpleNamespace(prompt_tokens=7, completion_tokens=3))

    def tokenize_text(self, text, *_):
        return text.split()


def sleep_holding_the_gil(seconds):
    if sys.platform == "win32":
        ctypes.PyDLL("kernel32").Sleep(seconds * 1000)
    else:
        ctypes.PyDLL(None).sleep(seconds)


def chunk(text, finish=None, usage=None):
    choice = SimpleNamespace(delta=SimpleNamespace(content=text), finish_reason=finish)
    return SimpleNamespace(choices=[choice], usage=usage)
