"""Finds the totals among the records of a JSON or Parquet file, as when it was exported from a sheet."""

from ..database import Database, fetch_value
from ..sql import quote_text
from .rows import STORED_NUMBER, SourceRow, filled_cells
from .staging import staged_column
from .total_labels import CERTAIN_TOTAL_PATTERN, TOTAL_WORDS, find_total_label
from .totals import MAX_TOTAL_CANDIDATES, TotalCandidate, TotalsDecision, decide_totals

TOTAL_LABEL_PATTERN = rf"(?i)({CERTAIN_TOTAL_PATTERN.pattern}|{TOTAL_WORDS}|totals? .+|.+ total):?"


def has_total_label_sql(texts: list[str]) -> str:
    """SQL for whether any of these values is the label of a total."""
    tests = [f"regexp_full_match({text}, {quote_text(TOTAL_LABEL_PATTERN)})" for text in texts]
    return " OR ".join(tests) or "false"


def stage_parquet_if_labelled(database: Database, source: str, types: dict[str, str]) -> bool:
    """Put a Parquet file's records into `staged` if any may be a total. `types` is by quoted column name."""
    has_label = has_total_label_sql([name for name, type_name in types.items() if type_name == "VARCHAR"])
    if not fetch_value(database, f"SELECT bool_or({has_label}) FROM {source}"):
        return False
    cells = []
    for index, (name, type_name) in enumerate(types.items()):
        text = f"{name}::VARCHAR"
        if type_name.endswith(("INT", "INTEGER", "FLOAT", "DOUBLE")) or type_name.startswith("DECIMAL"):
            text = f"'{STORED_NUMBER}' || {text}"
        cells.append(f"{text} AS {staged_column(index)}")
    records = f"SELECT row_number() OVER () AS line, {', '.join(cells)} FROM {source}"
    database.sql(f"CREATE OR REPLACE TABLE staged AS {records}")
    return True


def decide_record_totals(database: Database, width: int, choice: str) -> TotalsDecision:
    """A program wrote these records, so a total is never outdated: one that does not add up is data."""
    has_label = has_total_label_sql([staged_column(index) for index in range(width)])
    lines = database.sql(f"SELECT line FROM staged WHERE {has_label} ORDER BY 1 LIMIT {MAX_TOTAL_CANDIDATES}")
    labelled = {line for (line,) in lines.fetchall()}
    if not labelled:
        return TotalsDecision()
    nearby = [line + step for line in labelled for step in (-1, 0, 1)]
    found = database.execute("FROM staged WHERE line IN (SELECT unnest(?::BIGINT[]))", [nearby]).fetchall()
    rows = {line: SourceRow(line, [cell or "" for cell in cells]) for line, *cells in found}
    data = {line: row for line, row in rows.items() if line not in labelled}

    candidates = []
    for line in labelled:
        row, above = rows[line], data.get(line - 1)
        has_gaps = above is not None and len(filled_cells(row.cells)) < len(filled_cells(above.cells))
        candidates.append(
            TotalCandidate(row, find_total_label(row.cells), has_gaps, above, data.get(line + 1))
        )
    decision = decide_totals(database, candidates, [], choice)
    unclear = [candidate for candidate in candidates if candidate.verdict == "unclear"]
    if unclear and not any(figure.adds_up for candidate in unclear for figure in candidate.figures):
        decision.doubt = ""
    return decision
