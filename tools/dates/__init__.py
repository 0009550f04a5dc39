"""The `date_time` tool.

`calculate.py` works out the answer. It reads the arguments with `moments.py` (a day with a time), `days.py`,
`spans.py` (a length of time) and `zones.py`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from time import time
from typing import Any

from ..advice import without_advice
from ..traits import examples_of, traits
from .calculate import DateQuestion, calculate

MAX_ARGUMENT_CHARS = 200


def describe(answer: dict[str, Any]) -> dict[str, Any]:
    result = str(answer["result"])
    evidence = {name: value for name, value in answer.items() if name not in ("read_as", "note")}
    shown = answer | {"note": without_advice(answer.get("note", ""))}
    fields = {name.replace("_", " ").capitalize(): value for name, value in shown.items() if value != ""}
    calculation = {"read_as": answer["read_as"], "result": result}
    return {
        "blocks": [{"type": "fields", "fields": fields}],
        "sources": [{"name": "the date calculation", "text": evidence, "calculation": calculation}],
        "brief": result,
        "depends_on_time": "now" in answer,
    }


@dataclass(frozen=True)
class Dates:
    zone: str = ""  # the user's, by its IANA name. If it is empty or unknown, this machine's is used.
    clock: Callable[[], float] = time

    @traits(
        repeatable=True, checkable=True, shareable=True, describe=describe, examples=examples_of("date_time")
    )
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
        question = DateQuestion(*(clean_argument(text) for text in (when, until, plus, zone, to_zone)))
        try:
            return calculate(question, self.clock(), self.zone)
        except OverflowError:
            raise ValueError("That is outside the years 1 to 9999.") from None


def clean_argument(value: object) -> str:
    text = " ".join(str(value or "").split()).replace("−", "-")
    if len(text) > MAX_ARGUMENT_CHARS:
        raise ValueError(f"Each argument is limited to {MAX_ARGUMENT_CHARS} characters. Give only the date.")
    return text


date_time = Dates().date_time
