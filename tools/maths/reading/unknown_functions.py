"""Decides what a name before a bracket means, when it is not a known function.

x(x + 1) is a product. phi(3233) and a(n) look like calls, so reading them as products could give a wrong
answer, and they are refused.
"""

import re
from difflib import get_close_matches

from ...workers import Refusal
from .brackets import end_of_group
from .vocabulary import ALIASES, FUNCTION_HINTS, split_words

USUAL_FUNCTION_NAMES = split_words("f g h u F G H U W J L E delta theta phi psi Psi Theta")
PROBABILITY_LETTERS = ("P", "B", "C", "Z")

INNERMOST_GROUP_PATTERN = re.compile(r"[(\[{][^()\[\]{}]*[)\]}]")
MAX_HIDDEN_DEPTH = 5
# A + or - between two terms. The sign of -x, or of the exponent in 1e-3, is not one.
ADDITION_PATTERN = re.compile(r"(?<!\de)(?<=[\w#!%°]) ?[+-]")


def refuse_possible_function(name: str, before: str, after: str) -> None:
    """Refuse a variable or a constant that may be meant as a function. It stands between the two texts."""
    if may_be_call(name, before, after, is_several_factors=False):
        message = f"The function {name} is not defined. Write out its formula, or {name}*(...) for a product."
        if name in FUNCTION_HINTS:
            message += " " + FUNCTION_HINTS[name]
        raise Refusal(message)


def refuse_letters_as_function(word: str, before: str, after: str) -> None:
    """Refuse a word, such as ab, that could be a product of its letters but may be meant as a function."""
    if may_be_call(word, before, after, is_several_factors=True):
        advice = "For a product, put * between the letters and the bracket."
        raise Refusal(f"{describe_unknown_function(word)} {advice}")


def may_be_call(word: str, before: str, after: str, is_several_factors: bool) -> bool:
    """Whether a bracket follows the word, and nothing shows that the two are multiplied."""
    opening = re.match(r" ?[(\[]", after)
    if not opening and word == "L":  # L{f} is a Laplace transform, but {{ begins a LaTeX fraction
        opening = re.match(r"\{(?!\{)", after)
    if not opening:
        return False
    rest = after[opening.end() :]
    end = end_of_group(rest)
    inside = rest[:end]
    has_power = rest[end + 1 :].lstrip().startswith("^")
    outline = hide_groups(inside)
    other_text = f"{before} {after}"

    if "," in outline or outline.strip() == "#":
        is_multiple_of_matrix = opening[0].endswith("[") and not is_several_factors
        return not is_multiple_of_matrix
    if word == "pi":
        # 2pi(5) and pi(5)^2 are geometry, but pi(100) may be the number of primes up to 100.
        starts_term = before.rstrip()[-1:] in ("", "+", "-", "=")
        return starts_term and not has_power and bool(re.fullmatch(r"\d\d+|10\^\d+", inside))
    if is_used_as_variable(word, other_text):
        return False
    if is_several_factors and all(is_used_as_variable(letter, other_text) for letter in word):
        return False
    if ADDITION_PATTERN.search(outline):
        if has_shifted_arguments(word, before + word + after):
            return True
        return may_be_call_of_sum(word, inside, has_power)
    # A letter times a power, as in P(1.05)^t.
    is_product = has_power and len(word) == 1 and word not in USUAL_FUNCTION_NAMES and not inside.isalpha()
    return not is_product


def may_be_call_of_sum(word: str, inside: str, has_power: bool) -> bool:
    """Decide for a bracket that holds a sum, which is usually a factor, as in a(x + 1)."""
    starts_with_one = re.match(r" ?1 ?[+-]", inside)  # F(1 + r) is a product, though F(x + 1) is a call
    if word in USUAL_FUNCTION_NAMES and not starts_with_one:
        return True
    if has_power or re.search(r"[A-Za-z#]", hide_groups(inside)):
        return False
    return len(word) > 1 or word in PROBABILITY_LETTERS


def has_shifted_arguments(word: str, text: str) -> bool:
    """Whether the word is applied to two shifts of one variable, as in p(x + h) - p(x - h)."""
    if word in ("x", "y"):
        return False
    variables = re.findall(rf"(?<![A-Za-z]){word} ?\(([a-z]) ?[+-] ?\w+\)", text)
    return len(variables) > len(set(variables))


def hide_groups(text: str) -> str:
    """Replace each bracketed group by #, so that only the outermost signs and commas are left."""
    for _ in range(MAX_HIDDEN_DEPTH):
        text = INNERMOST_GROUP_PATTERN.sub("#", text)
    return text


def is_used_as_variable(name: str, text: str) -> bool:
    """Whether the name occurs in the text with no bracket after it, which shows that it is a variable."""
    not_in_number = r"(?<!\d(?=e-?\d))"  # the e of 2e5
    no_suffix_or_bracket = r"(?![\d_']| ?[(\[{])"
    if len(name) == 1:
        # A letter may touch another, as in xy. One inside a word such as sin does not count.
        text = re.sub(r"[A-Za-z]{3,}", " ", text)
        return bool(re.search(not_in_number + name + no_suffix_or_bracket, text))
    return bool(re.search(not_in_number + name + "(?![A-Za-z])" + no_suffix_or_bracket, text))


def describe_unknown_function(word: str) -> str:
    """Return the message for an unknown function, with what to write instead."""
    long_names = [name for name in ALIASES if len(name) > 2]
    if word.lower() in FUNCTION_HINTS:
        hint = FUNCTION_HINTS[word.lower()]
    elif similar := get_close_matches(word.lower(), long_names, n=3, cutoff=0.7):
        hint = f"Did you mean {' or '.join(similar)}?"
    else:
        hint = "Use one such as sqrt, log or factorial."
    return f"The function {word[:40]!r} is not known. {hint}"
