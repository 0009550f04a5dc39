"""How much each visitor to a public page may use: runs, uploads and disk. The counts are kept in memory."""

import time
from dataclasses import dataclass
from ipaddress import IPv6Address, IPv6Network
from math import ceil

from limits import RateLimitItem, RateLimitItemPerDay, RateLimitItemPerHour
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from ...events import Record
from ...wiring.workspace import Workspace
from ..errors import RequestRefused
from .model_access import KeyAdvice

# People in one home or office share a network address, so an address gets this many visitors' allowances.
VISITORS_PER_ADDRESS = 3
MAX_MINUTES_SHOWN = 90  # a longer wait is given in hours
# A limit of one a day serves as a flag on a conversation, which the limiter clears by itself after a day.
OWNER_PAID_FLAG = RateLimitItemPerDay(1)


class Rules(Record):
    """The limits of a public page. `visitor_runs` is set by GLASSLOOP_VISITOR_RUNS, and so on."""

    visitor_runs: NonNegativeInt = 20  # an hour, on the owner's key
    daily_runs: NonNegativeInt = 200  # for all visitors together, on the owner's key
    own_key_runs: NonNegativeInt = 1_000  # an hour, on the visitor's key
    max_running: PositiveInt = 256  # runs at once, for all visitors together
    visitor_running: PositiveInt = 3  # runs at once
    visitor_uploads: NonNegativeInt = 30  # an hour, imports included
    visitor_megabytes: PositiveFloat = 50
    question_chars: PositiveInt = 8_000
    keep_days: PositiveFloat = 7

    @property
    def max_stored_bytes(self) -> int:
        """How much one visitor may keep on disk."""
        return int(self.visitor_megabytes * 1e6)


@dataclass(frozen=True)
class Allowance:
    """One counter, such as one visitor's uploads in this hour."""

    limit: RateLimitItem
    key: str  # says what is counted, and for whom
    used_up_message: str


class Quotas:
    """Each `count_` method counts one use, or raises `RequestRefused` if an allowance is used up."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    def count_free_run(self, visitor: str, address: str, advice: KeyAdvice) -> None:
        """Count a run that the owner's key pays for. A refusal ends with `advice`."""
        daily_runs = self.rules.daily_runs
        if daily_runs == 0 or self.rules.visitor_runs == 0:
            message = f"This page gives no free runs. {advice.text}"
            raise RequestRefused(message, "limit", offer_settings=True, suggested_model=advice.model)
        daily = Allowance(
            RateLimitItemPerDay(daily_runs),
            "free runs of all visitors",
            f"Today's shared allowance of {daily_runs:,} runs is used up.",
        )
        hourly = hourly_allowances(self.rules.visitor_runs, "free runs", visitor, address)
        self._count([daily, *hourly], advice)

    def count_own_key_run(self, visitor: str, address: str) -> None:
        """These are limited too: tools run on the owner's machine, and nothing proves that a key is real."""
        self._count(hourly_allowances(self.rules.own_key_runs, "own-key runs and checks", visitor, address))

    def count_upload(self, visitor: str, address: str) -> None:
        self._count(hourly_allowances(self.rules.visitor_uploads, "uploads", visitor, address))

    def check_disk_space(self, workspace: Workspace, extra_bytes: int) -> None:
        """Raise `RequestRefused` if a visitor has no room for `extra_bytes`. It walks their whole folder."""
        if not workspace.make_room(extra_bytes):
            megabytes = self.rules.visitor_megabytes
            message = f"You can keep {megabytes:g} MB here. Delete some files or conversations first."
            raise RequestRefused(message, "limit")

    def record_payer(self, conversation: str, owner_pays: bool) -> None:
        if owner_pays:
            self._limiter.hit(OWNER_PAID_FLAG, conversation)
        else:
            self._limiter.clear(OWNER_PAID_FLAG, conversation)

    def was_paid_by_owner(self, conversation: str) -> bool:
        """Whether a conversation's last run came out of the owner's allowance."""
        return not self._limiter.test(OWNER_PAID_FLAG, conversation)

    def _count(self, allowances: list[Allowance], advice: KeyAdvice | None = None) -> None:
        """Count one use against all the allowances or, if any is used up, against none."""
        used_up = [
            allowance for allowance in allowances if not self._limiter.test(allowance.limit, allowance.key)
        ]
        if used_up:
            raise self._make_refusal(used_up, advice)
        for allowance in allowances:
            self._limiter.hit(allowance.limit, allowance.key)

    def _make_refusal(self, used_up: list[Allowance], advice: KeyAdvice | None) -> RequestRefused:
        windows = [self._limiter.get_window_stats(allowance.limit, allowance.key) for allowance in used_up]
        last_reset = max(window.reset_time for window in windows)
        wait_s = max(ceil(last_reset - time.time()), 0)
        message = used_up[0].used_up_message
        if wait_s:
            message += f" The limit resets in {format_wait(wait_s)}."
        if advice is None:
            return RequestRefused(message, "limit", resets_in_s=wait_s)
        return RequestRefused(
            f"{message} {advice.text}",
            "limit",
            resets_in_s=wait_s,
            offer_settings=True,
            suggested_model=advice.model,
        )


def hourly_allowances(per_visitor: int, what: str, visitor: str, address: str) -> list[Allowance]:
    """Return the visitor's allowance of `what`, such as "uploads", and that of their network address.

    Anyone can become a new visitor by clearing their browser's storage, so addresses are counted too.
    """
    per_address = per_visitor * VISITORS_PER_ADDRESS
    return [
        Allowance(
            RateLimitItemPerHour(per_visitor),
            f"{what} by {visitor}",
            f"You have used this hour's {per_visitor:,} {what}.",
        ),
        Allowance(
            RateLimitItemPerHour(per_address),
            f"{what} from {address}",
            f"Visitors from your network address have together used this hour's {per_address:,} {what}.",
        ),
    ]


def network_of(address: str) -> str:
    """Return the address that a request is counted under.

    An IPv4 address stands for itself. One IPv6 connection is given a whole /64 network of addresses, so all
    of those count as one.
    """
    try:
        ipv6 = IPv6Address(address)
    except ValueError:
        return address
    if ipv6.ipv4_mapped:
        return str(ipv6.ipv4_mapped)
    return str(IPv6Network((int(ipv6), 64), strict=False))


def format_wait(seconds: float) -> str:
    """Format a wait, such as "2 minutes". It is rounded up, so that whoever returns then is let in."""
    minutes = ceil(seconds / 60)
    if minutes <= 1:
        return "1 minute"
    if minutes <= MAX_MINUTES_SHOWN:
        return f"{minutes} minutes"
    return f"{ceil(minutes / 60)} hours"
