"""Whether the figures of financial statements are read into the right row and column.

The statements are those of five company reports in GLASSLOOP_DATA. The truth comes from `pdftotext -layout`,
which must be installed. Each of its lines that ends in figures is a row. A figure is right if the reader has
it in a cell of its own, in a row whose label holds that line's label, and in the same column as the figures
that `pdftotext` sets under it. Where headings name periods, the column's heading must name the right one.

With `--all`, every page of the reports is compared, and not only the statements. That is a rougher measure,
because lines of prose and charts can end in figures too. `--show` prints each row that disagrees.
"""

import os
import re
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from glassloop.tools.documents import pdf
from glassloop.tools.documents.table import DocumentTable

STATEMENT_PAGES = {
    "AMD_2015_10K.pdf": range(56, 61),
    "GENERALMILLS_2022_10K.pdf": range(45, 50),
    "MGMRESORTS_2022Q4_EARNINGS.pdf": range(11, 16),
    "NIKE_2023_10K.pdf": range(59, 64),
    "PEPSICO_2023Q1_EARNINGS.pdf": [4, 5, 6, 7, 8, 11, 12, 13, 14, 15],
}
MAX_PAGES = 2_000
FIGURE = r"(?:\$ *)?(?:\(\d[\d,.]*(?: ?\))?|-?\d(?:[\d,.]*\d)?|[—–-])(?: ?%)?\)?(?: bps)?"
FIGURE_PATTERN = re.compile(FIGURE)
# The figures that end a line. The first is at least two spaces from the label, or begins with a dollar sign.
ROW_PATTERN = re.compile(rf"(?P<label>.*?)(?:^ *|  +| (?=\$))(?P<figures>{FIGURE}(?: +{FIGURE})*) *")
YEAR_PATTERN = re.compile(r"\b20\d\d\b")
SCALE_PATTERN = re.compile(r"in (thousands|millions)", re.IGNORECASE)


@dataclass
class TrueRow:
    label: str  # only the part of it that is on the line of the figures
    figures: list[str]
    ends: list[int]  # where each figure ends in the line
    years: list[str]  # of the last line of headings above it that names several


@dataclass
class ReadRow:
    table: DocumentTable
    label: str
    figures: list[str]
    columns: list[int]


def main():
    totals = Counter()
    for name, statement_pages in STATEMENT_PAGES.items():
        file = Path(os.environ["GLASSLOOP_DATA"], "real", name)
        started = time.process_time()
        document = pdf.read(file.read_bytes(), MAX_PAGES)
        seconds = time.process_time() - started
        layout = subprocess.run(["pdftotext", "-layout", file, "-"], capture_output=True, check=True)
        texts = layout.stdout.decode().split("\f")
        counts = Counter()
        for section in document.sections:
            if "--all" in sys.argv or section.page in statement_pages:
                counts += compare_page(
                    f"{name}, page {section.page}", texts[section.page - 1], section.blocks
                )
        print(f"{name} ({len(document.sections)} pages in {seconds:.1f} CPU s): {describe(counts)}")
        totals += counts
    print(f"All: {describe(totals)}")


def describe(counts):
    return (
        f"{counts['right']:,} of {counts['figures']:,} figures agree, "
        f"{counts['dated']:,} of them checked against a year; "
        f"{counts['wrong tables']} of {counts['tables']} tables disagree; "
        f"{counts['scaled tables']} have a scale in their caption"
    )


def compare_page(place, text, blocks):
    tables = [block for block in blocks if isinstance(block, DocumentTable)]
    unmatched = [row for table in tables for row in read_rows(table)]
    counts = Counter(tables=len(tables))
    counts["scaled tables"] = sum(bool(SCALE_PATTERN.search(table.caption)) for table in tables)
    wrong_tables = set()
    matches = []
    for truth in true_rows(text):
        counts["figures"] += len(truth.figures)
        row = find_row(truth, unmatched)
        if row:
            unmatched.remove(row)
            matches.append((truth, row))
        else:
            show(place, "not found", truth)
            wrong_tables.update(id(other.table) for other in unmatched if is_misread(truth, other))
    for truth, row in matches:
        same_table = [match for match in matches if match[1].table is row.table]
        years = heading_years(truth, row)
        if has_right_columns(truth, row, same_table) and years in (None, truth.years):
            counts["right"] += len(truth.figures)
            counts["dated"] += len(truth.figures) if years else 0
        else:
            show(place, "wrong column", truth)
            wrong_tables.add(id(row.table))
    counts["wrong tables"] = len(wrong_tables)
    return counts


def show(place, fault, truth):
    if "--show" in sys.argv:
        print(f"  {place}, {fault}: {truth.label[-50:]} {truth.figures}")


def true_rows(text):
    years = []
    for line in text.split("\n"):
        match = ROW_PATTERN.fullmatch(line)
        found = list(FIGURE_PATTERN.finditer(line, match.start("figures"))) if match else []
        figures = [figure[0].replace(" ", "") for figure in found]
        has_amount = not all(YEAR_PATTERN.fullmatch(figure) for figure in figures)
        if not has_amount:
            cells = re.split(r"  +", line.strip())
            named = [year for cell in cells if len(cell) < 20 for year in YEAR_PATTERN.findall(cell)]
            years = named if len(named) > 1 else years
        elif len(figures) > 1 or is_labelled_figure(line, match):
            yield TrueRow(match["label"].strip(), figures, [figure.end() for figure in found], years)


def is_labelled_figure(line, match):
    """Whether a line's only figure is a cell, and not the page's number or the end of a sentence."""
    is_set_apart = "  " in line[match.end("label") :].rstrip()
    return is_set_apart and len(letters(match["label"])) > 1


def read_rows(table):
    labels = table.row_labels or [""] * len(table.cells)
    for label, cells in zip(labels, table.cells, strict=True):
        texts = {
            column: cell.replace(" ", "")
            for column, cell in enumerate(cells)
            if FIGURE_PATTERN.fullmatch(cell)
        }
        words = [cell for column, cell in enumerate(cells) if column not in texts]
        if texts:
            yield ReadRow(table, " ".join([label, *words]), list(texts.values()), list(texts))


def letters(text):
    return "".join(re.findall(r"[a-z0-9]", normalize("NFKC", text).lower()))


def find_row(truth, rows):
    """The first row with the same figures and the line's label. Without one, the row must have none."""
    label = letters(truth.label)
    for row in rows:
        has_label = label in letters(row.label) if label else not letters(row.label)
        if row.figures == truth.figures and has_label:
            return row
    return None


def is_misread(truth, row):
    """Whether a row has this line's figures under another label, or its label with other figures."""
    return row.figures == truth.figures or (bool(truth.label) and letters(truth.label) == letters(row.label))


def has_right_columns(truth, row, matches):
    """A row with blanks is compared with the nearest full row, by where `pdftotext` ends their figures."""
    width = max(len(other.columns) for _, other in matches)
    position = matches.index((truth, row))
    full = [index for index, (_, other) in enumerate(matches) if len(other.columns) == width]
    full_truth, full_row = matches[min(full, key=lambda index: abs(index - position))]
    if len(row.columns) == width:
        return row.columns == matches[full[0]][1].columns
    for end, column in zip(truth.ends, row.columns, strict=True):
        nearest = min(range(width), key=lambda index: abs(full_truth.ends[index] - end))
        if full_row.columns[nearest] != column:
            return False
    return True


def heading_years(truth, row):
    """The year in the heading of each of a row's figures, if the truth names one year for each."""
    if len(truth.years) != len(truth.figures):
        return None
    headings = row.table.full_headings()
    return ["".join(YEAR_PATTERN.findall(headings[column])) for column in row.columns]


if __name__ == "__main__":
    main()
