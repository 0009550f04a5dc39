"""A kind of heavy work, and what one job of it may cost."""

from dataclasses import dataclass

# On a busy machine the clock runs ahead of processor time. This bounds a job that waits rather than works.
CLOCK_FACTOR = 5


class Refusal(ValueError):
    """Written for the model, unlike the ValueErrors that a library raises."""


@dataclass(frozen=True)
class WorkerSpec:
    """`module`, under tools/, is imported only in workers. Its functions take and return JSON.

    It may define `warm()`, run once before any worker is forked, and `should_restart()`, which ends a worker.
    """

    module: str
    seconds: float  # of processor time
    memory: int  # in bytes
    advice: str  # how to ask for less

    @property
    def too_slow(self) -> str:
        return f"This was not finished within the limit of {self.seconds:g} seconds. {self.advice}"

    @property
    def too_heavy(self) -> str:
        return f"This needs more than the limit of {self.memory / 2**30:.3g} GB of memory. {self.advice}"
