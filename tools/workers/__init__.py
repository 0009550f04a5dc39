"""One pool of worker processes for all heavy work.

A thread cannot be killed, and a busy one slows the whole program. A process can be given limits of time
and memory, and killed when it passes them. A tool describes its work in a `WorkerSpec`, and calls `run`.
Inside the worker, a long job calls `report` to say how far it is.

- `spec.py`: what a kind of work needs and may cost.
- `tasks.py`: one call of `run`, and the visitor whom it is for.
- `pool.py`: which job gets a worker, and when it is stopped.
- `stock.py`: keeping the workers, and killing some when together they hold too much memory.
- `memory.py`: how much that is, on this machine or in this container.
- `processes.py`: starting workers and talking to them, on the parent's side.
- `child.py`: the code that runs inside a worker.
"""

from .child import report
from .pool import run, warm_up
from .spec import Refusal, WorkerSpec
from .tasks import work_for

__all__ = ["Refusal", "WorkerSpec", "report", "run", "warm_up", "work_for"]
