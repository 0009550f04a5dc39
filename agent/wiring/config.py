"""From what the owner configured and what a user chose, to an `Agent`. The page and the terminal share it."""

import asyncio
import inspect
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import wraps
from pathlib import Path
from typing import Any, Protocol, TypeVar
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ValidationError

from ..agent import Agent
from ..delegate import Specialist
from ..events import Event, Json, Limits
from ..log.own_files import ConversationFiles
from ..model import Sampling
from ..prompt import SYSTEM
from ..providers import default_spec, provider_for, vendor_of
from ..providers.vendors import DEFAULT_GEMINI_SPEC
from ..threads import background_loop
from ..tool import DELEGATE, Tool
from .workspace import Workspace

Model = TypeVar("Model", bound=BaseModel)
# A free key's daily quota is counted for each model, so a second model doubles it.
GEMINI_FALLBACK = "gemini:gemini-3.1-flash-lite"


class MemoryStore(Protocol):
    """What the page needs from the memory tools, to list and delete facts."""

    def facts(self) -> Sequence[Any]: ...
    def delete(self, fact_id: Any, /) -> Any: ...


@dataclass(frozen=True)
class BuiltIns:
    """What app.py supplies, since agent/ knows no tool."""

    # From a workspace, the --files folder, a time zone and a conversation's own files to the tools.
    tools: Callable[[Workspace, Path | None, str, ConversationFiles], list[Tool]]
    delete_parsed: Callable[[Workspace, Path], None]  # deletes what the tools have cached from a file
    file_readers: Collection[str]  # offered only when there are files to read
    for_small_models: Collection[str]  # the tools that are on by default for a local model
    specialists: Sequence[tuple[Specialist, Sequence[str]]]  # each with the names of the tools it may use
    memory: Callable[[Path], MemoryStore]
    warm_up: Callable[[], None]
    # Takes a visitor's name and address. This context's heavy work then counts towards their share.
    work_for: Callable[[str, str], None]
    examples: Sequence[tuple[str, Path | None]] = ()  # questions for a new user, some with a file
    trials: Mapping[str, tuple[str, Json]] = field(default_factory=dict)  # `doctor`'s calls, by title


@dataclass(frozen=True)
class UserSettings:
    """A user's settings. None means the default."""

    model: str | None = None
    keys: Mapping[str, str] = field(default_factory=dict, repr=False)
    system: str = SYSTEM
    tools: Collection[str] | None = None
    gated: Collection[str] = ()
    review: bool | None = None
    sampling: Sampling = field(default_factory=Sampling)
    zone: str = ""  # an IANA name, as a browser gives it


@dataclass(frozen=True)
class OwnerConfig:
    """The options of whoever started the program. They hold for every user."""

    built_ins: BuiltIns
    model: str | None = None
    folder: Path | None = None
    own_tools: Sequence[Tool] = ()
    limits: Limits = field(default_factory=Limits)
    approve_all: bool = False
    review: bool = True

    def all_tools(
        self, workspace: Workspace, files: ConversationFiles | None = None, zone: str = ""
    ) -> dict[str, Tool]:
        """The tools of a conversation that has `files`, or else of a new one."""
        if files is None:
            files = ConversationFiles(workspace.files)

        def has_files() -> bool:
            return bool(self.folder or files)

        built_in = [
            replace(tool, when=has_files) if tool.name in self.built_ins.file_readers else tool
            for tool in self.built_ins.tools(workspace, self.folder, zone, files)
        ]
        own = [replace(tool, function=on_background_loop(tool.function)) for tool in self.own_tools]
        return {tool.name: tool for tool in [*built_in, *own]}

    def tools_after(self, workspace: Workspace, events: Sequence[Event]) -> dict[str, Tool]:
        """The tools of the conversation that has these events."""
        return self.all_tools(workspace, ConversationFiles(workspace.files, events))

    def delete_file(self, workspace: Workspace, path: Path) -> None:
        """Delete a stored file, with the text and the tables that were parsed from it."""
        workspace.files.delete(path)
        self.built_ins.delete_parsed(workspace, path)

    def tool_names(self, workspace: Workspace, spec: str | None = None) -> list[str]:
        """Every tool that can be switched on or, given a model, those that are on by default."""
        names = [*self.all_tools(workspace), DELEGATE]
        if spec is None or vendor_of(spec) != "local":
            return list(dict.fromkeys(names))
        own = {tool.name for tool in self.own_tools}
        return [name for name in names if name in own or name in self.built_ins.for_small_models]

    def spec(self, settings: UserSettings) -> str:
        return (settings.model or self.model or default_spec(settings.keys)).strip()

    def fallbacks(self, settings: UserSettings) -> list[str]:
        """The owner's list if there is one. Otherwise only the default model has a fallback."""
        listed = os.environ.get("GLASSLOOP_FALLBACK")
        if listed is not None:
            return [spec.strip() for spec in listed.split(",") if spec.strip()]
        named = settings.model or self.model or os.environ.get("GLASSLOOP_MODEL")
        return [GEMINI_FALLBACK] if self.spec(settings) == DEFAULT_GEMINI_SPEC and not named else []

    def agent(
        self,
        workspace: Workspace,
        settings: UserSettings,
        fallbacks: Sequence[str] | None = None,
        *,
        files: ConversationFiles | None = None,
        expects_files: bool = False,
    ) -> Agent:
        """An agent for the one conversation that has `files`, or else for a new one.

        `expects_files` says that its next question comes with attachments.
        """
        spec = self.spec(settings)
        wanted = set(self.tool_names(workspace, spec) if settings.tools is None else settings.tools)
        all_tools = self.all_tools(workspace, files, settings.zone)
        tools = {name: tool for name, tool in all_tools.items() if name in wanted}
        team = self.team(tools, expects_files) if DELEGATE in wanted and DELEGATE not in tools else []
        fallbacks = self.fallbacks(settings) if fallbacks is None else fallbacks
        return Agent(
            provider_for(spec, settings.keys),
            tools.values(),
            limits=self.limits,
            system=settings.system.strip() or SYSTEM,
            fallbacks=[provider_for(fallback, settings.keys) for fallback in fallbacks],
            specialists=team,
            gated=[name for name in settings.gated if name in tools or (name == DELEGATE and team)],
            approve_all=self.approve_all,
            folder=workspace.conversations,
            review=self.review if settings.review is None else settings.review,
            zone=zone_named(settings.zone),
            **dict(settings.sampling),
        )

    def team(self, tools: Mapping[str, Tool], expects_files: bool) -> list[Specialist]:
        """A specialist is on the team when its main tool, the first, is switched on and has a use."""
        team = []
        for specialist, names in self.built_ins.specialists:
            main_tool = tools.get(names[0])
            if main_tool and (expects_files or main_tool.when is None or main_tool.when()):
                team.append(replace(specialist, tools=[tools[name] for name in names if name in tools]))
        return team


def on_background_loop(function: Callable[..., Any]) -> Callable[..., Any]:
    """Run a user's async tool on an event loop for its own module, so that it cannot block the server's."""
    if not inspect.iscoroutinefunction(function):
        return function

    @wraps(function)
    async def run_elsewhere(**arguments: Any) -> Any:
        loop = background_loop(function.__module__)
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(function(**arguments), loop))

    return run_elsewhere


def zone_named(name: str) -> ZoneInfo | None:
    with suppress(ValueError, LookupError, OSError):
        return ZoneInfo(name)
    return None


LIMIT_VARIABLES = {
    "steps": "GLASSLOOP_MAX_STEPS",
    "tokens": "GLASSLOOP_MAX_TOKENS",
    "seconds": "GLASSLOOP_MAX_SECONDS",
    "tool_seconds": "GLASSLOOP_TOOL_TIMEOUT",
    "stall_seconds": "GLASSLOOP_STALL_SECONDS",
    "context_tokens": "GLASSLOOP_CONTEXT_TOKENS",
    "result_chars": "GLASSLOOP_RESULT_CHARS",
}


def read_limits(**given: float | None) -> Limits:
    """Limits from the command line, else from the environment, else the defaults."""
    return from_environment(Limits, LIMIT_VARIABLES, given)


class Switches(BaseModel):
    review: bool = True


def from_environment(kind: type[Model], variables: Mapping[str, str], given: Json | None = None) -> Model:
    """A field is read from GLASSLOOP_ and its own name, unless `variables` gives another."""
    names = {field: variables.get(field, f"GLASSLOOP_{field.upper()}") for field in kind.model_fields}
    values = {field: os.environ[name] for field, name in names.items() if os.environ.get(name)}
    try:
        return kind.model_validate(values | {field: v for field, v in (given or {}).items() if v is not None})
    except ValidationError as error:
        flaw = error.errors()[0]
        raise ValueError(f"{names[str(flaw['loc'][0])]} is wrong: {flaw['msg']}.") from None
