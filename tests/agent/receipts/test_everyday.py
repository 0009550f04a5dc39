"""Everyday answers about loans, equations and short documents, through the real loop and the real tools."""

import json
from pathlib import Path

import pytest

from fakes.service import call, say
from glassloop.agent import Agent, history
from glassloop.agent.events import Review
from glassloop.tools import math_solver
from glassloop.tools.files.tools import Files

CASES = [
    json.loads(line) for line in Path(__file__).with_name("everyday.jsonl").read_text("utf-8").splitlines()
]


@pytest.fixture
def review(gemini, tmp_path):
    async def review(answer, question="Go on.", maths=(), source=None, **_):
        steps = [call("math_solver", **arguments) for arguments in maths]
        if source:
            (tmp_path / "source.txt").write_text(source, "utf-8")
            steps.append(call("read_file", path="source.txt"))
        gemini.script(*steps)
        gemini.always = lambda _: say(answer)
        run = await Agent(gemini.spec, [math_solver, Files(tmp_path).read_file], review=True).ask(question)
        return history.of_type(Review, run.log.events)[0]

    return review


def colours(marks):
    names = {"matched": "green", "derived": "green", "near_miss": "red", "slip": "red", "unsourced": "plain"}
    return {names[mark.verdict] for mark in marks}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
async def test_an_everyday_answer_gets_its_colour(review, case):
    marks = (await review(**case)).marks
    for words, expected in case["expect"].items():
        start = case["answer"].index(words)
        found = colours(mark for mark in marks if not words or mark.start <= start < mark.end)
        if expected.startswith("not "):
            assert expected.removeprefix("not ") not in found, marks
        else:
            assert expected in found, marks


@pytest.mark.parametrize(
    ("expression", "answer", "check"),
    [
        ("17 * 23", "It is 391.", "verified"),
        ("17 * 23", "It is 319.", "differs from the answer"),
        ("17 * 23", "It is 1,200.", "not stated in the answer"),
        ("3 + 4", "It is 8.", "not stated in the answer"),
        ("17 * 23", "It is 391, since 340 + 51 = 381.", "the answer has a mistake"),
    ],
)
async def test_verified_stands_only_under_an_answer_that_agrees(review, expression, answer, check):
    found = await review(answer, maths=[{"operation": "evaluate", "expression": expression}])
    assert [maths.check for maths in found.maths] == [check]
