"""Whether a value is what a corpus's row expects. It goes by numbers, and shares no code with the tool."""

import mpmath
import sympy as sp

STEP = sp.Rational(1, 10**12)
PLACES = [sp.Rational(n, 100) for n in (-683, -317, -149, -43, 17, 59, 87, 131, 277, 641)]
PLACES += [sp.Rational(65, 100), sp.Rational(67, 100)]  # between a and b, where sqrt((x-a)*(b-x)) is real


def number(formula, place, x=None):
    """With `x` at `place`, and every other letter at a positive value that follows from its name."""
    values = {s: place if s == x else sp.Rational(ord(s.name[0]) % 23 + 7, 19) for s in formula.free_symbols}
    try:
        return mpmath.mpc(*formula.subs(values).evalf(50).as_real_imag())
    except (TypeError, ValueError, RecursionError):  # SymPy recurses on a derivative that it left undone
        return mpmath.mpc("nan")


def is_equal(got, wanted):
    if isinstance(wanted, tuple | sp.Tuple | sp.MatrixBase):
        return hasattr(got, "__len__") and len(got) == len(wanted) and all(map(is_equal, got, wanted))
    if not isinstance(got, sp.Expr) or got.is_Matrix:
        return False
    x = min(wanted.free_symbols, key=str, default=None)
    pairs = [(number(got, place, x), number(wanted, place, x)) for place in PLACES[4:7]]
    return got == wanted or all(abs(a - b) <= 1e-12 * abs(b) + 1e-25 for a, b in pairs)


def has_slope(got, wanted, x):
    """Wherever `wanted` is real, which must be at two places or more."""
    slopes = [
        ((number(got, place + STEP, x) - number(got, place - STEP, x)) * 10**12 / 2, height)
        for place in PLACES
        if abs((height := number(wanted, place, x)).imag) < 1e-20 and abs(height) < 1e30
    ]
    return len(slopes) > 1 and all(abs(slope - height) < 1e-8 * (1 + abs(height)) for slope, height in slopes)


@mpmath.workdps(50)
def grade(row, got):
    """A refusal's value is None."""
    expect, operation = row["expect"], row["args"]["operation"]
    if expect.get("error"):
        return "pass" if got is None else "wrong"
    if got is None or (isinstance(got, sp.Basic) and got.has(sp.Integral, sp.Sum, sp.Limit)):
        return "no_answer"
    if "set" in expect:
        matches = [[is_equal(g, sp.sympify(w)) for g in got] for w in expect["set"] if isinstance(got, list)]
        right = got == [] == expect["set"] or (
            bool(matches) and all(map(any, [*matches, *zip(*matches, strict=True)]))
        )
    elif "antiderivative_of" in expect:
        x = sp.Symbol(row["args"].get("variable", "x"))
        right = isinstance(got, sp.Expr) and has_slope(got, sp.sympify(expect["antiderivative_of"]), x)
    else:
        wanted, got = sp.sympify(expect["equals"]), sp.sympify(got)
        right = is_equal(got.removeO() if operation == "series" else got, wanted)
        if right and operation in ("expand", "factor"):  # handing the input back has the right value too
            right = got == wanted
        if right and operation == "simplify" and not expect.get("or_flagged"):
            right = sp.count_ops(got) <= sp.count_ops(wanted) + 1
    return "pass" if right else "wrong"
