"""The labels of any kind of chart keep their arrangement, and a table that resembles one stays a table."""

import io

import pytest
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from reportlab.pdfgen.canvas import Canvas

NOTE = "[Layout not understood: the lines below are arranged as on the page.]"
YEARS = ["2020", "2021", "2022", "2023"]
REGIONS = ["North", "South", "East"]
GRID = [[3, 10, 17, 24], [31, 38, 45, 52], [59, 66, 73, 80]]


@pytest.fixture
def chart_lines(read):
    def read_lines(draw):
        figure = Figure(figsize=(8, 8))
        figure.text(0.1, 0.9, "This sentence stands above the chart, and is not one of its labels.")
        draw(figure.add_axes((0.2, 0.45, 0.6, 0.3)))
        data = io.BytesIO()
        figure.savefig(data, format="pdf")
        return read(data.getvalue(), "chart.pdf")["text"].split("\n")[2:]

    return read_lines


def scatter(axes):
    for values in ([40, 40.2, 40, 40.1], [20, 20, 20.2, 20]):
        axes.scatter(YEARS, values)
        for year, value in zip(YEARS, values, strict=True):
            axes.text(year, value + 1, value)
    axes.set_ylim(0, 50)


def two_axes(axes):
    axes.scatter(YEARS, [10, 22, 31, 40])
    axes.twinx().set_ylim(0, 5)
    axes.set_ylim(0, 50)


def area(axes):
    axes.stackplot(YEARS, [10] * 4, [20] * 4)
    for year in YEARS:
        axes.text(year, 10, "10")
        axes.text(year, 20, "20")


def lollipops(axes):
    axes.hlines(REGIONS, 0, [30, 20, 10])
    for region, value in zip(REGIONS, [30, 20, 10], strict=True):
        axes.text(value, region, value)


def waterfall(axes):
    axes.axis("off")
    for place, (bottom, change) in enumerate([(0, 100), (100, 8), (108, -6), (102, 7)]):
        axes.bar(place, change, bottom=bottom)
        axes.text(place, 112, change)
        axes.text(place, 120, f"{change / 2}%")


def funnel(axes):
    axes.axis("off")
    for place, value in enumerate([120, 300, 600, 1000]):
        axes.barh(place, value, left=-value / 2, color="grey")
        axes.text(0, place, value)
        axes.text(520, place, f"{value / 10}%")


def tree_map(axes):
    axes.axis("off")
    tiles = [(0, 0, 0.5, 1), (0.5, 0.4, 0.3, 0.6), (0.8, 0.4, 0.2, 0.6), (0.5, 0, 0.5, 0.4)]
    for number, (x, y, width, height) in enumerate(tiles):
        axes.add_patch(Rectangle((x, y), width, height, color=f"C{number}"))
        axes.text(x + 0.02, y + height - 0.15, f"Shop\n{width * height:.0%}")


def shallow_lines(axes):
    axes.axis("off")
    axes.set_ylim(0, 40)
    for level in (10, 13, 16):
        axes.plot(YEARS, [level, level + 0.4, level, level + 0.4])
        for year in YEARS:
            axes.text(year, level + 0.5, level)


def labels_on_a_picture(axes):
    axes.axis("off")
    axes.imshow(GRID, aspect="auto")
    for y, texts in [(1, ["North", "44%", "13%"]), (1.2, ["South", "28%", "15%"])]:
        for x, text in enumerate(texts):
            axes.text(x, y, text)


@pytest.mark.parametrize(
    "draw",
    [scatter, two_axes, area, lollipops, waterfall, funnel, tree_map, shallow_lines, labels_on_a_picture],
)
def test_the_labels_of_a_chart_keep_their_arrangement(chart_lines, draw):
    lines = [line for line in chart_lines(draw) if line != "[Picture, not read]"]
    assert lines[0] == NOTE and not any("|" in line for line in lines)


@pytest.mark.parametrize("method", ["imshow", "pcolormesh"])
def test_a_heat_map_is_a_table(chart_lines, method):
    def draw(axes):
        if method == "imshow":
            axes.imshow(GRID)
        else:
            axes.pcolormesh(range(4), range(3), GRID)
        axes.set(aspect="auto", position=(0.2, 0.6, 0.6, 0.15), ylim=(2.5, -0.5))
        axes.xaxis.tick_top()
        axes.set_xticks(range(4), YEARS)
        axes.set_yticks(range(3), REGIONS)
        for y, row in enumerate(GRID):
            for x, value in enumerate(row):
                axes.text(x, y, value, ha="center", va="center")

    assert chart_lines(draw)[:2] == ["| 2020 | 2021 | 2022 | 2023", "North | 3 | 10 | 17 | 24"]


def test_a_tick_of_an_axis_does_not_strike_out_a_label(chart_lines):
    def draw(axes):
        axes.set(xlim=(0, 1), ylim=(0, 50))
        axes.text(0, 20, "7", ha="right", va="center")

    assert "struck out" not in "".join(chart_lines(draw))


def test_a_column_that_counts_down_in_even_steps_is_not_an_axis(drawn_lines):
    rows = [["Load", "Cost"], ["100%", "52"], ["90%", "47"], ["80%", "45"], ["70%", "38"]]
    page = [
        (x, 200 + 15 * n, text) for n, row in enumerate(rows) for x, text in zip((40, 200), row, strict=True)
    ]
    assert drawn_lines(page) == [" | ".join(row) for row in rows]


def test_a_background_that_is_pieced_together_is_not_a_tree_map(read):
    canvas = Canvas(None)
    canvas.setFillGray(0.9)
    for sides in [(190, 600, 100, 80), (290, 630, 100, 50), (290, 600, 100, 30)]:
        canvas.rect(*sides, fill=1, stroke=0)
    canvas.setFillGray(0)
    for y, texts in [(660, ["North", "44%", "13%"]), (644, ["South", "28%", "15%"])]:
        for x, text in zip([105, 205, 305], texts, strict=True):
            canvas.drawString(x, y, text)
    assert read(canvas.getpdfdata(), "a.pdf")["text"].endswith("North | 44% | 13%\nSouth | 28% | 15%")
