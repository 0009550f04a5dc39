"""Draws seeded samples of the outside corpora from clones of them: python benchmarks/corpora.py CLONES DATA

CLONES holds the repositories that docs/benchmarks.md names. DATA is then the folder for GLASSLOOP_DATA.
"""

import json
import random
import re
import sys
from fractions import Fraction
from pathlib import Path

GSM8K = "grade-school-math/grade_school_math/data"
BFCL = "gorilla/berkeley-function-call-leaderboard/bfcl_eval/data"
BFCL_KINDS = ("simple_python", "multiple", "parallel", "irrelevance")
ELEMENTARY = re.compile(
    r"(?:a?(?:sin|cos|tan|cot|sec|csc)h?|log|sqrt|%e|%pi|[abckmnx](?![a-z\d])|[^a-zA-Z%])+"
)


def lines(file):
    return [json.loads(line) for line in file.read_text("utf-8").splitlines() if line]


def arithmetic(clones):
    for number, row in enumerate(lines(clones / GSM8K / "test.jsonl"), 1):
        for sum_, value in re.findall(r"<<([^=]*\d\s*[-+*/][^=]*)=(-?[\d.]+)>>", row["answer"]):
            if len(value.partition(".")[2]) < 6:  # a longer one is the calculator's rounding
                args = {"operation": "evaluate", "expression": sum_}
                yield {"id": f"gsm8k-{number}", "args": args, "expect": {"equals": str(Fraction(value))}}


def integrals(clones):
    for author in ("Stewart", "Apostol"):
        file = clones / "MaximaSyntaxTestSuite/0 Independent test suites" / f"{author} Problems.mac"
        problems = re.findall(r"^\[([^,]+),x,\d+,(.+?)\]", file.read_text("utf-8"), re.M)
        for number, (integrand, answer) in enumerate(problems, 1):
            if ELEMENTARY.fullmatch(integrand + answer):
                written = integrand.replace("^", "**").replace("%e", "E").replace("%pi", "pi")
                args = {"operation": "integrate", "expression": written, "variable": "x"}
                yield {"id": f"{author}-{number}", "args": args, "expect": {"antiderivative_of": written}}


def solutions(clones):
    for number, row in enumerate(lines(clones / GSM8K / "example_model_solutions.jsonl"), 1):
        for model, attempt in row.items():
            if isinstance(attempt, dict):
                yield {"line": number, "question": row["question"], "model": model, **attempt}


def reports(clones):
    for row in json.loads((clones / "TAT-QA/dataset_raw/tatqa_dataset_dev.json").read_text("utf-8")):
        yield row | row["table"] | {"paragraphs": [each["text"] for each in row["paragraphs"]]}


def sample(rows, count):
    rows = list(rows)
    return random.Random(0).sample(rows, min(count, len(rows)))


def draw(clones):
    yield "maths/gsm8k.jsonl", sample(arithmetic(clones), 600)
    yield "maths/integrals.jsonl", sample(integrals(clones), 300)
    yield "answers/gsm8k-solutions.jsonl", sample(solutions(clones), 400)
    yield "answers/tatqa.jsonl", sample(reports(clones), 120)
    for name in (f"BFCL_v4_{kind}.json" for kind in BFCL_KINDS):
        cases = lines(clones / BFCL / name)
        yield f"bfcl/{name}l", [cases[index * len(cases) // 60] for index in range(60)]
        if (answers := clones / BFCL / "possible_answer" / name).exists():
            yield f"bfcl/possible_answer/{name}l", lines(answers)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    for name, rows in draw(Path(sys.argv[1])):
        (file := Path(sys.argv[2], name)).parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(f"{json.dumps(row)}\n" for row in rows), "utf-8")
        print(name, len(rows))
