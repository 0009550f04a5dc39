"""Everything that one pass of the loop works with."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field

from pydantic import BaseModel

from . import history, prompt
from .events import Call, Event, Limits, Reply, ToolResult
from .log import Appended, Log
from .model import Prompt, Provider, Sampling
from .results.verdicts import Evidence
from .tool import READ_MORE, Tool

Reviewer = Callable[[Sequence[Event], Reply, Mapping[str, Tool]], Evidence | Awaitable[Evidence]]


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
    sampling: Sampling = field(default_factory=Sampling)
    reviewer: Reviewer | None = None
    output: type[BaseModel] | None = None  # the shape that the answer must have
    all_tools: Mapping[str, Tool] = field(default_factory=dict)  # the specialists' too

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
        """Every declaration is paid for at every step, so a tool is offered only once it can be of use."""
        if any(provider.needs_fixed_tools for provider in self.providers):
            return list(self.tools.values())
        results = history.of_type(ToolResult, self.events)
        cut = any(len(result.text) > self.limits.result_chars for result in results)
        return [t for t in self.tools.values() if (cut or t.name != READ_MORE) and (not t.when or t.when())]

    def append(self, event: Appended) -> Appended:
        return self.log.append(event, self.scope)

    def prompt(self) -> Prompt:
        system = f"{self.system}\n\nToday is {prompt.first_day(self.events):%A, %Y-%m-%d}."
        messages = prompt.messages(self.events, self.limits.result_chars)
        schema = self.output.model_json_schema() if self.output and self.scope is None else None
        return Prompt(system, messages, self.offered, sampling=self.sampling, output_schema=schema)


# The job and the call that a tool is running for. Only the agent's own tools need to know.
current_call: ContextVar[tuple[Job, Call]] = ContextVar("current_call")
