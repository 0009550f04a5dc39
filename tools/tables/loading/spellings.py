"""Treats the spellings of one label as the same value, so that a filter on 'North' does not miss 'north'."""

import re

from ..sql import quote_text
from .cells import FULL_WIDTH_TO_ASCII
from .columns import MAX_EXAMPLE_CHARS, StagedColumn

MAX_VARIANTS_LISTED = 3
MAX_VARIANTS_JUDGED = 100
# A small letter before a capital in a short word, as in "mW", or in a word with digits, as in "x7aQ2".
CASE_SENSITIVE_CODE_PATTERN = re.compile(r"(?=.*[a-z]\d*[A-Z])(\S{2,4}|\S*\d\S*)")


def label_key_sql(label: str) -> str:
    """SQL for what is the same in all spellings: it has no case, extra spaces or final full stop."""
    full_width = quote_text("".join(map(chr, FULL_WIDTH_TO_ASCII)))
    narrow = quote_text("".join(map(chr, FULL_WIDTH_TO_ASCII.values())))
    is_ascii = f"strlen({label}) = length({label})"  # `translate` is slow, and most labels do not need it
    text = f"if({is_ascii}, {label}, translate({label}, {full_width}, {narrow}))"
    spaced = rf"trim(regexp_replace(lower({text}), '[\s\pZ]+', ' ', 'g'))"
    return rf"regexp_replace({spaced}, '(\pL{{2}})\.$', '\1')"


def find_spellings(column: StagedColumn, value: str, source: str) -> bool:
    """Whether a column has labels with several spellings. If so, it gets `ignores_case` and a note."""
    if column.choice == "text":
        return False
    variants = column.database.sql(f"""
        SELECT list_sort(list(label)), count(*) OVER ()
        FROM (SELECT DISTINCT {value} AS label FROM {source})
        GROUP BY {label_key_sql("label")} HAVING count(*) > 1 ORDER BY 1 LIMIT {MAX_VARIANTS_JUDGED}
    """).fetchall()
    if not variants:
        return False
    examples = [
        f"{labels[0][:MAX_EXAMPLE_CHARS]!r} and {labels[-1][:MAX_EXAMPLE_CHARS]!r}"
        for labels, _ in variants[:MAX_VARIANTS_LISTED]
    ]
    pairs = ", ".join(examples)
    if unlisted := variants[0][1] - len(examples):
        pairs += f", and the spellings of {unlisted:,} more,"

    codes = [labels for labels, _ in variants if any(map(CASE_SENSITIVE_CODE_PATTERN.fullmatch, labels))]
    if len(codes) > len(variants) / 2:
        column.notes.append(
            f"In {column.name}, {pairs} count as different values, since they look like codes."
        )
        return False
    column.notes.append(
        f"In {column.name}, {pairs} count as one value. To keep them apart, pass {column.offer('text')}."
    )
    column.ignores_case = True
    return True


def usual_spelling_sql(value: str, source: str) -> str:
    """A subquery of each label that differs from its usual spelling in more than case, and that spelling."""
    return f"""(
        SELECT label, first(label) OVER (
            PARTITION BY {label_key_sql("label")} ORDER BY uses DESC, strlen(label), label
        ) AS usual
        FROM (SELECT {value} AS label, count(*) AS uses FROM {source} GROUP BY 1)
        QUALIFY lower(label) <> lower(usual)
    )"""
