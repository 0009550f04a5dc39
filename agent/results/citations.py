"""Taking the labels that the model cites, such as [^3], out of its text, and putting them back.

A reply is stored as plain text and a list of citations. So nothing that shows a reply has to remove them.
"""

import re

from ..events import Citation, Reply

CODE = r"(?P<fence>`{3,}|~{3,})(?s:.*?)(?:(?P=fence)|\Z)|`[^`\n]+`"
# [^3], or several at once: [^3, ^4]. Labels begin at 1, so the [^0-9] of a regular expression is only text.
LABELS = r"\[\^[1-9]\d{0,8}(?:[ ]?[,;–-][ ]?\^?\d{1,9})*\]"
CODE_OR_MARKER = re.compile(
    rf"""{CODE}
    | ^[ \t]*(?P<footnote>{LABELS}):[ \t]*      # a footnote's definition, whose text is kept
    | (?:[ \t]+(?=(?:{LABELS})+(?!\w)))?        # the space before a marker, unless a word follows it
      (?P<marker>{LABELS})
    """,
    re.VERBOSE | re.MULTILINE,
)
# While a reply streams, its last characters may turn out to be a marker.
UNFINISHED_MARKER = re.compile(r"(?:[ \t]*\[(?:\^[\d,;^ –-]{0,40})?|[ \t]+)\Z")


def split_citations(text: str) -> tuple[str, tuple[Citation, ...]]:
    """A text without its markers, and where each was. A marker in code is only text."""
    plain = ""
    citations = []
    position = 0
    for match in CODE_OR_MARKER.finditer(text):
        if not match["marker"] and not match["footnote"]:
            continue
        plain += text[position : match.start()]
        position = match.end()
        for number in re.findall(r"\d+", match["marker"] or ""):
            citations.append(Citation(offset=len(plain), label=int(number)))
    return plain + text[position:], tuple(citations)


def citations_in_place(text: str) -> tuple[Citation, ...]:
    """The citations of a text that still has its markers, as a reply that a program made itself may have."""
    citations = []
    for match in CODE_OR_MARKER.finditer(text):
        for number in re.findall(r"\d+", match["marker"] or ""):
            citations.append(Citation(offset=match.start(), label=int(number)))
    return tuple(citations)


def blank_markers(text: str) -> str:
    """Such a text with spaces in place of its markers."""
    return CODE_OR_MARKER.sub(lambda match: " " * len(match[0]) if match["marker"] else match[0], text)


def without_markers(reply: Reply) -> Reply:
    text, citations = split_citations(reply.text)
    return reply.model_copy(update={"text": text, "citations": reply.citations + citations})


def draft_without_markers(text: str) -> str:
    plain, _ = split_citations(UNFINISHED_MARKER.sub("", text))
    return plain


def with_markers(reply: Reply) -> Reply:
    """The reply as the model wrote it. Shown its earlier answers without markers, it would stop citing."""
    text = reply.text
    for citation in reversed(reply.citations):
        text = f"{text[: citation.offset]}[^{citation.label}]{text[citation.offset :]}"
    return reply.model_copy(update={"text": text, "citations": ()})
