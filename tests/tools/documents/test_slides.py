"""Reading PowerPoint files."""

import datetime

import pytest
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from glassloop.tools import Files
from glassloop.tools.documents.description import describe_reading


def test_slides_come_with_their_notes(tmp_path, lines):
    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.notes_slide.notes_text_frame.text = "Plan", "Say it slowly"
    deck.save(tmp_path / "a.pptx")
    assert lines("a.pptx") == ["[Slide 1]", "Plan", "[Speaker's notes: Say it slowly]"]


def test_the_symbol_font_keeps_its_meaning(tmp_path, lines):
    deck = Presentation()
    paragraph = deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text_frame.paragraphs[0]
    for text, font in [("50 ", "Arial"), ("m", "Symbol"), ("g ", "Arial"), ("\uf0fc", "Wingdings")]:
        run = paragraph.add_run()
        run.text, run.font.name = text, font
    deck.save(tmp_path / "a.pptx")
    assert lines("a.pptx")[1] == "50 µg ✓"


@pytest.mark.parametrize(
    ("cell_format", "axis_format", "kind", "figure"),
    [
        ("0.0%", None, XL_CHART_TYPE.LINE, "12.5%"),
        ("General", "0%", XL_CHART_TYPE.LINE, "12.5%"),
        ("General", "0%", XL_CHART_TYPE.COLUMN_STACKED_100, "0.125"),  # this axis shows shares of the total
    ],
)
def test_a_charts_values_keep_their_format(tmp_path, lines, cell_format, axis_format, kind, figure):
    data = CategoryChartData(number_format=cell_format)
    data.categories = [datetime.date(2026, 3, 31)]
    data.add_series("Margin", [0.125])
    deck = Presentation()
    chart = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_chart(kind, 0, 0, 900, 900, data).chart
    if axis_format:
        chart.value_axis.tick_labels.number_format = axis_format
    deck.save(tmp_path / "a.pptx")
    assert lines("a.pptx")[-1] == f"Margin,2026-03-31: {figure}"


def test_a_slides_title_is_its_sources_title(tmp_path):
    deck = Presentation()
    deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = "Truro branch"
    deck.save(tmp_path / "a.pptx")
    source = describe_reading(Files(tmp_path).read_file("a.pptx"))["sources"][0]
    assert (source["name"], source["title"]) == ("a.pptx, slide 1", "Truro branch")
