"""A model in a loop with tools. The files directly in this folder are the core.

To see how a question becomes an answer, read them in this order:

1. `events.py` lists what can happen in a conversation, and defines the terms that the other files use.
   A conversation is a `Log` (see `log/`): a list of events, which is saved to a file as it grows.
2. `job.py` bundles the log, the model, the tools and the settings as a `Job`, which most functions take.
3. `loop.py` decides what happens next, by asking `history.py` where the log stands.
4. `prompt.py` turns the log into what the model sees, and `model_requests.py` sends it.
   `model.py` is the interface that each vendor's file in `providers/` implements.
5. `tool.py` makes a tool of a function, and `tool_calls.py` runs the calls that the model asks for.
6. `agent.py` is the class that programs use.

The other files each add one thing: `approvals.py` asks a person first, `leaks.py` notices a call that could
send private data out, `review.py` checks an answer, `context.py` keeps the history short, and `delegate.py`
hands work to specialists. `splice.py` stores a request as its difference from the last, and `threads.py`
runs blocking code beside the event loop.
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
