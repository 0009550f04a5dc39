"""Rewrites the notation of calculus (∫, ∑, ∏, lim and d/dx) as function calls."""

import re
from collections.abc import Callable

from ...workers import Refusal
from .brackets import end_of_group

# A bound of an integral or a sum: braces up to three deep, round brackets, or one number or letter.
BOUND = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}|\([^()]*\)|-? ?(?:oo|pi|[\d.]+|[A-Za-z])"
# ∫ or ∫_0^1. Only the last one matches, so that an inner integral takes the first differential.
INTEGRAL_PATTERN = re.compile(rf"∫ ?(?:_ ?(?P<lower>{BOUND}) ?\^ ?(?P<upper>{BOUND}))?(?!.*∫)")
# ∑_{k=1}^n
SUM_PATTERN = re.compile(
    rf"(?P<sign>[∑∏]) ?_ ?[{{(] ?(?P<variable>\w+) ?=(?P<lower>.+?)[}})] ?\^ ?(?P<upper>{BOUND})"
)
LIMIT_PATTERN = re.compile(
    r"\blim ?_? ?(?:"
    r"[{(] ?(?P<variable>\w+) ?->(?P<point>(?:[^{}()]|\{.*?\}+?|\(.*?\))+)[})]"  # lim_{x->0}
    r"|(?P<bare_variable>\w+) ?-> ?(?P<bare_point>\S+))"  # lim x->0
)
# The side at the end of a limit's point: 0+, 0^- or 0^{+}
SIDE_PATTERN = re.compile(r"\^? ?[{(]?([+-])[})]? ?$")
# d/dx or d^2/dx^2
DERIVATIVE_PATTERN = re.compile(
    r"(?<![A-Za-z])d(?:\^\(?(?P<order>\d+)\)?)?"
    r" ?/ ?d ?(?P<variable>[A-Za-z]+)(?:\^\(?(?P=order)\)?)?(?(order)|\b)"
)
# {{dy}/{dx}}, which is what latex.py makes of \frac{dy}{dx}
LATEX_DERIVATIVE_PATTERN = re.compile(r"\{\{ ?(d[ \w^{}]*?)\}/\{ ?(d[ \w^{}]+?)\}\}(?!\})")
# dx, *dx or d theta
DIFFERENTIAL_PATTERN = re.compile(r"(?:\* ?)?(?<![A-Za-z]{2})d ?(?P<variable>[a-z]|theta|phi)\b")


def rewrite_calculus(text: str) -> str:
    text = LATEX_DERIVATIVE_PATTERN.sub(remove_derivative_braces, text)
    text = rewrite_operator(text, INTEGRAL_PATTERN, rewrite_integral)
    text = rewrite_operator(text, SUM_PATTERN, rewrite_sum)
    text = rewrite_operator(text, LIMIT_PATTERN, rewrite_limit)
    return rewrite_operator(text, DERIVATIVE_PATTERN, rewrite_derivative)


def remove_derivative_braces(match: re.Match[str]) -> str:
    return " " + re.sub(r"[ {}]", "", f"{match[1]}/{match[2]}") + " "


def rewrite_operator(
    text: str, pattern: re.Pattern[str], rewrite: Callable[[re.Match[str], str], str]
) -> str:
    """Replace each operator and its operand, which runs to the end of the enclosing bracket."""
    while operator := pattern.search(text):
        rest = text[operator.end() :]
        end = end_of_group(rest)
        text = text[: operator.start()] + rewrite(operator, rest[:end]) + rest[end:]
    return text


def rewrite_integral(operator: re.Match[str], operand: str) -> str:
    # Move a differential that is on top of a fraction, as in \frac{dx}{x} and dx/x, to the end.
    operand = re.sub(r"^ ?\{\{ ?(d ?[a-z])\}(/.*)", r"{{1}\2 \1", operand)
    operand = re.sub(r"^ ?(d[a-z]) ?(/.*)", r"1\2 \1", operand)
    bounds = f", {operator['lower']}, {operator['upper']}" if operator["lower"] else ""
    differential = DIFFERENTIAL_PATTERN.search(operand)
    if not differential:
        return f" integrate({operand}{bounds})"
    integrand = operand[: differential.start()].strip() or "1"
    rest = operand[differential.end() :]
    return f" integrate({integrand}, ({differential['variable']}{bounds})){rest}"


def rewrite_sum(operator: re.Match[str], operand: str) -> str:
    function = "sum" if operator["sign"] == "∑" else "product"
    return f" {function}({operand}, ({operator['variable']}, {operator['lower']}, {operator['upper']}))"


def rewrite_limit(operator: re.Match[str], operand: str) -> str:
    """Write a limit as a call. The side of a one-sided limit becomes a last argument, +1 or -1."""
    variable = operator["variable"] or operator["bare_variable"]
    point = SIDE_PATTERN.sub(r", \g<1>1", operator["point"] or operator["bare_point"])
    return f" limit({operand.removeprefix(' of ')}, {variable}, {point})"


def rewrite_derivative(operator: re.Match[str], operand: str) -> str:
    operand = operand.strip().removeprefix("of ")
    if not operand:
        raise Refusal("Write what to differentiate after d/dx, such as d/dx (x^2).")
    end = find_end_of_derivative(operand)
    return f" diff({operand[:end]}, {operator['variable']}, {operator['order'] or 1}){operand[end:]}"


def find_end_of_derivative(operand: str) -> int:
    """Return how much of the text d/dx applies to.

    That is a bracket that is a whole term, as in d/dx (x^2) + 1. Otherwise it is everything up to an equals
    sign, or up to a value such as ", x = 3".
    """
    if operand.startswith(("(", "[")):
        end = end_of_group(operand[1:]) + len("()")
        if re.match(r" ?(?:[+=,-]|$)", operand[end:]):
            return end
    equals = re.search(r"(?:, ?\w+ ?)?=", operand)
    return equals.start() if equals else len(operand)


def rewrite_unit_steps(text: str) -> str:
    """Read u(t - 1) and H(t - 1) as the unit step, as they are in a transform or a differential equation."""
    is_also_variable = re.search(r"(?<![A-Za-z])[uH](?![A-Za-z(])", text)
    if is_also_variable:
        return text
    return re.sub(r"(?<![A-Za-z])[uH](?=\(t ?- ?[\w./ ]+\))", " Heaviside", text)
