"""Runs a model on this machine, through mistral.rs.

`provider.py` is the provider. It sends requests to an `Engine` (`engine.py`), which manages the process
that holds the model (`worker.py`). `memory.py` and `prompt_cache.py` keep that process within the memory
that is free.
"""

from .memory import check_memory, describe_memory
from .provider import Local, is_downloaded

__all__ = ["Local", "check_memory", "describe_memory", "is_downloaded"]
