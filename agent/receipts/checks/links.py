"""Checking each link in an answer against the links that the model saw."""

from difflib import get_close_matches

from ...results.links import address, links, site
from ..reading.answer_text import AnswerText
from ..reading.pieces import Piece
from .findings import UNSOURCED, AnswerSpan, Finding, Findings

MAX_PATH_CHARS = 300
MIN_LIKENESS = 0.85


def check_links(answer: AnswerText, pieces: list[Piece]) -> Findings:
    written = list(links(answer.prose))
    if not written:
        return {}
    known: dict[str, tuple[str, Piece]] = {}
    # A later entry replaces an earlier one, so a page that was opened is preferred to a mention of it.
    for piece in sorted(pieces, key=lambda piece: bool(piece.source.link) and not piece.source.snippet):
        known |= {address(link.text): (link.text, piece) for link in links(piece.text)}
    return {AnswerSpan(link.start, link.end, "link"): check_link(link.text, known) for link in written}


def check_link(link: str, known: dict[str, tuple[str, Piece]]) -> Finding:
    if address(link) in known:
        text, piece = known[address(link)]
        return Finding("matched", piece, found=text)
    on_same_site = {
        path_of(text): (text, piece) for text, piece in known.values() if site(text) == site(link)
    }
    for path in get_close_matches(path_of(link), on_same_site, n=1, cutoff=MIN_LIKENESS):
        text, piece = on_same_site[path]
        return Finding("near_miss", piece, found=text)
    return UNSOURCED


def path_of(link: str) -> str:
    _, _, path = address(link).partition("/")
    return path[:MAX_PATH_CHARS]
