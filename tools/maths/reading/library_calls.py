"""Rewrites calls as programs write them, such as np.linalg.det(A) and A.rref(), as plain function calls."""

import re

from ...workers import Refusal
from .vocabulary import find_function

LIBRARIES = "math|cmath|np|npf|numpy_financial|sympy|sp|sym|mpmath|mp|statistics|scipy|stats|special|linalg"
# A dotted name before a bracket: np.linalg.det(, or Excel's T.DIST.2T(.
DOTTED_NAME_PATTERN = re.compile(r"(?<![\w.])[A-Za-z]\w*(?:\.(?:[A-Za-z]\w*|2[Tt]))+(?=\()")
# A SciPy distribution that is given its parameters first: norm(0, 1).cdf(2).
FROZEN_DISTRIBUTION_PATTERN = re.compile(
    r"\b(?P<name>norm|t|chi2|f|binom|poisson|geom)\((?P<parameters>[^()]*)\)"
    r"\.(?P<method>p[dmp]f|cdf|sf)\((?P<value>[^()]*)\)"
)
METHOD_PATTERN = re.compile(
    r"""
    (?: (?<=[)\]]) | (?<=\b[A-Z]) ) \.                      # a dot after a bracket or a capital letter
    (?: T\b | (?P<name>[A-Za-z]\w+) \( (?P<closed>\))? )    # .T, .inv() or .dot(
    """,
    re.VERBOSE,
)
# These mean different things in different programs.
AMBIGUOUS_CALLS = {
    # LOG(100), with one argument
    r"\bLOG\((?:[^(),]|\([^()]*\))*\)": "LOG is base 10 only in a spreadsheet. Write log10 or ln.",
    # Log[2, 8], as in Mathematica
    r"\bLog\[[^\]]*,": "The order of the arguments of Log[...] is ambiguous. Write log(value, base).",
    r"\bATAN2\(": "ATAN2 takes x first in a spreadsheet and y first elsewhere. Write atan2(y, x).",
    # array([...])**2, or array([...]) * array([...])
    r"array\(.*\]\) ?(?:\*\*|\* ?(?:\w+\.)?array)": (
        "NumPy's * and ** work cell by cell, unlike ours. Write A @ B, matrix_power(A, 2), or each cell."
    ),
    # N(0, 1) or N(1.5), but not the initial condition N(0) = 100
    r"\bN\(-?[\d.]+ ?(?:,|\)(?! ?=))": "N(...) is ambiguous. Write normal_cdf(x, mu, sigma), or round(x, 2).",
}


def rewrite_library_calls(text: str) -> str:
    if "(" not in text and "[" not in text:
        return text  # with no call, a name such as math.pi is left to be refused
    for pattern, message in AMBIGUOUS_CALLS.items():
        if re.search(pattern, text):
            raise Refusal(message)
    text = FROZEN_DISTRIBUTION_PATTERN.sub(r"\g<name>.\g<method>(\g<value>, \g<parameters>)", text)
    text = re.sub(r"\bINT\(", "floor(", text)  # Excel's INT rounds down, and Python's int towards zero
    text = text.replace("numpy.", "np.")
    text = DOTTED_NAME_PATTERN.sub(rewrite_dotted_name, text)
    text = re.sub(rf"\b(?:{LIBRARIES})\.", "", text)
    text = re.sub(r"\.(?:evalf|doit|n)\(\d*\)", "", text)  # every result is evaluated anyway
    return rewrite_methods(text)


def rewrite_dotted_name(match: re.Match[str]) -> str:
    """Join the parts with _, and drop leading library names until the function is known.

    The longest known name wins because np.std and std have different defaults.
    """
    parts = match[0].split(".")
    while not find_function("_".join(parts)) and len(parts) > 1 and re.fullmatch(LIBRARIES, parts[0]):
        del parts[0]
    if len(parts[0]) == 1 and not find_function("_".join(parts)):
        return ".".join(parts)  # a method of a variable, such as A.rref
    return "_".join(parts)


def rewrite_methods(text: str) -> str:
    """Rewrite A.T as transpose(A), A.inv() as inv(A), and A.dot(B) as dot(A, B)."""
    while method := METHOD_PATTERN.search(text):
        start = find_last_operand(text[: method.start()])
        if start is None:
            break
        operand = text[start : method.start()]
        if not method["name"]:
            call = f"transpose({operand})"
        elif method["closed"]:
            call = f"{method['name']}({operand})"
        else:
            call = f"{method['name']}({operand}, "
        text = text[:start] + call + text[method.end() :]
    return text


def find_last_operand(text: str) -> int | None:
    """Return where the call, bracket or letter that ends the text begins, or None if it never opens."""
    depth = 0
    for index in reversed(range(len(text))):
        if text[index] in ")]":
            depth += 1
        elif text[index] in "([":
            depth -= 1
        if depth == 0:
            function = re.search(r"[A-Za-z]\w*$", text[:index])
            return function.start() if function and text[index] == "(" else index
    return None
