"""Each figure of a PDF's table is read into its own row and column, or the table is left as it stands."""

import pytest
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

BOLD = ("Helvetica-Bold", 10)
GRID = ("GRID", (0, 0), (-1, -1), 0.5, "black")
ROW_RULES = ("LINEBELOW", (0, 0), (-1, -1), 0.5, "black")
STRIPES = ("ROWBACKGROUNDS", (0, 0), (-1, -1), ["lightblue", None])
BOLD_FIRST_ROW = ("FONT", (0, 0), (-1, 0), *BOLD)
RIGHT_ALIGNED = ("ALIGN", (1, 0), (-1, -1), "RIGHT")
RULINGS = {"grid": [GRID], "rows": [ROW_RULES], "stripes": [STRIPES], "none": []}


@pytest.fixture
def table_lines(tmp_path, lines):
    """A function that sets rows as a table, under a title if one is given, and reads the PDF as lines."""

    def read_lines(rows, style, widths, title=None):
        story = [Paragraph(f"<b>{title}</b>")] if title else []
        story.append(Table(rows, widths, style=[RIGHT_ALIGNED, *style]))
        SimpleDocTemplate(str(tmp_path / "table.pdf")).build(story)
        return lines("table.pdf")[1:]

    return read_lines


def row(y, xs, texts, font=()):
    return [(x, y, text, *font) for x, text in zip(xs, texts, strict=True) if text]


def centered_span(first, last):
    return [("SPAN", (first, 0), (last, 0)), ("ALIGN", (first, 0), (last, 0), "CENTER")]


def test_widely_spaced_digits_are_separate_cells(saved_lines):
    assert saved_lines("spaced-digits.pdf") == [
        "Team | Won | Drawn | Lost | Points",
        "Otters | 2 | 1 | 0 | 7",
        "Herons | 1 | 1 | 1 | 4",
        "Voles | 0 | 0 | 3 | 0",
    ]


def test_marks_stay_in_their_columns(saved_lines):
    assert saved_lines("spaced.pdf") == [
        "Action | Owner | Guest | Editor | Auditor",
        "Delete a record | X |  | X |",
        "Read a record | X | X | X | X",
        "Export the log |  |  | X | X",
        "Close the account | X |  |  |",
    ]


def test_a_partly_ruled_table_keeps_its_labels_with_their_figures(saved_lines):
    assert saved_lines("boxed.pdf") == [
        "Estimate",
        "| Hours | Rate | Cost",
        "Materials |  |  | 640",
        "Joinery | 6 | 45 | 270",
        "Painting | 4 | 35 | 140",
        "Skip hire |  |  | 180",
        "Subtotal |  |  | 1,230",
        "VAT |  | 20% | 246",
        "Total |  |  | 1,476",
    ]


@pytest.mark.parametrize("ruling", RULINGS)
def test_a_statement_has_its_scale_whole_headings_and_whole_labels(table_lines, ruling):
    rows = [
        ["", "Three months ended", "", "Six months ended", ""],
        ["", "2031", "2030", "2031", "2030"],
        ["Revenue", "$ 4,120", "$ 3,870", "$ 8,004", "$ 7,512"],
        ["Costs of the Mill Lane\nRestructuring Plan", "(918)", "—", "(1,790)", ""],
        ["Margin", "41.2 %", "39.8 %", "40.9 %", "39.5 %"],
    ]
    style = [*RULINGS[ruling], *centered_span(1, 2), *centered_span(3, 4)]
    assert table_lines(rows, style, [170, 65, 65, 65, 65], "Results (in millions)") == [
        "Results (in millions)",
        "| Three months ended 2031 | Three months ended 2030 | Six months ended 2031 | Six months ended 2030",
        "Revenue | $4,120 | $3,870 | $8,004 | $7,512",
        "Costs of the Mill Lane Restructuring Plan | (918) | — | (1,790) |",
        "Margin | 41.2% | 39.8% | 40.9% | 39.5%",
    ]


@pytest.mark.parametrize("ruling", RULINGS)
def test_stacked_headings_are_joined_for_each_column(table_lines, ruling):
    style = ParagraphStyle("", alignment=TA_RIGHT)
    headings = ["Net sales in fiscal 2031", "Net sales in fiscal 2030", "Change excluding currency effects"]
    rows = [
        [Paragraph("<b>Region</b>"), *(Paragraph(heading, style) for heading in headings)],
        ["North", "1,204", "1,100", "9%"],
        ["South", "880", "912", "(4)%"],
    ]
    assert table_lines(rows, RULINGS[ruling], [120, 70, 70, 70]) == [
        " | ".join(["Region", *headings]),
        "North | 1,204 | 1,100 | 9%",
        "South | 880 | 912 | (4)%",
    ]


def test_headings_may_span_different_numbers_of_columns(table_lines):
    rows = [
        ["", "Trial", "", "Final", "", ""],
        ["Model", "EM", "F1", "EM", "F1", "Time"],
        ["Small", "61.2", "70.4", "60.1", "69.9", "12"],
        ["Large", "71.9", "80.2", "70.7", "79.6", "41"],
    ]
    lines = table_lines(rows, [*centered_span(1, 2), *centered_span(3, 5)], [90, 50, 50, 50, 50, 50])
    assert lines[0] == "Model | Trial EM | Trial F1 | Final EM | Final F1 | Final Time"


def test_a_year_over_an_amount_and_its_share_heads_both(table_lines):
    rows = [
        ["", "2031", "", "2030", ""],
        ["Sales", "3,475.8", "18.3%", "3,144.8", "17.3%"],
        ["Costs", "1,194.1", "6.2%", "1,053.5", "5.8%"],
    ]
    lines = table_lines(rows, [*centered_span(1, 2), *centered_span(3, 4)], [120, 50, 40, 50, 40])
    assert lines[0] == "| 2031 | 2031 | 2030 | 2030"


def test_a_first_row_of_words_is_not_joined_to_the_headings(table_lines):
    rows = [["", "Basic", "Plus"], ["Support", "Email", "Phone"], ["Price", "10", "20"], ["Seats", "1", "5"]]
    assert table_lines(rows, [BOLD_FIRST_ROW], [120, 70, 70]) == [
        "| Basic | Plus",
        "Support | Email | Phone",
        "Price | 10 | 20",
        "Seats | 1 | 5",
    ]


@pytest.mark.parametrize("headings", [[], ["Item", "2031", "2030"]])
def test_a_first_label_that_wraps_beside_centred_figures_is_whole(drawn_lines, headings):
    page = [
        *(row(180, [120, 300, 400], headings, BOLD) if headings else []),
        (40, 198, "Costs of the plan to close the mill and"),
        *row(204, [300, 400], ["918", "790"]),
        (40, 210, "the warehouse"),
        *row(228, [40, 300, 400], ["Rent", "120", "110"]),
    ]
    *above, first, second = drawn_lines(page)
    assert above == ([" | ".join(headings)] if headings else [])
    assert first == "Costs of the plan to close the mill and the warehouse | 918 | 790"
    assert second == "Rent | 120 | 110"


def test_signs_that_stand_apart_from_their_figure_are_joined_to_it(drawn_lines):
    page = [
        *row(200, [240, 340], ["2031", "Change"], BOLD),
        *row(215, [40, 200, 350, 372], ["Sales", "$", "14", "%"]),
        (240, 215.9, "2,735", "Helvetica", 9),  # a little lower and smaller than its sign
        *row(230, [40, 200, 238, 266, 350, 372], ["Loss", "$", "(568", ")", "(3", ")%"]),
    ]
    assert drawn_lines(page) == ["| 2031 | Change", "Sales | $2,735 | 14%", "Loss | $(568) | (3)%"]


def test_cells_of_words_wrap_in_a_table_that_a_browser_printed(saved_lines):
    assert saved_lines("printed-by-chromium.pdf", pages="3")[:4] == [
        "Words that this agreement uses",
        "Term | Meaning | Owner",
        "Notice | A letter that is sent by post or by hand to the address that stands at the head of this "
        "agreement | Tenant",
        "Deposit | The sum that is held against damage | Agent",
    ]


def test_tables_side_by_side_are_read_one_after_the_other(drawn_lines):
    xs = [40, 200, 320, 480]
    page = [
        *row(200, xs, ["Assets", "2031", "Debts", "2031"], BOLD),
        *row(215, xs, ["Cash", "120", "Loans", "310"]),
        *row(230, xs, ["Stock", "480", "Tax", "95"]),
    ]
    assert drawn_lines(page) == [
        *("Assets | 2031", "Cash | 120", "Stock | 480"),
        *("Debts | 2031", "Loans | 310", "Tax | 95"),
    ]


def test_a_title_in_larger_type_ends_a_table(drawn_lines):
    xs = [40, 300, 400]
    page = [
        *row(200, xs, ["Item", "Count", "Total"], BOLD),
        *row(215, xs, ["Shelf", "4", "140"]),
        *row(230, xs, ["Hinge", "12", "30"]),
        (40, 255, "Contents", "Helvetica-Bold", 14),
        *row(275, xs, ["Terms", "", "3"]),
        *row(290, xs, ["Returns", "", "5"]),
    ]
    assert drawn_lines(page)[2:] == ["Hinge | 12 | 30", "Contents", "Terms | 3", "Returns | 5"]


def test_figures_that_fit_no_column_are_left_as_they_stand_with_a_note(drawn_lines):
    page = [
        *row(200, [200, 300], ["2031", "2030"], BOLD),
        *row(215, [40, 200, 300], ["Sales", "1,204,000,000", "1,100"]),
        *row(230, [40, 200, 245], ["Costs", "880", "912"]),
    ]
    note, headings, sales, costs = drawn_lines(page)
    assert note == "[Layout not understood: the lines below are arranged as on the page.]"
    assert costs.split() == ["Costs", "880", "912"]
    assert headings.index("2031") == sales.index("1,204") == costs.index("880")


def test_the_upper_heading_of_a_loosely_spaced_table_is_not_its_caption(drawn_lines):
    page = [(312, 170, "Year ended 31 March")]
    rows = [["Item", "2031", "2030"], ["Sales", "410", "302"], ["Costs", "120", "110"]]
    for y, row in zip([200, 230, 260], rows, strict=True):
        page += [(x, y, text) for x, text in zip([40, 300, 400], row, strict=True)]
    assert drawn_lines(page)[0] == "Item | Year ended 31 March 2031 | Year ended 31 March 2030"
