"""solve, where every equation is about remainders: 3x = 4 (mod 7), or x mod 3 = 2."""

import math
from collections.abc import Sequence
from itertools import product

import sympy as sp
from sympy.ntheory.modular import solve_congruence
from sympy.ntheory.residue_ntheory import polynomial_congruence

from ..answers import Answer, Verdict
from ..limits import Refusal
from ..printing import latex
from ..reading.building import Builder, Expr
from ..reading.tree import Node

MOST_TRIALS = 200_000
MOST_SHOWN = 200

Congruence = tuple[Expr, int]  # a polynomial that is a multiple of a modulus


def read(equation: Node, builder: Builder, unknowns: list[Expr]) -> Congruence | None:
    left, right = sorted(equation.args, key=lambda side: not (side.is_call("Mod") and side.names))
    if not left.is_call("Mod") or not (modulus := builder.build(left.args[1])).is_Integer or modulus < 1:
        return None
    is_twin = right.is_call("Mod") and right.args[1] == left.args[1]
    remainder = builder.build(right.args[0] if is_twin else right)
    difference = builder.build(left.args[0]) - remainder
    if any(power.exp.has(*unknowns) for power in difference.atoms(sp.Pow)):
        raise Refusal("For 3^x = 13 (mod 17), evaluate discrete_log(17, 13, 3).")
    if not difference.is_polynomial(*unknowns) or not sp.Poly(difference, *unknowns).domain.is_ZZ:
        return None
    if not is_twin and not (remainder.is_Integer and 0 <= remainder < modulus):
        raise Refusal(f"That is no remainder of {modulus}. For a congruence, write a = b (mod {modulus}).")
    return sp.Poly(difference, *unknowns), int(modulus)


def solve(
    system: list[Congruence], unknowns: list[Expr], conditions: list[Expr], ends: Sequence[Expr]
) -> Answer:
    period = math.lcm(*(modulus for _, modulus in system))
    terms = [([(int(c), powers) for powers, c in f.terms()], modulus) for f, modulus in system]

    def holds(at: Sequence[int]) -> bool:
        return not any(sum(c * math.prod(map(pow, at, p, [m] * len(p))) for c, p in f) % m for f, m in terms)

    is_small = period ** len(unknowns) <= MOST_TRIALS
    tried = list(filter(holds, product(range(period), repeat=len(unknowns)))) if is_small else None
    found = tried if unknowns[1:] else [(residue,) for residue in residues(system)]
    if found is None:
        raise Refusal(f"That is over the limit of {MOST_TRIALS:,} combinations. Eliminate an unknown.")
    notes = [
        f"Solutions are whole numbers: add any multiple of {period}." if found else "There is no solution."
    ]
    if tried is not None:
        verdict = Verdict("verified", "every remainder tried")
        found = tried
    elif all(f.degree() < 2 for f, _ in system):
        verdict = Verdict.of(
            all(map(holds, found)), "substituted back" if found else "a common factor rules it out"
        )
    else:
        verdict = Verdict.of(all(map(holds, found)) if found else None, "substituted back")
        notes = [*notes, "The list may be incomplete."] if found else ["No solution was found."]
    suffix = rf" \pmod{{{period}}}"
    if conditions:
        if (
            unknowns[1:]
            or not all(end.is_finite for end in ends)
            or (ends[1] - ends[0]) / period > MOST_SHOWN
        ):
            raise Refusal("Give both ends of a short range for one unknown, or leave the range out.")
        turns = range(ends[0] // period, ends[1] // period + 1)
        every = (residue + turn * period for turn in turns for (residue,) in found)
        found = [(n,) for n in every if all(c.subs(unknowns[0], n) for c in conditions)]
        notes, suffix = ["These are the whole numbers in the range.", *notes[1:]], ""
    values = [sp.Tuple(*each) if each[1:] else sp.Integer(each[0]) for each in found]
    names, sign = latex(sp.Tuple(*unknowns) if unknowns[1:] else unknowns[0]), r"\equiv" if suffix else "="
    shown = rf"{names} {sign} {', '.join(map(latex, values))}{suffix}" if values else ""
    return Answer(values, verdict, tuple(notes), latex=shown)


def residues(system: list[Congruence]) -> list[int]:
    choices = [[(root, m) for root in polynomial_congruence(f.as_expr(), m)] for f, m in system]
    return sorted(int(joined[0]) for each in product(*choices) if (joined := solve_congruence(*each)))
