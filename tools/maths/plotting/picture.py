"""Draws lines with matplotlib, and saves the figure as a small PNG."""

import io

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from .lines import PlotLine, select_finite

# Okabe and Ito's palette, whose colours can be told apart with any kind of colour vision.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
AXIS_COLOUR = "#777777"
GRID_COLOUR = "#e6e6e6"
MARGIN_SHARE = 0.08
MAX_POLES_MARKED = 40
MAX_SHORT_NAME_LENGTH = 11  # three such names fit side by side in the legend
MAX_EQUAL_SCALE_RATIO = 4  # of width to height, or of height to width
PALETTE_SIZE = 200


def render_png(lines: list[PlotLine], variable: str) -> bytes:
    # The figure is small and its resolution high, so that its text can be read on a phone.
    figure = Figure(figsize=(4.8, 3.4), dpi=180, layout="constrained", facecolor="white")
    axes = figure.add_subplot(xlabel=variable)
    for colour, line in zip(COLOURS, lines, strict=False):
        xs = [point.x for point in line.points]
        ys = [point.y for point in line.points]
        axes.plot(xs, ys, "o" if line.kind == "dots" else "-", color=colour, linewidth=2, label=line.name)
        for pole in line.poles[:MAX_POLES_MARKED]:
            axes.axvline(pole, color=colour, linewidth=0.8, linestyle=":")
    set_limits(axes, lines)
    axes.axhline(0, color=AXIS_COLOUR, linewidth=0.8, zorder=1)
    axes.axvline(0, color=AXIS_COLOUR, linewidth=0.8, zorder=1)
    axes.grid(color=GRID_COLOUR)
    axes.spines[["top", "right"]].set_visible(False)
    are_names_short = all(len(line.name) <= MAX_SHORT_NAME_LENGTH for line in lines)
    figure.legend(loc="outside upper center", ncols=3 if are_names_short else 1, frameon=False)
    return encode_png(figure)


def set_limits(axes: Axes, lines: list[PlotLine]) -> None:
    """Choose the ranges of the two axes so that the lines fit."""
    xs: list[float] = []
    ys: list[float] = []
    for line in lines:
        finite_points = select_finite(line.points)
        if not finite_points:
            continue
        # A graph keeps the whole range that was asked for, even where it has no values.
        xs += [point.x for point in (line.points if line.kind == "graph" else finite_points)]
        # The huge values beside a pole would flatten the rest of the graph.
        percentiles = (4, 96) if line.poles else (0, 100)
        ys += list(np.percentile([point.y for point in finite_points], percentiles))

    kinds = {line.kind for line in lines}
    x_limits = add_margin(xs, 0 if kinds == {"graph"} else MARGIN_SHARE)
    y_limits = add_margin(ys, MARGIN_SHARE)
    axes.set(xlim=x_limits, ylim=y_limits)
    ratio = np.ptp(x_limits) / np.ptp(y_limits)
    if "curve" in kinds and 1 / MAX_EQUAL_SCALE_RATIO < ratio < MAX_EQUAL_SCALE_RATIO:
        axes.set_aspect("equal")  # so that a circle looks round


def add_margin(values: list[float], share: float) -> tuple[float, float]:
    """Return the range of the values, widened on each side by a share of its length."""
    low, high = min(values), max(values)
    margin = (high - low) * share
    if np.isclose(low, high, rtol=1e-9, atol=0):  # a constant has no range of its own
        margin = abs(low) / 2 or 1
    return low - margin, high + margin


def encode_png(figure: Figure) -> bytes:
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    # The picture is stored in the conversation's log, and a palette makes it a third of the size.
    image = image.quantize(PALETTE_SIZE, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    file = io.BytesIO()
    image.save(file, "png", optimize=True)
    return file.getvalue()
