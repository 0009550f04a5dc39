"""Rewrites everyday LaTeX as plain text. Braces are kept, because the grammar reads them as brackets."""

import re

from ...workers import Refusal
from .brackets import end_of_group
from .commas import remove_thousands_commas

# Commands that take no argument. Any other, such as \sin or \alpha, just loses its backslash.
SYMBOL_COMMANDS = {
    **dict.fromkeys(("cdot", "times", "ast"), "*"),
    **dict.fromkeys(("le", "leq", "leqslant"), "<="),
    **dict.fromkeys(("ge", "geq", "geqslant"), ">="),
    **dict.fromkeys(("ne", "neq"), "!="),
    **dict.fromkeys(("to", "rightarrow"), "->"),
    **dict.fromkeys(("vert", "lvert", "rvert", "mid"), "|"),
    **dict.fromkeys(("quad", "qquad", "displaystyle", "limits"), " "),
    **dict.fromkeys(("circ", "degree"), "°"),
    **dict.fromkeys(("rfloor", "rceil"), ")"),
    "lfloor": " floor(",
    "lceil": " ceil(",
    "div": "÷",
    "lt": "<",
    "gt": ">",
    "infty": " oo ",
    "bmod": " mod ",
    "equiv": "≡",
    "top": "T",
    "pm": "±",
    "int": "∫",
    "sum": "∑",
    "prod": "∏",
    "partial": " d",
    "prime": "'",
}
# Commands that take arguments. Each @ is replaced by the next argument.
COMMAND_TEMPLATES = {
    **dict.fromkeys(("frac", "dfrac", "tfrac", "cfrac"), "{{@}/{@}}"),
    **dict.fromkeys(("binom", "dbinom", "tbinom"), " binomial(@, @)"),
    **dict.fromkeys(("text", "textrm", "mathrm", "mathit", "mathbf", "operatorname"), " @ "),
    "pmod": " (mod @)",
    "mathcal": " @",
    "sqrt": " sqrt(@)",
    "boxed": "{@}",
    "dot": " @'",
    "ddot": " @''",
}
COMMAND_PATTERN = re.compile(r"\\([A-Za-z]+)")
ENVIRONMENT_PATTERN = re.compile(r"\\begin\{(?P<name>\w+\*?)\}(?P<body>.*?)\\end\{(?P=name)\}", re.DOTALL)
# \left, \right., \Bigl, the delimiters \( \) \[ \], and the negative space \!
LAYOUT_PATTERN = re.compile(r"\\(?:left|right|[bB]igg?[lr]?)(?![A-Za-z])\.?|\\[()\[\]!]")
# The separator in 1\,000 or 1{,}000
THOUSANDS_SEPARATOR_PATTERN = re.compile(r"(?<=\d)(?:\\,|\{,\})(?=\d{3}(?!\d))")
# A degree sign or primes as a superscript: ^°, ^{''}
RAISED_MARK_PATTERN = re.compile(r"\^\s*(?:\{\s*([°']+)\s*\}|([°']))")
# A row of a piecewise function, such as "x & x < 0" or "1 & otherwise"
CONDITIONAL_ROW_PATTERN = re.compile(r"&.*\w.*[<>=\\]|otherwise")


def rewrite_latex(text: str) -> str:
    """Return the text with its LaTeX rewritten. Text with no backslash is not LaTeX, and is left alone."""
    if "\\" not in text:
        return text
    text = ENVIRONMENT_PATTERN.sub(rewrite_environment, text)
    text = re.sub(r"\\\\(?=[A-Za-z]{2})", r"\\", text)  # models often escape \frac twice
    text = LAYOUT_PATTERN.sub("", text)
    text = THOUSANDS_SEPARATOR_PATTERN.sub("", text)
    text = text.replace("\\\\", ";")  # a line break
    text = re.sub(r"\\[,;: ]|~", " ", text)  # spaces
    text = re.sub(r"\\([%${}|])", r"\1", text)  # escaped signs
    text = rewrite_commands(text)
    return RAISED_MARK_PATTERN.sub(r"\1\2", text)


def rewrite_environment(match: re.Match[str]) -> str:
    """Rewrite a matrix, a piecewise function or a system of equations."""
    name = match["name"]
    rows = [row for row in match["body"].split("\\\\") if row.strip()]
    if name.endswith("matrix"):
        rows = [remove_thousands_commas(row) for row in rows]  # here only & separates cells
        matrix = "[" + ", ".join(f"[{row.replace('&', ', ')}]" for row in rows) + "]"
        return f" det({matrix})" if name == "vmatrix" else matrix
    if name == "cases" and all(CONDITIONAL_ROW_PATTERN.search(row) for row in rows):
        return f" Piecewise({', '.join(map(rewrite_piecewise_row, rows))})"
    return "; ".join(row.replace("&", "") for row in rows)


def rewrite_piecewise_row(row: str) -> str:
    """Rewrite "x, & if x < 0" as "(x, x < 0)"."""
    value, _, condition = row.replace(",", "").partition("&")
    pair = re.sub(r"\b(if|for)\b", "", f"({value}, {condition})")
    return pair.replace("otherwise", "True")


def rewrite_commands(text: str) -> str:
    result = ""
    rest = text
    while command := COMMAND_PATTERN.search(rest):
        name = command[1]
        result += rest[: command.start()]
        rest = rest[command.end() :]
        template = COMMAND_TEMPLATES.get(name)
        if name == "sqrt" and (index := re.match(r"\[([^\]@]*)\]", rest)):  # \sqrt[3]{x}
            template = f" root(@, {index[1]})"
            rest = rest[index.end() :]
        if template is None:
            result += SYMBOL_COMMANDS.get(name, " " + name.removeprefix("var"))  # \varphi is phi
            continue
        opening, *texts_after_arguments = template.split("@")
        result += opening
        for text_after_argument in texts_after_arguments:
            argument, rest = split_argument(rest)
            result += rewrite_commands(argument) + text_after_argument
    return result + rest


def split_argument(text: str) -> tuple[str, str]:
    """Return a command's next argument and the text after it. It is a group, a command or one character."""
    text = text.lstrip()
    if text.startswith(("{", "(")):
        end = 1 + end_of_group(text[1:])
        if end == len(text):
            raise Refusal("A bracket is never closed. Close it.")
        return text[1:end], text[end + 1 :]
    command = COMMAND_PATTERN.match(text)
    end = command.end() if command else 1
    return text[:end], text[end:]
