"""A name before a bracket: x(x + 1) is a product, but phi(3233) and a(n) are unknown functions."""

import re
from difflib import get_close_matches

from ..limits import Refusal
from .latex import end_of_group
from .vocabulary import ALIASES, INSTEAD, spaced

OFTEN_FUNCTIONS = spaced("f g h u F G H U W J L E delta theta phi psi Psi Theta")


def refuse_possible_function(word: str, before: str, after: str, is_word: bool = False) -> None:
    """`is_word` says that the name is several letters, which would each be a factor."""
    opening = re.match(r" ?[(\[]" + r"|\{(?!\{)" * (word == "L"), after)
    if not opening:
        return
    inside = after[opening.end() :][: end_of_group(after[opening.end() :])]
    is_raised = after[opening.end() + len(inside) + 1 :].lstrip().startswith("^")
    outline = inside
    for _ in range(5):
        outline = re.sub(r"[(\[{][^()\[\]{}]*[)\]}]", "#", outline)
    text = f"{before} {after}"
    if "," in outline or outline.strip() == "#":
        is_product = opening[0].endswith("[") and not is_word  # a multiple of a vector or a matrix
    elif word == "pi":  # 2pi(5) and pi(5)^2 are geometry; pi(100) may count primes
        is_product = (
            is_raised or not re.fullmatch(r"\d\d+|10\^\d+", inside) or before.rstrip()[-1:] not in "+-="
        )
    elif stands_alone(word, text) or (is_word and all(stands_alone(letter, text) for letter in word)):
        is_product = True
    elif re.search(r"(?<!\de)(?<=[\w#!%°]) ?[+-]", outline):
        shifts = re.findall(rf"(?<![A-Za-z]){word} ?\(([a-z]) ?[+-] ?\w+\)", before + word + after)
        is_shifted = len(shifts) > len(set(shifts)) and word not in ("x", "y")  # p(x + h) - p(x - h)
        is_product = bool(re.search(r"[A-Za-z#]", outline)) or (len(word) == 1 and word not in "PBCZ")
        is_product |= is_raised
        is_product &= not is_shifted and (word not in OFTEN_FUNCTIONS or bool(re.match(r" ?1 ?[+-]", inside)))
    else:  # P(1.05)^t
        is_product = is_raised and len(word) == 1 and word not in OFTEN_FUNCTIONS and not inside.isalpha()
    if is_product:
        return
    if is_word:
        raise Refusal(f"{unknown_function(word)} For a product, put * between the letters and the bracket.")
    other = f" {INSTEAD[word]}" if word in INSTEAD else ""
    raise Refusal(
        f"The function {word} is not defined. Write out its formula, or {word}*(...) for a product.{other}"
    )


def stands_alone(name: str, text: str) -> bool:
    """Whether a name is also used with no bracket after it, which shows it to be a variable."""
    letters = re.sub(r"[A-Za-z]{3,}", " ", text) if len(name) == 1 else text
    edge = "" if len(name) == 1 else "(?![A-Za-z])"
    return bool(re.search(rf"(?<!\d(?=e-?\d)){name}{edge}(?![\d_']| ?[(\[{{])", letters))


def unknown_function(word: str) -> str:
    nearest = get_close_matches(word.lower(), [name for name in ALIASES if len(name) > 2], 3, 0.7)
    guess = f"Did you mean {' or '.join(nearest)}?" if nearest else "Use one such as sqrt, log or factorial."
    return f"The function {word[:40]!r} is not known. {INSTEAD.get(word.lower(), guess)}"
