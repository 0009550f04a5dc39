"""Results as their tools describe them: tables, charts, cited pages and attachments."""

import csv
import re
import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect

from fakes.paths import ROOT
from glassloop.agent import Log, Tool
from glassloop.agent.cli.options import load_tools
from glassloop.agent.log.migration import migrate
from glassloop.agent.page.render.sources import show_places
from glassloop.agent.rerun.scripted import ScriptedModel
from glassloop.agent.results.verdicts import PageImage
from glassloop.app import SAMPLES
from glassloop.tools import Files, Tables

pytestmark = pytest.mark.browser
call = ScriptedModel.call


@pytest.fixture
def files(tmp_path):
    return Files(shutil.copytree(SAMPLES, tmp_path / "files"))


def test_the_manuals_own_tool_gets_a_table_a_chart_and_a_receipt_that_names_its_source(run, show, tmp_path):
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "tools.md").read_text("utf-8"), re.DOTALL)[1]
    (tmp_path / "shop.py").write_text(code)
    tools = load_tools(tmp_path / "shop.py")
    tab = show(run(call("weekly_sales", shop="Leeds"), "Saturday took £2,675.25.", tools=tools))
    expect(tab.trace.locator("td")).to_have_text(["Friday", "1840.5", "Saturday", "2675.25"])
    expect(tab.chat.get_by_role("img")).not_to_have_js_property("naturalWidth", 0)
    expect(tab.answer.locator(".matched")).to_have_attribute("title", re.compile("the till's records"))


def test_a_long_table_scrolls_to_its_end_and_a_figure_opens_its_cell(run, show):
    def ledger() -> list[dict]:
        """The ledger."""
        return [{"item": f"item {n}", "amount": 50_000.25 + 7 * n} for n in range(1000)]

    tab = show(run(call("ledger"), "Item 100 comes to 50,700.25.", tools=[ledger]))
    tab.trace.locator(".gl-table").evaluate("pane => pane.scrollTop = pane.scrollHeight")
    expect(tab.trace.get_by_role("cell", name="item 999")).to_be_in_viewport()
    tab.click("50,700.25", tab.answer)
    expect(tab.trace.locator("tr:has(mark) td")).to_have_text(["item 100", "50700.25"])
    expect(tab.trace.locator("mark")).to_be_in_viewport()


def test_decimal_points_stand_in_line_and_text_stays_text_in_a_csv(run, show):
    texts = ["=1+1", "\x01＠SUM(A1)", 'a "b", c\nd', "Zürich", "-2+3"]
    numbers = [1.5, 1234.125, -20, 1.0, 12345678901234567890]

    def rows() -> list[dict]:
        """Some rows."""
        return [{"text": text, "number": number} for text, number in zip(texts, numbers, strict=True)]

    tab = show(run(call("rows"), "There.", tools=[rows]))
    units = tab.trace.locator("td.number").evaluate_all("""(cells) => cells.map(({ firstChild: text }) => {
      const range = new Range();
      range.setStart(text, 0);
      range.setEnd(text, text.data.split(".")[0].length);
      return range.getBoundingClientRect().right;
    })""")
    assert len(units) == 5 and max(units) - min(units) < 1
    with tab.download("Download CSV").open(encoding="utf-8-sig", newline="") as file:
        saved = list(csv.reader(file))[1:]
    assert [text for text, _ in saved] == ["'=1+1", "'\x01＠SUM(A1)", 'a "b", c\nd', "Zürich", "'-2+3"]
    assert [number for _, number in saved] == list(map(str, numbers))


def test_a_query_shows_its_sql_a_chart_for_the_theme_and_the_tools_own_downloads(run, show, files):
    sql = "SELECT Region, sum(Revenue) AS Revenue FROM sales GROUP BY 1"
    log = run(call("query_tables", sql=sql, chart="bar"), "There.", tools=[Tables(files).query_tables])
    tab = show(log)
    expect(tab.trace.locator(".gl-blocks")).to_contain_text(sql)
    by_day = tab.chat.get_by_role("img").get_attribute("src")
    tab.page.emulate_media(color_scheme="dark")
    assert tab.chat.get_by_role("img").get_attribute("src") != by_day
    expect(tab.trace.get_by_role("button", name="Download")).to_have_text(["Download CSV", "Download PNG"])
    tab.go_live().update(log.events)
    tab.click("Download XLSX", tab.chat)
    assert tab.acted == [["download", log.events[3].calls[0].id, "xlsx", "sales-Region-Revenue.xlsx"]]


@pytest.mark.parametrize("width", [1440, 390])
def test_a_chart_enlarges_by_click_or_key_and_downloads_under_its_title(run, show, files, width):
    sql = "SELECT Region, sum(Revenue) FROM sales GROUP BY 1"
    drawing = call("query_tables", sql=sql, chart="pie", title="売上 / <b>2025</b>")
    tab = show(run(drawing, "There.", tools=[Tables(files).query_tables]), width=width, dark=True)
    chart = tab.chat.get_by_role("button", name="A pie chart")
    chart.click()
    expect(tab.dialog.get_by_role("heading")).to_have_text("売上 / <b>2025</b>")
    assert tab.dialog.get_by_role("img").bounding_box()["width"] > 1.5 * chart.bounding_box()["width"]
    tab.page.keyboard.press("Escape")
    expect(tab.dialog).to_have_count(0)
    tab.page.keyboard.press("Enter")
    with tab.page.expect_download() as started:
        tab.click("Download PNG", tab.dialog)
    assert started.value.suggested_filename == "売上-b-2025-b.png"
    assert Image.open(started.value.path()).convert("L").getpixel((0, 0)) > 250


def test_the_chat_says_why_a_chart_was_not_drawn(run, show, files):
    drawing = call("query_tables", sql="SELECT Region, Revenue FROM sales", chart="bar")
    tab = show(run(drawing, "There.", tools=[Tables(files).query_tables]))
    expect(tab.chat).to_contain_text("No chart was drawn: Region repeats.")


def test_a_page_that_a_review_holds_as_a_picture_opens_with_no_file(run, show, files):
    log = run(
        call("read_file", path="sample-agreement.pdf", pages="4"),
        "The cap is $48,000.",
        tools=[files.read_file],
    )
    review = log.events[-2]
    view = show_places(Tool.of(files.read_file), [review.marks[0].place], pixels=600)
    mark = review.marks[0].model_copy(update={"place": None, "image": "a", "boxes": view.boxes[0]})
    page = PageImage(key="a", name="sample-agreement.pdf, page 4", image=view.image)
    log.events[-2] = review.model_copy(update={"marks": (mark,), "images": (page,)})
    tab = show(log)
    tab.answer.locator(".matched").click()
    pane = tab.page.get_by_role("region", name="Source")
    expect(pane.get_by_role("heading")).to_have_text("sample-agreement.pdf, page 4")
    expect(pane.locator("img ~ mark").first).to_be_in_viewport()


def test_attachments_are_chips_and_a_picture_is_a_thumbnail_on_its_request(run, show, files, tmp_path):
    Image.new("RGB", (300, 200), "teal").save(photo := tmp_path / "homework.png")
    log = run("I see.", tools=[files.read_file], attachments=[photo, SAMPLES / "sample-agreement.pdf"])
    tab = show(log)
    expect(tab.chat.locator(".gl-chip b")).to_have_text(["homework.png", "sample-agreement.pdf"])
    tab.cards("request").locator("summary").click()
    expect(tab.cards("request").locator("img")).to_have_js_property("naturalWidth", 300)
    tab.click("Copy", tab.cards("request"))
    assert log.events[0].pictures[0] in tab.clipboard_text()


def test_only_a_format_1_result_is_drawn_by_its_keys(run, show):
    def math_solver() -> dict:
        """Another tool of that name."""
        found = {"result": "4", "read_as": "2 + 2", "latex": "4", "check": "verified"}
        return found | {"_display": {"latex": "2 + 2"}}

    log = run(call("math_solver"), "It is 4.", tools=[math_solver], review=False)
    at = next(event.seq for event in log.events if event.type == "tool_result")
    log.events[at] = log.events[at].model_copy(update={"description": None})
    header, events = migrate(log.header, log.events)
    migrated = Log.create(None, header, events)
    expect(show(migrated).trace.locator(".gl-card.call .katex").first).to_be_attached()
    new = show(run(call("math_solver"), "It is 4.", tools=[math_solver]))
    expect(new.page.locator(".gl-pill:has-text('verified'), .gl-formula")).to_have_count(0)
