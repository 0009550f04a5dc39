"""Scores math_solver beside plain SymPy: python benchmarks/maths.py [DATA_FOLDER] [--only CORPUS] [--misses]

The outside corpora are in DATA_FOLDER/maths, and the project's own in problems/. Plain SymPy is `sympify` and
the obvious call. That runs any code in its input, so only point this at corpora that you trust.
"""

import argparse
import json
import multiprocessing
import os
import statistics
import sys
import time
import warnings
from collections import Counter
from pathlib import Path

import sympy as sp
from maths_grading import grade

from glassloop.tools.maths import math_solver
from glassloop.tools.maths.limits import MEMORY, SECONDS

CORPORA = ("gsm8k", "typed", "integrals", "wrong", "limits")


def plain_sympy(operation, expression, variable=None, lower=None, upper=None, point=None, order=None):
    try:
        f = sp.sympify(expression)
        names = [sp.Symbol(name) for name in (variable or "x").split(",")]
        x, side = names[0], point[-1] if point and point[-1] in "+-" else "+"
        value = {
            "evaluate": lambda: f,
            "differentiate": lambda: sp.diff(f, x, order or 1),
            "integrate": lambda: sp.integrate(f, (x, lower, upper) if lower else x),
            "solve": lambda: sp.solve(f, *names),
            "simplify": lambda: sp.simplify(f),
            "expand": lambda: sp.expand(f),
            "factor": lambda: sp.factor(f),
            "limit": lambda: sp.limit(f, x, point.rstrip("+-"), side),
            "series": lambda: sp.series(f, x, sp.sympify(point), order),
            "sum": lambda: sp.summation(f, (x, lower, upper)),
            "ode": lambda: sp.dsolve(f).rhs,
            "determinant": lambda: sp.Matrix(f).det(),
            "inverse": lambda: sp.Matrix(f).inv(),
            "eigenvalues": lambda: list(sp.Matrix(f).eigenvals()),
        }[operation]()
        str(value)  # a result that cannot be printed is no result
    except MemoryError:
        raise
    except Exception:
        return None
    return value


def limit_memory():
    warnings.simplefilter("ignore")
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))


def baseline(rows):
    """Each row's value, check and whether it came in time."""
    pool = multiprocessing.Pool(1, limit_memory)
    for row in rows:
        try:
            yield pool.apply_async(plain_sympy, kwds=row["args"]).get(SECONDS), None, True
        except (multiprocessing.TimeoutError, MemoryError):
            pool.terminate()
            pool = multiprocessing.Pool(1, limit_memory)
            yield None, None, False
    pool.terminate()


def ours(rows):
    for row in rows:
        start = time.perf_counter()
        try:
            answer = math_solver(**row["args"])
        except ValueError:
            yield None, None, time.perf_counter() - start < SECONDS
        else:
            in_time = time.perf_counter() - start < SECONDS
            yield sp.sympify(answer["result"]), answer["check"], in_time


def score(corpus, rows, outcomes, show_misses):
    counts = Counter()
    for row, (value, check, in_time) in zip(rows, outcomes, strict=True):
        if corpus == "limits":  # these rows hold no values, so an answer is counted but not judged
            mark = "late" if not in_time else "refused" if value is None else "answered"
        else:
            mark = grade(row, value) if in_time else "no_answer"
        counts[mark] += 1
        counts["verified"] += mark == "pass" and check == "verified"
        counts["unflagged"] += mark == "wrong" and check in (None, "verified")
        if show_misses and (mark not in ("pass", "refused") or check == "unverified"):
            print(row["id"], mark, check, str(row["args"])[:200], str(value)[:200], file=sys.stderr)
    if corpus == "limits":
        return f"{counts['refused']} refused, {counts['answered']} answered, {counts['late']} over a limit"
    verified = f", {counts['verified']} verified" if counts["verified"] else ""
    return f"{counts['pass']}/{len(rows)} right{verified}, {counts['unflagged']} wrong and unflagged"


def median_call(function):
    times = []
    for index in range(200):
        start = time.perf_counter()
        function("evaluate", f"{45678 + index} * 12345 / 7")
        times.append(time.perf_counter() - start)
    return f"{statistics.median(times) * 1000:.1f} ms"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=os.environ.get("GLASSLOOP_DATA", "."))
    parser.add_argument("--only", action="append", choices=CORPORA, help="run just this corpus")
    parser.add_argument("--misses", action="store_true", help="list the rows that math_solver misses")
    parser.add_argument("--no-baseline", action="store_true", help="leave out plain SymPy")
    options = parser.parse_args()
    folders = [Path(__file__).with_name("problems"), options.data / "maths"]
    math_solver("evaluate", "1")
    print(f"| Corpus | Plain SymPy {sp.__version__} | math_solver |\n|---|---|---|")
    for corpus in options.only or CORPORA:
        if not (files := [file for folder in folders for file in folder.glob(f"{corpus}.jsonl")]):
            print(f"| {corpus} | skipped: it is not in {folders[1]} | |")
            continue
        rows = [json.loads(line) for line in files[0].read_text("utf-8").splitlines()]
        plain = "" if options.no_baseline else score(corpus, rows, baseline(rows), False)
        print(f"| {corpus} | {plain} | {score(corpus, rows, ours(rows), options.misses)} |", flush=True)
    print(f"| warm arithmetic call, median | {median_call(plain_sympy)} | {median_call(math_solver)} |")


if __name__ == "__main__":
    main()
