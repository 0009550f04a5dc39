"""Writes a conversation's questions and answers as a Word document, with python-docx.

document.py     lays out each question, its answer and its charts; begin reading here
answer.py       writes the paragraphs, lists and tables of one answer, with its warnings and footnotes
text.py         writes text and links so that they stay text, in either direction
styles.py       the empty document and its styles
footnotes.py, lists.py, equations.py    the parts of the format for which python-docx has no functions
"""

from .document import to_docx

__all__ = ["to_docx"]
