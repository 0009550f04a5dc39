"""Reading a PDF into a document, drawing its pages, and finding where words stand on them."""

from .reader import boxes, opened, page_text, read, rendered, spelling

__all__ = ["boxes", "opened", "page_text", "read", "rendered", "spelling"]
