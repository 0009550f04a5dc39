"""What a column holds, judged from all of its cells.

Cells that differ only in their digits have one shape. A million cells have few shapes, so Python can look at
an example of each, and say in SQL how to read the cells of that shape.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple
from unicodedata import normalize

from .cells import CURRENCY, MISSING, STORED, UNCALCULATED, Number, as_date, as_number, date_sql, number_sql
from .names import listed, literal

MOST_SHAPES = 3_000
MOST_COMPARED = 100_000  # rows
MARKS = {"decimal_point": ".", "decimal_comma": ","}
ORDERS = ("day_first", "month_first")
DATED = re.compile(r"(?i)(^|[ _])(date|fecha)$|^date\b|datum$")
CLOCK = re.compile(r"\d+(:[0-5]\d){1,2}")
DAY_NUMBERS = {
    "Excel's day numbers": "if({0} BETWEEN 20000 AND 70000, DATE '1899-12-30' + {0}::INTEGER, NULL)",
    "numbers such as 20250131": "if({0} > 19000000, try_strptime({0}::VARCHAR, '%Y%m%d')::DATE, NULL)",
}


class Shape(NamedTuple):
    key: str
    example: str
    cells: int


def shape_sql(cell: str) -> str:
    return rf"translate(regexp_replace({cell}, '^(\D*)0', '\1⓪'), '012345678', '999999999')"


def shaped(*cells: str) -> str:
    return f"(SELECT {', '.join(f'{cell}, {shape_sql(cell)} {cell}_shape' for cell in cells)} FROM raw)"


def inexact_type(database: Any, value: str, source: str) -> str:
    """Floating numbers that are all short, as money is, become decimals, which add up exactly."""
    short = f"SELECT bool_and(abs(x) < 1e11 AND round(x, 4) = x) FROM (SELECT {value} x FROM {source})"
    return "DECIMAL(18,4)" if database.sql(short).fetchall()[0][0] else "DOUBLE"


def shown(shapes: list[Shape]) -> str:
    return listed([repr(shape.example.lstrip(STORED)[:30]) for shape in shapes], 3)


@dataclass
class Column:
    """It stays text until `read` finds better. With a `doubt`, a query that names it is refused."""

    database: Any
    name: str
    cell: str  # its name in the table `raw`
    choice: str = ""
    type: str = "VARCHAR"
    sql: str = ""
    notes: list[str] = field(default_factory=list)
    doubt: str = ""
    proves: str = ""  # the convention that its cells leave no doubt about

    @cached_property
    def shapes(self) -> list[Shape]:
        values = f"SELECT {self.cell} v, count(*) n FROM raw WHERE v NOT NULL GROUP BY 1"
        survey = f"SELECT {shape_sql('v')}, min(v), sum(n) FROM ({values}) GROUP BY 1 ORDER BY 3 DESC, 2"
        return [Shape(*row) for row in self.database.sql(f"{survey} LIMIT {MOST_SHAPES}").fetchall()]

    def read(self, usual: set[str], separator: str) -> None:
        """`usual` has the conventions that the user gave, or else those that other columns prove."""
        self.sql, self.notes, self.doubt = f"ltrim({self.cell}, '{STORED}')", [], ""
        self.filled = [shape for shape in self.shapes if not MISSING.fullmatch(shape.example)]
        if self.choice == "text" or len(self.shapes) == MOST_SHAPES:
            return
        numbers = {shape: number for shape in self.filled if (number := as_number(shape.example))}
        dates = {shape: date for shape in self.filled if (date := as_date(shape.example))}
        half = sum(shape.cells for shape in self.filled) / 2
        if any(shape.example == UNCALCULATED for shape in self.filled) and not self.choice:
            cause = "has formulas with no stored value. Open and save the workbook in a spreadsheet program"
            self.ask(cause, "number")
        elif self.choice in ("number", *MARKS):
            self.read_numbers(numbers, usual, separator)
        elif self.choice or (dates and sum(shape.cells for shape in dates) >= half):
            self.read_dates(dates, usual)
        elif numbers and sum(shape.cells for shape in numbers) >= half:
            if not self.is_codes(numbers):
                self.read_numbers(numbers, usual, separator)
        elif self.filled and all(shape.example.lower() in ("true", "false") for shape in self.filled):
            self.convert("BOOLEAN", dict.fromkeys(self.filled, self.cell))
        elif numbers:
            self.notes.append(f"{self.name} is text, though it has some numbers, so it sorts as text.")
        elif len({len(s.example) for s in self.filled if CLOCK.fullmatch(s.example)}) > 1:
            way = "Cast it with ::INTERVAL, which takes 9:58 as hours and minutes."
            self.notes.append(f"{self.name} has times as text, which sorts 9:58 after 19:45. {way}")

    def is_codes(self, numbers: dict[Shape, Number]) -> bool:
        if not all(number.digits.isdigit() and not number.unit for number in numbers.values()):
            return False
        codes = [s for s in self.filled if s not in numbers and re.fullmatch(r"[\w -]*\d[\w -]*", s.example)]
        codes += [s for s in numbers if re.fullmatch(r"0\d+|\+\d{9,}|\d{39,}", s.example)]
        if codes:
            way = f'For numbers, pass read_as="{self.name}=number".'
            self.notes.append(f"{self.name} is text, since it has codes such as {shown(codes[:1])}. {way}")
        return bool(codes)

    def read_numbers(self, numbers: dict[Shape, Number], usual: set[str], separator: str) -> None:
        units = {number.unit for number in numbers.values()}
        if len(units if "%" in units else units - {""}) > 1 and not self.choice:
            examples = {number.unit: shape for shape, number in numbers.items()}
            self.ask(f"mixes units or currencies ({shown([*examples.values()])})", "number")
        elif len(units - {""}) > 1:
            self.notes.append(f"{self.name} mixes {listed(sorted(units - {''}))}, and none was converted.")
        elif units - {"", "%"}:
            self.notes.append(f"{self.name} is in {max(units)}.")
        if "%" in units:
            self.notes.append(f"{self.name} has percentages, read as fractions: 5% is 0.05.")
        written = {s: n for s, n in numbers.items() if not s.example.startswith(STORED)}
        mark = MARKS.get(self.choice) or self.decimal_mark(written, usual, separator)
        whole = scale = longest = 0
        ways = {}
        for shape, (digits, marks, unit, plain) in numbers.items():
            own = mark if shape in written else "."
            if own in marks:
                before, _, after = re.sub(rf"[^\d{own}]", "", digits).partition(own)
                whole, scale = max(whole, len(before)), max(scale, len(after) + 2 * (unit == "%"))
                longest = max(longest, len((before + after).lstrip("0")))
                way = self.cell if plain and own == "." else number_sql(self.cell, own)
                if "e" in digits.lower():
                    way, scale = f"replace({self.cell}, ',', '.')", 99
                way = way if shape in written else f"ltrim({self.cell}, '{STORED}')"
                ways[shape] = f"({way})::DECIMAL(38, 18) * 0.01" if unit == "%" else way
        if signed := [shape for shape in ways if re.search(r"\(|\d\D*-$", shape.example)]:
            self.notes.append(f"In {self.name}, {shown(signed[:1])} and the like are negative.")
        if whole + scale > 38 or (scale > 12 and longest <= 17):
            self.convert(inexact_type(self.database, self.cases(ways, "DOUBLE"), shaped(self.cell)), ways)
        else:
            width = 18 if whole + scale <= 18 else 38
            self.convert("BIGINT" if (width, scale) == (18, 0) else f"DECIMAL({width},{scale})", ways)
        if self.type.startswith("DECIMAL") and not self.choice:
            self.note_versions()
        if self.type == "BIGINT" and not self.choice and DATED.search(self.name):
            self.read_day_numbers()

    def note_versions(self) -> None:
        """Amounts keep their last zeros or drop them. A column that does both may hold 3.9 and 3.10."""
        if any(re.fullmatch(r"\d+\.\d", shape.example) for shape in self.filled):
            padded = rf"SELECT min({self.cell}) FROM raw WHERE {self.cell} SIMILAR TO '\d+\.[1-9]0'"
            if cell := self.database.sql(padded).fetchall()[0][0]:
                way = f'If they are codes or versions, pass read_as="{self.name}=text".'
                self.notes.append(f"In {self.name}, {cell} was read as the number {cell[:-1]}. {way}")

    def note_spellings(self, value: str, table: str) -> None:
        """A filter on 'South' would pass over 'SOUTH' and 'South.' without a word."""
        first = f"SELECT {value} FROM {table} WHERE {value} NOT NULL LIMIT {MOST_COMPARED}"
        seen: dict[str, str] = {}
        for (label,) in sorted(self.database.sql(f"SELECT DISTINCT * FROM ({first}) LIMIT 2000").fetchall()):
            if (like := seen.setdefault(normalize("NFKC", label).casefold().rstrip("."), label)) != label:
                self.notes.append(
                    f"In {self.name}, {like[:30]!r} and {label[:30]!r} count as different values."
                )
                return

    def read_day_numbers(self) -> None:
        for what, way in DAY_NUMBERS.items():
            date = way.format(self.sql)
            if self.database.sql(
                f"SELECT count({date}) = count({self.sql}) FROM {shaped(self.cell)}"
            ).fetchall()[0][0]:
                self.type, self.sql = "DATE", date
                way = f'If they are not, pass read_as="{self.name}=number".'
                self.notes.append(f"{self.name} has {what}, read as dates. {way}")
                return

    def decimal_mark(self, numbers: dict[Shape, Number], usual: set[str], separator: str) -> str:
        marked = [shape for shape, number in numbers.items() if re.search("[.,]", number.digits)]
        fit = [name for name, mark in MARKS.items() if all(mark in n.marks for n in numbers.values())]
        if not marked:
            return "."
        if len(fit) == 1:
            self.proves = fit[0]
        elif not fit:
            examples = {numbers[shape].marks: shape for shape in marked}
            self.ask(f"mixes decimal points and commas ({shown([*examples.values()])})", *MARKS)
        else:
            commas = all("," in numbers[shape].digits for shape in marked)
            money = all(CURRENCY.fullmatch(numbers[shape].unit) for shape in marked)
            if len(fit := sorted(usual & {*MARKS})) != 1:
                # Where commas part the cells, 1.250 beside 2.500 is plain enough, but not beside 20.
                likely = (commas and money) or (separator == "," and (commas or len(marked) == len(numbers)))
                fit = ["decimal_point"] if likely else []
            self.settle(f"{shown(marked[:1])} may have a decimal mark or a thousands mark", fit, *MARKS)
        if fit == ["decimal_comma"] and self.proves:
            self.notes.append(f"{self.name} has decimal commas.")
        return MARKS[fit[0]] if fit else "."

    def read_dates(self, dates: dict[Shape, re.Match[str]], usual: set[str]) -> None:
        ways = {order: {s: date_sql(self.cell, d, order) for s, d in dates.items()} for order in ORDERS}
        one, other = (self.cases(ways[order], "TIMESTAMP") for order in ORDERS)
        asked = "count(a), count(b), min(v) FILTER (a <> b), bool_or(coalesce(a, b)::TIME <> '0:00')"
        source = f"SELECT {self.cell} v, {one} a, {other} b FROM {shaped(self.cell)}"
        *counts, differing, timed = self.database.sql(f"SELECT {asked} FROM ({source})").fetchall()[0]
        order = self.choice if self.choice in ORDERS else ORDERS[counts[1] > counts[0]]
        if invalid := sum(shape.cells for shape in dates) - counts[ORDERS.index(order)]:
            failed = f"{'ab'[ORDERS.index(order)]} IS NULL AND regexp_matches(v, '[0-9]')"
            first = f"SELECT min(v) FROM ({source}) WHERE {failed}"
            cause = f"{invalid:,} impossible date(s), such as {self.database.sql(first).fetchall()[0][0]!r}"
            if self.choice:
                self.notes.append(f"{self.name} has {cause}, read as NULL.")
            else:
                self.ask(f"has, if read {order}, {cause}", *ORDERS)
        elif counts[0] != counts[1]:
            self.proves = order
        elif differing and self.choice not in ORDERS:
            fit = sorted(usual & {*ORDERS}) or ["day_first"] * bool(re.match(r"\d+\.", differing))
            self.settle(f"{differing!r} may have the day or the month first", fit, *ORDERS)
            order = fit[0] if fit else order
        if any(len(date["Y"]) == 2 for date in dates.values()):
            self.notes.append(f"In {self.name}, the last two digits of a date are a year from 1969 to 2068.")
        if any(date["z"] for date in dates.values()):
            self.notes.append(f"The times in {self.name} were converted to UTC.")
        self.convert("TIMESTAMP" if timed else "DATE", ways[order])

    def convert(self, type: str, ways: dict[Shape, str]) -> None:
        strays = [shape for shape in self.filled if shape not in ways]
        if strays and not self.choice:
            kind = "date" if type in ("DATE", "TIMESTAMP") else "number"
            self.ask(f"has {sum(s.cells for s in strays):,} cell(s) with no {kind}: {shown(strays)}", kind)
        if self.doubt:
            self.notes = []
            return
        if empty := [shape for shape in self.shapes if shape not in ways]:
            count = sum(shape.cells for shape in empty)
            self.notes.append(f"In {self.name}, {count:,} cell(s) were read as NULL: {shown(empty)}.")
        self.type, self.sql = type, self.cases(ways, type)

    def cases(self, ways: dict[Shape, str], type: str) -> str:
        keys = defaultdict(list)
        for shape, way in ways.items():
            keys[f"({way})::{type}"].append(literal(shape.key))
        if not ways or (len(keys) == 1 and len(ways) == len(self.shapes)):
            return next(iter(keys), f"NULL::{type}")
        whens = (f"WHEN {self.cell}_shape IN ({', '.join(keys[way])}) THEN {way}" for way in keys)
        return f"CASE {' '.join(whens)} END"

    def settle(self, cause: str, fit: list[str], *choices: str) -> None:
        if len(fit) == 1:
            way = f'read_as="{self.name}={next(choice for choice in choices if choice not in fit)}"'
            self.notes.append(f"In {self.name}, {cause}. It was read as {fit[0]}; if wrong, pass {way}.")
        else:
            self.ask(f"is ambiguous: {cause}", *choices)

    def ask(self, cause: str, *choices: str) -> None:
        ways = " or ".join(f'read_as="{self.name}={choice}"' for choice in (*choices, "text"))
        self.doubt = self.doubt or f"The column {self.name} {cause}. To choose how to read it, pass {ways}."
