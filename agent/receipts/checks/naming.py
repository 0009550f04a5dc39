"""Whether a claim and a fact are about the same thing: the same row and the same column.

A claim's words seldom repeat a label exactly. So each fact gets a score for how well the words around the
claim point to it, and the facts of a document compete. "Total assets were 25,202" points to "Total current
assets", but it points more to "Total assets".
"""

import re
from dataclasses import dataclass
from itertools import pairwise

from ..reading.claims import Claim, Nearness
from ..reading.facts import Fact
from ..reading.pieces import Piece
from ..reading.words import OPTIONAL_WORDS, PERIODS, WORKED_OUT_WORDS, named_things, words_in
from .index import FactIndex
from .times import is_same_time
from .values import is_same_kind, is_same_measure

Words = frozenset[str]
Points = dict[Nearness, float]
# What each of a fact's words adds to its score, by how near to the claim it stands. A label's word that the
# claim's own clause lacks counts against it, so that "Total current assets" loses to "Total assets".
LABEL_POINTS: Points = {"own": 4, "heading": 1, "earlier": -0.25, "far": -0.75}
COLUMN_POINTS: Points = {"own": 4, "heading": 1, "earlier": 0, "far": 0}
PERIOD_POINTS: Points = {"own": 4, "heading": 1, "earlier": 0.5, "far": 0.5}  # a quarter holds for longer
CONTEXT_POINTS: Points = {"own": 2.5, "heading": 1, "earlier": 0.5, "far": 0.25}
# A subheading's words count as context too. These points tell two rows of one label apart, when a long
# caption has the words of both their subheadings.
GROUP_POINTS: Points = {"own": 0.75, "heading": 0.25, "earlier": 0.1, "far": 0}
CLAUSE_POINTS: Points = {"own": 4, "heading": 1.5, "earlier": 1, "far": 0.5}  # for a figure in prose
FIRST_MISSING_WORD, FURTHER_MISSING_WORD = -1.5, -0.5
WHOLE_LABEL_NEARBY = 4  # as the row "Europe" is in "Europe grew, and its sales were 168"
MISSING_COLUMN_WORD = -1
MISSING_CLAUSE_WORD, MAX_MISSING_CLAUSE_WORDS = -0.5, 2
MIN_LEAD = 0.4  # a smaller difference between two scores is a tie
# The sentence supposes, denies or adjusts something, so its figure need not be the source's.
NOT_A_COPY_PATTERN = re.compile(
    r"""\b(?: if | would | could | not | never | wrong\w* | incorrect\w* | assum\w+ | suppos\w+ | instead
        | rather | expect\w* | forecast\w* | project(?:ed|ion) | target | plus | minus
        | (?:with|after)\ (?:an?|the|your)\ \W?\d+ | after\ \w+ing )\b | n['’]t
    | \d[\w*%]*(?:\ \w+illion\**)?\ (?:over|under|above|below|short|ahead|behind)\b  # "$5 over budget"
    """,
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Naming:
    """How a claim's words line up with one fact's."""

    fact: Fact
    score: float
    in_label: Words  # the words of the claim's own clause that are in the fact's label
    explained: Words  # those that are in its label, heading, caption or document's name
    unexplained: Words  # that clause's other words
    missing: Words  # the label's words that the clause lacks
    absent: Words  # those of them that are nowhere around the claim

    @property
    def is_whole(self) -> bool:
        """The clause has all of the label, or the row is a plain total and the clause names its table."""
        if self.missing:
            return False
        return bool(self.in_label) or (bool(self.explained) and not self.unexplained)

    @property
    def is_adequate(self) -> bool:
        """The two have more words in common than one of them has to itself."""
        mentioned = self.in_label | (self.missing - self.absent)
        if not mentioned:
            return self.is_whole
        return len(mentioned) > len(self.absent) or len(self.explained) > len(self.unexplained)

    def beats(self, other: "Naming") -> bool:
        return self.score > other.score + MIN_LEAD


def naming_of(claim: Claim, fact: Fact) -> Naming:
    about = fact.about
    subject = claim.statement.subject - OPTIONAL_WORDS
    label = about.label - OPTIONAL_WORDS
    if about.initials in subject and about.initials in claim.names:
        label = frozenset([about.initials])
    document = words_naming_document(subject | label, fact.piece)
    if label - document:  # otherwise the file is named after this very row
        label -= document
    identifiers = about.identifiers & claim.identifiers
    explained = (subject & (label | about.column | about.context | document)) | identifiers
    missing = label - subject
    if not identifiers:
        missing |= about.identifiers
    absent = frozenset(word for word in missing if word not in claim.words)

    score = points(claim, about.context - label - about.column - document, CONTEXT_POINTS)
    if about.is_cell:
        score += points(claim, label, LABEL_POINTS) + LABEL_POINTS["own"] * len(identifiers)
        if absent or not label:
            score += FIRST_MISSING_WORD + FURTHER_MISSING_WORD * max(len(absent) - 1, 0)
        if is_label_just_before(claim, label):
            score += WHOLE_LABEL_NEARBY
        score += points(claim, about.group - label, GROUP_POINTS)
        score += points(claim, about.column - label - PERIODS, COLUMN_POINTS)
        score += points(claim, about.column & PERIODS, PERIOD_POINTS)
        score += MISSING_COLUMN_WORD * len(about.column - OPTIONAL_WORDS - claim.words.keys())
        if not label and "total" in claim.statement.subject:
            score += LABEL_POINTS["own"]
    else:
        score += points(claim, label, CLAUSE_POINTS)
        score += MISSING_CLAUSE_WORD * min(len(absent), MAX_MISSING_CLAUSE_WORDS)
    return Naming(
        fact=fact,
        score=score,
        in_label=(subject & label) | identifiers,
        explained=explained,
        unexplained=subject - explained - PERIODS - claim.owners,
        missing=missing,
        absent=absent,
    )


def is_label_just_before(claim: Claim, label: Words) -> bool:
    return bool(label) and all(claim.words.get(word) in ("heading", "earlier") for word in label)


def points(claim: Claim, words: Words, by_nearness: Points) -> float:
    return sum(by_nearness[claim.words[word]] for word in words - OPTIONAL_WORDS if word in claim.words)


def words_naming_document(words: Words, piece: Piece) -> Words:
    """Such as "general" and "mill" for GENERALMILLS_2022.pdf. They do not tell one row from another."""
    return frozenset(word for word in words if len(word) > 2 and word in piece.file_stem)


def is_comparable(claim: Claim, fact: Fact) -> bool:
    """Whether the claim could be about the fact, leaving aside their values and labels."""
    if claim.statistic and fact.piece.source.statistics and not claim.is_operand:
        return False  # statistics.py has compared the two, by their symbols
    return is_same_kind(claim, fact) and is_same_time(claim, fact) and is_same_measure(claim, fact)


def has_other_qualifier(claim: Claim, naming: Naming, index: FactIndex) -> bool:
    """Operating income and average income are not the row "Income", although they name all of it."""
    for word, following in pairwise(claim.statement.lead):
        is_qualifier = word in naming.unexplained and (word in index.row_words or word in WORKED_OUT_WORDS)
        if is_qualifier and following in naming.in_label:
            return True
    return False


def is_said_of_something_else(claim: Claim, naming: Naming, index: FactIndex) -> bool:
    """Whether the claim is about an average, a quarter or a supposition, and not about the fact itself."""
    other_periods = (claim.statement.subject - naming.explained) & {"quarter", "halfyear", "ninemonth"}
    suppositions = {word.casefold() for word in NOT_A_COPY_PATTERN.findall(claim.statement.sentence)}
    return (
        bool(naming.unexplained & WORKED_OUT_WORDS or other_periods)
        or has_other_qualifier(claim, naming, index)
        or any(word not in naming.fact.about.name.casefold() for word in suppositions)
    )


def names_other_of_its_kind(claim: Claim, fact: Fact) -> bool:
    """The Swansea branch is not the Truro branch, and Pinewood's liability may not be the Customer's."""
    around = f"› {fact.piece.source.title} › {fact.about.name}"
    known = words_in(around) | fact.about.context | words_naming_document(claim.names, fact.piece)
    their_things = {thing for name, thing in named_things(around) if name not in claim.words}
    return any(
        name not in known and thing in their_things for name, thing in named_things(claim.statement.clause)
    )


def names_other_document(claim: Claim, fact: Fact, index: FactIndex) -> bool:
    """In a comparison of two companies, one's figure must not come from the other's report."""
    if fact.piece.source.link:
        return names_other_web_page(claim, fact.piece, index)
    if not fact.piece.source.path or words_naming_document(claim.names, fact.piece):
        return False
    names = claim.names - fact.about.label - fact.about.context
    return any(words_naming_document(names, piece) for piece in index.pieces)


def names_other_web_page(claim: Claim, piece: Piece, index: FactIndex) -> bool:
    """Whether the claim names what another page is about, and this page never mentions that."""
    names = claim.names & index.names_in_titles
    return bool(names) and names.isdisjoint(piece.words)
