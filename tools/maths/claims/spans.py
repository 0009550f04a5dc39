"""A maths span as a model writes it, cut down to the clauses that it ends with."""

import re

from ..reading.latex import end_of_group, from_latex

REWRITES = {
    r"^[\s$]+|[\s$.,;:]+$|\\(?:tag\*?|label|color|hspace)\{[^{}]*\}|\\(?:nonumber|checkmark)|[✓✔]": "",
    r"(?<=\\\\)\[\w+\]|(?<=\\begin\{array\})\{\w+\}|\\?\$|\\textstyle": "",
    r"\\(?:Rightarrow|Longrightarrow|implies|iff|Leftrightarrow|therefore)\b|=>|[⇒⟹⇔∴]": "⇒",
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
    r"(?<=\d)\{,\}(?=\d\d?(?!\d))": ".",
    r"\{,\}": ",",
    r"(?<![A-Za-z\\])([A-Z])(?=e\^)": r"\1 ",
    r"_\{1, ?2\}": "",
}
SEPARATOR = r";|(?<!\d),|,(?!\d{3}(?!\d))|\b(?:or|and)\b"
REMARK = r"\b(?:where|for|if|when|with|provided|since|as)\b.*|\( *[A-Za-z] *(?:!=|[<>∈≠]).*\) *$"


def clauses(formula: str) -> list[list[str]]:
    """Each clause as the sides of its chain of equals signs. A side that is approximate starts with ≈."""
    for pattern, plain in REWRITES.items():
        formula = re.sub(pattern, plain, formula)
    while box := re.search(r"\\boxed *\{", formula):
        before, rest = formula[: box.start()], formula[box.end() :]
        inside, after = rest[: end_of_group(rest)], rest[end_of_group(rest) + 1 :]
        is_factor = re.search(r"[\w)}^/*-] *$", before) and not re.search("=|,", inside)
        formula = before + (f"({inside})" if is_factor or re.match(r" *[\w(^/*]", after) else inside) + after
    text = re.sub(r"\s+", " ", from_latex(formula).replace("\n=", "=").replace("\n", ";"))
    text = re.sub(r"[; ]*(?<![<>!=])==?", "=", re.sub(r";[; ]*(?=[+-] )", "", text.split("⇒")[-1]))
    parts = (part.strip(" .") for part in split(re.sub(REMARK, "", text), SEPARATOR))
    return [[side.strip() for side in split(part, "(?<![<>!])=") if side.strip()] for part in parts if part]


def split(text: str, separator: str) -> list[str]:
    """Split only outside brackets."""
    parts, start = [], 0
    for match in re.finditer(separator, text):
        before = text[: match.start()]
        if sum(map(before.count, "([{")) == sum(map(before.count, ")]}")):
            parts.append(text[start : match.start()])
            start = match.end()
    return [*parts, text[start:]]


def bare(label: str) -> str:
    """One spelling for a label, such as d2y/dx2 or f'x."""
    return re.sub(r"[\s(){}^_]", "", label.replace("′", "'").replace("″", "''").replace("λ", "lambda"))


def both_signs(text: str) -> list[str]:
    return list(dict.fromkeys(text.replace("±", a).replace("∓", b) for a, b in ("+-", "-+")))
