"""Text that only lines up like a table keeps its arrangement, with a note."""

import pytest
from reportlab.pdfgen.canvas import Canvas

NOTE = "[Layout not understood: the lines below are arranged as on the page.]"
PROSE = [
    "The tenant shall keep the garden tidy and",
    "shall clear the gutters twice in each year,",
    "at the cost of the tenant and nobody else.",
]


def column(x, texts, top=200, step=12):
    return [(x, top + step * number, text) for number, text in enumerate(texts)]


def is_arranged(lines):
    return NOTE in lines and not any("|" in line for line in lines)


def draw_slices(canvas):
    canvas.wedge(100, 560, 260, 720, 0, 160, fill=1)
    canvas.wedge(100, 560, 260, 720, 160, 200, fill=1)


def draw_bars(canvas):
    for x, height in [(100, 150), (200, 120), (300, 135)]:
        canvas.rect(x, 560, 40, height, fill=1, stroke=0)


def draw_horizontal_bars(canvas):
    for y, width in [(656, 250), (640, 220), (624, 90)]:
        canvas.rect(140, y, width, 12, fill=1, stroke=0)


def draw_striped_cells(canvas):
    for y, width in [(656, 100), (640, 90), (624, 80)]:
        canvas.rect(100, y, width, 12, fill=1, stroke=0)
        canvas.rect(110 + width, y, 260 - width, 12, fill=1, stroke=0)


def draw_plotted_line(canvas):
    path = canvas.beginPath()
    path.moveTo(100, 570)
    path.lineTo(200, 700)
    path.lineTo(320, 600)
    canvas.drawPath(path)


def draw_line_on_grid(canvas):
    canvas.grid([100, 200, 300, 400], [560, 640, 656, 720])
    draw_plotted_line(canvas)


def draw_rounded_frame(canvas):
    canvas.roundRect(90, 560, 280, 150, 12)


@pytest.fixture
def labels_over(read):
    def read_lines(draw):
        canvas = Canvas(None)
        canvas.setFillGray(0.8)
        draw(canvas)
        canvas.setFillGray(0)
        for y, texts in [(660, ["North", "44%", "13%"]), (644, ["South", "28%", "15%"])]:
            for x, text in zip([105, 205, 305], texts, strict=True):
                canvas.drawString(x, y, text)
        return read(canvas.getpdfdata(), "chart.pdf")["text"].split("\n")[1:]

    return read_lines


@pytest.mark.parametrize(
    "draw", [draw_slices, draw_bars, draw_horizontal_bars, draw_plotted_line, draw_line_on_grid]
)
def test_the_labels_of_a_chart_are_not_a_table(labels_over, draw):
    assert is_arranged(labels_over(draw))


@pytest.mark.parametrize("draw", [draw_rounded_frame, draw_striped_cells])
def test_a_table_in_a_frame_or_on_stripes_is_not_a_chart(labels_over, draw):
    assert labels_over(draw) == ["North | 44% | 13%", "South | 28% | 15%"]


def test_paragraphs_that_begin_side_by_side_are_not_a_table(drawn_lines):
    page = [text for x in (40, 300) for top in (200, 248, 296) for text in column(x, PROSE, top)]
    assert is_arranged(drawn_lines(page))


def test_code_that_is_aligned_by_spaces_is_not_a_table(drawn_lines):
    code = ["SELECT     name, city", "FROM       customers", "WHERE      city = 'York'", "ORDER BY   name;"]
    assert is_arranged(drawn_lines([(*text, "Courier", 10) for text in column(40, code)]))


def test_a_list_beside_prose_is_not_a_table(drawn_lines):
    page = column(40, ["Skills", "Python", "SQL", "Excel"]) + column(200, ["Duties", *PROSE])
    assert is_arranged(drawn_lines(page))


def test_labels_beside_the_middle_of_their_rows_are_not_given_to_one_row(drawn_lines):
    cities = ["City", "Leeds", "York", "Hull", "Bath", "Poole", "Wells"]
    page = [(40, 200, "Region"), (40, 240, "North"), (40, 300, "South")]
    page += column(160, cities, step=20) + column(280, ["Units", *"456789"], step=20)
    assert is_arranged(drawn_lines(page))


def test_an_invoices_address_and_dates_do_not_head_its_items(drawn_lines):
    page = column(40, ["Bill to", "Acme Ltd", "4 Mill Lane", "Leeds"])
    page += column(420, ["Invoice", "Date", "Due"], top=202, step=15)
    page += column(490, ["A1047", "4 March", "3 April"], top=202, step=15)
    items = [
        ["Item", "Qty", "Unit", "Amount"],
        ["Design", "10", "50.00", "500.00"],
        ["Print", "200", "0.40", "80.00"],
    ]
    for x, texts in zip([40, 250, 420, 490], zip(*items, strict=True), strict=True):
        page += column(x, texts, top=266, step=20)
    lines = drawn_lines(page)
    assert lines[-3:] == [" | ".join(row) for row in items]
    assert is_arranged(lines[:-3])


def test_the_last_item_of_a_list_is_not_the_caption_of_a_table_under_it(drawn_lines):
    page = column(40, ["1. Pay the rent", "2. Read the meter"], top=170)
    page += column(40, ["Item", "Rent", "Power"]) + column(200, ["Cost", "950", "80"])
    assert drawn_lines(page)[:3] == ["1. Pay the rent", "2. Read the meter", "Item | Cost"]
