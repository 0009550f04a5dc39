"""Where an answer's figures and links came from, worked out from the log with no model call."""

from ..verdicts import Evidence, Mark, Maths, Page
from .marking import evidence, objections, page_images, review

__all__ = ["Evidence", "Mark", "Maths", "Page", "evidence", "objections", "page_images", "review"]
