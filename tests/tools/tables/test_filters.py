"""The conditions that a query's result reports to the review."""

import pytest

from glassloop.tools.tables.filters import find_filters


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT 'where' FROM t ORDER BY 1", []),
        ("FROM t WHERE a = 'it''s' AND b >= 2.5 GROUP BY 1 LIMIT 30", [["it's"], ["2.5"]]),
        ("FROM t WHERE a BETWEEN 20 AND 30 AND b IN ('x', 'y')", [["20", "30"], ["x", "y"]]),
        ("FROM t WHERE a != 'x' AND b NOT LIKE 'Total%' AND c = 'not paid'", [[], [], ["not paid"]]),
        ("FROM t WHERE strftime(day, '%b') = 'Mar' -- AND a = 'x'", [["Mar"]]),
        ("SELECT sum(a) FILTER (WHERE b = 'x'), 50 FROM t HAVING sum(a) > 40", [["x"], ["40"]]),
        ("FROM t WHERE a IN (SELECT a FROM u WHERE b = 'x') ORDER BY 20", [[], ["x"]]),
    ],
)
def test_each_condition_has_the_values_that_it_picks(sql, expected):
    assert [condition["values"] for condition in find_filters(sql)] == expected
