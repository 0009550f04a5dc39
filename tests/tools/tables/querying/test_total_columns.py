"""A column of totals is not added to the columns that it sums, once an UNPIVOT has put them together."""

import pytest

WIDE = "Area,Jan,Feb,Total\nNorth,10,25,35\nSouth,7,12,19\nEast,4,9,13\n"
LONG = "(UNPIVOT t ON COLUMNS(* EXCLUDE Area) INTO NAME month VALUE n)"


@pytest.mark.parametrize(
    "text",
    [
        WIDE,
        WIDE.replace("Total", "FY25"),
        WIDE.replace("35", "99"),
        "Area,Total sales,Shop,Web\nNorth,35,10,25\n",
        "Area,Jan,Feb,Total\n" + "North,10,25,35\n" * 5_000,
    ],
    ids=["named", "unnamed", "outdated", "first", "long"],
)
@pytest.mark.parametrize("select", ["sum(n)", "Area, avg(n)", "n / sum(n) OVER ()"])
def test_an_aggregate_of_a_total_column_and_its_parts_is_refused(ask, save, text, select):
    save("t.csv", text)
    grouping = "GROUP BY Area" if "Area" in select else ""
    with pytest.raises(ValueError, match="is a total of other columns"):
        ask(f"SELECT {select} FROM {LONG} {grouping}")


def test_it_is_refused_for_rows_far_down_a_file_too(ask, save):
    save("t.csv", "Area,Jan,Feb,Total\n" + "North,10,25,35\n" * 500 + "South,7,12,19\n")
    with pytest.raises(ValueError, match="is a total of other columns"):
        ask(f"SELECT sum(n) FROM {LONG} WHERE Area = 'South'")


@pytest.mark.parametrize(
    ("sql", "value"),
    [
        (f"SELECT sum(n) FROM {LONG} WHERE month <> 'Total'", 67),
        (f"SELECT sum(n) FROM {LONG} WHERE month = 'Total'", 67),
        (f"SELECT sum(n) FROM {LONG} GROUP BY month ORDER BY 1", 21),
        ("SELECT sum(n) FROM (UNPIVOT t ON Jan, Feb INTO NAME month VALUE n)", 67),
        ("SELECT round(sum(n / Total)) FROM (UNPIVOT t ON Jan, Feb INTO NAME month VALUE n)", 3),
    ],
)
def test_a_query_that_keeps_the_total_column_apart_works(ask, save, sql, value):
    save("t.csv", WIDE)
    assert ask(sql)[0][0] == [value]


def test_a_column_that_adds_up_in_one_row_is_no_total(ask, save):
    save("t.csv", "Area,Jan,Feb,Mar\nNorth,10,20,30\n")
    assert ask(f"SELECT sum(n) FROM {LONG}")[0] == [[60]]
