"""A model in a loop with tools. The files directly in this folder are the core.

To see how a question becomes an answer, read them in this order:

1. `events.py` lists what can happen in a conversation. A conversation is a log of these events.
2. `loop.py` decides what happens next, by asking `history.py` where the log stands.
3. `prompt.py` turns the log into what the model sees, and `model_requests.py` sends it.
   `model.py` is the interface that each vendor's file in `providers/` implements.
4. `tool.py` makes a tool of a function, and `tool_calls.py` runs the calls that the model asks for.
5. `agent.py` is the class that programs use. It bundles its settings as a `Job` (`job.py`) for the loop.

The other files each add one thing: `approvals.py` asks a person first, `review.py` checks an answer,
`context.py` keeps the history short, and `delegate.py` hands work to specialists. `splice.py` stores a
request as its difference from the last, and `threads.py` runs blocking code beside the event loop.
"""

from .agent import Agent, Run
from .delegate import Specialist
from .events import Limits
from .log import Log
from .model import Provider
from .rerun.scripted import ScriptedModel
from .rerun.stand_in import ScriptError
from .tool import Tool

__all__ = ["Agent", "Limits", "Log", "Provider", "Run", "ScriptError", "ScriptedModel", "Specialist", "Tool"]
