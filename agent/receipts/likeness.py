"""When one number is another rounded, and when it is another miscopied."""

from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, ROUND_HALF_UP, Context, Decimal
from os.path import commonprefix

from .claims import Claim

# Results can have thousands of digits, and the default context keeps 28.
EXACT = Context(prec=MAX_PREC, rounding=ROUND_HALF_UP, Emax=MAX_EMAX, Emin=MIN_EMIN)


def meanings(claim: Claim) -> list[Decimal]:
    """The values that a source might hold: 12.5% may stand there as 0.125."""
    values = list(claim.figure.values)
    return values + [value.scaleb(-2, EXACT) for value in values if claim.figure.percent]


def digits(value: Decimal) -> str:
    return "".join(map(str, value.as_tuple().digits))


def significant(value: Decimal) -> str:
    return digits(value).rstrip("0")


def last_place(value: Decimal) -> Decimal:
    return Decimal((0, (1,), int(value.as_tuple().exponent)))


def rounds_from(value: Decimal, claim: Claim) -> tuple[Decimal, Decimal]:
    """The least and the greatest number that a careful writer might give as `value`."""
    if not value or claim.year or (claim.slight and not claim.hedged):
        return value, value
    kept, zeros = len(significant(value)), len(digits(value)) - len(significant(value))
    whole = not any(mark in claim.figure.text[-zeros - 1 :] for mark in ".") and last_place(value) >= 1
    # The zeros of 564,000,000 only fill places. One zero, or those of a bare 500, may well be meant.
    padded = whole and zeros > 0 and (claim.hedged or (zeros > 1 and kept > 1))
    step = last_place(value.normalize(EXACT) if padded else value)
    if claim.hedged and kept == 1 and padded:
        step = EXACT.divide(step, 2)
    half = EXACT.divide(step, 2)
    almost = EXACT.multiply(step, Decimal("0.999999"))
    # Digits after a point are often cut off instead of rounded, and "nearly" or "over" may go either way.
    cut_off = claim.hedged or (step < 1 and kept > 2) or (claim.figure.scaled and kept > 2)
    return EXACT.subtract(value, almost if claim.hedged and kept < 4 else half), EXACT.add(
        value, almost if cut_off else half
    )


def slips(written: Decimal, true: Decimal, shortest: int) -> float | None:
    """The share of its digits that went wrong if `written` is a miscopy of `true`, and otherwise None."""
    if (
        min(len(significant(written)), len(significant(true))) < 2
        or abs(written.adjusted() - true.adjusted()) > 3
    ):
        return None
    padded = len(digits(written)) - len(significant(written)) > 2
    place = last_place(written.normalize(EXACT) if padded else written)
    ours, theirs = digits(written.quantize(place, context=EXACT)), digits(true.quantize(place, context=EXACT))
    if min(len(ours), len(theirs)) < shortest:
        return None
    if len(ours) != len(theirs):
        return 1.5 / len(ours) if one_run_apart(ours, theirs) else None
    wrong = [index for index in range(len(ours)) if ours[index] != theirs[index]]
    swapped = len(wrong) == 2 and wrong[1] - wrong[0] == 1 and sorted(ours) == sorted(theirs)
    count = 1 if swapped else len(wrong)
    # A model that works a sum in its head gets the first digits right and invents the rest.
    close = len(ours) > 4 and EXACT.subtract(written, true).copy_abs().scaleb(3, EXACT) < true
    return count / len(ours) if count <= max(len(ours) // 3, 1) or close else None


def one_run_apart(one: str, other: str) -> bool:
    """Whether a digit, or a group of them in a long number, was dropped or added."""
    short, long = sorted((one, other), key=len)
    same = len(commonprefix([short, long]))
    return len(short) >= 3 * (len(long) - len(short)) + 1 and long.endswith(short[same:])


def shifted(written: Decimal, true: Decimal) -> int:
    """By how many places the point has moved, if three or more digits are otherwise the same."""
    places = written.adjusted() - true.adjusted()
    moved = true.scaleb(places, EXACT).quantize(written.normalize(EXACT), context=EXACT)
    return places if len(significant(written)) > 2 and moved == written else 0
