"""What one visitor may do on the server. Every route reaches data and starts runs through a `Visitor`."""

import asyncio
import hashlib
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from .. import history
from ..agent import Agent, Run, check_length, check_question
from ..events import Approval, Attachment, Event, Stopped
from ..log import Busy, Log, Unsaved
from ..log.own_files import ConversationFiles
from ..providers import vendor_of
from ..results import pictures
from ..tool import Tool
from ..wiring.config import UserSettings
from ..wiring.workspace import ID, Workspace
from .errors import RequestRefused
from .hosting import model_access
from .hosting.quotas import Quotas, network_of
from .server_state import ServerState
from .storage.conversation_files import last_model_used
from .storage.open_logs import NO_SUCH_CONVERSATION

MIN_TOKEN_CHARS = 16
# A call that performs a run, such as `agent.resume` with its arguments already given.
RunFunction = Callable[[], Coroutine[Any, Any, Run]]


@dataclass(frozen=True)
class PreparedQuestion:
    text: str
    attachments: list[Attachment]
    agent: Agent  # the one that read the attachments, and will answer


@dataclass(frozen=True)
class Visitor:
    server: ServerState
    name: str
    address: str  # the network address, which the quotas count as well
    workspace: Workspace

    # The visitor's data

    def conversation_path(self, conversation_id: str) -> Path:
        """Look only in this visitor's folder, so that nobody can open another's conversation by its id."""
        if not ID.fullmatch(conversation_id):
            raise RequestRefused(NO_SUCH_CONVERSATION, "gone")
        return self.workspace.path_of(conversation_id)

    async def open_log(self, conversation_id: str) -> Log:
        return await self.server.open_logs.open(self.conversation_path(conversation_id))

    def find_file(self, file_id: str, size: int | None = None) -> Path:
        """Look only among this visitor's files, so that no id can lead to another's."""
        path = self.workspace.files.find(file_id, size)
        if path is None:
            name = file_id.rpartition("/")[2]
            raise ValueError(f"That version of {name} is gone. It was deleted or replaced, or it expired.")
        return path

    def files_of(self, log: Log | None) -> ConversationFiles:
        return ConversationFiles(self.workspace.files, log.events if log else ())

    def tools(self, events: Sequence[Event] = ()) -> dict[str, Tool]:
        """Return the tools of the conversation that has these events."""
        return self.server.config.tools_after(self.workspace, events)

    # Slow work

    def lock(self, activity: str) -> asyncio.Lock:
        """Return the lock that lets this visitor do only one `activity` at a time."""
        return self.server.queues.lock(self.name, activity)

    async def run_in_thread(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call a slow function in a thread, once this visitor's earlier calls of it have finished."""
        return await self.server.queues.run_in_thread(self.name, function, *arguments)

    # Runs

    async def prepare_question(
        self, text: str, settings: UserSettings, log: Log | None = None, files: Sequence[Path] = ()
    ) -> PreparedQuestion:
        """Check a question, and read its files. Cancelling this ends the reading, and leaves no trace."""
        check_question(text, self.server.max_question_chars)
        own_files = self.files_of(log)
        records = [await self.run_in_thread(own_files.attach, file) for file in files]
        agent = await self.make_agent(settings, log, own_files)
        attachments = []
        if files:
            # A picture may be taken by no tool, like any file while the tools are off. It belongs here too.
            for attachment, record in zip(await agent.attach(files), records, strict=True):
                attachments.append(attachment.model_copy(update={"file": record}))
        return PreparedQuestion(text, attachments, agent)

    async def ask(
        self, question: PreparedQuestion, settings: UserSettings, log: Log | None = None
    ) -> tuple[Log, asyncio.Task[Run]]:
        """Start a run that answers a question, in the conversation `log` or else in a new one."""
        if log is None:
            log = Log.create(self.workspace.conversations)
        run = partial(question.agent.ask, question.text, log, attachments=question.attachments)
        return log, await self._start_run(log, question.agent, settings, run)

    async def resume(
        self, log: Log, settings: UserSettings, parent: Log | None = None, at_limit: Stopped | None = None
    ) -> None:
        """Start a run that continues a conversation. A new fork takes its model from its `parent`."""
        agent = await self.make_agent(settings, parent or log, self.files_of(log))
        await self._start_run(log, agent, settings, partial(agent.resume, log, at_limit=at_limit))

    async def decide(self, log: Log, settings: UserSettings, decision: Approval) -> None:
        """Approve or deny a waiting call, and start a run that continues from there.

        Repeating a decision, as a double click does, changes nothing. A denial is recorded even when a
        limit forbids another run.
        """
        check_length(decision.note, self.server.max_question_chars, "note")
        async with self.lock(f"deciding in {log.id}"):
            waiting_ids = [pending.call_id for pending in history.awaiting_approval(log.events)]
            if decision.call_id not in waiting_ids:
                _, earlier_decision = history.approval_state(log.events, decision.call_id)
                if earlier_decision and earlier_decision.granted == decision.granted:
                    return
                raise ValueError("That call is not waiting for approval.")
            try:
                agent = await self.make_agent(settings, log, self.files_of(log))
                run = partial(agent.decide, log, decision.call_id, decision.granted, decision.note)
                await self._start_run(log, agent, settings, run, is_decision=True)
            except RequestRefused as refusal:
                if decision.granted:
                    raise
                record_denial_without_run(log, decision, str(refusal))
                await log.sync()

    async def make_agent(self, settings: UserSettings, log: Log | None, files: ConversationFiles) -> Agent:
        """Make the agent for one run. Unless the settings name a model, `log` keeps the one it last used."""
        if log and not settings.model:
            last_model = last_model_used(log)
            # The default model is left unnamed, because a model that is chosen by name gets no fallback.
            if last_model and last_model != self.server.config.spec(settings):
                settings = replace(settings, model=last_model)
        # The first use of a vendor imports its SDK, which would block the event loop for every visitor.
        agent = await asyncio.to_thread(self._build_agent, settings, files)
        if agent.reviewer and self.server.is_public:
            # One review at a time for this visitor, and a large one in a worker process.
            agent.reviewer = partial(self.run_in_thread, self.server.review_workers.review, agent.reviewer)
        return agent

    def _build_agent(self, settings: UserSettings, files: ConversationFiles) -> Agent:
        config = self.server.config
        spec = config.spec(settings)
        fallbacks = config.fallbacks(settings)
        check_length(settings.system, self.server.max_question_chars, "system prompt")
        if self.server.quotas:
            model_access.check_model_allowed(spec, settings, self.server.offered_models())
            self.server.quotas.check_disk_space(self.workspace, extra_bytes=0)
            if model_access.is_paid_by_visitor(spec, settings):
                # This run is not counted against the owner's allowance, so it must not fall back to
                # another vendor, where the owner's key would pay.
                fallbacks = [other for other in fallbacks if vendor_of(other) == vendor_of(spec)]
        return config.agent(self.workspace, settings, fallbacks, files=files)

    async def _start_run(
        self, log: Log, agent: Agent, settings: UserSettings, run: RunFunction, is_decision: bool = False
    ) -> asyncio.Task[Run]:
        """Check the limits, and start `run` as a background task."""
        running_tasks = self.server.running_tasks
        open_logs = self.server.open_logs
        await running_tasks.wait_if_ending(log)
        if running_tasks.is_running(log):
            raise Busy
        if self.server.quotas:
            running_tasks.check_capacity(self.server.quotas.rules, self.name, self.address)
            self._count_run(self.server.quotas, log, agent, settings, is_decision)
        open_logs.add(log)
        task = await running_tasks.start(self.name, self.address, log, run())
        task.add_done_callback(lambda _: open_logs.keep_until_saved(log))
        if log.path and not log.path.exists():
            # Not even the question could be saved. Refusing the request leaves it in the page's text box.
            failed_run = await task
            raise Unsaved(failed_run.detail)
        return task

    # Quotas, which only a public page has

    def _count_run(
        self, quotas: Quotas, log: Log, agent: Agent, settings: UserSettings, is_decision: bool
    ) -> None:
        """Count a run against the quotas, or raise `RequestRefused` if one is used up."""
        spec = agent.providers[0].spec
        owner_pays = not model_access.is_paid_by_visitor(spec, settings)
        # A decision continues a run that was counted already. It is counted again only if that run has used
        # up its budget, or if it moves the run from the visitor's key to the owner's.
        if is_decision:
            moves_to_owners_key = owner_pays and not quotas.was_paid_by_owner(str(log.path))
            run_so_far = history.since(log.events, is_action_by_visitor)
            if not moves_to_owners_key and not history.stop_if_over_budget(run_so_far, agent.limits):
                return
        if owner_pays:
            quotas.count_free_run(self.name, self.address, model_access.advise_own_key(spec, settings))
        else:
            quotas.count_own_key_run(self.name, self.address)
        quotas.record_payer(str(log.path), owner_pays)

    def count_check(self) -> None:
        """Count a check of a key or of a log, which shares the quota of runs on the visitor's own key."""
        if self.server.quotas:
            self.server.quotas.count_own_key_run(self.name, self.address)

    async def count_upload(self, size_bytes: int) -> None:
        """Count an upload or an import, or raise `RequestRefused` if the visitor has no room for it."""
        if self.server.quotas:
            await self.run_in_thread(self.server.quotas.check_disk_space, self.workspace, size_bytes)
            self.server.quotas.count_upload(self.name, self.address)


def identify_visitor(server: ServerState, token: str, address: str) -> Visitor:
    """Return the visitor who holds `token`, a random string that their browser keeps.

    On a private page every request is the owner's. On a public page a visitor's folder is named by the hash
    of the token, so the token itself is never stored. From here on, the heavy work of this request, and of
    any run that it starts, counts towards the visitor's share of the workers.
    """
    if server.quotas is None:
        return Visitor(server, "owner", address, Workspace(server.home))
    if len(token) < MIN_TOKEN_CHARS:
        raise ValueError("The request does not say who is asking. Reload the page.")
    name = hashlib.sha256(token.encode()).hexdigest()[:32]
    network = network_of(address)
    server.config.built_ins.work_for(name, network)
    pictures.visitor_lock.set(server.queues.picture_lock(name))
    max_bytes = server.quotas.rules.max_stored_bytes
    workspace = Workspace(server.home / "visitors" / name, visitor=True, max_bytes=max_bytes)
    return Visitor(server, name, network, workspace)


def is_action_by_visitor(event: Event) -> bool:
    """A specialist's task is a user message too, but it is in the specialist's scope."""
    return event.scope is None and history.is_user_action(event)


def record_denial_without_run(log: Log, denial: Approval, reason: str) -> None:
    """Append a denial when no run may start. The model is told of it when the conversation next runs."""
    with log.writing():
        reply, _ = history.find_call(log.events, denial.call_id)
        log.append(denial, reply.scope)
        if not history.awaiting_approval(log.events):
            detail = f"The call was denied, and the run ends here. {reason}"
            log.append(Stopped(reason="cancelled", detail=detail))
