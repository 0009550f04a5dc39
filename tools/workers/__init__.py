"""One pool of processes for all heavy work, where it can be limited and killed, and holds up nobody."""

from .pool import run, warm_up
from .subject import Refusal, Subject

__all__ = ["Refusal", "Subject", "run", "warm_up"]
