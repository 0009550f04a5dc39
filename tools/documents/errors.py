"""The error that readers raise for a file that they cannot read."""

from ..workers import Refusal

DAMAGED = "it is damaged or incomplete. Save or download it again."


class UnreadableFile(Refusal):
    """Gives the cause and the way out, in words that follow "NAME cannot be read:"."""
