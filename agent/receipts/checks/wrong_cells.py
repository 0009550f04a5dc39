"""Finding the cell that a claim names, where that cell has another value.

This is the commonest real mistake: the figure was taken from the wrong year or from the wrong row.
"""

from collections.abc import Collection
from itertools import pairwise

from ..reading.claims import PRONOUN_PATTERN, Claim
from ..reading.facts import Fact
from ..reading.statements import YEAR_BEFORE_PATTERN
from ..reading.words import PERIODS
from .index import FactIndex
from .miscopies import MIN_MISCOPY_DIGITS, is_slip_away
from .naming import Naming, is_comparable, is_said_of_something_else, names_other_document, naming_of
from .support import is_about
from .times import is_same_time, may_be_other_name_of_year
from .values import clearly_differs, is_same_kind, size_agreement


def contradicting_cell(
    claim: Claim, index: FactIndex, confirmed: Collection[Fact], in_sentence: Collection[Fact]
) -> Fact | None:
    """`confirmed` has the facts that the answer states rightly, and `in_sentence` those in this sentence."""
    if claim.statement.is_unpaired:
        return None
    # The holders are the facts that do have the claim's figure, whatever they are about.
    holders = [fact for fact in index.with_digits_of(claim.figure) if holds_figure_of(claim, fact)]
    already_stated = in_sentence if claim.statement.stands_alone else confirmed
    fact = cell_of_right_year(claim, holders, index)
    if fact and fact not in already_stated:
        return fact

    named = best_named_cells(claim, index)
    if not named or not all(clearly_differs(claim, each.fact) for each in named):
        return None
    if is_said_of_something_else(claim, named[0], index):
        return None
    # In "Sales were 48 (45) in 2024", the second figure only seems to be about the first one's cell.
    if any(each.fact in already_stated for each in named):
        return None

    if any(is_from_other_company(claim, holder, named[0], index) for holder in holders):
        return named[0].fact
    if any(may_be_meant(claim, holder, named[0]) for holder in holders):
        return None
    # A comparison takes its subject from the figure before it. So it is about the same row as that one.
    is_in_named_row = any(fact.is_in_row_of(named[0].fact) for fact in [*holders, *in_sentence])
    if claim.statement.is_comparison and holders and not is_in_named_row:
        return None
    for naming in named:
        may_be_other_row = has_unknown_name(claim, naming)
        for holder in holders:
            is_row_sure = holder.is_in_row_of(naming.fact) or not may_be_other_row
            if is_row_sure and is_neighbour(claim, holder, naming.fact):
                return naming.fact
    for naming in named:
        if is_slip_away(claim, naming.fact) and (naming.fact not in confirmed or not naming.unexplained):
            return naming.fact
    return named[0].fact if names_only_this_cell(claim, named) and named[0].fact not in confirmed else None


def cell_of_right_year(claim: Claim, holders: list[Fact], index: FactIndex) -> Fact | None:
    """A long figure shows which row it is from. If the claim is about that row, only its year is wrong."""
    if claim.figure.significant_digits < MIN_MISCOPY_DIGITS or not is_year_sure(claim):
        return None
    if any(is_same_time(claim, holder) or may_be_other_name_of_year(claim, holder) for holder in holders):
        return None
    for holder in holders:
        for fact in index.by_piece[holder.piece]:
            is_beside_it = fact.is_in_row_of(holder) and fact.about.column == holder.about.column
            if is_beside_it and clearly_differs(claim, fact) and is_about(claim, fact, index):
                return None if is_said_of_something_else(claim, naming_of(claim, fact), index) else fact
    return None


def best_named_cells(claim: Claim, index: FactIndex) -> list[Naming]:
    """The cells that the claim's words and year point to most, if it has their whole labels."""
    namings = []
    for fact in index.labelled_with(claim.statement.subject | claim.identifiers):
        if fact.piece.source.statistics:
            continue  # a sentence that names a group may well be about its difference from another
        is_alike = fact.about.row_id and claim.figure.percent == fact.is_percentage
        if is_alike and is_comparable(claim, fact) and not names_other_document(claim, fact, index):
            namings.append(naming_of(claim, fact))
    namings.sort(key=lambda naming: naming.score, reverse=True)
    best = [naming for naming in namings if naming.is_whole and not namings[0].beats(naming)]
    return sorted(best, key=lambda naming: naming.fact.piece.label not in claim.cited)


def holds_figure_of(claim: Claim, fact: Fact) -> bool:
    return is_same_kind(claim, fact) and bool(size_agreement(claim, fact))


def is_from_other_company(claim: Claim, holder: Fact, named: Naming, index: FactIndex) -> bool:
    """The claim names one report and its row, and has a long figure from the like row of another report."""
    is_long = claim.figure.significant_digits >= MIN_MISCOPY_DIGITS
    is_like_row = holder.about.row_id and named.in_label & holder.about.label
    return bool(is_long and is_like_row and names_other_document(claim, holder, index))


def may_be_meant(claim: Claim, holder: Fact, named: Naming) -> bool:
    """Whether the claim may be a loose way to name the fact that does hold its figure."""
    own = naming_of(claim, holder)
    if may_be_other_name_of_year(claim, holder) and own.is_adequate:
        return True
    if not is_same_time(claim, holder):
        return own.is_adequate and not is_year_sure(claim)
    # "The loss per share" is not the row "Net loss", but a row under "Net loss per share".
    in_group = holder.about.group & claim.statement.subject
    if in_group > named.in_label and not named.fact.about.group >= in_group:
        return True
    # "Overall sales" may be a row that is called just "Total", in a table of sales.
    is_plain_total = holder.about.label == {"total"} and "total" in claim.statement.subject
    if is_plain_total and "total" not in named.fact.about.label and named.in_label <= own.explained:
        return True
    holders_periods = (holder.about.column & PERIODS) - {"fullyear"}
    if holders_periods - claim.words.keys():  # nothing speaks of its quarter
        return False
    # "Its operating profit" may be that of any row under "Operating profit".
    if PRONOUN_PATTERN.search(claim.statement.clause) and named.in_label <= holder.about.group:
        return True
    if not own.in_label >= named.in_label:
        return own.explained >= named.explained and not (holder.about.row_id and own.absent)
    if not holder.about.row_id or not own.absent:
        return True
    # "Net income" is short for "Net income attributable to the company", but "Total assets" is not short for
    # "Total current assets".
    return holder.about.name.casefold().startswith(named.fact.about.name.casefold())


def is_year_sure(claim: Claim) -> bool:
    """The claim names its year, or its heading or the question does and it speaks of no other time."""
    if claim.statement.years:
        return True
    has_one_year = len(claim.implied_years) == 1 and not claim.may_mean_latest
    return (
        has_one_year
        and not claim.is_about_earlier_time
        and not YEAR_BEFORE_PATTERN.search(claim.statement.sentence)
    )


def has_unknown_name(claim: Claim, naming: Naming) -> bool:
    """In "APLA revenue" or "segment revenue", the other word may be a short name for another row."""
    before_label = {
        word for word, following in pairwise(claim.statement.lead) if following in naming.in_label
    }
    return bool(naming.unexplained & (claim.names | before_label))


def is_neighbour(claim: Claim, holder: Fact, named: Fact) -> bool:
    """Whether the figure stands elsewhere in the named cell's row, or is long and stands in its document."""
    digits = claim.figure.significant_digits
    if holder.is_in_row_of(named):
        return digits > 1 or bool(claim.statement.years)
    if digits >= MIN_MISCOPY_DIGITS:
        return holder.piece.document == named.piece.document and bool(holder.about.row_id)
    is_cited = named.piece.label in claim.cited
    return holder.piece is named.piece and is_cited and size_agreement(claim, holder) == "exact"


def names_only_this_cell(claim: Claim, named: list[Naming]) -> bool:
    """With no sign of where its figure came from, a claim must say nothing but a row and a year."""
    best, statement = named[0], claim.statement
    if best.unexplained or statement.is_hedged or claim.figure.is_lone_digit:
        return False
    if best.fact.about.years:
        return bool(statement.years)
    return (
        len(named) == 1
        and best.fact.about.column <= claim.words.keys()
        and best.fact.piece.label in claim.cited
    )
