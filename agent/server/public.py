"""What changes when strangers can reach the page: whose model they may use, how often, and for how long."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

from limits import RateLimitItem, RateLimitItemPerDay, RateLimitItemPerHour
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from ..events import Record
from ..providers import vendor_of
from ..vendors import HOSTED_FORMS, VENDORS
from ..wiring.config import UserSettings

# The name becomes part of a URL, so it may not climb out of its place there.
HOSTED_MODEL = re.compile(
    rf"(react:)?({'|'.join(VENDORS)}):\w[\w.:@-]{{0,99}}(/\w[\w.:@-]{{0,99}})?", re.ASCII
)
VISITORS_AN_ADDRESS = 3


class Rules(Record):
    """Each is set by its name in capitals, after GLASSLOOP_."""

    visitor_runs: NonNegativeInt = 20  # an hour, on the owner's key
    daily_runs: NonNegativeInt = 200  # for all visitors together, on the owner's key
    own_key_runs: NonNegativeInt = 1_000  # an hour, on the visitor's key
    max_running: PositiveInt = 256
    visitor_running: PositiveInt = 3
    visitor_uploads: NonNegativeInt = 30  # an hour, imports included
    visitor_megabytes: PositiveFloat = 50
    question_chars: PositiveInt = 8_000
    keep_days: PositiveFloat = 7


class Quota:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.limiter = FixedWindowRateLimiter(MemoryStorage())

    def spend_run(self, visitor: str, address: str, own_key: bool) -> None:
        if own_key:  # tools still run on the owner's machine, and nothing proves that the key is real
            if not self.spend("own runs", self.rules.own_key_runs, visitor, address):
                raise ValueError(f"The limit is {self.rules.own_key_runs} runs an hour. Try again later.")
            return
        way_out = "Add your own key in Settings, or come back"
        daily = RateLimitItemPerDay(self.rules.daily_runs)
        if not self.limiter.test(daily, "runs"):
            raise ValueError(
                f"Today's shared allowance of {daily.amount} runs is used up. {way_out} tomorrow."
            )
        if not self.spend("runs", self.rules.visitor_runs, visitor, address):
            raise ValueError(
                f"You have used this hour's {self.rules.visitor_runs} free runs. {way_out} later."
            )
        self.limiter.hit(daily, "runs")

    def spend_upload(self, visitor: str, address: str) -> None:
        if not self.spend("uploads", self.rules.visitor_uploads, visitor, address):
            raise ValueError(f"The limit is {self.rules.visitor_uploads} uploads an hour. Try again later.")

    def spend(self, what: str, an_hour: int, visitor: str, address: str) -> bool:
        """Anyone can become a new visitor by clearing their browser, so addresses are counted too."""
        counts: list[tuple[RateLimitItem, str]] = [
            (RateLimitItemPerHour(an_hour), visitor),
            (RateLimitItemPerHour(an_hour * VISITORS_AN_ADDRESS), address),
        ]
        allowed = all(self.limiter.test(limit, what, who) for limit, who in counts)
        return allowed and all(self.limiter.hit(limit, what, who) for limit, who in counts)


def check_model(spec: str, settings: UserSettings, offered: list[str]) -> None:
    """A visitor gets one of the owner's models or, with a key of their own, any hosted one."""
    if spec in offered:
        return
    if not HOSTED_MODEL.fullmatch(spec):
        raise ValueError(f"On a public page, a model is one of {HOSTED_FORMS}.")
    if is_owners_server(vendor_of(spec)):
        raise ValueError(f"This page does not offer {spec}. Use {offered[0]}.")
    if not settings.keys.get(vendor_of(spec)):
        raise ValueError(f"{spec} needs a key of your own. Add one in Settings, or use {offered[0]}.")


def visitor_pays(spec: str, settings: UserSettings) -> bool:
    return bool(settings.keys.get(vendor_of(spec))) and not is_owners_server(vendor_of(spec))


def is_owners_server(vendor: str) -> bool:
    """A server such as Ollama takes any key, and the owner's own headers may stand in for one."""
    variables = [f"{vendor.upper()}_BASE_URL", f"{vendor.upper()}_CUSTOM_HEADERS"]
    return vendor == "local" or (vendor != "gemini" and any(map(os.environ.get, variables)))


def expire(folder: Path, keep_days: float) -> None:
    """Delete the files that have not changed for `keep_days`, and the folders that this leaves empty."""
    oldest = time.time() - keep_days * 24 * 3600
    for path in sorted(folder.rglob("*"), reverse=True):
        with suppress(OSError):  # a folder still in use, or a file that another process got to first
            if path.stat().st_mtime < oldest:
                path.rmdir() if path.is_dir() else path.unlink()
