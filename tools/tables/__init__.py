"""Read-only SQL over the user's spreadsheets and other data files, and over the tables in their documents.

A query goes through these steps:

1. `sql.py` finds the names of tables in it, and `catalog.py` finds the file that each name means.
2. A worker process reads each file once (`loading/`, or `printed/` for a document), and `cache.py`
   keeps the table as Parquet.
3. Another worker runs the query on those Parquet files, in a locked database (`querying/`).
4. That worker also draws any chart (`charts/`), or hands every row to a statistical test (`analysing/`).

`tools.py` has the tools, which join these steps.
"""

from .tools import Tables

__all__ = ["Tables"]
