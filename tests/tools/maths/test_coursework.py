"""Calls as a model writes them get the right answer, or a refusal where the file allows one."""

from pathlib import Path

import pytest

from fakes.maths_calls import calls_in, graded

CALLS = [each for path in sorted(Path(__file__).parent.glob("*.txt")) for each in calls_in(path)]


@pytest.mark.parametrize(("arguments", "expected"), CALLS, ids=[each[0]["expression"][:60] for each in CALLS])
def test_a_call_is_answered_as_meant_or_refused(arguments, expected):
    grade, outcome = graded(arguments, expected)
    assert grade in ("right", "refused"), outcome
