"""Where in a document a finding stands, so that the page can open the document there."""

import re

from ..results.description import Place
from .checks.findings import Finding

CONTEXT_CHARS = 400
BROKEN_FIRST_WORD = re.compile(r"\A\S*\s")
BROKEN_LAST_WORD = re.compile(r"\s\S*\Z")


def place_of(finding: Finding) -> Place | None:
    """The cell or the sentence that a finding rests on, or None if its source is not a document."""
    piece, fact = finding.piece, finding.fact
    if not piece or piece.edited:
        return None
    source = piece.source
    if not source.path or not isinstance(source.text, str):
        return None

    if not fact:  # a quotation or, with nothing found, a reference to the whole page
        text, start = finding.found, source.text.find(finding.found)
    elif fact.about.sentence_start is None:
        text, start = fact.figure.text, fact.figure.start
    else:
        text, start = fact.about.name, fact.about.sentence_start
    place = Place(name=source.name, path=source.path, page=source.page, text=text)
    if start < 0:
        return place
    before, after = source.text[:start], source.text[start + len(text) :]
    return place.model_copy(update={"before": last_words(before), "after": first_words(after)})


def last_words(text: str) -> str:
    if len(text) <= CONTEXT_CHARS:
        return text
    return BROKEN_FIRST_WORD.sub("", text[-CONTEXT_CHARS:])


def first_words(text: str) -> str:
    if len(text) <= CONTEXT_CHARS:
        return text.rstrip()
    return BROKEN_LAST_WORD.sub("", text[:CONTEXT_CHARS]).rstrip()
