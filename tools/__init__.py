"""The tools: plain typed functions that know nothing of any agent."""

from .dates import Dates, date_time
from .files.tools import Files
from .maths import math_solver, plot, warm_up
from .memory import Memory
from .tables import Tables
from .traits import traits
from .web.page import fetch_page
from .web.search import web_search

__all__ = [
    "Dates",
    "Files",
    "Memory",
    "Tables",
    "date_time",
    "fetch_page",
    "math_solver",
    "plot",
    "traits",
    "warm_up",
    "web_search",
]
