"""Recognises a recurrence, and rewrites every way to write a term of its sequence as a(n)."""

import re

from .odes import FunctionalEquation

TERM_PATTERN = re.compile(
    r"(?<![A-Za-z])(?P<sequence>[A-Za-z])"
    r"(?:_? ?[(\[{] ?(?P<index>[\w +*/-]+?) ?[)\]}]"  # a(n - 1), a[n], a_{n+1}
    r"|_(?P<subscript>\d+|[a-z])\b)"  # a_0, a_n
)
# n, n - 1, n/2 or 0
INDEX_PATTERN = re.compile(r"(?P<variable>[a-z]) ?(?:[+/-] ?\d+)?|\d+")
# SymPy's rsolve(equation, a(n), {a(0): 1})
RSOLVE_PATTERN = re.compile(r"rsolve\((?P<equation>.+?), ?[A-Za-z]\([a-z]\)(?:, ?\{(?P<conditions>.*)\})?\)")
INDEX_LETTERS = ("n", "k", "m", "i", "j", "t")


def read_recurrence(text: str) -> FunctionalEquation | None:
    """Return the recurrence, or None if no letter in the text is used as a sequence."""
    if call := RSOLVE_PATTERN.fullmatch(text):
        text = call["equation"]
        if call["conditions"]:
            text += ", " + call["conditions"].replace(":", "=")
    for sequence in dict.fromkeys(term["sequence"] for term in TERM_PATTERN.finditer(text)):
        rewritten = rewrite_terms(text, sequence)
        if variable := find_index_variable(rewritten, sequence):
            rewritten = re.sub(r",? (?:with|where|given|and) ", ", ", rewritten)
            return FunctionalEquation(rewritten, variable, (sequence,))
    return None


def rewrite_terms(text: str, sequence: str) -> str:
    def rewrite_term(term: re.Match[str]) -> str:
        if term["sequence"] != sequence:
            return term[0]
        return f" {sequence}({term['index'] or term['subscript']})"

    return TERM_PATTERN.sub(rewrite_term, text)


def find_index_variable(text: str, sequence: str) -> str | None:
    """Return n if the letter always has an index, and has at least two such as n and n - 1."""
    if re.search(rf"(?<![A-Za-z]){sequence}(?![A-Za-z(])", text):
        return None
    indices = set()
    variables = set()
    for term in TERM_PATTERN.finditer(text):
        if term["sequence"] != sequence:
            continue
        index = INDEX_PATTERN.fullmatch(term["index"] or "")
        if not index:
            return None
        if index["variable"]:
            indices.add(index[0].replace(" ", ""))
            variables.add(index["variable"])
    if len(indices) < 2 or len(variables) != 1:
        return None
    variable = variables.pop()
    return variable if variable in INDEX_LETTERS else None
