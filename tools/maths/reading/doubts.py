"""Input that parses, but may not mean what it parses as. It is refused, or answered with a caution."""

import re
from collections.abc import Iterator

from ..limits import Refusal
from .tree import Node, as_text
from .vocabulary import CIRCULAR

DAY, MONTH, YEAR = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:0?[1-9]|1[0-2])", r"(?:1[6-9]|2[01])\d\d"
DATE = re.compile(
    rf"(?<![\w.])(?:{YEAR}([-/.]){MONTH}\1{DAY}|(?:{DAY}([-/.]){MONTH}\2|{MONTH}([-/.]){DAY}\3){YEAR}"
    rf"|(?=0\d|\d+[-/]0\d){DAY}([-/]){DAY}\4\d\d|{DAY}/{DAY}/\d\d(?= ?- ?{DAY}/{DAY}/\d\d)"
    rf"|{YEAR}[-/]0[1-9]|0[1-9]/(?:{YEAR}|{DAY}))(?![\d.])"
)
TIME = re.compile(
    r"\d:[0-5]\d(?!\d)|\d ?[ap]\.m\.|\d [ap]m\b(?![*/^])|\d(?:am|pm) ?(?:-|to) ?\d", re.IGNORECASE
)
UNIT = re.compile(
    r"(?:°|\bdeg(?:rees?)?) ?(?:[CFK]\b|(?i:celsius|fahrenheit))|[℃℉]|\d ?sec\b(?! ?[\w(^{\\²³])"
)
USE_UNITS = "For a quantity with units, use the units operation, as in 98.6 °F to °C."
# In text that has been cleaned.
UNCLEAR = {
    r"\d\.\(\d+\)": "Write a repeating decimal as a fraction, such as 1/3.",
    r"/ ?\d(?:\.\d+)? ?\* ?10 ?\^": "It is unclear what is divided by. Write a/(5*10^14), or a/5e14.",
    r"/ ?[\d.]+ ?% of": "It is unclear what is divided by. Write a/(2% of b).",
    r"\d,0\d\d(?!\d)": "A comma may part thousands or arguments here. Write 350000, with no comma.",
    r" / [\w.]+\*": "The spaces suggest brackets after /. Write a/(b*c), or a/b*c unspaced.",
    r"(?<![A-Za-z])d[A-Za-z] ?/ ?d[a-z]\b": "A derivative such as dy/dx goes in ode, or use differentiate.",
    r"(?<![A-Za-z])d[xyrt]\b.*(?<![A-Za-z])d[xyzrt]\b|[\w)] d[xyzrt]$": (
        "A differential cannot be read here. Write integrate(f, (x, 0, 1), (y, 0, 2)), or y' = ... for ode."
    ),
}
NOTES = {
    "stdev": "stdev is the sample deviation, which divides by n - 1. For a population, write pstdev.",
    "pstdev": "pstdev is the population deviation, which divides by n. For a sample, write stdev.",
    "Heaviside": "Heaviside is the unit step, which is 1/2 at its jump.",
    "DiracDelta": "DiracDelta is the unit impulse.",
}


def refuse_lookalikes(text: str) -> None:
    if match := DATE.search(text):
        raise Refusal(
            f"{match[0]} looks like a date. Use the date_time tool. For arithmetic, space out the signs."
        )
    if TIME.search(text):
        raise Refusal(
            "That looks like a time. Use the date_time tool, or write 9 + 15/60, or a ratio as 3/40."
        )
    if UNIT.search(text):
        raise Refusal(f"This operation reads no units. {USE_UNITS}")


def refuse_unclear(text: str) -> None:
    for pattern, advice in UNCLEAR.items():
        if re.search(pattern, text):
            raise Refusal(advice)


def cautions(item: Node, upper: Node | None = None) -> Iterator[tuple[str, bool]]:
    """Notes on how it was read, and for each whether the doubt is too strong for `verified`."""
    if any(loose_angles(item)):
        yield from angle_cautions(item)
    for node in item.walk():
        if node.kind != "call":
            continue
        first, last = node.args[0], node.args[-1]
        wholes = [int(arg.text) for arg in node.args if arg.kind == "number" and arg.text.isdigit()]
        is_share = last.written == "percent" or (last.kind == "number" and 0 < float(last.text) <= 1)
        if node.text == "percentile" and is_share:
            raise Refusal("NumPy's percentile runs to 100, and Excel's to 1. Write quantile(data, 0.4).")
        if node.text in NOTES:
            yield NOTES[node.text], False
        elif node.written == "log" and (item.kind == "relation" or not first.names):
            yield "log is the natural logarithm. For base 10, write log10.", False
        elif node.text in CIRCULAR and first.kind == "name" and upper and upper.text in ("90", "180", "360"):
            yield f"Angles are in radians. For degrees, write the bound as {upper.text}°.", True
        elif node.text in CIRCULAR and wholes and wholes[0] >= 10:
            yield f"The angle is in radians. For degrees, write {node.text}({first.text}°).", wholes[0] <= 360
        elif node.text in ("root", "log") and len(wholes) == 2 and 1 < wholes[0] < wholes[1] > 10:
            yield (
                f"In {as_text(node)}, {last.text} is the {'index' if node.text == 'root' else 'base'}.",
                (node.text == "log" or wholes[1] > wholes[0] ** 3 - 1),
            )
        elif node.text in ("binomial", "perm") and len(wholes) == 2 and wholes[0] < wholes[1]:
            yield f"In {as_text(node)}, {last.text} are chosen from {first.text}.", True
        elif node.text == "round" and first.kind == "number" and first.text.endswith("5"):
            yield "Halves are rounded away from zero.", False
        elif node.text == "Mod" and first.kind == "negate":
            yield "The remainder has the sign of the divisor.", False


def loose_angles(node: Node) -> Iterator[Node]:
    """Degrees that are not inside a function such as sin, which would show them to be an angle."""
    if node.written == "degrees":
        yield node
    elif not node.is_call(*CIRCULAR, "exp") and node.written != "in degrees":
        for arg in node.args[: 1 if node.kind == "power" else None]:
            yield from loose_angles(arg)


def angle_cautions(item: Node) -> Iterator[tuple[str, bool]]:
    for node in item.walk():
        has_angle = [any(loose_angles(arg)) for arg in node.args] if node.written != "degrees" else []
        others = [arg for arg, found in zip(node.args, has_angle, strict=False) if not found]
        adds_a_number = node.kind == "add" and any(re.fullmatch(r"[-\d. */+()]+", as_text(o)) for o in others)
        converts = node.kind in ("multiply", "divide") and any(
            re.search(r"pi|^180$", as_text(o)) for o in others
        )
        if (
            any(has_angle)
            and (adds_a_number or converts)
            and set(loose_angles(node)) & set(loose_angles(item))
        ):
            raise Refusal(
                f"Degrees are read as an angle, and turned into radians. Leave them out. {USE_UNITS}"
            )
    is_alone = (item.args[1] if item.kind == "relation" else item).written == "degrees"
    yield (
        "Degrees were read as an angle and turned into radians. To keep degrees, leave them out.",
        not is_alone,
    )


def may_be_units(expression: str, letters: set[str]) -> bool:
    """As in 12 V / 4 A, where each letter that has no value follows a number."""
    words = re.findall(r"([\d/]?) ?([A-Za-z]+)(?![A-Za-z(])", expression)
    return all(before for before, word in words if set(word) & letters) and bool(letters - set("abcnxyz"))
