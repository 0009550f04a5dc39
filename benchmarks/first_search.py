"""How long the first search of a real annual report takes, against extracting its plain text with PDFium.

Both are measured in processor time in this process, so a worker's start is left out. The reports are those of
`pdf_tables.py`, in the folder `real` of GLASSLOOP_DATA.
"""

import os
import statistics
import time
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import pypdfium2

from glassloop.tools.documents import jobs
from glassloop.tools.documents.limits import OWNER_LIMITS

QUERIES = ["total revenue", "deferred tax assets", "legal proceedings", "cash flows", "number of employees"]


def main():
    total_plain = total_search = 0
    for file in sorted(Path(os.environ["GLASSLOOP_DATA"], "real").glob("*_10K.pdf")):
        # The two take turns, so that a busy machine slows both alike.
        pairs = [(seconds_taken(extract_text, file), seconds_taken(search, file, query)) for query in QUERIES]
        plain, first = (statistics.median(times) for times in zip(*pairs, strict=True))
        print(f"{file.name}: plain text {plain:.2f} s, first search {first:.2f} s, {first / plain:.1f} times")
        total_plain += plain
        total_search += first
    print(f"All: {total_search / total_plain:.1f} times")


def extract_text(file):
    with pypdfium2.PdfDocument(file.read_bytes()) as pdf:
        for page in pdf:
            page.get_textpage().get_text_range()
            page.close()


def search(file, query):
    with TemporaryDirectory() as empty_cache:
        without_ocr = {"is_installed": False, "may_request": False}
        settings = {"limits": asdict(OWNER_LIMITS), "cache": empty_cache, "recognition": without_ocr}
        jobs.search_documents(settings, {file.name: str(file)}, query)


def seconds_taken(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


if __name__ == "__main__":
    main()
