"""Ranking passages with SQLite's FTS5, and finding exact text."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import pairwise
from typing import Any
from unicodedata import normalize

from ..workers import Refusal
from .document import Document, Section
from .marks import SCAN_MARK

PASSAGE_CHARS = 800
PASSAGES = 5
MATCHES_SHOWN = 5
# These scripts have no spaces, so each character is indexed as a word. A raised digit is no part of its word.
UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]|[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}\b)")
FILLER = re.compile(
    "an?|and|are|as|at|be|by|did|do|does|for|from|how|i[nst]|m(any|uch)|o[fnr]|th(at|e|is)|to|was|were"
    "|wh(at|en|ere|ich|o|y)|with",
    re.IGNORECASE,
)
RETRY = "If these miss, search again in other words that the page would use."


def indexed(text: str) -> str:
    return text if text.isascii() else normalize("NFKC", UNSPACED.sub(r" \g<0> ", text))


def windows(part: Section) -> Iterator[tuple[int, int]]:
    """Stretches that overlap, so that no border parts a phrase. A short table is kept whole."""
    text, start = part.text, 0
    while len(text) - start > PASSAGE_CHARS * 1.25:
        reach = start + PASSAGE_CHARS
        end = next((at for gap in "\n " if (at := text.rfind(gap, reach - 300, reach)) > 0), reach)
        if rows := re.match(r"(\n.*\|.*)+(?=\n|\Z)", text[end : end + PASSAGE_CHARS]):
            end += rows.end() if end + rows.end() == len(text) or text[end + rows.end()] == "\n" else 0
        yield start, end
        if end == len(text):
            return
        start = next((at + 1 for gap in "\n " if (at := text.rfind(gap, end - 250, end - 60)) > 0), end - 60)
    yield start, len(text)


def index_of(parts: tuple[Section, ...]) -> tuple[sqlite3.Connection, list[tuple[int, int, int]]]:
    passages = [
        (at, *span) for at, part in enumerate(parts) if part.text != SCAN_MARK for span in windows(part)
    ]
    index = sqlite3.connect(":memory:")
    index.execute(
        "CREATE VIRTUAL TABLE passages USING fts5(text, title, content='', "
        "tokenize='porter unicode61 remove_diacritics 2')"
    )
    rows = (
        (
            row,
            indexed(parts[at].text[start:end]),
            indexed(title) if isinstance(title := parts[at].page, str) else "",
        )
        for row, (at, start, end) in enumerate(passages)
    )
    index.executemany("INSERT INTO passages(rowid, text, title) VALUES (?, ?, ?)", rows)
    return index, passages


def phrase(text: str) -> str:
    """As FTS5 takes it, with no operator left. 1200 and 1,200 find each other."""
    bare = THOUSANDS.sub("", text)
    forms = {text, bare, re.sub(r"\b[1-9]\d{3,14}\b", lambda found: f"{int(found[0]):,}", bare)}
    return "(" + " OR ".join('"' + indexed(form).replace('"', " ") + '"' for form in sorted(forms)) + ")"


def ranked(query: str, documents: dict[str, Document]) -> tuple[list[dict[str, Any]], list[str]]:
    """The best passages, and what would help another try."""
    query = normalize("NFC", query)
    if not (words := re.findall(r"[^\W_]+(?:[.,'’/:-][^\W_]+)*", query)):
        raise Refusal("The query has no word or number. To find signs, use search_files with contains.")
    owners = []
    for name, document in documents.items():
        line = 1
        for part in document.sections:
            owners.append((name, part, line + bool(part.marker)))
            line += part.text.count("\n") + 1 + bool(part.marker)
    index, passages = index_of(tuple(part for _, part, _ in owners))

    def matching(expression: str, most: int = -1) -> list[int]:
        ask = "SELECT rowid FROM passages WHERE passages MATCH ? " + (
            "ORDER BY rank" if most < 0 else "LIMIT 1"
        )
        return [row for (row,) in index.execute(ask, [expression])]

    pieces = [run[at : at + 2] for run in words if UNSPACED.match(run) for at in range(len(run) - 1)]
    pieces += [piece for word in words if "-" in word for piece in (*word.split("-"), word.replace("-", ""))]
    telling = [word for word in words if not FILLER.fullmatch(word)] or words
    pairs = (f"{one} {other}" for one, other in pairwise(words) if one in telling or other in telling)
    terms = dict.fromkeys([*telling, *pieces, *pairs])
    quoted = re.findall(r'["“]([^"“”]*\w[^"“”]*)["”]', query)
    exact = set(matching(" AND ".join(map(phrase, quoted or [" ".join(words)]))))
    rows = sorted(matching(" OR ".join(map(phrase, terms))), key=lambda row: row not in exact)
    found: list[dict[str, Any]] = []
    for row in spread(rows, passages, exact):
        at, start, end = passages[row]
        name, part, line = owners[at]
        passage = {"path": name, **documents[name].place(part, line + part.text.count("\n", 0, start))}
        if start and (documents[name].unit == "sheet" or name.lower().endswith((".csv", ".tsv"))):
            passage["first_row"] = part.text.lstrip().partition("\n")[0][:300]
        found.append(passage | {"text": part.text[start:end]})
    notes = ["No passage has the quoted words in that order."] * bool(quoted and not exact)
    if missing := [word for word in dict.fromkeys(telling) if not matching(phrase(word), 1)][:5]:
        known = set(
            re.findall(r"[^\W\d_]{3,}", " ".join({w for _, p, _ in owners for w in p.text.lower().split()}))
        )
        near = (
            get_close_matches(w.lower(), [k for k in known if k[0] == w[0].lower()], 2, 0.75) for w in missing
        )
        hints = (
            word + f" (but: {', '.join(like)})" * bool(like) for word, like in zip(missing, near, strict=True)
        )
        notes.append(f"These words are nowhere: {'; '.join(hints)}.")
    return found, notes + [RETRY] * (not exact)


def spread(rows: list[int], passages: list[tuple[int, int, int]], exact: set[int]) -> list[int]:
    """Each page's best passage comes before any page's second."""
    seen: Counter[int] = Counter()
    order = {}
    for row in rows[:200]:
        order[row] = (row not in exact, seen[passages[row][0]] > 0)
        seen[passages[row][0]] += 1
    return sorted(order, key=order.__getitem__)[:PASSAGES]


def lines_with(text: str, document: Document) -> dict[str, Any]:
    """The lines on which this text begins, in any case, and even if a line's end breaks it."""
    lines = document.lines()
    whole = normalize("NFC", "\n".join(line.text for line in lines))
    wanted = re.sub(r"(?<=[^ ])(\\ )+(?=.)", r"\\s+", re.escape(normalize("NFC", text)))
    hits: dict[int, re.Match[str]] = {}
    number, at = 1, 0
    for hit in re.finditer(wanted, whole, re.IGNORECASE):
        number, at = number + whole.count("\n", at, hit.start()), hit.start()
        hits.setdefault(number, hit)
    matches = []
    for number, hit in list(hits.items())[:MATCHES_SHOWN]:
        before = whole[max(hit.start() - 100, 0) : hit.start()].rpartition("\n")[2]
        page = lines[number - 1][1].page if document.kind != "text" else None
        text = before + hit[0] + whole[hit.end() : hit.end() + 100].partition("\n")[0]
        matches.append({"line": number, **({"page": page} if page else {}), "text": text})
    return {"lines": len(lines), "matching_lines": len(hits), "matches": matches}
