"""Answers, the verdicts on them, and the search for one that can be believed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

import mpmath as mp
import sympy as sp
from sympy.integrals.transforms import IntegralTransform

from .checking.numbers import to_sympy, value_of
from .clock import attempt, stalls
from .limits import Refusal
from .reading.building import Expr

CHECK_SECONDS = 2
LONGEST_ROOT = 30  # operations; Cardano's formula is exact, but nobody can read it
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

Method = tuple[float, Callable[[], Expr]]  # seconds, and a way to find a result


@dataclass(frozen=True)
class Verdict:
    check: Literal["verified", "unverified", "refuted"]
    method: str

    @classmethod
    def of(cls, agrees: bool | None, method: str) -> "Verdict":
        if agrees is None:
            return cls("unverified", f"{method} could not decide")
        return cls("verified" if agrees else "refuted", method)


@dataclass(frozen=True)
class Answer:
    value: Expr  # or a list of solutions
    verdict: Verdict
    notes: tuple[str, ...] = ()
    text: str = ""  # where SymPy's own printing would lose the form
    latex: str = ""
    names: tuple[str, ...] = ()  # of the parts of a list, such as L and U

    def noting(self, *notes: str) -> "Answer":
        return replace(self, notes=(*self.notes, *filter(None, notes)))


def checked(value: Expr, check: Callable[[Expr], bool | None], method: str) -> Answer:
    before, agrees = len(stalls), attempt(CHECK_SECONDS, lambda: check(value))
    if agrees is None and stalls[before:]:
        return Answer(value, Verdict("unverified", f"the check ran out of time ({method})"))
    return Answer(value, Verdict.of(agrees, method))


def not_found(message: str) -> Refusal:
    return Refusal(f"{OUT_OF_TIME} {message}" if stalls else message)


def best(
    methods: Iterable[Method], check: Callable[[Expr], bool | None], method: str, *, decidable: bool = True
) -> Answer | None:
    """The first result that is verified, or else the first that is not refuted.

    Where the check is known not to be `decidable`, there is no point in looking past the first result.
    """
    fallback = None
    refuted: list[Expr] = []
    for seconds, find in methods:
        value = attempt(seconds, find)
        if value is None or value in refuted or not is_finished(value):
            continue
        answer = checked(value, check, method).noting(REPLACED if refuted else "")
        if answer.verdict.check == "refuted":
            refuted.append(value)
        elif answer.verdict.check == "verified" or not decidable:
            return answer
        else:
            fallback = fallback or answer
    return fallback


def is_finished(value: Expr) -> bool:
    return all(map(is_finished, value)) if isinstance(value, list) else not value.has(*UNFINISHED)


def shortest(*forms: Expr) -> Expr:
    return min((form for form in forms if form is not None), key=sp.count_ops)


def tidy(value: Expr, seconds: float = 0.7) -> Expr:
    return shortest(value, attempt(seconds, lambda: sp.simplify(value)))


def readable(root: Expr) -> Expr:
    if root.is_number and (root.has(sp.CRootOf, sp.Float) or sp.count_ops(root) > LONGEST_ROOT):
        with mp.workdps(60):
            return to_sympy(value_of(root), 30)
    return root if root.is_Atom or root.is_Add else tidy(root, 0.2)


def assuming(method: Callable[..., Expr], *args: Expr, symbols: Iterable[Expr], **facts: bool) -> Expr:
    """Call a method with facts about some symbols, which its result then forgets."""
    there = {symbol: sp.Dummy(symbol.name, **facts) for symbol in sorted(symbols, key=str)}
    back = {dummy: symbol for symbol, dummy in there.items()}
    result = method(*(arg.xreplace(there) for arg in args))
    if isinstance(result, list):
        return [item.xreplace(back) for item in result]
    return None if result is None else result.xreplace(back)
