"""Writing the number of a list item in digits, letters or Roman numerals."""

from string import ascii_lowercase

MAX_LETTER_REPEATS = 30
MAX_ROMAN_NUMBER = 3999
ROMAN_NUMERALS = {
    1000: "m",
    900: "cm",
    500: "d",
    400: "cd",
    100: "c",
    90: "xc",
    50: "l",
    40: "xl",
    10: "x",
    9: "ix",
    5: "v",
    4: "iv",
    1: "i",
}


def format_list_number(number: int, first: str) -> str:
    """The number as a list writes it whose first item is `first`: "1", "01", "a", "A", "i" or "I"."""
    if first in ("a", "A") and number > 0:
        text = to_letters(number)
    elif first in ("i", "I") and 0 < number <= MAX_ROMAN_NUMBER:
        text = to_roman(number)
    else:
        text = str(number).zfill(len(first))
    return text.upper() if first.isupper() else text


def to_letters(number: int) -> str:
    """As Word counts: a to z, then aa, bb and so on."""
    rounds, index = divmod(number - 1, len(ascii_lowercase))
    return ascii_lowercase[index] * min(rounds + 1, MAX_LETTER_REPEATS)


def to_roman(number: int) -> str:
    text = ""
    for value, letters in ROMAN_NUMERALS.items():
        times, number = divmod(number, value)
        text += letters * times
    return text
