"""Turns a log into the JSON that the scripts in static/ draw. The live page and the exported page share it.

present.py          events as the browser gets them; begin reading here
drafts.py           a reply that is still being streamed
redaction.py        hides private data from the readers of a share link
link_fields.py      the list of the fields that such a link may show
prices.py           what a reply cost
export.py           a conversation as one HTML file
assets.py           the scripts, styles and fonts
"""
