"""Figures from a table are confirmed by their row, their year and their unit, through the real loop."""

import os
from pathlib import Path

import pytest

from fakes.service import call, say
from glassloop.agent import Agent, Tool, history
from glassloop.agent.events import Review
from glassloop.agent.page.render.sources import show_places
from glassloop.tools.files.tools import Files

BALANCE_SHEET = """Balance sheet (in millions)
Item | 2023 | 2022 | % change
Current assets:
Accounts receivable, net | $4,131 | $4,667 | -11%
Inventories | 8,454 | 8,420 | 0%
Total current assets | 25,202 | 28,213 | -11%
Total assets | 37,531 | 40,321 | -7%
Accounts payable | 2,862 | 3,358 | -15%
Net income (loss) | (512) | 640 | -180%
Total liabilities and equity | 37,531 | 40,321 | -7%
"""


@pytest.fixture
def review(gemini, tmp_path):
    async def review(answer, *calls, question="What does it say?", folder=tmp_path):
        (tmp_path / "report.txt").write_text(BALANCE_SHEET, "utf-8")
        gemini.script(*calls or [call("read_file", path="report.txt")])
        gemini.always = lambda _: say(answer)
        run = await Agent(gemini.spec, [Files(folder).read_file], review=True).ask(question)
        return history.of_type(Review, run.log.events)[0]

    return review


@pytest.mark.parametrize("citation", ["[^1]", "", "[^9]"], ids=["cited", "uncited", "wrongly cited"])
@pytest.mark.parametrize(
    ("answer", "place"),
    [
        ("Total assets were $37,531 million{} in 2023.", "Total assets, 2023"),
        (
            "In 2023, total liabilities and equity was $37,531 million{}.",
            "Total liabilities and equity, 2023",
        ),
        ("Receivables stood at $4.7 billion{} in FY22.", "Accounts receivable, net, 2022"),
        ("## 2022\n\n- **Inventories:** $8,420M{}", "Inventories, 2022"),
        ("| $ millions | 2022 |\n|---|---|\n| Accounts payable | 3,358{} |", "Accounts payable, 2022"),
        ("Accounts payable fell 15%{}.", "Accounts payable, % change 2023"),
        ("The net loss was $512 million{} in 2023.", "Net income (loss), 2023"),
    ],
)
async def test_a_right_figure_is_green_and_names_its_row_and_year(review, answer, place, citation):
    found = await review(answer.format(citation))
    (mark,) = found.marks
    assert mark.verdict == "matched" and f"{place}, report.txt" in mark.label
    assert not found.feedback


@pytest.mark.parametrize(
    ("answer", "right"),
    [
        ("Total assets were $40,321 million[^1] in 2023.", "37,531"),
        ("Total assets were $25,202 million[^1] in 2023.", "37,531"),
        ("Total current assets were $37.5 billion in 2023.", "25,202"),
        ("Accounts payable were $4,131 million in 2023.", "2,862"),
        ("Inventories were $8,454 billion[^1] in 2023.", "8,454 (in millions)"),
        ("Inventories were $9,100 million[^1] in 2022.", "8,420"),
    ],
)
async def test_a_figure_of_another_year_row_or_scale_is_sent_back_with_the_right_one(review, answer, right):
    found = await review(answer)
    assert [mark.verdict for mark in found.marks] == ["near_miss"]
    assert f"which has {right}" in found.feedback


@pytest.mark.parametrize(
    "answer",
    [
        "Goodwill was $8,454 million[^1] in 2023.",
        "Inventories were €8,454 million in 2023.",
        "Inventories were $8,454 in 2023.",
        "Inventories were $8,420 million.",
        "Net income was $512 million in 2023.",
        "The net loss was $640 million in 2022.",
        "Accounts payable rose 15%.",
        "Staff numbers fell 7%.",
        "Average inventories were $8,437 million in 2023.",
        "If inventories were $9,000 million in 2023, that would be a record.",
    ],
)
async def test_a_figure_that_is_neither_confirmed_nor_contradicted_is_plain(review, answer):
    assert [mark.verdict for mark in (await review(answer)).marks] == ["unsourced"]


async def test_a_sum_that_takes_one_operand_from_another_year_is_not_green(review):
    found = await review("In 2023 the ratio was 28,213 / 2,862 = 9.86.")
    assert [mark.verdict for mark in found.marks] == ["unsourced", "matched", "unsourced"]


@pytest.fixture
def review_report(review):
    folder = Path(os.environ.get("GLASSLOOP_DATA", "absent"), "real")
    if not folder.is_dir():
        pytest.skip("GLASSLOOP_DATA does not name the folder that has the real reports.")

    async def review_report(name, pages, answer):
        return await review(
            answer, *(call("read_file", path=name, pages=page) for page in pages), folder=folder
        )

    return review_report


NIKE, MGM = "NIKE_2023_10K.pdf", "MGMRESORTS_2022Q4_EARNINGS.pdf"


@pytest.mark.parametrize(
    ("page", "answer", "label", "left", "top"),
    [
        ("36", "Women's grew 4%.", "Women's, % CHANGE 2023, page 36", (0.6, 0.63), (0.58, 0.59)),
        (
            "61",
            "Total liabilities and shareholders' equity was $37,531 million.",
            "TOTAL LIABILITIES AND SHAREHOLDERS' EQUITY, MAY 31, 2023, page 61",
            (0.76, 0.79),
            (0.865, 0.88),
        ),
    ],
)
async def test_a_receipt_highlights_its_one_cell(review_report, shared_data, page, answer, label, left, top):
    (mark,) = (await review_report(NIKE, [page], answer)).marks
    [[box]] = show_places(Tool.of(Files(shared_data / "real").read_file), [mark.place], pixels=200).boxes
    assert mark.label.startswith(label)
    assert left[0] < box[0] < left[1] and top[0] < box[1] < top[1]


@pytest.mark.parametrize(
    ("name", "pages", "answer", "verdict"),
    [
        (NIKE, [None, "59-62"], "Nike had $10.7 billion of cash and short-term investments.", "unsourced"),
        (NIKE, [None, "59-62"], "Operating cash flow rose 13%.", "unsourced"),
        (NIKE, ["59-62"], "Global Brand Divisions brought in $58 million.", "unsourced"),
        (MGM, ["13"], "Regional Operations rose 12%.", "unsourced"),
        (MGM, ["13"], "MGM China's net revenues for 2022 were $1,210.8 million.", "near_miss"),
        (MGM, ["13"], "MGM China's net revenues for 2022 were $673.6 million.", "matched"),
    ],
)
async def test_the_same_digits_elsewhere_in_a_real_report_are_no_receipt(
    review_report, name, pages, answer, verdict
):
    assert [mark.verdict for mark in (await review_report(name, pages, answer)).marks] == [verdict]


@pytest.mark.parametrize(
    "answer",
    [
        "Inventories were $8,454 million (p. {}).",
        "Inventories were $8,454 million. That is on page {}.",
        "- Inventories: $8,454 million\n- Goodwill: $281 million\n\nSource: page {}",
        "| Item | $ millions | Page |\n|---|---|---|\n| Inventories | 8,454 | {} |",
    ],
)
async def test_a_page_reference_is_checked_wherever_it_is_written(review_report, answer):
    for page, verdict in [(61, "matched"), (57, "matched"), (59, "near_miss")]:  # page 61 is printed as 57
        found = await review_report(NIKE, ["59", "61"], answer.format(page))
        assert [mark.verdict for mark in found.marks if mark.kind == "page"] == [verdict]
