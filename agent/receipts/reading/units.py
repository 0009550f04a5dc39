"""Recognising the unit after a figure, so that 29 km/h is not taken for 29 m/s."""

import re

# Each unit's usual symbol, its family, and a pattern for its other spellings.
UNITS = {
    "ms": ("time", "milliseconds?"),
    "s": ("time", "secs?|seconds?"),
    "min": ("time", "mins|minutes?"),
    "h": ("time", "hrs?|hours?"),
    "day": ("time", "days"),
    "week": ("time", "weeks"),
    "month": ("time", "months"),
    "year": ("time", "years|yrs?"),
    "mm": ("length", "millimet(?:er|re)s?"),
    "cm": ("length", "centimet(?:er|re)s?"),
    "m": ("length", "met(?:er|re)s?"),
    "km": ("length", "kilomet(?:er|re)s?"),
    "inch": ("length", "inches"),
    "ft": ("length", "foot|feet"),
    "yd": ("length", "yards?"),
    "mi": ("length", "miles?"),
    "µg": ("mass", "μg|mcg|micrograms?"),
    "mg": ("mass", "milligrams?"),
    "g": ("mass", "grams?"),
    "kg": ("mass", "kilograms?|kilos?"),
    "tonne": ("mass", "tonnes|tons?"),
    "oz": ("mass", "ounces?"),
    "lb": ("mass", "lbs"),
    "ml": ("volume", "mL|millilit(?:er|re)s?"),
    "L": ("volume", "l|lit(?:er|re)s?"),
    "cup": ("volume", "cups"),
    "gal": ("volume", "gallons?"),
    "°C": ("temperature", "° C|degrees? Celsius"),
    "°F": ("temperature", "° F|degrees? Fahrenheit"),
    "N": ("force", "newtons?"),
    "kN": ("force", "kilonewtons?"),
    "W": ("power", "watts?"),
    "kW": ("power", "kilowatts?"),
    "MW": ("power", "megawatts?"),
    "GW": ("power", "gigawatts?"),
    "J": ("energy", "joules?"),
    "kJ": ("energy", "kilojoules?"),
    "kWh": ("energy", "kilowatt[- ]hours?"),
    "MWh": ("energy", "megawatt[- ]hours?"),
    "Pa": ("pressure", "pascals?"),
    "kPa": ("pressure", "kilopascals?"),
    "psi": ("pressure", "PSI"),
    "byte": ("data", "bytes"),
    "kB": ("data", "KB|kilobytes?"),
    "MB": ("data", "megabytes?"),
    "GB": ("data", "gigabytes?"),
    "cent": ("money", "cents"),
    "bp": ("change", "bps|basis points?"),
    "pp": ("change", "percentage points?|pts?"),
    "mph": ("speed", "MPH"),
    "kph": ("speed", "kmh"),
}
SPEEDS = {"mph": "mi/h", "kph": "km/h"}
ANY_UNIT = "|".join(f"{spellings}|{symbol}" for symbol, (_, spellings) in UNITS.items())
# Such as " km", "-day", "** mg", " \text{m/s}" or " miles per hour".
UNIT_PATTERN = re.compile(
    rf"(?:\*\*|\$|\\\))?(?:[ \u00a0\u202f~-]|\\[,; ])*(?:\\(?:text|mathrm)\{{ ?)?"
    r"(?:(?:square|sq\.?|cubic) )?"  # as with km², only the unit of length is compared
    rf"(?P<unit>{ANY_UNIT})(?![^\W²³]|['’&]\w)(?:(?:/| per | an? )(?P<per>{ANY_UNIT})(?![^\W²³]))?"
)


def read_unit(match: re.Match[str]) -> str:
    """The usual symbol, such as "km/h", from a match of `UNIT_PATTERN`."""
    symbol = symbol_for(match["unit"])
    if match["per"]:
        return f"{symbol}/{symbol_for(match['per'])}"
    return SPEEDS.get(symbol, symbol)


def unit_in_brackets(label: str) -> str:
    """The "kg" of a heading or a label such as "Payload (kg)"."""
    for brackets in re.finditer(r"\((?:in )?([^()]+)\)", label):
        if (match := UNIT_PATTERN.fullmatch(brackets[1])) and brackets[1] != "m":  # that may be millions
            return read_unit(match)
    return ""


def symbol_for(spelling: str) -> str:
    for symbol, (_, spellings) in UNITS.items():
        if spelling == symbol or re.fullmatch(spellings, spelling):
            return symbol
    return spelling


def units_differ(one: str, other: str) -> bool:
    """A missing unit differs from none, and "mg" may be short for "mg/day"."""
    parts = zip(one.split("/"), other.split("/"), strict=False)
    return any(first and second and first != second for first, second in parts)


def family_of(unit: str) -> str:
    family, _ = UNITS.get(unit, ("", ""))
    return family
