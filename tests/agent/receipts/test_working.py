"""An answer's own arithmetic and formulas, through the real loop."""

import json
from pathlib import Path

import pytest

from fakes.service import call, say
from glassloop.agent import Agent
from glassloop.tools import math_solver

CASES = [
    json.loads(line)
    for name in ("cases.jsonl", "maths-cases.jsonl")
    for line in Path(__file__).with_name(name).read_text("utf-8").splitlines()
]


@pytest.fixture
def marks(gemini):
    async def marks(answer, source=None, maths=None):
        def look():
            """Read the page."""
            return source

        steps = [call("look")] if source else [call("math_solver", **maths)] if maths else []
        gemini.script(*steps)
        gemini.always = lambda _: say(answer)
        run = await Agent(gemini.spec, [look, math_solver], review=True).ask("Work it out.")
        return next(event for event in run.log.events if event.type == "review").marks

    return marks


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
async def test_each_kind_of_figure_and_formula_gets_its_verdict(marks, case):
    found = await marks(case["answer"], case.get("source"), case.get("maths"))
    for text, expected in case["expect"].items():
        at = case["answer"].index(text)
        verdicts = {mark.verdict for mark in found if mark.start < at + len(text.strip()) and at < mark.end}
        assert expected[4:] not in verdicts if expected.startswith("not ") else verdicts == {expected}, text


@pytest.mark.parametrize(
    ("working", "right", "wrong"),
    [
        ("She weighs 125-2={} pounds.", "123", "423"),
        ("So that's 5*5 = {} in all.", "25", "65"),
        ("He had 500-20 = {} leftover.", "480", "380"),
        ("Box B costs 50+4 = {} dollars.", "54", "55"),
        ("About a third: $3.4B / $10.1B ≈ {}%.", "34", "14"),
        ("Gross margin was {}% ($3,279 million / $8,742 million).", "37.5", "38.5"),
        ("Debt is ${} million (325 + 2,960).", "3,285", "3,258"),
        ("Profit ≈ 38.7% × $3.46 billion ≈ ${} million.", "1,339", "1,439"),
        (r"$\frac{184,362 \text{ people}}{612.7 \text{ mi}^2} \approx {}$", "300.9", "390.9"),
        ("Coverage is 838.5 / 210 ≈ {}×.", "4.0", "9.0"),
        ("20 min prep + 75 min rise + 40 min bake = {} minutes.", "135", "165"),
        ("190°C × 9/5 + 32 = {}°F.", "374", "314"),
        ("Hardness\n= 145.8 + 58.5\n= {} mg/L", "204.3", "224.3"),
        ("She paid a total of 12 + 43 + 15 = ${}.", "70", "60"),
        ("Cash of $3,655 + short-term debt of $238 = ${}.", "3,893", "3,983"),
        ("1/6 x 24 litres = {} litres.", "4", "5"),
        ("(2,994 + 3,183) / 2 = {} / 2", "6,177", "6,717"),
        ("- Rent: $945\n- Food: $214.72\n\n**Total: ${}**", "1,159.72", "1,195.72"),
        (
            "| Item | Cost |\n|---|---|\n| Rent | 945 |\n| Food | 214 |\n| Fuel | 60 |\n| Total | {} |",
            "1,219",
            "1,159",
        ),
    ],
)
async def test_a_wrong_sum_is_a_slip_and_the_right_one_is_not_red(marks, working, right, wrong):
    assert not any(mark.is_wrong for mark in await marks(working.replace("{}", right)))
    [slip] = [mark for mark in await marks(working.replace("{}", wrong)) if mark.is_wrong]
    assert (slip.verdict, slip.text[: len(wrong)]) == ("slip", wrong)


@pytest.mark.parametrize(
    "answer",
    [
        "17 / 5 = 3 with 2 left over.",
        "Children aged 10-15 = 40 pupils.",
        "1 hour + 30 minutes = 90 minutes.",
        "- Basic: $10\n- Pro: $20\n\nTotal users: 4,512",
        "- Price: $80\n- Discount: $20\n\nTotal: $60",
        "- Europe: 500\n- of which France: 120\n- Asia: 300\n\nTotal: 800",
        "Day 1 - walked 5 + 3 = 8 km.",
        "Half of 10 + 10 = 10.",
        "It is wrongly claimed that 2 + 2 = 5.",
        "1/4*18000 = 4500 gallons.\nMs. B pumped only 1/3*4500 = 1500 gallons.",
    ],
)
async def test_what_only_looks_like_a_wrong_sum_is_not_red(marks, answer):
    assert [mark.label for mark in await marks(answer) if mark.is_wrong] == []


async def test_both_operands_of_a_difference_keep_their_source(marks):
    found = await marks("It fell by 295.2 - 235.8 = 59.4, and (0.3 - 0.3) / 0.3 = 5%.", "295.2 235.8 0.3")
    assert [mark.verdict for mark in found[:3]] == ["matched", "matched", "derived"]
    assert found[-1].label.endswith("= 0")


async def test_a_result_says_that_it_rests_on_an_invented_input(marks):
    found = await marks("It is 19999.98.", maths={"operation": "evaluate", "expression": "9999.99 * 2"})
    assert (found[0].verdict, found[0].rests_on) == ("matched", ("9999.99",))
