"""The tools: plain typed functions that know nothing of any agent."""

from .files import Files
from .maths import math_solver, plot, warm_up
from .memory import Memory
from .page import fetch_page
from .search import web_search

__all__ = ["Files", "Memory", "fetch_page", "math_solver", "plot", "warm_up", "web_search"]
