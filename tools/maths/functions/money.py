"""Loans, savings and cash flows, with a spreadsheet's arguments and signs. A ledger checks each formula."""

from functools import partial
from itertools import pairwise

import mpmath as mp
import sympy as sp

from ..checking.numbers import Number, agree, all_agree, samples, value_of
from ..checking.roots import bisect
from ..limits import Refusal
from ..reading.building import Expr, power
from .table import Row

TERMS = ("rate", "nper", "pmt", "pv", "fv")
MOST_PERIODS = 20_000
LEDGER = "the balance carried forward period by period"
SIGNS = "Money paid out is negative, and money received is positive."


def terms_of(unknown: str, value: Expr, args: tuple[Expr, ...]) -> list[Expr]:
    """Rate, periods, payment, present and future value, and 1 if payments come at the start."""
    return [*args[: TERMS.index(unknown)], value, *args[TERMS.index(unknown) :]]


def annuity(unknown: str, *args: Expr) -> Expr:
    x = sp.Dummy()
    rate, count, payment, now, later, when = terms_of(unknown, x, args)
    if when not in (0, 1) or (rate.is_number and not -1 < rate < 1):
        raise Refusal("Write the rate for one period, such as 0.05/12 or 5%/12, and when as 0 or 1.")
    if unknown == "rate":
        if not count.is_Integer or not 0 < count <= MOST_PERIODS:
            raise Refusal(f"The number of periods must be whole, and at most {MOST_PERIODS:,}.")
        return irr([now + payment * when, *[payment] * (count - 1), later + payment * (1 - when)])
    if unknown == "nper" and rate:
        level = payment * (1 + rate * when) / rate
        found = sp.log((level - later) / (level + now)) / sp.log(1 + rate)
        if found.is_number and not found.is_positive:
            raise Refusal(f"No number of periods gets there. Check the payment and the signs. {SIGNS}")
        return found.evalf(30) if found.is_number else found
    growth = power(1 + rate, count)
    balance = now * growth + payment * ((1 + rate * when) * (growth - 1) / rate if rate else count) + later
    return -balance.subs(x, 0) / balance.diff(x)


def settles(unknown: str, result: Expr, *args: Expr) -> bool | None:
    at = {name: value / 100 for name, value in next(samples(sp.Tuple(*args).free_symbols, 1)).items()}
    at |= dict.fromkeys(terms_of(unknown, sp.S.One, args)[1].free_symbols, 12)
    with mp.workdps(60):
        rate, count, payment, now, later, when = (value_of(t, at) for t in terms_of(unknown, result, args))
        if not 0 <= count <= MOST_PERIODS:
            return None
        balance, part = now, mp.frac(count)
        for _ in range(int(count)):
            balance = (balance + payment * when) * (1 + rate) + payment * (1 - when)
        paid = mp.powm1(1 + rate, part) / rate if rate else part  # in a last, broken period
        balance = balance * (1 + rate) ** part + payment * (1 + rate * when) * paid
        return bool(abs(balance + later) <= 1e-18 * (abs(now) + abs(payment)) * max(1, (1 + rate) ** count))


def timing(*args: Expr) -> str:
    return f"{SIGNS} The rate is for one period, and payments come at its {'start' if args[-1] else 'end'}."


def irr(flows: list[Expr]) -> Expr:
    """With one change of sign there is one rate, by Descartes' rule."""
    signs = [bool(flow > 0) for flow in flows if flow]
    if (changes := sum(a != b for a, b in pairwise(signs))) == 0:
        raise Refusal(f"There is no rate, as all the amounts have one sign. {SIGNS}")
    if changes > 1:
        roots = dict.fromkeys(sp.Poly(flows, sp.Dummy()).real_roots())
        return [(root - 1).evalf(30) for root in roots if root > 0]
    with mp.workdps(40):
        amounts = [value_of(flow) for flow in flows]
        return sp.Float(mp.chop(bisect(partial(mp.polyval, amounts), 1e-9, 1e6) - 1, 1e-35), 30)


def ledger(rate: Number, flows: list[Expr], at: Expr) -> Number:
    """The worth of the flows at the time of the first, discounted one period at a time."""
    balance = mp.mpf(0)
    for flow in reversed(flows):
        balance = balance / (1 + rate) + value_of(flow, at)
    return balance


def is_irr(result: Expr, flows: list[Expr]) -> bool | None:
    with mp.workdps(40):
        rates, sizes = map(value_of, sp.flatten([result])), [abs(flow) for flow in flows]
        return all_agree(bool(abs(ledger(r, flows, {})) < 1e-20 * ledger(r, sizes, {})) for r in rates)


def present_value(rate: Expr, flows: list[Expr], first: int | None) -> Expr:
    if first is None and not flows[0].is_negative:
        raise Refusal(
            "Write npf.npv(rate, [flows]) if the first is now, or NPV(rate, a, b) if it is a period away."
        )
    return sp.Add(*(flow / (1 + rate) ** time for time, flow in enumerate(flows, first or 0)))


def is_present_value(result: Expr, rate: Expr, flows: list[Expr], first: int | None) -> bool | None:
    at = next(samples(sp.Tuple(rate, *flows).free_symbols, 1))
    return agree(
        lambda: (value_of(result, at), ledger(value_of(rate, at), [sp.S.Zero] * (first or 0) + flows, at))
    )


def first_flow(rate: Expr, flows: list[Expr], first: int | None) -> str:
    return f"The first flow is {'one period away, as in a spreadsheet' if first else 'now, as in NumPy'}."


ROWS = {
    **{
        name: Row("formula " * 5, partial(annuity, name), partial(settles, name), LEDGER, timing)
        for name in TERMS
    },
    "irr": Row("numbers", irr, is_irr, LEDGER, "This is a rate for one period: 0.1 is 10%."),
    "present_value": Row("formula list whole", present_value, is_present_value, LEDGER, first_flow),
}
