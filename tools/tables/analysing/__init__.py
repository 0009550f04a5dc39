"""Statistical tests on every row of a query. Only a worker process imports these modules, and so SciPy.

`analysis.py` has the table of methods. `sample.py` fetches the rows and checks them, and each other module
has the methods for one kind of data.
"""
