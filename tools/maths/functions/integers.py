"""Elementary number theory, checked from the definitions with Python's own integers."""

import math
import operator
from collections.abc import Callable
from functools import partial, reduce
from itertools import accumulate, islice

import sympy as sp
from sympy.functions.combinatorial.numbers import stirling
from sympy.ntheory.modular import solve_congruence

from ..answers import Answer, Verdict
from ..checking.arithmetic import is_prime
from ..limits import Refusal
from ..reading.building import Expr
from .table import Row, difference

MOST_TRIALS = 10**6
NUMERALS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
TRIED = "trial division"
DEFINED = "the definition, in whole numbers"


def trial_divisors(n: int) -> list[int]:
    if n > MOST_TRIALS**2:
        raise OverflowError  # which leaves the result unverified
    low = [d for d in range(1, math.isqrt(n) + 1) if n % d == 0]
    return sorted({*low, *(n // d for d in low)})


def trial_primes(n: int) -> list[int]:
    return list(filter(is_prime, trial_divisors(n)))


def sieve(stop: int) -> bytearray:
    if stop > 30 * MOST_TRIALS:
        raise OverflowError
    marks = bytearray(2) + bytearray([1]) * stop
    for p in range(2, math.isqrt(stop) + 1):
        if marks[p]:
            marks[p * p :: p] = bytes(len(range(p * p, len(marks), p)))
    return marks[:stop]


def totient(n: int) -> int:
    return n * math.prod(p - 1 for p in trial_primes(n)) // math.prod(trial_primes(n))


def is_order(k: int, a: int, n: int) -> bool:
    return pow(a, k, n) == 1 % n and all(pow(a, k // p, n) != 1 for p in trial_primes(k))


def is_jacobi(result: int, a: int, n: int) -> bool:
    """Euler's criterion, for each prime factor."""
    powers = [p for p in trial_primes(n) for k in range(1, n.bit_length()) if n % p**k == 0]
    return bool(result == math.prod((pow(a, p // 2, p) + 1) % p - 1 for p in powers))


def partitions(n: int) -> int:
    ways = [1] + [0] * n
    for part in range(1, n + 1):
        for total in range(part, n + 1):
            ways[total] += ways[total - part]
    return ways[n]


def or_refused(find: Callable[..., Expr], reason: str, *args: Expr) -> Expr:
    """SymPy says that there is none by None or a ValueError."""
    try:
        if (found := find(*args)) is not None:
            return found
    except ValueError:
        pass
    raise Refusal(reason)


def crt(moduli: list[Expr], remainders: list[Expr]) -> Expr:
    if len(moduli) != len(remainders) or not all(0 <= r < m for r, m in zip(remainders, moduli, strict=True)):
        raise Refusal("Write crt(moduli, remainders), with each remainder below its modulus.")
    found = or_refused(
        solve_congruence, "The congruences contradict each other.", *zip(remainders, moduli, strict=True)
    )
    return dict(zip(("x", "modulus"), found, strict=True))


def is_crt(result: Expr, moduli: list[Expr], remainders: list[Expr]) -> bool:
    return [result["x"] % m for m in moduli] == remainders and result["modulus"] == math.lcm(*moduli)


def to_base(n: int, base: int) -> Answer:
    if not 2 <= base <= len(NUMERALS):
        raise Refusal(f"The base must be from 2 to {len(NUMERALS)}.")
    text = "-" * (n < 0) + "".join(NUMERALS[digit] for digit in sp.ntheory.digits(n, base)[1:])
    verdict, note = Verdict.of(int(text, base) == n, "read back"), f"The result is in base {base}."
    return Answer(sp.Integer(n), verdict, (note,), text, rf"\mathrm{{{text}}}_{{{base}}}")


def primes_between(start: int, stop: int | None) -> list[int]:
    return list(sp.primerange(start, stop))


def is_next_prime(p: int, n: int) -> bool:
    return is_prime(int(p)) and not any(map(is_prime, range(min(p, n) + 1, max(p, n))))


def stirling_row(n: int) -> list[int]:
    """The ways to split n things into 0, 1, 2, ... sets."""
    ways = [1]
    for _ in range(n):
        ways = [k * same + fewer for k, (same, fewer) in enumerate(zip([*ways, 0], [0, *ways], strict=True))]
    return ways


def diophantine(equation: Expr) -> list[Expr]:
    if not (found := sp.diophantine(equation, syms=sorted(equation.free_symbols, key=str))):
        raise Refusal("No solution in whole numbers was found.")
    return [sp.Tuple(*each) for each in sorted(found, key=str)]


def unknowns(equation: Expr) -> str:
    names = ", ".join(sorted(map(str, equation.free_symbols)))
    return f"Each is ({names}), where a new letter is any whole number. The list may be incomplete."


def is_solved(solutions: list[Expr], equation: Expr) -> bool:
    names, f = sorted(equation.free_symbols, key=str), difference(equation)
    return all(f.xreplace(dict(zip(names, each, strict=True))).expand() == 0 for each in solutions)


def bits(find: Callable[[int, int], int], rule: Callable[[int, int], int]) -> Row:
    def check(result: int, a: int, b: int) -> bool:
        places = range(max(map(int.bit_length, (a, b, result))) + 1)
        return all(result // 2**k % 2 == rule(a // 2**k % 2, b // 2**k % 2) for k in places)

    return Row("whole whole", find, check, "bit by bit")


ROWS = {
    "bitand": bits(operator.and_, min),
    "bitor": bits(operator.or_, max),
    "bitxor": bits(operator.xor, operator.ne),
    "sqrt_mod": Row(
        "whole count",
        lambda a, n: sp.sqrt_mod(a, n, True),
        lambda r, a, n: r == [x for x in range(n) if (x * x - a) % n == 0],
        "every remainder tried",
    ),
    "continued_fraction": Row(
        "number",
        lambda x: (
            list(sp.continued_fraction(x))
            if x.is_Rational
            else list(islice(sp.continued_fraction_iterator(x), 12))
        ),
        lambda r, x: bool(
            abs(x - (near := reduce(lambda rest, a: a + 1 / rest, map(sp.S, r[::-1]))))
            <= int(not x.is_Rational) / sp.S(near.q) ** 2
        ),
        "folded back",
        lambda x: "" if x.is_Rational else "These are the first 12 terms.",
    ),
    "diophantine": Row("equation", diophantine, is_solved, "substituted back", unknowns),
    "multinomial": Row(
        "wholes",
        lambda ks: sp.factorial(sum(ks)) / sp.prod(map(sp.factorial, ks)),
        lambda r, ks: r == math.prod(map(math.comb, accumulate(ks), ks)),
        "a product of binomials",
    ),
    "bell": Row("whole", sp.bell, lambda r, n: r == sum(stirling_row(n)), "the recurrence"),
    "stirling": Row(
        "whole whole",
        stirling,
        lambda r, n, k: r == sum(stirling_row(n)[k : k + 1]),
        "the recurrence",
        "This is of the second kind.",
    ),
    "mod_inverse": Row(
        "whole count",
        partial(
            or_refused, sp.mod_inverse, "There is no inverse: the number shares a factor with the modulus."
        ),
        lambda r, a, n: r * a % n == 1,
        "multiplied back",
    ),
    "gcdex": Row(
        "whole whole",
        lambda a, b: dict(zip(("x", "y", "gcd"), sp.gcdex(a, b), strict=True)),
        lambda r, a, b: a * r["x"] + b * r["y"] == r["gcd"] == math.gcd(a, b),
        DEFINED,
        lambda a, b: f"{a}*x + {b}*y = gcd.",
    ),
    "crt": Row("wholes wholes", crt, is_crt, DEFINED, "Add any whole multiple of the modulus."),
    "n_order": Row(
        "whole count",
        partial(or_refused, sp.n_order, "There is no order: the number shares a factor with the modulus."),
        is_order,
        DEFINED,
    ),
    "primitive_root": Row(
        "count",
        partial(or_refused, sp.primitive_root, "This modulus has no primitive root."),
        lambda r, n: is_order(totient(n), r, n),
        DEFINED,
        "This is the smallest.",
    ),
    "discrete_log": Row(
        "count whole whole",
        partial(or_refused, sp.discrete_log, "No power was found. Write discrete_log(modulus, power, base)."),
        lambda r, n, a, b: pow(b, r, n) == a % n,
        DEFINED,
        lambda n, a, b: f"This is a k with {b}^k = {a} (mod {n}).",
    ),
    "legendre_symbol": Row("whole count", sp.legendre_symbol, is_jacobi, "Euler's criterion"),
    "jacobi_symbol": Row("whole count", sp.jacobi_symbol, is_jacobi, "Euler's criterion"),
    "totient": Row("count", sp.totient, lambda r, n: r == totient(n), TRIED),
    "divisors": Row("count", sp.divisors, lambda r, n: r == trial_divisors(n), TRIED),
    "divisor_count": Row("count", sp.divisor_count, lambda r, n: r == len(trial_divisors(n)), TRIED),
    "divisor_sigma": Row(
        "count whole", sp.divisor_sigma, lambda r, n, k: r == sum(d**k for d in trial_divisors(n)), TRIED
    ),
    "primefactors": Row(
        "count",
        sp.primefactors,
        lambda r, n: r == trial_primes(n),
        TRIED,
        "Each prime is listed once. For powers, use factor.",
    ),
    "mobius": Row(
        "count",
        sp.mobius,
        lambda r, n: r == (-1) ** len(trial_primes(n)) * (math.prod(trial_primes(n)) == n),
        TRIED,
    ),
    "nextprime": Row("whole", sp.nextprime, is_next_prime, "each number between tested"),
    "prevprime": Row("count", sp.prevprime, is_next_prime, "each number between tested"),
    "prime": Row("count", sp.prime, lambda r, n: is_prime(r) and sieve(r + 1).count(1) == n, "a sieve"),
    "primepi": Row("whole", sp.primepi, lambda r, n: r == sieve(n + 1).count(1), "a sieve"),
    "primerange": Row(
        "whole whole",
        primes_between,
        lambda r, a, b: r == list(filter(is_prime, range(a, b) if b else range(a))),
        TRIED,
        "The upper end is left out.",
    ),
    "partition": Row(
        "whole", sp.partition, lambda r, n: r == partitions(n) if n < 3000 else None, "counted by parts"
    ),
    "to_base": Row("whole whole", to_base),
}
