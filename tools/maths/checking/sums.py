"""Estimates a sum by adding up its terms, and by extrapolation if there are too many."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import mpmath as mp

from .integrals import Estimate, divergence_sign
from .numbers import Number, compute_or_nan, is_close
from .roots import Curve

DIGITS = 40
MAX_ADDED_TERMS = 20_000  # A longer sum is extrapolated.
HEAD_LENGTHS = (200, 400)  # how many terms are added before the rest is extrapolated


def estimate_sum(term: Curve, lower: Number, upper: Number) -> Estimate | None:
    """Estimate the sum of term(k) from lower to upper inclusive. Return None if that cannot be done."""
    with mp.workdps(DIGITS):
        if mp.isinf(lower) and mp.isfinite(upper):
            return estimate_sum(lambda k: term(-k), -upper, mp.inf)
        if mp.isinf(lower):
            left = estimate_sum(term, lower, -1)
            right = estimate_sum(term, 0, upper)
            if left is None or right is None:
                return None
            return Estimate(left.value + right.value, left.error + right.error)
        if upper - lower < MAX_ADDED_TERMS:
            return add_terms(term, lower, upper)
        if mp.isinf(upper) and (divergence := detect_divergence(term)):
            return divergence
        return extrapolate(term, lower, upper)


def add_terms(term: Curve, lower: Number, upper: Number) -> Estimate | None:
    terms = [term(mp.mpf(k)) for k in range(int(lower), int(upper) + 1)]
    total = mp.fsum(terms)
    if not mp.isfinite(total):
        return None
    return Estimate(total, error=mp.fsum(terms, absolute=True) * 1e-30)


def detect_divergence(term: Curve) -> Estimate | None:
    """Return an infinite or nan estimate if an infinite series clearly diverges, and otherwise None.

    This must come before extrapolation, which would find that 1 + 2 + 4 + ... is -1.
    """
    # Even and odd terms are tested apart, because the sign of a term may alternate.
    even_sign = divergence_sign(lambda k: term(2 * mp.floor(k)), mp.inf, -1)
    odd_sign = divergence_sign(lambda k: term(2 * mp.floor(k) + 1), mp.inf, -1)
    if even_sign == odd_sign:
        sign = even_sign
        if sign == 0:  # Cauchy's condensation test finds slower divergence, such as that of 1/(n log n).
            sign = divergence_sign(lambda k: term(mp.exp(k)) * mp.exp(k), mp.inf, -1)
        if sign != 0:
            return Estimate(mp.inf * sign)

    with mp.workdps(60):
        earlier = max(abs(term(mp.mpf(10) ** 6 + k)) for k in range(12))
        later = max(abs(term(mp.mpf(10) ** 20 + k)) for k in range(12))
    if later != 0 and later > earlier * 0.9:
        return Estimate(mp.nan)  # The terms do not tend to 0.
    return None


def extrapolate(term: Curve, lower: Number, upper: Number) -> Estimate | None:
    """Return the first value that two extrapolations agree on."""
    earlier_values: list[Number] = []
    for value in extrapolations(term, lower, upper):
        for earlier in earlier_values:
            if is_close(value, earlier, 1e-14):
                return Estimate(value, error=abs(value - earlier) + abs(value) * 1e-25)
        if mp.isfinite(value):
            earlier_values.append(value)
    return None


def extrapolations(term: Curve, lower: Number, upper: Number) -> Iterator[Number]:
    """Yield values for the sum, two from each kind of method, so that they can confirm each other."""
    short, long = HEAD_LENGTHS
    terms = [term(lower + k) for k in range(long)]
    if not all(mp.isfinite(value) for value in terms):
        return
    has_negligible_tail = abs(term(lower + 10**4)) * 10**4 < abs(mp.fsum(terms)) * 1e-20
    changes_sign = any(mp.re(a * b) < 0 for a, b in pairwise(terms[short:]))
    if has_negligible_tail or (changes_sign and mp.isinf(upper)):
        for length in HEAD_LENGTHS:
            yield tapered_sum(terms[:length])
    for length in HEAD_LENGTHS:
        yield mp.fsum(terms[:length]) + compute_or_nan(partial(euler_maclaurin, term, lower + length, upper))
    if mp.isinf(upper):
        for method in ("richardson+shanks", "levin"):
            yield compute_or_nan(partial(mp.nsum, term, [lower, upper], method=method))


def tapered_sum(terms: list[Number]) -> Number:
    """Add terms with weights that fall smoothly from 1 to 0, which cancels an oscillating tail."""
    with mp.workdps(22):
        # erfc(u)/2 falls from 1 to 0, within this precision, as u goes from -7 to 7.
        return mp.fsum(term * mp.erfc(14 * mp.mpf(k) / len(terms) - 7) / 2 for k, term in enumerate(terms))


def euler_maclaurin(term: Curve, start: Number, end: Number) -> Number:
    """Compute the sum of a smooth term as an integral with corrections at its ends, or return nan."""

    def integrand(t: Number) -> Number:
        """The variable is t = log(k - start + 1), in which even 1/k^1.1 falls off quickly."""
        with mp.extradps(int(t)):
            return term(mp.exp(t) + start - 1) * mp.exp(t)

    last = min(mp.log(end - start + 1), 600)
    points = [t for t in (0, 4, 12, 40, 150) if t < last]
    with mp.workdps(25):
        total, error = mp.quad(integrand, [*points, last], error=True, maxdegree=5)
    if error > abs(total) * 1e-15 + 1e-24:
        return mp.nan
    if mp.isinf(end) and abs(integrand(last)) > abs(total) * 1e-18:
        return mp.nan  # The part of the integral beyond `last` is not negligible.

    for point, sign in ((start, -1), (end, 1)):
        if mp.isfinite(point):
            derivatives = list(mp.diffs(term, point, 7))
            correction = mp.fsum(mp.bernoulli(n) / mp.factorial(n) * derivatives[n - 1] for n in (2, 4, 6, 8))
            total += derivatives[0] / 2 + sign * correction
    return total
