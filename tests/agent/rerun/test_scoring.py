"""The scorer, the questions that ship, and the BFCL script."""

import json
import runpy

import pytest

from fakes.paths import ROOT
from fakes.service import call, say, together
from glassloop.agent.cli.evaluate import read_cases
from glassloop.agent.events import Call
from glassloop.agent.rerun.scoring import contains_answer

BENCHMARKS = ROOT / "benchmarks"
bfcl = runpy.run_path(str(BENCHMARKS / "bfcl.py"))


@pytest.mark.parametrize(
    ("text", "expected", "right"),
    [
        ("It is 563,894,910.", "563894910", True),
        ("It is 56,38,94,910.", "563894910", True),
        (r"\(563{,}894{,}910\)", "563,894,910", True),
        ("$742.50", "742.5", True),
        ("x = −3", "-3", True),
        ("x = -3", "3", False),
        ("It is 1420.", "42", False),
        ("It is 42.5", "42", False),
        ("7,12", "12", True),
        ("It is **paris**.", "Paris", True),
        ("A comparison", "Paris", False),
        ("Six sides", "6|six", True),
        (r"\(5 \cos(5t)\)", "5*cos(5*t)", True),
        ("6x^{2}", "6*x**2", True),
        ("6x²", "6*x**2", True),
        ("x − 7", "x - 7", True),
        ("16x^2", "6*x**2", False),
        ("-6x^2", "6*x**2", False),
        ("x + 70", "x + 7", False),
        ("The result is x + 7. 2 steps were needed.", "x + 7", True),
    ],
)
def test_an_answer_matches_by_value_word_or_formula(text, expected, right):
    assert contains_answer(text, expected) is right


def test_the_shipped_halves_are_apart_alike_and_never_search_the_web():
    tune, held_out = (read_cases(BENCHMARKS / "questions" / f"{name}.jsonl") for name in ("tune", "held-out"))
    assert len({case.question for case in tune + held_out}) == len(tune + held_out) >= 60
    assert {case.kind for case in tune} == {case.kind for case in held_out}
    assert all("web_search" in case.results for case in tune + held_out)


@pytest.mark.parametrize(
    ("arguments", "right"),
    [
        ({"city": "new york"}, True),
        ({"city": "NYC", "days": 1.0}, True),
        ({"city": "NYC", "days": True}, False),
        ({"city": "NYC", "days": "1"}, False),
        ({"city": "NYC", "extra": 1}, False),
        ({"days": 1}, False),
    ],
)
def test_bfcl_accepts_only_the_listed_values(arguments, right):
    expected = [{"weather.get": {"city": ["New York", "NYC"], "days": [1, ""]}}]
    assert bfcl["is_right"]([Call(name="weather_get", arguments=arguments)], expected) is right


def test_bfcl_pairs_parallel_calls_in_any_order_and_only_once():
    one, two = (Call(name="f", arguments={"n": n}) for n in (1, 2))
    expected = [{"f": {"n": [1]}}, {"f": {"n": [2]}}]
    verdicts = [bfcl["is_right"](calls, expected) for calls in ([two, one], [one, one], [one], [])]
    assert verdicts == [True, False, False, False]


async def test_bfcl_scores_the_accepted_calls_right_and_silence_wrong(openai, shared_data):
    def first(options):
        return {name: filled(values[0]) for name, values in options.items() if values[0] != ""}

    def filled(value):
        if isinstance(value, list):
            return [filled(each) for each in value]
        return first(value) if isinstance(value, dict) else value

    folder = shared_data / "bfcl"
    truth = {a["id"]: a["ground_truth"] for f in folder.glob("possible_answer/*") for a in bfcl["read"](f)}
    cases = [case for file in folder.glob("*.jsonl") for case in bfcl["read"](file)]
    key = {(c["question"][0][0]["content"], c["function"][0]["description"]): c["id"] for c in cases}

    def oracle(body):
        asked = key[body["messages"][1]["content"], body["tools"][0]["function"]["description"]]
        assert '"type": "dict"' not in json.dumps(body["tools"])
        wanted = [call(n.replace(".", "_"), **first(a)) for c in truth.get(asked, []) for n, a in c.items()]
        return together(*wanted) if wanted else say("No tool fits.")

    openai.always = oracle
    verdicts = await bfcl["run"](folder, openai.spec, None, 0)
    assert [sum(marks) for marks in verdicts.values()] == [60] * 4
    openai.always = say("No tool fits.")
    verdicts = await bfcl["run"](folder, openai.spec, 2, 0)
    assert [sum(marks) for marks in verdicts.values()] == [0, 0, 0, 2]
