"""How quickly documents are read, how often a search finds the page, and whether tables keep their columns.

The report is made here, from the TAT-QA tables and paragraphs in GLASSLOOP_DATA. Name any more PDFs to time
them too: `python benchmarks/documents.py manual.pdf`.
"""

import json
import os
import random
import shutil
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

import xlsxwriter
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import KeepInFrame, PageBreak, Paragraph, SimpleDocTemplate, Table

from glassloop.tools import Files

PAGES = 150


def write_report(file, contexts):
    """A page for each context, and then pages of other contexts' paragraphs, up to the length of a report."""
    left, right = (ParagraphStyle("", fontSize=8, leading=10, alignment=side) for side in (0, 2))
    story = []
    for n in range(PAGES):
        context = contexts[n % len(contexts)]
        rows = [
            [Paragraph(escape(c), right if at else left) for at, c in enumerate(r)] for r in context["table"]
        ]
        words = " ".join(context["paragraphs"]).split()
        page = [Paragraph(escape(each), left) for each in context["paragraphs"]] + [Table(rows)]
        filler = [Paragraph(escape(" ".join(random.choices(words, k=450))), left)]
        story += [KeepInFrame(0, 0, page if n < len(contexts) else filler), PageBreak()]
    SimpleDocTemplate(str(file), leftMargin=30, rightMargin=30).build(story)


def write_workbook(file):
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for row in range(75_000):
            sheet.write_row(row, 0, [f"Order {row}", *(random.randrange(10**6) / 100 for _ in range(9))])


def timed(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def speed(files, name):
    first = timed(files.search_documents, "total revenue", name)
    search = statistics.median(timed(files.search_documents, f"deferred tax {n}", name) for n in range(11))
    read = statistics.median(timed(files.read_file, name, pages=str(n)) for n in range(1, 6))
    holds = files.read_file(name, end_line=1)["holds"]
    later = f"a search {search * 1e3:.0f} ms, a page {read * 1e3:.0f} ms"
    print(f"{name} ({holds}): searchable in {first:.2f} s; then {later}")


def retrieval(files, contexts):
    def phrase(context):
        words = max(context["paragraphs"], key=len).split()
        start = random.randrange(max(len(words) - 6, 1))
        return " ".join(words[start : start + 6])

    kinds = {
        "six words of the page": lambda context: [phrase(context)],
        "questions as asked": lambda context: [each["question"] for each in context["questions"]],
    }
    for kind, queries in kinds.items():
        hits = [
            page in [each["page"] for each in files.search_documents(query, "report.pdf")["passages"]]
            for page, context in enumerate(contexts, 1)
            for query in queries(context)
        ]
        print(f"Right page in the top five, {kind}: {sum(hits)} of {len(hits)}")


def columns(files, contexts):
    def values(cells):
        return ["".join(cell.split()) for cell in cells[1:]]

    kept = []
    for page, context in enumerate(contexts, 1):
        lines = files.read_file("report.pdf", pages=str(page))["text"].split("\n")
        read = [values(line.split("|")) for line in lines]
        kept += [values(row) in read for row in context["table"] if any(c[-1:].isdigit() for c in row[1:])]
    print(f"Rows with every figure and blank in its column: {sum(kept)} of {len(kept)}")


def neighbours(folder):
    """How late a thread of this process wakes while three reports are read."""
    with ThreadPoolExecutor() as pool:
        readings, late = [pool.submit(Files(folder).read_file, "report.pdf") for _ in range(3)], []
        while not all(each.done() for each in readings):
            late.append(timed(time.sleep, 0.01) - 0.01)
    print(f"Delay to other threads during three readings: median {statistics.median(late) * 1e3:.1f} ms")


def main():
    random.seed(0)
    lines = Path(os.environ["GLASSLOOP_DATA"], "answers/tatqa.jsonl").read_text("utf-8").splitlines()
    contexts = [json.loads(line) for line in lines][:PAGES]
    with TemporaryDirectory() as temporary:
        files = Files(folder := Path(temporary))
        write_report(folder / "report.pdf", contexts)
        print(f"The first worker starts in {timed(files.search_files, '*'):.2f} s")
        for name in ["report.pdf", *(Path(shutil.copy(each, folder)).name for each in sys.argv[1:])]:
            speed(files, name)
        retrieval(files, contexts)
        columns(files, contexts)
        neighbours(folder)
        for n in range(7):
            shutil.copy(folder / "report.pdf", folder / f"{n}.pdf")
        print(f"Listing eight reports: {timed(Files(folder).search_files, '*.pdf') * 1e3:.0f} ms")
        write_workbook(book := folder / "orders.xlsx")
        first, later = (timed(files.read_file, book.name, end_line=5) for _ in range(2))
        size = book.stat().st_size / 1e6
        print(f"Five lines of a {size:.1f} MB workbook: {first:.1f} s, then {later * 1e3:.0f} ms")


if __name__ == "__main__":
    main()
