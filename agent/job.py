"""`Job`: the log, the model, the tools and the settings that the loop works with during one run."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field

from pydantic import BaseModel

from . import history, prompt
from .events import Call, Event, Limits, Reply
from .log import Appended, Log
from .model import Prompt, Provider, Sampling
from .results.labels import labels_by_call
from .results.verdicts import Evidence
from .tool import READ_MORE, Tool

# Checks an answer against the log's events. `receipts.review` is the usual one.
Reviewer = Callable[[Sequence[Event], Reply, Mapping[str, Tool]], Evidence | Awaitable[Evidence]]


@dataclass(frozen=True)
class Job:
    log: Log
    providers: Sequence[Provider]  # the chosen model, then its fallbacks
    tools: Mapping[str, Tool]
    system: str
    chosen_limits: Limits  # as the user gave them; `limits` fits them to the model
    approve_all: bool = False
    scope: str | None = None  # None for the main agent; see `BaseEvent.scope`
    sampling: Sampling = field(default_factory=Sampling)
    reviewer: Reviewer | None = None
    output: type[BaseModel] | None = None  # the schema that the answer must fit
    all_tools: Mapping[str, Tool] = field(default_factory=dict)  # `tools`, and those of the specialists

    @property
    def events(self) -> list[Event]:
        """The events of this job's own scope."""
        return self.log.scoped(self.scope)

    @property
    def run_events(self) -> Sequence[Event]:
        """This run's events in every scope, since the agent and its specialists share one budget."""
        return history.this_run(self.log.events)

    @property
    def limits(self) -> Limits:
        return self.providers_left()[0].fit_limits(self.chosen_limits)

    @property
    def cites(self) -> bool:
        """Whether results are labelled, and the model is asked to cite them. It confuses a small model."""
        return bool(self.tools) and not self.providers[0].small

    def labels(self) -> prompt.Labels:
        return labels_by_call(history.finished_calls(self.log.events)) if self.cites else {}

    def append(self, event: Appended) -> Appended:
        return self.log.append(event, self.scope)

    def prompt(self) -> Prompt:
        """What the model is sent at the next step."""
        system = prompt.with_request_to_cite(self.system) if self.cites else self.system
        system = prompt.with_date(system, prompt.first_day(self.events))
        messages = prompt.messages(self.events, self.limits, self.labels())
        schema = self.output.model_json_schema() if self.output else None
        return Prompt(system, messages, self.offered_tools(), sampling=self.sampling, output_schema=schema)

    def offered_tools(self) -> list[Tool]:
        """Each tool's schema costs tokens at every step, so a tool is offered only when it can be of use."""
        if any(provider.needs_fixed_tools for provider in self.providers):
            return list(self.tools.values())
        offered = [tool for tool in self.tools.values() if tool.when is None or tool.when()]
        if prompt.has_cut_result(self.events, self.limits):
            return offered
        return [tool for tool in offered if tool.name != READ_MORE]

    def providers_left(self) -> list[Provider]:
        """The model in use, then the fallbacks that have not been tried."""
        taken = history.fallbacks_taken(self.run_events)
        in_use = 0
        for index, provider in enumerate(self.providers):
            if provider.spec in taken:
                in_use = index
        return list(self.providers[in_use:])


# The job and the call that a tool is running for. Only `read_more` and `delegate` read this, since they work
# on the log itself.
current_call: ContextVar[tuple[Job, Call]] = ContextVar("current_call")
