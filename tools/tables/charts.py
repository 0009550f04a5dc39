"""A query's own rows as a picture, once for a light page and once for a dark one."""

import base64
import datetime
import io
import math
import re
from decimal import Decimal
from textwrap import shorten
from typing import Any

import matplotlib
import numpy as np
from matplotlib import dates, ticker
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from PIL import Image

from ..workers import Refusal
from .names import listed
from .querying import plain

Series = dict[str, list[tuple[Any, float]]]
MOST_BARS = 60
MOST_SERIES = 8
# Told apart with any kind of colour vision (after Okabe and Ito). Each theme puts its own blue first.
COLOURS = ["#D55E00", "#009E73", "#CC79A7", "#E69F00", "#8E7CE0", "#8C8C8C", "#B8AD1F"]
THEMES = {
    "image": ("#ffffff", "#24292f", "#e6e6e6", "#0072B2"),
    "dark": ("#18181b", "#e4e4e7", "#36363c", "#56B4E9"),
}


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def draw(kind: str, columns: list[str], rows: list[Any], notes: list[str]) -> dict[str, str]:
    values = list(zip(*rows, strict=True))
    numeric = [n for n, v in enumerate(values) if is_number(next((x for x in v if x is not None), None))]
    x, ys, groups = arrange(kind, len(columns), numeric, values)
    series: Series = {}
    for y in ys:
        for row in rows:
            if row[y] is not None and math.isfinite(row[y]) and (kind == "bar" or row[x] is not None):
                name = " · ".join(
                    [label(row[n]) for n in groups] + [columns[y]] * (len(ys) > 1 or not groups)
                )
                series.setdefault(name, []).append((row[x], float(row[y])))
    if not 0 < len(series) <= MOST_SERIES:
        raise Refusal(f"it takes 1 to {MOST_SERIES} series, and there are {len(series):,}. Select fewer.")
    if kind in ("bar", "line") and any(len(dict(points)) < len(points) for points in series.values()):
        raise Refusal(f"{columns[x]} repeats. GROUP BY it, so that each has one value.")
    places = list(dict.fromkeys(row[x] for row in rows)) if kind in ("bar", "line") else []
    if kind == "bar" and len(places) > MOST_BARS:
        raise Refusal(f"it takes up to {MOST_BARS} bars. Add ORDER BY and LIMIT, or draw a line.")
    measure = listed([columns[y] for y in ys], 3)
    title = f"Distribution of {measure}" if kind == "histogram" else f"{measure} by {columns[x]}"
    title += "".join(f" and {columns[n]}" for n in groups)
    missing = len(rows) * len(ys) - sum(map(len, series.values()))
    notes.append(
        f"The user sees a {kind} chart: {title}." + f" It omits {missing:,} NULL(s)." * bool(missing)
    )
    names = (measure, "Rows") if kind == "histogram" else (columns[x], measure)
    pictures = {key: picture(kind, series, places, (title, *names), *theme) for key, theme in THEMES.items()}
    return pictures | {"alt": f"A {kind} chart: {title}"}


def arrange(kind: str, width: int, numeric: list[int], values: list[Any]) -> tuple[int, list[int], list[int]]:
    """Which column runs along the chart, which are measured, and which part the rows into series."""
    others = [n for n in range(width) if n not in numeric]
    dated = (
        [n for n in others if any(isinstance(value, datetime.date) for value in values[n])] if values else []
    )
    if kind == "histogram" and numeric:
        return numeric[-1], numeric[-1:], []
    if kind == "scatter" and len(numeric) > 1:
        x = numeric[0]
    elif kind == "line" and dated:
        x = dated[0]
    else:
        x = others[0] if others and numeric == [0] else 0
    if not (ys := [n for n in numeric if n != x]):
        raise Refusal("it needs rows with a label or date, and then a number.")
    # A column that only names each point, as a product beside its code does, makes no series.
    kinds, rows = [len(set(map(str, column))) for column in values], len(values[x])
    needed = kinds[x] < rows and kind != "scatter"
    return (
        x,
        ys,
        [
            n
            for n in others
            if n != x and (needed or (kind != "bar" and kinds[n] < min(rows, MOST_SERIES + 1)))
        ],
    )


def label(value: Any, longest: int = 36) -> str:
    text = "(empty)" if value is None else " ".join(str(plain(value)).split())
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def figures(value: float, _: object = None) -> str:
    size, suffix = next(
        (pair for pair in ((1e12, "T"), (1e9, "B"), (1e6, "M")) if abs(value) >= pair[0]), (1, "")
    )
    return f"{value / size:,.10g}{suffix}"


def picture(kind: str, series: Series, places: list[Any], names: tuple[str, ...], *theme: str) -> str:
    paper, ink, faint, first = theme
    style: Any = {"axes.prop_cycle": f"cycler(color={[first, *COLOURS]})", "text.parse_math": False}
    style |= dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), ink)
    style |= {
        "figure.facecolor": paper,
        "axes.facecolor": paper,
        "axes.edgecolor": faint,
        "grid.color": faint,
    }
    with matplotlib.rc_context(style):
        figure = Figure(figsize=(7.2, 4.2), dpi=120, layout=ConstrainedLayoutEngine(h_pad=0.1, w_pad=0.1))
        axes = figure.add_subplot(xlabel=label(names[1], 70), ylabel=label(names[2], 45), axisbelow=True)
        axes.set_title(shorten(names[0], 70, placeholder="…"), loc="left", fontweight="bold")
        axes.spines[["top", "right"]].set_visible(False)
        drawn = {"bar": bars, "histogram": histogram}.get(kind, points)(axes, series, places)
        if len(series) > 1:
            keys = [label(name, 28) for name in series]
            across = 4 if max(map(len, keys)) < 16 else 2
            figure.legend(drawn, keys, loc="outside lower center", ncols=across, frameon=False)
        figure.savefig(file := io.BytesIO(), format="png", pil_kwargs={"compress_level": 0})
    # A palette makes the file a third of the size, and it is stored in the conversation's log.
    pixels = (
        Image.open(file).convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    )
    pixels.save(small := io.BytesIO(), "png")
    return f"data:image/png;base64,{base64.b64encode(small.getvalue()).decode()}"


def measured(axis: Any) -> None:
    axis.set_major_formatter(figures)
    axis.grid(True)


def labels_of(places: list[Any]) -> list[str]:
    if all(isinstance(p, datetime.date) and p.day == 1 and len(plain(p)) == 10 for p in places):
        return [f"{p:%Y}" if all(q.month == 1 for q in places) else f"{p:%b %Y}" for p in places]
    return [label(place) for place in places]


def along(axes: Any, labels: list[str]) -> None:
    """Only as many labels as fit side by side."""
    step = math.ceil(len(labels) * (max(map(len, labels)) + 2) / 80)
    axes.set_xticks(range(0, len(labels), step), labels[::step])


def bars(axes: Any, series: Series, places: list[Any]) -> list[Any]:
    timely = all(isinstance(p, datetime.date) or re.fullmatch(r"\d{4}(-\d\d)?", str(p)) for p in places)
    places = sorted(places) if timely else places
    labels, width, drawn = labels_of(places), 0.8 / len(series), []
    upright = timely or len(labels) * (max(map(len, labels)) + 2) <= 80
    for n, values in enumerate(series.values()):
        at = [places.index(x) - 0.4 + width * (n + 0.5) for x, _ in values]
        drawn.append((axes.bar if upright else axes.barh)(at, [y for _, y in values], width))
    if upright:
        along(axes, labels)
    else:
        axes.figure.set_figheight(min(max(4.2, 1.2 + len(places) * (0.14 + 0.07 * len(series))), 14))
        axes.set(xlabel=axes.get_ylabel(), ylabel="", ylim=(len(places) - 0.4, -0.6))
        axes.set_yticks(range(len(places)), labels)
        axes.locator_params("x", nbins=5)
    measured(axes.yaxis if upright else axes.xaxis)
    return drawn


def points(axes: Any, series: Series, places: list[Any]) -> list[Any]:
    """A line through `places`, or without them a scatter."""
    xs = list(dict.fromkeys(x for values in series.values() for x, _ in values))
    dated, numeric, drawn = isinstance(xs[0], datetime.date), is_number(xs[0]), []
    if not (dated or numeric) and all(re.match(r"\d{4}-", str(x)) for x in xs):
        xs.sort()
    at = {x: dates.date2num(x) if dated else float(x) if numeric else n for n, x in enumerate(xs)}
    for values in series.values():
        look = {"marker": "o" * (len(values) < 40), "markersize": 4}
        dots = {"linestyle": "", "marker": "o", "markersize": 5 if len(values) < 500 else 2, "alpha": 0.7}
        drawn += axes.plot(
            *zip(*sorted((at[x], y) for x, y in values), strict=True), **look if places else dots
        )
    if dated and len(xs) <= 24 and all(x.day == 1 for x in xs) and len({*labels_of(xs)}) == len(xs):
        marked = sorted(xs)[:: math.ceil(len(xs) / 7)]
        axes.set_xticks(
            [at[x] for x in marked], [dict(zip(xs, labels_of(xs), strict=True))[x] for x in marked]
        )
    elif dated:
        axes.xaxis.set_major_locator(locator := dates.AutoDateLocator(minticks=3, maxticks=9))
        axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
    elif numeric:
        whole = all(isinstance(x, int) for x in xs)
        axes.xaxis.set_major_locator(ticker.MaxNLocator(7, integer=whole, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter("{x:.0f}" if whole and 1500 < min(xs) <= max(xs) < 2200 else figures)
    else:
        along(axes, labels_of(xs))
    measured(axes.yaxis)
    return drawn


def histogram(axes: Any, series: Series, places: list[Any]) -> list[Any]:
    values = np.array([y for each in series.values() for _, y in each])
    low, high = values.min(), values.max()
    if high - low <= 40 and (values == values.round()).all():
        edges: Any = np.arange(low - 0.5, high + 1)
    else:
        edges = ticker.MaxNLocator(min(40, 10 + int(len(values) ** 0.5)), steps=[1, 2, 5, 10]).tick_values(
            low, high
        )
    axes.hist(values, edges, edgecolor=axes.get_facecolor())
    axes.xaxis.set_major_formatter(figures)
    axes.locator_params("y", integer=True)
    measured(axes.yaxis)
    return []
