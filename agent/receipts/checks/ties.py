"""Noticing that a claim's words fit two figures of a source equally well.

The claim has the value of one, but may have been meant to have the other's. So it is not confirmed.
"""

from ..reading.claims import Claim
from ..reading.facts import Fact
from ..reading.statements import find_quantities
from ..reading.words import OPTIONAL_WORDS
from .index import FactIndex
from .naming import is_comparable, naming_of
from .values import is_same_sign, size_agreement

MAX_RIVALS = 300
MAX_SIZE_RATIO = 10  # a writer seldom takes a figure for one that is so much larger or smaller


def equally_named_fact(claim: Claim, fact: Fact, index: FactIndex) -> Fact | None:
    """A fact with another value, which nothing around the claim tells from the one that it agrees with."""
    if fact.is_direct or claim.is_operand:
        return None
    for other in possible_rivals(claim, fact, index):
        if not looks_alike(fact, other) or size_agreement(claim, other):
            continue
        if not is_comparable(claim, other) or not is_same_sign(claim, other):
            continue
        if words_point_to(claim, fact, other) or is_usual_reading(claim, fact, other):
            continue
        if not are_stated_in_order(claim, fact, other):
            return other
    return None


def possible_rivals(claim: Claim, fact: Fact, index: FactIndex) -> list[Fact]:
    """All of the fact's piece or, in a long table, the rows that share a word of its label."""
    if len(index.by_piece[fact.piece]) <= MAX_RIVALS:
        return index.by_piece[fact.piece]
    words = naming_of(claim, fact).in_label & (fact.about.identifiers or fact.about.label)
    lists = [index.by_piece[fact.piece], *(index.by_word[word] for word in sorted(words))]
    return [other for other in min(lists, key=len) if other.piece is fact.piece][:MAX_RIVALS]


def looks_alike(one: Fact, other: Fact) -> bool:
    """Whether a writer could take one for the other."""
    if one.is_percentage != other.is_percentage or one.about.is_cell != other.about.is_cell:
        return False
    if one.about.cell and other.about.cell and one.about.cell.column != other.about.cell.column:
        return False  # the model named a query's columns itself, and knows which is which
    smaller, larger = sorted([abs(one.figure.size), abs(other.figure.size)])
    if larger > smaller * MAX_SIZE_RATIO:
        return False
    # A table has its currency sign and its unit only in some of its cells.
    is_same_form = (one.figure.currency, one.figure.unit) == (other.figure.currency, other.figure.unit)
    return one.about.is_cell or is_same_form


def words_point_to(claim: Claim, fact: Fact, other: Fact) -> bool:
    """Whether any word around the claim speaks for `fact`, and not for `other`."""
    ours, theirs = naming_of(claim, fact), naming_of(claim, other)
    if ours.beats(theirs):
        return True
    if theirs.in_label - ours.explained:  # some words point to each
        return False
    if ours.in_label - theirs.in_label:
        return True
    return bool((all_words(fact) - all_words(other)) & (claim.words.keys() | claim.identifiers))


def all_words(fact: Fact) -> frozenset[str]:
    about = fact.about
    return about.label | about.column | about.context | about.identifiers | {about.initials}


def is_usual_reading(claim: Claim, fact: Fact, other: Fact) -> bool:
    """Whether a reader would take the claim to mean `fact`, although its words fit both."""
    return likelihood(claim, fact, other) > likelihood(claim, other, fact)


def likelihood(claim: Claim, fact: Fact, other: Fact) -> tuple[bool, bool, int]:
    """A key that is larger for the one of two facts that a reader would assume."""
    about = fact.about
    is_same_measure = bool(about.is_change) == claim.statement.is_change
    # "Sales were 48" means the latest sales, and "up from 45" means those before.
    age = about.age
    if age is None and about.years and other.about.years:
        age = 1 if max(about.years) < max(other.about.years) else 0
    if age is None and about.is_in_unknown_column and fact.is_in_row_of(other):
        age = 1 if fact.order > other.order else 0  # a statement's first column is its latest
    is_same_age = age in (None, 1 if claim.is_about_earlier_time else 0)
    # "Sales grew 8%" means the plain change, and not the one "excluding currency effects".
    words = (about.label | about.column) - OPTIONAL_WORDS
    unsaid = [word for word in words if claim.words.get(word, "far") == "far"]
    return is_same_measure, is_same_age, -len(unsaid)


def are_stated_in_order(claim: Claim, fact: Fact, other: Fact) -> bool:
    """Whether the claim's sentence gives both figures of one sentence of the source, in the same order."""
    if fact.about.is_cell or fact.about.name != other.about.name:
        return False
    first, second = sorted([fact, other], key=lambda each: each.order)
    sizes = [figure.size for figure in find_quantities(claim.statement.sentence, False)]
    if first.figure.size not in sizes or second.figure.size not in sizes:
        return False
    return sizes.index(first.figure.size) < sizes.index(second.figure.size)
