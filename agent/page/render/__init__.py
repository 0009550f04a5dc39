"""Turns a log into the JSON that the scripts in static/ draw. The live page and the exported page share it.

present.py          events as the browser gets them; begin reading here
markup.py           a model's text as a tree of safe elements, with its receipts in place
markdown.py         the Markdown parser behind that
formulas.py         finds the formulas in a text, and tells them from prices
placeholders.py     characters that carry receipts through the parser
drafts.py           a reply that is still being streamed
redaction.py        hides private data from the readers of a share link
link_fields.py      the list of the fields that such a link may show
prices.py           what a reply cost
export.py           a conversation as one HTML file
assets.py           the scripts, styles and fonts
"""
