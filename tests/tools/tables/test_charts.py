"""What a chart shows: the role of each column, its labels and scales, and why one is not drawn."""

import shutil

import matplotlib
import pytest
from matplotlib import font_manager

from fakes.paths import ROOT
from glassloop.tools.tables.charts import drawing
from glassloop.tools.tables.charts.planning import plan_chart
from glassloop.tools.tables.description import describe_query_result
from glassloop.tools.tables.querying.execution import execute
from glassloop.tools.tables.querying.jobs import column_names


@pytest.fixture(autouse=True)
def data(save, folder):
    shutil.copy(ROOT / "samples" / "sales.csv", folder)
    rows = ["York,2024,$30,2 kg", "York,2023,$10,1 kg", "Hull,2023,$-5,4 kg", "Hull,2024,$20,3 kg"]
    save("shops.csv", "\n".join(["Shop,Year,Cost,Weight", *rows]))


@pytest.fixture
def plan(tables):
    def make(kind, sql, title=""):
        query = tables._prepare(sql, "", None)
        with execute(query) as database:
            return plan_chart(kind, title, query, column_names(database), database.fetchall())[0]

    return make


@pytest.fixture
def figure(plan):
    def make(kind, sql):
        drawing.register_font()
        with matplotlib.rc_context(drawing.style_settings(drawing.LIGHT_THEME)):
            made = drawing.make_figure(plan(kind, sql))
            made.draw_without_rendering()
        return made

    return make


def texts(artists):
    return [artist.get_text() for artist in artists]


@pytest.mark.parametrize(
    ("kind", "select", "x_values", "series"),
    [
        ("bar", "Shop, Year, Cost", ["York", "Hull"], ["2023", "2024"]),
        ("bar", "Shop, Year AS season, Cost", ["York", "Hull"], ["2023", "2024"]),
        ("bar", "Year, Shop, Cost", [2023, 2024], ["York", "Hull"]),
        ("line", "Shop, Year, Cost", [2023, 2024], ["York", "Hull"]),
        ("bar", "sum(Cost) AS Cost, Year", [2023, 2024], ["Cost"]),
        ("line", "Year, 2 AS quarter, sum(Cost) AS Cost", ["2023 Q2", "2024 Q2"], ["Cost"]),
        ("bar", "'all', 3 AS \"Orders per month\", 4 AS b", ["all"], ["Orders per month", "b"]),
        ("bar", "'all', 1990 AS Units, 2010 AS Goal", ["all"], ["Units", "Goal"]),
    ],
)
def test_a_period_is_a_category_and_a_count_is_not(plan, kind, select, x_values, series):
    grouping = "GROUP BY ALL" if "sum(" in select else ""
    limit = "LIMIT 1" if "'all'" in select else ""
    made = plan(kind, f"SELECT {select} FROM shops {grouping} {limit}")
    assert (made.x_values, list(made.series)) == (x_values, series)


@pytest.mark.parametrize(
    ("measure", "label"),
    [
        ("sum(Cost)", "Total Cost ($)"),
        ("avg(Weight) AS Load", "Load (kg)"),
        ('sum(Cost) AS "Cost (USD)"', "Cost (USD)"),
        ("sum(Cost) / 1000 AS Cost", "Cost"),
        ("count(Cost) AS Cost", "Cost"),
        ("count(*)", "Count"),
    ],
)
def test_an_axis_has_a_unit_only_where_it_is_sure(plan, measure, label):
    made = plan("bar", f"SELECT Shop, {measure} FROM shops GROUP BY 1", title="What we\nspent")
    assert (made.title, made.x_label, made.y_label) == ("What we spent", "Shop", label)


@pytest.mark.parametrize(
    ("kind", "sql", "second"),
    [
        ("bar_and_line", "SELECT 'a', 5 AS x, 6 AS y", ["y"]),
        ("bar", "SELECT 'a', 5 AS x, 6 AS y", []),
        ("line", "SELECT 'a', 5000 AS x, 0.3 AS y", ["y"]),
        ("stacked_bar", "SELECT 'a', 5000 AS x, 0.3 AS y", []),
        ("bar", "SELECT Shop, sum(Cost), sum(Weight) AS y FROM shops GROUP BY 1", ["y"]),
    ],
)
def test_a_measure_of_another_size_or_unit_gets_a_second_axis(figure, kind, sql, second):
    assert [axes.get_ylabel()[0] for axes in figure(kind, sql).axes[1:]] == second


def test_stacked_bars_pile_up_on_each_side_of_zero(figure):
    (axes,) = figure("stacked_bar", "SELECT 'a', 3 AS w, -1 AS x, 2 AS y, -4 AS z").axes
    assert [(bar.get_y(), bar.get_height()) for bar in axes.patches] == [(0, 3), (0, -1), (3, 2), (-1, -4)]


def test_a_pie_joins_its_smallest_slices_and_keeps_their_sum(figure):
    made = figure("pie", "SELECT 'n' || range, range FROM range(1, 11)")
    assert texts(made.legends[0].texts)[::7] == ["n10: 10", "3 others: 6"]
    assert texts(made.axes[0].texts)[0] == "18.2%"


def test_text_from_a_file_stays_text(figure):
    made = figure("bar", r"FROM (VALUES ('$x$', '_a', 1), ('$x$', '$\b^$', 2))")
    labels = [*made.legends[0].texts, *made.axes[0].get_xticklabels()]
    assert texts(labels) == ["_a", r"$\b^$", "$x$"]
    assert not any(label.get_parse_math() for label in labels)


def test_east_asian_labels_need_no_font_of_the_machine(plan, monkeypatch):
    drawing.register_font()
    packaged = [font for font in font_manager.fontManager.ttflist if "site-packages" in font.fname]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", packaged)
    assert "warning" not in drawing.draw_pictures(
        plan("bar", "SELECT '东京 東京のお店 서울' AS 地区, 1 AS 销售额")
    )
    assert "show as boxes" in drawing.draw_pictures(plan("bar", "SELECT 'กรุงเทพ', 1"))["warning"]


@pytest.mark.parametrize(
    ("kind", "sql", "cause"),
    [
        ("pie", "SELECT Shop, Cost FROM shops WHERE Year = 2023", "cannot be negative"),
        ("pie", "SELECT Shop, Year, Weight FROM shops", "one label and one number"),
        ("bar_and_line", "SELECT 'a', 1", "need two numbers"),
        ("stacked_bar", "SELECT Shop, sum(Cost), sum(Weight) FROM shops GROUP BY 1", "cannot be stacked"),
        ("bar", "FROM shops WHERE false", "no rows"),
        ("bar", "SELECT [1], 2", "lists or records"),
        ("bar", "SELECT 'a', 1 AS n, 2 AS n", "same name"),
        ("bar", "SELECT 'n' || range, 1 FROM range(61)", "up to 60 bars"),
        ("line", "FROM (VALUES (DATE '2020-01-02', 1), (DATE '9999-12-31', 2))", "do not fit on an axis"),
    ],
)
def test_a_chart_that_is_not_drawn_keeps_its_rows_and_warns_the_user(tables, kind, sql, cause):
    result = tables.query_tables(sql, kind)
    last_block = describe_query_result(result)["blocks"][-1]
    assert last_block["warning"] and cause in last_block["text"]
    assert result["notes"][-1].startswith(last_block["text"])
    assert result["rows"] == tables.query_tables(sql)["rows"]


@pytest.mark.parametrize(
    "kind", ["bar", "stacked_bar", "bar_and_line", "line", "pie", "scatter", "histogram"]
)
def test_no_text_is_cut_off_or_too_small_for_a_phone(figure, kind):
    measures = "sum(Revenue)" if kind == "pie" else "sum(Revenue), count(*)"
    made = figure(
        kind, f"SELECT Product || ' of a rather long name' AS Product, {measures} FROM sales GROUP BY 1"
    )
    drawn, whole = made.get_tightbbox(), made.bbox_inches
    assert whole.contains(drawn.x0, drawn.y0) and whole.contains(drawn.x1, drawn.y1)
    assert made.axes[0].xaxis.label.get_fontsize() / 72 * 340 / whole.width >= 10
