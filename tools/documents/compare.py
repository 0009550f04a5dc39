"""The changes between two documents, word by word, whatever their lines and pages break at."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from .document import Document, Section

CONTEXT_WORDS = 10
LONGEST_CHANGE = 250  # words
MOST_WORDS_COMPARED = 3_000  # difflib's time grows with their square
WORD = re.compile(r"[\u3000-\u9fff]|[^\s\u3000-\u9fff]+")


class Word(NamedTuple):
    text: str
    part: Section
    line: int
    start: int  # in its part


def running(document: Document) -> dict[tuple[int, int], str]:
    """Headers and footers without their page numbers, by part and line. They fall anywhere in a sentence."""
    edges = {}
    for at, part in enumerate(document.sections if document.unit == "page" else []):
        lines = part.text.split("\n")
        numbers = rf"(?<![\d.,])\b({re.escape(part.printed)}|{part.page})\b(\s*(of|/)\s*\d+)?(?![.,]\d)"
        for n in {*range(len(lines))[:2], *range(len(lines))[-2:]}:
            edges[at, n] = " ".join(re.sub(numbers, "", lines[n]).split())
    pages = Counter(text for _, text in {(at, text) for (at, _), text in edges.items()})
    return {place: text for place, text in edges.items() if pages[text] > max(1, len(document.sections) / 2)}


def sentences(document: Document) -> list[list[Word]]:
    found: list[list[Word]] = [[]]
    margins, number = running(document), 0
    kept_apart: dict[str, list[Word]] = {}
    for at, part in enumerate(document.sections):
        start, number = 0, number + bool(part.marker)
        if document.unit == "sheet":
            found += [[Word(part.marker, part, number, 0)], []]
        for n, line in enumerate(part.text.split("\n")):
            number += 1
            words = [Word(each[0], part, number, start + each.start()) for each in WORD.finditer(line)]
            start += len(line) + 1
            if (at, n) in margins:
                kept_apart.setdefault(margins[at, n], [w for w in words if w.text in margins[at, n].split()])
                continue
            for word in words:
                found[-1].append(word)
                if word.text[-1] in ".!?。":
                    found.append([])
            if document.unit != "page" or "|" in line:
                found.append([])
    return [each for each in (*found, *(kept_apart[text] for text in sorted(kept_apart))) if each]


def edits(old: list[list[Word]], new: list[list[Word]]) -> Iterator[tuple[int, int, int, int]]:
    """Ranges of words that differ. Sentences are compared first, which keeps a long report quick."""
    first, second = ([" ".join(word.text for word in each) for each in side] for side in (old, new))
    i = j = 0
    for _, a, b, c, d in SequenceMatcher(None, first, second, autojunk=len(new) > 5_000).get_opcodes():
        before, after = ([word.text for each in side for word in each] for side in (old[a:b], new[c:d]))
        if before != after and len(before) * len(after) > MOST_WORDS_COMPARED**2 and b - a == d - c:
            x, y = i, j
            for one, other in zip(old[a:b], new[c:d], strict=True):
                yield x, x + len(one), y, y + len(other)
                x, y = x + len(one), y + len(other)
        elif before != after:
            hurried = len(before) * len(after) > MOST_WORDS_COMPARED**2
            for group in SequenceMatcher(None, before, after, hurried).get_grouped_opcodes(3):
                steps = [step for step in group if step[0] != "equal"]
                yield i + steps[0][1], i + steps[-1][2], j + steps[0][3], j + steps[-1][4]
        i, j = i + len(before), j + len(after)


def passages(document: Document, words: list[Word], start: int, end: int) -> Iterator[dict[str, Any]]:
    """The words and those around them as the document writes them, one passage for each page."""
    if not words:
        return
    changed = words[start : min(end, start + LONGEST_CHANGE)] or [words[max(start - 1, 0)]]
    around = words[max(start - CONTEXT_WORDS, 0) : start + len(changed) + CONTEXT_WORDS]
    for part in {id(word.part): word.part for word in changed}.values():
        first = next(word for word in changed if word.part is part)
        own = [word for word in around if word.part is part]
        text = part.text[min(w.start for w in own) : max(w.start + len(w.text) for w in own)]
        yield document.place(part, first.line) | {"text": text}


def changes(old: Document, new: Document) -> Iterator[dict[str, Any]]:
    sides = sentences(old), sentences(new)
    before, after = ([word for each in side for word in each] for side in sides)
    for a, b, c, d in edits(*sides):
        yield {
            "removed": quoted(before[a:b]),
            "added": quoted(after[c:d]),
            "old": list(passages(old, before, a, b)),
            "new": list(passages(new, after, c, d)),
        }


def quoted(words: list[Word]) -> str:
    rest = (
        f" … [goes on to {words[-1].part.marker or f'line {words[-1].line}'}]"
        if len(words) > LONGEST_CHANGE
        else ""
    )
    return " ".join(word.text for word in words[:LONGEST_CHANGE]) + rest
