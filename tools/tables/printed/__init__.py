"""The code of the worker process that loads the tables which are printed in a PDF, a Word file or slides.

The readers in `tools/documents` find each table, with its caption, headings and cells. From there:

1. `finding.py` picks the tables that a name such as 'report.pdf/page 58' means, and joins those that
   `continued.py` finds to run on over several pages.
2. `figures.py` takes the marks off each figure, and `labels.py` gives each row a label of its own.
3. `scales.py` decides which figures a caption such as "in millions, except per share data" applies to.
4. `loader.py` hands the rows to the code that types a spreadsheet's columns, and records where each figure
   is printed.
5. `totals.py` works out which rows are totals of which others, from the rows of `figure_rows.py`.

`jobs.py` has the entry point.
"""
