"""The server's state, and what one visitor may do with it. Every route reaches data through a `Visitor`."""

import asyncio
import hashlib
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..agent import LONGEST_QUESTION, Agent, Run, check_length, check_question
from ..log import Busy, Log
from ..providers import vendor_of
from ..tool import Tool
from ..wiring.config import OwnerConfig, UserSettings
from ..wiring.workspace import Workspace
from . import public
from .conversations import OpenLogs
from .links import Links
from .public import Quota
from .runs import Runs

SHORTEST_TOKEN = 16
LARGEST_UPLOAD = 20_000_000


@dataclass
class Site:
    config: OwnerConfig
    home: Path
    quota: Quota | None = None  # only a public page has one
    logs: OpenLogs = field(default_factory=OpenLogs)
    runs: Runs = field(default_factory=Runs)

    @property
    def links(self) -> Links:
        return Links(self.home)

    @property
    def longest_question(self) -> int:
        return self.quota.rules.question_chars if self.quota else LONGEST_QUESTION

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
        return Visitor(self, name, address, Workspace(self.home / "visitors" / name))


@dataclass(frozen=True)
class Visitor:
    site: Site
    name: str
    address: str
    workspace: Workspace

    async def open(self, conversation_id: str) -> Log:
        """Ownership is a matter of place: an id is looked for in this visitor's folder and nowhere else."""
        return await self.site.logs.open(self.workspace.path_of(conversation_id))

    async def ask(
        self, question: str, settings: UserSettings, log: Log | None = None
    ) -> tuple[Log, asyncio.Task[Run]]:
        check_question(question, self.site.longest_question)
        log = log or Log.create(self.workspace.conversations)
        return log, await self.run(log, settings, lambda agent: agent.ask(question, log))

    async def run(
        self, log: Log, settings: UserSettings, work: Callable[[Agent], Coroutine[Any, Any, Run]]
    ) -> asyncio.Task[Run]:
        # The first use of a vendor imports its SDK, which would hold up every other visitor.
        agent = await asyncio.to_thread(self.agent, settings)
        if log in self.site.runs.running:
            raise Busy
        if self.site.quota:
            self.admit(self.site.quota, public.visitor_pays(agent.providers[0].spec, settings))
        return await self.site.runs.start(self.name, self.site.logs.keep(log), work(agent))

    def tools(self) -> dict[str, Tool]:
        return self.site.config.all_tools(self.workspace)

    def agent(self, settings: UserSettings) -> Agent:
        config = self.site.config
        spec, fallbacks = config.spec(settings), config.fallbacks(settings)
        check_length(settings.system, self.site.longest_question, "system prompt")
        if self.site.quota:
            public.check_model(spec, settings, self.site.offered())
            # Such a run is outside the owner's allowance, so it must not fall back to the owner's key.
            if public.visitor_pays(spec, settings):
                fallbacks = [other for other in fallbacks if vendor_of(other) == vendor_of(spec)]
        return config.agent(self.workspace, settings, fallbacks)

    def admit(self, quota: Quota, pays: bool) -> None:
        if len(self.site.runs.running) >= quota.rules.max_running:
            raise ValueError("The server is running all that it can. Try again in a minute.")
        if self.site.runs.count(self.name) >= quota.rules.visitor_running:
            raise ValueError(f"You have {quota.rules.visitor_running} runs going. Wait for one, or stop one.")
        self.check_room(0)
        quota.spend_run(self.name, self.address, pays)

    def admit_upload(self, size: int) -> None:
        if self.site.quota:
            self.check_room(size)
            self.site.quota.spend_upload(self.name, self.address)

    def check_room(self, more_bytes: int) -> None:
        assert self.site.quota
        megabytes = self.site.quota.rules.visitor_megabytes
        if self.workspace.size() + more_bytes > megabytes * 1e6:
            raise ValueError(f"You can keep {megabytes:g} MB here. Delete some files or conversations first.")
