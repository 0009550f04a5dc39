"""Finding the table among a file's rows: its header, and what is no data, such as titles and totals."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate, dropwhile, islice, pairwise, tee, zip_longest
from typing import Any
from unicodedata import normalize

from ..workers import Refusal
from .cells import CURRENCY, STORED, UNIT, kind_of, number_sql
from .names import listed
from .sources import Row

MOST_TOTALS = 20_000
TOTAL_WORDS = (
    "total|totaal|totale|totalt|totaux|totals|subtotal|sum|summe|summa|suma|somme|gesamt|insgesamt|gesamtsumme"
    "|gesamtergebnis|ergebnis|zwischensumme|razem|celkem|yhteensä|toplam|итого|всего|合計|合计|总计|小計|총계|합계"
)
SUMMARY = re.compile(
    rf"((grand|sub|sous|overall)[- ]?)?({TOTAL_WORDS})( général| general| geral)?|average|mean"
    r"|(opening|closing|beginning|ending) balance( as of .*)?|(anfangs|end)saldo|(alter|neuer) kontostand"
)
HINTS = f"{TOTAL_WORDS}|average|mean|balance|anfangssaldo|endsaldo|kontostand|^all"
HINT, QUICK_HINT = re.compile(rf"\b(?:{HINTS})\b"), re.compile(HINTS, re.M)
REMARK = re.compile(r"(?i)[#*†©¹²³]+\s*\D|[(\[]\w[)\]] |(source|note|quelle|fuente)s?\s*:|(page|seite) \d+")
RULE = re.compile(r"[-=_*]{6,}")
FOOTNOTES = re.compile(r"(?i)(footnotes?|notes|symbol legend|legend|fußnoten|anmerkungen):")
PROSE = re.compile(r"(?i):|( \S+){3}|total")


def label_of(cells: list[str]) -> str:
    return next(filter(HINT.search, map(str.lower, cells)), "").strip(" :*")


def filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell]


def cited(rows: list[Row]) -> str:
    return listed([f"{n:,} ({' '.join(filled(cells)).replace(STORED, '')[:60]!r})" for n, cells in rows], 3)


def is_labels(cells: list[str], below: list[str]) -> bool:
    """Whether a row could be a header. Years, 1 2 3 and dates over numbers are labels too."""
    pairs = [
        (cell.lstrip(STORED), kind_of(cell), kind_of(b))
        for cell, b in zip_longest(cells, below, fillvalue="")
    ]
    numbers = [cell for cell, kind, _ in pairs if kind == "number"]
    years = all(re.fullmatch(r"(19|20)\d\d", number) for number in numbers)
    counting = len(numbers) > 2 and numbers == [str(n + 1) for n in range(len(numbers))]
    return (years or counting) and all(under == "number" for _, kind, under in pairs if kind == "date")


def header_of(head: list[Row]) -> tuple[int, int]:
    """Where among the first rows with content the header starts and ends."""
    rows = [cells for _, cells in head] + [[]]
    sizes = [len(filled(cells)) for cells in rows]
    usual = max(Counter(size for size in sizes if size > 1).items(), key=lambda p: p[::-1], default=(1,))[0]
    first = next((n for n, size in enumerate(sizes) if size > 1), 0)
    if first and all(len(cells) <= 1 for cells in rows[:first] + rows[first + 1 : first + 4]):
        return 0, 1  # one column, with a stray separator
    wide = [
        n for n, size in enumerate(sizes) if size >= max(min(usual, 2), usual * 0.6) or rows[n][:1] == [""]
    ]
    labels = [n for n in wide[:60] if is_labels(rows[n], rows[n + 1]) and not rows[n][0].startswith("# ")]
    has_figures = len(labels) < len(wide[:60])
    at = None
    for n in labels:
        apart = n > 0 and head[n][0] > head[n - 1][0] + 1
        widest = max(sizes[:n], default=0)
        above_data = n + 1 not in labels and sizes[n + 1] > 0 and all(map(kind_of, filled(rows[n])))
        if at is None:
            better = n == wide[0] or sizes[n] > widest or (apart and above_data)
        else:  # what came first was only an account's details, or a row that groups the columns
            wider = sizes[n] > widest and (has_figures or apart or sizes[n] >= 2 * widest)
            better = wider or (apart and above_data and n - at <= 2 and sizes[n] >= widest)
        at = n if better else at
    if at is None:
        return (wide[0], wide[0]) if wide else (0, 1)
    upper, lower = rows[at], rows[at + 1]
    beneath = [{*map(kind_of, column)} - {""} for column in zip_longest(*rows[at + 2 : at + 4], fillvalue="")]
    over_figures = [
        cell for cell, kinds in zip(lower, beneath, strict=False) if kinds and "text" not in kinds
    ]
    units = any(
        UNIT.fullmatch(c) or CURRENCY.fullmatch(c) or re.fullmatch(r"[(\[]\D+[)\]]", c) for c in over_figures
    )
    if any(map(kind_of, over_figures)) and is_labels(lower, rows[at + 2]):
        worded = {*map(kind_of, over_figures)} <= {"text", ""}
        grouped = len({*filled(upper)}) < sizes[at + 1] or lower[0] == upper[0]
        if (worded and (units or grouped or not lower[0])) or (grouped and lower[0] in ("", upper[0])):
            return at, at + 2
    groups = at > 0 and head[at - 1][0] + 1 == head[at][0] and any(rows[at - 1][1:])
    unclear = len({*filled(upper)}) < sizes[at] or (groups and rows[at - 1][0] and not upper[0])
    return at - bool(groups and unclear and is_labels(rows[at - 1], upper)), at + 1


def names_of(header: list[Row], notes: list[str]) -> list[str]:
    rows = [[" ".join(normalize("NFC", c).lstrip(STORED).split()) for c in cells] for _, cells in header]
    if len(rows) < 2:
        return rows[0] if rows else []
    upper, lower = rows
    if len({*filled(upper)}) == sum(map(any, zip_longest(upper, lower))):
        notes.append(f"Line {cited(header[1:])} was read as part of the header.")
        return upper
    notes.append(f"The header joins lines {header[0][0]} and {header[1][0]}.")
    groups: Iterator[str] = accumulate(upper + [""] * len(lower), lambda a, b: b or a)
    pairs = zip_longest(upper, groups, lower, fillvalue="")
    names = [f"{group} {name}".strip() if name not in ("", own) else own for own, group, name in pairs]
    return names[: max(len(upper), len(lower))]


class Layout:
    def __init__(self, rows: Iterator[Row], header: int | None, notes: list[str]) -> None:
        ahead, rows = tee(rows)
        if not (head := list(islice((row for row in ahead if any(row[1])), 200))):
            raise Refusal("it is empty.")
        if header is None:
            start, end = header_of(head)
        else:
            start, end = (sum(n < line for n, _ in head) for line in (header, header + 1))
        self.notes, self.names = notes, names_of(head[start:end], notes)
        if start:
            way = 'If the header is elsewhere, pass read_as="header=LINE".'
            notes.append(f"Left out above the table: line {cited(head[:start])}. {way}")
        if start == end:
            self.names = [""] * max((len(cells) for _, cells in head[end:]), default=1)
            notes.append('No header was found. If there is one, pass read_as="header=LINE".')
        self.header = [cells for _, cells in head[start:end]]
        self.rest = dropwhile(lambda row: end and row[0] <= head[end - 1][0], rows)
        self.margin = min(cells.index(filled(cells)[0]) for _, cells in head[start:] or head)
        self.odd: defaultdict[str, list[Row]] = defaultdict(list)
        self.suspects: dict[int, tuple[list[str], str, bool]] = {}  # a row, its label, and if it has gaps

    def body(self) -> Iterator[Row]:
        """Every row that may be data. Those that may be totals are marked as suspects."""
        width, empty, gap, size = len(self.names), 0, 0, 0
        last: Row | None = None
        held: list[tuple[Row, bool]] = []  # footnotes, if no more data follows
        for row in self.rest:
            line, cells = row
            if not (count := len(cells) - cells.count("")):
                gap += 1
                continue
            apart, empty, gap = gap > 0, empty + gap, 0
            label = label_of(cells) if QUICK_HINT.search("\n".join(cells).lower()) else ""
            if width > 1 and (
                cells in self.header or (cells[0][:1] in "*-=_" and RULE.fullmatch("".join(cells)))
            ):
                self.odd["Left out, since they repeat the header or rule a line"].append(row)
            elif apart and count == 1 and FOOTNOTES.fullmatch(filled(cells)[0]):
                held += [(row, True), *((row, True) for row in self.rest if any(row[1]))]
            elif count <= 2 and not (label and count > 1) and self.is_remark(cells, count):
                held.append((row, apart))
            else:
                if held:
                    yield from self.released([row for row, _ in held])
                    held.clear()
                if label and len(self.suspects) < MOST_TOTALS:
                    self.suspects[line] = cells, label, count < size
                else:
                    last, size = row, count
                yield row if len(cells) == width else self.fitted(row)
        unlike = last is not None and kind_of(last[1][self.margin]) in ("number", "date")
        footer = [apart or unlike or bool(PROSE.search(filled(row[1])[0])) for row, apart in held]
        end = [*footer, True].index(True)
        yield from self.released([row for row, _ in held[:end]])
        self.odd["Left out below the table"] += [row for row, _ in held[end:]]
        if last and not last[1][self.margin] and {*map(kind_of, filled(last[1]))} == {"number"}:
            self.suspects[last[0]] = last[1], "", True
        self.last_line = last[0] if last else 0
        self.notes += [f"{what}: line {cited(rows)}." for what, rows in self.odd.items() if rows]
        self.notes += [f"{empty:,} empty row(s) were left out."] * (empty > 0)

    def is_remark(self, cells: list[str], count: int) -> bool:
        first = cells[self.margin] if self.margin < len(cells) else ""
        alone = count == 1 or first.endswith(":") or first.startswith("# ")
        return alone and len(self.names) - self.margin > count and kind_of(first) == "text"

    def released(self, rows: list[Row]) -> Iterator[Row]:
        for row in rows:
            if REMARK.match(row[1][self.margin]):
                self.odd["Left out as remarks"].append(row)
            else:
                self.odd["Kept, though they may be headings, since they have only a label"].append(row)
                yield self.fitted(row)

    def fitted(self, row: Row) -> Row:
        (line, cells), width = row, len(self.names)
        if any(cells[width:]):
            raise Refusal(
                f"line {line:,} has {len(cells)} cells, but the header has {width}. "
                "Put quotes around a cell that holds the separator, or name the extra column."
            )
        if any(self.names[len(cells) :]):
            self.odd["Too few cells, so the last columns are NULL"].append(row)
        return line, (cells + [""] * width)[:width]

    def totals(self, database: Any) -> list[int]:
        """The lines that sum up others. A label is not enough, for Total is also a firm and a toothpaste."""
        lines = sorted(self.suspects)
        rows = [self.suspects[line][0] for line in lines]
        columns = sorted({n for cells in rows for n, cell in enumerate(cells) if kind_of(cell) == "number"})
        errors: dict[int, dict[int, float]] = {line: {} for line in lines}
        for column in columns:
            for line, error in misfits(database, f"c{column}", lines):
                if kind_of(self.suspects[line][0][column]) == "number":
                    errors[line][column] = min(error, errors[line].get(column, 1))
        verdicts = defaultdict(list)
        for line, (cells, label, gaps) in self.suspects.items():
            off = list(errors[line].values()) or [1]
            if SUMMARY.fullmatch(label):
                leads = label in filled(cells)[0].lower()
                # Rounding, or a row added since, leaves a last total somewhat off.
                closes = leads and line > self.last_line and label not in ("average", "mean")
                is_total = min(off) < (0.25 if closes else 0.01) or (gaps and leads)
            else:
                is_total = (min(off) if gaps else max(off)) < 1e-9
            verdicts[label].append((line, is_total))
        aside = sorted(n for found in verdicts.values() if all(is_so for _, is_so in found) for n, _ in found)
        kept = sorted(
            line
            for line in {*lines} - {*aside}
            if re.search(rf"^({SUMMARY.pattern})\b|\btotal$", self.suspects[line][1])
        )
        for found, note in (
            (aside, 'Set aside as totals: line {}. To keep them, pass read_as="totals=keep".'),
            (
                kept,
                "Kept, since they are not the sum of other rows: line {}. Filter out any that is a total.",
            ),
        ):
            self.notes += [note.format(cited([(n, self.suspects[n][0]) for n in found]))] * bool(found)
        return aside


def misfits(database: Any, cell: str, lines: list[int]) -> Iterator[tuple[int, float]]:
    """How far each line is from the sum of a run of rows next to it, or of all; with either decimal mark."""
    database.execute(
        "CREATE OR REPLACE TABLE ends AS SELECT unnest(?::BIGINT[]) stop", [[0, *lines]]
    ).fetchall()
    for mark in ".,":
        stored = f"starts_with({cell}, '{STORED}')"
        value = f"try_cast(if({stored}, {cell}[2:], {number_sql(cell, mark)}) AS DOUBLE)"
        asked = f"stop, sum({value}) FILTER (line = stop), sum({value}) FILTER (line > stop)"
        query = f"SELECT {asked} FROM raw ASOF JOIN ends ON line >= stop GROUP BY 1"
        found = {stop: (own, run or 0) for stop, own, run in database.sql(query).fetchall()}
        sums = list(accumulate((found.get(line, (0, 0))[1] for line in (0, *lines)), initial=0))
        for n, (line, (above, below)) in enumerate(zip(lines, pairwise(sums[1:]), strict=True)):
            if own := found[line][0]:
                runs = [sums[-1], below - above, above, *(above - s for s in sums[max(n - 50, 0) : n + 1])]
                yield line, min(abs(run - own) for run in runs) / abs(own)
