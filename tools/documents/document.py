"""What every reader gives: a document in parts that can be cited, and the marks for what plain text lacks."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

# No mark holds a digit, so none can pass for a figure of the document.
SCAN = "[No text: this is a picture, which only a model that sees can read.]"
PICTURE = "[Picture, not read]"
SCRIPTS = {
    "raised": (str.maketrans("0123456789+-−–=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ"), "^"),
    "lowered": (str.maketrans("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎"), "_"),
}
SAME_ON_THE_LINE = re.compile(r"st|nd|rd|th|\[.*\]|[^\w+−-]*")
Style = Literal["", "raised", "lowered", "struck out", "hidden"]


class Part(NamedTuple):
    text: str
    page: int | str | None = None  # a page's or slide's number, a heading, or a sheet's name
    marker: str = ""  # the line that opens it in a reading
    printed: str = ""  # the number that the page bears, if another


@dataclass
class Document:
    kind: str
    parts: list[Part]
    unit: str = "section"  # what a part is called
    note: str = ""  # what a reader of any part should know
    contents: list[str] = field(default_factory=list)

    @property
    def holds(self) -> str:
        if self.unit == "section":
            return f"{self.kind}, {count(len(self.lines), 'line')}"
        scans = sum(SCAN in part.text for part in self.parts)
        scanned = f", {scans:,} scanned" if scans and self.kind == "PDF" else ""
        return f"{self.kind}, {count(len(self.parts), self.unit)}{scanned}"

    @property
    def lines(self) -> list[tuple[str, Part]]:
        return lines_in(self.parts)

    def place(self, part: Part, line: int) -> dict[str, int | str]:
        """Where a passage stands, as results give it."""
        printed = {"printed": part.printed} if part.printed else {}
        exact = {} if self.unit in ("page", "slide") else {"line": line}
        unit = {self.unit: part.page} if self.unit in ("slide", "sheet") and part.page else {}
        return {"page": part.page or f"line {line}", **unit, **printed, **exact}


def lines_in(parts: Iterable[Part]) -> list[tuple[str, Part]]:
    return [
        (line, part) for part in parts for line in [part.marker] * bool(part.marker) + part.text.split("\n")
    ]


def sections(lines: Iterable[tuple[str, bool]]) -> list[Part]:
    """Parts from lines, of which those marked true are headings."""
    found: list[tuple[str | None, list[str]]] = []
    for line, is_heading in lines:
        heading = " ".join(line.lstrip("#").split())[:80] if is_heading else None
        if heading or not found:
            found.append((heading or None, []))
        found[-1][1].append(line)
    return [Part("\n".join(body), heading) for heading, body in found]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def styled(text: str, style: Style) -> str:
    """$250 with a raised 1 is not $2501, and a price that is struck out is not the price."""
    if not style or not (core := text.strip()):
        return text
    if style not in SCRIPTS:
        return text.replace(core, f"[{style}: {core}]")
    if SAME_ON_THE_LINE.fullmatch(core):
        return text
    table, sign = SCRIPTS[style]
    fits = all(ord(character) in table or character in ", " for character in core)
    return text.replace(core, core.translate(table) if fits else f"{sign}({core})")


def joined(runs: Iterable[tuple[str, Style]]) -> str:
    """Editors break runs anywhere, so neighbours of one style are marked together."""
    groups = groupby((run for run in runs if run[0]), key=lambda run: run[1])
    return "".join(styled("".join(text for text, _ in group), style) for style, group in groups)


def grouped(text: str) -> str:
    """One half of a fraction."""
    return text if len(text) < 2 or text.replace(".", "").isdecimal() else f"({text})"


def remark(kind: str, text: str) -> str:
    return f"[{kind}: {' '.join(text.split())}]" if text.strip() else ""


def continued(above: str) -> str:
    """What stands in a cell merged with the one above. A figure is not repeated, or it would count twice."""
    return "[as above]" if re.search(r"\d", above) else above


def csv_line(cells: Iterable[str]) -> str:
    line, row = io.StringIO(), [" ".join(cell.split()) for cell in cells]
    if any(row):
        csv.writer(line).writerow(row)
    return line.getvalue().removesuffix("\r\n")


def numeral(number: int, form: str) -> str:
    """A list item's number, in the form whose first is "1", "01", "a", "A", "i" or "I"."""
    text = str(number).zfill(len(form))
    if form in ("a", "A") and number > 0:
        text = chr(ord("a") + (number - 1) % 26) * min((number + 25) // 26, 30)
    elif form in ("i", "I") and 0 < number < 4000:
        shapes = ("", "0", "00", "000", "01", "1", "10", "100", "1000", "02")
        places = zip(f"{number:04}", ("m", "cdm", "xlc", "ivx"), strict=True)
        text = "".join(letters[int(at)] for digit, letters in places for at in shapes[int(digit)])
    return text.upper() if form.isupper() else text
