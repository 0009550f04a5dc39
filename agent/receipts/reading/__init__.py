"""Reading the evidence and the answer into the things that the checks compare.

- `pieces.py` lists the evidence that the model saw, and `facts.py` finds each figure in it.
- `answer_text.py` prepares the answer, and `claims.py` finds each figure in it. `formulas.py`,
  `quotations.py` and `page_references.py` find the other kinds of claim.
- `equations.py` and `totals.py` find the arithmetic that the answer writes out, which `sum_tokens.py` and
  `expressions.py` parse.
- `numbers.py` reads a figure. `statements.py` and `tables.py` work out what a figure is about, in a sentence
  and in a table, and `words.py` reduces that to words that can be compared.
"""
