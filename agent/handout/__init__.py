"""Answers in a form to hand on to someone who does not have glassloop, with their sources as footnotes.

- `turns.py` chooses what is handed on: each question, its final answer, and what goes with that.
- `annotations.py` turns a review's verdict into a warning and a footnote, for both formats.
- `markdown.py` writes one answer for the clipboard, and `word/` writes a conversation as a Word document.
"""
