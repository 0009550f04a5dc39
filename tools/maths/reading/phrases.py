"""Rewrites English phrases, such as "5 squared" and "derivative of x^2", as signs and function calls."""

import re

from .calculus import rewrite_calculus, rewrite_unit_steps

# Patterns and their replacements. All are applied in this order, and case is ignored outside (?-i:...).
PHRASE_REWRITES = {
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
    # In the grammar, mod binds like a product, and modulo applies to everything before it.
    r"\bmodulo\b": "mod",
    # a + b (mod 7)
    r"\( ?mod ([\w^+ -]+)\)": r" modulo (\1)",
    # 3x = 4 mod 7, where an equation has no other mod
    r"((?:^|[,;]| and )(?:(?!mod|%)[^,;=])*=(?:(?!mod)[^,;=])*)"
    r" mod (?=[\w^]+(?:$|[,;]| and ))": r"\1 modulo ",
    # 5 nCr 2 becomes 5C2, which is rewritten below
    r"\b(\d+) n([CP])r (\d+)\b": r"\1\2\3",
    # L{t^2} and L^-1{1/s}
    r"^(?-i:L) ?\{(.*)\}$": r"laplace(\1)",
    r"^(?-i:L)\^[({]?-1[)}]? ?\{(.*)\}$": r"inverse_laplace(\1)",
    r",? (?:subject to|s\.t\.|such that) ": ", ",
    # MATLAB's transpose, as in [[1, 2]]'
    r"\]'": "]^T",
    # An argument of NumPy's lstsq that changes nothing here
    r", ?rcond ?= ?None": "",
    # 5 choose 2, 5C2 and 5P2
    r"\b(\d+) ?(?:choose|(?-i:C)) ?(\d+)\b": r"binomial(\1, \2)",
    r"\b(\d+)(?-i:P)(\d+)\b": r"perm(\1, \2)",
    # 30 deg and x degrees, but not "in degrees" or the call degrees(x)
    r"(?<=\d) ?(?:degrees?|deg)\b|(?<![\w,(+*/^=-] )(?<=[\w)] )(?<!in )(?:degrees?|deg)\b(?! ?\()": "°",
    # 2 rad and pi radians, but not the call radians(x)
    r"(?:(?<=[\d)])|(?<=pi)) ?(?:radians?|rad)\b(?! ?\()": "",
    # 30° 15' 10" and 30° 15'
    r"(\d+)° ?(\d+)'(?: ?([\d.]+)(?:''|\"))": r"{\1+\2/60+\3/3600}°",
    r"(\d+)° ?(\d+)'": r"{\1+\2/60}°",
    r"^(.+) in degrees$": r"degrees(\1)",
    # log3(9) and log2 8
    r"\blog(\d+) ?(?=\()|\blog(2|10)(?= [\w.])": r"log_\1\2 ",
    r"\blog base (\w+) of\b": r"log_\1 ",
    # Python's exact numbers: Fraction('1/3'), S(1)/3, 1/S(3) and float('inf')
    r"\b(?:Rational|Fraction|S|Integer|Float|Decimal)\(['\"]([\d./-]+)['\"]\)": r"(\1)",
    r"\b(?-i:S)\((-?\d+)\)(?= ?/)|(?<=/)(?-i:S)\((\d+)\)": r"(\1\2)",
    r"\bfloat\(['\"](-?inf)['\"]\)": r"(\1)",
    # (d/dx)
    r"\((d/d\w+)\)": r"\1 ",
    # The side in limit(f, x, 0, dir='+') becomes a last argument, +1 or -1
    r"\bdir ?= ?(?=['\"])": "",
    r", ?['\"]([+-])['\"] ?\)": r", \g<1>1)",
}
# Only the first of these that matches the whole text is applied.
SENTENCE_REWRITES = {
    r"(?:integrate|integral of) (.+?)(?: ?d([a-z]))? from (.+) to (.+)": r"∫_{\3}^{\4} \1 d\2",
    r"(?:integrate|integral of) (.+) (?:with respect to|wrt) (\w+)": r"integrate(\1, \2)",
    r"(?:integrate|integral of) (.+)": r"∫ \1",
    r"(?:differentiate|derivative of) (.+) (?:with respect to|wrt) (\w+)": r"diff(\1, \2)",
    r"(?:differentiate|derivative of) (.+)": r"diff(\1)",
    r"(?:limit of )?(.+) as (\w+) ?(?:->|approaches|tends to|goes to) ?(.+)": r"lim_{\2->\3} \1",
    r"(?:solve )?(.+[=<>].+?),? for ([a-z]\w*)": r"solve(\1, \2)",
    r"(solve|simplify|expand|factor):? (.+)": r"\1({\2})",
    # maximize P = 3x + 5y
    r"(m(?:ax|in)imi[sz]e):? (?:[A-Za-z] ?= ?)?(.+)": r"\1(\2)",
    # x^2 at x = 3
    r"(.+?),? (?:at|where|when|with|given) (\w+ ?=.+)": r"\1, \2",
}


def rewrite_phrases(text: str) -> str:
    for pattern, replacement in PHRASE_REWRITES.items():
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    text = rewrite_sentence(text)
    if "laplace" in text.lower():
        text = rewrite_unit_steps(text)
    return rewrite_calculus(text)


def rewrite_sentence(text: str) -> str:
    for pattern, replacement in SENTENCE_REWRITES.items():
        if match := re.fullmatch(pattern, text, flags=re.IGNORECASE):
            # An integral that names no variable is left with the d of its differential.
            return match.expand(replacement).removesuffix(" d")
    return text
