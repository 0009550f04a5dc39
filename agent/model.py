"""The interface between the loop and a model, which is the same for every vendor.

The loop hands a `Prompt` to a `Provider`, and gets back a `Reply` or a `Fault`. Each vendor has a subclass of
`Provider` in providers/.
"""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Callable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from .events import Call, Json, Limits, Record, Reply, ToolResult
from .results.reading import pictures_for_model
from .tool import Tool

# A small model has a small context window, and on a CPU every token that it reads takes time.
SMALL_MODEL_LIMITS = {"context_tokens": 4_000, "result_chars": 1_500}
CONTEXT_SHARE_OF_WINDOW = 0.6  # the rest is for the reply, and for errors in our estimate of tokens
# Every step sends the whole context again, and Gemini's free tier takes 250,000 tokens in a minute.
MAX_CONTEXT_TOKENS = 160_000
RESULT_CHARS_PER_CONTEXT_TOKEN = 1.4  # so one result may take about two fifths of the context


@dataclass(frozen=True)
class Question:
    """A message in the user's role."""

    text: str
    pictures: Sequence[str] = ()  # as data URIs


@dataclass(frozen=True)
class Outcome:
    """One call and its result."""

    call: Call
    result: ToolResult
    text: str  # the part of the result that the model sees
    note: str = ""  # the end of `text`, if the loop added a note of its own there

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
    """How the model generates text. A setting that is None has the vendor's default."""

    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    max_output_tokens: PositiveInt | None = None
    thinking: Literal["minimal", "low", "medium", "high"] | None = None


@dataclass(frozen=True)
class Prompt:
    """All that the model is sent in one request, before it is put in a vendor's format."""

    system: str
    messages: Sequence[Message]
    tools: Sequence[Tool] = ()
    allow_calls: bool = True
    grammar: str | None = None  # in Lark's syntax, for a model whose output can be constrained
    sampling: Sampling = field(default_factory=Sampling)
    output_schema: Json | None = None  # the question already asks for it; a provider may enforce it too

    def sizes(self) -> dict[str, int]:
        """How many characters each part takes, which the trace shows."""
        tools = sum(len(tool.description) + len(str(tool.schema)) for tool in self.tools)
        turns = results = 0
        for message in self.messages:
            if isinstance(message, Question):
                turns += len(message.text)
            else:
                turns += len(message.reply.text) + sum(len(str(c.arguments)) for c in message.reply.calls)
                results += sum(len(outcome.text) for outcome in message.outcomes)
        return {"prompt": len(self.system), "tools": tools, "turns": turns, "results": results}


@dataclass(frozen=True)
class Delta:
    """A piece of a streaming reply. An empty one only shows that the stream has not stalled."""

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
        "switch",  # this model's daily quota is spent, or it is retired: try another
        "drop_native",  # the vendor refuses an earlier `Reply.native`: send the history without them
        "encode_again",  # the provider has learnt that the vendor refuses an option, and now leaves it out
        "summarise",  # the history does not fit the model
        "reword",  # the content is blocked: the user must ask in other words
        "none",
    ] = "none"
    advice: str = ""  # what the user can do, which is shown if the run ends here
    status: int | None = None  # of HTTP
    wait_s: float | None = None  # how long the service asked us to wait
    raw: str = ""
    outage: bool = True  # False if this conversation is the cause, and not the service or the key

    @property
    def with_advice(self) -> str:
        return f"{self.message} {self.advice}".strip()


class Provider(ABC):
    """One model at one vendor. Encoding is apart from sending, so that the log can record what is sent."""

    spec: str  # the vendor and the model, such as "gemini:gemini-3.5-flash-lite"
    key = ""  # the API key, which the log needs to know in order to hide it
    small = False  # a small model gets few tools, short descriptions and short results
    window_tokens: int | None = None  # the size of its context window, if that is known
    sees = False  # whether it takes pictures
    needs_fixed_tools = False  # the vendor rejects earlier thinking if the list of tools changes

    @abstractmethod
    def encode(self, prompt: Prompt) -> Json:
        """The JSON body of a request, in the vendor's format."""

    @abstractmethod
    def send(self, body: Json) -> AsyncGenerator[Delta | Reply]:
        """Yield deltas and then one reply, or raise a `Fault`."""

    def fit_limits(self, limits: Limits) -> Limits:
        """Fit the limits on the context and on one result to this model, unless the user has set them."""
        chosen = limits.model_dump(exclude_unset=True)
        if self.small:
            return Limits(**(SMALL_MODEL_LIMITS | chosen))
        if self.window_tokens:
            fitted = min(int(self.window_tokens * CONTEXT_SHARE_OF_WINDOW), MAX_CONTEXT_TOKENS)
            context_tokens = chosen.setdefault("context_tokens", fitted)
            chosen.setdefault("result_chars", round(context_tokens * RESULT_CHARS_PER_CONTEXT_TOKEN))
        return Limits(**chosen)

    def for_replaying(self, saved_body: Json) -> "Provider":
        """A provider that encodes in the format of a saved request. Most vendors have only one format."""
        return self

    async def prepare(self, report: Callable[[str], None]) -> None:  # noqa: B027
        """Do slow set-up, such as a download. For the chosen model, the run's time starts after it."""

    async def models(self) -> list[str]:
        """The specs of the models that this key may use. Raises a `Fault` if the key is refused."""
        return []
