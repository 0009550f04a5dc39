"""Sums, by adding up their terms and extrapolating the rest."""

from collections.abc import Iterator
from itertools import pairwise

import mpmath as mp

from .check_integrals import Estimate, divergence
from .check_numbers import Number, is_close, or_nan
from .check_roots import Curve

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
    even, odd = (
        divergence(lambda k, shift=shift: term(2 * mp.floor(k) + shift), mp.inf, -1) for shift in (0, 1)
    )  # type: ignore[misc]
    if even and even == odd:
        return Estimate(mp.inf * even)
    with mp.workdps(60):
        near, far = (max(abs(term(mp.mpf(10) ** power + k)) for k in range(12)) for power in (6, 20))
    return Estimate(mp.nan) if far and far > near * 0.9 else None


def extrapolations(term: Curve, lower: Number, upper: Number) -> Iterator[Number]:
    """Each method at two lengths, so that a value is only believed when it has been reached twice."""
    sums = [mp.mpf(0)]
    for k in range(2 * HEAD):
        sums.append(sums[-1] + term(lower + k))
    if not mp.isfinite(sums[-1]):
        return
    if mp.isinf(upper) or not term(upper) or abs(term(upper)) < abs(sums[-1]) * mp.eps**2:
        far = abs(term(lower + 10**6)) * 10**6 < abs(sums[-1]) * 1e-20
        yield from (sums[HEAD], sums[-1]) if far and is_close(sums[HEAD], sums[-1], 1e-20) else ()
        if mp.re(term(lower + HEAD) * term(lower + HEAD + 1)) < 0:
            yield from (averaged(sums[end - 60 : end]) for end in (HEAD, 2 * HEAD))
    for count in (HEAD, 2 * HEAD):
        yield sums[count] + or_nan(lambda count=count: euler_maclaurin(term, lower + count, upper))  # type: ignore[misc]
    if mp.isinf(upper):
        for method in ("richardson+shanks", "levin"):
            yield or_nan(lambda method=method: mp.nsum(term, [lower, upper], method=method))  # type: ignore[misc]


def averaged(sums: list[Number]) -> Number:
    """Euler's transform, for partial sums that swing about the answer."""
    while len(sums) > 1:
        sums = [(a + b) / 2 for a, b in pairwise(sums)]
    return sums[0]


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
