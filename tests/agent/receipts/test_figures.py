"""The ways a figure may be written, rounded and miscopied."""

import random

import pytest

from glassloop.agent.events import Call, Reply, ToolResult, UserMessage
from glassloop.agent.receipts import evidence


def marks(output, answer):
    call = Call(name="look")
    events = [
        UserMessage(text="?"),
        Reply(calls=(call,)),
        ToolResult(call_id=call.id, status="ok", output=output),
    ]
    found = evidence(events, Reply(seq=3, text=answer)).marks
    assert all(answer[mark.start : mark.end] == mark.text for mark in found)
    return found


def verdicts(output, answer):
    return [mark.verdict for mark in marks(output, answer)]


@pytest.mark.parametrize(
    "written",
    [
        *["563894910", "563,894,910", "563.894.910", "563 894 910", "563\u202f894\u202f910", "563'894'910"],
        *["56,38,94,910", "$563{,}894{,}910$", r"\(563\,894\,910\)", "`563894910`", "**563,894,910**"],
        *["563,894,910.00", "564 million", "563.8 million", "**563.9** million", r"$564 \text{ million}$"],
        *["56.39 crore", "Rs.5,639 lakh", "0.56bn", "563.9M", "563,9 Mio.", "5.64亿", "564,000,000"],
        *["5.64e8", "5.64 × 10⁸", r"5.639 \times 10^{8}", "about 600 million", "over 560 million"],
    ],
)
def test_a_figure_matches_however_it_is_grouped_scaled_or_rounded(written):
    (mark,) = marks(563894910, f"It is {written}.")
    assert (mark.verdict, mark.found) == ("matched", "563894910")


@pytest.mark.parametrize(
    ("output", "answer"),
    [
        (0.1237, "12.4%"),
        ("12.5%", "0.125"),
        ("12,5 Prozent", "12.5 per cent"),
        (-3.25, "−3.25"),
        (-3.25, "It fell by 3.25."),
        (2.675, "2.68"),
        ("1.2 billion", "1,200,000,000"),
        ("(in millions)\nSales 48,271", "$48.3 billion"),
        ({"sales_millions": 48271}, "$48.3 billion"),
        ("North,412,108,7", "412"),
        ("Discount (521.28)", "-521.28"),
        (1.9885e30, "1.99 x 10<sup>30</sup>"),
        (4, "It is 4."),
        (0, "It is 0."),
        (1838.71, "1839"),
    ],
)
def test_the_same_quantity_in_another_form_matches(output, answer):
    assert verdicts(output, answer) == ["matched"]


@pytest.mark.parametrize(
    ("output", "answer"),
    [
        (563894910, "563,793,510"),
        (563894910, "563,849,910"),
        (563894910, "56,389,491"),
        (563894910, "5,638,894,910"),
        (563894910, "563.9 billion"),
        (563894912, "563,894,910"),
        (1299987, "1,300,012"),
        (0.7063, "76.0%"),
        (-18.236, "x = 18.236"),
        (18.236, "x = -18.236"),
        ("9.109e-31", "9.109e-34"),
        (str(7**900), str(7**900 + 10**300)),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_miscopy_is_a_near_miss_that_gives_the_tools_value(output, answer):
    (mark,) = marks(output, answer)
    assert (mark.verdict, mark.found) == ("near_miss", str(output))
    assert str(output) in mark.label


@pytest.mark.parametrize(
    ("output", "answer"), [(563894910, "71,226"), (149, "100"), (10, "10,000"), (1889, "77%")]
)
def test_a_figure_unlike_any_result_is_unsourced(output, answer):
    assert verdicts(output, answer) == ["unsourced"]


@pytest.mark.parametrize("answer", ["It closed in 1932.", "There are 5 of them."])
def test_a_year_or_a_lone_digit_needs_no_mark(answer):
    assert verdicts("It opened in 1931, with 4 rooms.", answer) == []


def test_a_range_shares_its_scale_word():
    assert verdicts("from 31,000,000 to 42,000,000", "31–42 million") == ["matched", "matched"]


@pytest.mark.parametrize(
    "answer",
    [
        "11. First\n12) Second\n  **13.** Third\n## 2.14 Fourth",
        "As reported [12], [13, 14] and [^15].",
        "On 25 December, Jan 31st, 2024-03-15 or 15/03/2024, at 14:30 or 11 pm.",
        "As in the 1990s, and all of the 20th century.",
        "Use v2.15, Python 3.11.7 or 192.168.10.12.",
        "Step 12 is in `range(365)`:\n```python\nx = 86400\n```",
        "$x^{12} + a_{31} + y^-24$, z**15, CO2, COVID-19, B52 and 2023.csv",
        "Here are 3 ideas, for the point (3,4).",
    ],
)
def test_numbers_that_state_nothing_are_passed_over(answer):
    assert verdicts("nothing", answer) == []


def test_any_one_wrong_digit_in_a_long_result_is_a_near_miss():
    rng = random.Random(1)
    for _ in range(500):
        true = "".join(rng.choices("123456789", k=rng.randint(5, 30)))
        place = rng.randrange(len(true))
        wrong = true[:place] + rng.choice("123456789".replace(true[place], "")) + true[place + 1 :]
        assert verdicts(true, f"{int(true):,}") == ["matched"]
        assert verdicts(true, f"{int(wrong):,}") == ["near_miss"]


def test_marks_of_any_text_are_in_order_and_never_overlap():
    rng = random.Random(2)
    bits = [
        *"0019.,.,-−%$^_{}()[]`* \nekM/:²٣",
        "10^",
        "e9999",
        " million",
        "\\,",
        " × 10",
        "http://a.b/",
        " to ",
    ]
    for _ in range(2000):
        output, answer = ("".join(rng.choices(bits, k=25)) for _ in range(2))
        edges = [edge for mark in marks(output, answer) for edge in (mark.start, mark.end)]
        assert edges == sorted(edges)


@pytest.mark.parametrize(("total", "verdict"), [(75, "derived"), (85, "slip")])
def test_the_hyphen_before_a_unit_is_not_a_minus(total, verdict):
    answer = f"30-minute walk + 45-minute swim = {total} minutes"
    assert verdicts({"walk": 30, "swim": 45}, answer)[-1] == verdict
