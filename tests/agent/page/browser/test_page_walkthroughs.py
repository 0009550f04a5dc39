"""The steps of the manual's walkthroughs work in the page, with the manual's own questions and buttons."""

import docx
import pytest
from playwright.sync_api import expect

from fakes.walkthroughs import SQL, Walkthrough
from glassloop.agent.cli.options import load_tools
from glassloop.app import SAMPLES

pytestmark = pytest.mark.browser


def attach(tab, name):
    tab.upload("Files to upload", name, (SAMPLES / name).read_bytes())
    expect(tab.chips).to_contain_class("ready")


def test_a_figure_of_the_report_opens_on_its_cell(tab, gemini):
    walkthrough = Walkthrough("report")
    question, follow_up = walkthrough.questions
    gemini.script(*walkthrough.replies)
    attach(tab, "sample-report.pdf")
    tab.ask(question)
    expect(tab.button("corrected")).to_be_visible()
    tab.click("6,315 thousand", tab.answer)
    expect(tab.source.get_by_role("img")).to_have_attribute("alt", "Page 2 of sample-report.pdf")
    expect(tab.source.locator("mark")).to_have_count(1)
    tab.page.keyboard.press("Escape")
    expect(tab.source).to_be_hidden()

    tab.ask(follow_up)
    tab.click("4,940", tab.answer)
    expect(tab.source.locator("mark")).to_have_count(1)


def test_a_spreadsheets_totals_are_verified_and_handed_on(tab, gemini):
    walkthrough = Walkthrough("spreadsheet")
    gemini.script(*walkthrough.replies)
    attach(tab, "sales.csv")
    tab.ask(*walkthrough.questions)
    table = tab.chat.get_by_role("figure").filter(has_text=SQL)
    expect(tab.button(walkthrough.button("Edit query"), table)).to_be_visible()
    tab.click(walkthrough.button("Verify"))
    expect(tab.dialog).to_contain_text("query_tables")
    tab.page.keyboard.press("Escape")

    assert "South,25109.56" in tab.download(walkthrough.button("Download CSV"), table).read_text(
        "utf-8"
    ).replace('"', "")
    document = docx.Document(tab.download(walkthrough.button("Export to Word")))
    assert document.tables[0].cell(1, 0).text == "South"
    assert SQL in tab.download(walkthrough.button("Export page")).read_text("utf-8")


def test_a_figure_from_a_readers_own_tool_opens_its_result(serve, visit, gemini, tmp_path):
    walkthrough = Walkthrough("tool")
    (tmp_path / "stock.py").write_text(walkthrough.blocks("python")[0], "utf-8")
    tab = visit(serve(tools=load_tools(tmp_path / "stock.py")))
    gemini.script(*walkthrough.replies)
    tab.ask(*walkthrough.questions)
    tab.click("140", tab.answer)
    expect(tab.trace.locator("mark").first).to_contain_text("140")
