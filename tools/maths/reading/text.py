"""Rewrites maths as people and models write it in the plain form that the grammar reads."""

import re

from ...workers import Refusal
from .latex import rewrite_latex
from .library_calls import rewrite_library_calls
from .matrices import rewrite_matlab_matrices
from .mixed_numbers import rewrite_fractions
from .numerals import normalize_numbers
from .phrases import rewrite_phrases
from .unicode import normalize_unicode

# The = of a spreadsheet formula, the print of print(...), or quotes round the whole text
WRAPPER_PATTERN = re.compile(r"^\s*(?:=|print(?=\()|\"([^\"]*)\"\s*$)")
# A line break before another equation
EQUATION_BREAK_PATTERN = re.compile(r"(?<=[\w)])\s*\n\s*(?=[\w(].*[=<>])")
# A final "= ?", "=", "?", ";" or full stop
END_PUNCTUATION_PATTERN = re.compile(r"(?:\s*=\s*\??|\s*[?;]|(?<!\.)\.)$")


def normalize_text(text: str) -> str:
    """Return the text as plain maths on one line, with single spaces, ready for `parse`."""
    text = normalize_unicode(text)
    text = rewrite_latex(text)
    if "≡" in text and "mod" not in text:
        raise Refusal("Give the modulus of the congruence, as in 3x ≡ 4 (mod 7). For an equation, write =.")
    text = rewrite_library_calls(text)
    text = text.replace("**", "^").replace("≡", "=")
    text = WRAPPER_PATTERN.sub(r"\1", text)
    text = re.sub(r"(?<=[A-Za-z])_\{\s*(\w+)\s*\}", r"_\1", text)  # x_{1} is x_1
    text = EQUATION_BREAK_PATTERN.sub("; ", text.strip())
    text = normalize_numbers(text)
    text = collapse_spaces(text)
    text = END_PUNCTUATION_PATTERN.sub("", text)
    text = rewrite_matlab_matrices(text)
    text = rewrite_phrases(text)
    # This comes last, because [1 1/2; 3 4] and ∫_0^1 1/2 dx hold no mixed numbers.
    return rewrite_fractions(text)


def collapse_spaces(text: str) -> str:
    return " ".join(text.split())
