"""The words beside a figure, which say what it is a figure of."""

import re

WORD = re.compile(r"(?<![\\\w])[^\W\d_]{3,}")
CLAUSE_END = re.compile(r"\n|[.;!?] ")
EMPTY = re.compile(
    r"the|and|for|was|were|are|has|had|have|with|from|that|this|these|which|its|their|our|per|not|been|will"
    r"|about|approximately|around|roughly|therefore|thus|also|while|than|compared|during|end(?:ed|ing)?|into"
    r"|(?:thousand|million|billion|dollar|year|amount|value|figure)s?|usd|fiscal|company"
    r"|reported|respectively"
    r"|january|february|march|april|may|june|july|august|september|october|november|december"
)


def stems(text: str) -> frozenset[str]:
    words = WORD.findall(text.replace("_", " ").casefold())
    return frozenset(word.removesuffix("s")[:5] for word in words if not EMPTY.fullmatch(word))


def neighbours(text: str, start: int, end: int) -> frozenset[str]:
    """Those of its clause or row. A figure on a line of its own takes the last line with any."""
    after = stems(CLAUSE_END.split(text[end : end + 50])[0])
    for clause in reversed(CLAUSE_END.split(text[max(start - 300, 0) : start])):
        if found := stems(clause[-150:]) | after:
            return found
    return frozenset()


def sentence(text: str, start: int, end: int) -> tuple[int, int]:
    """Where the sentence around a span begins and ends, within reason."""
    ends = re.compile(r"\n|(?<!\bp)(?<!\bpp)(?<!\bvs)[.!?][\"”*]* (?=[^a-z\d(\[])")
    first = max((m.end() for m in ends.finditer(text, max(start - 600, 0), start + 1)), default=start - 600)
    last = ends.search(text, end, end + 600)
    return max(min(first, start), 0), last.start() if last else min(end + 600, len(text))
