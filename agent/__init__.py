"""A model in a loop with tools. Start reading at loop.py."""

from .agent import Agent, Run
from .delegate import Specialist
from .events import Limits
from .log import Log
from .model import Provider
from .rerun.scripted import ScriptedModel, ScriptError
from .tool import Tool

__all__ = ["Agent", "Limits", "Log", "Provider", "Run", "ScriptError", "ScriptedModel", "Specialist", "Tool"]
