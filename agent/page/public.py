"""What changes when strangers can reach the page: whose model they may use, how often, and for how long."""

import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv6Address, IPv6Network
from math import ceil
from pathlib import Path
from typing import Any

from limits import RateLimitItem, RateLimitItemPerDay, RateLimitItemPerHour
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from ..events import Json, Record
from ..providers import vendor_of
from ..vendors import HOSTED_FORMS, VENDORS
from ..wiring.config import UserSettings
from ..wiring.workspace import Workspace
from . import index
from .refusals import Refusal, in_words

# The name becomes part of a URL, so it may not climb out of its place there.
HOSTED_MODEL = re.compile(
    rf"(react:)?({'|'.join(VENDORS)}):\w[\w.:@-]{{0,99}}(/\w[\w.:@-]{{0,99}})?", re.ASCII
)
VISITORS_AN_ADDRESS = 3
PAID = RateLimitItemPerDay(1)  # a mark that the limiter forgets by itself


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


@dataclass(frozen=True)
class Allowance:
    limit: RateLimitItem
    who: str
    used_up: str


class Quota:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.limiter = FixedWindowRateLimiter(MemoryStorage())

    def spend_free_run(self, visitor: str, address: str, spec: str, settings: UserSettings) -> None:
        daily, hourly = self.rules.daily_runs, self.rules.visitor_runs
        advice, details = way_out(spec, settings)
        if not daily or not hourly:
            raise Refusal(f"This page gives no free runs. {advice}", "limit", **details)
        shared = Allowance(
            RateLimitItemPerDay(daily), "", f"Today's shared allowance of {daily:,} runs is used up."
        )
        self.spend("runs", [shared, *each_hour(hourly, "free runs", visitor, address)], advice, **details)

    def spend_own_run(self, visitor: str, address: str) -> None:
        """Tools still run on the owner's machine, and nothing proves that a key is real."""
        self.spend(
            "own runs", each_hour(self.rules.own_key_runs, "own-key runs and checks", visitor, address)
        )

    def spend_upload(self, visitor: str, address: str) -> None:
        self.spend("uploads", each_hour(self.rules.visitor_uploads, "uploads", visitor, address))

    def spend(self, what: str, allowances: list[Allowance], advice: str = "", **details: Any) -> None:
        if spent := [each for each in allowances if not self.limiter.test(each.limit, what, each.who)]:
            resets = max(self.limiter.get_window_stats(e.limit, what, e.who).reset_time for e in spent)
            wait_s = ceil(max(resets - time.time(), 0))
            when = f"The limit resets in {in_words(wait_s)}." if wait_s else ""
            message = " ".join(filter(None, [spent[0].used_up, when, advice]))
            raise Refusal(message, "limit", resets_in_s=wait_s, **details)
        for each in allowances:
            self.limiter.hit(each.limit, what, each.who)

    def note_payer(self, conversation: str, is_owner: bool) -> None:
        (self.limiter.hit if is_owner else self.limiter.clear)(PAID, conversation)

    def owner_paid(self, conversation: str) -> bool:
        """Whether a conversation's last run came out of the owner's allowance."""
        return not self.limiter.test(PAID, conversation)


def each_hour(most: int, what: str, visitor: str, address: str) -> list[Allowance]:
    """Anyone can become a new visitor by clearing their browser, so addresses are counted too."""
    shared = most * VISITORS_AN_ADDRESS
    by_address = f"Visitors from your network address have together used this hour's {shared:,} {what}."
    return [
        Allowance(RateLimitItemPerHour(most), visitor, f"You have used this hour's {most:,} {what}."),
        Allowance(RateLimitItemPerHour(shared), f"at {address}", by_address),
    ]


def network_of(address: str) -> str:
    """One IPv6 connection is given a whole /64 of addresses."""
    with suppress(ValueError):
        found = IPv6Address(address)
        return str(found.ipv4_mapped or IPv6Network((int(found), 64), strict=False))
    return address


def way_out(spec: str, settings: UserSettings) -> tuple[str, Json]:
    """What a visitor with no free run left can do now, given the keys that they have."""
    usable = [name for name in VENDORS if not is_owners_server(name)]
    if held := next(filter(settings.keys.get, usable), None):
        model = f"{held}:{VENDORS[held].models[0]}"
        advice = f"Your {VENDORS[held].title} key does not pay for {spec}. Pick {model} to use it."
        return advice, {"settings": True, "model": model}
    if vendor_of(spec) in usable:
        return f"To go on now, add your own {VENDORS[vendor_of(spec)].title} key in Settings.", {
            "settings": True
        }
    titles = " or ".join(VENDORS[name].title for name in usable)
    return f"To go on now, add your own {titles} key in Settings, and pick its model.", {"settings": True}


def check_model(spec: str, settings: UserSettings, offered: list[str]) -> None:
    """A visitor gets one of the owner's models or, with a key of their own, any hosted one."""
    if spec in offered:
        return
    if not HOSTED_MODEL.fullmatch(spec):
        why = f"On a public page, a model is one of {HOSTED_FORMS}."
    elif is_owners_server(vendor_of(spec)):
        why = f"This page does not offer {spec}. Use {offered[0]}."
    elif not settings.keys.get(vendor_of(spec)):
        why = f"{spec} needs a key of your own. Add one in Settings, or use {offered[0]}."
    else:
        return
    raise Refusal(why, "key", settings=True, model=offered[0])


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
                if path.suffix == ".jsonl":  # the index holds its words too
                    index.path_of(Workspace(path.parents[1])).unlink()
