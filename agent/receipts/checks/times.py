"""Whether a claim and a fact are about the same year or quarter."""

import re

from ..reading.claims import Claim
from ..reading.facts import Fact
from ..reading.words import months_in, rate_periods

# A shop's fiscal 2022 may end in January 2023, and is then called by either year.
EARLY_IN_YEAR_PATTERN = re.compile(r"\b(?:jan|feb)\w*\.? \d\d?\b", re.IGNORECASE)


def is_same_time(claim: Claim, fact: Fact) -> bool:
    return (
        is_same_year(claim, fact)
        and is_same_month(claim, fact)
        and not has_other_number(claim, fact)
        and not has_other_rate_period(claim, fact)
        and not confuses_quarter_with_year(claim, fact)
    )


def is_same_year(claim: Claim, fact: Fact) -> bool:
    about = fact.about
    ours = claim.statement.years or claim.implied_years
    theirs = about.years or about.implied_years
    if claim.is_operand:  # a year's growth or average is worked out from other years as well
        return True
    if fact.is_direct and not theirs:
        return True
    if about.is_in_unknown_column and not theirs:  # its heading was not seen, so it could be any year's
        return not claim.statement.years
    if ours & theirs:
        return True
    if theirs and (claim.statement.years or not claim.may_mean_latest):
        return False
    if about.years and ours and max(about.years) < min(ours):
        return False
    # One of the two names no year, so they can only be compared as "this year" and "the year before".
    return about.age is None or about.age == (1 if claim.is_about_earlier_time else 0)


def is_same_month(claim: Claim, fact: Fact) -> bool:
    """In a table whose columns are months of one year, a claim that names no month is about the latest."""
    if claim.is_operand or not fact.about.has_monthly_columns or not fact.about.years:
        return True
    if months := months_in(claim.statement.subject):
        return months == months_in(fact.about.column) or len(months) > 1
    return fact.about.age == (1 if claim.is_about_earlier_time else 0)


def has_other_number(claim: Claim, fact: Fact) -> bool:
    """Week 12 is not week 24."""
    shared_things = {thing for thing, _ in claim.numbered} & {thing for thing, _ in fact.about.numbered}
    return bool(shared_things) and not claim.numbered & fact.about.numbered


def has_other_rate_period(claim: Claim, fact: Fact) -> bool:
    """£950 a week is not a monthly rent of £950."""
    ours = rate_periods(claim.statement.clause)
    if not ours or claim.is_operand:
        return False
    theirs = rate_periods(f"{fact.about.name} {fact.about.heading}")
    return bool(theirs) and ours.isdisjoint(theirs)


def confuses_quarter_with_year(claim: Claim, fact: Fact) -> bool:
    ours, theirs = claim.statement.subject, fact.about.column | fact.about.context
    we_mean_quarter = "quarter" in ours and "fullyear" not in ours
    they_mean_year = "fullyear" in theirs and "quarter" not in theirs
    return fact.about.is_cell and we_mean_quarter and they_mean_year


def may_be_other_name_of_year(claim: Claim, fact: Fact) -> bool:
    ends_early_in_year = bool(EARLY_IN_YEAR_PATTERN.search(fact.about.heading))
    years = claim.statement.years or claim.implied_years
    return ends_early_in_year and any(year + 1 in fact.about.years for year in years)
