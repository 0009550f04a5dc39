"""Calls as programs write them, such as np.linalg.det(A) and A.rref(), rewritten as plain calls."""

import re

from ..limits import Refusal
from .vocabulary import function_named

LIBRARIES = "math|cmath|np|npf|numpy_financial|sympy|sp|sym|mpmath|mp|statistics|scipy|stats|special|linalg"
DOTTED = re.compile(r"(?<![\w.])[A-Za-z]\w*(?:\.(?:[A-Za-z]\w*|2[Tt]))+(?=\()")
FROZEN = r"\b(norm|t|chi2|f|binom|poisson|geom)\(([^()]*)\)\.(p[dmp]f|cdf|sf)\(([^()]*)\)"  # as in SciPy
METHOD = re.compile(r"(?:(?<=[)\]])|(?<=\b[A-Z]))\.(?:T\b|([A-Za-z]\w+)\((\))?)")
# One spelling, with different meanings in different programs.
CLASHES = {
    r"\bLOG\((?:[^(),]|\([^()]*\))*\)": "LOG is base 10 only in a spreadsheet. Write log10 or ln.",
    r"\bLog\[[^\]]*,": "The order of the arguments of Log[...] is ambiguous. Write log(value, base).",
    r"\bATAN2\(": "ATAN2 takes x first in a spreadsheet and y first elsewhere. Write atan2(y, x).",
    r"array\(.*\]\) ?(?:\*\*|\* ?(?:\w+\.)?array)": (
        "NumPy's * and ** work cell by cell, unlike ours. Write A @ B, matrix_power(A, 2), or each cell."
    ),
    r"\bN\(-?[\d.]+ ?(?:,|\)(?! ?=))": "N(...) is ambiguous. Write normal_cdf(x, mu, sigma), or round(x, 2).",
}


def from_calls(text: str) -> str:
    if "(" not in text and "[" not in text:
        return text
    for pattern, advice in CLASHES.items():
        if re.search(pattern, text):
            raise Refusal(advice)
    text = re.sub(FROZEN, r"\1.\3(\4, \2)", text)
    text = DOTTED.sub(undotted, re.sub(r"\bINT\(", "floor(", text).replace("numpy.", "np."))
    text = re.sub(r"\.(?:evalf|doit|n)\(\d*\)", "", re.sub(rf"\b(?:{LIBRARIES})\.", "", text))
    while (match := METHOD.search(text)) and (start := start_of_operand(text[: match.start()])) is not None:
        subject, closing = text[start : match.start()], ", " if match[1] and not match[2] else ")"
        text = f"{text[:start]}{match[1] or 'transpose'}({subject}{closing}{text[match.end() :]}"
    return text


def undotted(match: re.Match[str]) -> str:
    """np.std is not std, so the longest name that is known wins. Only a library's name may be dropped."""
    parts = match[0].split(".")
    while not function_named("_".join(parts)) and len(parts) > 1 and re.fullmatch(LIBRARIES, parts[0]):
        del parts[0]
    is_method = len(parts[0]) == 1 and not function_named("_".join(parts))
    return ("." if is_method else "_").join(parts)


def start_of_operand(text: str) -> int | None:
    """Where the last call, bracket or letter of a text begins."""
    depth = 0
    for index in reversed(range(len(text))):
        depth += (text[index] in ")]") - (text[index] in "([")
        if not depth:
            name = re.search(r"[A-Za-z]\w*$", text[:index])
            return name.start() if name and text[index] == "(" else index
    return None
