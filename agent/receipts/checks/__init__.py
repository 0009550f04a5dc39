"""The checks. Each takes claims and evidence, and gives a `Finding` for each claim that it can judge.

- `figures.py` decides each figure's verdict. It asks `support.py` whether a fact confirms the figure,
  `sums.py` whether the answer's own arithmetic does, and `wrong_cells.py` and `miscopies.py` whether a fact
  contradicts it. `operands.py` finds the wrong operand of a sum, and `repeats.py` a result that is repeated.
- Those rest on three comparisons of a claim with a fact. `values.py` asks whether they are the same quantity,
  `times.py` whether they are of the same year, and `naming.py` whether they are about the same thing.
  `index.py` finds the facts that are worth comparing.
- `formulas.py`, `quotations.py`, `pages.py` and `links.py` check the other kinds of claim.
- `calculations.py` reports on the calculations that tools made for the answer.
"""
