"""Do receipts confirm the row and the year of figures from real financial statements?

    GLASSLOOP_DATA=folder python benchmarks/receipts_statements.py [--faults] [PDF ...]

The truth comes from `pdftotext -layout`, and not from glassloop's reader: each row that has one figure under
each year of a heading. The page is read with `read_file`, together with its neighbours. Then the row is put
into set sentences, rightly and with planted mistakes.
"""

import argparse
import os
import random
import re
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from receipts import garbled

from glassloop.agent.events import Call, Reply, UserMessage
from glassloop.agent.history import finished_calls
from glassloop.agent.receipts import evidence
from glassloop.agent.results.citations import without_markers
from glassloop.agent.results.labels import labels_by_call
from glassloop.agent.results.storing import make_result
from glassloop.tools.documents.description import describe_reading
from glassloop.tools.files.tools import Files

ROWS_PER_TABLE = 6
YEARS_PATTERN = re.compile(r"\s*(?:\(.*\))?((?:\s+(?:[A-Z][a-z]+ \d+, )?20[012]\d){2,3})\s*")
FIGURE = r"\(?\d[\d,]*(?:\.\d+)?\)?"
SENTENCES = [
    "{Label} was {figure}{cite} in {year}.",
    "In fiscal {year}, the company reported {label} of {figure}{cite}.",
    "According to the filing, {label} for FY{year} came to **{figure}**.{cite}",
    "The {year} figure for {label} is {figure}{cite}, as the statement shows.",
    "Here is what I found for {year}:\n\n- **{Label}:** {figure}{cite}",
    "| Item | {year} |\n|---|---|\n| {Label} | {figure}{cite} |",
]


@dataclass(frozen=True)
class StatementRow:
    label: str
    figures: dict[str, str]  # by year, as printed


@dataclass(frozen=True)
class StatementTable:
    page: int
    scale: str
    rows: list[StatementRow]


def read_tables(file):
    """The tables of amounts. A row is left out if its label is wrapped, or stands twice nearby."""
    text = subprocess.run(
        ["pdftotext", "-layout", file, "-"], capture_output=True, text=True, check=True
    ).stdout
    pages = text.split("\f")
    for number, page in enumerate(pages, 1):
        scale = re.search(r"in (million|thousand)s", page, re.IGNORECASE)
        nearby = "\n".join(pages[max(number - 2, 0) : number + 1])
        years, rows = [], []
        for line in [*page.replace("$", " ").splitlines(), "  2000  2001"] if scale else []:
            if heading := YEARS_PATTERN.fullmatch(line):
                if len(rows) > 2:
                    yield StatementTable(number, scale[1].lower(), rows)
                years, rows = re.findall(r"20\d\d", heading[1]), []
            elif len(set(years)) == len(years) > 0 and (row := read_row(line, years)):
                same_label = rf"^\s*{re.escape(row.label)}(?:\s\s| \$|\s?\(\w\))"
                if len(re.findall(same_label, nearby, re.IGNORECASE | re.MULTILINE)) == 1:
                    rows.append(row)
            elif len(line.split()) > 18:  # prose ends a table
                years = []


def read_row(line, years):
    match = re.fullmatch(rf"\s*([A-Z][A-Za-z ,'’&/-]+?)((?:\s{{2,}}{FIGURE}){{{len(years)}}})\s*", line)
    is_other_measure = re.search(
        r"per |share|basic|diluted|rate|^total\s*\(?\d|^other\s*\(?\d", line.strip(), re.IGNORECASE
    )
    if not match or is_other_measure:
        return None
    return StatementRow(match[1], dict(zip(years, match[2].split(), strict=True)))


def read_pages(file, pages, question):
    """The events of a conversation that has read some pages of a file, one in each call."""
    events = [UserMessage(text=question)]
    files = Files(file.parent, cache=Path(tempfile.gettempdir(), "glassloop-benchmark"))
    for page in pages:
        try:
            reading = files.read_file(file.name, pages=page and str(page))
        except ValueError:  # there is no such page
            continue
        call = Call(name="read_file", arguments={"path": file.name})
        events += [Reply(calls=(call,)), make_result(call.id, reading, describe_reading)]
    return events


def labels_of(events):
    return [label for labels in labels_by_call(finished_calls(events)).values() for label in labels]


def write_figure(printed, scale, rounded):
    """Such as "-$1,577 million" or, rounded, "-$1.58 billion"."""
    sign = "-" if printed.startswith("(") else ""
    digits = printed.strip("()")
    number = Decimal(digits.replace(",", ""))
    if rounded and number >= 1000:
        larger = {"thousand": "million", "million": "billion"}[scale]
        return f"{sign}${number / 1000:,.2f} {larger}"
    return f"{sign}${digits} {scale}"


def make_cases(table, rng):
    """For some rows: the kind of case, the row and year to name, and the figure to give."""
    for row in rng.sample(table.rows, min(ROWS_PER_TABLE, len(table.rows))):
        year, other_year = rng.sample(sorted(row.figures), 2)
        other_row = rng.choice([each for each in table.rows if each is not row])
        right = row.figures[year]
        yield "right", row, year, right
        yield "wrong year", row, year, row.figures[other_year]
        yield "wrong row", row, year, other_row.figures[year]
        if len(re.sub(r"\D", "", right).strip("0")) >= 3:
            yield "miscopy", row, year, garbled(right, rng)


def score(file, counts, show_faults):
    rng = random.Random(file.name)
    for table in read_tables(file):
        events = read_pages(file, range(table.page - 1, table.page + 2), "What does the report say?")
        label = next(label.number for label in labels_of(events) if label.source.page == table.page)
        for kind, row, year, printed in make_cases(table, rng):
            rounded = kind != "miscopy" and rng.random() < 0.3
            figure = write_figure(printed, table.scale, rounded)
            if kind != "right" and figure.lstrip("-") == write_figure(
                row.figures[year], table.scale, rounded
            ).lstrip("-"):
                continue
            sentence = rng.choice(SENTENCES)
            for is_cited in (True, False):
                cite = f"[^{label}]" if is_cited else ""
                text = sentence.format(
                    Label=row.label, label=row.label.lower(), figure=figure, year=year, cite=cite
                )
                reply = without_markers(Reply(seq=len(events), text=text))
                marks = [mark for mark in evidence(events, reply).marks if figure.endswith(f"${mark.text}")]
                outcome = outcome_of(marks, row, year)
                counts[kind, is_cited][outcome] += 1
                if show_faults and outcome != ("green, named" if kind == "right" else "red"):
                    print(
                        f"{file.stem} {table.page} {kind}, {outcome}: {text!r}",
                        [mark.label for mark in marks],
                    )


def outcome_of(marks, row, year):
    if any(mark.is_wrong for mark in marks):
        return "red"
    if not marks or marks[0].verdict == "unsourced":
        return "plain"
    label = re.sub(r"\W", "", marks[0].label).lower()
    return "green, named" if re.sub(r"\W", "", row.label).lower() in label and year in label else "green"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--faults", action="store_true", help="list each figure that missed its colour")
    options = parser.parse_args()
    files = options.files or sorted(Path(os.environ["GLASSLOOP_DATA"], "real").glob("*_20*.pdf"))
    kinds = ["right", "wrong year", "wrong row", "miscopy"]
    counts = {(kind, is_cited): Counter() for kind in kinds for is_cited in (True, False)}
    for file in files:
        score(file.resolve(), counts, options.faults)
    for (kind, is_cited), outcomes in counts.items():
        total = outcomes.total()
        shares = ", ".join(f"{name} {count / total:.1%}" for name, count in sorted(outcomes.items()))
        print(f"{kind}, {'cited' if is_cited else 'uncited'} ({total}): {shares}")


if __name__ == "__main__":
    main()
