"""A PDF page's words as lines and tables.

Words keep the order in which they were drawn, so columns of prose stay apart. Distances are in font sizes.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise, product
from operator import attrgetter

from ..marks import TextStyle, bracket_operand, join_runs
from .glyphs import Bar, PdfWord

CELL_GAP = 1.0
FIGURE = re.compile(r"[(\-–−—+$€£¥]*(\.?\d[\d.,\-–]*|[-–—])[%)]*[⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾*]*")
DECIMALS = re.compile(r"[(\-−$€£]*[\d.,]+[.,]\d\d\)?")
LEADER = re.compile(r"( ?\.){5,}")
HEADING = re.compile(r"[^\W\d]{2}|^(19|20)\d\d$")
CURRENCY = ("$", "€", "£", "¥", "₹")
LIST_MARK = re.compile(r"[^\w\s]|\(?(\d{1,3}(\.\d+)*|[a-zA-Z]|[ivx]+)[.)]|\d{1,2}(\.\d+)+|\[\d+\]")


@dataclass
class PdfCell:
    text: str
    left: float
    right: float


@dataclass
class PdfLine:
    cells: list[PdfCell]
    base: float
    size: float
    depth: float = 0  # from its first baseline to its last, where a cell wraps

    def has_room_for(self, other: "PdfLine") -> bool:
        return not any(overlap(mine, theirs) for mine in self.cells for theirs in other.cells)


def overlap(one: PdfCell, other: PdfCell) -> bool:
    return one.left < other.right and other.left < one.right


def with_fractions(words: list[PdfWord], bars: list[Bar]) -> list[PdfWord]:
    """A fraction is words over a bar and the very next under it, both centred, and one as wide as it."""
    words = list(words)
    for at in reversed(range(1, len(words) if bars else 0)):
        if at >= len(words) or not 0.6 < (words[at - 1].base - words[at].base) / words[at].size < 2.2:
            continue
        last, size = words[at - 1], words[at].size
        for left, right, y in bars:
            if not (words[at].base < y < last.base - size * 0.19 and left - 1 < last.left < right):
                continue
            near = [left - 1 < w.left < w.right < right + 1 and abs(w.base - y) < size * 1.5 for w in words]
            start = next((n + 1 for n in reversed(range(at)) if not near[n] or words[n].base < y), 0)
            end = next((n for n in range(at, len(words)) if not near[n] or words[n].base > y), len(words))
            halves = words[start:at], words[at:end]
            if not all(halves) or (start and words[start - 1].base == words[start].base):  # a row, underlined
                continue
            margins = [(half[0].left - left, right - half[-1].right) for half in halves]
            fitted = all(abs(a - b) < 2 for a, b in margins) and min(margins)[0] < size * 0.3
            cells = [cell.text for half in halves for cell in line_of(half).cells]
            if fitted and len(cells) == 2 and right - left < size * 18:
                above, below = map(bracket_operand, cells)
                words[start:end] = [PdfWord(f"({above}/{below})", left, right, y - size / 4, size)]
                break
    return words


def lines_from(words: Iterable[PdfWord]) -> Iterator[PdfLine]:
    row: list[PdfWord] = []
    main = PdfWord("", 0, 0, 0, 0)
    for word in words:
        size = max(word.size, main.size)
        goes_on = row and (word.left > row[-1].left - size or "\n" not in word.before)
        if row and not (goes_on and abs(word.base - main.base) < size * 0.58):
            yield line_of(row)
            row = []
        if not row or word.size > main.size:
            main = word
        row.append(word)
    if row:
        yield line_of(row)


def line_of(words: list[PdfWord]) -> PdfLine:
    groups = [[words[0]]]
    for last, word in pairwise(words):
        gap = (word.left - last.right if word.left > last.left else last.left - word.right) / word.size
        if "\t" in word.before or (
            gap > 0.2 and begins_cell(last, word, gap * min(word.size / last.size, 1))
        ):
            groups.append([])
        spaced = gap > 0.2 or (word.before and gap > 0.08) or (word.before == " " and word.base == last.base)
        word.before = " " if spaced else ""
        groups[-1].append(word)
    main = max(words, key=attrgetter("size"))
    cells = [
        PdfCell(
            LEADER.sub(" …", join_runs(runs(group))).strip(),
            min(w.left for w in group),
            max(w.right for w in group),
        )
        for group in groups
    ]
    if len(cells) == 2 and LIST_MARK.fullmatch(cells[0].text) and not FIGURE.fullmatch(cells[1].text):
        cells = [PdfCell(f"{cells[0].text} {cells[1].text}", cells[0].left, cells[1].right)]
    return PdfLine(cells, main.base, main.size)


def begins_cell(last: PdfWord, word: PdfWord, gap: float) -> bool:
    # Accounts set a currency sign at the far left of its figure's column.
    if (last.text in CURRENCY and FIGURE.match(word.text)) or (word.text in ("%", ")", ".") and gap < 2):
        return False
    if gap <= 0.5:  # a space may stand within a figure, but not after its decimals
        return bool(DECIMALS.fullmatch(last.text) and DECIMALS.fullmatch(word.text))
    return gap > CELL_GAP or bool(
        (FIGURE.fullmatch(last.text) or last.text in ("%", ")"))
        and (FIGURE.fullmatch(word.text) or word.text in CURRENCY)
    )


def runs(words: list[PdfWord]) -> Iterator[tuple[str, TextStyle]]:
    if len({(word.base, word.style) for word in words}) == 1:
        yield "".join([word.before + word.text for word in words]), words[0].style
        return
    largest = max(word.size for word in words)
    main = next(word for word in words if word.size > largest * 0.92)
    prose = Counter(word.base for word in words if re.search(r"[^\W\d]{3}", word.text))
    for word in words:
        if prose[word.base] > 2:  # beside a larger formula, a sentence is still not raised
            main = word
        lift, style = (word.base - main.base) / main.size, word.style
        smaller = word.size < main.size * 0.92
        if word.size > main.size * 1.08:
            main = word
        elif lift > (0.12 if smaller else 0.25):
            style = style or "raised"
        elif lift < (-0.07 if smaller else -0.25):
            style = style or "lowered"
        elif not smaller:
            main = word  # the lines of a scan slope
        yield word.before + word.text, style


def centred(lines: list[PdfLine]) -> list[PdfLine]:
    """Join neighbouring cells that share a middle but not their lines, as a browser sets them."""
    done: list[PdfLine] = []
    at = 0
    while at < len(lines):
        line, at = lines[at], at + 1
        if done and done[-1].cells[-1].right < line.cells[0].left and line.base > done[-1].base - 1:
            for left, right in product(range(1, min(len(done), 7) + 1), range(1, 8)):
                one, other = done[-left:], lines[at - 1 : at - 1 + right]
                middle, its = ((each[0].base + each[-1].base) / 2 for each in (one, other))
                fitting = abs(middle - its) < line.size * 0.1 and (left != len(other) or left == 1)
                if fitting and is_wrapped(one) and is_wrapped(other):
                    line, at = PdfLine(unwrapped(one) + unwrapped(other), middle, line.size), at - 1 + right
                    del done[-left:]
                    break
        done.append(line)
    return done


def in_rows(lines: list[PdfLine]) -> list[PdfLine]:
    """Bring back to its row what was drawn later: the cell after one that wraps, or a column of values."""
    done: list[PdfLine] = []
    at = column = 0
    while at < len(lines):
        end = at + 1
        if not done or lines[at].base < done[-1].base - done[-1].depth - lines[at].size * 0.4:
            done.append(lines[at])
            at = end
            continue
        floor = min(line.base - line.depth for line in done[-6:]) - lines[at].size * 0.4
        while end < len(lines) and lines[end - 1].base > lines[end].base > floor:
            end += 1
        beside, at = lines[at:end], end
        if is_wrapped(beside) and (
            rows := [n for n in range(column, len(done))[-8:] if fits(beside[0], done[n])]
        ):
            stack = [
                PdfLine(done[rows[0]].cells[-1:], done[rows[0]].base, beside[0].size),
                *done[rows[0] + 1 :],
            ]
            if is_wrapped(stack):
                done[rows[0] :] = [done[rows[0]]]
                done[-1].cells[-1:] = unwrapped(stack) + unwrapped(beside)
                done[-1].depth = max(done[-1].depth, done[-1].base - min(stack[-1].base, beside[-1].base))
                continue
        if sum(map(is_prose, beside)) > 3:
            column = len(done)
            done += beside
            continue
        earlier = done[column:][-200:]
        # A long label may have its figure drawn later, but a paragraph takes nothing from the next column.
        labels = [
            row for n, row in enumerate(earlier) if sum(map(is_prose, earlier[max(n - 2, 0) : n + 3])) < 3
        ]
        for line in beside:
            place(line, earlier if FIGURE.fullmatch(line.cells[0].text[1:]) else labels, done)
    return done


def is_prose(line: PdfLine) -> bool:
    return len(line.cells) == 1 and line.cells[0].text.count(" ") > 3


def fits(line: PdfLine, row: PdfLine) -> bool:
    reach = max(line.size, row.size) * 0.7
    return -reach < row.base - line.base < row.depth + reach and row.has_room_for(line)


def place(line: PdfLine, rows: list[PdfLine], lines: list[PdfLine]) -> None:
    """Into the row that it stands in, or else at the end."""
    if row := min(
        (row for row in rows if fits(line, row)), key=lambda row: abs(row.base - line.base), default=None
    ):
        row.cells = sorted(row.cells + line.cells, key=lambda cell: cell.left)
    else:
        lines.append(line)


def is_wrapped(lines: list[PdfLine]) -> bool:
    """Whether these are one cell's lines: close together, and not a column of figures."""
    close = all(0 < one.base - other.base < one.size * 1.42 for one, other in pairwise(lines))
    under = all(overlap(one.cells[-1], other.cells[0]) for one, other in pairwise(lines))
    figures = sum(bool(FIGURE.fullmatch(line.cells[0].text)) for line in lines)
    return (
        close and under and len(lines) < 8 and figures < 2 and all(len(line.cells) == 1 for line in lines[1:])
    )


def unwrapped(lines: list[PdfLine]) -> list[PdfCell]:
    cells = [lines[0].cells[-1], *(line.cells[0] for line in lines[1:])]
    whole = PdfCell(
        " ".join(each.text for each in cells), min(c.left for c in cells), max(c.right for c in cells)
    )
    return [*lines[0].cells[:-1], whole]


@dataclass
class WrittenLine:
    cells: list[str]
    table_start: int | None = None  # the index of the first line of its table, if it is in one


def written(lines: list[PdfLine]) -> Iterator[WrittenLine]:
    """The texts of each line. A table's rows all get every column, so that a blank cell shows."""
    at = 0
    while at < len(lines):
        end = at + 1
        for ahead in range(end, len(lines) if len(lines[at].cells) > 1 else 0):
            line, drop = lines[ahead], lines[ahead - 1].base - lines[ahead - 1].depth - lines[ahead].base
            crossed = (sum(overlap(line.cells[0], cell) for cell in row.cells) for row in lines[at:end])
            across = is_prose(line) and max(crossed) > 1
            if across or ahead > end + 4 or not -line.size < drop < line.size * 5:
                break
            if len(line.cells) > 1 or FIGURE.fullmatch(line.cells[0].text):
                end = ahead + 1
        if end > at + 1:
            yield from (WrittenLine(row, at) for row in table(lines[at:end]))
        else:
            yield WrittenLine(["  ".join(cell.text for cell in lines[at].cells)])
        at = end


def table(rows: list[PdfLine]) -> list[list[str]]:
    columns: list[PdfCell] = []
    for row in sorted(rows, key=lambda row: -len(row.cells)):  # the fullest rows show the columns best
        for cell in row.cells:
            under = [column for column in columns if overlap(cell, column)]
            if len(under) == 1 and not any(
                overlap(other, under[0]) for other in row.cells if other is not cell
            ):
                under[0].left, under[0].right = min(under[0].left, cell.left), max(under[0].right, cell.right)
            elif not under:
                columns.append(PdfCell("", cell.left, cell.right))
    columns.sort(key=lambda column: column.left)
    grid = [[""] * len(columns) for _ in rows]
    for row, texts in zip(rows, grid, strict=True):
        for cell in row.cells:
            hit = [at for at, column in enumerate(columns) if overlap(cell, column)] or [0]
            at = next((at for at in hit if not texts[at]), hit[0])
            texts[at] = f"{texts[at]} {cell.text}".strip()
    return under_headings(grid)


def under_headings(grid: list[list[str]]) -> list[list[str]]:
    """A heading that is aligned one way need not reach over values that are aligned another."""
    columns = [list(column) for column in zip(*grid, strict=True)]
    all_headed = sum(bool(column[0]) for column in columns) == sum(any(column[1:]) for column in columns)
    for heading in [each for each in columns if HEADING.search(each[0]) and not any(each[1:])]:
        at = next(at for at, column in enumerate(columns) if column is heading)
        beside = [at - 1] * (at > 1 or (at == 1 and all_headed)) + [at + 1] * (at + 1 < len(columns))
        if bare := next((columns[n] for n in beside if not columns[n][0]), None):
            bare[0] = columns.pop(at)[0]
    return [list(row) for row in zip(*columns, strict=True)]
