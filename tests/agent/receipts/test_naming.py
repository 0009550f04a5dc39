"""What a sentence says that its figure is decides which figure of the source may confirm it."""

import pytest

from glassloop.agent.events import Call, Reply, ToolResult, UserMessage
from glassloop.agent.receipts import evidence
from glassloop.agent.results.citations import without_markers


def colours(answer, *sources):
    """The colour of each figure in an answer. A source is a text, or the fields of one."""
    events = [UserMessage(text="What does it say?")]
    for source in sources:
        fields = {"name": "a.pdf", "path": "a.pdf"} | (
            {"text": source} if isinstance(source, str) else source
        )
        call = Call(name="read")
        result = ToolResult(call_id=call.id, status="ok", output="", description={"sources": [fields]})
        events += [Reply(calls=(call,)), result]
    marks = evidence(events, without_markers(Reply(seq=len(events), text=answer))).marks
    names = {"matched": "green", "derived": "green", "unsourced": "plain"}
    return " ".join(names.get(mark.verdict, "red") for mark in marks)


SHARES = "Asset | 2024 | 2023\nEquities | 12.1% | 15.4%\nProperty | 11.4 | 10.8\nTotal | 100.0% | 100.0%"
PER_SHARE = "(in millions except per share)\nItem | Net income | Income per share\nReported | $1,932 | $1.43"
DEBT = """Debt (in millions)
Item | 2024 | 2023
6.75% Notes | 610 | 610
7.75% Notes | 455 | 455
Total | 1,065 | 1,065"""
ASSETS = "(millions)\nItem | 2024 | 2023\nCurrent assets:\nStock | 854 | 820\nTotal assets | 3,531 | 4,321"
SEGMENTS = """Sales and operating profit by segment (in millions)
Segment | 2024 | 2023
Sales:
Europe | 2,259 | 1,732
Asia | 3,316 | 3,657
Total sales | 5,575 | 5,389
Operating profit:
Europe | 471 | 415
Asia | 232 | 237
Operating profit | 703 | 652"""
FACTORIES = "Factories in Peru, Chile and Bolivia made about 29%, 18% and 16% of our shirts, respectively."
FEES = "The Customer shall pay a set-up fee of £12,500 and a monthly fee of £4,200."
CAPS = "The Supplier's liability is capped at £250,000. The Customer's liability is capped at £100,000."
PROFIT = "Operating profit was $3,476 million. Adjusted operating profit was $3,213 million."


@pytest.mark.parametrize(
    ("source", "answer", "expected"),
    [
        (SHARES, "Property was 11.4% in 2024.", "green"),
        (SHARES, "Property was 10.8% in 2024.", "red"),
        (PER_SHARE, "Reported income per share was $1.43.", "green"),
        (DEBT, "| Debt in 2024 | $ millions |\n|---|---|\n| 7.75% Notes | 455 |", "green"),
        (SEGMENTS, "Europe grew most. Its sales were $2,259 million in 2024.", "green"),
        (SEGMENTS, "Europe's operating profit was $471 million in 2024.", "green"),
        (SEGMENTS, "Europe led. Growth was strong. Its operating profit was $471 million in 2024.", "plain"),
        ("£000,2024,2025\nSales,4471,4286\nRent,2044,1482", "Rent in 2025 was £1,482,000.", "green"),
        (ASSETS, "In 2024 it had stock of $854 million and total assets of $3,531 million.", "green green"),
        (ASSETS, "In 2024 it had stock of $854 million and total assets of $854 million.", "green plain"),
        (FACTORIES, "Peru made 29% of the shirts.", "green"),
        (FACTORIES, "Chile made 18% of the shirts.", "green"),
        (FACTORIES, "Peru made 18% of the shirts.", "plain"),
        (FEES, "The set-up fee is £12,500.", "green"),
        (FEES, "The set-up fee is £4,200.", "plain"),
        (CAPS, "The Customer's liability is capped at £100,000.", "green"),
        (CAPS, "Pinewood's liability is capped at £100,000.", "plain"),
        (PROFIT, "Operating profit was $3.48 billion.", "green"),
        (PROFIT, "Operating profit was $3.21 billion.", "plain"),
        (
            "Fixed debt was 77% of all debt, against 88% before.",
            "Fixed debt fell from 77% to 77%.",
            "plain plain",
        ),
    ],
)
def test_a_figure_is_confirmed_only_for_what_it_is_said_to_be(source, answer, expected):
    assert colours(answer, source).endswith(expected)


def test_a_figure_that_the_same_sentence_has_is_no_miscopy():
    source = "The guidance implies 2023 core EPS of $7.27 (previously $7.20), a rise on 2022."
    assert "red" not in colours(
        "| 2023 | Now | Previously |\n|---|---|---|\n| Core EPS | $7.27 | $7.20 |", source
    )


@pytest.mark.parametrize(
    ("branch", "expected"), [("Truro", "green"), ("Swansea", "plain"), ("Leeds", "plain")]
)
def test_a_section_belongs_to_the_headings_above_it(branch, expected):
    truro = {"text": "The branch employs 62 people.", "title": "Truro branch › Budget"}
    leeds = {"text": "The branch employs 37 people.", "title": "Leeds branch › Budget"}
    assert colours(f"The {branch} branch employs 62[^1] people.", truro, leeds) == expected


def test_a_figure_from_the_other_company_is_wrong():
    table = "(in millions)\nItem | 2024 | 2023\nCost of sales | {} | 1,000\nTaxes | 10 | 11"
    acme = {"path": "acme.pdf", "text": table.format("25,231")}
    bolt = {"path": "bolt.pdf", "text": table.format("12,591")}
    assert colours("Acme's cost of sales was $25,231 million in 2024.", acme, bolt) == "green"
    assert colours("Acme's cost of sales was $12,591 million in 2024.", acme, bolt) == "red"


def test_a_year_that_is_only_compared_with_does_not_hold_for_the_next_sentence():
    source = "Item | 2025 | 2024\nFood bought | 96,300 | 37,800\nCash gifts | 174,500 | 161,200"
    answer = "Food bought cost 96,300, compared with 37,800 in 2024. Cash gifts were {}."
    assert colours(answer.format("174,500"), source) == "green green green"
    assert colours(answer.format("161,200"), source) != "green green green"


def test_a_page_in_a_title_is_given_for_the_list_under_it():
    first = {"page": 1, "text": "Net revenue was $673,593."}
    second = {"page": 2, "text": "Casino revenue was $145,250."}
    answer = "Net revenue was $673,593.\n\n**Casinos** (page 2)\n- Casino revenue was $145,250."
    assert colours(answer, first, second) == "green green green"


LOANS = "Item | 30-year loan | 15-year loan\nClosing costs | $9,840 | $8,615"
PAYSLIP = "Item | Current | Year to date\nGross pay | 6,250.00 | 37,500.00"
RENT = "Monthly rent is $6,390 in Year 1, $6,580 in Year 2 and $6,775 in Year 3."
STEPS = "Annual rent: Year 1 £136,000; Year 2 £140,080."
TRIAL = "Headache was reported by 5.2% on the drug and 6.4% on placebo."
GROWTH = "Item | % change | % change excluding currency\nApparel | 14% | 21%"


@pytest.mark.parametrize(
    ("source", "answer", "expected"),
    [
        (LOANS, "The shorter loan has closing costs of $9,840.", "plain"),
        (PAYSLIP, "Your gross pay is $37,500.", "plain"),
        (PAYSLIP, "Your gross pay to date is $37,500.", "green"),
        (RENT, "The rent is $6,580.", "plain"),
        (RENT, "The rent is $6,580 in Year 2.", "green"),
        (RENT, "The rent is $6,775 in Year 2.", "plain"),
        (STEPS, "The rent is £140,080 in Year 2.", "green"),
        (STEPS, "The rent is £136,000 in Year 2.", "plain"),
        (TRIAL, "Headache: 5.2% vs. 6.4%.", "green green"),
        (TRIAL, "Headache: 6.4% vs. 5.2%.", "plain plain"),
        (GROWTH, "Apparel grew 14%.", "green"),
        (GROWTH, "Apparel grew 21%.", "plain"),
    ],
)
def test_words_that_fit_two_figures_equally_confirm_neither(source, answer, expected):
    assert colours(answer, source) == expected


MARGINS = """(in millions)
Item | 2024 | 2023
Revenue | 3,991 | 5,506
Gross profit | 1,080 | 1,839
Research | 947 | 1,072"""


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Gross profit as a share = 1,080 / 3,991 = 27.1%", "green green green"),
        ("Gross profit as a share = 947 / 3,991 = 23.7%", "plain plain plain"),
        ("Revenue fell 28% to $5,506 million, compared with 2023.", "plain plain"),
    ],
)
def test_a_figure_does_not_stand_in_for_the_row_or_year_that_is_named(answer, expected):
    assert colours(answer, MARGINS) == expected


OFFERS = "Item | Bank A | Bank B\nRepayments | €274,380 | €277,488\nFee | €1,800 | €3,600"
EARNINGS = """(in millions, except per share)
Item | 2024 | 2023
Net loss | $(102) | $(364)
Net loss per share
Basic | $(0.13) | $(0.47)"""
UNITS = """Sales by unit (in millions)
Unit | 2024 | 2023
Cereal | 2,998.1 | 2,868.9
Meals | 2,988.5 | 3,030.2
Total | 5,986.6 | 5,899.1

International results (in millions)
Item | 2024 | 2023
Net sales | 3,315.7 | 3,656.8"""


@pytest.mark.parametrize(
    ("source", "answer", "expected"),
    [
        (OFFERS, "Bank A: €274,380 + €1,800 = €276,180", "green green green"),
        (OFFERS, "Bank A: €274,380 + €3,600 = €277,980", "green plain plain"),
        (MARGINS, "The ratio is 1,080 / 3,991 = 0.35.", "plain plain red"),
        (MARGINS, "Gross profit over revenue is 1,080 / 3,991 = 0.35.", "green green red"),
    ],
)
def test_an_operand_that_may_be_the_mistake_is_not_confirmed(source, answer, expected):
    assert colours(answer, source) == expected


@pytest.mark.parametrize(
    ("source", "answer", "expected"),
    [
        (UNITS, "Cereal ($2,998.1 million) moved ahead of meals.", "green"),
        (UNITS, "Cereal ($2,988.5 million) moved ahead of meals.", "red"),
        (UNITS, "Sales were strong, led by $2,998.1 million of cereal.", "green"),
        (MARGINS, "That is down from 2023, when revenue was $5,506 million.", "green"),
        (
            MARGINS,
            "A year earlier, gross profit was $1,839 million on revenue of $5,506 million.",
            "green green",
        ),
        (
            MARGINS,
            "It had $3,991 million of sales and other revenue, a $947 million research bill.",
            "green green",
        ),
    ],
)
def test_a_figure_takes_only_the_words_and_the_year_that_belong_to_it(source, answer, expected):
    assert colours(answer, source) == expected


@pytest.mark.parametrize(
    ("source", "answer"),
    [(EARNINGS, "The loss per share was $0.13."), (UNITS, "Overall sales reached $5.99 billion.")],
)
def test_a_right_figure_is_not_blamed_for_a_row_with_a_shorter_name(source, answer):
    assert colours(answer, source) != "red"


OFFER = "The price is [struck out: $90] $75. [struck out: Pets are welcome in every room.] Breakfast is free."
PRICES = (
    "Item | 2024 | 2023\nDesk | [struck out: 1,290] 1,150 | 1,080\n[struck out: Lamp] | [struck out: 475] |"
)


@pytest.mark.parametrize(
    ("source", "answer", "expected"),
    [
        (OFFER, "The price is $75.", "green"),
        (OFFER, "The price is $90.", "plain"),
        (OFFER, 'It says "Pets are welcome in every room".', "plain"),
        (PRICES, "A desk was 1,150 in 2024 and 1,080 in 2023.", "green green"),
        (PRICES, "A desk was 1,290 in 2024.", "red"),
        (PRICES, "A lamp was 475 in 2024.", "plain"),
    ],
)
def test_what_is_struck_out_confirms_nothing(source, answer, expected):
    assert colours(answer, source) == expected


CAMPAIGN = """Channel | Spend 2025 | Spend 2024 | Orders 2025 | Orders 2024
Newsletter | $8,400 | $6,800 | 700 | 425"""
HEDGES = "Of the contracts, $355.4 million related to grain and $134.7 million related to energy."
RECYCLING = "The recycling rate reached 46.8%, from 41.0%."


@pytest.mark.parametrize(
    ("source", "answer", "expected"),
    [
        (CAMPAIGN, "Newsletter: $8,400 / 700 = $12", "green green green"),
        (CAMPAIGN, "Newsletter: $6,800 / 700 = $9.71", "plain green plain"),
        (HEDGES, "Grain contracts were $355.4 million.", "green"),
        (HEDGES, "Grain contracts were $134.7 million.", "plain"),
        (RECYCLING, "The recycling rate rose to 46.8%.", "green"),
        (RECYCLING, "The recycling rate rose to 41.0%.", "plain"),
    ],
)
def test_a_neighbouring_figure_does_not_confirm_a_claim(source, answer, expected):
    assert colours(answer, source) == expected
