"""A figure that may have been misread from a picture decides no verdict."""

import pytest

from fakes.service import call, say
from glassloop.agent import Agent, Tool
from glassloop.tools.maths import math_solver

PAGE = """\
The board expects the northern plant to open in the spring.
The old plant was sold for 83,415 in cash.
| 2031 | 2030
Revenue | 12,410 | 11,002
Costs | 7,385 | 6,950"""


@pytest.fixture
def marks(gemini):
    async def marks(answer, doubtful, *calls):
        source = {"name": "scan.pdf, page 1", "path": "scan.pdf", "page": 1, "text": PAGE}
        source |= {"recognised": True, "doubtful": doubtful}

        def scan() -> str:
            return PAGE

        gemini.script(call("scan"), *calls)
        gemini.always = lambda _: say(answer)
        tools = [Tool.of(scan, describe=lambda _: {"sources": [source]}), math_solver]
        run = await Agent(gemini.spec, tools, review=True).ask("How did we do?")
        review = next(event for event in run.log.events if event.type == "review")
        return {mark.text: mark for mark in review.marks}

    return marks


@pytest.mark.parametrize(
    ("answer", "text", "doubtful", "verdict_if_clear"),
    [
        ("Revenue in 2031 was 12,410.", "12,410", "12,410", "matched"),
        ("Revenue in 2031 was 12,470.", "12,470", "12,410", "near_miss"),
        ("Revenue in 2031 was 11,002.", "11,002", "12,410", "near_miss"),
        ("Revenue in 2031 was 11,002.", "11,002", "2031", "near_miss"),
        ("The old plant was sold for 83,415.", "83,415", "83,415", "matched"),
        ("In 2031, revenue less costs was 12,410 - 7,385 = 5,025.", "5,025", "7,385", "derived"),
        (
            'It says "plant was sold for 83,415 in cash".',
            "plant was sold for 83,415 in cash",
            "83,415",
            "matched",
        ),
    ],
)
@pytest.mark.parametrize("is_clear", [True, False])
async def test_only_clear_figures_decide_a_verdict(marks, answer, text, doubtful, verdict_if_clear, is_clear):
    mark = (await marks(answer, [] if is_clear else [doubtful]))[text]
    assert mark.verdict == (verdict_if_clear if is_clear else "unsourced")


async def test_a_doubtful_figure_names_its_place_and_spares_the_others(marks):
    found = await marks("Revenue in 2031 was 12,410, and in 2030 it was 11,002.", ["12,410"])
    assert found["12,410"].label == (
        "Not checked: Revenue, 2031, page 1 of scan.pdf (recognised from a picture) seems to have 12,410, "
        "but may be misread"
    )
    assert found["11,002"].verdict == "matched"


async def test_a_calculation_says_that_it_rests_on_a_doubtful_figure(marks):
    calculate = call("math_solver", operation="evaluate", expression="12410 - 7385")
    assert (await marks("The profit was 5,025.", ["7,385"], calculate))["5,025"].rests_on == ("7385",)


async def test_a_quotation_that_differs_from_recognised_words_is_not_called_wrong(marks):
    found = await marks('It says "the board expects the southern plant to open in the spring".', [])
    assert [(mark.verdict, mark.from_picture) for mark in found.values()] == [("unsourced", True)]
