"""The specification of a kind of worker: which module it runs, and what one job may cost."""

from dataclasses import dataclass

# Limits are in processor time, so that a busy machine does not make a job fail. A job that waits uses no
# processor time, so it is also stopped after this many times its limit on the wall clock.
WALL_CLOCK_FACTOR = 5


class Refusal(ValueError):
    """An error whose message is written for the model, unlike the ValueErrors that a library raises."""


@dataclass(frozen=True)
class WorkerSpec:
    """`module` is a module under tools/ that only workers import. Its functions take and return JSON.

    The module may also define two functions. `warm()` runs once, before the first job, to load whatever
    is slow to load. `should_restart()` runs after each job, and returns True if the worker must be replaced.
    """

    module: str
    seconds: float  # of processor time
    memory: int  # in bytes
    advice: str  # tells the model how to ask for less
    one_at_a_time: bool = False  # for work that takes too much memory to run twice at once

    @property
    def time_limit_message(self) -> str:
        return f"This was not finished within the limit of {self.seconds:g} seconds. {self.advice}"

    @property
    def memory_limit_message(self) -> str:
        return f"This needs more than the limit of {self.memory / 2**30:.3g} GB of memory. {self.advice}"
