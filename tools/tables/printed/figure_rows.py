"""The rows of a loaded table in the form in which totals are looked for: a label and some figures."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..loaded_table import PrintedCell, is_number_type
from ..loading.cells import cell_kind
from ..loading.columns import StagedColumn
from ..loading.total_labels import CERTAIN_TOTAL_PATTERN, HINT_PATTERN, PLAIN_TOTAL_PATTERN, TOTAL_WORDS

NAMED_TOTAL_PATTERN = re.compile(
    rf"^({CERTAIN_TOTAL_PATTERN.pattern}|{TOTAL_WORDS})\b|\b(sub-?)?totals?$"
    r"|\b(carried|brought) (forward|over)\b|^übertrag"
)
RATE_UNITS = ("percent", "basis points", "percentage points")


@dataclass
class FigureRow:
    index: int
    label: str  # as it is printed, but in lower case
    label_column: str
    label_cell: str  # by which a query can leave the row out
    figures: dict[tuple[int, str], float]  # by column and unit
    has_details: bool  # it has text beside its label, as a firm called Total has its country
    parts: dict[int, int] = field(default_factory=dict)  # the rows that it includes, each with 1 or -1

    @cached_property
    def is_named_total(self) -> bool:
        if self.label.startswith(("opening", "beginning", "anfangs", "alter")):
            return False  # the pattern takes any balance for a total
        return bool(NAMED_TOTAL_PATTERN.search(self.label) or PLAIN_TOTAL_PATTERN.fullmatch(self.label))

    def include(self, rows: list["FigureRow"], signs: tuple[int, ...] | None = None) -> None:
        for row, sign in zip(rows, signs or [1] * len(rows), strict=True):
            self.parts[row.index] = sign
            self.parts |= {index: sign * inner_sign for index, inner_sign in row.parts.items()}


def read_figure_rows(
    columns: list[StagedColumn], values: list[tuple[Any, ...]], cells: list[PrintedCell], labels: list[str]
) -> list[FigureRow]:
    """The rows that have figures. `labels` has the printed ones, if the first column's were made distinct."""
    units = {(cell["row"], cell["column"]): cell["unit"] for cell in cells}
    text_columns = [column for column in columns if column.type == "VARCHAR"]
    rows = []
    for index, row in enumerate(values):
        figures = {}
        texts = {}  # by the name of the column
        for number, (column, value) in enumerate(zip(columns, row, strict=False)):
            if value and is_number_type(column.type):
                figures[number, units.get((index, number), "")] = float(value)
            elif value and column.type == "VARCHAR":
                texts[column.name] = value
        if not figures:
            continue
        # Rates are not expected to add up, unless the row has nothing else.
        amounts = {key: value for key, value in figures.items() if key[1] not in RATE_UNITS}

        hinted = [name for name, text in texts.items() if HINT_PATTERN.search(text.lower())]
        label_column = (hinted or list(texts) or [(text_columns or columns)[0].name])[0]
        label_cell = texts.get(label_column, "")
        label = labels[index] if labels and label_column == columns[0].name else label_cell
        has_details = sum(cell_kind(text) == "text" for text in texts.values()) > 1
        label = label.lower().strip(" :*")
        rows.append(FigureRow(index, label, label_column, label_cell, amounts or figures, has_details))
    return rows
