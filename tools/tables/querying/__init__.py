"""The code of the worker process that runs queries. Its entry points are in `jobs.py`."""
