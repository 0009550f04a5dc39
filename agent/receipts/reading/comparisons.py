"""Reading which of two groups a sentence says is higher, as in "North is 70.89 lower than South"."""

import re
from typing import NamedTuple

HIGHER = r"higher|more|greater|larger|bigger|longer|above|exceed\w*|outperform\w*|rais\w+|increas\w+|lifts?"
LOWER = r"lowers?|lowered|less|fewer|smaller|shorter|below|trail\w*|reduc\w+|decreas\w+|cuts?"
# "More than 70", "below 0.05" and "the lower bound" compare no groups.
NOT_OF_GROUPS = r"(?! (?:than )?[-−$€£.]*\d| (?:bound|limit|end)\b)"
DIRECTION_PATTERN = re.compile(rf"\b(?:(?P<higher>{HIGHER})|{LOWER})\b{NOT_OF_GROUPS}", re.IGNORECASE)
# The group that follows one of these is the one that the other is measured against.
CONTRAST_PATTERN = re.compile(
    r"\b(?:against|versus|vs|compared|relative to|minus|outperform\w*|trail\w*)\b"
    rf"|\b(?:than|above|below|exceed\w*)\b{NOT_OF_GROUPS}",
    re.IGNORECASE,
)
DENIAL_PATTERN = re.compile(r"(?:\b(?:not|no|never)|n['’]t) (?:\S+ ){0,2}\Z", re.IGNORECASE)
REFERS_BACK_PATTERN = re.compile(r"\W*(?:that|this|it)\b", re.IGNORECASE)


class GroupComparison(NamedTuple):
    subject: str  # the group that is measured against the other
    is_higher: bool


def mentions_of(name: str, text: str) -> list[re.Match[str]]:
    """Where a text names a group or a term."""
    if not name:
        return []
    pattern = re.escape(name).replace("_", "[_ ]")
    flags = re.IGNORECASE if len(name) > 1 else re.NOFLAG  # the group "A" is not the word "a"
    return list(re.finditer(rf"(?<![\w.]){pattern}(?!\w| ?[=<]|\.\d)", text, flags))


def has_direction(sentence: str) -> bool:
    return bool(DIRECTION_PATTERN.search(sentence))


def read_comparison(sentence: str, previous_sentence: str, groups: list[str]) -> GroupComparison | None:
    """None unless it is clear both which of the two groups is meant, and which way it differs."""
    words = list(DIRECTION_PATTERN.finditer(sentence))
    directions = {bool(word["higher"]) for word in words}
    if len(directions) != 1 or any(DENIAL_PATTERN.search(sentence, 0, word.start()) for word in words):
        return None
    names_a_group = any(mentions_of(group, sentence) for group in groups)
    refers_back = not names_a_group and REFERS_BACK_PATTERN.match(sentence)
    subject = subject_of(previous_sentence if refers_back else sentence, groups)
    return GroupComparison(subject, directions.pop()) if subject else None


def subject_of(sentence: str, groups: list[str]) -> str:
    """The group that a sentence measures against the other, or "" if that is not clear."""
    mentions = sorted((each.start(), group) for group in groups for each in mentions_of(group, sentence))
    named = {group for _, group in mentions}
    baselines = set()
    for contrast in CONTRAST_PATTERN.finditer(sentence):
        following = [group for start, group in mentions if start >= contrast.end()]
        # In "86 against 76 for New and Old", the order of the names tells nothing.
        is_list = len(set(following)) > 1 and contrast.start() > 0
        if following and not is_list:
            baselines.add(following[0])
    subjects = set(groups) - baselines if baselines else named
    return subjects.pop() if len(subjects) == 1 else ""
