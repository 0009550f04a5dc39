"""Draws a bar, line or scatter chart, or a histogram, with matplotlib."""

import base64
import datetime
import io
import math
import re
from decimal import Decimal
from textwrap import shorten
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib import dates, ticker
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from PIL import Image

from .json_values import to_json_value

Axes = Any  # matplotlib's own annotations reject several calls that it documents
Artists = list[Any]  # one for each series, for the legend

WIDTH_INCHES = 7.2
HEIGHT_INCHES = 4.2
MAX_HEIGHT_INCHES = 14
AXIS_WIDTH_CHARS = 80  # how many characters of labels fit side by side
BAR_GROUP_WIDTH = 0.8  # of the distance from one label to the next
MAX_BINS = 40
ROUND_STEPS = [1, 2, 5, 10]
LARGE_NUMBER_SUFFIXES = ((1e12, "T"), (1e9, "B"), (1e6, "M"))
YEAR_OR_MONTH_PATTERN = re.compile(r"\d{4}(-\d\d)?")  # 2025 or 2025-03
# These can be told apart with any kind of colour vision (after Okabe and Ito). A theme adds its own blue.
SERIES_COLOURS = ["#D55E00", "#009E73", "#CC79A7", "#E69F00", "#8E7CE0", "#8C8C8C", "#B8AD1F"]


class ChartTheme(NamedTuple):
    background: str
    text: str
    grid: str
    first_series: str


LIGHT_THEME = ChartTheme(background="#ffffff", text="#24292f", grid="#e6e6e6", first_series="#0072B2")
DARK_THEME = ChartTheme(background="#18181b", text="#e4e4e7", grid="#36363c", first_series="#56B4E9")


class ChartPoint(NamedTuple):
    x: Any
    y: float


class ChartData(NamedTuple):
    kind: str
    title: str
    x_label: str
    y_label: str
    series: dict[str, list[ChartPoint]]
    x_values: list[Any]  # each once, in the order of the rows


def render_chart(chart: ChartData, theme: ChartTheme) -> str:
    """The chart as a PNG, in a data URL."""
    with matplotlib.rc_context(style_settings(theme)):
        layout = ConstrainedLayoutEngine(h_pad=0.1, w_pad=0.1)
        figure = Figure(figsize=(WIDTH_INCHES, HEIGHT_INCHES), dpi=120, layout=layout)
        axes = figure.add_subplot(
            xlabel=format_label(chart.x_label, 70), ylabel=format_label(chart.y_label, 45), axisbelow=True
        )
        axes.set_title(shorten(chart.title, 70, placeholder="…"), loc="left", fontweight="bold")
        axes.spines[["top", "right"]].set_visible(False)

        if chart.kind == "histogram":
            draw_histogram(axes, chart)
        elif chart.kind == "bar":
            add_legend(figure, chart, draw_bars(axes, chart))
        else:
            add_legend(figure, chart, draw_points(axes, chart))
        return to_data_url(figure)


def style_settings(theme: ChartTheme) -> Any:
    return {
        "axes.prop_cycle": f"cycler(color={[theme.first_series, *SERIES_COLOURS]})",
        "text.parse_math": False,  # a label with two dollar signs is not a formula
        "text.color": theme.text,
        "axes.labelcolor": theme.text,
        "xtick.color": theme.text,
        "ytick.color": theme.text,
        "figure.facecolor": theme.background,
        "axes.facecolor": theme.background,
        "axes.edgecolor": theme.grid,
        "grid.color": theme.grid,
    }


def add_legend(figure: Figure, chart: ChartData, artists: Artists) -> None:
    if len(chart.series) > 1:
        names = [format_label(name, 28) for name in chart.series]
        names_per_row = 4 if max(map(len, names)) < 16 else 2
        figure.legend(artists, names, loc="outside lower center", ncols=names_per_row, frameon=False)


def to_data_url(figure: Figure) -> str:
    """The picture is stored in the conversation's log, and a palette makes it a third of the size."""
    full_colour = io.BytesIO()
    figure.savefig(full_colour, format="png", pil_kwargs={"compress_level": 0})
    picture = Image.open(full_colour).convert("RGB")
    with_palette = io.BytesIO()
    picture.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(with_palette, "png")
    return f"data:image/png;base64,{base64.b64encode(with_palette.getvalue()).decode()}"


def draw_bars(axes: Axes, chart: ChartData) -> Artists:
    """Bars stand upright if they follow time or their labels fit side by side. Otherwise they lie flat."""
    follows_time = all(is_date_or_period(x) for x in chart.x_values)
    x_values = sorted(chart.x_values) if follows_time else chart.x_values
    labels = format_labels(x_values)
    is_upright = follows_time or chars_side_by_side(labels) <= AXIS_WIDTH_CHARS

    draw = axes.bar if is_upright else axes.barh
    width = BAR_GROUP_WIDTH / len(chart.series)
    artists = []
    for index, points in enumerate(chart.series.values()):
        offset = width * (index + 0.5) - BAR_GROUP_WIDTH / 2
        positions = [x_values.index(point.x) + offset for point in points]
        artists.append(draw(positions, [point.y for point in points], width))

    if is_upright:
        set_x_labels(axes, labels)
        style_value_axis(axes.yaxis)
    else:
        inches_per_label = 0.14 + 0.07 * len(chart.series)
        height = max(HEIGHT_INCHES, 1.2 + len(labels) * inches_per_label)
        axes.figure.set_figheight(min(height, MAX_HEIGHT_INCHES))
        axes.set(xlabel=axes.get_ylabel(), ylabel="", ylim=(len(labels) - 0.4, -0.6))  # first row on top
        axes.set_yticks(range(len(labels)), labels)
        axes.locator_params("x", nbins=5)
        style_value_axis(axes.xaxis)
    return artists


def draw_points(axes: Axes, chart: ChartData) -> Artists:
    """Draw a line chart or a scatter chart."""
    all_points = [point for points in chart.series.values() for point in points]
    x_values = list(dict.fromkeys(point.x for point in all_points))
    positions = x_positions(x_values)

    artists = []
    for points in chart.series.values():
        xs, ys = zip(*sorted((positions[point.x], point.y) for point in points), strict=True)
        if chart.kind == "line":
            artists += axes.plot(xs, ys, marker="o" if len(points) < 40 else "", markersize=4)
        else:
            size = 5 if len(points) < 500 else 2
            artists += axes.plot(xs, ys, linestyle="", marker="o", markersize=size, alpha=0.7)

    if isinstance(x_values[0], datetime.date):
        style_date_axis(axes, x_values)
    elif is_number(x_values[0]):
        style_number_axis(axes, x_values)
    else:
        set_x_labels(axes, format_labels(list(positions)))
    style_value_axis(axes.yaxis)
    return artists


def x_positions(x_values: list[Any]) -> dict[Any, float]:
    """Where each value stands along the x axis. Labels keep their order, unless they start with a year."""
    if isinstance(x_values[0], datetime.date):
        return {x: float(dates.date2num(x)) for x in x_values}
    if is_number(x_values[0]):
        return {x: float(x) for x in x_values}
    if all(re.match(r"\d{4}-", str(x)) for x in x_values):
        x_values = sorted(x_values)
    return {x: index for index, x in enumerate(x_values)}


def draw_histogram(axes: Axes, chart: ChartData) -> None:
    values = np.array([point.y for points in chart.series.values() for point in points])
    lowest, highest = values.min(), values.max()
    edges: Any
    if highest - lowest <= MAX_BINS and (values == values.round()).all():
        edges = np.arange(lowest - 0.5, highest + 1)  # one bin for each whole number
    else:
        bin_count = min(MAX_BINS, 10 + math.isqrt(len(values)))
        edges = ticker.MaxNLocator(bin_count, steps=ROUND_STEPS).tick_values(lowest, highest)
    axes.hist(values, edges, edgecolor=axes.get_facecolor())
    axes.xaxis.set_major_formatter(format_tick)
    axes.locator_params("y", integer=True)
    style_value_axis(axes.yaxis)


def style_date_axis(axes: Axes, days: list[Any]) -> None:
    """Up to two years of months get ticks at the points themselves. matplotlib places the others."""
    if len(days) <= 24 and all(day.day == 1 for day in days):
        days = sorted(days)
        labels = format_labels(days)
        if len(set(labels)) == len(labels):
            step = math.ceil(len(days) / 7)
            axes.set_xticks(dates.date2num(days[::step]), labels[::step])
            return
    locator = dates.AutoDateLocator(minticks=3, maxticks=9)
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))


def style_number_axis(axes: Axes, numbers: list[Any]) -> None:
    are_whole = all(isinstance(number, int) for number in numbers)
    are_years = are_whole and min(numbers) > 1500 and max(numbers) < 2200
    axes.xaxis.set_major_locator(ticker.MaxNLocator(7, integer=are_whole, steps=ROUND_STEPS))
    axes.xaxis.set_major_formatter("{x:.0f}" if are_years else format_tick)


def style_value_axis(axis: Any) -> None:
    axis.set_major_formatter(format_tick)
    axis.grid(True)


def set_x_labels(axes: Axes, labels: list[str]) -> None:
    """Show only as many of the labels as fit side by side."""
    step = math.ceil(chars_side_by_side(labels) / AXIS_WIDTH_CHARS)
    axes.set_xticks(range(0, len(labels), step), labels[::step])


def chars_side_by_side(labels: list[str]) -> int:
    return len(labels) * (max(map(len, labels)) + 2)


def format_labels(values: list[Any]) -> list[str]:
    """Dates that all start a month are shown as months, and those that all start a year as years."""
    if not all(is_start_of_month(value) for value in values):
        return [format_label(value) for value in values]
    date_format = "%Y" if all(value.month == 1 for value in values) else "%b %Y"
    return [value.strftime(date_format) for value in values]


def format_label(value: Any, max_chars: int = 36) -> str:
    text = "(empty)" if value is None else " ".join(str(to_json_value(value)).split())
    return text if len(text) <= max_chars else f"{text[: max_chars - 1]}…"


def format_tick(value: float, _position: object = None) -> str:
    for size, suffix in LARGE_NUMBER_SUFFIXES:
        if abs(value) >= size:
            return f"{value / size:,.10g}{suffix}"
    return f"{value:,.10g}"


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def is_date_or_period(value: Any) -> bool:
    return isinstance(value, datetime.date) or bool(YEAR_OR_MONTH_PATTERN.fullmatch(str(value)))


def is_start_of_month(value: Any) -> bool:
    if isinstance(value, datetime.datetime) and value.time() != datetime.time():
        return False
    return isinstance(value, datetime.date) and value.day == 1
