"""Lines, drawn as a small PNG."""

import io

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from .curves import finite
from .graphs import Line

# Told apart with any kind of colour vision (Okabe and Ito's palette).
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")


def picture(lines: list[Line], variable: str) -> bytes:
    figure = Figure(figsize=(7.2, 4.2), dpi=100, layout="constrained", facecolor="white")
    axes = figure.add_subplot(xlabel=variable)
    widths: list[float] = []
    heights: list[float] = []
    for colour, line in zip(COLOURS, lines, strict=False):
        style = "o" if line.kind == "dots" else "-"
        axes.plot(*np.reshape(line.points, (-1, 2)).T, style, color=colour, linewidth=2, label=line.name)
        for pole in line.poles[:40]:
            axes.axvline(pole, color=colour, linewidth=0.8, linestyle=":")
        if seen := finite(line.points):
            widths += [x for x, _ in (line.points if line.kind == "graph" else seen)]
            heights += list(np.percentile([y for _, y in seen], (4, 96) if line.poles else (0, 100)))
    kinds = {line.kind for line in lines}
    across, up = padded(widths, 0 if kinds == {"graph"} else 0.08), padded(heights, 0.08)
    axes.set(xlim=across, ylim=up)
    if "curve" in kinds and 1 / 4 < np.ptp(across) / np.ptp(up) < 4:
        axes.set_aspect("equal")  # a circle is round
    axes.axhline(0, color="#777777", linewidth=0.8, zorder=1)
    axes.axvline(0, color="#777777", linewidth=0.8, zorder=1)
    axes.grid(color="#e6e6e6")
    axes.spines[["top", "right"]].set_visible(False)
    are_short = all(len(line.name) < 22 for line in lines)
    figure.legend(loc="outside upper center", ncols=3 if are_short else 1, frameon=False)
    canvas, file = FigureCanvasAgg(figure), io.BytesIO()
    canvas.draw()
    # A palette makes the file a third of the size, and it is stored in the conversation's log.
    pixels = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    pixels.quantize(200, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
        file, "png", optimize=True
    )
    return file.getvalue()


def padded(values: list[float], share: float) -> tuple[float, float]:
    low, high = min(values), max(values)
    margin = (high - low) * share if not np.isclose(low, high, 1e-9, 0) else abs(low) / 2 or 1
    return low - margin, high + margin
