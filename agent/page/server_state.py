"""What the server holds while it runs. All visitors share one `ServerState`."""

from dataclasses import dataclass, field
from pathlib import Path

from ..agent import MAX_QUESTION_CHARS
from ..wiring.config import OwnerConfig, UserSettings
from .hosting.fairness import VisitorQueues
from .hosting.quotas import Quotas
from .hosting.review_workers import ReviewWorkers
from .hosting.running_tasks import RunningTasks
from .storage.open_logs import OpenLogs
from .storage.share_links import ShareLinks

MAX_REQUEST_BYTES = 20_000_000
MAX_OWNER_UPLOAD_BYTES = 1_000_000_000


@dataclass
class ServerState:
    config: OwnerConfig
    home: Path  # the data folder
    quotas: Quotas | None = None  # only a public page has quotas
    is_on_space: bool = False  # a Hugging Face Space empties its disk when it restarts
    open_logs: OpenLogs = field(default_factory=OpenLogs)
    running_tasks: RunningTasks = field(default_factory=RunningTasks)
    queues: VisitorQueues = field(default_factory=VisitorQueues)
    review_workers: ReviewWorkers = field(default_factory=ReviewWorkers)

    @property
    def is_public(self) -> bool:
        return self.quotas is not None

    @property
    def keep_days(self) -> float | None:
        """How long unchanged data is kept. It is None on a private page, which keeps everything."""
        return self.quotas.rules.keep_days if self.quotas else None

    @property
    def share_links(self) -> ShareLinks:
        return ShareLinks(self.home, self.keep_days)

    @property
    def max_question_chars(self) -> int:
        return self.quotas.rules.question_chars if self.quotas else MAX_QUESTION_CHARS

    @property
    def max_upload_bytes(self) -> int:
        return MAX_REQUEST_BYTES if self.is_public else MAX_OWNER_UPLOAD_BYTES

    @property
    def max_import_bytes(self) -> int:
        """The size limit for an imported log. Any log that a visitor could store here can be imported."""
        if self.quotas:
            return max(self.max_upload_bytes, self.quotas.rules.max_stored_bytes)
        return self.max_upload_bytes

    def offered_models(self) -> list[str]:
        """Return the owner's model, followed by its fallbacks."""
        defaults = UserSettings()
        return [self.config.spec(defaults), *self.config.fallbacks(defaults)]
