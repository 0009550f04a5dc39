"""Named functions of whole numbers: primes, divisors, modular arithmetic, counting and bits."""

import operator
from collections.abc import Callable
from functools import partial
from itertools import islice

import sympy as sp
from sympy.functions.combinatorial.numbers import stirling
from sympy.ntheory.modular import solve_congruence

from ...workers import Refusal
from ..answers import Answer, CheckVerdict
from ..reading.building import Expr
from . import number_theory_checks as checks
from .definition import NamedFunction

NUMERALS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
MAX_CONTINUED_FRACTION_TERMS = 12  # of an irrational number
BY_TRIAL_DIVISION = "trial division"
BY_DEFINITION = "the definition, in whole numbers"


def with_refusal(find: Callable[..., Expr], reason: str) -> Callable[..., Expr]:
    """Wrap a SymPy function that returns None or raises ValueError when there is no result."""

    def find_or_refuse(*args: Expr) -> Expr:
        try:
            found = find(*args)
        except ValueError:
            found = None
        if found is None:
            raise Refusal(reason)
        return found

    return find_or_refuse


def find_extended_gcd(a: int, b: int) -> dict[str, Expr]:
    x, y, gcd = sp.gcdex(a, b)
    return {"x": x, "y": y, "gcd": gcd}


def solve_chinese_remainders(moduli: list[Expr], remainders: list[Expr]) -> dict[str, Expr]:
    congruences = list(zip(remainders, moduli, strict=False))
    if len(moduli) != len(remainders) or not all(0 <= r < m for r, m in congruences):
        raise Refusal("Write crt(moduli, remainders), with each remainder below its modulus.")
    solve = with_refusal(solve_congruence, "The congruences contradict each other.")
    x, modulus = solve(*congruences)
    return {"x": x, "modulus": modulus}


def solve_diophantine(equation: Expr) -> list[Expr]:
    solutions = sp.diophantine(equation, syms=sorted(equation.free_symbols, key=str))
    if not solutions:
        raise Refusal("No solution in whole numbers was found.")
    return [sp.Tuple(*solution) for solution in sorted(solutions, key=str)]


def describe_diophantine_solutions(equation: Expr) -> str:
    names = ", ".join(sorted(map(str, equation.free_symbols)))
    return f"Each is ({names}), where a new letter is any whole number. The list may be incomplete."


def find_continued_fraction(x: Expr) -> list[Expr]:
    if x.is_Rational:
        return list(sp.continued_fraction(x))
    return list(islice(sp.continued_fraction_iterator(x), MAX_CONTINUED_FRACTION_TERMS))


def describe_continued_fraction(x: Expr) -> str:
    return "" if x.is_Rational else f"These are the first {MAX_CONTINUED_FRACTION_TERMS} terms."


def find_multinomial(counts: list[Expr]) -> Expr:
    return sp.factorial(sum(counts)) / sp.prod(sp.factorial(count) for count in counts)


def convert_to_base(n: int, base: int) -> Answer:
    if not 2 <= base <= len(NUMERALS):
        raise Refusal(f"The base must be from 2 to {len(NUMERALS)}.")
    _signed_base, *digits = sp.ntheory.digits(n, base)
    sign = "-" if n < 0 else ""
    text = sign + "".join(NUMERALS[digit] for digit in digits)
    return Answer(
        value=sp.Integer(n),
        verdict=CheckVerdict.of(int(text, base) == n, "read back"),
        notes=(f"The result is in base {base}.",),
        text=text,
        latex=rf"\mathrm{{{text}}}_{{{base}}}",
    )


def define_bitwise(find: Callable[[int, int], int], rule_for_one_bit: Callable[..., int]) -> NamedFunction:
    return NamedFunction(
        takes=["integer", "integer"],
        find=find,
        check=partial(checks.follows_rule_for_bits, rule_for_one_bit),
        method="bit by bit",
    )


PRIMES = {
    "nextprime": NamedFunction(
        takes=["integer"],
        find=sp.nextprime,
        check=checks.is_neighbouring_prime,
        method="each number between tested",
    ),
    "prevprime": NamedFunction(
        takes=["positive_integer"],
        find=sp.prevprime,
        check=checks.is_neighbouring_prime,
        method="each number between tested",
    ),
    "prime": NamedFunction(
        takes=["positive_integer"],
        find=sp.prime,
        check=checks.is_nth_prime,
        method="a sieve",
    ),
    "primepi": NamedFunction(
        takes=["integer"],
        find=sp.primepi,
        check=lambda result, n: result == checks.count_primes_up_to(n),
        method="a sieve",
    ),
    "primerange": NamedFunction(
        takes=["integer", "integer"],
        find=lambda start, stop: list(sp.primerange(start, stop)),
        check=checks.are_primes_in_range,
        method=BY_TRIAL_DIVISION,
        note="The upper end is left out.",
    ),
}

DIVISORS = {
    "divisors": NamedFunction(
        takes=["positive_integer"],
        find=sp.divisors,
        check=lambda result, n: result == checks.list_divisors(n),
        method=BY_TRIAL_DIVISION,
    ),
    "divisor_count": NamedFunction(
        takes=["positive_integer"],
        find=sp.divisor_count,
        check=lambda result, n: result == len(checks.list_divisors(n)),
        method=BY_TRIAL_DIVISION,
    ),
    "divisor_sigma": NamedFunction(
        takes=["positive_integer", "integer"],
        find=sp.divisor_sigma,
        check=lambda result, n, k: result == sum(d**k for d in checks.list_divisors(n)),
        method=BY_TRIAL_DIVISION,
    ),
    "primefactors": NamedFunction(
        takes=["positive_integer"],
        find=sp.primefactors,
        check=lambda result, n: result == checks.list_prime_factors(n),
        method=BY_TRIAL_DIVISION,
        note="Each prime is listed once. For powers, use factor.",
    ),
    "totient": NamedFunction(
        takes=["positive_integer"],
        find=sp.totient,
        check=lambda result, n: result == checks.totient(n),
        method=BY_TRIAL_DIVISION,
    ),
    "mobius": NamedFunction(
        takes=["positive_integer"],
        find=sp.mobius,
        check=lambda result, n: result == checks.mobius(n),
        method=BY_TRIAL_DIVISION,
    ),
    "gcdex": NamedFunction(
        takes=["integer", "integer"],
        find=find_extended_gcd,
        check=checks.is_extended_gcd,
        method=BY_DEFINITION,
        note=lambda a, b: f"{a}*x + {b}*y = gcd.",
    ),
    "diophantine": NamedFunction(
        takes=["equation"],
        find=solve_diophantine,
        check=checks.solves_diophantine,
        method="substituted back",
        note=describe_diophantine_solutions,
    ),
}

MODULAR_ARITHMETIC = {
    "mod_inverse": NamedFunction(
        takes=["integer", "positive_integer"],
        find=with_refusal(
            sp.mod_inverse, "There is no inverse: the number shares a factor with the modulus."
        ),
        check=lambda result, a, modulus: result * a % modulus == 1,
        method="multiplied back",
    ),
    "sqrt_mod": NamedFunction(
        takes=["integer", "positive_integer"],
        find=partial(sp.sqrt_mod, all_roots=True),
        check=checks.are_square_roots,
        method="every remainder tried",
    ),
    "crt": NamedFunction(
        takes=["integers", "integers"],
        find=solve_chinese_remainders,
        check=checks.solves_congruences,
        method=BY_DEFINITION,
        note="Add any whole multiple of the modulus.",
    ),
    "n_order": NamedFunction(
        takes=["integer", "positive_integer"],
        find=with_refusal(sp.n_order, "There is no order: the number shares a factor with the modulus."),
        check=checks.is_multiplicative_order,
        method=BY_DEFINITION,
    ),
    "primitive_root": NamedFunction(
        takes=["positive_integer"],
        find=with_refusal(sp.primitive_root, "This modulus has no primitive root."),
        check=checks.is_primitive_root,
        method=BY_DEFINITION,
        note="This is the smallest.",
    ),
    "discrete_log": NamedFunction(
        takes=["positive_integer", "integer", "integer"],
        find=with_refusal(sp.discrete_log, "No power was found. Write discrete_log(modulus, power, base)."),
        check=lambda result, modulus, power, base: pow(base, result, modulus) == power % modulus,
        method=BY_DEFINITION,
        note=lambda modulus, power, base: f"This is a k with {base}^k = {power} (mod {modulus}).",
    ),
    "legendre_symbol": NamedFunction(
        takes=["integer", "positive_integer"],
        find=sp.legendre_symbol,
        check=checks.is_jacobi_symbol,
        method="Euler's criterion",
    ),
    "jacobi_symbol": NamedFunction(
        takes=["integer", "positive_integer"],
        find=sp.jacobi_symbol,
        check=checks.is_jacobi_symbol,
        method="Euler's criterion",
    ),
}

COUNTING = {
    "multinomial": NamedFunction(
        takes=["integers"],
        find=find_multinomial,
        check=checks.is_multinomial,
        method="a product of binomials",
    ),
    "bell": NamedFunction(
        takes=["integer"],
        find=sp.bell,
        check=lambda result, n: result == sum(checks.list_stirling_numbers(n)),
        method="the recurrence",
    ),
    "stirling": NamedFunction(
        takes=["integer", "integer"],
        find=stirling,
        check=checks.is_stirling_number,
        method="the recurrence",
        note="This is of the second kind.",
    ),
    "partition": NamedFunction(
        takes=["integer"],
        find=sp.partition,
        check=lambda result, n: result == checks.count_partitions(n),
        method="counted by parts",
    ),
}

REPRESENTATIONS = {
    "bitand": define_bitwise(operator.and_, min),
    "bitor": define_bitwise(operator.or_, max),
    "bitxor": define_bitwise(operator.xor, operator.ne),
    "to_base": NamedFunction(takes=["integer", "integer"], find=convert_to_base),
    "continued_fraction": NamedFunction(
        takes=["number"],
        find=find_continued_fraction,
        check=checks.is_continued_fraction,
        method="folded back",
        note=describe_continued_fraction,
    ),
}

FUNCTIONS = PRIMES | DIVISORS | MODULAR_ARITHMETIC | COUNTING | REPRESENTATIONS
