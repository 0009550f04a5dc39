"""Read-only links to a conversation.

A link is stored in two files. links/TOKEN holds the conversation's path, and ID.link, beside the
conversation, holds the token. The link works only while each of the two names the other.
"""

import os
import secrets
import time
from dataclasses import dataclass
from pathlib import Path

from ...wiring.workspace import ID
from ..errors import RequestRefused
from ..hosting.expiry import SECONDS_PER_DAY

LINK_IS_GONE = "This link has been revoked, or it has expired. Ask whoever sent it for a new one."
SHOWS_PRIVATE_SUFFIX = "\nwith private results"  # follows the path in links/TOKEN


@dataclass(frozen=True)
class ShareLink:
    token: str
    conversation: Path
    shows_private: bool  # the conversation's owner chose to show what came from their files and memory
    expires_at: float | None


@dataclass(frozen=True)
class ShareLinks:
    home: Path
    keep_days: float | None = None  # with None, links do not expire

    def create(self, conversation: Path, shows_private: bool) -> None:
        """Make a link to a conversation. If it has one already, that link is updated and keeps its token."""
        existing = self.find_for_conversation(conversation)
        token = existing.token if existing else secrets.token_hex(16)
        record = conversation.relative_to(self.home).as_posix()
        if shows_private:
            record += SHOWS_PRIVATE_SUFFIX
        token_file = self._token_file(token)
        token_file.parent.mkdir(parents=True, exist_ok=True)
        token_file.write_text(record, "utf-8")
        # The link gets the conversation's age, so that it never expires later than the conversation does.
        os.utime(token_file, (time.time(), conversation.stat().st_mtime))
        conversation.with_suffix(".link").write_text(token, "utf-8")
        self.get(token)  # refuses if the conversation is so old that its link has expired already

    def revoke(self, conversation: Path) -> None:
        token = read_token(conversation)
        if token:
            conversation.with_suffix(".link").unlink()
            self._token_file(token).unlink(missing_ok=True)

    def get(self, token: str) -> ShareLink:
        """Return the link with this token, or raise `RequestRefused` if it does not work."""
        link = self.find(token)
        if link is None:
            raise RequestRefused(LINK_IS_GONE, "gone")
        return link

    def find(self, token: str) -> ShareLink | None:
        """Return the link with this token, or None if it is unknown, revoked or expired."""
        if not ID.fullmatch(token):  # the token is used as a file name
            return None
        try:
            record = self._token_file(token).read_text("utf-8")
            expires_at = self.expiry_time(self._token_file(token))
        except FileNotFoundError:
            return None
        if expires_at is not None and time.time() >= expires_at:
            return None
        conversation = self.home / record.removesuffix(SHOWS_PRIVATE_SUFFIX)
        if not conversation.is_file() or read_token(conversation) != token:
            return None
        return ShareLink(token, conversation, record.endswith(SHOWS_PRIVATE_SUFFIX), expires_at)

    def find_for_conversation(self, conversation: Path) -> ShareLink | None:
        token = read_token(conversation)
        return self.find(token) if token else None

    def expiry_time(self, file: Path) -> float | None:
        """Return when a file will expire if it does not change, as a Unix time."""
        if self.keep_days is None:
            return None
        return file.stat().st_mtime + self.keep_days * SECONDS_PER_DAY

    def _token_file(self, token: str) -> Path:
        return self.home / "links" / token


def read_token(conversation: Path) -> str | None:
    try:
        return conversation.with_suffix(".link").read_text("utf-8")
    except FileNotFoundError:
        return None
