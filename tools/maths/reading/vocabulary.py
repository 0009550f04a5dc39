"""The words that the parser knows: constants, functions and their aliases."""

from .spellings import NAMED_FUNCTIONS, SPELLINGS


def split_words(words: str) -> list[str]:
    """Split a list of words. It lets a long list be written as one string, not as one word a line."""
    return words.split()


GREEK_LETTERS = frozenset(
    split_words("""alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma
        tau upsilon phi chi psi omega""")
)
# Each way to write a constant, and SymPy's name for it.
CONSTANTS = {
    **dict.fromkeys(("pi", "Pi", "PI"), "pi"),
    **dict.fromkeys(("e", "E"), "E"),
    **dict.fromkeys(("i", "I"), "I"),
    **dict.fromkeys(("true", "True", "TRUE"), "true"),
    **dict.fromkeys(("false", "False", "FALSE"), "false"),
    "EulerGamma": "EulerGamma",
    "GoldenRatio": "GoldenRatio",
    "Catalan": "Catalan",
}
INFINITY_WORDS = ("oo", "inf", "infty", "infinity")
CURRENCY_SIGN = "[$€£¥₹₩₽]"  # a regular expression

CIRCULAR_FUNCTIONS = ("sin", "cos", "tan", "cot", "sec", "csc")
TRIGONOMETRIC_FUNCTIONS = (*CIRCULAR_FUNCTIONS, *(name + "h" for name in CIRCULAR_FUNCTIONS))
INVERSE_TRIGONOMETRIC_FUNCTIONS = tuple("a" + name for name in TRIGONOMETRIC_FUNCTIONS)

# An operation of the tool may also be written as a call, such as integrate(x**2, (x, 0, 1)).
OPERATIONS = split_words("""differentiate integrate solve simplify expand factor limit series sum product ode
        determinant inverse eigenvalues""")
# A call of one of these is solved and checked on its own, before the expression that holds it.
SUBPROBLEM_FUNCTIONS = frozenset([*OPERATIONS, *NAMED_FUNCTIONS])

ONE_ARGUMENT_FUNCTIONS = split_words("""exp ln log10 log2 sqrt cbrt Abs sign floor ceiling trunc factorial
        factorial2 gamma loggamma erf erfc erfi zeta Si Ci Ei li Shi Chi fresnels fresnelc airyai airybi sinc
        Heaviside DiracDelta re im arg conjugate fibonacci lucas harmonic isprime radians degrees Matrix
        transpose trace elliptic_k elliptic_e digamma frac subfactorial erfinv airyaiprime""")
TWO_ARGUMENT_FUNCTIONS = split_words("""root atan2 binomial perm Mod besselj bessely besseli besselk beta
        polylog polygamma uppergamma lowergamma expint legendre chebyshevt RisingFactorial FallingFactorial
        Rational dot cross Eq Ne Lt Le Gt Ge""")
VARIADIC_FUNCTIONS = split_words("Max Min gcd lcm mean median stdev pstdev hypot Piecewise And Or")
MAX_ARGUMENTS = 10_000

# The fewest and the most arguments of each function that is not in spellings.txt.
ARGUMENT_COUNTS = {
    **dict.fromkeys(OPERATIONS, (1, MAX_ARGUMENTS)),
    **dict.fromkeys(VARIADIC_FUNCTIONS, (1, MAX_ARGUMENTS)),
    **dict.fromkeys(TRIGONOMETRIC_FUNCTIONS, (1, 1)),
    **dict.fromkeys(INVERSE_TRIGONOMETRIC_FUNCTIONS, (1, 1)),
    **dict.fromkeys(ONE_ARGUMENT_FUNCTIONS, (1, 1)),
    **dict.fromkeys(TWO_ARGUMENT_FUNCTIONS, (2, 2)),
    **dict.fromkeys(("log", "round", "LambertW", "N"), (1, 2)),
    "pow": (2, 3),
}

# The other names of each function.
SYNONYMS = {
    "differentiate": "diff derivative",
    "integrate": "integral",
    "solve": "linsolve nonlinsolve solveset roots",
    "simplify": "trigsimp cancel together",
    "factor": "prime_factorization factorize factorise factorint",
    "series": "taylor",
    "sum": "summation",
    "product": "prod",
    "ode": "dsolve",
    "determinant": "det mdeterm",
    "inverse": "inv minverse",
    "eigenvalues": "eigenvals eigvals eig",
    "Abs": "fabs",
    "arg": "angle",
    "atan2": "arctan2",
    "binomial": "comb choose ncr binom combinations combin",
    "ceiling": "ceil",
    "conjugate": "conj",
    "csc": "cosec",
    "degrees": "deg rad2deg",
    "DiracDelta": "dirac",
    "factorial": "fact",
    "fibonacci": "fib",
    "gcd": "hcf",
    "Heaviside": "step unitstep",
    "isprime": "is_prime",
    "log": "logbase",
    "Matrix": "array",
    "mean": "avg average",
    "N": "float integer",
    "perm": "npr permut",
    "pow": "power powmod powermod",
    "radians": "rad deg2rad",
    "Rational": "fraction",
    "root": "nthroot real_root",
    "sign": "sgn",
    "tan": "tg",
    "trunc": "int",
}


def build_aliases() -> dict[str, str]:
    """Map every name of a function, in lower case, to the name that the syntax tree uses."""
    aliases = {name.lower(): name for name in ARGUMENT_COUNTS}
    for name in TRIGONOMETRIC_FUNCTIONS:
        aliases["arc" + name] = "a" + name
        aliases["ar" + name] = "a" + name
    for name, synonyms in SYNONYMS.items():
        aliases.update(dict.fromkeys(synonyms.split(), name))
    aliases.update({name: name for name in SPELLINGS})
    return aliases


ALIASES = build_aliases()

# What to suggest for an unknown function that has several meanings, or that has another name here.
FUNCTION_HINTS = {
    **dict.fromkeys(("u", "U", "H", "theta"), "A unit step is Heaviside(t - 1)."),
    **dict.fromkeys(("P", "Z", "z", "pr"), "For a probability, use one such as normal_cdf(x, mu, sigma)."),
    "phi": "Euler's function is totient(n), and the normal density is normal_pdf(x).",
    "pi": "To count primes, write primepi(n).",
    "sigma": "The sum of divisors is divisor_sigma(n).",
    "tau": "The number of divisors is divisor_count(n).",
    "mu": "The Möbius function is mobius(n).",
    "F": "A Fibonacci number is fibonacci(n).",
    "L": "A Laplace transform is laplace(f, t, s).",
    "W": "Lambert's function is LambertW(x).",
    "tinv": "Write t_inv(p, df) for a left tail, or t_inv_2t(p, df) for both tails.",
    "subs": "Write the values after the expression, as in x^2 + y at x=3, y=2.",
    "linprog": "Write maximize(3x + 5y, x + y <= 4, x >= 0, y >= 0), or minimize(...).",
    "range": "Write a sum as sum(k^2, (k, 1, 10)), which includes both ends.",
    "lg": "Write log10(x) or log2(x).",
}
# These are functions only with two arguments, as in C(5, 2).
COUNTING_FUNCTIONS = {"C": "binomial", "P": "perm"}
# With other capitals these are variables or products of letters, such as n and ne.
CASE_SENSITIVE_FUNCTIONS = split_words("N Si Ci Ei li Eq Ne Lt Le Gt Ge Chi And Or")
# These need no brackets, and may touch their neighbours, as in 2xsinx.
BARE_FUNCTIONS = frozenset(
    alias
    for alias, name in ALIASES.items()
    if name in (*TRIGONOMETRIC_FUNCTIONS, *INVERSE_TRIGONOMETRIC_FUNCTIONS)
    or alias in ("ln", "log", "exp", "sqrt", "cbrt", "abs", "det")
)
# These are short enough to be a product of letters, but far more likely to be English or a unit.
COMMON_SHORT_WORDS = frozenset(
    split_words("""is in to on if it or as no so do we me my hi be up the for not one two six ten per are
        was how who why you and let its has get now out day age sum tax net fee pay tip avg max
        min nan km kg cm mg ml lb lbs oz ft hr hrs mph kph yr yrs usd eur gb mb kb lim int var
        pop gdp ans val num lg""")
)


def find_function(word: str) -> str | None:
    """Return the name of the function that a word means, if it means one."""
    name = ALIASES.get(word.lower())
    if name in CASE_SENSITIVE_FUNCTIONS and word != name and word.lower() == name.lower():
        return None
    return name


def get_argument_counts(word: str) -> tuple[int, int] | None:
    """Return the fewest and the most arguments of the function that a word names, if it names one."""
    name = COUNTING_FUNCTIONS.get(word) or find_function(word)
    if name is None:
        return None
    if name not in SPELLINGS:
        return ARGUMENT_COUNTS[name]
    fewest = min(spelling.required_count for spelling in SPELLINGS[name])
    if any(spelling.is_variadic for spelling in SPELLINGS[name]):
        return fewest, MAX_ARGUMENTS
    return fewest, max(len(spelling.parameters) for spelling in SPELLINGS[name])
