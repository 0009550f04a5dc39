"""Everyday LaTeX, rewritten as plain text. Braces stay, as a kind of bracket."""

import re

from ..limits import Refusal

PLAIN = {
    **dict.fromkeys(("cdot", "times", "ast"), "*"),
    **dict.fromkeys(("le", "leq", "leqslant"), "<="),
    **dict.fromkeys(("ge", "geq", "geqslant"), ">="),
    **dict.fromkeys(("ne", "neq"), "!="),
    **dict.fromkeys(("to", "rightarrow"), "->"),
    **dict.fromkeys(("vert", "lvert", "rvert", "mid"), "|"),
    **dict.fromkeys(("quad", "qquad", "displaystyle", "limits"), " "),
    **{
        "div": "/",
        "lt": "<",
        "gt": ">",
        "infty": " oo ",
        "bmod": " mod ",
        "equiv": "≡",
        "top": "T",
        "pm": "±",
    },
    **{"lfloor": " floor(", "rfloor": ")", "lceil": " ceil(", "rceil": ")", "circ": "°", "degree": "°"},
    **{"int": "∫", "sum": "∑", "prod": "∏", "partial": " d", "prime": "'"},
}
TEMPLATES = {
    **dict.fromkeys(("frac", "dfrac", "tfrac", "cfrac"), "{{@}/{@}}"),
    **dict.fromkeys(("binom", "dbinom", "tbinom"), " binomial(@, @)"),
    **dict.fromkeys(("text", "textrm", "mathrm", "mathit", "mathbf", "operatorname"), " @ "),
    **{"pmod": " (mod @)", "mathcal": " @", "sqrt": " sqrt(@)", "boxed": "{@}", "dot": " @'", "ddot": " @''"},
}
COMMAND = re.compile(r"\\([A-Za-z]+)")
ENVIRONMENT = re.compile(r"\\begin\{(\w+\*?)\}(.*?)\\end\{\1\}", re.DOTALL)


def from_latex(text: str) -> str:
    if "\\" not in text:
        return text
    text = ENVIRONMENT.sub(environment, text)
    text = re.sub(r"\\\\(?=[A-Za-z]{2})", r"\\", text)  # escaped once too often
    text = re.sub(r"\\(?:left|right|[bB]igg?[lr]?)(?![A-Za-z])\.?|\\[()\[\]!]", "", text)
    text = re.sub(r"(?<=\d)(?:\\,|\{,\})(?=\d{3}(?!\d))", "", text)
    text = re.sub(r"\\[,;: ]|~", " ", text.replace("\\\\", ";"))
    text = re.sub(r"\\([%${}|])", r"\1", text)
    text = re.sub(r"(?<![\d.^_/])(\d+) ?\\[dt]?frac\{(\d+)\}\{(\d+)\}", mixed_number, text)
    return re.sub(r"\^\s*(?:\{\s*([°']+)\s*\}|([°']))", r"\1\2", commands(text))


def mixed_number(match: re.Match[str]) -> str:
    whole, top, bottom = match.groups()
    raise Refusal(f"That could be a mixed number. Write {whole} + {top}/{bottom} or {whole}*{top}/{bottom}.")


def environment(match: re.Match[str]) -> str:
    name, rows = match[1], [row for row in match[2].split("\\\\") if row.strip()]
    if name.endswith("matrix"):
        matrix = "[" + ", ".join(f"[{row.replace('&', ', ')}]" for row in rows) + "]"
        return f" det({matrix})" if name == "vmatrix" else matrix
    if name == "cases" and all(re.search(r"&.*\w.*[<>=\\]|otherwise", row) for row in rows):
        pieces = ", ".join("({}, {})".format(*row.replace(",", "").split("&", 1)) for row in rows)
        return " Piecewise({})".format(re.sub(r"\b(if|for)\b", "", pieces).replace("otherwise", "True"))
    return "; ".join(row.replace("&", "") for row in rows)


def commands(text: str) -> str:
    done = ""
    while match := COMMAND.search(text):
        name, done, text = match[1], done + text[: match.start()], text[match.end() :]
        template = TEMPLATES.get(name)
        if name == "sqrt" and (index := re.match(r"\[([^\]@]*)\]", text)):
            template, text = f" root(@, {index[1]})", text[index.end() :]
        if template is None:
            done += PLAIN.get(name, " " + name.removeprefix("var"))
            continue
        first, *parts = template.split("@")
        done += first
        for part in parts:
            inside, text = argument(text)
            done += commands(inside) + part
    return done + text


def argument(text: str) -> tuple[str, str]:
    """A group in brackets, a command or one character, and then the rest of the text."""
    text = text.lstrip()
    if text.startswith(("{", "(")):
        end = 1 + end_of_group(text[1:])
        if end == len(text):
            raise Refusal("A bracket is never closed. Close it.")
        return text[1:end], text[end + 1 :]
    end = match.end() if (match := COMMAND.match(text)) else 1
    return text[:end], text[end:]


def end_of_group(text: str) -> int:
    """Where the bracket that this text is inside closes."""
    depth = 0
    for index, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            return index
    return len(text)
