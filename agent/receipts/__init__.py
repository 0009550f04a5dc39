"""Receipts: checking an answer against the evidence that the model saw, with no call to a model.

The model says where a claim comes from by citing a label such as [^3], and the check confirms it there. A
claim is green only if the evidence supports it, and red only if the evidence contradicts it.

- `review.py` runs the passes in order, and is the place to start.
- `reading/` turns the log into pieces of evidence and their facts, and the answer into claims.
- `checks/` has one module for each kind of claim: figures, sums, formulas, quotations, pages and links.
- `wording.py` puts a finding into words, and `places.py` says where in a document it stands.
"""

from ..results.verdicts import Evidence, Mark, Maths, Page
from .review import evidence, review
from .wording import objections

__all__ = ["Evidence", "Mark", "Maths", "Page", "evidence", "objections", "review"]
