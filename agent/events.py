"""The events. A conversation is a header and a list of these, and all else is worked out from that list.

A question that needs one tool leaves these events in the log:

    UserMessage, Started, Request, Reply (with a call), ToolStarted, ToolResult, Request, Reply, Stopped

The code uses these terms, and docs/glossary.md has the rest:

- A *step* is one request to the model, its reply, and the results of that reply's calls.
- A *run* is all that happens from `Started` to `Stopped`.
- A *turn* is a question and all that follows until the next. It has several runs if it paused on the way.
- A *specialist* is a second agent that the main agent hands a task to. Both write to the same log, and an
  event's *scope* says whose it is.
- A *fork* is a copy of a conversation in which a person has `edited` one event, to see what would follow.
- The *page* is the web interface, and the *trace* is its list of these events, beside the answer.
"""

import json
import secrets
from datetime import UTC, date, datetime
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, NonNegativeInt, PositiveFloat, PositiveInt

from .results.description import Picture
from .results.verdicts import Evidence
from .splice import Splice

Json = dict[str, Any]
Count = Annotated[int, Field(ge=0, lt=10**15)]  # JavaScript's integers are exact only to about this size
Status = Literal["ok", "error", "denied", "cancelled", "interrupted"]
Reason = Literal["answered", "approval", "cancelled", "steps", "tokens", "time", "stuck", "error"]
# Why a request is made: for the next step, for a summary of older steps, or for the best answer at a limit.
Purpose = Literal["step", "summary", "wrap_up"]


def now() -> datetime:
    return datetime.now(UTC)


class Record(BaseModel):
    """Data that is validated when it is made, cannot be changed, and can be written as JSON."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Limits(Record):
    """What one run may spend, its specialists included."""

    model_config = ConfigDict(extra="forbid")

    steps: PositiveInt = 20
    tokens: PositiveInt | None = None
    seconds: PositiveFloat = 600
    tool_seconds: PositiveFloat = 60
    stall_seconds: PositiveFloat = 60  # silence from the model before a request is sent again
    # Unless these two are set, they follow the model's context window; see `Provider.fit_limits`.
    context_tokens: Annotated[Count, Field(gt=0)] = 64_000  # past this, earlier steps are summarised
    result_chars: PositiveInt = 6_000  # how much of one result the model sees at a time


class Usage(Record):
    """Token counts. `cached` is a part of `input`, and `thinking` a part of `output`."""

    input: Count = 0
    output: Count = 0
    thinking: Count = 0
    cached: Count = 0


class Call(Record):
    """The model's instruction to run one tool."""

    id: str = Field(default_factory=lambda: f"call_{secrets.token_hex(4)}")
    name: str
    arguments: Json = {}
    vendor_id: str | None = None  # the vendor's own id for the call, which may not be unique
    problem: str | None = None  # why the arguments could not be read; such a call is never run
    edited: bool = False  # a person changed it in a fork

    @cached_property
    def inputs(self) -> Json:
        """The arguments without `reasoning`, an extra one in which the model says why it makes the call."""
        return {name: value for name, value in self.arguments.items() if name != "reasoning"}


class Pending(Record):
    """A call that waits for a person's approval."""

    call_id: str
    why: str
    preview: str = ""


class Origin(Record):
    """Where a fork left its parent: the two logs agree on every event before `seq`."""

    id: str
    seq: NonNegativeInt


class Header(Record):
    type: Literal["conversation"] = "conversation"
    format: Literal[1, 2] = 2  # log/migration.py brings an older log up to date
    id: str = Field(default_factory=lambda: secrets.token_hex(8))
    created: AwareDatetime = Field(default_factory=now)
    parent: Origin | None = None


class BaseEvent(Record):
    type: str
    seq: int = 0  # the event's position in the log
    at: AwareDatetime = Field(default_factory=now)
    # None for the main agent. For a specialist, it is the id of the call that handed it its task.
    scope: str | None = None


class StoredFile(Record):
    """One version of a file that belongs to the conversation."""

    name: str  # what the model calls it
    id: str  # where it is among the user's stored files; see log/file_store.py
    size: Count | None = None  # in bytes


class Reading(Record):
    """A short attachment's text. glassloop itself called the tool, before the model was asked."""

    call: Call
    result: "ToolResult"


class Attachment(Record):
    name: str
    kind: str
    size: Count  # in bytes
    note: str = ""  # what a tool that can read it says it holds
    image: Picture | None = None
    file: StoredFile | None = None  # None if no copy was stored
    reading: Reading | None = None  # if its text goes with the question


class UserMessage(BaseEvent):
    """A question from the user, or a specialist's task."""

    type: Literal["user_message"] = "user_message"
    text: str
    edited: bool = False
    attachments: tuple[Attachment, ...] = ()
    today: date | None = None  # the date where the user is
    output_schema: Json | None = None  # the JSON schema that the answer must fit

    @property
    def pictures(self) -> list[str]:
        return [attachment.image for attachment in self.attachments if attachment.image]

    @property
    def readings(self) -> list[Reading]:
        return [attachment.reading for attachment in self.attachments if attachment.reading]


class Started(BaseEvent):
    """A run begins."""

    type: Literal["started"] = "started"
    model: str
    limits: Limits = Limits()


class Request(BaseEvent):
    """The JSON that is about to be sent to the model."""

    type: Literal["request"] = "request"
    model: str
    purpose: Purpose = "step"
    resent: bool = False  # it repeats the last request, in another form or to another model
    splice: Splice  # the body, as its difference from the last request's
    sizes: dict[str, int] = {}  # in characters: what the prompt, the tools, the turns and the results take

    @property
    def begins_step(self) -> bool:
        return self.purpose == "step" and not self.resent


class Retry(BaseEvent):
    """A request failed, and will be sent again."""

    type: Literal["retry"] = "retry"
    attempt: int
    status: int | None
    message: str
    wait_s: float
    raw: str = ""  # the service's own error text
    next_model: str | None = None  # the fallback that takes over
    limits: Limits | None = None  # the run's limits, fitted to that fallback
    drop_native: bool = False  # the vendor refused an earlier `Reply.native`, so none is sent again

    def seconds_waited(self, request_end: datetime) -> float:
        """`wait_s` is the plan. The wait is shorter if the run was stopped during it."""
        return min(self.wait_s, (request_end - self.at).total_seconds())


class Citation(Record):
    """The model wrote a label such as [^3] at this place in its reply, to say where a claim comes from."""

    offset: NonNegativeInt
    label: NonNegativeInt


class Reply(BaseEvent):
    """What the model sent back: text, calls to tools, or both."""

    type: Literal["reply"] = "reply"
    text: str = ""
    citations: tuple[Citation, ...] = ()  # `text` itself has no labels in it
    thinking: str = ""
    calls: tuple[Call, ...] = ()
    finish: Literal["stop", "length"] = "stop"
    usage: Usage = Usage()
    model: str = ""
    # The reply in the vendor's own format. Vendors put a signature on a model's thinking and calls, and
    # require them to be sent back unchanged, and only to the model that wrote them.
    native: Any = None
    purpose: Purpose = "step"
    first_token_s: float | None = None

    @property
    def is_for_user(self) -> bool:
        """Whether the user reads it. A specialist's reply and a summary are only for the model."""
        return self.scope is None and self.purpose != "summary"

    @property
    def is_answer(self) -> bool:
        return self.is_for_user and not self.calls


class Approval(BaseEvent):
    """A person approved or denied a call."""

    type: Literal["approval"] = "approval"
    call_id: str
    granted: bool
    note: str = ""


class ToolStarted(BaseEvent):
    """A tool is about to run."""

    type: Literal["tool_started"] = "tool_started"
    call_id: str
    private: bool = False  # the tool reads the user's own data
    repeatable: bool = False  # the tool may be run again after a crash


class ToolResult(BaseEvent):
    """What a call returned, or why it did not."""

    type: Literal["tool_result"] = "tool_result"
    call_id: str
    status: Status
    output: Any
    display: Json | None = None  # for people only, such as a plot's picture
    description: Json | None = None  # how to show and cite it; see results/description.py
    files: tuple[StoredFile, ...] = ()  # those that the call added to the conversation
    cut: str = ""  # a notice for the model, if the output was too long to keep whole
    first_label: PositiveInt | None = None  # set only in a fork, to keep the labels that the result had
    edited: bool = False

    @cached_property
    def text(self) -> str:
        """The output as a model reads it."""
        text = self.output if isinstance(self.output, str) else json.dumps(self.output, ensure_ascii=False)
        return text + self.cut


class Summary(BaseEvent):
    """Notes that the model sees in place of every event before the one numbered `keep_from`."""

    type: Literal["summary"] = "summary"
    text: str
    keep_from: int


class Review(BaseEvent, Evidence):
    """The check of the answer before it. `Evidence` adds the fields that hold a verdict for each figure."""

    type: Literal["review"] = "review"
    feedback: str = ""  # what the model was told, if the answer was sent back


class Stopped(BaseEvent):
    """A run ends."""

    type: Literal["stopped"] = "stopped"
    reason: Reason
    detail: str = ""
    raw: str = ""  # the service's own error text
    outage: bool = False  # the service or the key is at fault, so any other question would fail too
    refused: bool = False  # the model would not take what it was sent: blocked, or too long
    pending: tuple[Pending, ...] = ()
    partial: str = ""  # the text of a reply that was still being written


Reading.model_rebuild()  # it names `ToolResult`, which is defined after it

Event = Annotated[
    UserMessage
    | Started
    | Request
    | Retry
    | Reply
    | Approval
    | ToolStarted
    | ToolResult
    | Summary
    | Review
    | Stopped,
    Field(discriminator="type"),
]
