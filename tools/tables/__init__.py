"""Read-only SQL over the user's spreadsheets.

`tools` finds the files that a query `names`. A worker `loading` one takes its rows from `sources`, finds the
table among them (`layout`), decides what its `columns` hold, and keeps it as Parquet. Another is `querying`.
"""

from .tools import Tables

__all__ = ["Tables"]
