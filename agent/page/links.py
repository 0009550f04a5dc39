"""Read-only links. A link works while its token and the conversation still point at each other."""

import os
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..wiring.workspace import ID
from .refusals import Refusal

GONE = "This link has been revoked, or it has expired. Ask whoever sent it for a new one."
WITH_PRIVATE = "\nwith private results"


@dataclass(frozen=True)
class Link:
    token: str
    conversation: Path
    private: bool  # the owner chose to show what their private tools returned
    ends: float | None


@dataclass(frozen=True)
class Links:
    home: Path
    keep_days: float | None = None

    @property
    def folder(self) -> Path:
        return self.home / "links"

    def token_of(self, conversation: Path) -> str | None:
        try:
            return conversation.with_suffix(".link").read_text("utf-8")
        except FileNotFoundError:
            return None

    def of(self, conversation: Path) -> Link | None:
        return self.find(self.token_of(conversation) or "")

    def end_for(self, file: Path) -> float | None:
        return self.keep_days and file.stat().st_mtime + self.keep_days * 24 * 3600

    def make(self, conversation: Path, private: bool = False) -> Link:
        token = old.token if (old := self.of(conversation)) else secrets.token_hex(16)
        self.folder.mkdir(parents=True, exist_ok=True)
        record = conversation.relative_to(self.home).as_posix() + WITH_PRIVATE * private
        (self.folder / token).write_text(record, "utf-8")
        # It takes the conversation's age, so it promises no day on which that may have expired.
        os.utime(self.folder / token, (time.time(), conversation.stat().st_mtime))
        conversation.with_suffix(".link").write_text(token, "utf-8")
        return self.follow(token)

    def revoke(self, conversation: Path) -> None:
        if token := self.token_of(conversation):
            conversation.with_suffix(".link").unlink()
            (self.folder / token).unlink(missing_ok=True)

    def find(self, token: str) -> Link | None:
        with suppress(FileNotFoundError):
            if ID.fullmatch(token):
                record, ends = (self.folder / token).read_text("utf-8"), self.end_for(self.folder / token)
                conversation = self.home / record.removesuffix(WITH_PRIVATE)
                is_live = conversation.is_file() and (not ends or time.time() < ends)
                if is_live and self.token_of(conversation) == token:
                    return Link(token, conversation, record.endswith(WITH_PRIVATE), ends)
        return None

    def follow(self, token: str) -> Link:
        if link := self.find(token):
            return link
        raise Refusal(GONE, "gone")
