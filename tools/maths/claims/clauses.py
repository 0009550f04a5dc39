r"""Cuts a formula, as a model writes it, down to the clauses that it ends with.

For example, `2x = 8 \implies x = 4 \text{ or } x = -4` gives `[["x", "4"], ["x", "-4"]]`.
"""

import re

from ..reading.brackets import end_of_group
from ..reading.latex import rewrite_latex

# The sides of a chain of equals signs, in order. A side that is approximate starts with ≈.
Clause = list[str]

# Patterns and their replacements, applied in this order.
REWRITES = {
    # Dollar signs and punctuation at the ends, equation tags, colours and ticks.
    r"^[\s$]+|[\s$.,;:]+$|\\(?:tag\*?|label|color|hspace)\{[^{}]*\}|\\(?:nonumber|checkmark)|[✓✔]": "",
    # Layout, such as the [4pt] of \\[4pt] and the {rl} of \begin{array}{rl}; and currency signs.
    r"(?<=\\\\)\[\w+\]|(?<=\\begin\{array\})\{\w+\}|\\?\$|\\textstyle": "",
    r"\\(?:Rightarrow|Longrightarrow|implies|iff|Leftrightarrow|therefore)\b|=>|[⇒⟹⇔∴]": "⇒",
    # Outside a limit, a plain arrow between equations also means "therefore", as in 2x = 8 → x = 4.
    r"^(?!.*\\lim).*=.*(?:\\rightarrow|\\to\b|→)(?=.*=)": "",
    r"\\text\{ ?const(?:ant|\.)? ?\}": "C",
    r"\\(?:approx|simeq)(?![a-z])|≈": "=≈",
    r"\\(?:[lc]?dots)(?![a-z])|\.\.\.|[…⋯]": "…",
    r"\\(?:lor|vee|cup)(?![a-z])|[∪∨]": " or ",
    r"\\in(?![a-z])": "∈",
    r"\\mp(?![a-z])": "∓",
    r"\+/-": "±",
    r"\\langle|⟨": "(",
    r"\\rangle|⟩": ")",
    r"\\q?quad": ";",
    r"\\(?:textbf|boldsymbol|bm|mathcal)\b": r"\\mathrm",
    # The comma of 3{,}14 is a decimal comma, and that of 1{,}628 separates thousands.
    r"(?<=\d)\{,\}(?=\d\d?(?!\d))": ".",
    r"\{,\}": ",",
    # Ce^x is a constant times e^x.
    r"(?<![A-Za-z\\])([A-Z])(?=e\^)": r"\1 ",
    # x_{1,2} names both roots.
    r"_\{1, ?2\}": "",
}
# A semicolon, "or", "and", or a comma other than one in a number such as 1,234.
SEPARATOR_PATTERN = r";|(?<!\d),|,(?!\d{3}(?!\d))|\b(?:or|and)\b"
# A condition after the formula: "where C is a constant", or "(x != 1)".
REMARK_PATTERN = r"\b(?:where|for|if|when|with|provided|since|as)\b.*|\( *[A-Za-z] *(?:!=|[<>∈≠]).*\) *$"
# An equals sign that is not part of <=, >= or !=.
EQUALS_PATTERN = r"(?<![<>!])="


def find_final_clauses(formula: str) -> list[Clause]:
    """Return the clauses after the last "therefore", as plain text."""
    for pattern, replacement in REWRITES.items():
        formula = re.sub(pattern, replacement, formula)
    text = rewrite_latex(remove_boxes(formula))
    text = re.sub(r"\s+", " ", text.replace("\n=", "=").replace("\n", ";"))
    text = text.split("⇒")[-1]
    # A line that starts with a plus, a minus or an equals sign continues the line before it.
    text = re.sub(r";[; ]*(?=[+-] )", "", text)
    text = re.sub(r"[; ]*(?<![<>!=])==?", "=", text)
    text = re.sub(REMARK_PATTERN, "", text)

    clauses = []
    for part in split_outside_brackets(text, SEPARATOR_PATTERN):
        clause_text = part.strip(" .")
        if clause_text:
            sides = [side.strip() for side in split_outside_brackets(clause_text, EQUALS_PATTERN)]
            clauses.append([side for side in sides if side])
    return clauses


def remove_boxes(formula: str) -> str:
    r"""Replace each \boxed{...} with its content, in brackets if it is an operand, as in 2\boxed{x + 1}."""
    while box := re.search(r"\\boxed *\{", formula):
        before, rest = formula[: box.start()], formula[box.end() :]
        end = end_of_group(rest)
        content, after = rest[:end], rest[end + 1 :]
        follows_operand = re.search(r"[\w)}^/÷*-] *$", before) and not re.search("[=,]", content)
        precedes_operand = re.match(r" *[\w(^/÷*]", after)
        if follows_operand or precedes_operand:
            content = f"({content})"
        formula = before + content + after
    return formula


def split_outside_brackets(text: str, separator_pattern: str) -> list[str]:
    parts = []
    start = 0
    for match in re.finditer(separator_pattern, text):
        before = text[: match.start()]
        opened = sum(before.count(bracket) for bracket in "([{")
        closed = sum(before.count(bracket) for bracket in ")]}")
        if opened == closed:
            parts.append(text[start : match.start()])
            start = match.end()
    return [*parts, text[start:]]


def normalize_label(label: str) -> str:
    """Drop a label's spaces, brackets, ^ and _. So d^2y/dx^2 becomes d2y/dx2, and f′(x) becomes f'x."""
    label = label.replace("′", "'").replace("″", "''").replace("λ", "lambda")
    return re.sub(r"[\s(){}^_]", "", label)


def expand_plus_minus(text: str) -> list[str]:
    """Return the two texts that one with ± or ∓ stands for, or else the text alone."""
    upper_signs = text.replace("±", "+").replace("∓", "-")
    lower_signs = text.replace("±", "-").replace("∓", "+")
    return [text] if upper_signs == lower_signs else [upper_signs, lower_signs]
