"""Makes the pictures of a chart with matplotlib: the theme, the title, the legend and the PNG."""

import base64
import io
import math
import os
import warnings
from functools import cache
from typing import Any, NamedTuple

import matplotlib
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from noto_cjk_sans_otc import FONT_PATH
from PIL import Image

from .bars import draw_bars
from .chart import Artists, ChartPlan
from .labels import display_width, wrap
from .pie import draw_pie
from .points import AXIS_LABEL_CHARS, draw_histogram, draw_points
from .roles import BAR_KINDS

# Text of this size, on a picture of this width, is still 10 pixels high on a phone that is 390 wide.
FONT_POINTS = 11
WIDTH_INCHES = 5
HEIGHT_INCHES = 3.6
DOTS_PER_INCH = 220
TITLE_CHARS = 38
TITLE_LINE_INCHES = 0.22
LEGEND_CHARS = 50
LEGEND_MARK_CHARS = 5  # the room that a name's colour and spacing take
LEGEND_LINE_INCHES = 0.22
# These can be told apart with any kind of colour vision (after Okabe and Ito). A theme adds its own blue.
SERIES_COLOURS = ["#D55E00", "#009E73", "#CC79A7", "#E69F00", "#8E7CE0", "#8C8C8C", "#B8AD1F"]
# Both come with their packages, so a chart looks the same whichever fonts the machine has.
FONT_FAMILIES = ["DejaVu Sans", "Noto Sans CJK JP"]


class ChartTheme(NamedTuple):
    background: str
    text: str
    grid: str
    first_series: str


LIGHT_THEME = ChartTheme(background="#ffffff", text="#24292f", grid="#e6e6e6", first_series="#0072B2")
DARK_THEME = ChartTheme(background="#18181b", text="#e4e4e7", grid="#36363c", first_series="#56B4E9")


def draw_pictures(plan: ChartPlan) -> dict[str, str]:
    """PNGs for a light and a dark page, as data URLs, with their alt text and any warning for the user."""
    register_font()
    with warnings.catch_warnings(record=True, action="always") as caught:
        light, dark = (to_data_url(plan, theme) for theme in (LIGHT_THEME, DARK_THEME))
    alt = f"A {plan.kind.replace('_', ' ')} chart: {plan.title}"
    pictures = {"image": light, "dark": dark, "alt": alt, "name": plan.title}
    if any("missing from font" in str(warning.message) for warning in caught or []):
        pictures["warning"] = "The chart's fonts lack some characters of its labels, which show as boxes."
    return pictures


@cache
def register_font() -> None:
    # A worker starts with this set, so that importing matplotlib scans no system fonts. If it stayed set,
    # matplotlib would use only its own fonts, and not this one.
    os.environ.pop("MPL_IGNORE_SYSTEM_FONTS", None)
    font_manager.fontManager.addfont(str(FONT_PATH))


def to_data_url(plan: ChartPlan, theme: ChartTheme) -> str:
    """The picture is stored in the conversation's log, and a palette makes it a third of the size."""
    full_colour = io.BytesIO()
    with matplotlib.rc_context(style_settings(theme)):
        make_figure(plan).savefig(full_colour, format="png", pil_kwargs={"compress_level": 0})
    picture = Image.open(full_colour).convert("RGB")
    with_palette = io.BytesIO()
    picture.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(with_palette, "png")
    return f"data:image/png;base64,{base64.b64encode(with_palette.getvalue()).decode()}"


def style_settings(theme: ChartTheme) -> Any:
    return {
        "axes.prop_cycle": f"cycler(color={[theme.first_series, *SERIES_COLOURS]})",
        "font.family": FONT_FAMILIES,
        "font.size": FONT_POINTS,
        "text.parse_math": False,  # a label with two dollar signs is not a formula
        "text.color": theme.text,
        "axes.labelcolor": theme.text,
        "xtick.color": theme.text,
        "ytick.color": theme.text,
        "figure.facecolor": theme.background,
        "axes.facecolor": theme.background,
        "axes.edgecolor": theme.grid,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "grid.color": theme.grid,
    }


def make_figure(plan: ChartPlan) -> Figure:
    layout = ConstrainedLayoutEngine(h_pad=0.08, w_pad=0.08)
    figure = Figure(figsize=(WIDTH_INCHES, HEIGHT_INCHES), dpi=DOTS_PER_INCH, layout=layout)
    axes = figure.add_subplot(
        xlabel=wrap(plan.x_label, AXIS_LABEL_CHARS),
        ylabel=wrap(plan.y_label, AXIS_LABEL_CHARS),
        axisbelow=True,
    )
    if plan.kind == "histogram":
        draw_histogram(axes, plan)
    elif plan.kind == "pie":
        add_legend(figure, *draw_pie(axes, plan))
    else:
        artists = draw_bars(axes, plan) if plan.kind in BAR_KINDS else draw_points(axes, plan)
        if len(artists) > 1:
            add_legend(figure, artists, series_names(figure, plan))

    title = wrap(plan.title, TITLE_CHARS, max_lines=3)
    figure.suptitle(title, x=0.02, horizontalalignment="left", fontsize=FONT_POINTS + 3)
    figure.set_figheight(figure.get_figheight() + title.count("\n") * TITLE_LINE_INCHES)
    return figure


def series_names(figure: Figure, plan: ChartPlan) -> list[str]:
    side = "top" if figure.axes[-1].xaxis.get_label_position() == "top" else "right"
    return [*plan.series, *(f"{name} ({side} axis)" for name in plan.second_series)]


def add_legend(figure: Figure, artists: Artists, names: list[str]) -> None:
    """The picture grows by the legend's height, so that the chart itself keeps its room."""
    widest = max(display_width(name) for name in names)
    column_count = max(1, LEGEND_CHARS // (widest + LEGEND_MARK_CHARS))
    names = [wrap(name, LEGEND_CHARS - LEGEND_MARK_CHARS) for name in names]
    legend = figure.legend(
        artists,
        ["name"] * len(names),
        loc="outside lower center",
        ncols=column_count,
        frameon=False,
        handlelength=1.2,
        handletextpad=0.4,
        columnspacing=1,
    )
    # The names are set afterwards, since some versions of matplotlib leave out one that starts with "_".
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)
    line_count = sum(len(name.split("\n")) for name in names)
    figure.set_figheight(figure.get_figheight() + math.ceil(line_count / column_count) * LEGEND_LINE_INCHES)
