"""From what was typed to a problem in SymPy's terms."""
