"""Treats the spellings of one label as the same value, so that a filter on 'North' does not miss 'north'."""

from .columns import MAX_EXAMPLE_CHARS, StagedColumn
from .label_keys import are_codes, label_key_sql

MAX_VARIANTS_LISTED = 3
MAX_VARIANTS_JUDGED = 100


def find_spellings(column: StagedColumn, value: str, source: str) -> bool:
    """Whether a column has labels with several spellings. If so, it gets `ignores_case` and a note."""
    if column.choice == "text" or not column.has_labels:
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

    codes = [labels for labels, _ in variants if are_codes(labels)]
    if len(codes) > len(variants) / 2:
        column.notes.append(
            f"In {column.name}, {pairs} count as different values, since they look like codes."
        )
        column.has_labels = False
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
