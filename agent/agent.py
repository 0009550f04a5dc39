"""`Agent`: the class that programs use. It adds a question or a decision to a log, and runs the loop."""

from collections.abc import AsyncGenerator, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from . import history, loop, receipts
from .context import read_more_tool
from .delegate import Specialist, delegate_tool
from .events import Approval, Attachment, Event, Limits, Pending, Reason, Stopped, UserMessage
from .job import Job, Reviewer
from .log import Log, Unsaved
from .log.attachments import attach_all, without_unsent_texts
from .log.following import follow
from .log.own_files import in_conversation
from .model import Delta, Provider, Sampling
from .prompt import SMALL_SYSTEM, SYSTEM
from .providers import default_spec, provider_for
from .providers.vendors import known_keys
from .review import parse_output, schema_error
from .telemetry.sending import export_run
from .threads import run_sync
from .tool import DELEGATE, READ_MORE, Tool
from .tool_calls import INTERRUPTED, close_open_calls

Attachments = Iterable[Path | str | Attachment]
MAX_QUESTION_CHARS = 100_000


@dataclass(frozen=True)
class Run:
    """How a run ended. `text` is the answer or, at a limit, the best answer so far."""

    text: str
    reason: Reason
    detail: str
    pending: tuple[Pending, ...]
    log: Log
    output: Any = None  # the answer as an instance of the pydantic model that `ask` was given


class Agent:
    def __init__(
        self,
        model: str | Provider | None = None,
        tools: Iterable[Tool | Callable[..., Any]] = (),
        *,
        limits: Limits | None = None,
        system: str = SYSTEM,
        fallbacks: Iterable[str | Provider] = (),
        specialists: Sequence[Specialist] = (),
        gated: Iterable[str] = (),
        approve_all: bool = False,
        folder: Path | str | None = None,
        review: bool = False,
        temperature: float | None = None,
        max_output_tokens: int | None = None,
        thinking: str | None = None,
        zone: tzinfo | None = None,
    ) -> None:
        """`gated` names tools whose calls wait for a person. Without a `folder`, logs stay in memory."""
        self.providers = make_providers([model or default_spec(), *fallbacks])
        self.tools = make_tools(tools, specialists, set(gated))
        self.all_tools = tools_of_specialists(specialists) | self.tools
        self.sampling = Sampling.model_validate(
            {"temperature": temperature, "max_output_tokens": max_output_tokens, "thinking": thinking}
        )
        self.reviewer: Reviewer | None = receipts.review if review else None
        self.approve_all = approve_all
        self.folder = Path(folder) if folder else None
        self.zone = zone
        self.system = system
        self.limits = limits or Limits()
        if self.providers[0].small and system == SYSTEM:
            self.system = SMALL_SYSTEM

    async def ask(
        self,
        question: str,
        log: Log | None = None,
        *,
        attachments: Attachments = (),
        output: type[BaseModel] | None = None,
    ) -> Run:
        """Start a conversation, or follow up on the one in `log`."""
        check_question(question)
        log = log or Log.create(self.folder)
        message = UserMessage(
            text=question,
            attachments=await self.attach(attachments, log),
            today=datetime.now(self.zone).date(),
            output_schema=output.model_json_schema() if output else None,
        )

        def add_question() -> None:
            close_open_calls(log, "The user moved on before this call ran.", if_started=INTERRUPTED)
            log.append(message)

        return await self._run(log, add_question, output)

    def stream(self, question: str, log: Log | None = None, **options: Any) -> AsyncGenerator[Event | Delta]:
        """As `ask`, but yield each event and each piece of text. Closing the stream stops the run."""
        log = log or Log.create(self.folder)
        return follow(log, lambda: self.ask(question, log, **options))

    async def resume(
        self, log: Log, *, output: type[BaseModel] | None = None, at_limit: Stopped | None = None
    ) -> Run:
        """Go on after a limit, a stop, a crash or a fork.

        A log cannot hold a Python class, so give `output` again if the question had one. The same goes for
        `decide`. `loop.run` explains `at_limit`.
        """

        def check_for_question() -> None:
            if not history.of_type(UserMessage, log.events):
                raise ValueError("This conversation has no question yet. Ask one.")

        return await self._run(log, check_for_question, output, at_limit)

    async def decide(
        self, log: Log, call_id: str, granted: bool, note: str = "", *, output: type[BaseModel] | None = None
    ) -> Run:
        """Approve or deny a waiting call, and go on. The model receives the note of a denial."""

        def add_approval() -> None:
            if call_id not in [pending.call_id for pending in history.awaiting_approval(log.events)]:
                raise ValueError("That call is not waiting for approval.")
            reply, _ = history.find_call(log.events, call_id)
            log.append(Approval(call_id=call_id, granted=granted, note=note), reply.scope)

        return await self._run(log, add_approval, output)

    def ask_sync(self, question: str, log: Log | None = None, **options: Any) -> Run:
        return run_sync(self.ask(question, log, **options))

    def resume_sync(self, log: Log, **options: Any) -> Run:
        return run_sync(self.resume(log, **options))

    def decide_sync(self, log: Log, call_id: str, granted: bool, note: str = "", **options: Any) -> Run:
        return run_sync(self.decide(log, call_id, granted, note, **options))

    async def attach(self, files: Attachments, log: Log | None = None) -> tuple[Attachment, ...]:
        """Hand the files to the tools that read them, and return their records for the log."""
        tools = self.all_tools.values()
        model = self.providers[0]
        with in_conversation(tools, log.events if log else ()):
            attachments = await attach_all(files, tools, model)
        # A file's text in the question confuses a small model, so that one reads each file with a call.
        readers = {} if model.small else self.tools
        return without_unsent_texts(attachments, readers, model.fit_limits(self.limits))

    async def _run(
        self,
        log: Log,
        begin: Callable[[], None],
        output: type[BaseModel] | None,
        at_limit: Stopped | None = None,
    ) -> Run:
        """Lock the log, call `begin` to add to it, and run the loop."""
        job = Job(
            log=log,
            providers=self.providers,
            tools=self.tools,
            system=self.system,
            chosen_limits=self.limits,
            approve_all=self.approve_all,
            sampling=self.sampling,
            reviewer=self.reviewer,
            output=output,
            all_tools=self.all_tools,
        )
        with log.writing():
            log.keys = known_keys(provider.key for provider in self.providers)
            with suppress(Unsaved):  # the loop will meet the same full disk, and report it
                begin()
            try:
                with in_conversation(self.all_tools.values(), log.events):
                    ending = await loop.run(job, at_limit)
            finally:
                log.keys = set()
                export_run(log)  # to OpenTelemetry, if that is set up
                await log.sync()

        answer = history.best_answer(job.events)
        text = answer.text if answer else ""
        parsed = parse_output(output, text) if output and not schema_error(output, text) else None
        return Run(text, ending.reason, ending.detail, ending.pending, log, parsed)


def make_providers(models: Iterable[str | Provider]) -> list[Provider]:
    """A provider for each model, such as "gemini:ID", without duplicates."""
    by_spec: dict[str, Provider] = {}
    for model in models:
        provider = provider_for(model) if isinstance(model, str) else model
        by_spec.setdefault(provider.spec, provider)
    return list(by_spec.values())


def make_tools(
    functions: Iterable[Tool | Callable[..., Any]], specialists: Sequence[Specialist], gated: set[str]
) -> dict[str, Tool]:
    """The tools by name, with `delegate` and `read_more`. A tool replaces an earlier one of its name."""
    tools = {tool.name: tool for tool in map(Tool.of, functions)}
    gated = gated | {name for name, tool in tools.items() if tool.gated}
    if specialists:
        tools[DELEGATE] = delegate_tool(specialists, gated)
    if unknown := gated - set(tools) - set(tools_of_specialists(specialists)):
        raise ValueError(f"There is no tool named {', '.join(sorted(unknown))} to gate.")
    if tools:
        tools.setdefault(READ_MORE, read_more_tool())
    for name in gated & set(tools):
        tools[name] = Tool.of(tools[name], gated=True)
    return tools


def tools_of_specialists(specialists: Sequence[Specialist]) -> dict[str, Tool]:
    tools = [Tool.of(function) for specialist in specialists for function in specialist.tools]
    return {tool.name: tool for tool in tools}


def check_question(question: str, max_chars: int = MAX_QUESTION_CHARS) -> None:
    if not question.strip():
        raise ValueError("The question is empty. Type one first.")
    check_length(question, max_chars, "question")


def check_length(text: str, max_chars: int, what: str = "text") -> None:
    if len(text) > max_chars:
        raise ValueError(f"The {what} has {len(text):,} characters, and the limit is {max_chars:,}.")
