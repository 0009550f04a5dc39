"""One call of `workers.run` as the pool sees it, and whom it is for."""

import threading
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import NamedTuple

from .processes import Json
from .spec import WorkerSpec


class Requester(NamedTuple):
    """A visitor to a public page."""

    name: str
    address: str  # on the network. Anyone can take a new name, so addresses have shares too.


# It is None for the owner of a private page and for a program, who may use all the workers.
current_requester: ContextVar[Requester | None] = ContextVar("current_requester", default=None)


def work_for(visitor: str, address: str) -> None:
    """Count the jobs of this context, and of the tasks and threads that copy it, as this visitor's."""
    current_requester.set(Requester(visitor, address))


@dataclass(eq=False)
class WorkerTask:
    spec: WorkerSpec
    request: Json
    trivial: bool = False
    stop: threading.Event | None = None
    report: Callable[[str], None] | None = None
    watch: Callable[[], None] | None = None
    requester: Requester | None = field(default_factory=current_requester.get)
    finished: threading.Event = field(default_factory=threading.Event)
    # Set when its worker is killed to free memory, to the same requester's tasks that were running then.
    evicted_beside: "list[WorkerTask] | None" = None

    def raise_if_stopped(self) -> None:
        raise_if_stopped(self.stop)


def raise_if_stopped(stop: threading.Event | None) -> None:
    if stop and stop.is_set():
        raise ValueError("The work was stopped.")
