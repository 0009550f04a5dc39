"""How do receipts fare on answers in free prose, as assistants write them?

    GLASSLOOP_DATA=folder python benchmarks/receipts_prose.py [--faults] [CASES ...]

The cases are model-written and model-labelled. In each answer, ⟦right|kind:wrong⟧ marks a figure and a
mistake to plant in its place, and [^p61] cites page 61. Each answer is checked as it is, and then once for
each mistake.
"""

import argparse
import json
import os
import re
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from receipts_statements import labels_of, read_pages

from glassloop.agent.events import Citation, Reply
from glassloop.agent.receipts import evidence

MARKED_PATTERN = re.compile(r"⟦(?P<right>[^|]*)\|(?P<kind>\w+):(?P<wrong>[^⟧]*)⟧|\[\^p(?P<page>\d+)\]")
MISTAKES = {"year": "wrong year", "row": "wrong row", "copy": "miscopy", "sum": "wrong sum"}


def read_source(case, folder):
    if "source" in case:
        file = Path(folder, case["name"])
        file.write_text(case["source"], "utf-8")
        return read_pages(file, [None], case["question"])
    return read_pages(
        Path(os.environ["GLASSLOOP_DATA"], "real", case["file"]), case["pages"], case["question"]
    )


def write_answer(marked, planted=None):
    """The answer with at most one mistake, the span of each marked figure, and where each page is cited."""
    text, spans, cited_pages, position = "", [], [], 0
    for match in MARKED_PATTERN.finditer(marked):
        text += marked[position : match.start()]
        position = match.end()
        if match["page"]:
            cited_pages.append((len(text), int(match["page"])))
            continue
        figure = match["wrong" if len(spans) == planted else "right"]
        spans.append(range(len(text), len(text) + len(figure)))
        text += figure
    return text + marked[position:], spans, cited_pages


def marks_of(events, text, cited_pages):
    """A source that has no pages counts as page 1."""
    numbers = {label.source.page or 1: label.number for label in labels_of(events) if label.source.path}
    citations = [Citation(offset=at, label=numbers[page]) for at, page in cited_pages if page in numbers]
    return evidence(events, Reply(seq=len(events), text=text, citations=tuple(citations))).marks


def colour_at(marks, span):
    """The colour and the label of the mark on a figure."""
    for mark in marks:
        if mark.start < span.stop and span.start < mark.end:
            if mark.is_wrong:
                return "red", mark.label
            return "plain" if mark.verdict == "unsourced" else "green", mark.label
    return "plain", "no mark"


def score(case, counts, folder, show_faults):
    events = read_source(case, folder)
    kinds = [MISTAKES[match["kind"]] for match in MARKED_PATTERN.finditer(case["answer"]) if match["kind"]]

    def record(name, is_cited, text, span, marks, wanted):
        colour, label = colour_at(marks, span)
        counts[name, is_cited][colour] += 1
        if show_faults and colour != wanted and is_cited == ("[^p" in case["answer"]):
            around = f"{text[max(span.start - 90, 0) : span.start]}▶{text[span.start : span.stop + 40]}"
            print(f"{name}, {colour}: {case['id']} {around!r} {label[:150]}")

    for is_cited in (True, False) if "[^p" in case["answer"] else (False,):
        text, spans, cited_pages = write_answer(case["answer"])
        marks = marks_of(events, text, cited_pages if is_cited else [])
        for span in spans:
            record("right, copied or worked", is_cited, text, span, marks, "green")
        for mark in marks:
            span = range(mark.start, mark.end)
            colour, _ = colour_at(marks, span)
            record("right, every mark", is_cited, text, span, marks, "green" if colour == "red" else colour)
        for index, kind in enumerate(kinds):
            text, spans, cited_pages = write_answer(case["answer"], planted=index)
            marks = marks_of(events, text, cited_pages if is_cited else [])
            record(kind, is_cited, text, spans[index], marks, "red")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "cases", nargs="*", type=Path, default=[Path(__file__).parent / "answers/held-out.jsonl"]
    )
    parser.add_argument("--faults", action="store_true", help="list each figure that missed its colour")
    options = parser.parse_args()
    counts = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as folder:
        for file in options.cases:
            for line in file.read_text("utf-8").splitlines():
                score(json.loads(line), counts, folder, options.faults)
    for (name, is_cited), colours in sorted(counts.items()):
        total = colours.total()
        shares = ", ".join(f"{colour} {count / total:.1%}" for colour, count in sorted(colours.items()))
        print(f"{name}, {'cited' if is_cited else 'uncited'} ({total}): {shares}")


if __name__ == "__main__":
    main()
