"""Solves a recurrence, such as a(n) = 2a(n - 1) + 1 or T(n) = 2T(n/2) + n."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import mpmath as mp
import sympy as sp

from ...workers import Refusal
from ..answers import Answer, Method, check_value, find_best_answer, make_not_found_error, try_simplify
from ..checking.numbers import Number, Values, agree, all_agree, samples, value_of
from ..printing import value_to_latex
from ..reading.building import Builder, Expr
from ..reading.powers import count_digits
from ..reading.tree import Node, as_equation

MAX_STEPS = 5000
MAX_EXACT_DIGITS = 1000  # A longer term is rounded before the next one is computed from it.
ROUNDED_DIGITS = 200
CHECKED_TERMS = 12
HOW_TO_WRITE = "Write one recurrence and its first terms, such as a(n) = 2a(n - 1) + 1, a(0) = 0."


@dataclass(frozen=True)
class Recurrence:
    a: Expr  # the unknown function
    n: Expr
    rule: Expr  # an expression in terms such as a(n) and a(n + 1), which must be zero
    initial_terms: dict[Expr, Expr]  # by their index

    @property
    def shifts(self) -> list[Expr]:
        """How far each term in the rule is from a(n)."""
        return [term.args[0] - self.n for term in self.rule.atoms(self.a)]

    @property
    def order(self) -> int:
        return int(max(self.shifts) - min(self.shifts))

    @property
    def first_index(self) -> Expr:
        return min(self.initial_terms, default=sp.S.One)


def solve(items: Sequence[Node], name: str, n: Expr, point: Expr | None) -> Answer:
    """Find a formula for the sequence or, if there is a `point`, its term at that index."""
    recurrence, requested_index = build_recurrence(items, name, n)
    if requested_index is not None:
        point = requested_index
    subject = recurrence.a(n if point is None else point)
    notes = [f"This is {subject}."]

    index = n
    base = find_divisor(recurrence)
    if base is not None:
        recurrence = reindex_by_exponent(recurrence, base, point)
        index = sp.log(n, base)
        notes.append(f"This is exact where {n} is a power of {base}.")
    if point is not None:
        index = index.subs(n, point)
    recurrence = shift_to_start_at_n(recurrence)

    if answer := find_formula(recurrence):
        if point is not None and base is None:
            notes.append(f"In general it is {answer.value}.")
        if len(recurrence.initial_terms) < recurrence.order:
            notes.append("C0, C1 and so on are arbitrary constants.")
        answer = replace(answer, value=try_simplify(answer.value.subs(n, index).expand()))
    elif point is not None and can_step_to(recurrence, index):
        answer = step_to(recurrence, index)
    else:
        raise make_not_found_error(
            "No closed form was found. For one term, give the first terms and a point."
        )
    return replace(answer, latex=f"{value_to_latex(subject)} = {value_to_latex(answer.value)}").with_notes(
        *notes
    )


def build_recurrence(items: Sequence[Node], name: str, n: Expr) -> tuple[Recurrence, Expr | None]:
    """Return the recurrence, and the index of any term that is asked for by writing it alone, as in a(10)."""
    a = sp.Function(name)
    builder = Builder({name: a(n), "": n}, real_roots=False)
    rules = []
    initial_terms = {}
    requested_index = None
    for item in items:
        left, right = map(builder.build, as_equation(item).args[:2])
        if item.kind == "unknown" and left.args[0].is_Integer:
            requested_index = left.args[0]
        elif left.func == a and left.args[0].is_Integer and not right.has(a):
            initial_terms[left.args[0]] = right
        else:
            rules.append(left - right)
    if len(rules) != 1 or any(as_equation(item).text != "=" for item in items):
        raise Refusal(HOW_TO_WRITE)
    return Recurrence(a, n, rules[0], initial_terms), requested_index


def find_divisor(recurrence: Recurrence) -> Expr | None:
    """Return the integer b if the rule relates a(n) to a(n/b)."""
    ratios = {recurrence.n / term.args[0] for term in recurrence.rule.atoms(recurrence.a)} - {1}
    if len(ratios) != 1:
        return None
    (ratio,) = ratios
    return ratio if ratio.is_Integer else None


def reindex_by_exponent(recurrence: Recurrence, base: Expr, point: Expr | None) -> Recurrence:
    """Index the terms by the exponent of n = base^k, so that dividing by the base is one step back."""
    a, n = recurrence.a, recurrence.n
    if not all(sp.log(index, base).is_Integer for index in [*recurrence.initial_terms, point or 1]):
        raise Refusal(f"Terms are defined only where {n} is a power of {base}. Start from {a}(1).")
    # a(n) is mapped to itself so that the n inside it is left alone.
    rule = recurrence.rule.xreplace({a(n): a(n), a(n / base): a(n - 1), n: base**n})
    initial_terms = {sp.log(index, base): value for index, value in recurrence.initial_terms.items()}
    return Recurrence(a, n, rule, initial_terms)


def shift_to_start_at_n(recurrence: Recurrence) -> Recurrence:
    """Rewrite the rule so that its earliest term is a(n)."""
    shifts = recurrence.shifts
    if not shifts or not all(shift.is_Integer for shift in shifts):
        raise Refusal(HOW_TO_WRITE)
    return replace(recurrence, rule=recurrence.rule.subs(recurrence.n, recurrence.n - min(shifts)))


def find_formula(recurrence: Recurrence) -> Answer | None:
    a, n = recurrence.a, recurrence.n
    given = {a(index): value for index, value in recurrence.initial_terms.items()}
    methods: list[Method] = [(3, lambda: sp.rsolve(recurrence.rule, a(n), given))]
    if recurrence.order == 1:
        methods.append((2, lambda: solve_first_order(recurrence)))
    return find_best_answer(methods, partial(is_formula_for, recurrence), "substituted back")


def solve_first_order(recurrence: Recurrence) -> Expr:
    """Solve a(n + 1) = p(n)*a(n) + q(n), by a product of the p and a sum of the q."""
    a, n, first = recurrence.a, recurrence.n, recurrence.first_index
    (next_term,) = sp.solve(recurrence.rule, a(n + 1))
    p = next_term.diff(a(n))
    q = next_term.subs(a(n), 0)
    k = sp.Dummy(integer=True, positive=True)
    growth = try_simplify(sp.product(p.subs(n, k), (k, first, n - 1)))
    scaled_q = try_simplify((q / growth.subs(n, n + 1)).subs(n, k))
    first_term = recurrence.initial_terms.get(first, sp.Symbol("C0"))
    return growth * (first_term + sp.summation(scaled_q, (k, first, n - 1)))


def is_formula_for(recurrence: Recurrence, formula: Expr) -> bool | None:
    """Check that a formula gives the initial terms, and obeys the rule for a number of steps."""
    a, n = recurrence.a, recurrence.n
    letters = sp.Tuple(recurrence.rule, *recurrence.initial_terms.values()).free_symbols
    missing_terms = max(recurrence.order - len(recurrence.initial_terms), 0)
    if len(formula.free_symbols - letters) != missing_terms:
        return False  # The general solution has one constant for each initial term that was not given.
    parameter_values = next(samples((formula.free_symbols | letters) - {n}, 1))

    def residual_and_zero(expr: Expr, index: Expr) -> tuple[Number, Number]:
        values = parameter_values | {n: mp.mpf(index)}
        symbols = {term: sp.Dummy() for term in expr.atoms(a)}
        for term, symbol in symbols.items():
            values[symbol] = value_of(formula, values | {n: value_of(term.args[0], values)})
        return value_of(expr.xreplace(symbols), values), 0

    tests = [(recurrence.rule, recurrence.first_index + step) for step in range(CHECKED_TERMS)]
    tests += [(a(index) - value, index) for index, value in recurrence.initial_terms.items()]
    outcomes = (agree(partial(residual_and_zero, expr, index)) for expr, index in tests)
    return all_agree(outcomes, fewest=len(tests))


def can_step_to(recurrence: Recurrence, index: Expr) -> bool:
    has_every_initial_term = len(recurrence.initial_terms) == recurrence.order
    return has_every_initial_term and bool(0 <= index - recurrence.first_index <= MAX_STEPS)


def step_to(recurrence: Recurrence, index: Expr) -> Answer:
    """Compute the terms one by one up to an index: first with SymPy, and then with mpmath as the check."""
    a, n, order, first = recurrence.a, recurrence.n, recurrence.order, recurrence.first_index
    formulas = sp.solve(recurrence.rule, a(n + order))
    are_consecutive = max(recurrence.initial_terms) - first == order - 1
    if len(formulas) != 1 or not are_consecutive:
        raise Refusal(HOW_TO_WRITE)
    symbols = [sp.Dummy() for _ in range(order)]  # for the terms that the next one is computed from
    next_term = formulas[0].xreplace({a(n + shift): symbol for shift, symbol in enumerate(symbols)})

    def compute(evaluate: Callable[[Expr, Values], Number]) -> Number:
        terms = [evaluate(recurrence.initial_terms[k], {}) for k in sorted(recurrence.initial_terms)]
        for k in range(first, index - order + 1):
            values = dict(zip(symbols, terms[-order:], strict=True))
            values[n] = evaluate(sp.Integer(k), {})
            terms.append(evaluate(next_term, values))
        return terms[index - first]

    def check(value: Expr) -> bool | None:
        return agree(lambda: (value_of(value), compute(value_of)))

    answer = check_value(compute(evaluate_with_sympy), check, "stepped again without SymPy")
    if answer.verdict.check == "refuted" or answer.value.free_symbols:
        raise Refusal("That term could not be confirmed. Ask for an earlier one, and give letters values.")
    return answer


def evaluate_with_sympy(expr: Expr, values: Values) -> Expr:
    """Put in the values, and round any result but a short fraction, or the terms would grow without limit."""
    if not values:
        return expr
    value = expr.xreplace(values)
    if value.is_Rational and count_digits(value) < MAX_EXACT_DIGITS:
        return value
    return value.evalf(ROUNDED_DIGITS)
