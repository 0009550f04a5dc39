"""Everything that one pass of the loop works with."""

from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import date

from . import history, prompt
from .events import Call, Event, Limits, ToolResult
from .log import Appended, Log
from .model import Prompt, Provider
from .tool import READ_MORE, Tool


@dataclass(frozen=True)
class Job:
    """The agent's work on a log or, with a `scope`, a specialist's."""

    log: Log
    providers: Sequence[Provider]  # the chosen model, then its fallbacks
    tools: Mapping[str, Tool]
    system: str
    limits: Limits
    approve_all: bool = False
    scope: str | None = None

    @property
    def events(self) -> list[Event]:
        return self.log.scoped(self.scope)

    @property
    def run_events(self) -> Sequence[Event]:
        """This run's events in every scope: they share one budget."""
        return history.this_run(self.log.events)

    @property
    def providers_left(self) -> list[Provider]:
        """The model in use, then the fallbacks that remain."""
        taken = history.fallbacks_taken(self.run_events) if len(self.providers) > 1 else []
        start = max((index for index, p in enumerate(self.providers) if p.spec in taken), default=0)
        return list(self.providers[start:])

    @property
    def offered(self) -> list[Tool]:
        """read_more is offered only once there is more to read."""
        results = history.of_kind(ToolResult, self.events)
        cut = any(len(result.text) > self.limits.result_chars for result in results)
        return [tool for tool in self.tools.values() if cut or tool.name != READ_MORE]

    def append(self, event: Appended) -> Appended:
        return self.log.append(event, self.scope)

    def prompt(self) -> Prompt:
        system = f"{self.system}\n\nToday is {date.today():%A, %Y-%m-%d}."
        return Prompt(system, prompt.messages(self.events, self.limits.result_chars), self.offered)


# The job and the call that a tool is running for. Only the agent's own tools need to know.
current_call: ContextVar[tuple[Job, Call]] = ContextVar("current_call")
