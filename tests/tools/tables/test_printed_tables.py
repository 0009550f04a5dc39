"""A table in a PDF, a Word file or a slide is queried like any other."""

import csv

import docx
import pytest
from pptx import Presentation

from fakes.reports import INCOME, save_pdf_tables, save_word_table

PAGE = "'report.pdf/page 2'"


@pytest.fixture
def report(folder):
    save_pdf_tables(folder / "report.pdf", [], [INCOME])


@pytest.fixture
def word(folder, tables):
    def query(rows, caption="", sql="FROM 'memo.docx'", **options):
        save_word_table(folder / "memo.docx", caption, rows)
        return tables.query_tables(sql, **options)

    return query


def test_a_statement_keeps_every_row_with_its_figures_as_numbers(report, tables):
    result = tables.query_tables(f"FROM {PAGE}")
    assert result["columns"] == ["item", "2031", "2030", "section", "unit"]
    assert result["rows"] == [
        ["Product sales", 30_120, 28_004, None, "millions"],
        ["Service sales", 7_411, 6_950, None, "millions"],
        ["Total sales", 37_531, 34_954, None, "millions"],
        ["Restructuring", -1_577, None, None, "millions"],
        ["Order backlog", 37_531, 31_200, None, "millions"],
        ["Earnings per share:", None, None, "Earnings per share", None],
        ["Earnings per share: Basic", 3.27, 3.83, "Earnings per share", "per share"],
        ["Average shares outstanding:", None, None, "Average shares outstanding", None],
        [
            "Average shares outstanding: Basic",
            1551.6,
            1578.8,
            "Average shares outstanding",
            "millions of shares",
        ],
    ]


def test_every_result_states_the_scale_and_that_there_are_subtotals(report, ask, tables):
    _, notes = ask(f'SELECT "2031" FROM {PAGE}')
    described = " ".join(tables.describe_table("report.pdf/page 2")["tables"][0]["notes"])
    sql = f"""SELECT "2031", "2030" FROM {PAGE} WHERE unit = 'millions' AND item <> 'Total sales'"""
    analysed = " ".join(tables.analyse_table(sql, "pearson")["notes"])
    for text in (notes, described, analysed):
        assert "Its figures are in millions" in text
        assert "'Earnings per share: Basic' per share" in text
        assert "totals of other rows: 'Total sales'" in text


def test_a_join_on_labels_gives_each_row_once(report, ask):
    rows, _ = ask(f"SELECT item FROM {PAGE} a JOIN {PAGE} b USING (item)")
    assert len(rows) == 9


def test_one_of_several_tables_on_a_page_must_be_named(folder, ask, tables):
    costs = (
        "Costs (in thousands)",
        [["", "2031", "2030"], ["Wages", "$410", "$380"], ["Rent", "95", "90"], ["Power", "12", "14"]],
    )
    save_pdf_tables(folder / "report.pdf", [INCOME, costs])
    with pytest.raises(
        ValueError, match=r"has 2 tables: 'report.pdf/page 1#1'.*'report.pdf/page 1#2'.*Costs"
    ):
        ask("SELECT item, \"2031\" FROM 'report.pdf/page 1'")
    assert ask("SELECT \"2031\" FROM 'report.pdf/page 1#2' WHERE item = 'Rent'")[0] == [[95]]
    assert len(tables.describe_table("report.pdf/page 1")["tables"]) == 2


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("report.pdf/page 1", "No table was found in report.pdf, page 1"),
        ("report.pdf/page 3", "has pages 1 to 2"),
        ("report.pdf/page 2#2", "There is no table #2"),
        ("other.pdf/page 2", "There is no file other.pdf"),
        ("report", "The tables are: 'report.pdf/page N'"),
    ],
)
def test_a_name_that_means_no_table_is_refused_with_the_cause(report, ask, name, message):
    with pytest.raises(ValueError, match=message):
        ask(f"FROM '{name}'")


@pytest.mark.parametrize("name", ["memo.docx#2", "memo.docx/table 2", "memo.docx/Fees", "memo.docx/fees#1"])
def test_a_word_table_is_named_by_its_number_or_its_heading(folder, ask, name):
    document = docx.Document()
    for heading, price in (("Rates", "10"), ("Fees", "$1,250")):
        document.add_heading(heading)
        table = document.add_table(3, 2)
        for cell, text in zip(table._cells, ["Region", "Price", "North", price, "North", "5"], strict=True):
            cell.text = text
    document.save(folder / "memo.docx")
    assert ask(f"SELECT Region, sum(Price) FROM '{name}' GROUP BY 1")[0] == [["North", 1255]]


def test_a_slides_table_takes_its_scale_from_the_title(folder, ask):
    deck = Presentation()
    deck.slides.add_slide(deck.slide_layouts[6])
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Sales (€m)"
    table = slide.shapes.add_table(2, 2, 0, 3_000_000, 4_000_000, 900_000).table
    for cell, text in zip(table.iter_cells(), ["Region", "2031", "North", "(1.234,5)"], strict=True):
        cell.text = text
    deck.save(folder / "deck.pptx")
    rows, notes = ask("FROM 'deck.pptx/slide 2'")
    assert rows == [["North", -1234.5]]
    assert "Its figures are in millions" in notes


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("$ (1,577)", -1577),
        ("−4.5", -4.5),
        ("(12)%", -12),
        ("250¹", 250),
        ("110²", 110),
        ("250⁽¹⁾", 250),
        ("250 (a)", 250),
        ("250*", 250),
        ("$—", None),
        ("—%", None),
        ("n/m", None),
    ],
)
def test_signs_and_footnote_marks_are_taken_off_a_figure(word, cell, value):
    result = word([["", "Value"], ["First", "$1,000.5"], ["Second", cell]])
    assert result["rows"][1][1] == value


@pytest.mark.parametrize("cell", ["10³", "€7", "40 kg", "$1.2 billion"])
def test_a_cell_that_is_not_like_its_column_is_refused_and_not_guessed(word, cell):
    rows = [["", "Value"], ["First", "$1,000.5"], ["Second", "$3"], ["Third", cell]]
    with pytest.raises(ValueError, match="read_as"):
        word(rows, sql="SELECT sum(Value) FROM 'memo.docx'")


@pytest.mark.parametrize(
    ("caption", "label", "cell", "scale"),
    [
        ("(In millions, except per share data)", "Diluted earnings per share", "3.23", 0),
        ("(In millions, except per share data)", "Dividends ($1.07 per share)", "1,692", 6),
        ("(In millions, except per share data)", "Repurchase of shares", "(650)", 6),
        ("(In millions, except per share data)", "Shares used in earnings per share", "783", 6),
        ("(In thousands, except share and per share data)", "Weighted average shares", "384,018", 0),
        (
            "(In millions, except number of shares, which are in thousands)",
            "Weighted average shares",
            "15,744",
            3,
        ),
        ("(In millions, except number of shares, which are in thousands)", "Costs", "15,744", 6),
        ("(Dollars in millions)", "Weighted average shares", "783", None),
        ("(In millions)", "Gross margin", "43.5%", 0),
        ("(In millions)", "Change in margin", "(250) bps", 0),
        ("(In millions, except per share data)", "Dividends declared", "1.32", None),
        ("(In millions)", "Number of stores", "1,032", None),
        ("(In millions)", "Tonnes shipped (in thousands)", "412", 3),
        ("Share repurchases were as follows: In Millions", "Price", "876.8", 6),
        ("Amounts in £'000", "Costs", "412", 3),
        ("We raised $5 million.", "Costs", "412", None),
    ],
)
def test_a_captions_scale_holds_only_for_the_figures_that_it_is_about(word, caption, label, cell, scale):
    result = word([["", "2031"], ["Sales", "$1,000.5"], [label, cell], ["Tax", "9"]], caption)
    assert result["_display"]["scales"][1][1] == scale


def test_a_percent_sign_in_the_first_row_holds_for_the_rows_that_may_be_percentages(word):
    rows = [["", "2031"], ["Tax rate", "21.0%"], ["State taxes", "1.5"], ["Tax paid", "1,131"]]
    assert [row[-1] for row in word(rows, "(In millions)")["rows"]] == ["percent", "percent", "millions"]


def test_labels_that_no_subheading_tells_apart_are_numbered(word):
    rows = [["", "2031"], ["Other", "1"], ["Wages", "2"], ["Other", "3"], ["", "6"]]
    assert [row[0] for row in word(rows)["rows"]] == ["Other (1st)", "Wages", "Other (2nd)", "(no label)"]


def test_a_changed_document_is_read_again(word):
    assert word([["", "2031"], ["Sales", "1"]])["rows"] == [["Sales", 1]]
    assert word([["", "2031"], ["Sales", "22"]])["rows"] == [["Sales", 22]]


def download_rows(tables, sql):
    return list(csv.reader(tables.download({"sql": sql}, "csv").decode("utf-8-sig").splitlines()))


def test_a_download_names_the_scale_and_the_source_of_its_figures(report, tables):
    sql = f"""SELECT item, "2031", "2031" / 1000 AS big FROM {PAGE} WHERE item = 'Total sales'"""
    header, row = download_rows(tables, sql)
    assert header == ["item", "2031 (millions)", "big (billions)", "source"]
    assert row[0] == "Total sales" and [float(cell) for cell in row[1:3]] == [37_531, 37.531]
    assert row[3].startswith("report.pdf, page 2") and "millions" in row[3]


def test_a_download_gives_each_row_its_scale_where_they_differ(report, tables):
    sql = f"""SELECT "2031" FROM {PAGE} WHERE item IN ('Total sales', 'Earnings per share: Basic')"""
    header, *rows = download_rows(tables, sql)
    assert header == ["2031", "scale of 2031", "source"]
    assert [(float(row[0]), row[1]) for row in rows] == [(37_531, "millions"), (3.27, "")]


def test_a_documents_percentages_meet_a_data_files_only_after_a_choice(folder, save, ask):
    rows = [["Region", "Margin", "Staff"], ["North", "14%", "7"], ["South", "20%", "9"]]
    save_word_table(folder / "memo.docx", "", rows)
    save("plan.csv", "Region,Target\nNorth,10%\nSouth,25%\n")
    joined = "FROM 'memo.docx' JOIN plan USING (Region) ORDER BY Region"
    with pytest.raises(ValueError, match=r"14% is 14, but in a file such as plan\.csv, 14% is 0\.14"):
        ask(f"SELECT Margin > Target {joined}")
    converted = f"SELECT Margin / 100 > Target {joined}"
    assert ask(converted, read_as="percentages=as_printed")[0] == [[True], [False]]
    assert ask(f"SELECT Staff, Target {joined}")[0] == [[7, 0.1], [9, 0.25]]
