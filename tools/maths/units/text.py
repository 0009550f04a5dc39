"""Rewrites quantities as people write them in one spelling, and splits off the units that are wanted."""

import re

from ...workers import Refusal
from ..reading.latex import rewrite_latex
from ..reading.mixed_numbers import rewrite_fractions
from ..reading.numerals import normalize_numbers
from ..reading.text import collapse_spaces
from ..reading.unicode import normalize_unicode
from .names import CURRENCY_SIGNS

DEGREES = r"(?:(?i:deg(?:rees?)?)[ _]?|° ?)"
BRITISH = r"(?:imperial|imp|uk|british)"
# The first word of a unit that has two, such as "light year"
FIRST_WORD = "nautical|light|metric|long|short|troy|astronomical|electron|(?:kilo|mega)?watt|(?:milli)?amp"

# Patterns and their replacements, applied in this order.
REWRITES = {
    # The words and punctuation of a question, and the full stop of "ft."
    r"(?i)^(?:convert|what is|what's|calculate) | ?= ?\??$|[?]$|(?<=[A-Za-z])\.(?= |$)": "",
    r"(?i)^how many (.+?) (?:are there in|are in|is|in|are) (?:an? |one )?(.+)": r"\2 to \1",
    r"^(?:an?|one) (?=[A-Za-z])": "1 ",
    r" ?(?:->|=>|= ?\?) ?": " to ",
    # m**2, m^{2} and m^(2)
    r"\*\*": "^",
    r"\^(?:\{(-?\d+)\}|\((-?\d+)\))": r"^\1\2",
    # 3 x 10^8 and 10^8 become single numbers, so that a unit belongs to the whole of them
    r"(?<![\w.^/])([\d.]+) ?[x*] ?10\^(-?\d+)(?![\d.])": r"\1e\2",
    r"(?<![\w.^])10\^(-?\d+)(?= ?[A-Za-z])": r"1e\1",
    # 12 ft x 10 ft, and 15% of 80 kg
    r"(?<=[\w)]) (?:x|times) |(?<=%) of ": " * ",
    r"%": " percent",
    # 3:45:00, and 5:30 min
    r"(?<![\d:])(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)(?: ?h(?:ours?|rs?)?\b)?": r"\1 h \2 min \3 s",
    r"(?<![\d:])(\d+):([0-5]\d) ?(?=min|h(?:ours?|rs?)?\b)": r"{\1+\2/60} ",
    # 6'2" and 5 ft 11, then 2" and 6'
    r"(\d) ?(?:'|ft\b|foot\b|feet\b) ?([\d.]+) ?(?:\"|''|(?= to | in [a-z]+$))": r"\1 ft \2 inch ",
    r"(?<=[\d}]) ?(?:\"|'')": " inch ",
    r"(?<=[\d}]) ?'": " ft ",
    # Temperatures. Any degree sign that is left is an angle.
    rf"(?:\b|(?<=\d)|(?=°)){DEGREES}(?:[Cc]|(?i:celsius|centigrade))\b": " degC",
    rf"(?:\b|(?<=\d)|(?=°)){DEGREES}(?:[Ff]|(?i:fahrenheit))\b": " degF",
    rf"{DEGREES}(?:K|(?i:kelvin))\b": " K",
    r"\b[dD]elta +(?=deg)": " delta_",
    r"° ?R\b": " degR",
    "°": " degree ",
    # µF and kΩ, whose Greek letters have been spelled out by now
    r"\bmu (?=[A-Za-z])": "u",
    r"(?<=\d) ?([kMGmu]?) ?Omega\b|\b([kMGmu]?) ?Omega\b": r" \1\2ohm",
    "Å": "angstrom",
    # Names of several words become one word
    r"(?i)\bfl(?:uid)?\.? ?(?:oz|ounces?)\b": "fluid_ounce",
    r"(?i)\bBritish thermal units?": "BTU",
    # UK gallon, or gallon (UK)
    rf"(?i)\b{BRITISH} (?!to |in )(\w+)|\b([a-z_]+) \(?{BRITISH}\b(?! (?!to |in )\w)\)?": r"imperial_\1\2",
    # US gallon, or gallon (US), which is the default. The us of "5 us to s" is a microsecond.
    r"\b(?:US|us) (?!to |in )(?=[A-Za-z])| \(US\)|(?<=[a-z]) US\b": "",
    rf"(?i)\b({FIRST_WORD})[ -](?=[a-z]{{3}})(?!per)": r"\1_",
    r"\bmetric_tonne": "tonne",
    r"\b(mm|in) Hg\b": r"\1Hg",
    r"\b(?:lb|pound)s?[ -]force\b": "lbf",
    r"(?i)\bspeed of light\b": "speed_of_light",
    # sq ft, m cubed and m2
    r"(?i)\b(?:square|sq) (\w+)|(\w+|\)) squared\b": r"\1\2^2",
    r"(?i)\b(?:cubic|cu) (\w+)|(\w+|\)) cubed\b": r"\1\2^3",
    r"(?<![A-Za-z_])([kcdm]?m|ft|in|yd|mi|s)([23])\b(?! ?[A-Za-z]\b)": r"\1^\2",
    # 1h30m, where m is minutes, and 5ft11in
    r"(\d ?h ?\d+) ?m(?![A-Za-z])": r"\1 min ",
    r"(?<=\d)(h|min|ft|lbs?|st)(?=\d)": r" \1 ",
    # A hyphen between units is a product: ft-lb, hr-ft^2-F
    r"(?<=[A-Za-z])-(?=[A-Za-z])|(?<=[A-Za-z]\^\d)-(?=[A-Za-z])|(?<=[A-Za-z]\^\d)- (?=deg)": " ",
    # miles per hour, miles an hour
    r" (?:per|an?) (?=\w)": "/",
    # 5 feet and 11 inches, or 1 h, 30 min
    r"(?<=[A-Za-z]),? and (?=\d)|(?<=[A-Za-z]), (?=\d)": " ",
}
AMOUNT_OF_MONEY = r"\d(?:[\d.]|,\d)*(?: \w+illion)?"  # 1,200.50 or 3 million
LATEX_FRACTION_PATTERN = re.compile(r"\{\{(\d+)\}/\{(\d+)\}\}")  # \frac{3}{8}, after latex.py
IN_BEFORE_UNIT_PATTERN = re.compile(r"(?<= )in(?= (?:[A-Za-z(]|1/))")
ENDS_IN_NUMBER_PATTERN = re.compile(r"(?<![\w^.-])-?[\d.]+$|\}$")
STARTS_WITH_NUMBER_PATTERN = re.compile(r"(?!1 ?/)[-\d.{]")  # the 1 of the unit 1/s does not count


def split_conversion(expression: str) -> tuple[str, list[str]]:
    """Return what to work out and the wanted units. "2 m to ft and in" gives "2 m" and ["ft", "in"]."""
    text = normalize_quantities(expression)
    source, target = split_at_preposition(text)
    targets = [part.strip() for part in re.split(r"\band\b|,|\+", target) if part.strip()]
    if re.search("[<>=@]", text) or any(STARTS_WITH_NUMBER_PATTERN.match(part) for part in targets):
        raise Refusal("Give one quantity, then only the unit that is wanted, as in 100 m / 9.58 s to km/h.")
    if ":" in text:
        raise Refusal("Write a duration as 1 h 45 min. For times of day, use the date_time tool.")
    return source, targets


def split_at_preposition(text: str) -> tuple[str, str]:
    """Split at the last "to", "into" or "as", or else at the last "in" that is not an inch."""
    if match := re.fullmatch(r"(.+) (?i:to|into|as) (.+)", text):
        return match[1], match[2]
    for word in reversed(list(IN_BEFORE_UNIT_PATTERN.finditer(text))):
        source = text[: word.start()].rstrip()
        if not ENDS_IN_NUMBER_PATTERN.search(source):
            return source, text[word.end() :].lstrip()
    return text, ""


def normalize_quantities(expression: str) -> str:
    text = re.sub(r"^\$+([^$/]*)\$+$", r"\1", expression.strip())  # dollar signs at both ends mark LaTeX
    for sign, name in CURRENCY_SIGNS.items():  # $5 becomes 5 dollar
        text = re.sub(rf"\\?[{sign}] ?({AMOUNT_OF_MONEY})?", rf"\1 {name}", text)
    text = text.replace("”", '"').replace("ħ", "hbar")

    # `normalize_numbers` drops these words, but here they are units. A trailing _ hides them from it.
    text = re.sub(r"\b(USD|EUR|GBP|INR|dollars|euros|rupees)\b", r"\1_", text)
    text = normalize_numbers(rewrite_latex(normalize_unicode(text)))
    text = re.sub(r"_\b", "", text)

    if "°" in text and re.search(r"\d ?'", text):  # in 45° 30' 10", the marks are not feet and inches
        text = re.sub(r"(?<=\d) ?(?:\"|'')", " arcsec ", text)
        text = re.sub(r"(?<=\d) ?'", " arcmin ", text)
    for pattern, replacement in REWRITES.items():
        text = re.sub(pattern, replacement, collapse_spaces(text))
    text = rewrite_fractions(collapse_spaces(text), has_units=True)
    return LATEX_FRACTION_PATTERN.sub(r"{\1/\2}", text)  # the form that readings.py takes as a number
