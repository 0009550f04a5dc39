"""The vocabulary. A conversation is a header and a list of these events; all else is computed from them."""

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
Count = Annotated[int, Field(ge=0, lt=10**15)]  # a browser's numbers are exact only so far
Status = Literal["ok", "error", "denied", "cancelled", "interrupted"]
Reason = Literal["answered", "approval", "cancelled", "steps", "tokens", "time", "stuck", "error"]
# A step belongs to the conversation. The other two are side requests that the model does not see again.
Purpose = Literal["step", "summary", "wrap_up"]


def now() -> datetime:
    return datetime.now(UTC)


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Limits(Record):
    """What one run may spend, its specialists included."""

    model_config = ConfigDict(extra="forbid")

    steps: PositiveInt = 20
    tokens: PositiveInt | None = None
    seconds: PositiveFloat = 600
    tool_seconds: PositiveFloat = 60
    stall_seconds: PositiveFloat = 60  # silence from the model before a request is sent again
    context_tokens: Annotated[Count, Field(gt=0)] = 64_000  # past this, older turns are summarised
    result_chars: PositiveInt = 6_000  # how much of one result the model sees at a time


class Usage(Record):
    """Token counts. `cached` is a part of `input`, and `thinking` a part of `output`."""

    input: Count = 0
    output: Count = 0
    thinking: Count = 0
    cached: Count = 0


class Call(Record):
    id: str = Field(default_factory=lambda: f"call_{secrets.token_hex(4)}")
    name: str
    arguments: Json = {}
    vendor_id: str | None = None
    problem: str | None = None  # why the arguments could not be read; such a call is never run
    edited: bool = False

    @cached_property
    def inputs(self) -> Json:
        """The arguments without the model's `reasoning`."""
        return {name: value for name, value in self.arguments.items() if name != "reasoning"}


class Pending(Record):
    """A call that waits for a person."""

    call_id: str
    why: str
    preview: str = ""


class Origin(Record):
    """Where a fork left its parent: the two logs agree on every event before `seq`."""

    id: str
    seq: NonNegativeInt


class Header(Record):
    type: Literal["conversation"] = "conversation"
    format: Literal[1, 2] = 2  # the one that it began in; each only adds to the one before
    id: str = Field(default_factory=lambda: secrets.token_hex(8))
    created: AwareDatetime = Field(default_factory=now)
    parent: Origin | None = None


class BaseEvent(Record):
    type: str
    seq: int = 0
    at: AwareDatetime = Field(default_factory=now)
    scope: str | None = None  # for a specialist, the id of the call that it is working on


class Attachment(Record):
    name: str
    kind: str
    size: Count  # in bytes
    note: str = ""  # what it holds, in the words of a tool that can read it
    image: Picture | None = None


class UserMessage(BaseEvent):
    type: Literal["user_message"] = "user_message"
    text: str
    edited: bool = False
    attachments: tuple[Attachment, ...] = ()
    today: date | None = None  # where the user is
    output_schema: Json | None = None  # which the answer must fit

    @property
    def pictures(self) -> list[str]:
        return [attachment.image for attachment in self.attachments if attachment.image]


class Started(BaseEvent):
    type: Literal["started"] = "started"
    model: str
    limits: Limits = Limits()


class Request(BaseEvent):
    type: Literal["request"] = "request"
    model: str
    purpose: Purpose = "step"
    resent: bool = False  # the step before, in another form or to another model
    splice: Splice
    sizes: dict[str, int] = {}  # in characters: what the prompt, the tools, the turns and the results take

    @property
    def is_step(self) -> bool:
        return self.purpose == "step" and not self.resent


class Retry(BaseEvent):
    type: Literal["retry"] = "retry"
    attempt: int
    status: int | None
    message: str
    wait_s: float
    raw: str = ""
    next_model: str | None = None
    drop_native: bool = False  # the vendor refused its own earlier parts, so they are not sent again


class Reply(BaseEvent):
    type: Literal["reply"] = "reply"
    text: str = ""
    thinking: str = ""
    calls: tuple[Call, ...] = ()
    finish: Literal["stop", "length"] = "stop"
    usage: Usage = Usage()
    model: str = ""
    native: Any = None  # the vendor's own parts; they go back only to the model that made them
    purpose: Purpose = "step"
    first_token_s: float | None = None

    @cached_property
    def size(self) -> int:
        return len(self.text) + sum(len(str(call.arguments)) for call in self.calls)

    @property
    def is_for_user(self) -> bool:
        """Whether it speaks to the user, which a specialist's reply and a summary do not."""
        return self.scope is None and self.purpose != "summary"

    @property
    def is_answer(self) -> bool:
        return self.is_for_user and not self.calls


class Approval(BaseEvent):
    type: Literal["approval"] = "approval"
    call_id: str
    granted: bool
    note: str = ""


class ToolStarted(BaseEvent):
    type: Literal["tool_started"] = "tool_started"
    call_id: str
    private: bool = False  # the tool reads the user's own data
    repeatable: bool = False


class ToolResult(BaseEvent):
    type: Literal["tool_result"] = "tool_result"
    call_id: str
    status: Status
    output: Any
    display: Json | None = None  # for people only, such as a plot's picture
    description: Json | None = None  # see describing.py; format 1 has none
    cut: str = ""  # says what was left out, of JSON that was too long to keep
    edited: bool = False

    @cached_property
    def text(self) -> str:
        """The output as a model reads it."""
        text = self.output if isinstance(self.output, str) else json.dumps(self.output, ensure_ascii=False)
        return text + self.cut


class Summary(BaseEvent):
    type: Literal["summary"] = "summary"
    text: str
    keep_from: int


class Review(BaseEvent, Evidence):
    """The verdicts on the answer before it."""

    type: Literal["review"] = "review"
    feedback: str = ""  # what the model was told, if the answer was sent back


class Stopped(BaseEvent):
    type: Literal["stopped"] = "stopped"
    reason: Reason
    detail: str = ""
    raw: str = ""  # the service's own words, when it refused
    outage: bool = False  # the error lay with the service or the key: any other question would meet it too
    refused: bool = False  # the model would not take what it was sent: blocked, or too long
    pending: tuple[Pending, ...] = ()
    partial: str = ""  # the words of a reply that was still being written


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
