"""Parses the tools' `read_as` argument, with which a caller says how to read an ambiguous file."""

import re
from dataclasses import dataclass, field
from pathlib import PurePath

DECIMAL_MARKS = {"decimal_point": ".", "decimal_comma": ","}
DATE_ORDERS = ("day_first", "month_first")
TIME_ZONES = ("as_written", "utc")
# Keep every row, set aside only the rows that add up, or set aside the unclear ones too.
TOTALS_CHOICES = ("keep", "proven", "drop")
COLUMN_CHOICES = (*DATE_ORDERS, *DECIMAL_MARKS, *TIME_ZONES, "number", "date", "text")

# One item of the argument: "header=3", "Date=day_first" or just "day_first".
ITEM_PATTERN = re.compile(
    rf"""
    \s*
    (?: (?P<setting>header|totals|tables|encoding|percentages|rows) \s*=\s* (?P<value>[\w-]+)
      | (?: (?P<column>.+?) \s*=\s* )?? (?P<choice>{"|".join(COLUMN_CHOICES)})
    )
    \s* (?:[;,]|$)
    """,
    re.IGNORECASE | re.VERBOSE,
)
USAGE = (
    f'read_as takes "COLUMN=CHOICE; ...", with {", ".join(COLUMN_CHOICES)}; '
    'or "header=LINE" (0 for none), "totals=keep|proven|drop", "tables=one", "encoding=NAME", '
    '"percentages=as_printed" or "rows=as_selected".'
)


@dataclass
class ReadOptions:
    header_line: int | None = None  # 0 means that there is no header
    totals: str = ""  # one of TOTALS_CHOICES
    one_table: bool = False  # do not look for several tables in a sheet
    encoding: str | None = None
    percentages_as_printed: bool = False  # see PreparedQuery
    rows_as_selected: bool = False  # see PreparedQuery
    column_choices: dict[str, str] = field(default_factory=dict)  # by "column" or "table.column", lower case
    general_choices: list[str] = field(default_factory=list)  # those given without a column

    def choice_for(self, table_name: str, column_name: str) -> str:
        """The choice that was made for a column, or "". One that also names the table comes first."""
        file_name = re.sub(r"#\d+$", "", table_name)
        for prefix in (f"{table_name}.", f"{file_name}.", f"{PurePath(file_name).stem}.", ""):
            if choice := self.column_choices.get(f"{prefix}{column_name}".lower()):
                return choice
        return ""


def parse_read_as(text: str) -> ReadOptions:
    """Parse text such as "Date=day_first; header=3"."""
    options = ReadOptions()
    position = 0
    while text[position:].strip():
        item = ITEM_PATTERN.match(text, position)
        if not item:
            raise ValueError(USAGE)
        position = item.end()
        if item["setting"]:
            apply_setting(options, item["setting"].lower(), item["value"].lower())
        elif column := (item["column"] or "").strip("'\""):
            options.column_choices[column.lower()] = item["choice"].lower()
        else:
            options.general_choices.append(item["choice"].lower())
    return options


def apply_setting(options: ReadOptions, setting: str, value: str) -> None:
    if setting == "header" and value.isdecimal():
        options.header_line = int(value)
    elif setting == "totals" and value in TOTALS_CHOICES:
        options.totals = value
    elif setting == "tables" and value == "one":
        options.one_table = True
    elif setting == "encoding":
        options.encoding = value
    elif setting == "percentages" and value == "as_printed":
        options.percentages_as_printed = True
    elif setting == "rows" and value == "as_selected":
        options.rows_as_selected = True
    else:
        raise ValueError(USAGE)
