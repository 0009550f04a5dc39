"""A table that runs over a page's end keeps its headings, or says that it has none."""

import pytest
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table

from glassloop.tools import Files
from glassloop.tools.documents.limits import OWNER_LIMITS
from glassloop.tools.documents.loading import DocumentLoader
from glassloop.tools.documents.marks import CONTINUED_MARK, NO_HEADINGS_MARK

TITLE = "Costs (in thousands)"
HEADINGS = ["Item", "2031", "2030"]
GRID = ("GRID", (0, 0), (-1, -1), 0.5, "black")
BOLD_HEADINGS = ("FONT", (0, 0), (-1, 0), "Helvetica-Bold", 10)
ROWS_ON_FIRST_PAGE = 36


def name(number):
    return f"Part {chr(65 + number % 26)}{chr(97 + number // 26 % 26)}"


def costs(count):
    return [[name(number), f"1,{number:03}", f"2,{number:03}"] for number in range(count)]


def table(rows, *style, widths=(200, 80, 80), **options):
    return Table(rows, widths, style=[("ALIGN", (1, 0), (-1, -1), "RIGHT"), *style], **options)


@pytest.fixture
def build(tmp_path):
    """A function that sets tables under a title, in a PDF of as many pages as they need."""

    def build(*story, file="a.pdf", **page):
        SimpleDocTemplate(str(tmp_path / file), **page).build([Paragraph(f"<b>{TITLE}</b>"), *story])

    return build


@pytest.fixture
def page(lines):
    return lambda number: lines("a.pdf", pages=str(number))[1:]


@pytest.mark.parametrize("ruling", [[GRID], []])
def test_each_later_page_has_the_title_and_the_headings(build, page, ruling):
    build(table([HEADINGS, *costs(130)], BOLD_HEADINGS, *ruling))
    assert page(4)[:4] == [CONTINUED_MARK, TITLE, "Item | 2031 | 2030", "Part Ie | 1,112 | 2,112"]
    assert page(2)[:4] == [CONTINUED_MARK, TITLE, "Item | 2031 | 2030", "Part Kb | 1,036 | 2,036"]


@pytest.mark.parametrize("style", [[GRID], [], [GRID, BOLD_HEADINGS], [BOLD_HEADINGS]])
def test_a_first_row_of_words_is_not_taken_for_headings(tmp_path, build, style):
    rows = [[name(number), "Sales", "Leeds"] for number in range(50)]
    build(table([["Name", "Team", "City"], *rows], *style))
    [section] = DocumentLoader(OWNER_LIMITS, None).load(tmp_path / "a.pdf").sections([2])
    continued = section.blocks[-1]
    assert continued.continues_previous
    assert continued.rows() == [["Name", "Team", "City"], *rows[ROWS_ON_FIRST_PAGE:]]


@pytest.mark.parametrize("ruling", [[GRID], []])
def test_a_column_that_is_blank_on_a_page_keeps_its_place(build, page, ruling):
    rows = [*costs(ROWS_ON_FIRST_PAGE), ["Rent", "", "950"], ["Power", "", "80"]]
    build(table([HEADINGS, *rows], *ruling))
    assert page(2)[2:] == ["Item | 2031 | 2030", "Rent |  | 950", "Power |  | 80"]


@pytest.mark.parametrize("ruling", [[GRID], []])
def test_a_last_row_that_is_alone_on_its_page_has_the_headings(build, page, ruling):
    rows = [HEADINGS, *costs(ROWS_ON_FIRST_PAGE), ["Total", "36,630", "72,630"]]
    build(table(rows, *ruling), Paragraph("That is all."))
    assert page(2)[2:] == ["Item | 2031 | 2030", "Total | 36,630 | 72,630", "That is all."]


def test_a_subheading_at_the_top_of_a_page_is_a_row(build, page):
    build(table([HEADINGS, *costs(ROWS_ON_FIRST_PAGE), ["Other costs:", "", ""], *costs(2)]))
    assert page(2)[2:5] == ["Item | 2031 | 2030", "Other costs:", "Part Aa | 1,000 | 2,000"]


@pytest.mark.parametrize("title", [TITLE, "Costs (continued)"])
def test_a_table_goes_on_under_a_title_that_says_so(build, page, title):
    build(table([HEADINGS, *costs(ROWS_ON_FIRST_PAGE)]), Paragraph(f"<b>{title}</b>"), table(costs(2)))
    assert page(2)[-4:-1] == [TITLE, "Item | 2031 | 2030", "Part Aa | 1,000 | 2,000"]


@pytest.mark.parametrize("headings", [HEADINGS, ["Item", "2029", "2028"], ["Item", "Budget", "Actual"]])
def test_a_table_with_headings_of_its_own_keeps_them(build, page, headings):
    build(table([HEADINGS, *costs(ROWS_ON_FIRST_PAGE)]), table([headings, *costs(2)]))
    assert page(2)[0] == " | ".join(headings)


@pytest.mark.parametrize(
    "story",
    [
        [PageBreak(), table(costs(2), widths=(120, 60, 60))],
        [Paragraph("That was the first table."), PageBreak(), table(costs(2))],
        [PageBreak(), Paragraph("Table 2: Staff"), table(costs(2))],
        [PageBreak(), Paragraph("Staff"), table(costs(2))],
        [PageBreak(), table([["Ann", "Sales", "410"], ["Bob", "Legal", "302"]])],
    ],
    ids=["other columns", "text between", "numbered title", "title after a short page", "other contents"],
)
def test_a_table_that_may_be_another_gets_no_headings_and_says_so(build, page, story):
    build(table([HEADINGS, *costs(3)]), *story)
    assert page(2)[0] == NO_HEADINGS_MARK and "2031" not in str(page(2))


def test_headings_that_are_too_far_back_are_said_to_be_missing_whatever_was_read_before(tmp_path, build):
    build(table([HEADINGS, *costs(150)]), pagesize=(600, 270))
    loader = DocumentLoader(OWNER_LIMITS, None)
    in_order = loader.load_file(tmp_path / "a.pdf").sections
    for number, mark in [(20, CONTINUED_MARK), (21, NO_HEADINGS_MARK), (24, NO_HEADINGS_MARK)]:
        [alone] = loader.load(tmp_path / "a.pdf").sections([number])
        assert alone == in_order[number - 1] and alone.text.startswith(mark)


def test_a_search_returns_the_rows_with_their_headings(tmp_path, build):
    build(table([HEADINGS, *costs(130)]))
    [passage] = Files(tmp_path).search_documents("1,120")["passages"]
    assert passage["page"] == 4 and f"{TITLE}\nItem | 2031 | 2030\n" in passage["text"]


def test_repeated_headings_are_no_change_when_the_pages_break_elsewhere(tmp_path, build):
    build(table([HEADINGS, *costs(130)]), file="old.pdf")
    build(table([HEADINGS, *costs(130)]), file="new.pdf", pagesize=(600, 3000))
    assert Files(tmp_path).compare_files("old.pdf", "new.pdf")["changes"] == []
