"""The `Answer` that every operation returns, and helpers for finding, checking and simplifying one."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

import mpmath as mp
import sympy as sp
from sympy.integrals.transforms import IntegralTransform

from ..workers import Refusal
from .checking.numbers import to_sympy, value_of
from .clock import attempt, expired_budgets
from .reading.building import Expr

CHECK_SECONDS = 2
# A root with more operations than this is given as a decimal. Cardano's formula is exact, but unreadable.
MAX_ROOT_OPERATIONS = 30
# A result that contains one of these was left unevaluated by SymPy, or is undefined.
UNFINISHED = (
    sp.Integral,
    IntegralTransform,
    sp.Sum,
    sp.Product,
    sp.Limit,
    sp.Derivative,
    sp.Subs,
    sp.AccumBounds,
    sp.nan,
    sp.zoo,
)
NUMERIC = "No closed form was found, so this is a numeric value."
OUT_OF_TIME = "Time ran out, which says nothing about whether there is an answer."
REPLACED = "SymPy's first answer failed the check and was discarded."

# One way to find a result: the seconds that it may take, and the function to call.
Method = tuple[float, Callable[[], Expr]]


@dataclass(frozen=True)
class CheckVerdict:
    """The outcome of checking a result, and the words that say how it was checked."""

    check: Literal["verified", "unverified", "refuted"]
    method: str

    @classmethod
    def of(cls, agrees: bool | None, method: str) -> "CheckVerdict":
        """Make a verdict from what a check returned. None means that the check could not decide."""
        if agrees is None:
            return cls("unverified", f"{method} could not decide")
        return cls("verified" if agrees else "refuted", method)


@dataclass(frozen=True)
class Answer:
    """The result of an operation, before it is printed."""

    value: Expr  # or a list of them, such as the solutions of an equation
    verdict: CheckVerdict
    notes: tuple[str, ...] = ()
    # These two replace the printed value where SymPy would lose its form, such as the order of a series.
    text: str = ""
    latex: str = ""
    names: tuple[str, ...] = ()  # one for each item of a list, such as L and U
    conditions: tuple[Expr, ...] = ()  # The value is claimed only where all of these hold, such as a > 0.

    def with_notes(self, *notes: str) -> "Answer":
        """Return a copy with these notes added. Empty ones are left out."""
        added = tuple(note for note in notes if note)
        return replace(self, notes=self.notes + added)

    def with_conditions(self, *conditions: Expr) -> "Answer":
        """Return a copy with these conditions added, each once."""
        return replace(self, conditions=tuple(dict.fromkeys(self.conditions + conditions)))


def check_value(value: Expr, check: Callable[[Expr], bool | None], method: str) -> Answer:
    """Run `check` on the value, within a time limit, and return the value with its verdict."""
    expired_before = len(expired_budgets)
    agrees = attempt(CHECK_SECONDS, lambda: check(value))
    if agrees is None and len(expired_budgets) > expired_before:
        return Answer(value, CheckVerdict("unverified", f"the check ran out of time ({method})"))
    return Answer(value, CheckVerdict.of(agrees, method))


def make_not_found_error(message: str) -> Refusal:
    """Make the refusal for a problem with no result. It says so if a method ran out of time."""
    return Refusal(f"{OUT_OF_TIME} {message}" if expired_budgets else message)


def find_best_answer(
    methods: Iterable[Method], check: Callable[[Expr], bool | None], method: str, *, decidable: bool = True
) -> Answer | None:
    """Try the methods in order, and return the first verified result, or else the first unrefuted one.

    `method` describes the check. Where the check is known not to be `decidable`, no later result could be
    verified either, so the search ends at the first that is not refuted.
    """
    first_unverified = None
    refuted: list[Expr] = []
    for seconds, find in methods:
        value = attempt(seconds, find)
        if value is None or value in refuted or not is_finished(value):
            continue
        answer = check_value(value, check, method)
        if refuted:
            answer = answer.with_notes(REPLACED)
        if answer.verdict.check == "refuted":
            refuted.append(value)
        elif answer.verdict.check == "verified" or not decidable:
            return answer
        elif first_unverified is None:
            first_unverified = answer
    return first_unverified


def is_finished(value: Expr) -> bool:
    """Whether a value, or every value of a list, is fully evaluated and defined."""
    if isinstance(value, list):
        return all(is_finished(item) for item in value)
    return not value.has(*UNFINISHED)


def choose_shortest(*forms: Expr) -> Expr:
    """Return the form with the fewest operations. None, from a failed attempt, is ignored."""
    return min((form for form in forms if form is not None), key=sp.count_ops)


def try_simplify(value: Expr, seconds: float = 0.7) -> Expr:
    """Return the value simplified, if SymPy finds a shorter form within `seconds`."""
    return choose_shortest(value, attempt(seconds, lambda: sp.simplify(value)))


def make_readable(root: Expr) -> Expr:
    """Return a root of an equation in a form that people can read: simplified, or as a decimal."""
    if root.is_number and (root.has(sp.CRootOf, sp.Float) or sp.count_ops(root) > MAX_ROOT_OPERATIONS):
        with mp.workdps(60):
            return to_sympy(value_of(root), 30)
    if root.is_Atom or root.is_Add:
        return root
    return try_simplify(root, seconds=0.2)


def call_assuming(method: Callable[..., Expr], *args: Expr, symbols: Iterable[Expr], **facts: bool) -> Expr:
    """Call `method(*args)` with SymPy's assumptions, such as `real=True`, on some symbols.

    SymPy attaches assumptions to the symbols themselves. So the symbols are replaced by dummies that have
    the assumptions, and are put back in the result.
    """
    dummies = {symbol: sp.Dummy(symbol.name, **facts) for symbol in sorted(symbols, key=str)}
    originals = {dummy: symbol for symbol, dummy in dummies.items()}
    result = method(*(arg.xreplace(dummies) for arg in args))
    if result is None:
        return None
    if isinstance(result, list):
        return [item.xreplace(originals) for item in result]
    return result.xreplace(originals)
