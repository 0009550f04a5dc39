"""An answer as Markdown to paste elsewhere: the model's own text, with warnings and footnotes added."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from ..events import Reply
from ..markup.elements import link_urls
from ..markup.formulas import match_formula
from ..results.links import LINK, TRAILING_PUNCTUATION
from ..results.verdicts import Evidence, Mark
from .annotations import annotate
from .turns import warnings_about

# The parts of a text that a footnote's reference would break, or in which it would not be read as one.
SYNTAX_PATTERN = re.compile(
    rf"""
      (?P<fence> ^ [ \t>]* (?P<ticks> ```++ | ~~~++ ) [^`\n]* $
                 (?s: .*? )
                 (?: \n [ \t>]* (?P=ticks) [`~]* | \Z ) )
    | (?P<code> (?<!`) (?P<quotes> `+ ) [^`\n] .{{0,1000}}? (?P=quotes) )
    | (?P<link> !? \[ [^\[\]\n]* \] \( (?: [^()\n] | \( [^()\n]* \) )* \) | < https?:// [^<>\s]* > )
    | (?P<url> {LINK.pattern} )
    | (?P<html> (?! <br[ ]?/?> | </?su[bp]> ) < [/!?]? [A-Za-z] [^<>]* > )
    | (?P<formula> \$ | \\\( | \\\[ | \\begin )
    | \\ .
    """,
    re.VERBOSE | re.MULTILINE,
)
# What closes a quotation or an emphasis, but not the * of 2*3.
CLOSING_PATTERN = re.compile(r"""["”’»」]? (?: \*{1,3} (?![0-9A-Za-z(*]) )?""", re.VERBOSE)
INDENT_PATTERN = re.compile(r"[ \t>]*")
# An underscore inside a word, as in a file's name, means nothing in Markdown.
SPECIAL_CHARACTER_PATTERN = re.compile(r"[\\`*\[\]<>~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")


class SyntaxSpan(NamedTuple):
    kind: str  # a group's name in SYNTAX_PATTERN
    start: int
    end: int
    is_block: bool = False  # its last line must hold nothing else


class Edit(NamedTuple):
    """Replaces `text[start:end]`, which is empty for an insertion."""

    start: int
    end: int
    text: str


class ReferencePlace(NamedTuple):
    position: int
    line_break: str = ""  # with its indentation, if the references need a line of their own


def to_markdown(answer: Reply, evidence: Evidence) -> str:
    text = answer.text
    spans = list(find_syntax(text))
    footnotes = MarkdownFootnotes(text)
    edits = []
    for place, marks in group_by_place(text, evidence.marks, spans).items():
        if references := footnotes.references_for(marks):
            # Right before a bracket, [^1] would be read as the text of a link.
            gap = " " if text.startswith(("(", "["), place.position) else ""
            edits.append(Edit(place.position, place.position, place.line_break + references + gap))
    for span in spans:
        edits += portable_syntax(span, text[span.start : span.end])

    sources = [f"- {escape(f'{page.title} {page.link}')}" for page in evidence.pages]
    sections = [
        apply_edits(text, edits).rstrip(),
        " ".join(warnings_about(answer)),
        "\n".join(["Sources:", "", *sources]) if sources else "",
        escape(evidence.coverage),
        footnotes.definitions(),
    ]
    return "\n\n".join(section for section in sections if section)


class MarkdownFootnotes:
    """Numbers the footnotes of one answer. Figures with the same source share a number."""

    def __init__(self, answer: str) -> None:
        self._free_numbers = (number for number in count(1) if f"[^{number}]" not in answer)
        self._numbers: dict[str, int] = {}  # by the footnote's text

    def references_for(self, marks: Sequence[Mark]) -> str:
        """What follows the marked text, such as "[^1]" or " (wrong)[^2]"."""
        references = ""
        for warning, footnote, _ in annotate(marks):
            if warning:
                references += f" ({escape(warning)})"
            if footnote:
                if footnote not in self._numbers:
                    self._numbers[footnote] = next(self._free_numbers)
                references += f"[^{self._numbers[footnote]}]"
        return references

    def definitions(self) -> str:
        return "\n".join(f"[^{number}]: {escape(footnote)}" for footnote, number in self._numbers.items())


def find_syntax(text: str) -> Iterator[SyntaxSpan]:
    position = 0
    while match := SYNTAX_PATTERN.search(text, position):
        start, position = match.span()
        if match.lastgroup == "formula":
            if formula := match_formula(text, start, len(text)):
                position = formula.end
                ends_its_line = text[position : position + 1] in ("\n", "")
                yield SyntaxSpan("formula", start, position, formula.is_display and ends_its_line)
        elif match.lastgroup == "url":
            yield SyntaxSpan("url", start, start + len(match[0].rstrip(TRAILING_PUNCTUATION)))
        elif match.lastgroup:
            yield SyntaxSpan(match.lastgroup, start, position, is_block=match.lastgroup == "fence")


def portable_syntax(span: SyntaxSpan, source: str) -> list[Edit]:
    """The edits that make other programs show a span as the page does."""
    if span.kind == "html" or source.startswith("!["):  # HTML stays text, and a picture is only linked to
        return [Edit(span.start, span.start, "\\")]
    if source.startswith("\\("):  # few programs know these delimiters
        return [Edit(span.start, span.end, f"${source[2:-2].strip()}$")]
    if source.startswith("\\["):
        return [Edit(span.start, span.end, f"$${source[2:-2]}$$")]
    return []


def group_by_place(
    text: str, marks: Sequence[Mark], spans: list[SyntaxSpan]
) -> dict[ReferencePlace, list[Mark]]:
    """The marks by where their references go: right after each, or after the span that it is in."""
    groups: dict[ReferencePlace, list[Mark]] = {}
    remaining_spans = (span for span in spans if span.kind != "html")
    span = next(remaining_spans, None)
    for mark in marks:
        while span and span.end < mark.end:
            span = next(remaining_spans, None)
        is_inside = span is not None and span.start < mark.end
        end = span.end if span and is_inside else mark.end
        if span and is_inside and span.is_block:
            last_line_start = text.rfind("\n", 0, end) + 1
            place = ReferencePlace(end, "\n" + text_matched_at(INDENT_PATTERN, text, last_line_start))
        else:
            place = ReferencePlace(end + len(text_matched_at(CLOSING_PATTERN, text, end)))
        groups.setdefault(place, []).append(mark)
    return groups


def text_matched_at(pattern: re.Pattern[str], text: str, position: int) -> str:
    match = pattern.match(text, position)
    return match[0] if match else ""


def apply_edits(text: str, edits: list[Edit]) -> str:
    pieces = []
    position = 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join(pieces) + text[position:]


def escape(text: str) -> str:
    """Text from a source, on one line, with nothing in it that Markdown would act on but its links."""
    pieces = []
    for node in link_urls(" ".join(text.split())):
        if isinstance(node, str):
            pieces.append(SPECIAL_CHARACTER_PATTERN.sub(r"\\\g<0>", node))
        else:
            _, attributes, _ = node
            pieces.append(f"<{attributes['href']}>")
    return "".join(pieces)
