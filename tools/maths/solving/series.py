"""The operation series: the first terms of a function's expansion about a point."""

from dataclasses import replace

import sympy as sp

from ..answers import CHECK_SECONDS, Answer, Method, choose_shortest, find_best_answer, make_not_found_error
from ..checking.identities import is_series
from ..clock import attempt
from ..printing import TextPrinter, value_to_latex
from ..reading.building import Expr
from .conditions import add_conditions


def series(f: Expr, x: Expr, point: Expr, order: int) -> Answer:
    """Expand f about the point. `order` is the first power that is left out."""
    # The expansion is in powers of h, a small positive distance from the point.
    h = sp.Dummy("h", positive=True)
    if point.is_infinite:
        x_of_h = sp.sign(point) / h
        h_of_x = sp.sign(point) / x
    else:
        x_of_h = point + h
        h_of_x = x - point

    def expand(form: Expr) -> Expr:
        return sp.series(form.subs(x, x_of_h), h, 0, order).removeO()

    def by_taylors_formula() -> Expr:
        return sp.Add(*(f.diff(x, n).subs(x, point) * h**n / sp.factorial(n) for n in range(order)))

    def check(polynomial: Expr) -> bool | None:
        return is_series(polynomial.subs(h, h_of_x), f, x, point, order)

    methods: list[Method] = [
        (4, lambda: expand(f)),
        (2, by_taylors_formula),
        (2, lambda: expand(sp.simplify(f))),
    ]
    answer = find_best_answer(methods, check, "size of the remainder")
    if not answer:
        raise make_not_found_error(
            f"No series was found at {x} = {point}. Try another point or a lower order."
        )

    terms = list_rising_terms(answer.value, h, h_of_x)
    omitted = h_of_x**order
    answer = replace(
        answer, value=sp.Add(*terms), text=format_text(terms), latex=format_latex(terms, omitted)
    )
    answer = answer.with_notes(f"Terms from {omitted} on are left out.")

    def holds_on_right(polynomial: Expr, f: Expr, point: Expr) -> bool | None:
        return is_series(polynomial, f, x, point, order)

    def holds_on_left(polynomial: Expr, f: Expr, point: Expr) -> bool | None:
        return is_series(polynomial.subs(x, -x), f.subs(x, -x), x, -point, order)

    def holds_on_both_sides(*parts: Expr) -> bool | None:
        return holds_on_right(*parts) and holds_on_left(*parts)

    parameters = (f.free_symbols | point.free_symbols) - {x}
    if point.is_infinite:
        return add_conditions(answer, parameters, holds_on_right, f, point)
    if attempt(CHECK_SECONDS, lambda: holds_on_left(answer.value, f, point)):
        return add_conditions(answer, parameters, holds_on_both_sides, f, point)
    return add_conditions(answer, parameters, holds_on_right, f, point).with_conditions(x > point)


def list_rising_terms(polynomial: Expr, h: Expr, h_of_x: Expr) -> list[Expr]:
    """Return the terms in x, with the lowest power first. SymPy would print the highest first."""
    terms: list[Expr] = list(sp.Add.make_args(sp.collect(polynomial.expand(), h)))
    terms.sort(key=lambda term: term.as_coeff_exponent(h)[1])
    with sp.core.parameters.distribute(False):  # This keeps 2*(x - 1) from being multiplied out.
        return [choose_shortest(term, sp.factor_terms(term)).subs(h, h_of_x) for term in terms]


def format_text(terms: list[Expr]) -> str:
    texts = []
    for term in terms:
        text = TextPrinter().doprint(term)
        texts.append(f"({text})" if term.is_Add else text)
    return " + ".join(texts).replace("+ -", "- ")


def format_latex(terms: list[Expr], omitted: Expr) -> str:
    texts = [value_to_latex(term) for term in terms]
    texts.append(rf"O\left({value_to_latex(omitted)}\right)")
    return " + ".join(texts).replace("+ -", "-")
