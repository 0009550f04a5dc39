"""The error that tells the browser why a request was refused, and what the visitor can do about it."""

from typing import Literal

from ..events import Json


class RequestRefused(ValueError):
    """Its message is for the visitor. Its `details` go to the page's script, which acts on them.

    Args:
        kind: "gone" for a missing conversation or link, "limit" for a limit that was reached, and "key"
            for a missing or rejected API key.
        offer_settings: Whether the page should show a button that opens Settings.
        suggested_model: A model that the server would accept from this visitor.
        resets_in_s: How long until the limit resets.
    """

    def __init__(
        self,
        message: str,
        kind: Literal["gone", "limit", "key"],
        *,
        offer_settings: bool = False,
        suggested_model: str | None = None,
        resets_in_s: int | None = None,
    ) -> None:
        super().__init__(message)
        self.details: Json = {"kind": kind}
        if resets_in_s is not None:
            self.details["resets_in_s"] = resets_in_s
        if offer_settings:
            self.details["settings"] = True
        if suggested_model is not None:
            self.details["model"] = suggested_model
