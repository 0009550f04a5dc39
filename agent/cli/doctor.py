"""`glassloop doctor`: trying each part of the set-up, and saying what to do about any that fails."""

import asyncio
import sys
from collections.abc import Awaitable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from .. import history
from ..events import Call, Json, Retry, ToolResult
from ..log.redaction import redact
from ..model import Fault
from ..providers import local, provider_for, vendor_of
from ..providers.vendors import EMBEDDED_SPEC, known_keys
from ..tool import Tool
from ..tool_calls import execute
from ..wiring.config import OwnerConfig, UserSettings
from ..wiring.workspace import Workspace, data_home
from .terminal import console, escape_controls

SECONDS = 25
LOCAL_SECONDS = 180
QUESTION = "What is 45678 * 12345? Use a tool."
COLOURS = {"ok": "green", "untried": "yellow", "FAILED": "red"}


class Untried(Exception):
    """Nothing was found wrong, but nothing was shown to work."""


async def run_checks(config: OwnerConfig) -> bool:
    """Print a line for each check, and return whether none failed. They work in a temporary folder."""
    spec = config.spec(UserSettings())
    with TemporaryDirectory() as scratch:
        workspace = Workspace(Path(scratch))
        tools = config.all_tools(workspace)
        checks = {
            "data folder": check_data_folder(),
            "memory": check_memory(spec),  # before the model is loaded into it
            "key": check_key(spec),
            "model": check_model(config, workspace),
        }
        for title, (name, arguments) in config.built_ins.trials.items():
            checks[title] = check_tool(tools[name], arguments)
        outcomes = await asyncio.gather(*map(outcome_of, checks.values()))
    for title, (outcome, detail) in zip(checks, outcomes, strict=True):
        line = f"{outcome:<9}{title:<13}{redact(detail, known_keys())}"
        console(sys.stdout).print(escape_controls(line), style=COLOURS[outcome])
    return all(outcome != "FAILED" for outcome, _ in outcomes)


async def outcome_of(check: Awaitable[str]) -> tuple[str, str]:
    """One of the keys of `COLOURS`, and a sentence."""
    try:
        return "ok", await check
    except Untried as reason:
        return "untried", str(reason)
    except Fault as fault:
        return "FAILED", fault.with_advice
    except ValueError as error:
        return "FAILED", str(error)


async def check_data_folder() -> str:
    try:
        data_home().mkdir(parents=True, exist_ok=True)
        with TemporaryFile(dir=data_home(), buffering=0) as file:
            file.write(bytes(100_000))
    except OSError as error:
        advice = "Free some space, or set GLASSLOOP_HOME to another folder."
        raise ValueError(f"{data_home()} cannot be written ({error.strerror}). {advice}") from None
    return str(data_home())


async def check_key(spec: str) -> str:
    if vendor_of(spec) == "local":
        return f"{spec} needs none."
    provider = provider_for(spec)  # importing an SDK can be slow, which is not the network's fault
    try:
        async with asyncio.timeout(SECONDS):
            offered = await provider.models()
    except TimeoutError:
        raise ValueError("The service did not answer. Check the network, and any proxy.") from None
    if not offered:
        raise Untried("This service lists no models, so only the round trip tries the key.")
    return f"Accepted, with {len(offered)} models on offer."


async def check_model(config: OwnerConfig, workspace: Workspace) -> str:
    spec = config.spec(UserSettings())
    if vendor_of(spec) == "local" and not local.is_downloaded(spec):
        raise Untried(f"{spec} is not downloaded yet. Ask a question to fetch it, or set GEMINI_API_KEY.")
    seconds = LOCAL_SECONDS if vendor_of(spec) == "local" else SECONDS
    limits = config.limits.model_copy(update={"seconds": seconds, "steps": 4})
    config = replace(config, limits=limits, approve_all=False, review=False)
    run = await config.agent(workspace, UserSettings(), fallbacks=[]).ask(QUESTION)
    if run.reason != "answered":
        retries = [retry.message for retry in history.of_type(Retry, run.log.events)]
        last_error = retries[-1] if retries else ""
        raise ValueError(f"{spec} did not answer. {last_error} {run.detail}")
    if not history.of_type(ToolResult, run.log.events):
        raise ValueError(f"{spec} answered without calling a tool. Pick another model, or try react:{spec}.")
    return f"{spec} called a tool, and answered."


async def check_tool(tool: Tool, arguments: Json) -> str:
    result = await execute(tool, Call(name=tool.name, arguments=arguments), SECONDS)
    assert isinstance(result, ToolResult)
    if result.status != "ok":
        needs_network = not tool.checkable
        advice = "Check the network." if needs_network else "Check that requirements.txt is installed."
        raise ValueError(f"{tool.name}: {result.text[:400]} {advice}")
    return f"{tool.name} works."


async def check_memory(spec: str) -> str:
    if spec == EMBEDDED_SPEC:
        local.check_memory(spec.removeprefix("local:"))
        return local.describe_memory()
    return f"{local.describe_memory()} It is not the model in use."
