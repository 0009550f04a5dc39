"""A sum with units, rewritten for the maths grammar: a number and its unit are one bracketed value."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice, product

from ..limits import Refusal
from ..reading.latex import from_latex
from ..reading.parser import parse
from ..reading.text import from_unicode, plain_numbers
from ..reading.tree import Node
from .names import meanings

MOST_READINGS = 64
MONEY = (
    r"[$€£¥₹₩₽₿]|(?i:\b(?:usd|eur|gbp|jpy|inr|cny|cad|aud|chf|mxn|btc|dollars?|euros?|yen|rupees?|pesos?)\b)"
)
SCALE = r"(?:(?i:deg(?:rees?)?)[ _]?|° ?)"
REWRITES = {
    r"(?i)^(?:convert|what is|what's|calculate) | ?= ?\??$|[?]$|(?<=[A-Za-z])\.(?= |$)": "",
    r"(?i)^how many (.+?) (?:are there in|are in|is|in|are) (?:an? |one )?(.+)": r"\2 to \1",
    r"^(?:an?|one) ": "1 ",
    r" ?(?:->|=>|= ?\?) ?": " to ",
    r"\*\*": "^",
    r"\^(?:\{(-?\d+)\}|\((-?\d+)\))": r"^\1\2",
    r"(?<=[\d)]) ?[x*] ?10\^(-?\d+)(?![\d.])": r"e\1",
    r"(?<=[\w)]) (?:x|times) |(?<=%) of ": " * ",
    r"(?<=\d) ?%": " percent",
    r"(\d) ?' ?([\d.]+) ?(?:\"|''|(?= to | in ))(?<!°)": r"\1 ft \2 inch ",
    r"(?<=\d) ?(?:\"|'')": " inch ",
    r"(?<=\d) ?'": " ft ",
    rf"(?:\b|(?<=\d)|(?=°)){SCALE}(?:[Cc]|(?i:celsius|centigrade))\b": " degC",
    rf"(?:\b|(?<=\d)|(?=°)){SCALE}(?:[Ff]|(?i:fahrenheit))\b": " degF",
    rf"{SCALE}(?:K|(?i:kelvin))\b": " K",
    r"(?:\bdelta|\bDelta) +(?=deg)": " delta_",
    r"° ?R\b": " degR",
    "°": " degree ",
    r"\bmu (?=[A-Za-z])": "u",
    r"(?<=\d) +([kMGmu]?) ?Omega\b|\bOmega\b": r" \1ohm",
    "Å": "angstrom",
    r"(?i)\bfl(?:uid)?\.? ?(?:oz|ounces?)\b": "fluid_ounce",
    r"(?i)\b(?:imperial|imp|uk|british) (\w+)|\b(\w+) \((?:imperial|imp|uk)\)": r"imperial_\1\2",
    r"\b(?:US|us) (?=\w)| \(US\)": "",
    r"(?i)\b(nautical|light|metric|long|short|troy|astronomical|electron|(?:kilo)?watt)"
    r"[ -](?=[a-z]{3})(?!per)": r"\1_",
    r"\bmetric_tonne": "tonne",
    r"\bmm Hg\b": "mmHg",
    r"\b(?:lb|pound)s?[ -]force\b": "lbf",
    r"(?i)\bspeed of light\b": "speed_of_light",
    r"(?i)\b(?:square|sq) (\w+)|\b(\w+) squared\b": r"\1\2^2",
    r"(?i)\b(?:cubic|cu) (\w+)|\b(\w+) cubed\b": r"\1\2^3",
    r"(?<![A-Za-z_])([kcdm]?m|ft|in|yd|mi|s)([23])\b(?! ?[A-Za-z]\b)": r"\1^\2",
    r"(\d ?h ?\d+) ?m(?![A-Za-z])": r"\1 min ",
    r"(?<=[A-Za-z])-(?=[A-Za-z])": " ",
    r" (?:per|an?) ": "/",
    r"(?<![\w.^/])(\d+) (\d+/\d+)": r"{\1+\2}",
    r"(?<![\w.^/+{])(\d+/\d+)(?= ?[A-Za-z])": r"{\1}",
    r"(?<=[A-Za-z]),? and (?=\d)|(?<=[A-Za-z]), (?=\d)": " ",
}
FUNCTIONS = "sqrt|cbrt|sin|cos|tan|asin|acos|atan|exp|ln|log|abs"
WORD = rf"(?<![A-Za-z_])(?!(?:{FUNCTIONS}) ?\(|pi\b)(?!(?<=[\d.])[eE][+-]?\d)[A-Za-z]+(?:_[A-Za-z0-9]+)*"
POWER = rf"{WORD}(?:\^-?\d+(?![\d.]))?"
UNIT = rf"{POWER}(?:(?: ?/ ?|[* ])(?:{POWER}|(?<=/)\([A-Za-z][A-Za-z_ *^\d-]*\)))*"
NUMBER = r"(?:(?:^|(?<=[(*/])|(?<=[(*/+-] ))-)?(?<![\w.^])(?<!\^-)"
NUMBER += r"(?:(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|\{[\d+/]+\})"
QUANTITY = re.compile(rf"({NUMBER}) ?({UNIT})")


@dataclass(frozen=True)
class Reading:
    source: Node
    targets: tuple[Node, ...]  # several for feet and inches, and none if the unit is left to us


def sides(expression: str) -> tuple[str, list[str]]:
    """What to work out, and the units that it is wanted in."""
    text = re.sub(r"^\$+([^$]*)\$+$", r"\1", expression.strip())
    if re.search(MONEY, text):
        raise Refusal(
            "Exchange rates change, so money is not a unit here. Search for the rate, then evaluate."
        )
    text = plain_numbers(from_latex(from_unicode(text.replace("”", '"').replace("ħ", "hbar"))))
    if "°" in text and re.search(r"\d ?'", text):
        text = re.sub(r"(?<=\d) ?'", " arcmin ", re.sub(r"(?<=\d) ?(?:\"|'')", " arcsec ", text))
    for pattern, plain in REWRITES.items():
        text = re.sub(pattern, plain, " ".join(text.split()))
    # "in" is an inch when it follows a number.
    match = re.fullmatch(r"(.+) (?i:to|into|as) (.+)", text.strip())
    for word in re.finditer(r"(?<= )in(?= (?:[A-Za-z(]|1/))", "" if match else text):
        if not re.search(r"(?<![\w^.-])-?[\d.]+ $|\} $", text[: word.start()]):
            match = re.fullmatch(rf"(.{{{word.start() - 1}}}) in (.+)", text.strip())
    source, target = match.groups() if match else (text, "")
    return source.strip(), [part.strip() for part in re.split(r" and |,|\+", target) if part.strip()]


def readings(source: str, targets: list[str]) -> Iterator[Reading]:
    """Every way to read the words, the likeliest first."""
    choices: list[list[str]] = []

    def noted(text: str, in_unit: bool) -> str:
        """Each word becomes @, and its meanings are kept."""
        spans = [match.span() for match in QUANTITY.finditer(text)]
        for word in re.finditer(WORD, text):
            follows = re.search(r"(?:[A-Za-z]{2}|m)/$|\) $", text[: word.start()])
            is_alone = not (in_unit or follows or any(a <= word.start() < b for a, b in spans))
            choices.append(meanings(word[0], is_alone))
        text = QUANTITY.sub(lambda match: f"<{match[1]} {match[2]}>", text)
        text = re.sub(r"<[^<>]*>(?: ?<[^<>]*>)*", bracketed, text)
        return re.sub(r"/ ?(@(?:\^-?\d+)?(?: @(?:\^-?\d+)?)+)", r"/(\1)", re.sub(WORD, "@", text))

    if re.search("[<>=@]", source + "".join(targets)):
        raise Refusal("This takes a quantity, not an equation. Write it like 100 m / 9.58 s to km/h.")
    texts = [noted(source, False), *(noted(target, True) for target in targets)]
    every = islice(product(*map(enumerate, choices)), MOST_READINGS)
    for choice in sorted(every, key=lambda choice: sum(rank for rank, _ in choice)):
        names = [name for _, name in choice]
        place = count()
        first, *rest = (one(re.sub("@", lambda _: names[next(place)], text), names) for text in texts)  # noqa: B023
        yield Reading(first, tuple(rest))


def bracketed(run: re.Match[str]) -> str:
    """Quantities side by side add up, as in 5 ft 11 in, and a minus sign is for all of them."""
    parts = [f"({part.replace(' ', '*', 1)})" for part in re.findall(r"<([^<>]*)>", run[0])]
    return "({})".format((" - " if parts[0][1] == "-" else " + ").join(parts))


def one(text: str, names: list[str]) -> Node:
    node, *more = parse(text, names)
    if more:
        raise Refusal("Give one quantity at a time, and write decimals with a point, such as 1.5 kg to lb.")
    return node
