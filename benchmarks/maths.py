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
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sympy as sp
from maths_grading import grade

from glassloop.tools.maths import math_solver
from glassloop.tools.maths.limits import MAX_MEMORY_BYTES, PROBLEM_SECONDS

CORPORA = ("gsm8k", "typed", "integrals", "wrong", "limits")
TIMED_CALLS = 200

Row = dict[str, Any]


@dataclass(frozen=True)
class MathsAttempt:
    value: Any = None  # None after a refusal or a failure
    check: str | None = None  # plain SymPy has no check
    is_within_limits: bool = True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=os.environ.get("GLASSLOOP_DATA", "."))
    parser.add_argument("--only", action="append", choices=CORPORA, help="run just this corpus")
    parser.add_argument("--misses", action="store_true", help="list the rows that math_solver misses")
    parser.add_argument("--no-baseline", action="store_true", help="leave out plain SymPy")
    options = parser.parse_args()
    own_folder, outside_folder = Path(__file__).with_name("problems"), options.data / "maths"

    math_solver("evaluate", "1")  # so that no row is timed while the worker starts
    print(f"| Corpus | Plain SymPy {sp.__version__} | math_solver |\n|---|---|---|")
    for corpus in options.only or CORPORA:
        rows = load_corpus(corpus, [own_folder, outside_folder])
        if rows is None:
            print(f"| {corpus} | skipped: it is not in {outside_folder} | |")
            continue
        baseline = "" if options.no_baseline else score(corpus, rows, run_plain_sympy(rows))
        ours = score(corpus, rows, run_math_solver(rows), show_misses=options.misses)
        print(f"| {corpus} | {baseline} | {ours} |", flush=True)
    baseline_time, our_time = time_arithmetic(solve_with_plain_sympy), time_arithmetic(math_solver)
    print(f"| warm arithmetic call, median | {baseline_time} | {our_time} |")


def load_corpus(corpus: str, folders: list[Path]) -> list[Row] | None:
    for folder in folders:
        path = folder / f"{corpus}.jsonl"
        if path.exists():
            return [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    return None


def run_math_solver(rows: list[Row]) -> Iterator[MathsAttempt]:
    for row in rows:
        start = time.perf_counter()
        try:
            answer = math_solver(**row["args"])
        except ValueError:
            answer = None
        is_in_time = time.perf_counter() - start < PROBLEM_SECONDS
        if answer is None:
            yield MathsAttempt(is_within_limits=is_in_time)
        else:
            yield MathsAttempt(sp.sympify(answer["result"]), answer["check"], is_in_time)


def run_plain_sympy(rows: list[Row]) -> Iterator[MathsAttempt]:
    """Solve each row in another process, with math_solver's limits on time and memory."""
    pool = multiprocessing.Pool(1, prepare_process)
    for row in rows:
        try:
            yield MathsAttempt(
                pool.apply_async(solve_with_plain_sympy, kwds=row["args"]).get(PROBLEM_SECONDS)
            )
        except (multiprocessing.TimeoutError, MemoryError):
            pool.terminate()
            pool = multiprocessing.Pool(1, prepare_process)
            yield MathsAttempt(is_within_limits=False)
    pool.terminate()


def prepare_process() -> None:
    warnings.simplefilter("ignore")
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))


def solve_with_plain_sympy(
    operation: str,
    expression: str,
    variable: str = "",
    lower: str = "",
    upper: str = "",
    point: str = "",
    order: int | None = None,
) -> Any:
    """Return what the obvious SymPy call gives, or None if it fails."""
    symbols = [sp.Symbol(name) for name in (variable or "x").split(",")]
    x = symbols[0]
    calls = {
        "evaluate": lambda f: f,
        "differentiate": lambda f: sp.diff(f, x, order or 1),
        "integrate": lambda f: sp.integrate(f, (x, lower, upper) if lower else x),
        "solve": lambda f: sp.solve(f, *symbols),
        "simplify": sp.simplify,
        "expand": sp.expand,
        "factor": sp.factor,
        "limit": lambda f: sp.limit(f, x, point.rstrip("+-"), "-" if point.endswith("-") else "+"),
        "series": lambda f: sp.series(f, x, sp.sympify(point or None), order),
        "sum": lambda f: sp.summation(f, (x, lower, upper)),
        "ode": lambda f: sp.dsolve(f).rhs,
        "determinant": lambda f: sp.Matrix(f).det(),
        "inverse": lambda f: sp.Matrix(f).inv(),
        "eigenvalues": lambda f: list(sp.Matrix(f).eigenvals()),
    }
    try:
        value = calls[operation](sp.sympify(expression))
        str(value)  # a result that cannot be printed is no result
    except MemoryError:
        raise
    except Exception:
        return None
    return value


def score(corpus: str, rows: list[Row], attempts: Iterable[MathsAttempt], show_misses: bool = False) -> str:
    """Return one cell of the table."""
    marks: Counter[str] = Counter()
    verified = refused = unflagged = 0
    for row, attempt in zip(rows, attempts, strict=True):
        mark = mark_attempt(corpus, row, attempt)
        marks[mark] += 1
        if mark == "pass" and attempt.check == "verified":
            verified += 1
        if mark == "pass" and attempt.value is None:
            refused += 1
        if mark == "wrong" and attempt.check in (None, "verified"):
            unflagged += 1
        if show_misses and (mark not in ("pass", "refused") or attempt.check == "unverified"):
            details = f"{str(row['args'])[:200]} {str(attempt.value)[:200]}"
            print(row["id"], mark, attempt.check, details, file=sys.stderr)

    if corpus == "limits":
        return f"{marks['refused']} refused, {marks['answered']} answered, {marks['late']} over a limit"
    verified_text = f", {verified} verified" if verified else ""
    to_refuse = sum(bool(row["expect"].get("error")) for row in rows)
    right = f"{marks['pass'] - refused}/{len(rows) - to_refuse} right{verified_text}"
    refused_text = f", {refused}/{to_refuse} rightly refused" if to_refuse else ""
    return f"{right}{refused_text}, {unflagged} wrong and unflagged"


def mark_attempt(corpus: str, row: Row, attempt: MathsAttempt) -> str:
    if corpus != "limits":
        return grade(row, attempt.value) if attempt.is_within_limits else "no_answer"
    # These rows hold no expected values, so an answer is counted but not graded.
    if not attempt.is_within_limits:
        return "late"
    return "refused" if attempt.value is None else "answered"


def time_arithmetic(solve: Callable[[str, str], Any]) -> str:
    seconds = []
    for index in range(TIMED_CALLS):
        start = time.perf_counter()
        solve("evaluate", f"{45678 + index} * 12345 / 7")  # a new sum each time, so that no cache helps
        seconds.append(time.perf_counter() - start)
    return f"{statistics.median(seconds) * 1000:.1f} ms"


if __name__ == "__main__":
    main()
