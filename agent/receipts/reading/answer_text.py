"""An answer's text, with its lines, sentences, table rows and citations, prepared once for all the checks."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from ...events import Citation
from ...results.citations import CODE, blank_markers
from .numbers import BLANK, uses_decimal_comma
from .statements import hide_non_quantities, sentence_spans
from .tables import TextCell, split_row

CODE_PATTERN = re.compile(CODE)
NUMBER_IN_CODE_PATTERN = re.compile(r"(?:[`~]{3,}\w*\n|`)[-−$€£₹\s]*\d[-+\d.,e%\s]*[`~]+")
LIST_ITEM_PATTERN = re.compile(r"(?P<indent>[ \t]*)(?:[-*+•]|\d+[.)])[ \t]")


class AnswerText:
    """Each form of the text has the same offsets."""

    def __init__(self, text: str, citations: Sequence[Citation], question: str) -> None:
        self.text = text = blank_markers(text)
        self.citations = citations
        self.question = question
        self.prose = CODE_PATTERN.sub(hide_code, text)
        self.quantities = hide_non_quantities(self.prose)
        self.decimal_comma = uses_decimal_comma(self.prose)
        self.lines = [match.span() for match in re.finditer(r"[^\n]*\S[^\n]*", text)]
        self.all_sentences = [span for line in self.lines for span in self.sentences(line)]
        self.sentence_starts = [start for start, _ in self.all_sentences]

    def sentences(self, line: tuple[int, int]) -> list[tuple[int, int]]:
        """The sentences of a line. A row of a table counts as one."""
        return [line] if self.cells(line) else sentence_spans(self.text, *line)

    def sentence_at(self, offset: int) -> tuple[int, int]:
        index = bisect_right(self.sentence_starts, offset) - 1
        return self.all_sentences[index] if index >= 0 else (offset, offset)

    def cells(self, line: tuple[int, int]) -> list[TextCell]:
        """The cells of a line, if it is a row of a Markdown table."""
        text = self.text[slice(*line)]
        return split_row(text.strip(), line[0] + text.find("|")) if text.lstrip().startswith("|") else []

    def labels_for(self, end: int) -> frozenset[int]:
        """The labels cited first after an offset in its line. Failing that, any that the line cites."""
        line_start = self.text.rfind("\n", 0, end) + 1
        line_end = len(self.text) if "\n" not in self.text[end:] else self.text.index("\n", end)
        in_line = [citation for citation in self.citations if line_start <= citation.offset <= line_end]
        later = [citation for citation in in_line if citation.offset >= end]
        nearest = [citation for citation in later if citation.offset == later[0].offset]
        return frozenset(citation.label for citation in nearest or in_line)


def hide_code(code: re.Match[str]) -> str:
    return code[0] if NUMBER_IN_CODE_PATTERN.fullmatch(code[0]) else re.sub(r"[^\n]", BLANK, code[0])
