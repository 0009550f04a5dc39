"""Quantities as people write them, in one spelling: what to work out, and the units that it is wanted in."""

import re

from ..limits import Refusal
from ..reading.latex import from_latex
from ..reading.text import from_unicode, plain_numbers

CURRENCIES = {"$": "dollar", "€": "euro", "£": "pound_sterling", "¥": "yen", "₹": "rupee"}
SCALE = r"(?:(?i:deg(?:rees?)?)[ _]?|° ?)"
BRITISH = r"(?:imperial|imp|uk|british)"
TWO_WORDS = "nautical|light|metric|long|short|troy|astronomical|electron|(?:kilo|mega)?watt|(?:milli)?amp"
REWRITES = {
    r"(?i)^(?:convert|what is|what's|calculate) | ?= ?\??$|[?]$|(?<=[A-Za-z])\.(?= |$)": "",
    r"(?i)^how many (.+?) (?:are there in|are in|is|in|are) (?:an? |one )?(.+)": r"\2 to \1",
    r"^(?:an?|one) (?=[A-Za-z])": "1 ",
    r" ?(?:->|=>|= ?\?) ?": " to ",
    r"\*\*": "^",
    r"\^(?:\{(-?\d+)\}|\((-?\d+)\))": r"^\1\2",
    r"(?<![\w.^/])([\d.]+) ?[x*] ?10\^(-?\d+)(?![\d.])": r"\1e\2",
    r"(?<![\w.^])10\^(-?\d+)(?= ?[A-Za-z])": r"1e\1",
    r"(?<=[\w)]) (?:x|times) |(?<=%) of ": " * ",
    r"%": " percent",
    r"(?<![\d:])(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)(?: ?h(?:ours?|rs?)?\b)?": r"\1 h \2 min \3 s",
    r"(?<![\d:])(\d+):([0-5]\d) ?(?=min|h(?:ours?|rs?)?\b)": r"{\1+\2/60} ",
    r"(\d) ?(?:'|ft\b|foot\b|feet\b) ?([\d.]+) ?(?:\"|''|(?= to | in [a-z]+$))": r"\1 ft \2 inch ",
    r"(?<=\d) ?(?:\"|'')": " inch ",
    r"(?<=\d) ?'": " ft ",
    rf"(?:\b|(?<=\d)|(?=°)){SCALE}(?:[Cc]|(?i:celsius|centigrade))\b": " degC",
    rf"(?:\b|(?<=\d)|(?=°)){SCALE}(?:[Ff]|(?i:fahrenheit))\b": " degF",
    rf"{SCALE}(?:K|(?i:kelvin))\b": " K",
    r"\b[dD]elta +(?=deg)": " delta_",
    r"° ?R\b": " degR",
    "°": " degree ",
    r"\bmu (?=[A-Za-z])": "u",
    r"(?<=\d) ?([kMGmu]?) ?Omega\b|\b([kMGmu]?) ?Omega\b": r" \1\2ohm",
    "Å": "angstrom",
    r"(?i)\bfl(?:uid)?\.? ?(?:oz|ounces?)\b": "fluid_ounce",
    r"(?i)\bBritish thermal units?": "BTU",
    rf"(?i)\b{BRITISH} (?!to |in )(\w+)|\b([a-z_]+) \(?{BRITISH}\b(?! (?!to |in )\w)\)?": r"imperial_\1\2",
    r"\b(?:US|us) (?!to |in )(?=[A-Za-z])| \(US\)|(?<=[a-z]) US\b": "",
    rf"(?i)\b({TWO_WORDS})[ -](?=[a-z]{{3}})(?!per)": r"\1_",
    r"\bmetric_tonne": "tonne",
    r"\b(mm|in) Hg\b": r"\1Hg",
    r"\b(?:lb|pound)s?[ -]force\b": "lbf",
    r"(?i)\bspeed of light\b": "speed_of_light",
    r"(?i)\b(?:square|sq) (\w+)|(\w+|\)) squared\b": r"\1\2^2",
    r"(?i)\b(?:cubic|cu) (\w+)|(\w+|\)) cubed\b": r"\1\2^3",
    r"(?<![A-Za-z_])([kcdm]?m|ft|in|yd|mi|s)([23])\b(?! ?[A-Za-z]\b)": r"\1^\2",
    r"(\d ?h ?\d+) ?m(?![A-Za-z])": r"\1 min ",
    r"(?<=\d)(h|min|ft|lbs?|st)(?=\d)": r" \1 ",
    r"(?<=[A-Za-z])-(?=[A-Za-z])|(?<=[A-Za-z]\^\d)-(?=[A-Za-z])|(?<=[A-Za-z]\^\d)- (?=deg)": " ",
    r" (?:per|an?) (?=\w)": "/",
    r"(?<![\w.^/])(\d+) (\d+/\d+)": r"{\1+\2}",
    r"(?<=[A-Za-z]),? and (?=\d)|(?<=[A-Za-z]), (?=\d)": " ",
}


def sides(expression: str) -> tuple[str, list[str]]:
    text = plain(expression)
    match = re.fullmatch(r"(.+) (?i:to|into|as) (.+)", text)
    for word in re.finditer(r"(?<= )in(?= (?:[A-Za-z(]|1/))", "" if match else text):
        if not re.search(r"(?<![\w^.-])-?[\d.]+ $|\} $", text[: word.start()]):  # there, it is an inch
            match = re.fullmatch(rf"(.{{{word.start() - 1}}}) in (.+)", text)
    source, target = match.groups() if match else (text, "")
    targets = [part.strip() for part in re.split(r"\band\b|,|\+", target) if part.strip()]
    if re.search("[<>=@]", text) or any(re.match(r"(?!1 ?/)[-\d.{]", part) for part in targets):
        raise Refusal("Give one quantity, then only the unit that is wanted, as in 100 m / 9.58 s to km/h.")
    if ":" in text:
        raise Refusal("Write a duration as 1 h 45 min. For times of day, use the date_time tool.")
    return source, targets


def plain(expression: str) -> str:
    text = re.sub(r"^\$+([^$/]*)\$+$", r"\1", expression.strip())
    for sign, name in CURRENCIES.items():
        text = re.sub(rf"\\?[{sign}] ?(\d(?:[\d.]|,\d)*(?: \w+illion)?)?", rf"\1 {name}", text)
    text = re.sub(r"\b(USD|EUR|GBP|INR|dollars|euros|rupees)\b", r"\1_", text)  # or they would be dropped
    text = plain_numbers(from_latex(from_unicode(text.replace("”", '"').replace("ħ", "hbar"))))
    text = re.sub(r"_\b", "", text)
    if "°" in text and re.search(r"\d ?'", text):
        text = re.sub(r"(?<=\d) ?'", " arcmin ", re.sub(r"(?<=\d) ?(?:\"|'')", " arcsec ", text))
    for pattern, spelling in REWRITES.items():
        text = re.sub(pattern, spelling, " ".join(text.split()))
    return " ".join(text.split())
