"""What the loop needs from a model. Each vendor's side of this lives in providers/."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Callable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from .events import Call, Json, Record, Reply, ToolResult
from .results.reading import pictures_for_model
from .tool import Tool


@dataclass(frozen=True)
class Question:
    text: str
    pictures: Sequence[str] = ()  # as data URIs


@dataclass(frozen=True)
class Outcome:
    call: Call
    result: ToolResult
    text: str  # the part of the result that the model sees
    note: str = ""  # the end of `text`, where the loop itself added to it

    @property
    def pictures(self) -> list[str]:
        return pictures_for_model(self.result)

    @property
    def ok(self) -> bool:
        return self.result.status == "ok"


@dataclass(frozen=True)
class Step:
    """A reply and the results of its calls, in the order they were asked for."""

    reply: Reply
    outcomes: tuple[Outcome, ...] = ()


Message = Question | Step


class Sampling(Record):
    """None leaves it to the vendor."""

    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    max_output_tokens: PositiveInt | None = None
    thinking: Literal["minimal", "low", "medium", "high"] | None = None


@dataclass(frozen=True)
class Prompt:
    system: str
    messages: Sequence[Message]
    tools: Sequence[Tool] = ()
    allow_calls: bool = True
    grammar: str | None = None  # in Lark's syntax, for a model whose output can be constrained
    sampling: Sampling = field(default_factory=Sampling)
    output_schema: Json | None = None  # the question already asks for it; a provider may enforce it too

    def sizes(self) -> dict[str, int]:
        steps = [message for message in self.messages if type(message) is Step]
        return {
            "prompt": len(self.system),
            "tools": sum(tool.size for tool in self.tools),
            "turns": sum(m.reply.size if isinstance(m, Step) else len(m.text) for m in self.messages),
            "results": sum(len(outcome.text) for step in steps for outcome in step.outcomes),
        }


@dataclass(frozen=True)
class Delta:
    """A piece of a streaming reply. An empty one only shows that the model is alive."""

    text: str = ""
    thinking: str = ""
    type: Literal["delta"] = "delta"


@dataclass
class Fault(Exception):
    """A request failed. `message` is a sentence for a person, and `raw` is what the service said."""

    message: str
    remedy: Literal[
        "wait",  # the service is busy: try again, and in the end try another model
        "repeat",  # the model's reply was unusable: try again at once
        "switch",  # this model has nothing left today: try another
        "drop_native",  # the vendor refuses its own earlier parts: send the history without them
        "summarise",  # the history does not fit the model
        "reword",  # the content is blocked: only a person can mend that
        "none",
    ] = "none"
    advice: str = ""  # the way out, told if the run ends here
    status: int | None = None
    wait_s: float | None = None
    raw: str = ""
    outage: bool = True  # False when this conversation is the cause

    @property
    def with_advice(self) -> str:
        return f"{self.message} {self.advice}".strip()


class Provider(ABC):
    """Turns a prompt into wire JSON, and sends wire JSON. The log records what passes between the two."""

    spec: str
    key = ""
    small = False  # a small model gets few tools, short descriptions and short results
    sees = False  # whether it takes pictures
    needs_fixed_tools = (
        False  # whether every tool is declared from the start, since a change would void its thinking
    )

    @abstractmethod
    def encode(self, prompt: Prompt) -> Json: ...

    @abstractmethod
    def send(self, body: Json) -> AsyncGenerator[Delta | Reply]:
        """Yield deltas and then one reply, or raise a `Fault`."""

    async def prepare(self, report: Callable[[str], None]) -> None:  # noqa: B027
        """Do slow set-up, such as a download, which no budget should pay for."""

    async def models(self) -> list[str]:
        """The specs that the vendor offers this key, at no cost. A key that it refuses is a `Fault`."""
        return []
