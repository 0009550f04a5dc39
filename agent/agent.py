"""The library's front door: a model, some tools, and `ask`."""

from collections.abc import AsyncGenerator, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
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
from .log.attachments import MAX_ATTACHMENTS, attach
from .log.following import follow
from .model import Delta, Provider, Sampling
from .prompt import SMALL_SYSTEM, SYSTEM
from .providers import default_spec, provider_for
from .review import misfit, read_output
from .telemetry.sending import export_run
from .threads import call_without_blocking, run_sync
from .tool import DELEGATE, READ_MORE, Tool
from .tool_calls import close_open_calls
from .vendors import known_keys

Attachments = Iterable[Path | str | Attachment]
MAX_QUESTION_CHARS = 100_000
# A small model has a small window, and on a CPU it pays for every token that it reads.
SMALL_LIMITS = {"context_tokens": 4_000, "result_chars": 1_500}


@dataclass(frozen=True)
class Run:
    """How a run ended. `text` is the answer or, at a limit, the best answer so far."""

    text: str
    reason: Reason
    detail: str
    pending: tuple[Pending, ...]
    log: Log
    output: Any = None  # the answer as an instance of the model that `ask` was given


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
        models = [model or default_spec(), *fallbacks]
        providers = [provider_for(m) if isinstance(m, str) else m for m in models]
        self.providers = [p for i, p in enumerate(providers) if p.spec not in [q.spec for q in providers[:i]]]
        self.tools = gather_tools(tools, specialists, set(gated))
        self.all_tools = {tool.name: tool for s in specialists for tool in map(Tool.of, s.tools)} | self.tools
        sampling = {"temperature": temperature, "max_output_tokens": max_output_tokens, "thinking": thinking}
        self.sampling = Sampling.model_validate(sampling)
        self.reviewer: Reviewer | None = receipts.review if review else None
        self.zone = zone
        self.limits = limits or Limits()
        if self.providers[0].small:
            capped = {name: min(most, getattr(self.limits, name)) for name, most in SMALL_LIMITS.items()}
            self.limits = self.limits.model_copy(update=capped)
            system = SMALL_SYSTEM if system == SYSTEM else system
        self.system = system
        self.approve_all = approve_all
        self.folder = Path(folder) if folder else None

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
            attachments=await self.attach(attachments),
            today=datetime.now(self.zone).date(),
            output_schema=output.model_json_schema() if output else None,
        )

        def add_question() -> None:
            close_open_calls(log, "The user moved on before this call ran.", started="interrupted")
            log.append(message)

        return await self._run(log, add_question, output)

    def stream(self, question: str, log: Log | None = None, **options: Any) -> AsyncGenerator[Event | Delta]:
        """As `ask`, but yields each event and each piece of text. Leaving the loop stops the run."""
        log = log or Log.create(self.folder)
        return follow(log, lambda: self.ask(question, log, **options))

    async def attach(self, files: Attachments) -> tuple[Attachment, ...]:
        if len(files := [files] if isinstance(files, str | Path) else list(files)) > MAX_ATTACHMENTS:
            raise ValueError(f"A question takes up to {MAX_ATTACHMENTS} attachments.")
        readers = self.all_tools.values(), self.providers[0]
        return tuple(
            [
                f if isinstance(f, Attachment) else await call_without_blocking(attach, Path(f), *readers)
                for f in files
            ]
        )

    async def resume(
        self, log: Log, *, output: type[BaseModel] | None = None, at_limit: Stopped | None = None
    ) -> Run:
        """Go on after a limit, a stop, a crash or a fork. `at_limit` asks only for a last answer."""

        def check() -> None:
            if not history.of_type(UserMessage, log.events):
                raise ValueError("This conversation has no question yet. Ask one.")

        return await self._run(log, check, output, at_limit)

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

    async def _run(
        self,
        log: Log,
        begin: Callable[[], None],
        output: type[BaseModel] | None,
        at_limit: Stopped | None = None,
    ) -> Run:
        job = Job(log, self.providers, self.tools, self.system, self.limits, self.approve_all)
        job = replace(
            job, sampling=self.sampling, reviewer=self.reviewer, output=output, all_tools=self.all_tools
        )
        with log.writing():
            log.keys = known_keys(provider.key for provider in self.providers)
            with suppress(Unsaved):  # the loop meets the same full disk, and reports it
                begin()
            try:
                ending = await loop.run(job, at_limit)
            finally:
                log.keys = set()
                export_run(log)
                await log.sync()
        text = answer.text if (answer := history.best_answer(job.events)) else ""
        shaped = read_output(output, text) if output and not misfit(output, text) else None
        return Run(text, ending.reason, ending.detail, ending.pending, log, shaped)


def gather_tools(
    functions: Iterable[Tool | Callable[..., Any]], specialists: Sequence[Specialist], gated: set[str]
) -> dict[str, Tool]:
    """The tools by name. A later one replaces an earlier one of the same name."""
    tools = {tool.name: tool for tool in map(Tool.of, functions)}
    gated = gated | {name for name, tool in tools.items() if tool.gated}
    if specialists:
        tools[DELEGATE] = delegate_tool(specialists, gated)
    known = {*tools, *(Tool.of(tool).name for specialist in specialists for tool in specialist.tools)}
    if unknown := gated - known:
        raise ValueError(f"There is no tool named {', '.join(sorted(unknown))} to gate.")
    if tools:
        tools.setdefault(READ_MORE, read_more_tool())
    return {name: Tool.of(tool, gated=True) if name in gated else tool for name, tool in tools.items()}


def check_question(question: str, longest: int = MAX_QUESTION_CHARS) -> None:
    if not question.strip():
        raise ValueError("The question is empty. Type one first.")
    check_length(question, longest, "question")


def check_length(text: str, longest: int, what: str = "text") -> None:
    if len(text) > longest:
        raise ValueError(f"The {what} has {len(text):,} characters, and the limit is {longest:,}.")
