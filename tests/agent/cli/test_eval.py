"""`glassloop eval`, against a scripted model."""

import json
import sys
from pathlib import Path

import pytest

from fakes.service import call, say
from glassloop.agent.log import Log
from glassloop.app import main

FOUND = {"web_search": "It is 17 degrees."}
CASES = [
    {"kind": "plain", "question": "Capital of France?", "answer": "Paris", "tools": []},
    {"kind": "search", "question": "Weather?", "answer": 17, "tools": ["web_search"], "results": FOUND},
    {"kind": "plain", "earlier": ["Capital of Italy?"], "question": "And of Spain?", "answer": "Madrid"},
]
SEARCH = [call("web_search", query="weather"), say("17 degrees.")]
FOLLOW_UP = [say("Rome."), say("Madrid.")]


@pytest.fixture
def evaluate(openai, tmp_path, monkeypatch, capsys):
    def run(*options, cases=CASES, encoding="utf-8"):
        file = tmp_path / "questions.jsonl"
        file.write_text("".join(f"{json.dumps(case)}\r\n" for case in cases), encoding)
        monkeypatch.setattr(sys, "argv", ["glassloop", "eval", str(file), "--model", openai.spec, *options])
        monkeypatch.setattr("glassloop.agent.cli.leave", sys.exit)
        with pytest.raises(SystemExit) as ending:
            main()
        out, err = capsys.readouterr()
        return ending.value.code, out, " ".join(err.split())

    return run


def test_the_report_counts_answers_routing_calls_and_steps(evaluate, openai):
    openai.script(say("Lyon."), call("web_search", wrong="weather"), *SEARCH, *FOLLOW_UP)
    code, out, err = evaluate("--json")
    report = json.loads(out)
    counts = {
        "questions": 3,
        "right": 2,
        "routed": 2,
        "routable": 2,
        "calls": 2,
        "valid_calls": 1,
        "steps": 5,
    }
    assert code == 0 and report["kinds"]["all"].items() >= counts.items()
    assert report["kinds"]["plain"]["right"] == 1 and report["kinds"]["all"]["tokens"] > 0
    assert "1/3 WRONG" in err and "3/3 right" in err
    assert openai.results(3)[-1] == FOUND["web_search"]
    [failure] = report["failures"]
    assert "Lyon." in [getattr(event, "text", "") for event in Log.load(Path(failure["trace"])).events]


def test_a_right_answer_by_the_wrong_route_is_listed_with_its_trace(evaluate, openai):
    openai.script(say("Paris."), say("17, I guess."), *FOLLOW_UP)
    _, out, _ = evaluate()
    assert "Wrong tools: Weather?" in out and "glassloop show " in out
    assert out.splitlines()[-1].split()[:3] == ["all", "3/3", "1/2"]


def test_the_expected_text_beside_a_red_mark_is_a_wrong_answer(evaluate, openai):
    openai.script(call("web_search", query="weather"))
    openai.always = say("It is 17 degrees, and 17 + 25 = 52.")
    _, out, err = evaluate(cases=CASES[1:2])
    assert "1/1 WRONG" in err and "with the mistake 52: Does not add up" in out


def test_after_a_quota_stop_the_same_command_asks_only_what_is_left(evaluate, openai):
    openai.script(say("Paris."), SEARCH[0], openai.no_credit())
    code, out, err = evaluate()
    assert (code, out) == (1, "") and "1 of 3 are done" in err
    openai.script(SEARCH[1], FOLLOW_UP[0], openai.no_credit())
    assert evaluate()[0] == 1
    openai.script(FOLLOW_UP[1])
    code, out, _ = evaluate("--json")
    assert code == 0 and json.loads(out)["kinds"]["all"].items() >= {"right": 3, "steps": 4}.items()


def test_a_finished_file_is_asked_afresh(evaluate, openai):
    openai.script(say("Lyon."), say("Paris."))
    assert ["WRONG" in evaluate(cases=CASES[:1])[2] for _ in range(2)] == [True, False]


def test_a_refused_question_is_wrong_and_the_rest_go_on(evaluate, openai):
    openai.script(say("", finish="blocked"), *SEARCH)
    code, out, _ = evaluate(cases=CASES[:2])
    assert code == 0 and out.splitlines()[-1].split()[1] == "1/2"
    assert "blocked" in out


def test_the_baseline_offers_no_tools(evaluate, openai):
    openai.script(say("Paris."))
    assert evaluate("--no-tools", cases=CASES[:1])[0] == 0
    assert "tools" not in openai.requests[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_read(evaluate, openai, encoding):
    openai.script(say("Paris."))
    assert "1/1 right" in evaluate(cases=CASES[:1], encoding=encoding)[2]


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ({"question": "Why?"}, "Line 2"),
        ({"question": "Why?", "answer": []}, "Line 2"),
        ({"question": "Why?", "answer": "a|"}, "Line 2"),
        ({"question": " ", "answer": "a"}, "Line 2"),
        ({"question": "Why?", "answer": "a", "results": {"web_serch": ""}}, "no such tool"),
    ],
)
def test_a_flawed_file_is_refused_before_any_question_is_asked(evaluate, case, cause):
    code, _, err = evaluate(cases=[CASES[0], case])
    assert code == 2 and cause in err
