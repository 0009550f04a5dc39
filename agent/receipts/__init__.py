"""Where an answer's figures, formulas, quotations and links came from, worked out with no model call."""

from ..results.verdicts import Evidence, Mark, Maths, Page
from .marking import evidence, page_images, review
from .wording import objections

__all__ = ["Evidence", "Mark", "Maths", "Page", "evidence", "objections", "page_images", "review"]
