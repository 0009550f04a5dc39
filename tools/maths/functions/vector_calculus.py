"""Derivatives in several variables: gradient, curl and the like, and implicit differentiation.

Each operator is written once, in terms of a `derivative` function. SymPy's exact derivative gives the result,
and finite differences give the values that check it.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import mpmath as mp
import sympy as sp

from ...workers import Refusal
from ..answers import call_assuming, try_simplify
from ..checking.numbers import Number, Values, agree, all_agree, function_of, samples, value_of
from ..reading.building import Expr
from .arguments import subtract_sides
from .definition import NamedFunction

X, Y, Z = sp.symbols("x y z")
POLAR_NAMES = {"r", "rho", "theta", "phi"}

# derivative(f, x, y) differentiates f by x and then by y.
Derivative = Callable[..., Any]
# operator(derivative, f, axes), where f is a formula or a list of them, and the axes are the variables.
Operator = Callable[[Derivative, Expr, list[Expr]], Any]


def gradient(derivative: Derivative, f: Expr, axes: list[Expr]) -> list[Expr]:
    return [derivative(f, x) for x in axes]


def jacobian(derivative: Derivative, formulas: list[Expr], axes: list[Expr]) -> list[Expr]:
    return [gradient(derivative, f, axes) for f in formulas]


def hessian(derivative: Derivative, f: Expr, axes: list[Expr]) -> list[Expr]:
    return [[derivative(f, x, y) for x in axes] for y in axes]


def laplacian(derivative: Derivative, f: Expr, axes: list[Expr]) -> Expr:
    require_cartesian(axes)
    return sum(derivative(f, x, x) for x in axes)


def divergence(derivative: Derivative, field: list[Expr], axes: list[Expr]) -> Expr:
    require_cartesian(axes)
    return sum(derivative(component, x) for component, x in zip(field, axes, strict=True))


def curl(derivative: Derivative, field: list[Expr], axes: list[Expr]) -> Expr:
    """Return a scalar for a field in the plane, and a vector for a field in space."""
    require_cartesian(axes)

    def rotation_in_plane(i: int, j: int) -> Expr:
        return derivative(field[j], axes[i]) - derivative(field[i], axes[j])

    if len(axes) == 2:
        return rotation_in_plane(0, 1)
    if len(axes) == 3:
        return [rotation_in_plane(1, 2), rotation_in_plane(2, 0), rotation_in_plane(0, 1)]
    raise ValueError("The curl is defined in two and three dimensions.")


def require_cartesian(axes: list[Expr]) -> None:
    if any(str(axis) in POLAR_NAMES for axis in axes):
        raise Refusal("This is for Cartesian coordinates. For polar ones, write out the formula with diff.")


def define_operator(kind: str, operator: Operator, is_field: bool = False) -> NamedFunction:
    """Make the named function for an operator. A field has one component for each variable."""
    choose_axes = choose_axes_of_field if is_field else choose_axes_of_formula

    def find(f: Expr, given: list[Expr] | None) -> Expr:
        result = operator(differentiate_exactly, f, choose_axes(f, given))
        return sp.Matrix(result) if isinstance(result, list) else try_simplify(result)

    def check(result: Expr, f: Expr, given: list[Expr] | None) -> bool | None:
        return check_operator(operator, result, f, choose_axes(f, given))

    def note(f: Expr, given: list[Expr] | None) -> str:
        return f"The variables are {', '.join(map(str, choose_axes(f, given)))}."

    return NamedFunction([kind, "symbols"], find, check, "finite differences", note)


def find_letters(f: Expr) -> set[Expr]:
    """Return the letters in a formula or in a list of formulas."""
    return set(sp.Matrix([f]).free_symbols)


def choose_axes_of_formula(f: Expr, given: list[Expr] | None) -> list[Expr]:
    return given or sorted(find_letters(f), key=str)


def choose_axes_of_field(field: list[Expr], given: list[Expr] | None) -> list[Expr]:
    axes = given or [X, Y, Z][: len(field)]
    letters = find_letters(field)
    has_only_other_letters = bool(letters) and letters.isdisjoint(axes)
    if len(field) != len(axes) or has_only_other_letters:
        raise Refusal("Give one variable for each component, as in divergence([u*v, v], [u, v]).")
    return axes


def differentiate_exactly(f: Expr, *variables: Expr) -> Expr:
    result = call_assuming(sp.diff, f, *variables, symbols=f.free_symbols | set(variables), real=True)
    return try_simplify(result, seconds=0.2)


def differentiate_numerically(point: Values, f: Expr, *variables: Expr) -> Number:
    distinct = list(dict.fromkeys(variables))

    def numeric_f(*coordinates: Number) -> Number:
        moved = dict(zip(distinct, coordinates, strict=True))
        return value_of(f, {**point, **moved})

    orders = [variables.count(variable) for variable in distinct]
    return mp.diff(numeric_f, [point[variable] for variable in distinct], orders)


def check_operator(operator: Operator, result: Expr, f: Expr, axes: list[Expr]) -> bool | None:
    """Check that the result's total distance from the numeric operator is zero at some sample points."""
    cells = list(result) if result.is_Matrix else [result]

    def compute_distance_and_zero(point: Values) -> tuple[Number, Number]:
        expected = sp.flatten([operator(partial(differentiate_numerically, point), f, axes)])
        errors = [abs(value_of(cell, point) - number) for cell, number in zip(cells, expected, strict=True)]
        return mp.fsum(errors), 0

    points = samples(find_letters(f) | set(axes), 4, signed=True)
    return all_agree(agree(partial(compute_distance_and_zero, point)) for point in points)


def differentiate_implicitly(equation: Expr, y: Expr | None, x: Expr | None, order: int | None) -> Expr:
    return try_simplify(sp.idiff(subtract_sides(equation), y or Y, x or X, order or 1))


def is_implicit_derivative(
    result: Expr, equation: Expr, y: Expr | None, x: Expr | None, order: int | None
) -> bool | None:
    """Check by finite differences along a curve.

    The derivative for f(x, y) = 0 also holds on every curve f(x, y) = constant. So a sample point need not
    satisfy the equation: the check follows the curve that passes through that point.
    """
    f = subtract_sides(equation)
    y = y or Y
    x = x or X

    def compute_both(point: Values) -> tuple[Number, Number]:
        def find_y_on_curve(x_value: Number) -> Number:
            f_of_y = function_of(f, y, {**point, x: x_value})
            guesses = (point[y], point[y] + 1e-20)
            return mp.findroot(lambda y_value: f_of_y(y_value) - value_of(f, point), guesses, verify=False)

        return value_of(result, point), mp.diff(find_y_on_curve, point[x], order or 1)

    points = samples(f.free_symbols | {x, y}, 3)
    return all_agree(agree(partial(compute_both, point)) for point in points)


FUNCTIONS = {
    "gradient": define_operator("formula", gradient),
    "jacobian": define_operator("list", jacobian),
    "hessian": define_operator("formula", hessian),
    "laplacian": define_operator("formula", laplacian),
    "divergence": define_operator("list", divergence, is_field=True),
    "curl": define_operator("list", curl, is_field=True),
    "idiff": NamedFunction(
        takes=["equation", "symbol", "symbol", "positive_integer"],
        find=differentiate_implicitly,
        check=is_implicit_derivative,
        method="finite differences along the curve",
        note=lambda _equation, y, x, _order: f"This takes {y or Y} to be a function of {x or X}.",
    ),
}
