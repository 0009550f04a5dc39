"""A PDF's ruled tables. Their lines say where each cell is, however its words wrap or are aligned."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import NamedTuple

from ..table import merged_cell_text
from .glyphs import Bar, Glyphs, PdfWord
from .layout import FIGURE, PdfCell, PdfLine, lines_from

MOST_LINES = 15  # in a cell; more is a column of a framed page


class Frame(NamedTuple):
    left: float
    right: float
    bottom: float
    top: int  # rounded, since the cells of a row are drawn one by one


def framed(words: list[PdfWord], bars: list[Bar], posts: list[Bar]) -> dict[Frame, list[PdfWord]]:
    """The words that have a rule on all four sides. An upright rule also parts the words beside it."""

    @cache
    def crossing(at: float, upright: bool) -> list[float]:
        return sorted(place for start, end, place in (posts if upright else bars) if start <= at <= end)

    @cache
    def spanning(left: float, right: float) -> list[float]:
        return sorted({*crossing(left + 2, False)} & {*crossing(right - 2, False)})  # so no underline

    frames, last = defaultdict(list), 0
    for word in words:
        height = word.base + word.size * 0.5
        xs = crossing(height, True)
        x = bisect(xs, (word.left + word.right) / 2)
        word.before, last = word.before + "\t" * (x != last), x
        if 0 < x < len(xs):
            ys = [
                y
                for y in spanning(xs[x - 1], xs[x])
                if not (word.style and abs(y - height) < word.size * 0.35)
            ]
            if 0 < (y := bisect(ys, height)) < len(ys):
                frames[Frame(xs[x - 1], xs[x], ys[y - 1], round(ys[y]))].append(word)
    return frames


def is_one_row(cells: list[list[PdfLine]]) -> bool:
    """Many tables rule their columns but not their rows."""
    figures = (
        sum(bool(FIGURE.fullmatch(c.text.split()[-1])) for x in cell for c in x.cells) for cell in cells
    )
    sizes = [len(cell) for cell in cells]
    return len(cells) > 1 and min(sizes) < 3 and max(sizes) <= MOST_LINES and max(figures) < 2


def rows_of(frames: dict[Frame, list[PdfWord]]) -> Iterator[tuple[PdfLine, list[PdfWord]]]:
    above: dict[Frame, str] = {}
    for top, group in groupby(sorted(frames, key=lambda f: (-f.top, f.left)), key=lambda frame: frame.top):
        lines = {frame: list(lines_from(frames[frame])) for frame in group}
        if is_one_row(list(lines.values())):
            texts = {f: " ".join(c.text for line in own for c in line.cells) for f, own in lines.items()}
            above = {frame: merged_cell_text(text) for frame, text in above.items() if frame.bottom < top - 3}
            above |= texts
            cells = [PdfCell(above[frame], frame.left + 2, frame.right - 2) for frame in sorted(above)]
            words = [word for frame in lines for word in frames[frame]]
            size, bottom = words[0].size, max(frame.bottom for frame in lines)
            yield PdfLine(cells, top - size, size, max(top - bottom - size * 1.5, 0)), words


def lines_with_grids(words: list[PdfWord], fields: list[PdfWord], page: Glyphs) -> Iterator[PdfLine]:
    """Lines as they were drawn, with one for each ruled row. A field that joins a row leaves `fields`."""
    rows = list(rows_of(framed(words + fields, page.bars, page.posts))) if page.posts else []
    row_of = {id(word): at for at, (_, own) in enumerate(rows) for word in own}
    words = words + [field for field in fields if id(field) in row_of]
    fields[:] = [field for field in fields if id(field) not in row_of]
    given: set[int] = set()
    for is_ruled, group in groupby(words, key=lambda word: id(word) in row_of):
        if is_ruled:
            new = {row_of[id(word)] for word in group} - given
            given |= new
            yield from (rows[at][0] for at in sorted(new))
        else:
            yield from lines_from(group)
