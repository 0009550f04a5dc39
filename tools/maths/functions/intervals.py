"""Two-sided confidence intervals, from the t distribution or the normal one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mpmath as mp
import sympy as sp

from ...workers import Refusal
from ..checking.numbers import Number, is_close, value_of
from ..reading.building import Expr, mean
from .definition import NamedFunction
from .descriptive_statistics import variance
from .distributions import DISTRIBUTIONS
from .probabilities import CHECK_DIGITS, accumulate_density, calculate, format_briefly
from .recomputing import Data


@dataclass(frozen=True)
class ConfidenceInterval:
    level: Expr  # such as 0.95
    centre: Expr
    standard_error: Expr
    distribution_name: str
    parameters: tuple[Expr, ...]  # of the distribution

    def find_ends(self) -> dict[str, Expr]:
        if not 0 < self.level < 1:
            raise Refusal(
                "The level must be between 0 and 1, such as 0.95. Check the order of the arguments."
            )
        distribution = DISTRIBUTIONS[self.distribution_name]
        critical_value = calculate(distribution, "inv", (1 + self.level) / 2, *self.parameters)
        margin = (critical_value * self.standard_error).evalf(30)
        return {"lower": self.centre - margin, "upper": self.centre + margin}

    def has_ends(self, ends: dict[str, Expr]) -> bool:
        """Check that the probability between the ends is the level."""
        with mp.workdps(CHECK_DIGITS):
            between = self.integrate_up_to(ends["upper"]) - self.integrate_up_to(ends["lower"])
            return is_close(between, value_of(self.level), 1e-10)

    def integrate_up_to(self, end: Expr) -> Number:
        score = value_of((end - self.centre) / self.standard_error)
        return accumulate_density(DISTRIBUTIONS[self.distribution_name], score, self.parameters, above=False)

    def describe(self) -> str:
        return (
            f"This is the two-sided {format_briefly(self.level)} {self.distribution_name} interval "
            f"about {format_briefly(self.centre)}, "
            f"with a standard error of {format_briefly(self.standard_error)}."
        )


def make_interval_for_mean(data: Data, level: Expr) -> ConfidenceInterval:
    standard_error = sp.sqrt(variance(data) / len(data))
    return make_t_interval(level, sp.Integer(len(data) - 1), mean(*data), standard_error)


def make_t_interval(level: Expr, df: Expr, centre: Expr, standard_error: Expr) -> ConfidenceInterval:
    return ConfidenceInterval(level, centre, standard_error, "t", (df,))


def make_normal_interval(level: Expr, centre: Expr, standard_error: Expr) -> ConfidenceInterval:
    return ConfidenceInterval(level, centre, standard_error, "normal", (sp.S.Zero, sp.S.One))


def define_interval(takes: list[str], make_interval: Callable[..., ConfidenceInterval]) -> NamedFunction:
    def find(*args: Any) -> dict[str, Expr]:
        return make_interval(*args).find_ends()

    def check(ends: dict[str, Expr], *args: Any) -> bool:
        return make_interval(*args).has_ends(ends)

    def describe(*args: Any) -> str:
        return make_interval(*args).describe()

    return NamedFunction(takes, find, check, "the density integrated between the ends", describe)


FUNCTIONS = {
    "tinterval": define_interval(["numbers", "number"], make_interval_for_mean),
    "t_interval": define_interval(["number", "number", "number", "number"], make_t_interval),
    "norm_interval": define_interval(["number", "number", "number"], make_normal_interval),
}
