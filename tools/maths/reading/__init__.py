"""Reads maths as people and models type it. Input that could be read in two ways is refused, with a hint.

`arguments.py` is the entry point: it reads a tool call into a `Problem`.
Each expression in it passes through these stages:

1. `text.py` rewrites Unicode, LaTeX, code and English phrases as plain ASCII maths.
2. `tokens.py` splits that text into tokens, and decides what each word means.
3. `parser.py` parses the tokens by `grammar.lark` into a tree of the nodes in `tree.py`.
4. `building.py` turns a tree into a SymPy expression.

`statement.py` prints the problem as it was read, so that a person can check the reading.
"""
