"""Finding the fact that confirms a claim. This is the only way for a figure to become `matched`."""

from ..reading.claims import Claim
from ..reading.facts import PERCENT_WORD_PATTERN, Fact
from ..reading.words import OTHER_MEASURE_WORDS
from .findings import Finding, finding_from
from .index import FactIndex
from .naming import (
    Naming,
    has_other_qualifier,
    is_comparable,
    is_label_just_before,
    names_other_document,
    names_other_of_its_kind,
    naming_of,
    words_naming_document,
)
from .values import agreement, size_agreement

# How many significant digits make a match unlikely to be chance.
SHORT_DIGITS = 2  # up to here, any page has such a figure somewhere
MEDIUM_DIGITS = 3  # up to here, a long document may have it
LONG_DIGITS = 5  # from here, the digits alone will do, except in a document's table
MAX_CANDIDATES = 50
MAX_CANDIDATES_WITH_RIVALS = 10
FEW_FIGURES = 12  # in a piece with no more, even a short operand is unlikely to stand by chance


def find_support(claim: Claim, index: FactIndex) -> Finding | None:
    """The best of the facts that confirm a claim. A cited one comes first, but any other will do."""
    candidates: list[tuple[Naming, bool]] = []  # each with whether it is exact
    # A lone digit needs no mark, and gets one only as a tool's answer or as an operand.
    needs_direct_fact = claim.figure.is_lone_digit and not claim.is_operand
    facts = index.direct if needs_direct_fact else index.with_digits_of(claim.figure)
    # A short figure can stand in a long report very many times, so look at the likeliest places first.
    for fact in sorted(facts, key=lambda fact: (fact.piece.label not in claim.cited, -fact.piece.seq)):
        if len(candidates) == MAX_CANDIDATES:
            break
        agrees = agreement(claim, fact)
        if agrees and is_comparable(claim, fact):
            naming = naming_of(claim, fact)
            if has_reason(claim, naming, agrees == "exact", index):
                candidates.append((naming, agrees == "exact"))
    candidates.sort(key=lambda each: preference(claim, each[0], each[1], index), reverse=True)
    for naming, is_exact in candidates[:MAX_CANDIDATES_WITH_RIVALS]:
        if claim.is_operand or size_agreement(claim, best_named(claim, naming, index)):
            fact = naming.fact
            return finding_from(fact, "derived" if fact.piece.is_earlier_working else "matched", not is_exact)
    return None


def has_reason(claim: Claim, naming: Naming, is_exact: bool, index: FactIndex) -> bool:
    """Whether a person would accept that the claim comes from this fact, and does not equal it by chance."""
    fact = naming.fact
    digits = claim.figure.significant_digits
    if fact.is_direct:
        return has_reason_from_direct_fact(claim, naming, is_exact, index)
    if claim.figure.is_year and not claim.is_operand:
        return False
    if claim.is_operand:  # the words around a sum are about its result
        has_few_figures = len(index.by_piece[fact.piece]) <= FEW_FIGURES and not claim.figure.is_lone_digit
        if is_exact and (digits > SHORT_DIGITS or fact.piece.label in claim.cited or has_few_figures):
            return True
        return digits > MEDIUM_DIGITS or (bool(naming.in_label) and not claim.figure.is_lone_digit)
    if names_other_document(claim, fact, index):
        return False
    if is_other_measure(claim, naming) or names_other_of_its_kind(claim, fact):
        return False
    if not claim.statement.subject:
        is_scaled_in_prose = bool(claim.figure.scale) and not fact.about.row_id
        return digits > SHORT_DIGITS or (digits > 1 and is_scaled_in_prose)
    if fact.about.row_id:
        return has_reason_from_cell(claim, naming, index)
    return has_reason_from_prose(claim, naming)


def is_other_measure(claim: Claim, naming: Naming) -> bool:
    """Whether the fact is of such a thing as adjusted profit, and nothing before the claim says so."""
    return any(claim.words.get(word, "far") == "far" for word in naming.missing & OTHER_MEASURE_WORDS)


def has_reason_from_direct_fact(claim: Claim, naming: Naming, is_exact: bool, index: FactIndex) -> bool:
    """A tool's answer needs no label. But a short figure may match an old result by chance."""
    figure, piece = claim.figure, naming.fact.piece
    variables = {fact.about.variable for fact in index.by_piece[piece]} - {""}
    if claim.variable in variables and claim.variable != naming.fact.about.variable:
        return False
    if figure.significant_digits > SHORT_DIGITS:
        return True
    if not piece.is_from_tool:
        return is_exact
    if index.is_from_this_turn(piece):
        return is_exact or not figure.is_lone_digit or claim.statement.is_hedged
    is_about_it = piece.label in claim.cited or bool(naming.explained)
    return not figure.is_lone_digit and (is_about_it or is_exact or not figure.is_bare)


def has_reason_from_cell(claim: Claim, naming: Naming, index: FactIndex) -> bool:
    """The shorter the figure, the better the claim must name its row."""
    about = naming.fact.about
    digits = claim.figure.significant_digits
    if about.cell:  # the model itself named a query's columns, often in shorthand
        return bool(naming.in_label) or digits > (SHORT_DIGITS if naming.explained else MEDIUM_DIGITS)
    if has_other_qualifier(claim, naming, index):
        return False
    names = claim.names - {*claim.statement.lead[:1]}  # the first word has a capital letter anyway
    if not naming.in_label and naming.unexplained & names:
        return False  # the clause names something of its own, which the row is not
    nearness = {claim.words[word] for word in naming.missing - naming.absent if word in claim.words}
    is_named_total = about.label == {"total"} and "total" in claim.statement.subject and naming.explained
    is_label_near = bool(naming.in_label or nearness - {"far"} or is_named_total)
    if digits <= SHORT_DIGITS:
        return naming.is_adequate and (is_label_near or naming.is_whole)
    return naming.is_adequate or is_label_near or bool(about.column & naming.explained)


def has_reason_from_prose(claim: Claim, naming: Naming) -> bool:
    """The shorter the figure, the more of the claim's words its sentence must have."""
    figure, fact = claim.figure, naming.fact
    shared = (naming.explained - words_naming_document(naming.explained, fact.piece)) | naming.in_label
    # A citation, a unit in common or an exact sum of money each count as one more digit.
    digits = figure.significant_digits
    if fact.piece.label in claim.cited and digits > SHORT_DIGITS:
        digits += 1
    has_same_unit = figure.unit and figure.unit == fact.figure.unit
    is_exact_amount = figure.currency and figure.number == fact.figure.number
    if has_same_unit or is_exact_amount:
        digits += 1
    if digits >= LONG_DIGITS:
        return True
    if digits > MEDIUM_DIGITS:
        return naming.score > 0 or bool(shared)
    if digits > SHORT_DIGITS:
        return bool(shared)
    return bool(naming.in_label) and (len(shared) >= 2 or not naming.unexplained or not naming.missing)


def preference(claim: Claim, naming: Naming, is_exact: bool, index: FactIndex) -> tuple[float, ...]:
    """A key by which the best fact is the largest."""
    fact, piece = naming.fact, naming.fact.piece
    return (
        piece.label in claim.cited,
        fact.is_direct and piece.is_from_tool and index.is_from_this_turn(piece),
        piece.is_from_tool and bool(naming.in_label),
        bool(fact.about.row_id) and naming.is_whole,
        naming.score,
        fact.is_direct,
        is_exact,
        piece.seq,
        -fact.order,
    )


def is_about(claim: Claim, fact: Fact, index: FactIndex) -> bool:
    """Whether the claim would be confirmed by a fact, if only it had that fact's value."""
    if not claim.statement.subject or not is_comparable(claim, fact):
        return False
    naming = naming_of(claim, fact)
    has_words_in_common = naming.in_label or naming.missing - naming.absent
    if not has_words_in_common or not has_reason(claim, naming, is_exact=True, index=index):
        return False
    return best_named(claim, naming, index) is fact


def best_named(claim: Claim, own: Naming, index: FactIndex) -> Fact:
    """The fact of the same document that the claim's words point to most."""
    fact = own.fact
    if fact.is_direct and not fact.about.label:
        return fact
    best = own
    for other in index.labelled_with({*claim.words, *claim.identifiers, *fact.about.label, "total"}):
        if other.piece.document == fact.piece.document and is_comparable(claim, other):
            rival = naming_of(claim, other)
            if is_other_measure(claim, rival) or is_ruled_out_by_citation(claim, rival, own):
                continue
            if own.is_whole and own.in_label and is_named_for_other_figure(claim, rival):
                continue
            is_better = can_compete(rival, own) and rival.beats(own) and rival.score > best.score
            if is_better or (best is own and takes_its_place(claim, rival, own)):
                best = rival
    return best.fact


def is_ruled_out_by_citation(claim: Claim, rival: Naming, own: Naming) -> bool:
    """The model has said where its figure is. A fact elsewhere counts only if it explains more words."""
    is_elsewhere = own.fact.piece.label in claim.cited and rival.fact.piece.label not in claim.cited
    return is_elsewhere and bool(own.in_label) and not rival.explained > own.explained


def is_named_for_other_figure(claim: Claim, rival: Naming) -> bool:
    """In "stock of 854 and total assets of 3,531", the word "stock" is there for the first figure."""
    return not rival.in_label and rival.fact.figure.number in claim.stated_numbers


def takes_its_place(claim: Claim, rival: Naming, own: Naming) -> bool:
    """Three cases in which a cell is in doubt, although no other has a clearly higher score."""
    ours, theirs = own.fact.about, rival.fact.about
    if not ours.row_id or not theirs.row_id:
        return False
    if rival.fact.piece is not own.fact.piece or ours.row_id == theirs.row_id:
        return False
    if ours.column != theirs.column or own.fact.is_percentage != rival.fact.is_percentage:
        return False
    is_same_table = ours.row_id[0] == theirs.row_id[0]
    if is_same_table and rival.is_whole and rival.explained >= own.explained:
        # The clause names another row of the same table.
        # But "Europe grew, and its sales were 168" is not about "Total sales", if Europe is under "Sales".
        is_part_of_rival = is_label_just_before(claim, own.missing) and rival.in_label <= ours.group
        if rival.in_label and not own.in_label and not is_part_of_rival:
            return True
        # The two rows differ only as "Total tax assets" and "Net tax assets" do.
        subject = claim.statement.subject
        names_only_rival_in_full = theirs.label <= subject and not ours.label <= subject
        if rival.in_label and names_only_rival_in_full:
            return rival.in_label == own.in_label
    # The page has the same label twice, and nothing in the claim tells the two apart.
    is_twin = ours.name == theirs.name and own.fact.figure.number != rival.fact.figure.number
    return is_twin and rival.score >= own.score


def can_compete(rival: Naming, own: Naming) -> bool:
    """Cells and prose are scored differently, so a cell beats prose only with more of the claim's words."""
    ours, theirs = own.fact, rival.fact
    if theirs.is_percentage != ours.is_percentage:
        return False
    if theirs.about.statistic and not theirs.about.record and not rival.in_label:
        return False  # a "CI" further on in the sentence belongs to figures of its own
    if ours.about.cell and theirs.about.cell and ours.about.column != theirs.about.column:
        # A query's columns have the model's own shorthand names. One wins only if the claim has its name.
        is_named_better = bool((theirs.about.column & rival.explained) - own.explained)
        if not is_named_better or PERCENT_WORD_PATTERN.search(ours.about.heading.replace("_", " ")):
            return False
    if own.in_label - rival.explained and len(own.explained) >= len(rival.explained):
        return False  # the claim's own clause outweighs whatever stands further away
    if theirs.about.is_cell and ours.about.is_cell:
        return rival.is_adequate or (bool(rival.in_label) and not own.in_label)
    if theirs.about.is_cell:
        return rival.is_whole and rival.explained > own.explained
    is_same_form = (theirs.figure.currency, theirs.figure.unit) == (ours.figure.currency, ours.figure.unit)
    return not ours.about.is_cell and is_same_form and bool(rival.in_label)
