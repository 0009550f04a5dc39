"""Writing the figures of an Office chart as text, each in its number format."""

from collections.abc import Callable
from typing import Any, NamedTuple

from .marks import format_remark
from .number_formats import format_value
from .table import format_csv_row

Xml = Any  # an element of lxml, which ships no types
IS_TRUE = "[@val='1' or @val='true']"
OWN_FORMAT = "numFmt[not(@sourceLinked='1' or @sourceLinked='true')]/@formatCode"


class ChartSource(NamedTuple):
    """What a chart needs from the workbook that it is in."""

    find_formats: Callable[[str], list[str]]  # of each cell of a range such as "Sales!$B$2:$B$9"
    date1904: bool


def chart_text(chart: Xml, source: ChartSource | None = None) -> str:
    """The chart's title, and then a line for each series, such as "Sales,North: 12,South: 9"."""
    date1904 = bool(chart.xpath(f"date1904{IS_TRUE}"))
    if source:
        copy_cell_formats(chart, source)
        date1904 = source.date1904
    title = "".join(chart.xpath("chart/title//t/text()"))
    lines = [format_remark("Chart", title) or "[Chart]"]
    for series in chart.iter("ser"):
        categories = read_points(series.xpath("cat | xVal"), axis_format(series, 0), date1904)
        figures = read_points(
            series.xpath("val | yVal"), label_format(series) or axis_format(series, 1), date1904
        )
        cells = [series.findtext("tx//v", "")]
        for index, figure in figures.items():
            category = categories.get(index)
            cells.append(f"{category}: {figure}" if category else figure)
        if line := format_csv_row([" ".join(cell.split()) for cell in cells]):
            lines.append(line)
    return "\n".join(lines)


def copy_cell_formats(chart: Xml, source: ChartSource) -> None:
    """Give each number the format of its cell. Only Excel stores a copy of that format in the chart."""
    for reference in chart.iter("numRef"):
        if reference.findtext("numCache/formatCode", "General").lower() != "general":
            continue
        formats = dict(enumerate(source.find_formats(reference.findtext("f", ""))))
        for point in reference.iter("pt"):
            if code := formats.get(int(point.get("idx", 0))):
                point.set("formatCode", point.get("formatCode", code))


def read_points(sources: list[Xml], chart_format: str, date1904: bool) -> dict[str, str]:
    """The text of each point, by its index. Of categories in several levels, the first level is kept.

    A number has the format of its cell or, if that cell has none, the one in which the chart shows it.
    """
    points: dict[str, str] = {}
    for source in sources:
        for point in source.iter("pt"):
            text = point.findtext("v", "")
            if point.getparent().tag in ("numCache", "numLit"):
                code = point.get("formatCode") or point.getparent().findtext("formatCode") or "General"
                if code.lower() == "general":
                    code = chart_format or code
                text = format_number_text(text, code, date1904)
            points.setdefault(point.get("idx"), text)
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
