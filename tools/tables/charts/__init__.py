"""Draws a query's rows as a chart. Only a worker process imports these modules, and so matplotlib.

1. `roles.py` decides what each column is for, and `measures.py` names the numbers and finds their units.
2. `planning.py` collects the series, and refuses a chart that would mislead.
3. `drawing.py` makes the picture, with `bars.py`, `points.py` or `pie.py` for the marks.
"""
