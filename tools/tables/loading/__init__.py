"""The code of the worker process that reads a data file into a typed table. It works in four steps.

1. Read the rows, with every cell as text: `csv_rows.py`, `sheet_rows.py` or `json_rows.py`.
2. Find each table among them (`regions.py`), with its header (`headers.py`), its data (`body.py`) and its
   totals (`totals.py`).
3. Decide what each column holds (`column_types.py`), from the ways that people write `numbers.py` and
   `dates.py`.
4. Convert the cells in DuckDB, and save them as Parquet.

`files.py` joins the steps for a file, and `loader.py` for one table. `jobs.py` has the entry points.
"""
