"""Measures free memory, and refuses to start the embedded model if there is too little."""

import os
import sys
from pathlib import Path

import psutil

from ...model import Fault
from ..vendors import EMBEDDED_SPEC

NEEDED_BYTES = 5_300_000_000  # for the embedded model
CGROUP_FOLDER = Path("/sys/fs/cgroup")


def check_memory(name: str) -> None:
    """Raise a fault if `name` is the embedded model and it would not fit. Other models' needs are unknown."""
    if configured_cache_tokens() is not None or f"local:{name}" != EMBEDDED_SPEC:
        return
    if obtainable_bytes() < NEEDED_BYTES:
        advice = (
            "Close other programs, or use a Gemini key, which needs no download. "
            "To try it anyway, set GLASSLOOP_LOCAL_CACHE_TOKENS=2000."
        )
        raise Fault(describe_memory(), advice=advice)


def describe_memory() -> str:
    needed_gb, free_gb = NEEDED_BYTES / 1e9, obtainable_bytes() / 1e9
    return f"The embedded model needs {needed_gb:.1f} GB of memory, and {free_gb:.1f} GB is free."


def obtainable_bytes() -> int:
    """The memory that the system would give to a new program."""
    if sys.platform == "darwin":
        # macOS leaves little memory free, and compresses other programs' active pages when it needs room.
        return free_bytes() + psutil.virtual_memory().active
    return free_bytes()


def free_bytes() -> int:
    on_machine: int = psutil.virtual_memory().available
    in_container = free_bytes_in_container()
    return on_machine if in_container is None else min(on_machine, in_container)


def free_bytes_in_container() -> int | None:
    """Return what is left under a container's memory limit, which psutil does not see. None if no limit."""
    try:
        limit = int((CGROUP_FOLDER / "memory.max").read_text())  # "max" if there is no limit
        lines = (CGROUP_FOLDER / "memory.stat").read_text().splitlines()
        usage = dict(line.split() for line in lines)
        return limit - int(usage["anon"])  # cached files do not count, since the kernel can drop them
    except (OSError, ValueError, KeyError):
        return None


def configured_cache_tokens() -> int | None:
    """Return the size that the user has set for the prompt cache, if any."""
    value = os.environ.get("GLASSLOOP_LOCAL_CACHE_TOKENS", "").strip()
    if not value:
        return None
    if not value.isdecimal():
        raise Fault(f"GLASSLOOP_LOCAL_CACHE_TOKENS is {value!r}.", advice="Set it to a number, such as 4000.")
    return int(value)
