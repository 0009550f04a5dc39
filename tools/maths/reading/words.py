"""Decides what a word means: a variable, a constant, a function, an operator or a product such as 2pir."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

from lark import Token

from ...workers import Refusal
from .spellings import SPELLINGS
from .unknown_functions import (
    describe_unknown_function,
    is_used_as_variable,
    refuse_letters_as_function,
    refuse_possible_function,
)
from .vocabulary import (
    BARE_FUNCTIONS,
    COMMON_SHORT_WORDS,
    CONSTANTS,
    COUNTING_FUNCTIONS,
    GREEK_LETTERS,
    INFINITY_WORDS,
    find_function,
)

OPERATOR_WORDS = {"mod": "MOD", "modulo": "_MODULO", "of": "_TIMES", "and": "_AND", "or": "_OR"}
GREEK_FUNCTIONS = {"Phi": "normal_cdf", "delta": "DiracDelta"}
GREEK_NAMES = GREEK_LETTERS | {name.title() for name in GREEK_LETTERS} | {"lamda"}

# The words that may be a part of a longer one. mu, nu and xi are left out, as each could be two variables.
LONG_PARTS = BARE_FUNCTIONS | {name for name in GREEK_LETTERS if len(name) > 2} | {"pi"}
# The longest comes first, so that sinh is not read as sin times h.
PART_PATTERN = re.compile(rf"(?i:{'|'.join(sorted(LONG_PARTS, key=len, reverse=True))})|[A-Za-z]|\d+")
MAX_LETTERS_IN_PRODUCT = 3
# A short word with a vowel inside it, such as cat, is more likely to be English than a product.
SYLLABLE_PATTERN = re.compile("[A-Z]?[a-z]?(?<=.)[aeiou][a-z]")
# One variable or one number in brackets, as in y(t) and y(pi/2). In y(1 - y), the bracket is a factor.
POINT_PATTERN = re.compile(r"\( ?([A-Za-z]_?\d?|(?:[-\d./*{} ]|pi)+) ?\)")
# A number or a sum in brackets, as in x(2) and x(a + b).
FACTOR_PATTERN = re.compile(r" ?\([-\d.]+\)|\([^()]*[\w)] ?[+-]")
VARIABLE_PATTERN = re.compile(r"\b(?![eE]\b)[A-Za-z]\b")  # a single letter other than e


@dataclass(frozen=True)
class WordReader:
    """Turns words into tokens. `parse` describes `declared` and `unknowns`."""

    declared: Collection[str]
    unknowns: Collection[str]

    def read(self, word: str, before: str, after: str) -> list[Token]:
        """Return the tokens of a word that stands between the two texts. The first meaning that fits wins."""
        if word.rstrip("'") in self.unknowns:
            return [self.read_unknown(word, before, after)]
        if word in self.declared and not (starts_with_bracket(after) and word in SPELLINGS):
            if not FACTOR_PATTERN.match(after):
                refuse_possible_function(word, before, after)
            return [Token("NAME", word)]
        if word.lower() in OPERATOR_WORDS and has_left_operand(before):
            return [Token(OPERATOR_WORDS[word.lower()], word)]
        if function := read_function(word, before, after):
            return [Token("FUNCTION", function)]
        if word.lower() in INFINITY_WORDS:
            return [Token("CONSTANT", "oo")]
        if word in CONSTANTS:
            refuse_possible_function(word, before, after)
            return [Token("CONSTANT", CONSTANTS[word])]
        if word == "j" and before[-1:].isdigit():  # 2j, as in Python
            return [Token("CONSTANT", "I")]
        if is_variable_name(word):
            refuse_possible_function(word, before, after)
            return [Token("NAME", word)]
        return self.read_product(word, before, after)

    def read_unknown(self, word: str, before: str, after: str) -> Token:
        """Return UNKNOWN where the unknown function is applied to a point, and NAME where it is a factor."""
        # An ODE always has a prime, so with none this is a term of a sequence, as in a(n - 1).
        is_sequence_term = starts_with_bracket(after) and "'" not in before + word + after
        point = POINT_PATTERN.match(after)
        if is_sequence_term or (point and point[1] not in self.unknowns):
            return Token("UNKNOWN", word)
        return Token("NAME", word)

    def read_product(self, word: str, before: str, after: str) -> list[Token]:
        parts = self.split_product(word, starts_with_bracket(after))
        last = parts[-1]
        ends_in_call = last.lower() in BARE_FUNCTIONS or last.rstrip("'") in self.unknowns or last.isdigit()
        if not ends_in_call:
            refuse_letters_as_function(word, before, after)

        tokens = []
        for index, part in enumerate(parts):
            if part.isdigit():
                tokens.append(Token("NUMBER", part))
            elif ends_in_call and index == len(parts) - 1:
                # Of the earlier text, only a prime matters here: it tells an ODE from a recurrence.
                tokens += self.read(part, "'" if "'" in before else "", after)
            else:
                tokens += self.read(part, "", "")
        return tokens

    def split_product(self, word: str, has_bracket: bool) -> list[str]:
        """Split a word such as pir or xsinx into its parts. Refuse it if a product is not likely."""
        stem = word.rstrip("'")
        body = re.sub(r"_\w{1,2}$", "", stem)  # without its subscript
        parts: list[str] = PART_PATTERN.findall(body)
        if stem != word and len(stem) < 3 and parts[-1] not in self.unknowns:
            raise Refusal(f"A prime, as in {word}, belongs in the ode operation. Or use differentiate.")
        if "".join(parts) == body and self.is_likely_product(word, parts, has_bracket):
            parts[-1] += word[len(body) :]  # the subscript and the primes belong to the last part
            return parts

        if has_bracket:
            raise Refusal(describe_unknown_function(word))
        if find_function(word) and word.lower() not in SPELLINGS and word != "min":  # min may be minutes
            raise Refusal(f"Write {word} with brackets, such as {word}(5).")
        raise Refusal(
            f"The word {word[:40]!r} is not maths that can be read. Put a number in its place, leave out "
            "units or use the units operation, and write variables as single letters with * between them."
        )

    def is_likely_product(self, word: str, parts: list[str], has_bracket: bool) -> bool:
        if len(parts) < 2:
            return False
        for part, next_part in pairwise(parts):
            if next_part.isdigit() and part.lower() not in BARE_FUNCTIONS:  # only as in sin2x
                return False

        has_long_part = any(len(part) > 1 for part in parts)
        max_letters = MAX_LETTERS_IN_PRODUCT - 1 if has_long_part or has_bracket else MAX_LETTERS_IN_PRODUCT
        runs = find_letter_runs(parts)
        if any(len(run) > max_letters or len(set(run)) < len(run) for run in runs):
            return False

        if not has_long_part:
            is_english = word in COMMON_SHORT_WORDS or SYLLABLE_PATTERN.fullmatch(word)
            return not is_english or any(part in self.declared for part in parts)
        # sinus(x) is an unknown function, but xsin(x) and pir(r + 1) are products.
        if has_bracket and parts[-1].lower() not in BARE_FUNCTIONS and "pi" not in parts:
            return False
        # A function's name in the middle of a word is usually chance, like the tan in "stands".
        has_letters_at_both_ends = len(parts[0]) == 1 and len(parts[-1]) == 1
        return not (has_letters_at_both_ends and len(runs[0] + runs[-1]) > 2)


def read_function(word: str, before: str, after: str) -> str | None:
    """Return the name of the function that the word means here, if it means one."""
    has_bracket = starts_with_bracket(after)
    if word in GREEK_FUNCTIONS and has_bracket and not is_used_as_variable(word, before + after):
        return GREEK_FUNCTIONS[word]
    if word in COUNTING_FUNCTIONS and re.match(r"\([^()]*,", after):  # C(5, 2)
        return COUNTING_FUNCTIONS[word]
    if word == "N" and VARIABLE_PATTERN.search(after):
        return None  # N(1 - p) is a product, while N(pi) is SymPy's way to ask for a decimal
    if len(word) == 2 and word.lower() in SPELLINGS and "," not in after:
        return None  # PV(1 + r)^n is a product, and not a call of pv
    if has_bracket or word.lower() in BARE_FUNCTIONS:
        return find_function(word)
    return None


def starts_with_bracket(text: str) -> bool:
    return text.lstrip().startswith(("(", "["))


def has_left_operand(before: str) -> bool:
    """Whether the text ends in a value. It does before the mod in 7 mod 3, and not in 1 + mod(7, 3)."""
    text = before.rstrip()
    return bool(text) and text[-1] not in "(,+-*/^="


def is_variable_name(word: str) -> bool:
    """Whether the word is a Latin or Greek letter, perhaps with a subscript: x, x1, v_0, omega_max."""
    match = re.fullmatch(r"([A-Za-z]+?)(?:\d+|_[A-Za-z0-9]{1,8})?", word)
    return match is not None and (len(match[1]) == 1 or match[1] in GREEK_NAMES)


def find_letter_runs(parts: list[str]) -> list[str]:
    """Join the single letters that are neighbours: a, b, sin, x gives ab and x."""
    letters = [part if len(part) == 1 and part.isalpha() else " " for part in parts]
    return "".join(letters).split()
