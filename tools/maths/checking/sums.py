"""Sums, by adding up their terms and extrapolating the rest."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import mpmath as mp

from .integrals import Estimate, divergence
from .numbers import Number, is_close, or_nan
from .roots import Curve

DIGITS = 40
MOST_TERMS = 20_000
HEAD = 200


def estimate(term: Curve, lower: Number, upper: Number) -> Estimate | None:
    with mp.workdps(DIGITS):
        if mp.isinf(lower):
            if mp.isfinite(upper):
                return estimate(lambda k: term(-k), -upper, mp.inf)
            left, right = estimate(term, lower, -1), estimate(term, 0, upper)
            return left and right and Estimate(left.value + right.value, left.error + right.error)
        if upper - lower < MOST_TERMS:
            terms = [term(mp.mpf(k)) for k in range(int(lower), int(upper) + 1)]
            total = mp.fsum(terms)
            return Estimate(total, mp.fsum(terms, absolute=True) * 1e-30) if mp.isfinite(total) else None
        if mp.isinf(upper) and (verdict := fails_to_converge(term)):
            return verdict
        found: list[Number] = []
        for value in extrapolations(term, lower, upper):
            for earlier in found:
                if is_close(value, earlier, 1e-14):
                    return Estimate(value, abs(value - earlier) + abs(value) * 1e-25)
            found += [value] if mp.isfinite(value) else []
    return None


def fails_to_converge(term: Curve) -> Estimate | None:
    """Extrapolation would gladly say that 1 + 2 + 4 + ... is -1."""
    even = divergence(lambda k: term(2 * mp.floor(k)), mp.inf, -1)
    odd = divergence(lambda k: term(2 * mp.floor(k) + 1), mp.inf, -1)
    if not even and not odd:  # Cauchy's condensation, for 1/(n log n)
        even = odd = divergence(lambda k: term(mp.exp(k)) * mp.exp(k), mp.inf, -1)
    if even and even == odd:
        return Estimate(mp.inf * even)
    with mp.workdps(60):
        near, far = (max(abs(term(mp.mpf(10) ** power + k)) for k in range(12)) for power in (6, 20))
    return Estimate(mp.nan) if far and far > near * 0.9 else None


def extrapolations(term: Curve, lower: Number, upper: Number) -> Iterator[Number]:
    """Each method at two lengths, so that a value is only believed when it has been reached twice."""
    terms = [term(lower + k) for k in range(2 * HEAD)]
    if not all(map(mp.isfinite, terms)):
        return
    is_over = abs(term(lower + 10**4)) * 10**4 < abs(mp.fsum(terms)) * 1e-20
    swings = any(mp.re(a * b) < 0 for a, b in pairwise(terms[HEAD:]))
    if is_over or (swings and mp.isinf(upper)):
        yield from (faded(terms[:count]) for count in (HEAD, 2 * HEAD))
    for count in (HEAD, 2 * HEAD):
        yield mp.fsum(terms[:count]) + or_nan(partial(euler_maclaurin, term, lower + count, upper))
    if mp.isinf(upper):
        for method in ("richardson+shanks", "levin"):
            yield or_nan(partial(mp.nsum, term, [lower, upper], method=method))


def faded(terms: list[Number]) -> Number:
    """Fading the terms out smoothly cancels the tail of a series whose terms swing about zero."""
    with mp.workdps(22):
        return mp.fsum(term * mp.erfc(14 * mp.mpf(k) / len(terms) - 7) / 2 for k, term in enumerate(terms))


def euler_maclaurin(term: Curve, start: Number, end: Number) -> Number:
    """A smooth sum is an integral, with corrections at its ends. In log(k), even 1/k^1.1 falls off fast."""

    def stretched(t: Number) -> Number:
        with mp.extradps(int(t)):
            return term(mp.exp(t) + start - 1) * mp.exp(t)

    last = min(mp.log(end - start + 1), 600)
    with mp.workdps(25):
        total, error = mp.quad(
            stretched, [t for t in (0, 4, 12, 40, 150) if t < last] + [last], error=True, maxdegree=5
        )
    if error > abs(total) * 1e-15 + 1e-24 or (mp.isinf(end) and abs(stretched(last)) > abs(total) * 1e-18):
        return mp.nan
    for point, sign in ((start, -1), (end, 1)):
        if mp.isfinite(point):
            slopes = list(mp.diffs(term, point, 7))
            total += slopes[0] / 2 + sign * mp.fsum(
                mp.bernoulli(n) / mp.factorial(n) * slopes[n - 1] for n in (2, 4, 6, 8)
            )
    return total
