"""Reading PowerPoint files."""

import datetime

import docx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from fakes.service import call, say
from glassloop.agent import Agent
from glassloop.agent.receipts import evidence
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
    assert lines("a.pptx")[-1] == f"2026-03-31 | {figure}"


def test_a_slides_title_is_its_sources_title(tmp_path):
    deck = Presentation()
    deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = "Truro branch"
    deck.save(tmp_path / "a.pptx")
    source = describe_reading(Files(tmp_path).read_file("a.pptx"))["sources"][0]
    assert (source["name"], source["title"]) == ("a.pptx, slide 1", "Truro branch")


def regions_chart():
    data = CategoryChartData()
    data.categories = ["Q1", "Q2", "Q3"]
    data.add_series("EMEA", [2.6, 2.9, 3.3])
    data.add_series("Americas", [4.4, None, 5.1])
    return data


def save_deck(path, rows=(), data=None):
    """A slide with a grid of text boxes, which are drawn from the last to the first, or with a chart."""
    deck = Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[5]).shapes
    shapes.title.text = "Revenue ($M)" if data else "Key numbers"
    for row, texts in reversed(list(enumerate(rows))):
        for column, text in enumerate(texts):
            shapes.add_textbox(3000 * column, 2000 + 1100 * row, 2900, 1000).text = text
    if data:
        shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 900, 900, data)
    deck.save(path)


def test_a_chart_is_a_table(tmp_path, lines):
    save_deck(tmp_path / "a.pptx", data=regions_chart())
    table = ["[Chart]", "| EMEA | Americas", "Q1 | 2.6 | 4.4", "Q2 | 2.9 |", "Q3 | 3.3 | 5.1"]
    assert lines("a.pptx")[2:] == table
    view = Files(tmp_path).show({"path": "a.pptx"}, [])
    assert view["blocks"][-1]["rows"][:2] == [["", "EMEA", "Americas"], ["Q1", "2.6", "4.4"]]


def test_a_category_is_named_with_its_group(tmp_path, lines):
    data = CategoryChartData()
    for year in ("2024", "2025"):
        group = data.add_category(year)
        group.add_sub_category("H1")
        group.add_sub_category("H2")
    data.add_series("Sales", [1, 2, 3, 4])
    save_deck(tmp_path / "a.pptx", data=data)
    assert lines("a.pptx")[-3:] == ["2024 H2 | 2", "2025 H1 | 3", "2025 H2 | 4"]


def test_a_chart_in_a_cell_of_a_word_table_follows_that_table(tmp_path, lines):
    document = docx.Document()
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text = "Sales"
    xml = regions_chart().xml_bytes(XL_CHART_TYPE.LINE)
    part = Part(PackURI("/word/charts/chart1.xml"), "application/xml", xml, document.part.package)
    chart_id = document.part.relate_to(part, RELATIONSHIP_TYPE.CHART)
    drawing = f'<w:drawing {nsdecls("w", "c", "r")}><c:chart r:id="{chart_id}"/></w:drawing>'
    cells[1].paragraphs[0].add_run().element.append(parse_xml(drawing))
    document.save(tmp_path / "a.docx")
    assert lines("a.docx")[:4] == ["Sales,", "[Chart]", "| EMEA | Americas", "Q1 | 2.6 | 4.4"]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([["61", "74%"], ["NPS", "Margin"]], ["NPS: 61", "Margin: 74%"]),
        (
            [["NPS", "Margin"], ["61", "74%"], ["Sales", "Wait"], ["$8.4M", "12 days"]],
            ["NPS: 61", "Margin: 74%", "Sales: $8.4M", "Wait: 12 days"],
        ),
        ([["NPS", "61"], ["Margin", "74%"]], ["NPS | 61", "Margin | 74%"]),
    ],
)
def test_a_number_in_a_grid_of_text_boxes_stays_with_its_caption(tmp_path, lines, rows, expected):
    save_deck(tmp_path / "a.pptx", rows)
    assert lines("a.pptx")[2:] == expected


@pytest.mark.parametrize(
    ("name", "answer", "is_green"),
    [
        ("chart.pptx", "EMEA revenue in Q3 was $3.3M[^1].", True),
        ("chart.pptx", "EMEA revenue in Q3 was $2.9M[^1].", False),
        ("chart.pptx", "Americas revenue in Q3 was $3.3M[^1].", False),
        ("grid.pptx", "Gross margin is 74%[^1].", True),
        ("grid.pptx", "Gross margin is 118%[^1].", False),
    ],
)
async def test_a_slides_figure_is_green_only_under_its_own_name(gemini, tmp_path, name, answer, is_green):
    save_deck(tmp_path / "chart.pptx", data=regions_chart())
    save_deck(tmp_path / "grid.pptx", [["61", "74%", "118%"], ["NPS", "Gross margin", "Net retention"]])
    gemini.script(call("read_file", path=name), say(answer))
    log = (await Agent(gemini.spec, [Files(tmp_path).read_file]).ask("What does it say?")).log
    [mark] = evidence(log.events, [event for event in log.events if event.type == "reply"][-1]).marks
    assert (mark.verdict == "matched") == is_green
