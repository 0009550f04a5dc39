"""Judges whether a formula in the model's answer says what `math_solver` found.

`judge` sends the work to `comparing` in a worker process. There `clauses` cuts the formula down to what it
finally claims, and `values` reads and compares the two sides. One module for each kind of result gives the
judgement: `single_values`, `roots`, `ranges` and `general_solutions`. Where they have none, `steps` looks
for a step that is wrong in itself.

A wrong judgement is worse than none, so any doubt ends in None.
"""

from collections.abc import Mapping
from typing import Any, Literal, cast

from ... import workers
from ..limits import MATHS, MAX_INPUT_CHARACTERS, MAX_RESULT_CHARACTERS

# "same": the formula states the result. "differs": it states something else as the result.
# "step": it is right, but is only part of the working. "false": it is a part of the working that is wrong.
# None: there is no telling.
Judgement = Literal["same", "differs", "step", "false"] | None


def judge(result: Mapping[str, Any], formula: str) -> Judgement:
    """Compare one formula of an answer with a result of `math_solver`, which may have been edited."""
    found = result.get("result") if isinstance(result, Mapping) else None
    if found is None or len(formula) > MAX_INPUT_CHARACTERS or len(str(found)) > 2 * MAX_RESULT_CHARACTERS:
        return None
    texts = [str(item) for item in found] if isinstance(found, list) else str(found)
    arguments = {"result": texts, "read_as": str(result.get("read_as", "")), "formula": formula}
    try:
        return cast(Judgement, workers.run(MATHS, "compare", arguments)["verdict"])
    except ValueError:  # the worker ran out of time or memory
        return None
