"""When one number is another rounded, and when it is another miscopied."""

from collections.abc import Iterator
from decimal import Decimal

from .claims import Claim
from .figures import EXACT


def meanings(claim: Claim) -> list[Decimal]:
    """The values that a source might hold: 12.5% may stand there as 0.125."""
    values = list(claim.figure.values)
    return values + [value.scaleb(-2, EXACT) for value in values if claim.figure.percent]


def digits(value: Decimal) -> str:
    return f"{value:e}".partition("e")[0].replace(".", "")


def significant(value: Decimal) -> str:
    return digits(value).rstrip("0")


def last_place(value: Decimal) -> Decimal:
    return Decimal((0, (1,), int(value.as_tuple().exponent)))


def filler(value: Decimal) -> int:
    """How many zeros a whole number ends in. Those of 564,000,000 only fill places."""
    return len(digits(value)) - len(significant(value)) if last_place(value) >= 1 else 0


def rounds_from(value: Decimal, claim: Claim) -> tuple[Decimal, Decimal]:
    """The least and the greatest number that a careful writer might give as `value`."""
    if not value or claim.year or (claim.slight and not claim.hedged):
        return value, value
    kept = len(significant(value))
    # Without a word such as "about", a single zero, or those of a bare 500, may well be meant.
    padded = filler(value) > 0 if claim.hedged else filler(value) > 1 and kept > 1
    step = last_place(value.normalize(EXACT) if padded else value)
    half, almost = (EXACT.multiply(step, Decimal(share)) for share in ("0.5", "0.999999"))
    if claim.hedged and kept == 1:
        almost = half
    # Long figures are often cut off instead of rounded, and "nearly 3 million" may be rounded up.
    cut_off = claim.hedged or (kept > 2 and (step <= 1 or claim.figure.scaled))
    rounded_up = claim.hedged and kept < 3
    return EXACT.subtract(value, almost if rounded_up else half), EXACT.add(
        value, almost if cut_off else half
    )


def variants(value: Decimal) -> Iterator[Decimal]:
    """What one slip of the pen could have turned into `value`. Looking these up spares a scan of a source."""
    ours, place = digits(value), int(value.as_tuple().exponent)
    for at in range(len(ours) if len(ours) <= 15 else 0):
        head, tail = ours[:at], ours[at:]
        changed = [head + digit + rest for digit in "0123456789" for rest in (tail[1:], tail)]
        for each in (*changed, head + tail[1::-1] + tail[2:], head + tail[1:]):
            if each and each[0] != "0":
                yield Decimal(f"{each}e{place}")
    yield from (value.scaleb(places, EXACT) for places in (-3, -2, -1, 0, 1, 2, 3))


def wrong_share(written: Decimal, true: Decimal, shortest: int) -> float | None:
    """The share of its digits that went wrong if `written` is a miscopy of `true`, and otherwise None.

    Short numbers are alike by chance, so one must have `shortest` digits, or one fewer if two changed places.
    """
    longer_by = abs(written.adjusted() - true.adjusted())
    if longer_by * 3 > len(digits(written)) or len(significant(true)) < 2:
        return None
    place = written.normalize(EXACT) if filler(written) > 2 else written
    ours, theirs = digits(place), digits(true.quantize(place, context=EXACT))
    if len(ours) != len(theirs):
        return 1.5 / len(ours) if one_run_apart(ours, theirs) else None
    wrong = [index for index in range(len(ours)) if ours[index] != theirs[index]]
    swapped = len(wrong) == 2 and wrong[1] - wrong[0] == 1 and sorted(ours) == sorted(theirs)
    if len(ours) + swapped < shortest:
        return None
    count = 1 if swapped else len(wrong)
    # A model that works a sum in its head gets the first digits right and invents the rest.
    close = len(ours) > 4 and EXACT.subtract(written, true).copy_abs().scaleb(3, EXACT) < true
    return count / len(ours) if count <= max(len(ours) // 3, 1) or close else None


def one_run_apart(one: str, other: str) -> bool:
    """Whether a digit, or a group of them in a long number, was dropped or added."""
    short, long = sorted((one, other), key=len)
    same = next((index for index, digit in enumerate(short) if digit != long[index]), len(short))
    return len(short) > 3 * (len(long) - len(short)) and long.endswith(short[same:])


def shifted(written: Decimal, true: Decimal) -> int:
    """By how many places the point has moved, if three or more digits are otherwise the same."""
    if len(significant(written)) < 3:
        return 0
    places = written.adjusted() - true.adjusted()
    moved = true.scaleb(places, EXACT).quantize(written.normalize(EXACT), context=EXACT)
    return places if moved == written else 0
