"""Reading an Office chart as a table, with each figure in its number format."""

from collections.abc import Callable
from typing import Any, NamedTuple

from .marks import format_remark
from .number_formats import format_value
from .table import DocumentTable

Xml = Any  # an element of lxml, which ships no types
IS_TRUE = "[@val='1' or @val='true']"
OWN_FORMAT = "numFmt[not(@sourceLinked='1' or @sourceLinked='true')]/@formatCode"


class ChartSource(NamedTuple):
    """What a chart needs from the workbook that it is in."""

    find_formats: Callable[[str], list[str]]  # of each cell of a range such as "Sales!$B$2:$B$9"
    date1904: bool


def chart_table(chart: Xml, source: ChartSource | None = None) -> DocumentTable:
    """A table with a column for each series and a row for each category, as the chart's own sheet has."""
    date1904 = bool(chart.xpath(f"date1904{IS_TRUE}"))
    if source:
        copy_cell_formats(chart, source)
        date1904 = source.date1904
    all_series = list(chart.iter("ser"))
    # A row is known by its category too, since each series of a scatter chart has its own.
    rows: dict[tuple[int, str], list[str]] = {}
    categories: dict[int, str] = {}
    for column, series in enumerate(all_series):
        categories = read_categories(series, date1904) or categories
        figures = read_points(
            series.xpath("val | yVal"), label_format(series) or axis_format(series, 1), date1904
        )
        for index, figure in figures.items():
            cells = rows.setdefault((index, categories.get(index, "")), [""] * len(all_series))
            cells[column] = figure

    keys = sorted(rows, key=lambda key: key[0])
    names = [" ".join(series.findtext("tx//v", "").split()) for series in all_series]
    headings = [["", *names]] if any(names) else []
    labels = [category for _, category in keys]
    return DocumentTable(chart_caption(chart), headings, labels, [rows[key] for key in keys], separator="|")


def chart_caption(chart: Xml) -> str:
    """The chart's title, and those of its axes, which often give the unit."""
    titles = chart.xpath("chart/title | chart/plotArea/*/title")
    texts = ["".join(title.xpath(".//t/text() | .//v/text()")) for title in titles]
    return format_remark("Chart", "; ".join(text for text in texts if text)) or "[Chart]"


def read_categories(series: Xml, date1904: bool) -> dict[int, str]:
    """The name of each category, by its index. One that is in a group is named such as "2025 Q1"."""
    levels = series.xpath("cat//lvl") or series.xpath("cat | xVal")
    if not levels:
        return {}
    categories = read_points(levels[:1], axis_format(series, 0), date1904)
    for level in levels[1:]:
        groups = read_points([level], "", date1904)  # by the index of each group's first category
        group = ""
        for index in sorted(categories):
            group = groups.get(index, group)
            categories[index] = f"{group} {categories[index]}".strip()
    return categories


def copy_cell_formats(chart: Xml, source: ChartSource) -> None:
    """Give each number the format of its cell. Only Excel stores a copy of that format in the chart."""
    for reference in chart.iter("numRef"):
        if reference.findtext("numCache/formatCode", "General").lower() != "general":
            continue
        formats = dict(enumerate(source.find_formats(reference.findtext("f", ""))))
        for point in reference.iter("pt"):
            if code := formats.get(int(point.get("idx", 0))):
                point.set("formatCode", point.get("formatCode", code))


def read_points(sources: list[Xml], chart_format: str, date1904: bool) -> dict[int, str]:
    """The text of each point, by its index.

    A number has the format of its cell or, if that cell has none, the one in which the chart shows it.
    """
    points: dict[int, str] = {}
    for source in sources:
        for point in source.iter("pt"):
            text = point.findtext("v", "")
            if point.getparent().tag in ("numCache", "numLit"):
                code = point.get("formatCode") or point.getparent().findtext("formatCode") or "General"
                if code.lower() == "general":
                    code = chart_format or code
                text = format_number_text(text, code, date1904)
            points[int(point.get("idx", 0))] = " ".join(text.split())
    return points


def format_number_text(text: str, code: str, date1904: bool) -> str:
    try:
        number = float(text)
    except ValueError:  # an error, such as #N/A
        return text
    return format_value(number, code, date1904=date1904)


def label_format(series: Xml) -> str:
    """The format of the series' labels, if they show its values and not their shares of the total."""
    codes = series.xpath(f"(. | ..)/dLbls[showVal{IS_TRUE}][not(showPercent{IS_TRUE})]/{OWN_FORMAT}")
    return str(codes[0]) if codes else ""


def axis_format(series: Xml, position: int) -> str:
    """The format of the series' first or second axis, unless that shows shares or another unit."""
    axis_ids = series.xpath("../axId/@val")
    shows_shares = position == 1 and series.xpath("../grouping[@val='percentStacked']")
    if shows_shares or position >= len(axis_ids):
        return ""
    codes = series.xpath(f"../../*[axId/@val=$id][not(dispUnits)]/{OWN_FORMAT}", id=axis_ids[position])
    return str(codes[0]) if codes else ""
