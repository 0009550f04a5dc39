"""A maths result as people, receipts and a small model get it."""

import re
from decimal import ROUND_DOWN, Context, Decimal
from typing import Any

FRACTION = re.compile(r"-?\d+/\d+")
LONG_NUMBER = re.compile(r"-?\d{7,30}(\.\d+)?")
TYPESET_NUMBER = re.compile(r"\\frac\{(\d+)\}\{(\d+)\}|(?<![\d.])\d+\.\d{9,}")
DIGITS = 10
APPROXIMATELY = r"\approx"


def describe(answer: dict[str, Any]) -> dict[str, Any]:
    exact, decimal, check = answer["result"], answer.get("decimal"), answer.get("check", "unverified")
    written = ", ".join(map(str, exact)) or "No solutions." if isinstance(exact, list) else str(exact)
    plain = str(decimal or written) if FRACTION.fullmatch(written) else written
    if isinstance(decimal, list) and " = " in written:  # slope = 101/50 is better in decimals
        plain = ", ".join(decimal)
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
    worked = {"read_as": answer["read_as"], "result": written, "latex": pleasant(answer) if shown else ""}
    return {
        "blocks": [*formulas, fields] if formulas else [],
        "sources": [{"name": "the maths result", "text": [exact, decimal], "calculation": worked}],
        "badge": {"text": check, "tone": "good" if check == "verified" else "warn"},
        "brief": grouped(plain),
    }


def pleasant(answer: dict[str, Any]) -> str:
    """Nobody reads 16679880978201/10240000000, and a sum in decimals is answered in decimals."""
    latex, decimal = str(answer["latex"]), answer.get("decimal")

    def as_decimal(number: re.Match[str]) -> str:
        top, bottom = Decimal(number[1] or number[0]), Decimal(number[2] or 1)
        if 1 < bottom < 1000 and top < 1000 and not re.search(r"\d\.\d|/100\b", answer["read_as"]):
            return number[0]
        context = Context(max(DIGITS, (top / bottom).adjusted() + 3), ROUND_DOWN)
        value = context.divide(top, bottom)
        if abs(value.adjusted()) > 2 * DIGITS:
            return number[0]
        return f"{value:,f}".replace(",", "{,}") + r"\ldots" * (value * bottom != top)

    if re.fullmatch(r"-?\d{5,30}", latex) and latex == decimal:
        return f"{int(latex):,}".replace(",", "{,}")
    if decimal and not re.search(r"pi|\*\*|(?<!Matrix)(?<=[a-z])\(", str(answer["result"])):
        latex = TYPESET_NUMBER.sub(as_decimal, latex)
    if re.fullmatch(r"-?\d+\.\d+", str(decimal)) and "." not in latex:
        rounded = Context(max(6, Decimal(str(decimal)).adjusted() + 3)).create_decimal(str(decimal))
        latex += rf" {'=' if str(rounded) == decimal else APPROXIMATELY} {rounded}"
    is_partial = re.search("may be incomplete|There are more", answer.get("note") or "")
    return latex + r"\quad\text{(there may be more)}" * bool(is_partial)


def grouped(value: str) -> str:
    """Left to put the commas into a long number itself, a small model gains or loses a digit."""
    return f"{Decimal(value):,}" if LONG_NUMBER.fullmatch(value) else value
