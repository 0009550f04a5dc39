"""The server's state, and what one visitor may do with it. Every route reaches data through a `Visitor`."""

import asyncio
import hashlib
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .. import history
from ..agent import MAX_QUESTION_CHARS, Agent, Run, check_length, check_question
from ..events import Approval, Stopped
from ..log import Busy, Log, Unsaved
from ..providers import vendor_of
from ..tool import Tool
from ..wiring.config import OwnerConfig, UserSettings
from ..wiring.workspace import ID, Workspace
from . import public
from .conversations import NO_SUCH, OpenLogs, model_of
from .fairness import in_turn, turn_at
from .links import Links
from .public import Quota
from .refusals import Refusal
from .runs import Runs

SHORTEST_TOKEN = 16
LARGEST_UPLOAD = 20_000_000
LARGEST_OF_ONES_OWN = 1_000_000_000
Work = Callable[[Agent], Coroutine[Any, Any, Run]]


@dataclass
class Site:
    config: OwnerConfig
    home: Path
    quota: Quota | None = None  # only a public page has one
    logs: OpenLogs = field(default_factory=OpenLogs)
    runs: Runs = field(default_factory=Runs)

    @property
    def links(self) -> Links:
        return Links(self.home, self.quota.rules.keep_days if self.quota else None)

    @property
    def longest_question(self) -> int:
        return self.quota.rules.question_chars if self.quota else MAX_QUESTION_CHARS

    @property
    def largest_upload(self) -> int:
        return LARGEST_UPLOAD if self.quota else LARGEST_OF_ONES_OWN

    @property
    def largest_import(self) -> int:
        """Whatever a visitor can keep, they can bring back."""
        return max(self.largest_upload, int(self.quota.rules.visitor_megabytes * 1e6) if self.quota else 0)

    def offered(self) -> list[str]:
        """The owner's model, and its fallbacks."""
        return [self.config.spec(UserSettings()), *self.config.fallbacks(UserSettings())]

    def visitor(self, token: str, address: str) -> "Visitor":
        """A visitor is whoever holds a browser's random token. Only its hash names their folder."""
        if not self.quota:
            return Visitor(self, "owner", address, Workspace(self.home))
        if len(token) < SHORTEST_TOKEN:
            raise ValueError("The request does not say who is asking. Reload the page.")
        name = hashlib.sha256(token.encode()).hexdigest()[:32]
        workspace = Workspace(self.home / "visitors" / name, visitor=True)
        return Visitor(self, name, public.network_of(address), workspace)


@dataclass(frozen=True)
class Visitor:
    site: Site
    name: str
    address: str
    workspace: Workspace

    def path_of(self, conversation_id: str) -> Path:
        """Ownership is a matter of place: an id is looked for in this visitor's folder and nowhere else."""
        if not ID.fullmatch(conversation_id):
            raise Refusal(NO_SUCH, "gone")
        return self.workspace.path_of(conversation_id)

    async def open(self, conversation_id: str) -> Log:
        return await self.site.logs.open(self.path_of(conversation_id))

    async def in_turn(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return await in_turn(self.workspace.conversations, function, *arguments)

    def turn_at(self, what: str) -> asyncio.Lock:
        return turn_at(self.workspace.conversations, what)

    def tools(self) -> dict[str, Tool]:
        return self.site.config.all_tools(self.workspace)

    async def ask(
        self, question: str, settings: UserSettings, log: Log | None = None, files: Sequence[Path] = ()
    ) -> tuple[Log, asyncio.Task[Run]]:
        check_question(question, self.site.longest_question)
        agent = await self.agent(settings, log)
        attached = await self.in_turn(agent.attach, files) if files else ()
        log = log or Log.create(self.workspace.conversations)
        return log, await self.start(
            log, agent, settings, lambda a: a.ask(question, log, attachments=attached)
        )

    async def run(self, log: Log, settings: UserSettings, work: Work, parent: Log | None = None) -> None:
        await self.start(log, await self.agent(settings, parent or log), settings, work)

    async def decide(self, log: Log, settings: UserSettings, decision: Approval) -> None:
        """A second click changes nothing, and no limit stands in the way of a denial."""
        check_length(decision.note, self.site.longest_question, "note")
        async with self.turn_at(f"deciding in {log.id}"):
            if decision.call_id not in [each.call_id for each in history.awaiting_approval(log.events)]:
                _, earlier = history.approval_state(log.events, decision.call_id)
                if earlier and earlier.granted == decision.granted:
                    return
                raise ValueError("That call is not waiting for approval.")
            given = decision.call_id, decision.granted, decision.note
            try:
                agent = await self.agent(settings, log)
                await self.start(log, agent, settings, lambda a: a.decide(log, *given), goes_on=True)
            except Refusal as refusal:
                if decision.granted:
                    raise
                deny_with_no_run(log, decision, str(refusal))
                await log.sync()

    async def agent(self, settings: UserSettings, earlier: Log | None) -> Agent:
        """Unless a model is named, a conversation keeps its own."""
        kept = model_of(earlier) if earlier and not settings.model else None
        if kept and kept != self.site.config.spec(settings):  # named, the usual model would lose its fallback
            settings = replace(settings, model=kept)
        # The first use of a vendor imports its SDK, which would hold up every other visitor.
        return await asyncio.to_thread(self.make_agent, settings)

    def make_agent(self, settings: UserSettings) -> Agent:
        config = self.site.config
        spec, fallbacks = config.spec(settings), config.fallbacks(settings)
        check_length(settings.system, self.site.longest_question, "system prompt")
        if self.site.quota:
            public.check_model(spec, settings, self.site.offered())
            self.check_room(0)
            # Such a run is outside the owner's allowance, so it must not fall back to the owner's key.
            if public.visitor_pays(spec, settings):
                fallbacks = [other for other in fallbacks if vendor_of(other) == vendor_of(spec)]
        return config.agent(self.workspace, settings, fallbacks)

    async def start(
        self, log: Log, agent: Agent, settings: UserSettings, work: Work, goes_on: bool = False
    ) -> asyncio.Task[Run]:
        runs, logs = self.site.runs, self.site.logs
        await runs.settle(log)
        if log in runs.running:
            raise Busy
        if self.site.quota:
            runs.check_room(self.site.quota.rules, self.name, self.address)
            self.pay(self.site.quota, log, agent, settings, goes_on)
        task = await runs.start(self.name, self.address, logs.keep(log), work(agent))
        task.add_done_callback(lambda _: logs.keep_until_saved(log))
        if log.path and not log.path.exists():  # the disk took none of it, so the page keeps the question
            raise Unsaved((await task).detail)
        return task

    def pay(self, quota: Quota, log: Log, agent: Agent, settings: UserSettings, goes_on: bool) -> None:
        """A decision goes on with a run that is paid for, until that has had all of its steps."""
        spec = agent.providers[0].spec
        is_free = not public.visitor_pays(spec, settings)
        if goes_on and (not is_free or quota.owner_paid(str(log.path))):
            stretch = history.since(log.events, lambda e: e.scope is None and history.is_user_action(e))
            if not history.over_budget(stretch, agent.limits):
                return
        if is_free:
            quota.spend_free_run(self.name, self.address, spec, settings)
        else:
            quota.spend_own_run(self.name, self.address)
        quota.note_payer(str(log.path), is_owner=is_free)

    def admit_check(self) -> None:
        if self.site.quota:
            self.site.quota.spend_own_run(self.name, self.address)

    async def admit_upload(self, size: int) -> None:
        if self.site.quota:
            await self.in_turn(self.check_room, size)
            self.site.quota.spend_upload(self.name, self.address)

    def check_room(self, more_bytes: int) -> None:
        assert self.site.quota
        megabytes = self.site.quota.rules.visitor_megabytes
        if self.workspace.size() + more_bytes > megabytes * 1e6:
            why = f"You can keep {megabytes:g} MB here. Delete some files or conversations first."
            raise Refusal(why, "limit")


def deny_with_no_run(log: Log, denial: Approval, why: str) -> None:
    """The model hears of it when the conversation goes on."""
    with log.writing():
        log.append(denial, history.find_call(log.events, denial.call_id)[0].scope)
        if not history.awaiting_approval(log.events):
            log.append(
                Stopped(reason="cancelled", detail=f"The call was denied, and the run ends here. {why}")
            )
