"""Reading the evidence and the answer into the things that the checks compare.

- `pieces.py` lists the evidence that the model saw, and `piece_facts.py` finds each figure in it, with
  `prose_facts.py`, `table_facts.py` and `result_facts.py`. `facts.py` defines what they find.
- `answer_text.py` prepares the answer, and `claims.py` finds each figure in it. `formulas.py`,
  `quotations.py` and `page_references.py` find the other kinds of claim.
- `equations.py` and `totals.py` find the arithmetic that the answer writes out, which `sum_tokens.py` and
  `expressions.py` parse.
- `numbers.py` and `units.py` read a figure. `statements.py` and `tables.py` work out what it is about, in a
  sentence and in a table, and `words.py` reduces that to words that can be compared.
"""
