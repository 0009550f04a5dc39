"""Checks each kind of result by a second method, mostly numerically with mpmath.

A check returns True if it confirms the result, False if it refutes it, and None if it cannot decide.

- `numbers` evaluates a SymPy expression and compares values. Every other module builds on it, and
  `mpmath_functions` is its table of functions and constants.
- `arithmetic` recomputes a calculation from the parsed text.
- `identities` checks rewritten expressions, derivatives, antiderivatives and series.
- `roots`, `inequalities`, `odes` and `matrices` put a solution back into its problem.
- `limits`, `sums` and `integrals` estimate a value, to compare with the exact one. `integrals` finds the
  difficult points of an integrand, and `quadrature` integrates between them.
"""
