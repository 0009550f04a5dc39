"""plot: a small picture for people, and a description for the model."""

import base64
import io
import math
import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import mpmath as mp
import numpy as np
import sympy as sp
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from .checking.numbers import function_of, is_real, value_of
from .checking.roots import Curve
from .limits import Refusal
from .reading.building import Builder, Expr
from .reading.parser import parse
from .reading.problem import read_value, read_variables
from .reading.text import clean
from .reading.tree import Node, as_text

MOST_CURVES = 6
STEPS = 800
# Told apart with any kind of colour vision (Okabe and Ito's palette).
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")

Points = list[tuple[float, float]]


def draw(expressions: str, variable: str, lower: str, upper: str) -> dict[str, Any]:
    declared = read_variables(variable)
    text = re.sub(
        r"(?:^|(?<=[,;\[])) ?(?:y\d?|[A-Za-z]\(\w+\)) ?=(?!=)", "", clean(re.sub("['\"]", "", expressions))
    )
    items = parse(text.replace(" and ", ", ") if "<" not in text else text, declared)
    nodes = items[0].args if len(items) == 1 and items[0].kind in ("list", "tuple") else items
    curves = [Builder().build(node) for node in nodes]
    names = sorted({name for node in nodes for name in node.names}) or list(declared[:1]) or ["x"]
    if len(nodes) > MOST_CURVES:
        raise Refusal(f"A plot holds up to {MOST_CURVES} functions. Draw the rest in another.")
    if len(names) > 1 or not all(isinstance(curve, sp.Expr) and not curve.is_Matrix for curve in curves):
        raise Refusal(
            "Give functions of one variable, such as sin(x), x^2. Put numbers in place of other letters."
        )
    start, end = bound(lower or "-10"), bound(upper or "10")
    if not (start < end and math.isfinite(end - start)):
        raise Refusal("lower and upper must be finite numbers, with lower the smaller, such as -5 and 5.")
    traces = {
        label(node): trace(curve, sp.Symbol(names[0]), start, end)
        for node, curve in zip(nodes, curves, strict=True)
    }
    if not any(math.isfinite(y) for points, _, _ in traces.values() for _, y in points):
        raise Refusal(f"There are no real values from {start:g} to {end:g}. Choose another range.")
    image = picture(traces, names[0], start, end)
    lines = (describe(name, names[0], *found) for name, found in traces.items())
    return {
        "description": f"The user sees a plot for {names[0]} from {start:g} to {end:g}. {' '.join(lines)}",
        "_display": {"image": "data:image/png;base64," + base64.b64encode(image).decode()},
    }


def label(node: Node) -> str:
    text = as_text(node).replace("**", "^")
    return text if len(text) <= 60 else text[:59] + "…"


def bound(text: str) -> float:
    node = read_value(text, set())
    value = Builder().build(node) if node else sp.nan
    return real(value_of(value)) if value.is_number else math.nan


def real(value: Any) -> float:
    return float(mp.re(value)) if is_real(value) and abs(value) < 1e300 else math.nan


def trace(curve: Expr, x: Expr, start: float, end: float) -> tuple[Points, list[float], list[float]]:
    """The points of a curve, with a gap at each break; then its poles, and its jumps."""
    f = function_of(curve, x)
    # Sampling a little off the round numbers keeps a pole between two points, where it can be found.
    places = [start, *(start + (end - start) * (step + 0.382) / STEPS for step in range(STEPS)), end]
    samples = [(place, real(f(place))) for place in places]
    rises = [abs(b[1] - a[1]) for a, b in pairwise(samples)]
    points = samples[:1]
    poles: list[float] = []
    jumps: list[float] = []
    for index, (a, b) in enumerate(pairwise(samples)):
        around = [rise for rise in rises[max(0, index - 3) : index + 4] if math.isfinite(rise)]
        turns = index > 0 and (a[1] - samples[index - 1][1]) * (b[1] - a[1]) < 0
        turns |= index + 2 < len(samples) and (samples[index + 2][1] - b[1]) * (b[1] - a[1]) < 0
        if math.isfinite(rises[index]) and (rises[index] > 3 * min(around) or turns):
            place, left, right = close_in(f, a[0], b[0], lambda left, _, right: abs(left) > abs(right))
            is_pole = max(abs(left), abs(right)) > 1e4 * (abs(a[1]) + abs(b[1]))
            if not is_pole:  # a continuous curve flattens out at its steepest place, and a jump does not
                place, left, right = close_in(f, a[0], b[0], lambda p, q, r: abs(q - p) > abs(r - q))
            if is_pole or abs(right - left) > max(rises[index] / 4, abs(left) * 1e-9):
                (poles if is_pole else jumps).append(place)
                points.append((place, math.nan))
        elif math.isnan(a[1]) != math.isnan(b[1]):
            points += edge(f, a, b, 5 * max(around, default=0))
        points.append(b)
    return points, poles, jumps


def edge(f: Curve, a: tuple[float, float], b: tuple[float, float], reach: float) -> Points:
    """Where a curve such as sqrt(x) ends, unless it runs away there as log(x) does."""
    place, left, right = close_in(f, a[0], b[0], lambda p, q, _: math.isnan(p) != math.isnan(q))
    last, nearest = (right, b[1]) if math.isnan(left) else (left, a[1])
    return [(place, last)] if abs(last - nearest) < reach else []


def close_in(f: Curve, a: float, b: float, goes_left: Callable[..., bool]) -> tuple[float, float, float]:
    """Halve an interval many times. Returns where it ends up, and the values on either side."""
    left, right = real(f(a)), real(f(b))
    for _ in range(24):
        middle = (a + b) / 2
        if goes_left(left, value := real(f(middle)), right):
            b, right = middle, value
        else:
            a, left = middle, value
    return (a + b) / 2, left, right


def picture(
    traces: dict[str, tuple[Points, list[float], list[float]]], variable: str, start: float, end: float
) -> bytes:
    figure = Figure(figsize=(7.2, 4.2), dpi=100, layout="constrained", facecolor="white")
    axes = figure.add_subplot(xlabel=variable, xlim=(start, end))
    heights: list[float] = []
    for colour, (name, (points, poles, _)) in zip(COLOURS, traces.items(), strict=False):
        axes.plot(*zip(*points, strict=True), color=colour, linewidth=2, label=name)
        for pole in poles[:40]:
            axes.axvline(pole, color=colour, linewidth=0.8, linestyle=":")
        if finite := [y for _, y in points if math.isfinite(y)]:
            heights += list(np.percentile(finite, (4, 96) if poles else (0, 100)))
    margin = (max(heights) - min(heights)) * 0.08 or abs(heights[0]) / 2 or 1
    axes.set_ylim(min(heights) - margin, max(heights) + margin)
    axes.axhline(0, color="#777777", linewidth=0.8, zorder=1)
    axes.axvline(0, color="#777777", linewidth=0.8, zorder=1)
    axes.grid(color="#e6e6e6")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=3 if max(map(len, traces)) < 22 else 1, frameon=False)
    canvas, file = FigureCanvasAgg(figure), io.BytesIO()
    canvas.draw()
    # A palette makes the file a third of the size, and it is stored in the conversation's log.
    pixels = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    pixels.quantize(200, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
        file, "png", optimize=True
    )
    return file.getvalue()


def describe(name: str, variable: str, points: Points, poles: list[float], jumps: list[float]) -> str:
    finite = [(x, y) for x, y in points if math.isfinite(y)]
    if not finite:
        return f"{name} has no real values there."
    (low_at, low), (high_at, high) = (pick(finite, key=lambda point: point[1]) for pick in (min, max))
    span = points[-1][0] - points[0][0]
    zeros = [a - p * (b - a) / (q - p) for (a, p), (b, q) in pairwise(points) if p * q < 0]

    def places(values: list[float]) -> str:
        shown = dict.fromkeys(f"{round(x, 3 - math.floor(math.log10(span))) + 0:g}" for x in values)
        return f"near {variable} = {', '.join(list(shown)[:8])}{' and more' if len(shown) > 8 else ''}"

    facts = [f"has poles {places(poles)}"] if poles else []
    facts = facts or [f"runs from about {low:.3g} ({places([low_at])}) to {high:.3g} ({places([high_at])})"]
    facts += [f"jumps {places(jumps)}"] if jumps else []
    facts += [f"crosses zero {places(zeros)}"] if zeros else []
    if len(points) - len(finite) > len(poles) + len(jumps) + 2:
        facts.append("has no real value in part of the range")
    return f"{name} {'; '.join(facts)}."
