"""A turn's final table, its query and its downloads stand with the answer."""

import csv

import pytest
from playwright.sync_api import expect

from fakes.reports import INCOME, save_pdf_tables
from fakes.service import call, say
from fakes.tab import Tab

pytestmark = pytest.mark.browser
SQL = """SELECT item, "2031", "2030"
FROM 'report.pdf/page 1'
WHERE item LIKE '%sales'"""


@pytest.fixture
def ask(serve, visit, gemini, tmp_path):
    def ask(**options):
        tab = visit(serve(), **options)
        save_pdf_tables(tmp_path / "report.pdf", [INCOME])
        tab.upload("Files to upload", "report.pdf", (tmp_path / "report.pdf").read_bytes())
        expect(tab.chips).to_contain_class("ready")
        gemini.script(
            call("query_tables", sql="FROM 'report.pdf/page 1'"),
            call("query_tables", sql=SQL),
            say("Total sales were $37.5 billion in 2031."),
        )
        tab.ask("What were the sales?")
        return tab

    return ask


def table_of(tab):
    return tab.chat.get_by_role("figure")


@pytest.mark.parametrize(("width", "dark"), [(1440, False), (390, True)])
def test_only_the_final_table_is_shown_with_its_scale_and_its_query(ask, width, dark):
    tab = ask(width=width, dark=dark)
    expect(table_of(tab)).to_have_count(1)
    expect(table_of(tab).locator("td:first-child")).to_have_text(
        ["Product sales", "Service sales", "Total sales"]
    )
    expect(table_of(tab)).to_contain_text("From report.pdf, page 1: Statement of income (in millions")
    assert table_of(tab).locator("pre").inner_text() == SQL
    assert tab.chat.locator(".gl-scroll").evaluate("(pane) => pane.scrollWidth <= pane.clientWidth")
    expect(table_of(tab).locator("td").last).to_be_in_viewport(ratio=0.9)


def test_the_table_downloads_under_a_meaningful_name_from_the_page_and_the_export(ask, browser, tmp_path):
    tab = ask()
    (export := tmp_path / "export.html").write_bytes(tab.download("Export page").read_bytes())
    offline = Tab(browser, export.as_uri(), offline=True)
    for each in (tab, offline):
        with each.page.expect_download() as started:
            each.click("Download CSV", table_of(each))
        assert started.value.suggested_filename == "report-page-1-item-2031-2030.csv"
        with started.value.path().open(encoding="utf-8-sig") as file:
            assert list(csv.reader(file, quoting=csv.QUOTE_NONNUMERIC))[-1][:3] == [
                "Total sales",
                37531,
                34954,
            ]
        each.click("37.5 billion", each.answer)
        expect(each.source.locator("mark")).to_have_count(1)
    expect(offline.button("Edit query")).to_have_count(0)
    assert offline.problems == []
    offline.page.context.close()


def test_a_query_is_edited_as_sql_and_a_later_turn_with_no_query_has_no_table(ask, gemini):
    tab = ask()
    tab.click("Edit query")
    sql_box = tab.dialog.get_by_label("sql", exact=True)
    expect(sql_box).to_have_value(SQL)
    sql_box.fill(SQL.replace("%sales", "Service%"))
    tab.dialog.get_by_label("Other arguments").fill('{"title": ')
    tab.click("Run from here")
    expect(tab.dialog.get_by_role("alert")).to_contain_text("one JSON object")
    tab.dialog.get_by_label("Other arguments").fill('{"title": "Services"}')
    gemini.script(say("There."))
    tab.click("Run from here")
    expect(table_of(tab).locator("td:first-child")).to_have_text(["Service sales"])
    expect(table_of(tab).locator("figcaption")).to_contain_text("Services · From report.pdf")
    expect(table_of(tab).locator("figcaption")).to_contain_text("edited")
    tab.wait_until("idle")
    gemini.script(say("You are welcome."))
    tab.ask("Thanks")
    expect(table_of(tab)).to_have_count(1)
