"""Judges a clause against a result that is one value, such as a derivative, a sum or a matrix.

The hard part is to tell what the clause is about. With the result 3x^2, `f'(x) = 3x` is a wrong statement of
the result, but `u = 3x` is part of the working. The clause's first side, its label, decides which.
"""

import re

import sympy as sp

from ..reading.building import Expr
from ..reading.tree import Node, as_text
from . import Judgement
from .clauses import Clause, normalize_label
from .general_solutions import judge_general_solution
from .values import WrittenValue, are_equal, find_shape, read_tree, read_written_value

# What each operation's result is usually called, as patterns for the output of `normalize_label`.
# {x} is the variable, {y} an ODE's unknown function, and {at} the variable or the point.
# {order} is a derivative's order, and {power} is the same but empty for a first derivative.
RESULT_LABELS = {
    # f''(x), f^(2)(x) or d^2y/dx^2
    "differentiate": r"[A-Za-z](?:'{{{order}}}|{order}){at}|d{power}[A-Za-z]?/d{x}{power}{at}",
    "integrate": "I|F{x}",
    "limit": "L",
    "sum": "Sn?",
    "series": r"f{x}|[PT]\w?{x}",  # f(x), P(x) or T_3(x)
    "determinant": r"det[A-Z]|\|[A-Z]\|",
    "inverse": "[A-Z]-1",
    "ode": "{y}{at}",
}
# The names used in a substitution, in integration by parts, or for part of an ODE's solution: du, v', y_h.
WORKING_LABEL_PATTERN = re.compile(r"d?[uvw]'?|y[hpc]\w?")
# Labels that mean something other than the result, unless RESULT_LABELS has matched them already.
OTHER_LABEL_PATTERNS = {
    "differentiate": re.compile(r"[fy]\w?|.*'.*|d.*/d.*"),  # the function itself, or another derivative
    "integrate": re.compile(r".*'.*|d.*/d.*"),  # a derivative
    "ode": re.compile(".*"),
}
# The end of a series or of a decimal that goes on: "+ O(x^7)", "- …" or the dots of "0.333…".
REMAINDER_PATTERN = re.compile(r"\+ ?[Oo] ?\(.*\)$|[+-] ?…$|(?<=\d)…$")
# A number with no arithmetic left to do: -1.5, 4/3 or 1.2*10**30.
FINISHED_NUMBER_PATTERN = re.compile(r"-?[\d.e-]+(?:/\d+|\*10\*\*.*)?")
UNKNOWN_FUNCTION_PATTERN = re.compile(r"(?P<function>\w+)\((?P<variable>\w+)\)")  # y(x)


class SingleValueJudge:
    """Holds a problem and its result, and judges clauses against them."""

    def __init__(self, problem: str, unknowns: str, point: str, result: WrittenValue) -> None:
        self.problem = problem
        self.point = point  # such as "x = 2", or empty
        self.result = result
        self.names = list_names(result.expr)  # every letter of the problem and the result
        self.exact_decimals = re.findall(r"\d+\.\d+", problem)  # the problem's own were not rounded
        self.tree: Node | None = None
        self.operation = ""  # stays empty where the result is the problem in another form
        self.operand: WrittenValue | None = None
        self.variable: Expr = None
        self.unknown_function = ""

        if match := UNKNOWN_FUNCTION_PATTERN.fullmatch(unknowns):
            self.operation = "ode"
            self.variable = sp.Symbol(match["variable"])
            self.unknown_function = match["function"]
            self.names.add(match["variable"])
            return

        self.tree = read_tree(problem, self.names)
        if self.tree:
            self.names.update(self.tree.names)
        operand_text = problem
        if self.tree and self.tree.is_call(*RESULT_LABELS):
            self.operation = self.tree.text
            operand_text, *others = list_arguments(self.tree)
            self.variable = sp.Symbol(others[0]) if others else None
        self.operand = read_written_value(operand_text, self.names, self.exact_decimals)

    @property
    def arguments(self) -> list[str]:
        """The operation's arguments as text: the operand, the variable, and then bounds, point or order."""
        return list_arguments(self.tree) if self.tree and self.operation else []

    @property
    def is_antiderivative(self) -> bool:
        return self.operation == "integrate" and len(self.arguments) == 2

    def judge(self, clause: Clause) -> Judgement:
        *earlier_sides, last_side = clause
        claim = self.read(last_side)
        only_restates = self.restates_problem(last_side) and (self.operation or not earlier_sides)
        if only_restates and not self.is_result_as_printed(claim):
            return "step"
        if claim is None:
            return None

        label = earlier_sides[0] if earlier_sides else ""
        has_result_label = bool(label) and self.is_result_label(label)
        if label and not has_result_label and not self.equals_result(label):
            return self.judge_under_other_label(clause, claim)
        has_free_constants = self.result.expr.free_symbols - {self.variable}
        if self.operation == "ode" and has_free_constants and not self.point:
            return judge_general_solution(
                claim, self.result, self.problem, self.unknown_function, self.variable
            )
        if self.equals_result(last_side) is not False:
            value_sides = clause[1:] if has_result_label else clause
            return "same" if self.leads_to_result(value_sides) else None
        if has_result_label and self.is_derivative_of_part(label, claim):
            return None
        return self.judge_unequal(last_side, claim, has_label=bool(label))

    def judge_under_other_label(self, clause: Clause, claim: WrittenValue) -> Judgement:
        """Judge a clause whose first side is neither the result nor its usual name. It never differs."""
        label = clause[0]
        if self.operation and are_equal(claim, self.operand):
            return "step"
        first_value = self.read(label)
        is_capital_letter = re.fullmatch("[A-Z]", label)  # a name, such as A for an area
        if self.has_only_known_letters(first_value) and not is_capital_letter:
            return "step" if are_equal(first_value, claim) else None
        return "same" if self.may_be_name_of_result(label) and self.leads_to_result(clause[1:]) else None

    def judge_unequal(self, text: str, claim: WrittenValue, has_label: bool) -> Judgement:
        """Judge a claim that is not equal to the result. It differs only if it was meant as the result."""
        result, claimed = self.result.expr, claim.expr
        node = read_tree(text, self.names)
        is_part_of_problem = self.tree and node and node in self.tree.walk()
        if not has_label and (is_part_of_problem or are_equal(claim, self.operand)):
            return "step"
        if bool(result.free_symbols) != bool(claimed.free_symbols) and not self.is_antiderivative:
            return None  # such as f'(x) = 0, which is an equation to solve
        if self.operation == "series":
            return self.judge_other_series(claim)
        if self.is_antiderivative and self.variable not in claimed.free_symbols:
            return None
        if claimed.is_Rational and result.is_number:
            may_be_rounded = claimed.is_Integer and not result.is_Integer and abs(result - claimed) < 1
            is_finished_number = node and FINISHED_NUMBER_PATTERN.fullmatch(as_text(node))
            may_be_working = not has_label and not is_finished_number
            return None if may_be_rounded or may_be_working else "differs"
        # A function that is not known here may have many right results, as a basis has.
        has_one_right_result = self.operand or self.operation or find_shape(result) == (1,)
        return "differs" if has_one_right_result else None

    def judge_other_series(self, claim: WrittenValue) -> Judgement:
        """Fewer terms of the same series are a step, and more terms cannot be judged."""
        x = self.variable
        _operand, _variable, centre_text, order = self.arguments
        centre = read_written_value(centre_text)
        if centre is None:
            return None

        def expand_about_centre(series: Expr) -> Expr:
            return series.xreplace({x: x + centre.expr}).expand()

        def find_degree(term: Expr) -> Expr:
            return term.as_coeff_exponent(x)[1]

        claim = claim.map(expand_about_centre)
        claimed_degree = max(find_degree(term) for term in sp.Add.make_args(claim.expr))
        if claimed_degree >= int(order) or not claim.expr.is_rational_function(x):
            return None
        terms = sp.Add.make_args(expand_about_centre(self.result.expr))
        first_terms = sp.Add(*(term for term in terms if find_degree(term) <= claimed_degree))
        return "step" if are_equal(claim, WrittenValue(first_terms)) else "differs"

    def read(self, side: str) -> WrittenValue | None:
        return read_written_value(REMAINDER_PATTERN.sub("", side), self.names, self.exact_decimals)

    def make_comparable(self, value: WrittenValue) -> WrittenValue:
        """Antiderivatives may differ by a constant, so it is their derivatives that are compared."""
        if self.is_antiderivative:
            return value.map(lambda expr: differentiate_antiderivative(expr, self.variable))
        return value

    def has_only_known_letters(self, value: WrittenValue | None) -> bool:
        return value is not None and list_names(self.make_comparable(value).expr) <= self.names

    def equals_result(self, side: str) -> bool | None:
        value = self.read(side)
        if value is None or not self.has_only_known_letters(value):
            return None
        outcome = are_equal(self.make_comparable(value), self.make_comparable(self.result))
        if outcome and self.is_antiderivative and value.expr.has(sp.floor):
            # Slopes say nothing about a step, so the two must also rise alike across several steps.
            return are_equal(value.map(self.find_rise), self.result.map(self.find_rise)) or None
        # The tool may have been asked for the 25 of 25%.
        if not outcome and side.endswith(("%", "°")) and self.equals_result(side[:-1]):
            return True
        return outcome

    def find_rise(self, antiderivative: Expr) -> Expr:
        return antiderivative.xreplace({self.variable: self.variable + 20}) - antiderivative

    def leads_to_result(self, sides: list[str]) -> bool:
        """Whether the last side is the result, and no side before it is known to be something else."""
        *earlier_sides, last_side = sides
        if not self.equals_result(last_side):
            return False
        return all(self.equals_result(side) is not False for side in earlier_sides)

    def restates_problem(self, side: str) -> bool:
        node = read_tree(side, self.names)
        if node is None:
            return False
        if not self.arguments or not node.is_call(self.operation):
            return node == self.tree
        ours, theirs = self.arguments, list_arguments(node)
        # The variable may be left out, but not bounds, a point or an order.
        has_right_count = len(theirs) == len(ours) or len(theirs) < len(ours) <= 2
        pairs = zip(ours, theirs, strict=False)
        return has_right_count and all(are_equal(self.read(a), self.read(b)) for a, b in pairs)

    def is_result_as_printed(self, claim: WrittenValue | None) -> bool:
        """Whether the claim is a formula in the result's own form. The problem may be in that form too."""
        return bool(claim and claim.expr.free_symbols and claim.expr == self.result.expr)

    def is_result_label(self, label: str) -> bool:
        """Whether the label is the result's usual name, or is the problem itself."""
        if self.is_usual_name(label):
            return True
        if self.operation in ("", "series") and are_equal(self.read(label), self.operand):
            return True
        return self.restates_problem(label) and not self.point

    def is_usual_name(self, label: str) -> bool:
        after_variable = self.arguments[2:] if self.operation == "differentiate" else []
        is_mixed_derivative = len(after_variable) > 1
        is_numbered_name = re.fullmatch(r"\w_?1", label)  # y_1 is not a first derivative
        if is_mixed_derivative or is_numbered_name:
            return False
        power = after_variable[0] if after_variable else ""
        point_value = normalize_label(self.point.split("=")[-1])
        at = re.escape(point_value) if self.point else f"(?:{self.variable})?"
        pattern = RESULT_LABELS.get(self.operation, "").format(
            x=self.variable, y=self.unknown_function, order=power or "1", power=power, at=at
        )
        return bool(re.fullmatch(pattern, normalize_label(label)))

    def may_be_name_of_result(self, label: str) -> bool:
        """Any name will do for the result, such as v(t), but not that of another problem or of a step."""
        node = read_tree(label, self.names)
        if node and any(part.is_call(*RESULT_LABELS) for part in node.walk()):
            return False
        if not self.operation:
            return True
        name = normalize_label(label)
        other_label_pattern = OTHER_LABEL_PATTERNS.get(self.operation)
        if other_label_pattern and other_label_pattern.fullmatch(name):
            return False
        return not WORKING_LABEL_PATTERN.fullmatch(name)

    def is_derivative_of_part(self, label: str, claim: WrittenValue) -> bool:
        """Whether the clause may be the f' or g' of the product rule, or the du/dx of the chain rule."""
        if self.operation != "differentiate" or self.operand is None or self.restates_problem(label):
            return False
        if re.match(r"d?[ghuvw]", normalize_label(label)):
            return True
        factors = self.operand.expr.args if self.operand.expr.is_Mul else ()
        return any(are_equal(claim, WrittenValue(factor.diff(self.variable))) for factor in factors)


def list_names(expr: Expr) -> set[str]:
    return {str(symbol) for symbol in expr.free_symbols}


def list_arguments(call: Node) -> list[str]:
    """Return a call's arguments as text, with (x, 0, 1) spread out and a derivative's order of 1 left out."""
    operand, *others = call.args
    texts = []
    for argument in others:
        parts = argument.args if argument.kind == "tuple" else (argument,)
        texts += [as_text(part) for part in parts]
    if call.text == "differentiate" and texts[1:] == ["1"]:
        texts = texts[:1]
    return [as_text(operand), *texts]


def differentiate_antiderivative(expr: Expr, x: Expr) -> Expr:
    """Return the derivative for real x, taking ln|u| as log(u), and a step such as floor(x) as constant."""
    without_bars = expr.replace(sp.log, lambda inside: sp.log(inside.replace(sp.Abs, lambda u: u)))
    real_x = sp.Dummy(real=True)
    constants = {step: sp.Dummy() for step in without_bars.atoms(sp.floor)}
    derivative = without_bars.xreplace(constants | {x: real_x}).diff(real_x)
    return derivative.xreplace({real_x: x} | {constant: step for step, constant in constants.items()})
