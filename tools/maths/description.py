"""Describes a result of `math_solver` for the page, for receipts and for a small model.

This runs in the application's process, so it works on the result's text and does not use SymPy.
"""

import re
from decimal import ROUND_DOWN, Context, Decimal
from typing import Any

from ..advice import without_advice

SHOWN_DIGITS = 10  # significant digits, where a long number is cut off
APPROXIMATION_DIGITS = 6  # significant digits, after ≈
MAX_SIMPLE_FRACTION_PART = 999  # a numerator or denominator that is easy to read

FRACTION_PATTERN = re.compile(r"-?\d+/\d+")  # -3/4
DECIMAL_PATTERN = re.compile(r"-?\d+\.\d+")  # -0.75
LONG_INTEGER_PATTERN = re.compile(r"-?\d{5,30}")  # 12345
LONG_NUMBER_PATTERN = re.compile(r"-?\d{7,30}(\.\d+)?")  # 1234567 or 1234567.89
# In LaTeX: a fraction of whole numbers, or a decimal with at least nine places.
FRACTION_OR_LONG_DECIMAL_PATTERN = re.compile(
    r"\\frac\{(?P<numerator>\d+)\}\{(?P<denominator>\d+)\}|(?<![\d.])\d+\.\d{9,}"
)
# In a problem as it was read: a decimal such as 1.05, or a percentage, which is read as 5/100.
DECIMAL_OR_PERCENTAGE_PATTERN = re.compile(r"\d\.\d|/100\b")
# A problem that is a cash flow, perhaps times a number: pmt(0.005, 360, 350000)*360.
CASH_FLOW_PATTERN = re.compile(r"(?:[\d.]+\*)?(?:round\()?(?:[ip]?pmt|fv|pv)\(.*\)(?:\*[\d.]+)*")
# In a result: pi, a power, or a call such as sqrt(2) to any function but Matrix.
SYMBOLIC_PART_PATTERN = re.compile(r"pi|\*\*|(?<!Matrix)(?<=[a-z])\(")


def describe(answer: dict[str, Any]) -> dict[str, Any]:
    """Return the blocks to show, the source that receipts cite, the badge, and a brief form of the result."""
    result_text = format_result(answer["result"])
    condition = f" for {answer['holds_for']}" if answer.get("holds_for") else ""
    check = answer.get("check", "unverified")
    # An edited result has no display, and its LaTeX may not say what its text does.
    has_display = "_display" in answer
    calculation = {
        "read_as": answer["read_as"],
        "result": result_text + condition,
        "latex": make_readable_latex(answer) if has_display else "",
    }
    source = {
        "name": "the maths result",
        "text": [answer["result"], answer.get("decimal"), *list_unsigned_amount(answer)],
        "calculation": calculation,
    }
    return {
        "blocks": make_blocks(answer) if has_display else [],
        "sources": [source],
        "badge": {"text": check, "tone": "good" if check == "verified" else "warn"},
        "brief": make_brief(result_text, answer.get("decimal")) + condition,
    }


def describe_plot(plot: dict[str, Any]) -> dict[str, Any]:
    """Return the picture, with the words that tell the model about it as its caption."""
    caption = plot["description"].replace("The user sees a plot", "A plot", 1)
    blocks = [{"type": "text", "text": caption, "quiet": True}]
    if display := plot.get("_display"):  # an edited result has none
        blocks.insert(
            0, {"type": "image", "image": display["image"], "name": display.get("title", ""), "alt": caption}
        )
    return {"blocks": blocks}


def list_unsigned_amount(answer: dict[str, Any]) -> list[str]:
    """Return a payment without its minus, which says only who pays, so that an answer may leave it out."""
    decimal = str(answer.get("decimal"))
    if CASH_FLOW_PATTERN.fullmatch(answer["read_as"]) and decimal.startswith("-"):
        return [decimal.removeprefix("-")]
    return []


def format_result(result: object) -> str:
    if isinstance(result, list):
        return ", ".join(map(str, result)) or "No solutions."
    return str(result)


def make_blocks(answer: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the problem and the result as formulas, and then the other fields that have a value."""
    fields = {}
    if answer.get("decimal") and answer["decimal"] != answer["result"]:
        fields["Decimal"] = answer["decimal"]
    if answer.get("method"):
        fields["Method"] = answer["method"]
    if answer.get("note"):
        fields["Note"] = without_advice(answer["note"])
    return [
        {"type": "formula", "title": "Read as", "latex": answer["_display"]["latex"]},
        {"type": "formula", "title": "Result", "latex": answer["latex"]},
        {"type": "fields", "fields": fields},
    ]


def make_brief(result_text: str, decimal: str | list[str] | None) -> str:
    """Return the result alone, as a small model gets it."""
    brief = result_text
    if isinstance(decimal, list) and " = " in result_text:  # slope = 101/50 is better in decimals
        brief = ", ".join(decimal)
    elif decimal and FRACTION_PATTERN.fullmatch(result_text):
        brief = str(decimal)
    # A small model gains or loses a digit when it has to put the commas into a long number itself.
    if LONG_NUMBER_PATTERN.fullmatch(brief):
        return f"{Decimal(brief):,}"
    return brief


def make_readable_latex(answer: dict[str, Any]) -> str:
    """Return the result's LaTeX with its numbers as people would write them.

    Long integers get commas, unwieldy fractions become decimals, and an exact value is followed by its
    approximation.
    """
    latex = str(answer["latex"])
    if answer.get("holds_for"):
        return latex  # It ends with the condition, which an approximation must not follow.
    decimal = answer.get("decimal")
    if LONG_INTEGER_PATTERN.fullmatch(latex) and latex == decimal:
        return format_with_latex_commas(Decimal(latex))

    if decimal and not SYMBOLIC_PART_PATTERN.search(str(answer["result"])):
        was_asked_in_decimals = bool(DECIMAL_OR_PERCENTAGE_PATTERN.search(answer["read_as"]))
        latex = FRACTION_OR_LONG_DECIMAL_PATTERN.sub(
            lambda match: shorten_number(match, was_asked_in_decimals), latex
        )
    if DECIMAL_PATTERN.fullmatch(str(decimal)) and "." not in latex:
        digits = count_digits_to_show(Decimal(str(decimal)), APPROXIMATION_DIGITS)
        rounded = Context(digits).create_decimal(str(decimal))
        sign = "=" if str(rounded) == decimal else r"\approx"
        latex += f" {sign} {rounded}"

    note = answer.get("note") or ""
    if "may be incomplete" in note or "There are more" in note:
        latex += r"\quad\text{(there may be more)}"
    return latex


def shorten_number(match: re.Match[str], was_asked_in_decimals: bool) -> str:
    """Rewrite a LaTeX fraction or a long decimal as a short decimal, with dots if digits are cut off.

    Nobody reads 16679880978201/10240000000. A simple fraction stays, unless the problem was in decimals.
    """
    numerator = Decimal(match["numerator"] or match[0])
    denominator = Decimal(match["denominator"] or 1)
    is_simple_fraction = denominator > 1 and max(numerator, denominator) <= MAX_SIMPLE_FRACTION_PART
    if is_simple_fraction and not was_asked_in_decimals:
        return match[0]

    digits = count_digits_to_show(numerator / denominator, SHOWN_DIGITS)
    value = Context(digits, ROUND_DOWN).divide(numerator, denominator)
    if abs(value.adjusted()) > 2 * SHOWN_DIGITS:  # too large or too small to write without an exponent
        return match[0]
    text = format_with_latex_commas(value)
    if value * denominator != numerator:
        text += r"\ldots"
    return text


def count_digits_to_show(value: Decimal, usual_digits: int) -> int:
    """Return the usual number of significant digits, or more if two decimal places need them."""
    digits_before_point = value.adjusted() + 1
    return max(usual_digits, digits_before_point + 2)


def format_with_latex_commas(value: Decimal) -> str:
    # Without the braces, LaTeX puts a space after each comma.
    return f"{value:,f}".replace(",", "{,}")
