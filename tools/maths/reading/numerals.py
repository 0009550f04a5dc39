"""Rewrites numbers as people write them, such as 1,234, $5k and 1.4 billion, as plain numbers."""

import re

from ...workers import Refusal
from .commas import remove_thousands_commas
from .vocabulary import CURRENCY_SIGN

# The power of ten that each word stands for.
SCALE_WORDS = {
    "hundred": 2,
    "thousand": 3,
    "lakh": 5,
    "million": 6,
    "crore": 7,
    "billion": 9,
    "bn": 9,
    "trillion": 12,
    "quadrillion": 15,
}
SCALE_LETTERS = {"k": "thousand", "m": "million", "b": "billion", "t": "trillion"}
DECIMAL = r"(?:\d+\.?\d*|\.\d+)"

# 1 234 567 or 1 050. "1 234" is left alone, because it may be two numbers.
SPACE_GROUPED_PATTERN = re.compile(r"(?<![\w.^])\d{1,3}(?:(?: \d{3}){2,}| 0\d\d)(?!\d)")
UNDERSCORE_GROUPED_PATTERN = re.compile(r"(?<![\w.])\d+(?:_\d{3})+")  # 1_000
HEX_OR_BINARY_PATTERN = re.compile(r"\b0(?:x[\da-fA-F]+|b[01]+)\b")  # 0x1F, 0b101
# $50k. Only the currency sign shows that the k is not a variable.
SCALE_LETTER_PATTERN = re.compile(rf"{CURRENCY_SIGN}\s*({DECIMAL})([kmbt])\b", re.IGNORECASE)
# 1.4 billion, 2 hundred thousand
SCALE_WORDS_PATTERN = re.compile(rf"({DECIMAL})((?:\s*(?:{'|'.join(SCALE_WORDS)})s?\b)+)", re.IGNORECASE)
# 2 1/2 million and 1/2 million, and the same with ½, which unicode.py has put in braces
SCALED_FRACTION_PATTERN = re.compile(
    rf"""
    (?<![\w./]) (?: \d+[ ]\d+/\d+ | 1/[2-4] | 2/3 | 3/4 | \{{(?:\d+\+)?\d+/\d+\}} )
    \s* (?P<word>{"|".join(SCALE_WORDS)})s?\b
    """,
    re.VERBOSE | re.IGNORECASE,
)
CURRENCY_PATTERN = re.compile(
    rf"(?:\bUS)?{CURRENCY_SIGN}|\bRs\.?(?= ?\d)|\b(?:USD|EUR|GBP|INR|dollars|euros|rupees)\b"
)


def normalize_numbers(text: str) -> str:
    text = re.sub(r"^\$+([^$]*)\$+$", r"\1", text)  # dollar signs at both ends mark LaTeX, not money
    text = remove_thousands_commas(text)
    text = SPACE_GROUPED_PATTERN.sub(lambda number: number[0].replace(" ", ""), text)
    text = UNDERSCORE_GROUPED_PATTERN.sub(lambda number: number[0].replace("_", ""), text)
    text = HEX_OR_BINARY_PATTERN.sub(lambda number: str(int(number[0], base=0)), text)
    text = SCALE_LETTER_PATTERN.sub(lambda match: f"{match[1]} {SCALE_LETTERS[match[2].lower()]}", text)
    if len(set(re.findall(CURRENCY_SIGN, text))) > 1:
        raise Refusal("The amounts are in different currencies. Convert them to one, with a rate.")
    text = CURRENCY_PATTERN.sub("", text)
    if fraction := SCALED_FRACTION_PATTERN.search(text):
        word = fraction["word"]
        raise Refusal(
            f"It is unclear whether '{word}' applies to the whole fraction or only to its denominator. "
            f"Write a decimal, as in 2.5 {word}, or use brackets, as in 1/(2 {word})."
        )
    return SCALE_WORDS_PATTERN.sub(apply_scale_words, text)


def apply_scale_words(match: re.Match[str]) -> str:
    """Rewrite 1.4 billion as 1.4e9."""
    number, words = match.groups()
    exponent = sum(SCALE_WORDS[word.removesuffix("s")] for word in words.lower().split())
    return f"{number}e{exponent}"
