"""Read-only links. A link works while its token and the conversation still point at each other."""

import secrets
from dataclasses import dataclass
from pathlib import Path

from ..wiring.workspace import ID


@dataclass(frozen=True)
class Links:
    home: Path

    @property
    def folder(self) -> Path:
        return self.home / "links"

    def token_of(self, conversation: Path) -> str | None:
        try:
            return conversation.with_suffix(".link").read_text("utf-8")
        except FileNotFoundError:
            return None

    def make(self, conversation: Path) -> str:
        token = self.token_of(conversation) or secrets.token_hex(16)
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / token).write_text(conversation.relative_to(self.home).as_posix(), "utf-8")
        conversation.with_suffix(".link").write_text(token, "utf-8")
        return token

    def revoke(self, conversation: Path) -> None:
        if token := self.token_of(conversation):
            conversation.with_suffix(".link").unlink()
            (self.folder / token).unlink(missing_ok=True)

    def follow(self, token: str) -> Path:
        if ID.fullmatch(token) and (self.folder / token).is_file():
            conversation = self.home / (self.folder / token).read_text("utf-8")
            if self.token_of(conversation) == token:
                return conversation
        raise ValueError("This link has been revoked, or it has expired.")
