"""Whether a formula in an answer says what the maths tool found.

In a worker, `spans` finds what the formula finally claims, `values` compares two values, and `comparing`
and `solutions` give the verdict. A wrong verdict is worse than none, so any doubt ends in None.
"""

from collections.abc import Mapping
from typing import Any, Literal, cast

from ... import workers
from ..limits import MATHS, MAX_INPUT_CHARACTERS, MAX_RESULT_CHARACTERS

Verdict = Literal["same", "differs", "step"] | None


def judge(result: Mapping[str, Any], formula: str) -> Verdict:
    """Compare one maths span of an answer with a result of `math_solver`, which may have been edited."""
    found = result.get("result") if isinstance(result, Mapping) else None
    if found is None or len(formula) > MAX_INPUT_CHARACTERS or len(str(found)) > 2 * MAX_RESULT_CHARACTERS:
        return None
    texts = list(map(str, found)) if isinstance(found, list) else str(found)
    arguments = {"result": texts, "read_as": str(result.get("read_as", "")), "formula": formula}
    try:
        return cast(Verdict, workers.run(MATHS, "compare", arguments)["verdict"])
    except ValueError:  # the worker ran out of time or memory
        return None
