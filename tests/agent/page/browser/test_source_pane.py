"""The source pane: a click on a receipt or an attachment opens the document beside the answer."""

import io

import docx
import openpyxl
import pytest
from playwright.sync_api import expect
from reportlab.pdfgen.canvas import Canvas

from fakes.service import call, say
from fakes.tab import Tab

pytestmark = pytest.mark.browser
FILLER = "\n".join(["This line fills the page, so that the report is a long one."] * 36)
SOLD = [f"{number * 1_011:,}" for number in range(1, 13)]


@pytest.fixture
def report(make_pdf):
    """Each page has its figure twice, and only the sentence at its foot is about pianos."""
    pages = [
        f"Branch {number} owes {sold} euros.\n{FILLER}\nBranch {number} sold {sold} pianos."
        for number, sold in enumerate(SOLD, 1)
    ]
    return make_pdf(*pages)


def ask_about(tab, gemini, name, data, *turns):
    tab.upload("Files to upload", name, data)
    expect(tab.chips).to_contain_class("ready")
    gemini.script(*turns)
    tab.ask("What does it say?")


def ask_about_branches(tab, gemini, report):
    answer = "\n".join(f"- Branch {n} sold {sold}[^{n}] pianos." for n, sold in enumerate(SOLD, 1))
    ask_about(
        tab, gemini, "report.pdf", report, call("read_file", path="report.pdf", pages="1-12"), say(answer)
    )


def receipt(tab, text):
    return tab.answer.get_by_role("button", name=text, exact=True)


def expect_page(tab, number):
    expect(tab.source.get_by_role("img")).to_have_attribute("alt", f"Page {number} of report.pdf")


def test_any_cited_page_opens_beside_the_answer_with_one_sentence_highlighted(tab, gemini, report):
    ask_about_branches(tab, gemini, report)
    expect(tab.chat.get_by_text("Read all 12 pages of report.pdf")).to_be_visible()
    receipt(tab, SOLD[10]).click()
    expect_page(tab, 11)
    expect(tab.answer).to_be_in_viewport()
    expect(tab.source.locator("mark")).to_be_in_viewport()
    picture, mark = tab.source.get_by_role("img").bounding_box(), tab.source.locator("mark").bounding_box()
    assert mark["y"] > picture["y"] + picture["height"] / 2

    tab.click("Next page")
    expect_page(tab, 12)
    expect(tab.source.locator("mark")).to_have_count(0)
    tab.click("Previous page")
    expect(tab.source.locator("mark")).to_have_count(1)
    tab.source.get_by_label("Page number").fill("3")
    tab.page.keyboard.press("Enter")
    expect_page(tab, 3)

    tab.click("Zoom in")
    assert tab.source.get_by_role("img").bounding_box()["width"] == pytest.approx(
        picture["width"] * 1.5, rel=0.05
    )
    tab.click("Show in the trace")
    expect(tab.source).to_be_hidden()
    expect(tab.trace.locator("mark").first).to_contain_text(SOLD[10])


def test_on_a_phone_a_page_is_sharp_and_the_keyboard_leads_there_and_back(serve, visit, gemini, report):
    tab = visit(serve(), width=390, height=700, device_scale_factor=3)
    ask_about_branches(tab, gemini, report)
    receipt(tab, SOLD[1]).press("Enter")
    expect_page(tab, 2)
    expect(tab.source.locator("mark")).to_be_in_viewport()
    assert tab.source.get_by_role("img").evaluate("img => img.naturalWidth / img.width") >= 3
    assert tab.page.evaluate("document.documentElement.scrollWidth") == 390
    tab.page.keyboard.press("Escape")
    expect(receipt(tab, SOLD[1])).to_be_focused()


def test_each_operand_of_a_sum_opens_its_own_page(tab, gemini, report):
    answer = "Branch 2 sold 2,022[^2] pianos and branch 9 sold 9,099[^9] pianos: 2,022 + 9,099 = 11,121."
    ask_about(
        tab, gemini, "report.pdf", report, call("read_file", path="report.pdf", pages="1-12"), say(answer)
    )
    for operand, page in [(0, 2), (1, 9)]:
        receipt(tab, "11,121").click()
        tab.page.locator(".gl-popover ul ul .source").nth(operand).click()
        expect_page(tab, page)
        expect(tab.source.locator("mark")).to_have_count(1)


def contract():
    document = docx.Document()
    document.add_heading("Fees", 1)
    document.add_paragraph(
        "🎹 <b>The deposit</b> is 4,825 euros. The late fee is 4,825 euros. Nothing else is due."
    )
    table = document.add_table(2, 3)
    for cell, text in zip(table._cells, ["Service", "2024", "2025", "Tuning", "7,310", "7,310"], strict=True):
        cell.text = text
    document.save(file := io.BytesIO())
    return file.getvalue()


def test_a_word_file_opens_as_text_at_its_sentence_or_cell_here_and_in_an_export(
    tab, gemini, browser, tmp_path
):
    answer = "The late fee is 4,825[^1] euros. Tuning cost 7,310[^1] in 2025."
    ask_about(tab, gemini, "contract.docx", contract(), say(answer))
    (export := tmp_path / "export.html").write_bytes(tab.download("Export page").read_bytes())
    offline = Tab(browser, export.as_uri(), offline=True)
    for each in (tab, offline):
        receipt(each, "4,825").click()
        expect(each.source.get_by_role("heading", name="Fees")).to_be_visible()
        expect(each.source.locator("mark")).to_have_text("The late fee is 4,825 euros.")
        expect(each.source).to_contain_text("<b>The deposit</b>")
        receipt(each, "7,310").click()
        expect(each.source.locator("td:nth-child(3) mark")).to_have_text("7,310")
        expect(each.source.locator("mark")).to_have_count(1)
    assert offline.problems == []
    offline.page.context.close()


def ledger(suffix):
    rows = [["Item", "Cost"], *([f'Part {number}, "new"', 100_000 + number] for number in range(2, 1_001))]
    if suffix == "csv":
        return "\n".join('"' + name.replace('"', '""') + f'";{cost}' for name, cost in rows).encode()
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    workbook.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
def test_a_spreadsheet_opens_as_a_grid_at_its_cell_under_its_headings(tab, gemini, suffix):
    name = f"ledger.{suffix}"
    ask_about(
        tab, gemini, name, ledger(suffix), call("read_file", path=name), say("Part 750 cost 100750[^1].")
    )
    receipt(tab, "100750").click()
    row = tab.source.get_by_role("row").filter(has=tab.page.locator("mark"))
    expect(row.get_by_role("cell")).to_have_text(["750", 'Part 750, "new"', "100750"])
    expect(row.locator("mark")).to_be_in_viewport()
    expect(tab.source.get_by_role("columnheader", name="Cost")).to_be_in_viewport()


def test_an_attachment_opens_before_and_after_it_is_sent(tab, gemini, report):
    tab.upload("Files to upload", "report.pdf", report)
    tab.chips.get_by_role("button", name="report.pdf PDF").click()
    expect_page(tab, 1)
    tab.click("Close", tab.source)
    gemini.script(say("A report."))
    tab.ask("What is it?")
    expect(tab.chat.get_by_text("Read nothing of report.pdf")).to_be_visible()
    tab.chat.get_by_role("button", name="report.pdf").click()
    tab.click("Next page")
    expect_page(tab, 2)
    assert tab.download("Download", tab.source).read_bytes() == report


def test_an_export_holds_every_cited_page(tab, gemini, report, browser, tmp_path):
    ask_about_branches(tab, gemini, report)
    (export := tmp_path / "export.html").write_bytes(tab.download("Export page").read_bytes())
    offline = Tab(browser, export.as_uri(), offline=True)
    for number in (1, 12):
        receipt(offline, SOLD[number - 1]).click()
        expect_page(offline, number)
        expect(offline.source.locator("mark")).to_be_in_viewport()
    assert offline.problems == []
    offline.page.context.close()


def test_a_file_that_has_changed_is_not_shown_as_the_source(serve, visit, gemini, report, make_pdf, tmp_path):
    (folder := tmp_path / "folder").mkdir()
    (folder / "report.pdf").write_bytes(report)
    tab = visit(serve(folder=folder))
    gemini.script(call("read_file", path="report.pdf", pages="1"), say("Branch 1 sold 1,011[^1] pianos."))
    tab.ask("How many?")
    (folder / "report.pdf").write_bytes(make_pdf("Branch 1 sold 5,000 pianos."))
    receipt(tab, "1,011").click()
    expect(tab.source).to_contain_text("changed or deleted since it was read")
    expect(tab.source.locator("mark")).to_have_text("Branch 1 sold 1,011 pianos.")
    expect(tab.source.get_by_role("img")).to_have_count(0)


def test_a_red_figure_opens_its_source_and_a_dotted_one_offers_the_page_that_it_cites(tab, gemini, report):
    answer = say("Branch 8 sold 8,808[^8] pianos.\n\nThe rent is $73,456[^5].")
    ask_about(
        tab, gemini, "report.pdf", report, call("read_file", path="report.pdf", pages="1-12"), answer, answer
    )
    tab.answer.locator(".gl-receipt.near_miss").click()
    expect_page(tab, 8)
    expect(tab.source.locator("mark")).to_have_count(1)

    receipt(tab, "73,456").click()
    tab.click("Open what it cites: report.pdf, page 5")
    expect_page(tab, 5)
    expect(tab.source.locator("mark")).to_have_count(0)
    expect(tab.source).to_contain_text("73,456 · Not confirmed")


def test_a_figure_that_fits_two_cells_says_so_before_it_opens_one(tab, gemini):
    payslip = b"Item | Current | Year to date\nGross pay | 6,250 | 37,500"
    ask_about(tab, gemini, "payslip.txt", payslip, say("Your gross pay is 37,500."))
    receipt(tab, "37,500").click()
    tab.page.locator(".gl-popover").get_by_role("button", name="fit the 6,250 there just as well").click()
    expect(tab.source.locator("mark")).to_have_text("37,500")


@pytest.mark.parametrize(("size", "is_enlarged"), [(5, True), (14, False)])
def test_a_page_opens_enlarged_only_if_its_type_is_too_small_to_read(tab, gemini, size, is_enlarged):
    canvas = Canvas(None)
    canvas.setFont("Helvetica", size)
    canvas.drawString(330, 200, "The deposit is $12,300.")
    canvas.showPage()
    ask_about(tab, gemini, "report.pdf", canvas.getpdfdata(), say("The deposit is $12,300[^1]."))
    receipt(tab, "12,300").click()
    expect(tab.source.locator("mark")).to_be_in_viewport(ratio=1)
    assert tab.source.locator("mark").bounding_box()["height"] >= 6 + 4  # with its margins
    expect(tab.source.get_by_label("Zoom out")).to_have_attribute(
        "aria-disabled", str(not is_enlarged).lower()
    )
