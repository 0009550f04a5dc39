"""Dates and times. `reckoning` answers a call from `moments`, `spans` and `zones`, which read its parts."""

from collections.abc import Callable
from dataclasses import dataclass
from time import time
from typing import Any

from ..traits import examples_of, traits

LONGEST_INPUT = 200


def describe(answer: dict[str, Any]) -> dict[str, Any]:
    result = str(answer["result"])
    found = {name: value for name, value in answer.items() if name not in ("read_as", "note")}
    fields = {name.replace("_", " ").capitalize(): value for name, value in answer.items() if value != ""}
    worked = {"read_as": answer["read_as"], "result": result}
    return {
        "blocks": [{"type": "fields", "fields": fields}],
        "sources": [{"name": "the date calculation", "text": found, "calculation": worked}],
        "brief": result,
    }


@dataclass(frozen=True)
class Dates:
    zone: str = ""  # the user's, by its IANA name. Without one that is known, this machine's is used.
    clock: Callable[[], float] = time

    @traits(repeatable=True, checkable=True, describe=describe, examples=examples_of("date_time"))
    def date_time(
        self, when: str = "", until: str = "", plus: str = "", zone: str = "", to_zone: str = ""
    ) -> dict[str, Any]:
        """Get the time now, a weekday, the days between dates or a later date, or convert time zones.

        Args:
            when: Such as 2027-03-15, tomorrow 3pm or last Friday. Empty is now.
            until: A second date or time, for the difference.
            plus: Such as 1 month, -3 days 2 hours or 10 working days.
            zone: Of when, such as Asia/Tokyo. Empty is the user's.
            to_zone: To convert to.
        """
        from .reckoning import reckon  # so that dateutil loads on first use

        texts = [" ".join(str(text or "").split()) for text in (when, until, plus, zone, to_zone)]
        if max(map(len, texts)) > LONGEST_INPUT:
            raise ValueError(f"Each argument is limited to {LONGEST_INPUT} characters. Give only the date.")
        try:
            return reckon(self.clock(), self.zone, *(text.replace("−", "-") for text in texts))
        except OverflowError:
            raise ValueError("That is outside the years 1 to 9999.") from None


date_time = Dates().date_time
