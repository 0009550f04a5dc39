"""Calculus notation and short English phrases, rewritten as function calls."""

import re

from ..limits import Refusal
from .latex import end_of_group

WORDS = {
    r"^(?:please |what is |what's |calculate |compute |evaluate |find |the )+": "",
    r"\bplus\b": "+",
    r"\bminus\b": "-",
    r"\b(?:times|multiplied by)\b": "*",
    r"\bdivided by\b": "/",
    r"\bequals\b": "=",
    r"\b(?:raised )?to the power(?: of)?\b": "^",
    r"\bsquared\b": "^2",
    r"\bcubed\b": "^3",
    r"\bsquare root of\b": "sqrt",
    r"\bcube root of\b": "cbrt",
    r"(?<![a-z])per ?cent\b": "%",
    r"\bmodulo\b": "mod",
    # (mod 7) is about all that comes before it, and so is the mod that ends 3x = 4 mod 7.
    r"\( ?mod ([\w^+ -]+)\)": r" modulo (\1)",
    r"((?:^|[,;]| and )(?:(?!mod|%)[^,;=])*=(?:(?!mod)[^,;=])*)"
    r" mod (?=[\w^]+(?:$|[,;]| and ))": r"\1 modulo ",
    r"\b(\d+) n([CP])r (\d+)\b": r"\1\2\3",
    r"^(?-i:L) ?\{(.*)\}$": r"laplace(\1)",
    r"^(?-i:L)\^[({]?-1[)}]? ?\{(.*)\}$": r"inverse_laplace(\1)",
    r",? (?:subject to|s\.t\.|such that) ": ", ",
    r"\]'": "]^T",
    r", ?rcond ?= ?None": "",
    r"\b(\d+) ?(?:choose|(?-i:C)) ?(\d+)\b": r"binomial(\1, \2)",
    r"\b(\d+)(?-i:P)(\d+)\b": r"perm(\1, \2)",
    r"(?<=\d) ?(?:degrees?|deg)\b|(?<![\w,(+*/^=-] )(?<=[\w)] )(?<!in )(?:degrees?|deg)\b(?! ?\()": "°",
    r"(?:(?<=[\d)])|(?<=pi)) ?(?:radians?|rad)\b(?! ?\()": "",
    r"(\d+)° ?(\d+)'(?: ?([\d.]+)(?:''|\"))": r"{\1+\2/60+\3/3600}°",
    r"(\d+)° ?(\d+)'": r"{\1+\2/60}°",
    r"^(.+) in degrees$": r"degrees(\1)",
    r"\blog(\d+) ?(?=\()|\blog(2|10)(?= [\w.])": r"log_\1\2 ",
    r"\blog base (\w+) of\b": r"log_\1 ",
    r"\b(?:Rational|Fraction|S|Integer|Float|Decimal)\(['\"]([\d./-]+)['\"]\)": r"(\1)",
    r"\b(?-i:S)\((-?\d+)\)(?= ?/)|(?<=/)(?-i:S)\((\d+)\)": r"(\1\2)",
    r"\bfloat\(['\"](-?inf)['\"]\)": r"(\1)",
    r"\((d/d\w+)\)": r"\1 ",
    r"\bdir ?= ?(?=['\"])": "",
    r", ?['\"]([+-])['\"] ?\)": r", \g<1>1)",
}
SENTENCES = {
    r"(?:integrate|integral of) (.+?)(?: ?d([a-z]))? from (.+) to (.+)": r"∫_{\3}^{\4} \1 d\2",
    r"(?:integrate|integral of) (.+) (?:with respect to|wrt) (\w+)": r"integrate(\1, \2)",
    r"(?:integrate|integral of) (.+)": r"∫ \1",
    r"(?:differentiate|derivative of) (.+) (?:with respect to|wrt) (\w+)": r"diff(\1, \2)",
    r"(?:differentiate|derivative of) (.+)": r"diff(\1)",
    r"(?:limit of )?(.+) as (\w+) ?(?:->|approaches|tends to|goes to) ?(.+)": r"lim_{\2->\3} \1",
    r"(?:solve )?(.+[=<>].+?),? for ([a-z]\w*)": r"solve(\1, \2)",
    r"(solve|simplify|expand|factor):? (.+)": r"\1({\2})",
    r"(m(?:ax|in)imi[sz]e):? (?:[A-Za-z] ?= ?)?(.+)": r"\1(\2)",
    r"(.+?),? (?:at|where|when|with|given) (\w+ ?=.+)": r"\1, \2",
}
BOUND = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}|\([^()]*\)|-? ?(?:oo|pi|[\d.]+|[A-Za-z])"
INTEGRAL = re.compile(rf"∫ ?(?:_ ?({BOUND}) ?\^ ?({BOUND}))?(?!.*∫)")
SUM = re.compile(rf"([∑∏]) ?_ ?[{{(] ?(\w+) ?=(.+?)[}})] ?\^ ?({BOUND})")
LIMIT = re.compile(r"\blim ?_? ?(?:[{(] ?(\w+) ?->((?:[^{}()]|\{.*?\}+?|\(.*?\))+)[})]|(\w+) ?-> ?(\S+))")
DERIVATIVE = re.compile(r"(?<![A-Za-z])d(?:\^\(?(\d+)\)?)? ?/ ?d ?([A-Za-z]+)(?:\^\(?\1\)?)?(?(1)|\b)")
DIFFERENTIAL = re.compile(r"(?:\* ?)?(?<![A-Za-z]{2})d ?([a-z]|theta|phi)\b")


def from_phrases(text: str) -> str:
    for pattern, plain in WORDS.items():
        text = re.sub(pattern, plain, text, flags=re.IGNORECASE)
    for pattern, plain in SENTENCES.items():
        if match := re.fullmatch(pattern, text, flags=re.IGNORECASE):
            text = match.expand(plain).removesuffix(" d")
            break
    if "laplace" in text.lower():
        text = with_steps(text)
    # \frac{d}{dx} and \frac{dy}{dx} are not fractions.
    text = re.sub(r"\{\{ ?(d[ \w^{}]*?)\}/\{ ?(d[ \w^{}]+?)\}\}(?!\})", leibniz, text)
    for pattern_of, rewrite in (
        (INTEGRAL, integral),
        (SUM, series),
        (LIMIT, limit),
        (DERIVATIVE, derivative),
    ):
        while match := pattern_of.search(text):
            rest = text[match.end() :]
            end = end_of_group(rest)
            text = text[: match.start()] + rewrite(match, rest[:end]) + rest[end:]
    return text


def with_steps(text: str) -> str:
    """Beside a transform or a differential equation, u(t - 1) is the unit step."""
    if re.search(r"(?<![A-Za-z])[uH](?![A-Za-z(])", text):
        return text
    return re.sub(r"(?<![A-Za-z])[uH](?=\(t ?- ?[\w./ ]+\))", " Heaviside", text)


def leibniz(match: re.Match[str]) -> str:
    return " " + re.sub(r"[ {}]", "", f"{match[1]}/{match[2]}") + " "


def integral(match: re.Match[str], rest: str) -> str:
    rest = re.sub(r"^ ?\{\{ ?(d ?[a-z])\}(/.*)", r"{{1}\2 \1", rest)  # \int \frac{dx}{x}
    rest = re.sub(r"^ ?(d[a-z]) ?(/.*)", r"1\2 \1", rest)
    bounds = f", {match[1]}, {match[2]}" if match[1] else ""
    if not (end := DIFFERENTIAL.search(rest)):
        return f" integrate({rest}{bounds})"
    return f" integrate({rest[: end.start()].strip() or 1}, ({end[1]}{bounds})){rest[end.end() :]}"


def series(match: re.Match[str], rest: str) -> str:
    return f" {'sum' if match[1] == '∑' else 'product'}({rest}, ({match[2]}, {match[3]}, {match[4]}))"


def limit(match: re.Match[str], rest: str) -> str:
    """The side of a one-sided limit becomes a last argument, +1 or -1."""
    point = re.sub(r"\^? ?[{(]?([+-])[})]? ?$", r", \g<1>1", match[2] or match[4])
    return f" limit({rest.removeprefix(' of ')}, {match[1] or match[3]}, {point})"


def derivative(match: re.Match[str], rest: str) -> str:
    """With brackets it applies to what they hold. Without, to everything up to an equals sign or a comma."""
    rest = rest.strip().removeprefix("of ")
    if not rest:
        raise Refusal("Write what to differentiate after d/dx, such as d/dx (x^2).")
    end = end_of_group(rest[1:]) + 2 if rest[0] in "([" else 0
    if not end or not re.match(r" ?(?:[+=,-]|$)", rest[end:]):
        end = len(re.split(r"(?:, ?\w+ ?)?=", rest)[0])
    return f" diff({rest[:end]}, {match[2]}, {match[1] or 1}){rest[end:]}"
