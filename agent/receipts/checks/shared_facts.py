"""Finding two claims that rest on one fact, although they are about different things.

Two figures of one sentence, or two items of one list or table, are two things. If the same place in a
document confirms both, one of them was most likely taken from its neighbour.
"""

from collections import defaultdict
from collections.abc import Mapping
from itertools import permutations

from ..reading.answer_text import LIST_ITEM_PATTERN, AnswerText
from ..reading.claims import Claim
from ..reading.facts import Fact
from .findings import Finding
from .naming import naming_of

MAX_SHARING_CLAIMS = 10


def rival_claims(claims: Mapping[int, Claim], support: Mapping[int, Finding], answer: AnswerText) -> set[int]:
    """Where each claim starts that shares its fact with another, and does not name it better."""
    claims_by_fact: defaultdict[Fact, list[Claim]] = defaultdict(list)
    for start, finding in support.items():
        if finding.fact and finding.fact.piece.is_document and not claims[start].is_operand:
            claims_by_fact[finding.fact].append(claims[start])

    doubtful = set()
    for fact, sharing in claims_by_fact.items():
        for ours, theirs in permutations(sharing[:MAX_SHARING_CLAIMS], 2):
            if are_two_things(ours, theirs, answer) and not is_named_better(ours, theirs, fact):
                doubtful.add(ours.figure.start)
    return doubtful


def is_named_better(claim: Claim, other: Claim, fact: Fact) -> bool:
    """The words of a claim's own clause count for more than any that only stand near it."""
    ours, theirs = naming_of(claim, fact), naming_of(other, fact)
    if bool(ours.in_label) != bool(theirs.in_label):
        return bool(ours.in_label)
    return ours.beats(theirs)


def are_two_things(one: Claim, other: Claim, answer: AnswerText) -> bool:
    if one.figure.text != other.figure.text:  # as in "$5.1 billion ($5,070 million)"
        return False
    first, second = sorted([one.figure.start, other.figure.start])
    if answer.sentence_at(first) == answer.sentence_at(second):
        return True
    lines = [answer.text[start:end] for start, end in answer.lines if first < end and start <= second]
    is_one_table = all(line.lstrip().startswith("|") for line in lines)
    is_one_list = all(LIST_ITEM_PATTERN.match(line) for line in lines)
    has_other_subject = one.statement.subject != other.statement.subject
    return len(lines) > 1 and (is_one_table or is_one_list) and has_other_subject
