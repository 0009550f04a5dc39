"""Arithmetic in which letters are units and physical constants, as in 100 m / 9.58 s to km/h.

`conversion.py` is the entry point. An expression passes through these stages:

1. `text.py` rewrites it in one spelling, and splits it into the source and the units that are wanted.
2. `readings.py` lists the ways to read it, because a word such as "h" has several meanings in `names.py`.
3. `temperatures.py` and `rates.py` make explicit what is meant by degrees, hertz and fuel figures.
4. `quantities.py` evaluates a reading with Pint. The first reading whose dimensions fit is the answer.
5. `checking.py` works that reading out again with SymPy, from a second table of definitions.
"""
