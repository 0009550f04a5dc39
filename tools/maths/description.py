"""A maths result as people, receipts and a small model get it."""

import re
from decimal import Decimal
from typing import Any

FRACTION = re.compile(r"-?\d+/\d+")
LONG_NUMBER = re.compile(r"-?\d{7,30}(\.\d+)?")


def describe(answer: dict[str, Any]) -> dict[str, Any]:
    exact, decimal, check = answer["result"], answer.get("decimal"), answer.get("check", "unverified")
    written = ", ".join(map(str, exact)) or "No solutions." if isinstance(exact, list) else str(exact)
    rest = {
        "Decimal": decimal != exact and decimal,
        "Method": answer.get("method"),
        "Note": answer.get("note"),
    }
    fields = {"type": "fields", "fields": {name: value for name, value in rest.items() if value}}
    # An edited result has no display, and its LaTeX may no longer say what its text does.
    shown = (
        {"Read as": answer["_display"]["latex"], "Result": answer["latex"]} if "_display" in answer else {}
    )
    formulas = [{"type": "formula", "title": title, "latex": latex} for title, latex in shown.items()]
    worked = {"read_as": answer["read_as"], "result": written, "latex": shown.get("Result", "")}
    return {
        "blocks": [*formulas, fields] if formulas else [],
        "sources": [{"name": "the maths result", "text": [exact, decimal], "calculation": worked}],
        "badge": {"text": check, "tone": "good" if check == "verified" else "warn"},
        "brief": grouped(str(decimal or written) if FRACTION.fullmatch(written) else written),
    }


def grouped(value: str) -> str:
    """Left to put the commas into a long number itself, a small model gains or loses a digit."""
    return f"{Decimal(value):,}" if LONG_NUMBER.fullmatch(value) else value
