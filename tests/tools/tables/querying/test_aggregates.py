"""An aggregate over a document's table is right, or is refused with the cause and a way out that works."""

import re

import pytest
from PIL import Image
from pptx import Presentation
from reportlab.platypus import Image as Picture
from reportlab.platypus import PageBreak, SimpleDocTemplate, Table

from fakes.reports import INCOME, save_pdf_tables, save_word_table
from glassloop.tools import Files, Tables

FEES = "Service,Fee / Audit,1200 / Tax advice,800 / Payroll,500 / Total,2500"
STATEMENT = (
    ",2031,2030 / Revenue,5121,4671 / Cost of sales,2892,2523 / Gross profit,2229,2148 / Wages,406,385 / "
    "Rent,123,109 / Total expenses,529,494 / Tax,113,60 / Net income,1587,1594"
)


@pytest.fixture
def memo(folder, ask):
    """Saves rows, which are separated by " / ", as a Word table. A query calls that table T."""

    def query(text, sql, **options):
        save_word_table(folder / "memo.docx", "", [line.split(",") for line in text.split(" / ")])
        return ask(re.sub(r"\bT\b", "'memo.docx'", sql), **options)[0]

    return query


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT sum(Fee) FROM T",
        "SELECT round(AVG(Fee) / 1000, 1) FROM T",
        "SELECT median(Fee) FROM T",
        "SUMMARIZE T",
        "SUMMARIZE SELECT Fee FROM T",
        "SELECT max(Fee) FROM T",
        "SELECT quantile_cont(Fee, 0.5) FROM T",
        "SELECT sum(DISTINCT Fee::INTEGER) FROM T",
        "SELECT sum(COLUMNS('Fee')) FROM T",
        "SELECT sum(Fee) FROM T WHERE Fee BETWEEN 500 AND 2500",
        "SELECT sum(Fee) FILTER (WHERE Service <> 'Audit') FROM T",
        "SELECT sum(Fee) FROM T WHERE Service NOT LIKE 'total'",
        "SELECT Service, Fee / sum(Fee) OVER () FROM T",
        "SELECT sum(Fee) OVER w FROM T WINDOW w AS (ORDER BY Fee)",
        "SELECT Service FROM T WHERE Fee > (SELECT avg(Fee) FROM T)",
        "WITH a AS (SELECT Service, sum(Fee) AS f FROM T GROUP BY 1) SELECT sum(f) FROM a",
        "SELECT sum(sum(Fee)) OVER () FROM T GROUP BY Service",
        "PIVOT (SELECT 'a' AS k, Fee FROM T) ON k USING sum(Fee)",
    ],
)
def test_an_aggregate_of_a_total_and_its_rows_is_refused(memo, sql):
    with pytest.raises(ValueError, match="the row 'Total' is a total"):
        memo(FEES, sql)


@pytest.mark.parametrize(
    ("sql", "value"),
    [
        ("SELECT Fee FROM T WHERE Service = 'Total'", 2500),
        ("SELECT sum(Fee) FROM T WHERE Service = 'Total'", 2500),
        ("SELECT sum(Fee) FROM T WHERE Service NOT ILIKE '%total%'", 2500),
        ("SELECT sum(Fee) FROM T WHERE Fee < 2500", 2500),
        ("SELECT sum(Fee) FROM (FROM T LIMIT 3)", 2500),
        ("SELECT sum(CASE WHEN Service <> 'Total' THEN Fee ELSE 0 END) FROM T", 2500),
        ("SELECT sum(Fee) FILTER (Service = 'Audit') / sum(Fee) FILTER (Service = 'Total') FROM T", 0.48),
        ("SELECT sum(CASE Service WHEN 'Total' THEN Fee WHEN 'Audit' THEN -Fee END) FROM T", 1300),
        ("SELECT sum(Fee / (SELECT Fee FROM T WHERE Service = 'Total')) FROM T WHERE Fee < 2000", 1),
        ("SELECT sum(Fee) FROM T GROUP BY Service ORDER BY 1", 500),
        ("SELECT max(Service) FROM T", "Total"),
        ("PIVOT T ON Service USING sum(Fee)", 1200),
    ],
)
def test_a_query_that_keeps_a_total_apart_from_its_rows_works(memo, sql, value):
    assert memo(FEES, sql)[0][0] == value


@pytest.mark.parametrize(
    ("sql", "value"),
    [
        ("SELECT count(*) FROM T {}", 3),
        ("SELECT count() FROM T {}", 3),
        ("SELECT count(a.*) FROM T a {}", 3),
        ("SELECT count(DISTINCT Service) FROM T {}", 3),
        ("SELECT count(*) FILTER (Fee > 600) FROM T {}", 2),
        ("SELECT count_if(Fee > 600) FROM T {}", 2),
        ("SELECT count(*) OVER () FROM T {}", 3),
        ("SELECT arg_max(Service, Fee) FROM T {}", "Audit"),
        ("SELECT Fee FROM T {} ORDER BY Fee DESC LIMIT 1", 1200),
        ("SELECT Fee FROM T {} ORDER BY Fee DESC LIMIT 1 OFFSET 1", 800),
    ],
)
def test_a_count_or_a_ranking_that_takes_a_total_for_a_row_is_refused_with_a_way_out(memo, sql, value):
    with pytest.raises(ValueError, match="ordinary rows") as refusal:
        memo(FEES, sql.format(""))
    condition = re.search(r"(WHERE .*)\. If", str(refusal.value))[1]
    assert memo(FEES, sql.format(condition))[0] == [value]


@pytest.mark.parametrize(
    ("sql", "value"),
    [
        ("SELECT count(*) FROM T WHERE Fee < 1000", 2),
        ("SELECT count(*) FROM T WHERE Service = 'Total'", 1),
        ("SELECT count(*) FROM T GROUP BY Service", 1),
        ("SELECT count(*) FROM T WHERE Fee < 0.4 * (SELECT Fee FROM T WHERE Service = 'Total')", 2),
        ("SELECT Service FROM T ORDER BY Fee LIMIT 1", "Payroll"),
        ("SELECT Service FROM T ORDER BY Fee DESC", "Total"),
        ("SELECT Service FROM T ORDER BY Fee DESC LIMIT 100", "Total"),
        ("SELECT Service FROM T LIMIT 5", "Audit"),
        (
            "SELECT Fee / (SELECT Fee FROM T WHERE Service = 'Total') FROM T WHERE Service <> 'total' "
            "ORDER BY 1 DESC LIMIT 1",
            0.48,
        ),
    ],
)
def test_a_count_or_a_ranking_that_no_total_distorts_works(memo, sql, value):
    assert memo(FEES, sql)[0] == [value]


def test_a_subheading_is_not_counted_as_a_row(memo):
    text = ",2031 / Shops:, / North,12 / South,31"
    with pytest.raises(ValueError, match=r"NOT IN \('Shops:'\)"):
        memo(text, "SELECT count(*) FROM T")
    assert memo(text, 'SELECT count("2031") FROM T') == [[2]]


def test_a_total_is_no_slice_of_a_pie(memo):
    with pytest.raises(ValueError, match="is a total"):
        memo(FEES, "FROM T", chart="pie")
    assert len(memo(FEES, "FROM T WHERE Service <> 'Total'", chart="pie")) == 3


TABLES_WITH_TOTALS = {
    "at the foot": (FEES, 2500),
    "at the top": ("Service,Fee / Total,30 / Audit,10 / Tax,20", 30),
    "of one row": ("Service,Fee / Audit,10 / Total,10", 10),
    "misprinted": ("Service,Fee / Audit,10 / Tax,20 / Total,45", 30),
    "with no label": ("Service,Fee / Audit,105 / Tax,20 / ,125", 125),
    "by another name": ("Service,Fee / Audit,105 / Tax,20 / Amount due,125", 125),
    "in German": ("Posten,Fee / Miete,105 / Strom,20 / Summe,125", 125),
    "of an invoice": ("Service,Fee / A,60 / B,40 / Subtotal,100 / VAT,20 / Total,120", 120),
    "of weights": ("Part,Fee / A,60 kg / B,40 kg / Total,100 kg", 100),
    "beside prices": ("Part,Price,Fee / A,3,60 / B,4,40 / Total,,100", 100),
    "of percentages": ("Part,Fee / A,33.3% / B,33.3% / C,33.3% / Total,100%", 99.9),
    "in a later column": ("No,Service,Fee / 1,Audit,10 / 2,Tax,20 / ,Total,30", 30),
    "of each region": ("Area,Shop,Fee / N,a,1 / N,b,2 / N,Total,3 / S,c,5 / S,d,6 / S,Total,11", 14),
    "with an average": ("Service,Fee / A,10 / B,20 / Total,30 / Average,15", 30),
}


@pytest.mark.parametrize(("text", "total"), TABLES_WITH_TOTALS.values(), ids=TABLES_WITH_TOTALS)
def test_the_filter_that_a_refusal_offers_gives_the_right_sum(memo, text, total):
    with pytest.raises(ValueError, match="is a total") as refusal:
        memo(text, "SELECT sum(Fee) FROM T")
    condition = re.search(r"(WHERE .*)\. If", str(refusal.value))[1]
    assert memo(text, f"SELECT sum(Fee) FROM T {condition}") == [[total]]


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("Plan,Fee / Basic,100 / Plus,200 / Premium,300", 600),
        ("Firm,Seat,Fee / Shell,UK,300 / Total,France,180 / BP,UK,200", 680),
        ("Item,Fee / Net curtains,40 / Average speed camera,25 / Balance board,10", 75),
    ],
)
def test_a_table_with_no_total_is_summed(memo, text, total):
    assert memo(text, "SELECT sum(Fee) FROM T") == [[total]]


def test_a_result_line_is_a_total_and_a_cost_may_be_added_back_to_it(memo):
    sql = 'SELECT sum("2031") FROM T WHERE item IN ({})'
    for labels in ("'Revenue', 'Gross profit'", "'Revenue', 'Net income'", "'Rent', 'Total expenses'"):
        with pytest.raises(ValueError, match="is a total"):
            memo(STATEMENT, sql.format(labels))
    assert memo(STATEMENT, sql.format("'Net income', 'Tax', 'Rent'")) == [[1823]]
    assert memo(STATEMENT, sql.format("'Cost of sales', 'Total expenses'")) == [[3421]]


def test_a_total_among_years_is_left_out_by_reading_them_as_text(memo):
    text = "Year,Fee / 2023,10 / 2024,20 / Total,30"
    with pytest.raises(ValueError, match=r"NOT IN \('Total'\), with read_as=.Year=text"):
        memo(text, "SELECT sum(Fee) FROM T")
    assert memo(text, "SELECT sum(Fee) FROM T WHERE Year NOT IN ('Total')", read_as="Year=text") == [[30]]


def test_a_query_can_insist_on_its_rows(memo):
    assert memo(FEES, "SELECT sum(Fee) FROM T", read_as="rows=as_selected") == [[5000]]


def test_an_analysis_does_not_take_a_total_for_one_more_row(memo, tables):
    memo(FEES, "FROM T")
    with pytest.raises(ValueError, match="is a total"):
        tables.analyse_table("SELECT Fee FROM 'memo.docx'", "shapiro")
    assert tables.analyse_table("SELECT Fee FROM 'memo.docx' WHERE Service <> 'Total'", "shapiro")["n"] == 3


def test_figures_in_different_units_are_not_added(folder, ask, memo):
    save_pdf_tables(folder / "report.pdf", [INCOME])
    sql = """SELECT sum("2031") FROM 'report.pdf' WHERE item NOT LIKE 'Total%'"""
    with pytest.raises(ValueError, match=r"different units: 'millions' and 'per share'.*WHERE unit ="):
        ask(sql)
    assert ask(f"{sql} AND unit = 'millions'")[0] == [[73_485]]

    text = "Item,Sales,Margin / North,500,10% / South,700,20%"
    assert memo(text, "SELECT sum(Sales * Margin / 100), avg(Margin) FROM T") == [[190, 15]]
    with pytest.raises(ValueError, match="different units"):
        memo(text, "SELECT sum(value) FROM (UNPIVOT T ON Sales, Margin)")


def test_tables_in_different_scales_are_added_only_after_a_conversion(folder, ask):
    save_word_table(folder / "a.docx", "In millions", [["", "Cost"], ["Rent", "2"]])
    save_word_table(folder / "b.docx", "In thousands", [["", "Cost"], ["Rent", "500"]])
    sql = "SELECT sum(Cost) FROM (SELECT Cost FROM 'a.docx' UNION ALL SELECT {} FROM 'b.docx')"
    with pytest.raises(ValueError, match="'millions' and 'thousands'"):
        ask(sql.format("Cost"))
    assert ask(sql.format("Cost / 1000"))[0] == [[2.5]]


def test_a_real_balance_sheet_is_summed_only_without_its_totals(shared_data):
    tables = Tables(Files(shared_data / "real"))
    sql = """SELECT sum("MAY 31, 2023") FROM 'NIKE_2023_10K.pdf/page 61'"""
    with pytest.raises(ValueError, match="'Total current assets' is a total"):
        tables.query_tables(sql)
    assert tables.query_tables(f"{sql} WHERE item NOT ILIKE 'total%'")["rows"] == [[2 * 37_531]]
    two_totals = "item IN ('Total current liabilities', 'Total shareholders'' equity')"
    assert tables.query_tables(f"{sql} WHERE {two_totals}")["rows"] == [[23_260]]


@pytest.fixture
def costs(folder):
    """A table that runs over pages 2 to 4, between two others."""
    header = ["", "2031", "2030"]
    first = [header, ["Wages", "410", "380"], ["Rent", "95", "90"], ["Power", "12", "14"]]
    second = [header, ["Travel", "31", "28"], ["Legal", "7", "9"], ["Audit", "5", "4"]]
    third = [header, ["Post", "2", "3"], ["Water", "1", "1"], ["Total", "563", "529"]]
    save_pdf_tables(
        folder / "r.pdf",
        [INCOME],
        [INCOME, ("Costs (in thousands)", first)],
        [("Costs (in thousands) (continued)", second)],
        [("Costs (in thousands) (continued)", third)],
        [INCOME],
    )


@pytest.mark.parametrize("part", ["page 2#2", "page 3", "page 4", "pages 3-4"])
@pytest.mark.parametrize("select", ['sum("2031")', "count(*)"])
def test_an_aggregate_of_a_part_of_a_table_is_refused_with_the_name_of_the_whole(costs, ask, part, select):
    with pytest.raises(ValueError, match=r"only a part of a table.*'r.pdf/pages 2-4#2'"):
        ask(f"SELECT {select} FROM 'r.pdf/{part}'")


def test_rows_that_are_named_can_be_summed_on_their_own_page(costs, ask):
    sql = """SELECT sum("2031") FROM 'r.pdf/page 3' WHERE {}"""
    assert ask(sql.format("item IN ('travel', 'Legal')"))[0] == [[38]]
    for condition in ("item IN ('Legal', 'Rent')", "item <> 'Legal'", "item = 'Legal' OR item LIKE 'R%'"):
        with pytest.raises(ValueError, match="only a part"):
            ask(sql.format(condition))


def test_a_range_of_pages_gives_one_table_whose_figures_keep_their_pages(costs, ask, tables):
    whole = "'r.pdf/pages 2-4#2'"
    assert ask(f"""SELECT sum("2031") FROM {whole} WHERE item <> 'Total'""")[0] == [[563]]
    with pytest.raises(ValueError, match="is a total"):
        ask(f"""SELECT sum("2031") FROM {whole} WHERE item IN ('Wages', 'Total')""")
    result = tables.query_tables(f"""SELECT "2031" FROM {whole} WHERE item IN ('Rent', 'Travel')""")
    printed = [
        (excerpt["page"], excerpt["text"][cell["start"] : cell["end"]])
        for excerpt in result["_display"]["excerpts"]
        for cell in excerpt["cells"]
    ]
    assert printed == [(2, "95"), (3, "31")]


def test_the_parts_of_a_table_can_be_read_singly_or_joined_by_hand(costs, ask):
    rows, notes = ask("""SELECT "2031" FROM 'r.pdf/page 3' WHERE item = 'Legal'""")
    assert rows == [[7]] and "only a part" in notes
    parts = " UNION ALL ".join(f"FROM 'r.pdf/page {page}'" for page in ("2#2", "3", "4"))
    assert ask(f"""SELECT sum("2031") FROM ({parts}) WHERE item <> 'Total'""")[0] == [[563]]
    with pytest.raises(ValueError, match="is a total"):
        ask(f"""SELECT sum("2031") FROM ({parts})""")


def test_a_range_with_a_scanned_page_is_refused_rather_than_read_in_part(folder, ask):
    Image.effect_noise((400, 560), 80).save(folder / "scan.png")
    table = Table([["Item", "Cost"], ["Desks", "410"], ["Lamps", "95"], ["Rugs", "37"]], [200, 80])
    SimpleDocTemplate(str(folder / "r.pdf")).build(
        [table, PageBreak(), Picture(folder / "scan.png", 430, 660)]
    )
    with pytest.raises(ValueError, match="has a scanned page"):
        ask("SELECT sum(Cost) FROM 'r.pdf/pages 1-2'")
    assert ask("SELECT sum(Cost) FROM 'r.pdf/page 1'")[0] == [[542]]


@pytest.mark.parametrize("repeated_rows", [0, 1])
@pytest.mark.parametrize("style", [[], [("GRID", (0, 0), (-1, -1), 0.5, "black")]])
def test_a_long_invoice_is_one_table_with_or_without_repeated_headings(folder, ask, repeated_rows, style):
    rows = [["Item", "Units", "Cost"], *([f"Part {n}", "2", f"{n}.50"] for n in range(100))]
    table = Table([*rows, ["Total", "200", "5,000.00"]], [200, 80, 80], style=style, repeatRows=repeated_rows)
    SimpleDocTemplate(str(folder / "r.pdf")).build([table])
    with pytest.raises(ValueError, match=r"'r.pdf/pages 1-3'"):
        ask("SELECT sum(Cost) FROM 'r.pdf/page 1'")
    assert ask("SELECT sum(Cost) FROM 'r.pdf/pages 1-3' WHERE Item <> 'Total'")[0] == [[5000]]


def test_tables_with_the_same_headings_and_their_own_titles_stay_apart(folder, ask):
    header = ["", "2031", "2030"]
    costs = [header, ["Wages", "410", "380"], ["Rent", "95", "90"], ["Power", "12", "14"]]
    sales = [header, ["Shops", "31", "28"], ["Online", "7", "9"], ["Fairs", "5", "4"]]
    save_pdf_tables(folder / "r.pdf", [("Costs", costs)], [("Sales", sales)])
    assert ask("""SELECT sum("2031") FROM 'r.pdf/page 1'""")[0] == [[517]]


def test_a_table_runs_on_over_slides_only_if_the_title_says_so(folder, ask):
    deck = Presentation()
    for title, cost in (("Costs", "5"), ("Costs (cont.)", "7"), ("Plans", "100")):
        slide = deck.slides.add_slide(deck.slide_layouts[5])
        slide.shapes.title.text = title
        table = slide.shapes.add_table(2, 2, 0, 3_000_000, 4_000_000, 900_000).table
        for cell, text in zip(table.iter_cells(), ["Item", "Cost", f"Item {cost}", cost], strict=True):
            cell.text = text
    deck.save(folder / "d.pptx")
    with pytest.raises(ValueError, match=r"'d.pptx/slides 1-2'"):
        ask("SELECT sum(Cost) FROM 'd.pptx/slide 1'")
    assert ask("SELECT sum(Cost) FROM 'd.pptx/slides 1-2'")[0] == [[12]]
    assert ask("SELECT sum(Cost) FROM 'd.pptx/slide 3'")[0] == [[100]]


def test_two_estimates_with_the_same_headings_stay_two_tables(shared_data):
    tables = Tables(Files(shared_data / "real"))
    sql = (
        """SELECT sum(Cost) FROM 'REPAIR-2022-INV-001_multipage.pdf/page 1#2' WHERE item NOT ILIKE '%total'"""
    )
    assert tables.query_tables(sql)["rows"] == [[3008.46]]
