"""A PDF is read in the order in which its text stands, with running headers and footers marked."""

import pytest

BOLD = ("Helvetica-Bold", 10)
SMALL = ("Helvetica", 8)
LEFT_COLUMN = [
    "The tenant shall keep the garden tidy and",
    "shall clear the gutters twice in each year,",
    "at the cost of the tenant alone. Any damage",
    "to the fence is to be reported within ten",
    "days of the date on which it was found, and",
    "repairs begin once the owner has agreed.",
]
RIGHT_COLUMN = [
    "The owner shall insure the building for its",
    "full value and shall service the boiler each",
    "autumn at no charge. The owner may enter",
    "the rooms after giving two days of notice,",
    "except in an emergency, when no notice is",
    "needed and the spare key may be used.",
]


def column(x, texts, top=200):
    return [(x, top + 12 * number, text) for number, text in enumerate(texts)]


def test_a_table_follows_its_own_heading_whatever_was_drawn_first(saved_lines):
    assert saved_lines("order.pdf") == [
        *("Prices for members", "Ticket | Price", "Day | 4.00", "Week | 18.00"),
        *("Prices for visitors", "Ticket | Price", "Day | 9.00", "Week | 40.00"),
        "All prices include tax.",
    ]


def test_two_columns_that_were_drawn_row_by_row_are_prose(saved_lines):
    assert saved_lines("twocol-rows.pdf") == LEFT_COLUMN + RIGHT_COLUMN


def test_columns_that_nearly_touch_are_read_one_after_the_other(drawn_lines):
    assert drawn_lines(column(40, LEFT_COLUMN) + column(237, RIGHT_COLUMN)) == LEFT_COLUMN + RIGHT_COLUMN


def test_a_heading_under_two_columns_comes_after_both(drawn_lines):
    page = [*column(40, LEFT_COLUMN), *column(300, RIGHT_COLUMN), (40, 300, "Notices", *BOLD)]
    assert drawn_lines(page) == [*LEFT_COLUMN, *RIGHT_COLUMN, "Notices"]


def test_running_headers_and_page_numbers_are_marked(drawn_lines):
    pages = [
        [(40, 40, "Mill Lane lease"), *column(40, texts), (500, 770, f"Lease {number}")]
        for number, texts in [(58, LEFT_COLUMN), (59, RIGHT_COLUMN)]
    ]
    assert drawn_lines(*pages) == [
        *("[Header: Mill Lane lease]", *LEFT_COLUMN, "[Footer: Lease 58]"),
        "[Page 2] [printed as 59]",
        *("[Header: Mill Lane lease]", *RIGHT_COLUMN, "[Footer: Lease 59]"),
    ]


def test_a_footer_that_a_browser_prints_close_under_a_table_is_not_one_of_its_rows(drawn_lines):
    table = [*column(40, ["Cash", "Stock", "Debt"], 748), *column(400, ["120", "480", "300"], 748)]
    pages = [
        [*body, (40, 785, "example.org", *SMALL), (400, 785, f"{number}/2", *SMALL)]
        for number, body in [(1, table), (2, column(40, LEFT_COLUMN))]
    ]
    assert drawn_lines(*pages)[:4] == [
        "Cash | 120",
        "Stock | 480",
        "Debt | 300",
        "[Footer: example.org 1/2]",
    ]


@pytest.mark.parametrize(
    "line",
    [
        "Balance sheet (in millions)",
        "I have read this report, and to my knowledge it holds no untrue statement and leaves out no fact.",
    ],
)
def test_a_scale_or_a_sentence_that_begins_several_pages_is_not_a_header(drawn_lines, line):
    pages = [[(40, 60, line), *column(40, texts)] for texts in (LEFT_COLUMN, RIGHT_COLUMN)]
    assert drawn_lines(*pages).count(line) == 2
