"""One pool of processes for all heavy work, where it can be limited and killed, and holds up nobody."""

from .pool import run, warm_up
from .spec import Refusal, WorkerSpec

__all__ = ["Refusal", "WorkerSpec", "run", "warm_up"]
