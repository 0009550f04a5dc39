"""Every word that the parser knows."""

from .spellings import NAMED, SPELLINGS

MANY = 10_000


def spaced(words: str) -> list[str]:
    return words.split()


GREEK = frozenset(
    spaced("""alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma
        tau upsilon phi chi psi omega""")
)
CONSTANTS = {"pi": "pi", "e": "E", "E": "E", "i": "I", "I": "I", "EulerGamma": "EulerGamma"}
CONSTANTS |= {"GoldenRatio": "GoldenRatio", "Catalan": "Catalan", "True": "true", "Pi": "pi", "PI": "pi"}
CONSTANTS |= {"TRUE": "true", "true": "true"} | dict.fromkeys(("False", "FALSE", "false"), "false")
INFINITIES = ("oo", "inf", "infty", "infinity")

CIRCULAR = ("sin", "cos", "tan", "cot", "sec", "csc")
TRIGONOMETRIC = (*CIRCULAR, *(name + "h" for name in CIRCULAR))

# An operation may be written as a call, such as integrate(x**2, (x, 0, 1)).
OPERATIONS = spaced("""differentiate integrate solve simplify expand factor limit series sum product ode
        determinant inverse eigenvalues""")
# These are worked out and checked on their own, before the expression that holds them.
WORKED = frozenset([*OPERATIONS, *NAMED])

# The fewest and the most arguments of each function.
FUNCTIONS = {
    **dict.fromkeys(OPERATIONS, (1, MANY)),
    **dict.fromkeys((*TRIGONOMETRIC, *("a" + name for name in TRIGONOMETRIC)), (1, 1)),
    **dict.fromkeys(
        spaced("""exp ln log10 log2 sqrt cbrt Abs sign floor ceiling trunc factorial factorial2 gamma
        loggamma erf erfc erfi zeta Si Ci Ei li Shi Chi fresnels fresnelc airyai airybi sinc
        Heaviside DiracDelta re im arg conjugate fibonacci lucas harmonic isprime
        radians degrees Matrix transpose trace elliptic_k elliptic_e digamma
        frac subfactorial erfinv airyaiprime"""),
        (1, 1),
    ),
    **dict.fromkeys(
        spaced("""root atan2 binomial perm Mod besselj bessely besseli besselk beta polylog polygamma
        uppergamma lowergamma expint legendre chebyshevt RisingFactorial FallingFactorial
        Rational dot cross Eq Ne Lt Le Gt Ge"""),
        (2, 2),
    ),
    **dict.fromkeys(("log", "round", "LambertW", "N"), (1, 2)),
    **dict.fromkeys(spaced("""Max Min gcd lcm mean median stdev pstdev hypot Piecewise And Or"""), (1, MANY)),
    "pow": (2, 3),
}
ALIASES = {
    **{name.lower(): name for name in FUNCTIONS},
    **{prefix + name: "a" + name for name in TRIGONOMETRIC for prefix in ("arc", "ar")},
    **dict.fromkeys(("diff", "derivative"), "differentiate"),
    **dict.fromkeys(("comb", "choose", "ncr", "binom", "combinations"), "binomial"),
    **dict.fromkeys(("eigenvals", "eigvals", "eig"), "eigenvalues"),
    **dict.fromkeys(("avg", "average"), "mean"),
    **dict.fromkeys(("linsolve", "nonlinsolve", "solveset", "roots"), "solve"),
    **dict.fromkeys(("prime_factorization", "factorize", "factorise"), "factor"),
    **{"integral": "integrate", "summation": "sum", "prod": "product", "dsolve": "ode", "det": "determinant"},
    **{"inv": "inverse", "factorint": "factor", "trigsimp": "simplify", "cosec": "csc", "tg": "tan"},
    **{"fabs": "Abs", "sgn": "sign", "ceil": "ceiling", "int": "trunc", "fact": "factorial", "npr": "perm"},
    **{"fib": "fibonacci", "conj": "conjugate", "rad": "radians", "deg": "degrees", "array": "Matrix"},
    **{"power": "pow", "fraction": "Rational", "hcf": "gcd", "nthroot": "root", "arctan2": "atan2"},
    **{"deg2rad": "radians", "rad2deg": "degrees", "float": "N", "integer": "N", "real_root": "root"},
    **{
        "combin": "binomial",
        "permut": "perm",
        "logbase": "log",
        "mdeterm": "determinant",
        "taylor": "series",
    },
    **{"minverse": "inverse", "dirac": "DiracDelta", "unitstep": "Heaviside"},
    **{"step": "Heaviside", "is_prime": "isprime"},
    **{"powmod": "pow", "powermod": "pow", "cancel": "simplify", "together": "simplify", "angle": "arg"},
    **{name: name for name in SPELLINGS},
}
# What to write for a name that means several things, or that we know by another.
INSTEAD = {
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
# These are also products of letters, or names of variables, so only this spelling before a bracket is a call.
EXACT_SPELLING = ("N", "Si", "Ci", "Ei", "li", "Eq", "Ne", "Lt", "Le", "Gt", "Ge", "Chi", "And", "Or")
# These need no brackets, and may touch their neighbours, as in 2xsinx.
BARE = frozenset(
    name
    for name, meaning in ALIASES.items()
    if meaning.removeprefix("a") in TRIGONOMETRIC
    or name in ("ln", "log", "exp", "sqrt", "cbrt", "abs", "det")
)
# Short enough to pass for a product of letters, but far more likely to be English or a unit.
NOT_PRODUCTS = frozenset(
    spaced("""is in to on if it or as no so do we me my hi be up the for not one two six ten per are
        was how who why you and let its has get now out day age sum tax net fee pay tip avg max
        min nan km kg cm mg ml lb lbs oz ft hr hrs mph kph yr yrs usd eur gb mb kb lim int var
        pop gdp ans val num lg""")
)


def function_named(word: str) -> str | None:
    name = ALIASES.get(word.lower())
    return None if name in EXACT_SPELLING and word.lower() == name.lower() and word != name else name


def takes_several(word: str) -> bool:
    name = "binomial" if word in ("C", "P") else function_named(word)
    if name in SPELLINGS:
        return any(len(each.parameters) > 1 or each.parameters[0].mark == "*" for each in SPELLINGS[name])
    return name is not None and FUNCTIONS[name][1] > 1
