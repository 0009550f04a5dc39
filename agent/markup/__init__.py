"""Reads a model's Markdown, with its receipts in place. The page and the Word document draw the same tree.

elements.py         a model's text as a tree of safe elements; begin reading here
markdown.py         the Markdown parser behind that
formulas.py         finds the formulas in a text, and tells them from prices
asterisks.py        tells bold text from products and powers
html_tags.py        reads <br>, <sub> and <sup>
split_marks.py      puts a receipt around a figure that formatting has split
placeholders.py     characters that carry receipts through the parser
"""
