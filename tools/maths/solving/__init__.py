"""The operations of `math_solver`. Each finds a result with SymPy, and has `checking` confirm it.

SymPy sometimes stalls or is wrong. So most operations list several methods, each with the seconds that it may
take, and `answers.best` returns the first result that passes the check. A method that does not apply either
returns None or raises an error, and the next one is then tried.

- `algebra` evaluates, simplifies, expands and factors, and `matrices` has the operations on a square matrix.
- `derivatives`, `limits`, `series`, `sums` and `integrals` do calculus. The methods for an indefinite
  integral are in `antiderivatives`, `substitutions` and `rational`.
- `equations` sends each problem for solve to `single_equations`, `systems`, `inequalities` or `congruences`.
- `odes` and `recurrences` solve for an unknown function. `numeric_odes` serves when there is no formula.
- `exact_forms` recognises a numeric root as a fraction, or as a fraction of pi.
"""
