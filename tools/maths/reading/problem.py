"""The result of reading a tool call: what to do, to what, and in which variable."""

from dataclasses import dataclass

from .tree import Node, make_equation, make_name

OPERATIONS_WITH_VARIABLE = ("differentiate", "integrate", "limit", "series", "sum", "product", "solve")
# These take several items, each an equation or a condition. The other operations take one expression.
SOLVING_OPERATIONS = ("solve", "ode", "recurrence")


@dataclass(frozen=True)
class Problem:
    operation: str
    items: tuple[Node, ...]  # the expression, or the equations to solve
    variables: tuple[str, ...] = ()
    lower: Node | None = None
    upper: Node | None = None
    point: Node | None = None
    side: str = ""  # of a limit: "+", "-", or "" for both
    order: int = 0  # of a derivative or a series
    given: tuple[Node, ...] = ()  # equations such as x = 3, to put into the result
    unknowns: tuple[str, ...] = ()  # the functions of an ODE, or the sequence of a recurrence

    @property
    def assignments(self) -> tuple[Node, ...]:
        """The equations whose values are put into the result: those in `given`, and one for the point."""
        if self.point and self.operation in ("evaluate", "differentiate", "ode", "recurrence"):
            return (*self.given, make_equation(make_name(self.variables[0]), self.point))
        return self.given
