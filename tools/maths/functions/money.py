"""Loans, savings and cash flows, with a spreadsheet's arguments and signs.

A formula gives each result. The check carries a balance forward, one period at a time.
"""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import mpmath as mp
import sympy as sp

from ...workers import Refusal
from ..checking.numbers import Number, Values, agree, all_agree, samples, value_of
from ..checking.roots import bisect
from ..reading.building import Expr
from ..reading.powers import power
from .definition import NamedFunction

MAX_PERIODS = 20_000
SAMPLE_PERIODS = 12  # the check's value for a number of periods that is a letter
BY_BALANCE = "the balance carried forward period by period"
SIGNS = "Money paid out is negative, and money received is positive."


class Annuity(NamedTuple):
    """Equal payments at equal intervals. The names and their order are a spreadsheet's."""

    rate: Expr  # of interest, for one period
    nper: Expr  # the number of periods
    pmt: Expr  # each payment
    pv: Expr  # the present value
    fv: Expr  # the future value
    when: Expr  # 1 if a payment comes at the start of its period, and 0 if at the end


def make_annuity(unknown: str, value: Expr, known: tuple[Expr, ...]) -> Annuity:
    """Put a value for the unknown field among the others, which a call gives in order."""
    fields = list(known)
    fields.insert(Annuity._fields.index(unknown), value)
    return Annuity(*fields)


def solve_annuity(unknown: str, *known: Expr) -> Expr:
    """Return the value of one field of an annuity, given the others."""
    x = sp.Dummy()
    annuity = make_annuity(unknown, x, known)
    rate, periods, payment, present, future, when = annuity
    if when not in (0, 1) or (rate.is_number and not -1 < rate < 1):
        raise Refusal("Write the rate for one period, such as 0.05/12 or 5%/12, and when as 0 or 1.")
    if unknown == "rate":
        return find_annuity_rate(annuity)
    if unknown == "nper" and rate != 0:
        return find_number_of_periods(annuity)

    growth = power(1 + rate, periods)
    payment_factor = periods if rate == 0 else (1 + rate * when) * (growth - 1) / rate
    balance = present * growth + payment * payment_factor + future
    # The balance must be zero, and it is linear in the unknown.
    return -balance.subs(x, 0) / balance.diff(x)


def find_annuity_rate(annuity: Annuity) -> Expr:
    _, periods, payment, present, future, when = annuity
    if not periods.is_Integer or not 0 < periods <= MAX_PERIODS:
        raise Refusal(f"The number of periods must be whole, and at most {MAX_PERIODS:,}.")
    first_flow = present + payment * when
    middle_flows = [payment] * (periods - 1)
    last_flow = future + payment * (1 - when)
    return find_irr([first_flow, *middle_flows, last_flow])


def find_number_of_periods(annuity: Annuity) -> Expr:
    rate, _, payment, present, future, when = annuity
    perpetuity = payment * (1 + rate * when) / rate
    periods = sp.log((perpetuity - future) / (perpetuity + present)) / sp.log(1 + rate)
    if not periods.is_number:
        return periods
    if not periods.is_positive:
        raise Refusal(f"No number of periods gets there. Check the payment and the signs. {SIGNS}")
    return periods.evalf(30)


def check_annuity(unknown: str, result: Expr, *known: Expr) -> bool | None:
    """Check that the balance, carried through every period, cancels the future value."""
    # Letters get small values, because one of them may be the rate.
    sample = next(samples(sp.Tuple(*known).free_symbols, 1))
    point = {letter: value / 100 for letter, value in sample.items()}
    if unknown != "nper":
        for letter in make_annuity(unknown, result, known).nper.free_symbols:
            point[letter] = SAMPLE_PERIODS

    with mp.workdps(60):
        numbers = [value_of(field, point) for field in make_annuity(unknown, result, known)]
        rate, periods, payment, present, future, when = numbers
        if not 0 <= periods <= MAX_PERIODS:
            return None
        balance = present
        for _ in range(int(periods)):
            balance = (balance + payment * when) * (1 + rate) + payment * (1 - when)
        # The last period may be a fraction of one.
        fraction = mp.frac(periods)
        share_paid = mp.powm1(1 + rate, fraction) / rate if rate else fraction
        balance = balance * (1 + rate) ** fraction + payment * (1 + rate * when) * share_paid
        scale = (abs(present) + abs(payment)) * max(1, (1 + rate) ** periods)
        return bool(abs(balance + future) <= 1e-18 * scale)


def describe_annuity(*known: Expr) -> str:
    when = known[-1]
    return f"{SIGNS} The rate is for one period, and payments come at its {'start' if when else 'end'}."


def define_annuity_function(unknown: str) -> NamedFunction:
    return NamedFunction(
        takes=["formula"] * (len(Annuity._fields) - 1),
        find=partial(solve_annuity, unknown),
        check=partial(check_annuity, unknown),
        method=BY_BALANCE,
        note=describe_annuity,
    )


def find_irr(flows: list[Expr]) -> Expr:
    """Return the internal rate of return, or a list of rates if the flows change sign more than once.

    The flows are the coefficients of a polynomial in 1 + rate. With one change of sign it has exactly one
    positive root, by Descartes' rule.
    """
    signs = [bool(flow > 0) for flow in flows if flow != 0]
    sign_changes = sum(a != b for a, b in pairwise(signs))
    if sign_changes == 0:
        raise Refusal(f"There is no rate, as all the amounts have one sign. {SIGNS}")
    if sign_changes > 1:
        distinct_roots = dict.fromkeys(sp.Poly(flows, sp.Dummy()).real_roots())
        return [(root - 1).evalf(30) for root in distinct_roots if root > 0]
    with mp.workdps(40):
        coefficients = [value_of(flow) for flow in flows]
        root = bisect(partial(mp.polyval, coefficients), 1e-9, 1e6)
        return sp.Float(mp.chop(root - 1, 1e-35), 30)


def is_irr(result: Expr, flows: list[Expr]) -> bool | None:
    """Check that the flows are worth nothing at each rate that was found."""
    sizes = [abs(flow) for flow in flows]
    with mp.workdps(40):
        rates = [value_of(rate) for rate in sp.flatten([result])]
        return all_agree(
            bool(abs(discount(rate, flows, {})) < 1e-20 * discount(rate, sizes, {})) for rate in rates
        )


def discount(rate: Number, flows: list[Expr], point: Values) -> Number:
    """Return what the flows are worth at the time of the first, by going back one period at a time."""
    balance = mp.mpf(0)
    for flow in reversed(flows):
        balance = balance / (1 + rate) + value_of(flow, point)
    return balance


def find_present_value(rate: Expr, flows: list[Expr], first_period: int | None) -> Expr:
    """Return the net present value. If the first flow's period is not given, it must be an outlay now."""
    if first_period is None and not flows[0].is_negative:
        raise Refusal(
            "Write npf.npv(rate, [flows]) if the first is now, or NPV(rate, a, b) if it is a period away."
        )
    return sp.Add(*(flow / (1 + rate) ** period for period, flow in enumerate(flows, first_period or 0)))


def is_present_value(result: Expr, rate: Expr, flows: list[Expr], first_period: int | None) -> bool | None:
    point = next(samples(sp.Tuple(rate, *flows).free_symbols, 1))
    flows_from_now = [sp.S.Zero] * (first_period or 0) + flows
    return agree(lambda: (value_of(result, point), discount(value_of(rate, point), flows_from_now, point)))


def describe_first_flow(_rate: Expr, _flows: list[Expr], first_period: int | None) -> str:
    if first_period:
        return "The first flow is one period away, as in a spreadsheet."
    return "The first flow is now, as in NumPy."


FUNCTIONS = {
    "rate": define_annuity_function("rate"),
    "nper": define_annuity_function("nper"),
    "pmt": define_annuity_function("pmt"),
    "pv": define_annuity_function("pv"),
    "fv": define_annuity_function("fv"),
    "irr": NamedFunction(
        takes=["numbers"],
        find=find_irr,
        check=is_irr,
        method=BY_BALANCE,
        note="This is a rate for one period: 0.1 is 10%.",
    ),
    "present_value": NamedFunction(
        takes=["formula", "list", "integer"],
        find=find_present_value,
        check=is_present_value,
        method=BY_BALANCE,
        note=describe_first_flow,
    ),
}
