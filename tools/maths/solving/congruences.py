"""Solves equations that are all about remainders, such as 3x = 4 (mod 7) or x mod 3 = 2."""

import math
from collections.abc import Sequence
from itertools import product

import sympy as sp
from sympy.ntheory.modular import solve_congruence
from sympy.ntheory.residue_ntheory import polynomial_congruence

from ...workers import Refusal
from ..answers import Answer, CheckVerdict
from ..printing import value_to_latex
from ..reading.building import Builder, Expr
from ..reading.tree import Node
from .single_equations import find_search_range

MAX_TRIALS = 200_000
MAX_PERIODS_LISTED = 200

Integers = tuple[int, ...]  # one for each unknown


class Congruence:
    """The statement that a polynomial with integer coefficients is a multiple of a modulus."""

    def __init__(self, polynomial: sp.Poly, modulus: int) -> None:
        self.polynomial = polynomial
        self.modulus = modulus
        # Python's own integers are fast enough to try every remainder, and do not depend on SymPy.
        self.terms = [(int(coefficient), exponents) for exponents, coefficient in polynomial.terms()]

    def holds_at(self, values: Integers) -> bool:
        total = 0
        for coefficient, exponents in self.terms:
            term = coefficient
            for value, exponent in zip(values, exponents, strict=True):
                term *= pow(value, exponent, self.modulus)
            total += term
        return total % self.modulus == 0


def read_system(equations: Sequence[Node], builder: Builder, unknowns: list[Expr]) -> list[Congruence] | None:
    """Return the equations as congruences, or None if any is of another kind."""
    readings = [read_congruence(equation, builder, unknowns) for equation in equations]
    system = [congruence for congruence in readings if congruence is not None]
    return system if len(system) == len(equations) else None


def read_congruence(equation: Node, builder: Builder, unknowns: list[Expr]) -> Congruence | None:
    """Read Mod(a, m) = r, or Mod(a, m) = Mod(b, m), which is how a = b (mod m) is parsed."""
    left, right = equation.args
    if is_remainder_of_letters(right) and not is_remainder_of_letters(left):
        left, right = right, left
    if not left.is_call("Mod"):
        return None
    modulus = builder.build(left.args[1])
    if not modulus.is_Integer or modulus < 1:
        return None

    has_mod_on_both_sides = right.is_call("Mod") and right.args[1] == left.args[1]
    remainder = builder.build(right.args[0] if has_mod_on_both_sides else right)
    difference = builder.build(left.args[0]) - remainder
    if any(power.exp.has(*unknowns) for power in difference.atoms(sp.Pow)):
        raise Refusal("For 3^x = 13 (mod 17), evaluate discrete_log(17, 13, 3).")
    if not difference.is_polynomial(*unknowns):
        return None
    polynomial = sp.Poly(difference, *unknowns)
    if not polynomial.domain.is_ZZ:
        return None
    if not has_mod_on_both_sides and not (remainder.is_Integer and 0 <= remainder < modulus):
        raise Refusal(f"That is no remainder of {modulus}. For a congruence, write a = b (mod {modulus}).")
    return Congruence(polynomial, int(modulus))


def is_remainder_of_letters(node: Node) -> bool:
    return node.is_call("Mod") and bool(node.names)


def solve(system: list[Congruence], unknowns: list[Expr], conditions: list[Expr]) -> Answer:
    """Give the solutions within one period or, if there are conditions, all those that meet them."""
    period = math.lcm(*(congruence.modulus for congruence in system))
    is_complete = True
    if period ** len(unknowns) <= MAX_TRIALS:
        trials = product(range(period), repeat=len(unknowns))
        solutions = [values for values in trials if holds_for_all(system, values)]
        verdict = CheckVerdict("verified", "every remainder tried")
    elif len(unknowns) == 1:
        solutions = solve_with_sympy(system)
        is_complete = all(congruence.polynomial.degree() < 2 for congruence in system)
        verdict = check_solutions(solutions, system, is_linear=is_complete)
    else:
        raise Refusal(f"That is over the limit of {MAX_TRIALS:,} combinations. Eliminate an unknown.")

    may_lack_some = bool(solutions) and not is_complete
    if conditions:
        solutions = list_in_range(solutions, period, unknowns, conditions)
        notes = ["These are the whole numbers in the range."]
    elif solutions:
        notes = [f"Solutions are whole numbers: add any multiple of {period}."]
    else:
        notes = ["There is no solution." if is_complete else "No solution was found."]
    if may_lack_some:
        notes.append("The list may be incomplete.")

    values = [to_expression(solution) for solution in solutions]
    shown = format_latex(to_expression(unknowns), values, modulus=None if conditions else period)
    return Answer(values, verdict, tuple(notes), latex=shown)


def holds_for_all(system: list[Congruence], values: Integers) -> bool:
    return all(congruence.holds_at(values) for congruence in system)


def solve_with_sympy(system: list[Congruence]) -> list[Integers]:
    """Solve each congruence in one unknown, and join their roots by the Chinese remainder theorem."""
    choices = []
    for congruence in system:
        roots = polynomial_congruence(congruence.polynomial.as_expr(), congruence.modulus)
        choices.append([(root, congruence.modulus) for root in roots])
    solutions: list[Integers] = []
    for remainders in product(*choices):
        if joined := solve_congruence(*remainders):
            residue, _ = joined
            solutions.append((int(residue),))
    return sorted(solutions)


def check_solutions(solutions: list[Integers], system: list[Congruence], *, is_linear: bool) -> CheckVerdict:
    """Substitute SymPy's solutions back. If it found none, that is believed only of linear congruences."""
    if solutions:
        return CheckVerdict.of(all(holds_for_all(system, values) for values in solutions), "substituted back")
    if is_linear:
        return CheckVerdict("verified", "a common factor rules it out")
    return CheckVerdict.of(None, "substituted back")


def list_in_range(
    residues: list[Integers], period: int, unknowns: list[Expr], conditions: list[Expr]
) -> list[Integers]:
    """Return the integers that meet the conditions, and differ from a residue by whole periods."""
    x = unknowns[0]
    lower, upper = find_search_range(conditions, x)
    is_bounded = lower.is_finite and upper.is_finite
    if len(unknowns) > 1 or not is_bounded or (upper - lower) / period > MAX_PERIODS_LISTED:
        raise Refusal("Give both ends of a short range for one unknown, or leave the range out.")
    solutions: list[Integers] = []
    for count in range(lower // period, upper // period + 1):
        for (residue,) in residues:
            value = residue + count * period
            if all(condition.subs(x, value) for condition in conditions):
                solutions.append((value,))
    return solutions


def to_expression(items: Sequence[Expr]) -> Expr:
    """Return a single item by itself, and several as a Tuple."""
    together = sp.Tuple(*items)
    return together[0] if len(together) == 1 else together


def format_latex(subject: Expr, values: list[Expr], modulus: int | None) -> str:
    if not values:
        return ""
    listed = ", ".join(value_to_latex(value) for value in values)
    if modulus is None:
        return f"{value_to_latex(subject)} = {listed}"
    return rf"{value_to_latex(subject)} \equiv {listed} \pmod{{{modulus}}}"
