"""Where an answer's figures and links came from, worked out from the log with no model call."""

from .marking import evidence
from .records import Evidence, Mark, Maths, Page

__all__ = ["Evidence", "Mark", "Maths", "Page", "evidence"]
