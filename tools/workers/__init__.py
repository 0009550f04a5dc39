"""One pool of worker processes for all heavy work.

A thread cannot be killed, and a busy one slows the whole program. A process can be given limits of time
and memory, and killed when it passes them. A tool describes its work in a `WorkerSpec`, and calls `run`.
Inside the worker, a long job calls `report` to say how far it is.

- `spec.py`: what a kind of work needs and may cost.
- `pool.py`: which job gets a worker, and when it is stopped.
- `processes.py`: starting workers and talking to them, on the parent's side.
- `child.py`: the code that runs inside a worker.
"""

from .child import report
from .pool import run, warm_up
from .spec import Refusal, WorkerSpec

__all__ = ["Refusal", "WorkerSpec", "report", "run", "warm_up"]
