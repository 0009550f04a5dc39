"""The verdict on a span: what was asked, what the span is about, and whether it ends in the result."""

import re
from dataclasses import dataclass

import sympy as sp

from ..clock import attempt
from ..reading.building import Expr
from ..reading.tree import Node, as_text
from . import Verdict, solutions
from .spans import bare, clauses
from .values import Value, agree, shape, slope, tree, value

SECONDS = 1
# What a result is usually called, spelt as `bare` does. {x} is the variable, and {n} a derivative's order.
LABELS = {
    "differentiate": r"[A-Za-z](?:'{{{n}}}|{n}){at}|d{power}[A-Za-z]?/d{x}{power}{at}",
    "integrate": "I|F{x}",
    "limit": "L",
    "sum": "Sn?",
    "series": r"f{x}|[PT]\w?{x}",
    "determinant": r"det[A-Z]|\|[A-Z]\|",
    "inverse": "[A-Z]-1",
    "ode": "{y}{at}",
}
WORKING = r"d?[uvw]'?|y[hpc]\w?"  # the names in a substitution, in parts, or for half of an ODE's solution
TAIL = r"\+ ?[Oo] ?\(.*\)$|[+-] ?…$|(?<=\d)…$"
UNIT = r"(?<=[\d}])(?:\\[ ,;]|[ ~])*\\(?:text|mathrm)\{(?![ei]\}|[^}]*illion)[ A-Za-z/]+\}"
UNIT += r"(?:\^\d)?(?=,|[ }$.]*$)"
FINISHED = r"-?[\d.e-]+(?:/\d+|\*10\*\*.*)?"


def compare(result: str | list[str], read_as: str, formula: str) -> dict[str, Verdict]:
    return {"verdict": attempt(SECONDS, lambda: verdict(result, read_as, formula))}


def verdict(result: str | list[str], read_as: str, formula: str) -> Verdict:
    problem, _, place = read_as.partition(" at ")
    problem, _, unknowns = problem.partition(" for ")
    if " to " in problem:
        return None  # a quantity, whose letters are units
    found = [each for text in (result if isinstance(result, list) else [result]) if (each := value(text))]
    if len(found) != (len(result) if isinstance(result, list) else 1):
        return None
    # Only a long decimal in a result has been rounded.
    found = [
        each if re.search(r"\d{12}", str(result).replace(".", "")) else Value(each.expr) for each in found
    ]
    without_unit = re.sub(UNIT, "", formula)
    said = clauses(without_unit)
    names = unknowns.split(" from ")[0].split(", ")
    outcome: Verdict = None
    if isinstance(result, list):
        if problem.startswith("eigenvalues("):
            outcome = solutions.of_roots(said, found, ["lambda"], "")
        elif unknowns and "(" not in names[0]:
            outcome = solutions.of_roots(said, found, names, problem)
    elif unknowns and not isinstance(found[0].expr, sp.Expr | sp.Tuple):
        outcome = solutions.of_range(said, found[0], names[0], formula)
    else:
        chains = [sides for sides in said if not re.search("[<∈≠]|(?<!-)>|!=", sides[0])]
        if len(chains) == 1 or len(chains[-1]) > 1:
            outcome = Question.of(problem, unknowns, place, found[0]).judge(chains[-1])
    may_be_converted = without_unit != formula
    may_be_a_decimal_comma = len(said) > 1 and re.search(r"\d,\d", formula)
    return None if outcome == "differs" and (may_be_converted or may_be_a_decimal_comma) else outcome


@dataclass(frozen=True)
class Question:
    """A problem whose result is one value."""

    text: str
    node: Node | None
    operation: str  # empty where the result is the problem in another form
    subject: Value | None
    x: Expr
    y: str  # the unknown function of an ODE
    place: str
    result: Value
    names: frozenset[str]

    @classmethod
    def of(cls, text: str, unknowns: str, place: str, result: Value) -> "Question":
        names = frozenset(map(str, result.expr.free_symbols))
        if ode := re.fullmatch(r"(\w+)\((\w+)\)", unknowns):
            return cls(text, None, "ode", None, sp.Symbol(ode[2]), ode[1], place, result, names | {ode[2]})
        node = tree(text, names)
        names |= set(node.names if node else ())
        if not node or not node.is_call(*LABELS):
            return cls(text, node, "", value(text, names, decimals(text)), None, "", place, result, names)
        subject, *rest = arguments(node)
        x = sp.Symbol(rest[0]) if rest else None
        return cls(text, node, node.text, value(subject, names, decimals(text)), x, "", place, result, names)

    def read(self, side: str) -> Value | None:
        return value(re.sub(TAIL, "", side), self.names, decimals(self.text))

    @property
    def is_antiderivative(self) -> bool:
        return self.operation == "integrate" and self.node is not None and len(arguments(self.node)) == 2

    def is_ours(self, found: Value | None) -> bool:
        """Whether it has no variables but the problem's."""
        return found is not None and set(map(str, self.comparable(found).expr.free_symbols)) <= self.names

    def comparable(self, found: Value) -> Value:
        return found.map(lambda expr: slope(expr, self.x)) if self.is_antiderivative else found

    def equals(self, side: str) -> bool | None:
        if not (found := self.read(side)) or not self.is_ours(found):
            return None
        outcome = agree(self.comparable(found), self.comparable(self.result))
        if not outcome and re.search("[%°]$", side):  # the tool may have been asked for the 25 of 25%
            return self.equals(side[:-1]) or outcome
        return outcome

    def restates(self, side: str) -> bool:
        node = tree(side, self.names)
        if not node or not self.node or not self.operation or not node.is_call(self.operation):
            return node is not None and node == self.node
        ours, theirs = arguments(self.node), arguments(node)
        pairs = zip(ours, theirs, strict=False)
        return len(ours) == max(len(theirs), min(len(ours), 2)) and all(
            agree(self.read(a), self.read(b)) for a, b in pairs
        )

    def is_named_by(self, side: str) -> bool:
        rest = arguments(self.node)[2:] if self.node and self.operation == "differentiate" else []
        n = rest[0] if rest else "1"
        at = re.escape(bare(self.place.split("=")[-1])) if self.place else f"(?:{self.x})?"
        label = LABELS.get(self.operation, "").format(x=self.x, y=self.y, n=n, power="".join(rest), at=at)
        if re.fullmatch(label, bare(side)) and not (rest[1:] or re.fullmatch(r"\w_?1", side)):
            return True
        is_subject = self.operation in ("", "series") and agree(self.read(side), self.subject)
        return bool(is_subject or (self.restates(side) and not self.place))

    def judge(self, sides: list[str]) -> Verdict:
        *before, last = sides
        claim = self.read(last)
        if self.restates(last) and (self.operation or not before) and not self.is_printed(last):
            return "step"
        if not claim:
            return None
        is_named = bool(before) and self.is_named_by(before[0])
        if before and not is_named and not self.equals(before[0]):
            if self.operation and agree(claim, self.subject):
                return "step"
            if self.is_ours(first := self.read(before[0])) and not re.fullmatch("[A-Z]", before[0]):
                return "step" if agree(first, claim) else None
            return "same" if self.may_name_it(before[0]) and self.ends_well(before[1:], last) else None
        if self.operation == "ode" and self.result.expr.free_symbols - {self.x} and not self.place:
            return solutions.of_family(claim, self.result, self.text, self.y, self.x)
        if self.equals(last) is not False:
            return "same" if self.ends_well(before[is_named:], last) else None
        if is_named and self.is_about_a_factor(before[0], claim):
            return None
        return self.unequal(last, claim, bool(before))

    def is_about_a_factor(self, label: str, claim: Value) -> bool:
        """The product rule has its own f' and g', and the chain rule its du/dx."""
        if self.operation != "differentiate" or not self.subject or self.restates(label):
            return False
        factors = self.subject.expr.args if self.subject.expr.is_Mul else ()
        is_working = re.match(r"d?[ghuvw]", bare(label))
        return bool(is_working) or any(agree(claim, Value(factor.diff(self.x))) for factor in factors)

    def is_printed(self, side: str) -> bool:
        """Whether a problem that is in its simplest form already is also its own result."""
        found = self.read(side)
        return bool(found and found.expr.free_symbols and found.expr == self.result.expr)

    def may_name_it(self, label: str) -> bool:
        """Any name will do for the result, such as v(t), but not that of another problem or of a step."""
        node = tree(label, self.names)
        if node and any(part.is_call(*LABELS) for part in node.walk()):
            return False
        others = {"differentiate": r"|[fy]\w?|.*'.*|d.*/d.*", "integrate": r"|.*'.*|d.*/d.*", "ode": "|.*"}
        return not (self.operation and re.fullmatch(WORKING + others.get(self.operation, ""), bare(label)))

    def ends_well(self, middle: list[str], last: str) -> bool:
        return bool(self.equals(last)) and all(self.equals(side) is not False for side in middle)

    def unequal(self, text: str, claim: Value, is_named: bool) -> Verdict:
        ours, theirs = self.result.expr, claim.expr
        node = tree(text, self.names)
        is_a_piece = self.node and node and node in self.node.walk()
        if not is_named and (is_a_piece or agree(claim, self.subject)):
            return "step"
        if bool(ours.free_symbols) != bool(theirs.free_symbols) and not self.is_antiderivative:
            return None  # such as f'(x) = 0, which is an equation to solve
        if self.operation == "series" and self.node:
            return self.other_series(claim, *arguments(self.node)[2:])
        if self.is_antiderivative and self.x not in theirs.free_symbols:
            return None
        if theirs.is_Rational and ours.is_number:
            is_rounded = theirs.is_Integer and not ours.is_Integer and abs(ours - theirs) < 1
            is_working = not is_named and not (node and re.fullmatch(FINISHED, as_text(node)))
            return None if is_rounded or is_working else "differs"
        # An operation that is not known here may have many right results, as a basis has.
        return "differs" if self.subject or self.operation or shape(ours) == (1,) else None

    def other_series(self, claim: Value, centre: str, order: str) -> Verdict:
        """Fewer terms are a step, and more terms cannot be judged."""
        shift = {self.x: self.x + value(centre).expr}  # type: ignore[union-attr]
        claim, ours = (
            claim.map(lambda e: e.xreplace(shift).expand()),
            self.result.expr.xreplace(shift).expand(),
        )
        highest = max(term.as_coeff_exponent(self.x)[1] for term in sp.Add.make_args(claim.expr))
        start = sp.Add(
            *(term for term in sp.Add.make_args(ours) if term.as_coeff_exponent(self.x)[1] <= highest)
        )
        if highest >= int(order) or not claim.expr.is_rational_function(self.x):
            return None
        return "step" if agree(claim, Value(start)) else "differs"


def arguments(call: Node) -> list[str]:
    """Those of an operation, however they were grouped. A first derivative need not say so."""
    subject, *rest = call.args
    texts = [as_text(part) for arg in rest for part in (arg.args if arg.kind == "tuple" else (arg,))]
    return [as_text(subject), *(texts[:1] if call.text == "differentiate" and texts[1:] == ["1"] else texts)]


def decimals(text: str) -> list[str]:
    return re.findall(r"\d+\.\d+", text)
