"""Checks the results of `number_theory` from the definitions, with Python's own integers.

The methods are simple and slow. One that would take too long raises OverflowError, which leaves the result
unverified.
"""

import math
from collections.abc import Callable
from itertools import accumulate

import sympy as sp

from ..checking.arithmetic import is_prime
from ..reading.building import Expr
from .arguments import subtract_sides

MAX_TRIAL_DIVISOR = 10**6
MAX_SIEVE_SIZE = 30 * 10**6
MAX_PARTITIONED = 2999


def list_divisors(n: int) -> list[int]:
    if n > MAX_TRIAL_DIVISOR**2:
        raise OverflowError
    small = [d for d in range(1, math.isqrt(n) + 1) if n % d == 0]
    large = [n // d for d in small]
    return sorted({*small, *large})


def list_prime_factors(n: int) -> list[int]:
    """Return each prime that divides n, once."""
    return [d for d in list_divisors(n) if is_prime(d)]


def count_primes_up_to(n: int) -> int:
    """Count with the sieve of Eratosthenes."""
    if n >= MAX_SIEVE_SIZE:
        raise OverflowError
    if n < 2:
        return 0
    may_be_prime = bytearray([0, 0]) + bytearray([1]) * (n - 1)
    for p in range(2, math.isqrt(n) + 1):
        if may_be_prime[p]:
            multiples = range(p * p, n + 1, p)
            may_be_prime[p * p :: p] = bytes(len(multiples))
    return may_be_prime.count(1)


def totient(n: int) -> int:
    primes = list_prime_factors(n)
    return n * math.prod(p - 1 for p in primes) // math.prod(primes)


def mobius(n: int) -> int:
    primes = list_prime_factors(n)
    if math.prod(primes) != n:  # a prime divides n twice
        return 0
    return 1 if len(primes) % 2 == 0 else -1


def is_nth_prime(result: int, n: int) -> bool:
    return is_prime(result) and count_primes_up_to(result) == n


def is_neighbouring_prime(result: int, n: int) -> bool:
    """Whether the result is a prime with no other prime between it and n."""
    between = range(min(result, n) + 1, max(result, n))
    return is_prime(int(result)) and not any(is_prime(k) for k in between)


def are_primes_in_range(result: list[int], start: int, stop: int | None) -> bool:
    numbers = range(start, stop) if stop else range(start)
    return result == [n for n in numbers if is_prime(n)]


def is_multiplicative_order(k: int, a: int, modulus: int) -> bool:
    """Whether k is the least power of a that is 1. A smaller one would divide k/p for some prime p."""
    if pow(a, k, modulus) != 1 % modulus:
        return False
    return all(pow(a, k // p, modulus) != 1 for p in list_prime_factors(k))


def is_primitive_root(result: int, modulus: int) -> bool:
    return is_multiplicative_order(totient(modulus), result, modulus)


def is_jacobi_symbol(result: int, a: int, n: int) -> bool:
    """Check by Euler's criterion, for each prime factor of n as often as it occurs."""
    expected = 1
    for p in list_prime_factors(n):
        power = pow(a, p // 2, p)
        legendre_symbol = -1 if power == p - 1 else power
        while n % p == 0:
            expected *= legendre_symbol
            n //= p
    return bool(result == expected)


def are_square_roots(result: list[int], a: int, modulus: int) -> bool:
    return result == [x for x in range(modulus) if (x * x - a) % modulus == 0]


def is_extended_gcd(result: dict[str, Expr], a: int, b: int) -> bool:
    return bool(a * result["x"] + b * result["y"] == result["gcd"] == math.gcd(a, b))


def solves_congruences(result: dict[str, Expr], moduli: list[Expr], remainders: list[Expr]) -> bool:
    has_remainders = [result["x"] % modulus for modulus in moduli] == remainders
    return has_remainders and result["modulus"] == math.lcm(*moduli)


def solves_diophantine(solutions: list[Expr], equation: Expr) -> bool:
    unknowns = sorted(equation.free_symbols, key=str)
    for solution in solutions:
        values = dict(zip(unknowns, solution, strict=True))
        if subtract_sides(equation).xreplace(values).expand() != 0:
            return False
    return True


def is_continued_fraction(terms: list[Expr], x: Expr) -> bool:
    """Check that the terms give a rational x exactly, or any other x to within 1/denominator**2."""
    fraction = sp.S(terms[-1])
    for term in reversed(terms[:-1]):
        fraction = term + 1 / fraction
    if x.is_Rational:
        return bool(fraction == x)
    return bool(abs(x - fraction) <= sp.Rational(1, fraction.q**2))


def is_multinomial(result: Expr, counts: list[Expr]) -> bool:
    binomials = [math.comb(total, count) for total, count in zip(accumulate(counts), counts, strict=True)]
    return bool(result == math.prod(binomials))


def list_stirling_numbers(n: int) -> list[int]:
    """Return the number of ways to split n things into 0, 1, 2, ... n sets."""
    ways = [1]
    for _ in range(n):
        # The new thing joins one of k sets, or makes a new set beside k - 1 others.
        joining = [k * count for k, count in enumerate(ways)]
        ways = [a + b for a, b in zip([*joining, 0], [0, *ways], strict=True)]
    return ways


def is_stirling_number(result: int, n: int, k: int) -> bool:
    expected = list_stirling_numbers(n)[k] if k <= n else 0
    return bool(result == expected)


def count_partitions(n: int) -> int:
    if n > MAX_PARTITIONED:
        raise OverflowError
    ways = [1] + [0] * n
    for part in range(1, n + 1):
        for total in range(part, n + 1):
            ways[total] += ways[total - part]
    return ways[n]


def follows_rule_for_bits(rule: Callable[[int, int], int], result: int, a: int, b: int) -> bool:
    """Whether each bit of the result is `rule` of the same bit of a and of b."""

    def bit(number: int, place: int) -> int:
        return int(number // 2**place % 2)

    sign_place = max(a.bit_length(), b.bit_length(), result.bit_length())
    return all(bit(result, place) == rule(bit(a, place), bit(b, place)) for place in range(sign_place + 1))
