"""Shows a value as a spreadsheet's format code does: 417 may be 0000417, $417.00 or 417.00 Dr.

It departs from Excel only where Excel's display would lose something:

- A number is never rounded.
- A date is in ISO form, since 01/02/2026 is two different days.
- A negative number that only a colour marks keeps its minus sign.
- A value that the format hides, or replaces with a word, is given in brackets.
"""

import datetime
import re
from decimal import Decimal
from fractions import Fraction

from .format_codes import DIGIT_TOKENS, FormatCode, FormatSection, is_digit, literal_text, parse_format_code
from .marks import format_remark, mark_style

MILLISECONDS_PER_DAY = 86_400_000
MAX_DURATION_DAYS = 3_650  # a larger number with a time's format is a date whose day is not shown
# Matches a section's symbols, such as "# ??/??" or "?/8".
FRACTION_PATTERN = re.compile(
    r"(?P<whole>[0#?][^0#?/]+)?[0#?]+ */ *(?:(?P<fixed>[1-9]\d*)|(?P<places>[0#?]+))"
)


def format_value(value: float | str, code: str, *, date1904: bool = False) -> str:
    """The text of a cell or of a chart's point. `date1904` says that the file counts its days from 1904."""
    format_code = parse_format_code(code)
    if isinstance(value, str):
        return format_text(value, format_code.text_section)

    section = format_code.section_for(value)
    if is_duration(value, section):
        return format_duration(value, section.elapsed_unit or "h")
    if section.is_date_or_time:
        return format_day_number(value, date1904)
    if not any(is_digit(token) for token in section.tokens):
        return format_without_digits(value, section)
    text = format_magnitude(abs(value), section)
    return f"-{text}" if value < 0 and not shows_own_sign(section, format_code) else text


def shows_own_sign(section: FormatSection, format_code: FormatCode) -> bool:
    """Whether a section marks its numbers as negative in its own way, as with "Cr", "▼" or brackets."""
    for_positives = format_code.section_for(1)
    return format_code.is_only_for_negatives(section) and section.wording not in for_positives.wording


def format_text(text: str, section: FormatSection | None) -> str:
    if not section or not text:
        return text
    if "@" not in section.tokens:
        return format_replaced(text, section)
    return "".join(text if token == "@" else literal_text(token) for token in section.tokens)


def format_without_digits(number: float, section: FormatSection) -> str:
    """Format a number by a section that has no place for it, such as `"Yes"`, `[Red]` or an empty one."""
    if number == 0:
        return join_literals(section.tokens).strip() or "0"
    if section.tokens and not section.wording:  # a colour alone changes nothing
        return format_general(number)
    return format_replaced(format_general(number), section)


def format_replaced(stored: str, section: FormatSection) -> str:
    if shown := join_literals(section.tokens).strip():
        return f"{shown} {format_remark('stored', stored)}"
    return mark_style(stored, "hidden")


def format_magnitude(number: float, section: FormatSection) -> str:
    """Format a number that is not negative: its digits, and the text on each side of them."""
    tokens = section.tokens
    start, end = find_digit_span(section)
    before, places, after = tokens[:start], tokens[start:end], tokens[end:]
    # Each % multiplies by a hundred, and each comma that ends the whole part or the digits divides by 1,000.
    scaling_commas = sum(len(commas) for commas in re.findall(r"[0#?.](,+)(?![0#?,])", section.symbols))
    scaled = Decimal(format_general(number)).scaleb(2 * tokens.count("%") - 3 * scaling_commas)

    if number == 0 and set(places) <= {"?", "#"} and section.wording.endswith(("-", "–", "—")):
        digits = ""  # accounting formats show zero as a dash
    elif len(places) == 1 and not section.wording and not scaling_commas:
        digits = format_general(number)
    elif any(token.lower() in ("e+", "e-") for token in places):
        digits = format_scientific(scaled, places)
    elif fraction := match_fraction(section):
        digits = format_fraction(scaled, fraction)
    else:
        digits = format_decimal(scaled, places)
    return f"{join_literals(before)}{digits}{join_literals(after)}".strip()


def find_digit_span(section: FormatSection) -> tuple[int, int]:
    """The start and end of the tokens that lay out the digits."""
    tokens = section.tokens
    indexes = [index for index, token in enumerate(tokens) if is_digit(token)]
    start, end = indexes[0], indexes[-1] + 1
    if start > 0 and tokens[start - 1] == ".":
        start -= 1
    # Take in the scaling commas, a point with no decimals, and a fraction's fixed denominator.
    trailing = "/0123456789" if match_fraction(section) else ",."
    while end < len(tokens) and tokens[end] in trailing:
        end += 1
    return start, end


def format_general(number: float) -> str:
    return f"{number + 0:.15g}"  # Excel's own precision. Adding 0 turns -0.0 into 0.0.


def format_decimal(number: Decimal, places: list[str]) -> str:
    """`places` is such as `#,##0.00` or `000-00-0000`. Its decimals are the fewest that are shown."""
    point = places.index(".") if "." in places else len(places)
    whole, _, decimals = f"{number.normalize():f}".partition(".")
    whole = format_whole_part(whole, places[:point])
    decimals = decimals.ljust(places[point:].count("0"), "0")
    # `0\.0,` has a literal point, which is how tens of thousands are shown.
    if not decimals or whole.count(".") == 1:
        return whole + decimals
    return f"{whole}.{decimals}"


def format_whole_part(digits: str, places: list[str]) -> str:
    """Group the digits in thousands, or fill the places with them from the right."""
    if re.search("[0#?],+[0#?]", "".join(token for token in places if len(token) == 1)):
        return f"{int(digits):,}"
    remaining = digits.zfill(places.count("0"))
    text = ""
    for token in reversed(places):
        if token in DIGIT_TOKENS:
            text = remaining[-1:] + text
            remaining = remaining[:-1]
        elif token != "," and not is_digit(token):
            text = literal_text(token) + text
    return (remaining + text).lstrip(",")


def format_scientific(number: Decimal, places: list[str]) -> str:
    """`places` is such as `0.00E+00`. With `##0.0E+0`, the exponent is a multiple of three."""
    marker = [token.lower() in ("e+", "e-") for token in places].index(True)
    mantissa_places, exponent_places = places[:marker], places[marker + 1 :]
    whole_places = "".join(mantissa_places).partition(".")[0]
    step = max(len(whole_places), 1)
    exponent = number.adjusted() // step * step if number else 0

    sign = ""
    if exponent < 0:
        sign = "-"
    elif places[marker].endswith("+"):
        sign = "+"
    mantissa = format_decimal(number.scaleb(-exponent), mantissa_places)
    return f"{mantissa}E{sign}{str(abs(exponent)).zfill(exponent_places.count('0'))}"


def match_fraction(section: FormatSection) -> re.Match[str] | None:
    # Any token but a digit's place or the slash separates the whole part from the numerator.
    return FRACTION_PATTERN.search("".join(token if len(token) == 1 else " " for token in section.tokens))


def format_fraction(number: Decimal, layout: re.Match[str]) -> str:
    """Such as "1 3/8". A number that the format's denominators cannot give exactly stays a decimal."""
    if layout["fixed"]:
        denominator = int(layout["fixed"])
    else:
        denominator = Fraction(number).limit_denominator(10 ** len(layout["places"]) - 1).denominator
    numerator = round(number * denominator)
    if abs(Fraction(numerator, denominator) - Fraction(number)) > 1e-11:
        return f"{number.normalize():f}"
    if not layout["whole"]:
        return f"{numerator}/{denominator}"
    whole, numerator = divmod(numerator, denominator)
    if not numerator:
        return str(whole)
    return f"{whole} {numerator}/{denominator}" if whole else f"{numerator}/{denominator}"


def join_literals(tokens: list[str]) -> str:
    return "".join(literal_text(token) for token in tokens)


def is_duration(days: float, section: FormatSection) -> bool:
    """Besides `[h]:mm`, a plain `h:mm` means a duration if the value is no time of day, as a sum may be."""
    if section.elapsed_unit:
        return True
    return section.is_time_of_day and (days < 0 or days >= 1) and abs(days) < MAX_DURATION_DAYS


def format_duration(days: float, unit: str) -> str:
    """A duration in hours, minutes or seconds, with all the smaller units."""
    sign = "-" if days < 0 else ""
    total_seconds = round(abs(days) * MILLISECONDS_PER_DAY) / 1000
    if unit == "s":
        return sign + format_general(total_seconds)
    minutes, seconds = divmod(total_seconds, 60)
    start = f"{minutes // 60:.0f}:{minutes % 60:02.0f}" if unit == "h" else f"{minutes:.0f}"
    return f"{sign}{start}:{seconds:06.3f}".rstrip("0").rstrip(".")


def format_day_number(days: float, date1904: bool) -> str:
    """A date that is stored as a count of days. One that is out of range stays a number."""
    if date1904:
        day_zero = datetime.datetime(1904, 1, 1)
    else:  # Excel counts a 29 February 1900, which never was
        day_zero = datetime.datetime(1899, 12, 31 if days < 60 else 30)
    if not 0 <= days < (datetime.datetime.max - day_zero).days + 1:
        return format_general(days)
    moment = day_zero + datetime.timedelta(milliseconds=round(days * MILLISECONDS_PER_DAY))
    return format_date(moment.time() if days < 1 else moment)


def format_date(moment: datetime.date | datetime.time) -> str:
    text = str(moment).removesuffix(" 00:00:00")
    return text.rstrip("0") if "." in text else text
