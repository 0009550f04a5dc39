"""Phrases that share a baseline become a line."""

import re
from dataclasses import dataclass
from itertools import pairwise

from .figures import CURRENCY_PATTERN, FOOTNOTE_MARK_PATTERN, is_figure
from .geometry import Box, bounding_box
from .phrases import SMALLER_SIZE_RATIO, Phrase, make_phrase

MAX_BASELINE_DIFFERENCE_EMS = 0.35
MAX_RAISED_MARK_EMS = 0.7
MAX_SIGN_GAP_EMS = 1.6
MAX_STRETCHED_SPACE_EMS = 2.5
MAX_SENTENCE_GAP_EMS = 1.3
MIN_PROSE_WORDS = 4
# A bullet, or the number of an item or a footnote: "•", "3.", "(a)", "iv)", "2.1" or "[12]".
LIST_MARK_PATTERN = re.compile(
    r"[^\w\s$€£%#]|o|\(?(\d{1,3}(\.\d+)*|[a-zA-Z]|[ivx]+)[.)]|\d{1,2}(\.\d+)+|\[\d+\]|[⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾]+"
)


@dataclass(slots=True, eq=False)
class TextLine(Box):
    phrases: list[Phrase]
    baseline: float
    size: float

    @property
    def text(self) -> str:
        return "  ".join(phrase.text for phrase in self.phrases)

    @property
    def is_bold(self) -> bool:
        return all(phrase.is_bold for phrase in self.phrases)


def make_line(phrases: list[Phrase]) -> TextLine:
    box = bounding_box(phrases)
    main = max(phrases, key=lambda phrase: phrase.size)
    return TextLine(box.left, box.top, box.right, box.bottom, phrases, main.baseline, main.size)


def group_by_baseline(phrases: list[Phrase]) -> list[TextLine]:
    """Lines from top to bottom, with their phrases as they are."""
    groups: list[list[Phrase]] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.baseline):
        if groups and shares_line(groups[-1], phrase):
            groups[-1].append(phrase)
        else:
            groups.append([phrase])
    return [make_line(sorted(group, key=lambda phrase: phrase.left)) for group in groups]


def shares_line(group: list[Phrase], phrase: Phrase) -> bool:
    first = max(group, key=lambda other: other.size)
    drop = phrase.baseline - first.baseline
    is_raised_mark = len(first.text) <= 4 and first.size < phrase.size * SMALLER_SIZE_RATIO
    limit = MAX_RAISED_MARK_EMS if is_raised_mark else MAX_BASELINE_DIFFERENCE_EMS
    if drop > max(first.size, phrase.size) * limit:
        return False
    return all(phrase.overlap_x(other) < phrase.size for other in group)


def find_lines(phrases: list[Phrase]) -> list[TextLine]:
    """The lines of one region. A line is left with several phrases only where these look like cells."""
    lines = group_by_baseline(phrases)
    for line in lines:
        if len(line.phrases) > 1:
            line.phrases = join_phrases(line.phrases)
    return lines


def join_phrases(phrases: list[Phrase]) -> list[Phrase]:
    if is_justified_prose(phrases):
        return [merge_phrases(phrases)]
    joined = phrases[:1]
    for phrase in phrases[1:]:
        if belong_together(joined[-1], phrase):
            joined[-1] = merge_phrases([joined[-1], phrase])
        else:
            joined.append(phrase)
    first, *others = joined
    if others and LIST_MARK_PATTERN.fullmatch(first.text) and not is_figure(others[0].text):
        is_bullet = len(first.text) == 1
        if len(others) == 1 or is_bullet:
            return [merge_phrases(joined[:2]), *joined[2:]]
    return joined


def merge_phrases(phrases: list[Phrase]) -> Phrase:
    return make_phrase([word for phrase in phrases for word in phrase.words])


def is_justified_prose(phrases: list[Phrase]) -> bool:
    """Whether the gaps are only the spaces of a sentence, all stretched alike to fill the line."""
    words = [word for phrase in phrases for word in phrase.words]
    lowercase_count = sum(word.text[0].islower() for word in words)
    if len(words) < MIN_PROSE_WORDS or lowercase_count < len(words) / 3:
        return False
    gaps = sorted(word.left - previous.right for previous, word in pairwise(words))
    usual_gap = gaps[len(gaps) // 3]
    return gaps[-1] < min(usual_gap * 2.1, phrases[0].size * MAX_STRETCHED_SPACE_EMS)


def belong_together(first: Phrase, second: Phrase) -> bool:
    gap = (second.left - first.right) / first.size
    # Accounts set a currency sign at the far left of its figure's column.
    if CURRENCY_PATTERN.fullmatch(first.text) and is_figure(second.text):
        return True
    if is_figure(first.text) and gap < MAX_SIGN_GAP_EMS:
        is_raised = second.size < first.size * SMALLER_SIZE_RATIO and second.baseline < first.baseline - 1
        return (
            second.text in ("%", ")", ")%", "%)")
            or is_raised
            or bool(FOOTNOTE_MARK_PATTERN.fullmatch(second.text))
        )
    ends_sentence = first.text[-1] in ".?!" and len(first.words) + len(second.words) > MIN_PROSE_WORDS
    return ends_sentence and gap < MAX_SENTENCE_GAP_EMS and second.text[0].isalpha()


def is_prose(line: TextLine) -> bool:
    return len(line.phrases) == 1 and word_count(line.phrases[0]) >= MIN_PROSE_WORDS


def word_count(phrase: Phrase) -> int:
    """Chinese and Japanese have no spaces, so there the width is counted, at three characters to a word."""
    if phrase.text[0] >= "\u3000":
        return int(phrase.width / phrase.size / 3)
    return len(phrase.words)
