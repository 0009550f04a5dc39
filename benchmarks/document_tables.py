"""Whether real financial statements load as SQL tables with every row right, and whether receipts lead back.

The statements and the truth are those of `pdf_tables.py`: each line of `pdftotext -layout` that ends in
figures. A statement is right if its tables have those rows and no others with figures, in the same order,
each with its label and its numbers, in the columns under which `pdftotext` sets them, whose names have the
right years. Every figure of `SELECT *` must also be traced to a cell that prints that number.
`--show` prints what disagrees.
"""

import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from pdf_tables import STATEMENT_PAGES, YEAR_PATTERN, letters, true_rows

from glassloop.tools import Files, Tables

FOOTNOTE_MARKS_PATTERN = re.compile(r"\s*\(\w\)")


def main():
    folder = Path(os.environ["GLASSLOOP_DATA"], "real")
    tables = Tables(Files(folder))
    counts = Counter()
    for name, pages in STATEMENT_PAGES.items():
        layout = subprocess.run(["pdftotext", "-layout", folder / name, "-"], capture_output=True, check=True)
        texts = layout.stdout.decode().replace("n/m", "  —").split("\f")  # "not meaningful" is empty
        for page in pages:
            names = [table["name"] for table in tables.describe_table(f"{name}/page {page}")["tables"]]
            results = [tables.query_tables(f"FROM '{table}'") for table in names]
            faults = find_faults(list(true_rows(texts[page - 1])), results)
            counts.update(pages=1, right=not faults)
            for result in results:
                counts.update(
                    figures=sum(map(len, map(numbers_of, result["rows"]))), traced=count_traced(result)
                )
            if faults and "--show" in sys.argv:
                print(f"{name}, page {page}:", *faults, sep="\n  ")
    print(
        f"{counts['right']} of {counts['pages']} pages of statements have every row right; "
        f"{counts['traced']:,} of {counts['figures']:,} figures are traced to their cells"
    )


def to_number(printed):
    """None for a dash."""
    digits = re.sub(r"[^\d.]", "", printed)
    if not digits:
        return None
    return -float(digits) if re.search(r"[(-]", printed) else float(digits)


def numbers_of(row):
    return {column: value for column, value in enumerate(row) if isinstance(value, int | float)}


def find_faults(truths, results):
    rows = [(result, row) for result in results for row in result["rows"] if numbers_of(row)]
    truths = [truth for truth in truths if any(to_number(figure) is not None for figure in truth.figures)]
    if len(rows) != len(truths):
        return [f"{len(rows)} rows with figures, where pdftotext has {len(truths)}"]
    faults = []
    for result in results:
        pairs = [(truth, row) for truth, (own, row) in zip(truths, rows, strict=True) if own is result]
        faults += find_faults_in_table(pairs, result["columns"])
    return faults


def find_faults_in_table(pairs, names):
    columns = [index for index, name in enumerate(names) if index > 0 and name not in ("section", "unit")]
    full_lines = [index for index, (truth, _) in enumerate(pairs) if len(truth.figures) >= len(columns)]
    faults = []
    for index, (truth, row) in enumerate(pairs):
        # A line with more figures than columns has a label that ends in one, such as "net of tax of $0".
        extra = max(len(truth.figures) - len(columns), 0)
        label = FOOTNOTE_MARKS_PATTERN.sub("", truth.label) + "".join(truth.figures[:extra])
        own_columns = columns
        if len(truth.figures) < len(columns):
            if not full_lines:
                return ["no line has a figure in every column"]
            full, _ = pairs[min(full_lines, key=lambda other: abs(other - index))]
            columns_by_end = dict(zip(full.ends[-len(columns) :], columns, strict=True))
            own_columns = [nearest(columns_by_end, end) for end in truth.ends]
        numbers = zip(own_columns, map(to_number, truth.figures[extra:]), strict=True)
        expected = {column: number for column, number in numbers if number is not None}
        years = ["".join(YEAR_PATTERN.findall(names[column])) for column in own_columns]
        has_right_years = len(truth.years) != len(years) or truth.years == years
        if numbers_of(row) != expected or letters(label) not in letters(row[0]) or not has_right_years:
            faults.append(f"{row} is not {truth.label} {truth.figures}")
    return faults


def nearest(columns_by_end, end):
    return columns_by_end[min(columns_by_end, key=lambda other: abs(other - end))]


def count_traced(result):
    count = 0
    for excerpt in result["_display"].get("excerpts", []):
        for cell in excerpt["cells"]:
            printed = excerpt["text"][cell["start"] : cell["end"]]
            count += to_number(printed.partition("^")[0]) == result["rows"][cell["row"]][cell["column"]]
    return count


if __name__ == "__main__":
    main()
