"""Named functions, such as rref and mod_inverse. Their parameters are in reading/spellings.txt."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

import sympy as sp

from ..answers import Answer, Verdict, checked, is_finished, not_found
from ..clock import attempt
from ..limits import Refusal
from ..reading.building import Builder, Expr
from ..reading.spellings import NAMED
from ..reading.tree import Node, as_text
from . import calculus, distributions, integers, linear, money, optima, samples
from .table import KINDS

ROWS = (
    linear.ROWS | calculus.ROWS | optima.ROWS | integers.ROWS | distributions.ROWS | samples.ROWS | money.ROWS
)
FINDING_SECONDS = 6


def evaluate_call(call: Node, builder: Builder) -> Answer:
    row, given = ROWS[call.text], {sp.Symbol(name): value for name, value in builder.values.items()}
    # A gradient's variables get their values afterwards.
    args = list(
        arguments(call, replace(builder, values={}, real_roots=False) if "symbol" in row.takes else builder)
    )
    if any(isinstance(arg, sp.Eq) and arg.subs(given) == sp.false for arg in args):
        raise Refusal("That point is not on the curve. Check its values.")
    found = attempt(FINDING_SECONDS, lambda: row.find(*args))
    if isinstance(found, Answer):
        return found
    parts = list(found.values()) if isinstance(found, dict) else found
    value = None if found is None else as_sympy(parts)
    if value is None or not is_finished(value):
        raise not_found(f"{call.text} found no value. Check the arguments of {NAMED[call.text].usage()}.")
    result, check = Answer(value, Verdict("unverified", row.method)), row.check
    if check:
        result = checked(value, lambda _: check(found, *args), row.method)
    if result.verdict.check == "refuted":
        raise Refusal(f"The value found for {call.text} failed its check. Give any letters values.")
    names = tuple(found) if isinstance(found, dict) else ()
    return replace(result, names=names).noting(row.note if isinstance(row.note, str) else row.note(*args))


def arguments(call: Node, builder: Builder) -> Iterator[Expr]:
    def built(node: Node) -> Expr:
        if node.kind in ("list", "tuple"):
            return [built(item) for item in node.args]
        value = builder.build(node)
        return (list(value) if value.cols == 1 else value.tolist()) if value.is_Matrix else value

    for kind, node in zip_longest(ROWS[call.text].takes.split(), call.args):
        wanted, convert = KINDS[kind]
        value = node and convert(built(node))
        if node and value is None:
            raise Refusal(f"{NAMED[call.text].usage()} needs {wanted} in place of {as_text(node)[:60]}.")
        yield value


def as_sympy(value: Expr) -> Expr:
    return [as_sympy(part) for part in value] if isinstance(value, list) else sp.sympify(value, strict=True)
