"""Phrases that share a baseline become a line."""

import re
from dataclasses import dataclass
from itertools import pairwise

from .figures import CLOSING_SIGNS, CURRENCY_PATTERN, is_amount, is_figure
from .geometry import Box, bounding_box
from .phrases import MAX_WORD_GAP_EMS, SMALLER_SIZE_RATIO, Phrase, make_phrase

MAX_BASELINE_DIFFERENCE_EMS = 0.35
MAX_RAISED_MARK_EMS = 0.7

MAX_MARK_GAP_EMS = 1.6
MAX_MARK_CHARS = 7
MIN_STRETCHED_SPACE_EMS = 0.4
MAX_STRETCHED_SPACE_EMS = 2.5
MAX_SPACE_RATIO = 2.1  # the space after a sentence is stretched more
MAX_SENTENCE_GAP_EMS = 1.3
MIN_PROSE_WORDS = 4
NEARBY_LINES = 3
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
        """The phrases, with two spaces for each gap that is wider than a space."""
        text = self.phrases[0].text
        for previous, phrase in pairwise(self.phrases):
            text += ("  " if is_wide_gap(previous, phrase) else " ") + phrase.text
        return text

    @property
    def is_bold(self) -> bool:
        return all(phrase.is_bold for phrase in self.phrases)


def is_wide_gap(first: Phrase, second: Phrase) -> bool:
    return second.left - first.right > first.size * MAX_WORD_GAP_EMS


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
    for index, line in enumerate(lines):
        if len(line.phrases) > 1:
            nearby = lines[max(index - NEARBY_LINES, 0) : index + NEARBY_LINES + 1]
            line.phrases = close_narrow_gaps(line.phrases, [other for other in nearby if other is not line])
    return lines


def close_narrow_gaps(phrases: list[Phrase], nearby: list[TextLine]) -> list[Phrase]:
    """Join phrases that are only a space apart, unless a line nearby has a gap at the same place."""
    joined = phrases[:1]
    for phrase in phrases[1:]:
        previous = joined[-1]
        is_value = is_figure(phrase.text) and is_figure(previous.text)
        is_field = phrase.words[0].is_field or previous.words[0].is_field
        if is_value or is_field or is_wide_gap(previous, phrase) or has_gap_at(previous, phrase, nearby):
            joined.append(phrase)
        else:
            joined[-1] = merge_phrases([previous, phrase])
    return joined


def has_gap_at(first: Phrase, second: Phrase, lines: list[TextLine]) -> bool:
    for line in lines:
        for before, after in pairwise(line.phrases):
            if before.right < second.left + 1 and first.right < after.left + 1:
                return True
    return False


def join_phrases(phrases: list[Phrase]) -> list[Phrase]:
    if is_justified_prose(phrases):
        return [merge_phrases(phrases)]
    phrases = attach_dollar_signs(phrases)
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
    if all(is_amount(phrase.text) for phrase in phrases[-2:]):
        return False
    gaps = sorted(word.left - previous.right for previous, word in pairwise(words))
    usual_gap = gaps[len(gaps) // 3]
    size = phrases[0].size
    is_even = gaps[-1] < min(usual_gap * MAX_SPACE_RATIO, size * MAX_STRETCHED_SPACE_EMS)
    return is_even and usual_gap > size * MIN_STRETCHED_SPACE_EMS


def belong_together(first: Phrase, second: Phrase) -> bool:
    gap = (second.left - first.right) / first.size
    # Accounts set a currency sign at the far left of its figure's column.
    if CURRENCY_PATTERN.fullmatch(first.text) and is_figure(second.text):
        return True
    if is_amount(first.text) and second.text in CLOSING_SIGNS:
        return True
    is_raised = second.size < first.size * SMALLER_SIZE_RATIO and second.baseline < first.baseline - 1
    if is_raised and len(second.text) <= MAX_MARK_CHARS:
        return gap < MAX_MARK_GAP_EMS
    ends_sentence = first.text[-1] in ".?!" and len(first.words) + len(second.words) > MIN_PROSE_WORDS
    return ends_sentence and gap < MAX_SENTENCE_GAP_EMS and second.text[0].isalpha()


def attach_dollar_signs(phrases: list[Phrase]) -> list[Phrase]:
    """Give each lone "$" to the text before it, if the line ends as "12 $" and "Price in $" do."""
    if phrases[-1].text != "$":
        return phrases
    joined = phrases[:1]
    for phrase in phrases[1:]:
        if phrase.text == "$" and not is_wide_gap(joined[-1], phrase):
            joined[-1] = merge_phrases([joined[-1], phrase])
        else:
            joined.append(phrase)
    return joined


def word_count(phrase: Phrase) -> int:
    """Chinese and Japanese have no spaces, so there the width is counted, at three characters to a word."""
    if phrase.text[0] >= "\u3000":
        return int(phrase.width / phrase.size / 3)
    return len(phrase.words)
