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
from reportlab.lib.enums import TA_LEFT, TA_RIGHT
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import KeepInFrame, PageBreak, Paragraph, SimpleDocTemplate, Table

from glassloop.tools import Files
from glassloop.tools.documents.pdf.figures import is_amount

REPORT = "report.pdf"
REPORT_PAGES = 150
FILLER_WORDS = 450
PHRASE_WORDS = 6
WORKBOOK_ROWS = 75_000
SLEEP_SECONDS = 0.01
LEFT_ALIGNED = ParagraphStyle("", fontSize=8, leading=10, alignment=TA_LEFT)
RIGHT_ALIGNED = ParagraphStyle("", fontSize=8, leading=10, alignment=TA_RIGHT)


def main():
    random.seed(0)
    lines = Path(os.environ["GLASSLOOP_DATA"], "answers/tatqa.jsonl").read_text("utf-8").splitlines()
    contexts = [
        json.loads(line) for line in lines[:REPORT_PAGES]
    ]  # each is a table, paragraphs and questions
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        files = Files(folder)
        write_report(folder / REPORT, contexts)
        print(f"The first worker starts in {seconds_taken(files.search_files, '*'):.2f} s")
        measure_speed(files, REPORT)
        for path in sys.argv[1:]:
            shutil.copy(path, folder)
            measure_speed(files, Path(path).name)
        measure_retrieval(files, contexts)
        measure_columns(files, contexts)
        measure_delay_to_other_threads(folder)
        measure_listing(folder)
        measure_workbook(files, folder / "orders.xlsx")


def measure_speed(files, name):
    first = seconds_taken(files.search_documents, "total revenue", name)
    searches = [seconds_taken(files.search_documents, f"deferred tax {n}", name) for n in range(11)]
    readings = [seconds_taken(files.read_file, name, pages=str(page)) for page in range(1, 6)]
    holds = files.read_file(name, pages="1")["holds"]
    search, reading = format_ms(statistics.median(searches)), format_ms(statistics.median(readings))
    print(f"{name} ({holds}): searchable in {first:.2f} s; then a search {search}, a page {reading}")


def measure_retrieval(files, contexts):
    phrase_hits, question_hits = [], []
    for page, context in enumerate(contexts, 1):
        phrase_hits.append(finds_page(files, random_phrase(context), page))
        question_hits += [finds_page(files, each["question"], page) for each in context["questions"]]
    for kind, hits in [("six words of the page", phrase_hits), ("questions as asked", question_hits)]:
        print(f"Right page among the ten passages, {kind}: {sum(hits)} of {len(hits)}")


def finds_page(files, query, page):
    passages = files.search_documents(query, REPORT)["passages"]
    return any(passage["page"] == page for passage in passages)


def random_phrase(context):
    words = max(context["paragraphs"], key=len).split()
    start = random.randrange(max(len(words) - PHRASE_WORDS, 1))
    return " ".join(words[start : start + PHRASE_WORDS])


def measure_columns(files, contexts):
    kept = []
    for page, context in enumerate(contexts, 1):
        lines = files.read_file(REPORT, pages=str(page))["text"].split("\n")
        rows_read = [values_in(line.split("|")) for line in lines]
        for row in context["table"]:
            if any(is_amount(value) for value in values_in(row)[1:]):  # headings are joined into one row
                kept.append(values_in(row) in rows_read)
    print(
        f"Rows with their whole label, and every figure and blank in its column: {sum(kept)} of {len(kept)}"
    )


def values_in(row):
    """The row's label and cells, without spaces."""
    return ["".join(cell.split()) for cell in row]


def measure_delay_to_other_threads(folder):
    """How late a thread of this process wakes while three reports are read."""
    delays = []
    with ThreadPoolExecutor() as pool:
        readings = [pool.submit(Files(folder).read_file, REPORT) for _ in range(3)]
        while not all(reading.done() for reading in readings):
            delays.append(seconds_taken(time.sleep, SLEEP_SECONDS) - SLEEP_SECONDS)
    print(f"Delay to other threads during three readings: median {statistics.median(delays) * 1000:.1f} ms")


def measure_listing(folder):
    for number in range(7):
        shutil.copy(folder / REPORT, folder / f"{number}.pdf")
    print(f"Listing eight reports: {format_ms(seconds_taken(Files(folder).search_files, '*.pdf'))}")


def measure_workbook(files, file):
    write_workbook(file)
    first = seconds_taken(files.read_file, file.name, end_line=5)
    second = seconds_taken(files.read_file, file.name, end_line=5)
    megabytes = file.stat().st_size / 1e6
    print(f"Five lines of a {megabytes:.1f} MB workbook: {first:.1f} s, then {format_ms(second)}")


def write_report(file, contexts):
    """A page for each context, and then pages of their shuffled words, up to the length of a report."""
    story = []
    for index in range(REPORT_PAGES):
        context = contexts[index % len(contexts)]
        page = context_page(context) if index < len(contexts) else filler_page(context)
        story += [KeepInFrame(0, 0, page), PageBreak()]
    SimpleDocTemplate(str(file), leftMargin=30, rightMargin=30).build(story)


def context_page(context):
    rows = []
    for label, *values in context["table"]:
        cells = [Paragraph(escape(value), RIGHT_ALIGNED) for value in values]
        rows.append([Paragraph(escape(label), LEFT_ALIGNED), *cells])
    paragraphs = [Paragraph(escape(text), LEFT_ALIGNED) for text in context["paragraphs"]]
    return [*paragraphs, Table(rows)]


def filler_page(context):
    words = " ".join(context["paragraphs"]).split()
    text = " ".join(random.choices(words, k=FILLER_WORDS))
    return [Paragraph(escape(text), LEFT_ALIGNED)]


def write_workbook(file):
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for row in range(WORKBOOK_ROWS):
            amounts = [random.randrange(10**6) / 100 for _ in range(9)]
            sheet.write_row(row, 0, [f"Order {row}", *amounts])


def seconds_taken(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def format_ms(seconds):
    return f"{seconds * 1000:.0f} ms"


if __name__ == "__main__":
    main()
