"""The many ways to write a term of a sequence, all rewritten as a(n)."""

import re

TERM = re.compile(r"(?<![A-Za-z])([A-Za-z])(?:_? ?[(\[{] ?([\w +*/-]+?) ?[)\]}]|_(\d+|[a-z])\b)")
INDEX = re.compile(r"([a-z]) ?(?:[+/-] ?\d+)?|\d+")


def read_recurrence(text: str) -> tuple[str, tuple[str, ...], tuple[str, ...]] | None:
    """The text, its index and its sequence, if one letter stands only before places such as n and n - 1."""
    if match := re.fullmatch(r"rsolve\((.+?), ?[A-Za-z]\([a-z]\)(?:, ?\{(.*)\})?\)", text):
        text = ", ".join(filter(None, [match[1], (match[2] or "").replace(":", "=")]))
    for name in dict.fromkeys(term[1] for term in TERM.finditer(text)):
        plain = TERM.sub(lambda t: f" {t[1]}({t[2] or t[3]})" if t[1] == name else t[0], text)  # noqa: B023
        places = [INDEX.fullmatch(term[2] or "") for term in TERM.finditer(plain) if term[1] == name]
        moving = {place[0].replace(" ", ""): place[1] for place in places if place and place[1]}
        indices = set(moving.values())
        is_bare = re.search(rf"(?<![A-Za-z]){name}(?![A-Za-z(])", plain)
        if all(places) and len(moving) > 1 and len(indices) == 1 and not is_bare and indices <= set("nkmijt"):
            return re.sub(r",? (?:with|where|given|and) ", ", ", plain), tuple(indices), (name,)
    return None
