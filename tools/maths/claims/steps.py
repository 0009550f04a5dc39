"""Finds a step of the working that is false in itself, such as a wrong integral on the way to the result.

Only an integral, a derivative or an expansion in one variable is judged. Any other equation may be one
that is being solved, and a second letter may stand for a function, as the u of a substitution does.
"""

import sympy as sp

from .clauses import Clause
from .single_values import differentiate_antiderivative, list_arguments
from .values import WrittenValue, are_equal, read_tree, read_written_value


def is_false_step(clause: Clause, is_solving: bool) -> bool:
    return len(clause) > 1 and (is_false_calculus(clause) or (not is_solving and is_false_expansion(clause)))


def is_false_expansion(clause: Clause) -> bool:
    """Brackets on the left, and on the right a polynomial that begins as their expansion does but differs."""
    left, right = read_written_value(clause[0]), read_written_value(clause[-1])
    if left is None or right is None or "(" not in clause[0] or "(" in clause[-1]:
        return False
    variables = left.expr.free_symbols
    if len(variables) != 1 or right.expr.free_symbols != variables:
        return False
    first, second = (side.expr.as_poly(*variables) for side in (left, right))
    begins_alike = (
        first is not None and second is not None and first.LT() == second.LT() and first.degree() > 1
    )
    return bool(begins_alike) and are_equal(left, right) is False


def is_false_calculus(clause: Clause) -> bool:
    node = read_tree(clause[0])
    if node is None or not node.is_call("integrate", "differentiate") or len(list_arguments(node)) != 2:
        return False
    operand_text, name = list_arguments(node)
    variable = sp.Symbol(name)
    operand, claim = read_written_value(operand_text, [name]), read_written_value(clause[-1], [name])
    if operand is None or claim is None or operand.expr.free_symbols != {variable}:
        return False

    def differentiate(value: WrittenValue) -> WrittenValue:
        return value.map(lambda expr: differentiate_antiderivative(expr, variable))

    if node.text == "integrate":
        if variable not in claim.expr.free_symbols:  # it may be in terms of a new variable
            return False
        claim = differentiate(claim)
    else:
        operand = differentiate(operand)
    return claim.expr.free_symbols <= {variable} and are_equal(operand, claim) is False
