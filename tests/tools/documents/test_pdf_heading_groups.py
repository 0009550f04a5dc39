"""A heading that is typed over one of its columns heads them all, or the table is left as it stands."""

import pytest
from reportlab.platypus import SimpleDocTemplate, Table

NOTE = "[Layout not understood: the lines below are arranged as on the page.]"
GRID = ("GRID", (0, 0), (-1, -1), 0.5, "black")
STYLES = {
    "ruled": [GRID],
    "aligned as its figures": [],
    "aligned to the left": [("ALIGN", (1, 0), (-1, 0), "LEFT")],
}


@pytest.fixture
def first_line(tmp_path, lines):
    """A function that sets rows of headings, each as "|a|b", over figures, and reads the first line."""

    def read_line(style, *headings):
        rows = [row.split("|") for row in headings]
        count = len(rows[0]) - 1
        rows += [[label, *(str(140 + 37 * n) for n in range(count))] for label in ("Sales", "Costs")]
        table = Table(rows, [60] + [min(100, 400 / count)] * count)
        table.setStyle([("ALIGN", (1, 0), (-1, -1), "RIGHT"), *STYLES[style]])
        SimpleDocTemplate(str(tmp_path / "table.pdf")).build([table])
        return lines("table.pdf")[1]

    return read_line


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(
    ("upper", "lower", "expected"),
    [
        ("|2023||2022|", "|Q1|Q2|Q1|Q2", "| 2023 Q1 | 2023 Q2 | 2022 Q1 | 2022 Q2"),
        ("||2023||2022|", "|Sum|%|Sum|%|Rise", "| 2023 Sum | 2023 % | 2022 Sum | 2022 % | Rise"),
        ("|2023||2024|", "|Q3|Q4|Q1|Q2", "| 2023 Q3 | 2023 Q4 | 2024 Q1 | 2024 Q2"),
        ("||2023||2024", "|Nov|Dec|Jan|Feb", "| 2023 Nov | 2023 Dec | 2024 Jan | 2024 Feb"),
        ("|2023|||2024", "|Q2|Q3|Q4|Q1", "| 2023 Q2 | 2023 Q3 | 2023 Q4 | 2024 Q1"),
        ("||||2023", "|Q1|Q2|Q3|Q4", "| 2023 Q1 | 2023 Q2 | 2023 Q3 | 2023 Q4"),
        ("||Year ended", "|2023|2022", "| Year ended 2023 | Year ended 2022"),
    ],
)
def test_the_lower_headings_show_the_columns_of_an_upper_one(first_line, style, upper, lower, expected):
    assert first_line(style, upper, lower) == expected


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(
    "headings",
    [
        ["|Revenue||Costs|", "|North|South|Staff|Rent"],
        ["||||Revenue|", "Shop|Staff|Area|Age|North|South"],
        ["||Restated", "|2023|2022"],
        ["||Market", "|2023|2022"],
        ["|May 31,||Change", "|2023|2022|Sum"],
        ["||Budget|Plan", "|2022|2023|2024"],
        ["|2023||2022||Change"],
    ],
)
def test_a_table_is_left_as_it_stands_if_nothing_shows_a_headings_columns(first_line, style, headings):
    assert first_line(style, *headings) == NOTE


@pytest.mark.parametrize("style", ["ruled", "aligned as its figures"])
def test_headings_that_stand_side_by_side_have_one_column_each(first_line, style):
    assert first_line(style, "||2023|2022|", "|Note|£m|£m|Change") == "| Note | 2023 £m | 2022 £m | Change"


@pytest.mark.parametrize("style", ["ruled", "aligned as its figures"])
def test_the_first_line_of_a_wrapped_heading_stays_in_its_column(first_line, style):
    headings = "Item|Qty|Unit\nPrice|Tax|Line\nTotal"
    assert first_line(style, headings) == "Item | Qty | Unit Price | Tax | Line Total"
